"""Texts to vectors in NumPy, by the rule of `models/pooling.py`."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, compress, islice, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from glyph_hf.models.lazy import lazy
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.support.growing_array import GrowingArray
from glyph_hf.support.linear_algebra import row_blocks

from .numbering import Numbering, numbered_tokens
from .stored import StoredModel

_CHARACTERS_AT_ONCE = 1 << 18
_MOST_KNOWN_TOKENS = 150_000  # at a kilobyte or so each
_GROUPS_AHEAD = 8
_WORD = -1
_MOST_PIECES = 4  # of the known words that an unknown one is made of
Text = str | Sequence[str]
Tokens = tuple[list[str], np.ndarray]  # as `numbered_tokens` gives them


class _KnownTokens:
    """A cache of what each token adds to a text. Working that out is half the cost of encoding."""

    def __init__(self, dim: int) -> None:
        self.numbering = Numbering()
        self.rows = GrowingArray(np.empty((0, dim), np.float32))
        self.weights = GrowingArray(np.empty(0, np.float32))
        self.kinds = GrowingArray(np.empty(0, np.int8))
        self.pieces = GrowingArray(np.empty((0, _MOST_PIECES), np.int32))  # padded with -1

    def add(self, rows: np.ndarray, weights: np.ndarray, kinds: np.ndarray, pieces: Any) -> None:
        """`pieces` is a sparse matrix of the tokens by the model's words."""
        self.rows.extend(rows)
        self.weights.extend(weights)
        self.kinds.extend(kinds)
        owners = np.repeat(np.arange(len(rows)), np.diff(pieces.indptr))
        places = np.arange(len(owners)) - pieces.indptr[owners]
        padded, kept = np.full((len(rows), _MOST_PIECES), -1), places < _MOST_PIECES
        padded[owners[kept], places[kept]] = pieces.indices[kept]
        self.pieces.extend(padded)

    def vocabulary_rows(self, numbers: np.ndarray, starts: np.ndarray, size: int) -> Any:
        """A sparse matrix of which of the model's `size` words each text has."""
        pieces = self.pieces.rows[numbers].ravel()
        kept = np.flatnonzero(pieces >= 0)
        edges = np.searchsorted(kept, _MOST_PIECES * starts).astype(np.int32)
        used = sparse.csr_array(
            (np.ones(len(kept), bool), pieces[kept], edges), (len(starts) - 1, size)
        )
        used.sum_duplicates()
        return used

    def means(self, numbers: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The weighted mean of each text's words."""
        shape = len(starts) - 1, len(self.numbering)
        counts = sparse.csr_array((np.ones(len(numbers), np.float32), numbers, starts), shape)
        totals = np.maximum(counts @ self.weights.rows, np.float32(1e-30))
        return counts @ self.rows.rows / totals[:, None]


def _words_by_text(
    numbers: np.ndarray, kinds: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The words among the tokens of `count` lines, and where each line's start."""
    kinds = kinds[numbers]
    owners = kinds.clip(min=0).cumsum(dtype=np.int64)[kinds == _WORD]
    return numbers[kinds == _WORD], np.searchsorted(owners, np.arange(count + 1))


def _used_rows(matrix: Any) -> tuple[np.ndarray, Any]:
    rows = np.flatnonzero(np.diff(matrix.indptr))
    return rows, matrix[rows]


def batches(texts: Sequence[Text]) -> list[slice]:
    """Runs of texts that are long enough to cut quickly, and short enough to hold as tokens."""
    ends = np.cumsum([len(text) + 1 for text in texts]) // _CHARACTERS_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    return [slice(a, b) for a, b in pairwise(edges) if a < b]


class TextEncoder:
    def __init__(self, model: StoredModel) -> None:
        self._model, self._lexicon = model, model.lexicon
        self.features, self.rule = TextFeatures(model.lexicon), model.text_rule()
        self._known: _KnownTokens | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextEncoder, (self._model,)

    def _tokens(self, texts: Sequence[Text], close_up: bool = True) -> Tokens:
        """The texts are joined by line breaks, so that one call cuts them."""
        lines = "\n".join(str(text).replace("\n", "\r") for text in texts)
        return numbered_tokens(self._lexicon.segmenter, lines, close_up)

    def _kinds(self, tokens: Iterable[str]) -> np.ndarray:
        """`_WORD` for a word, and for any other token the number of line ends in it."""
        index, keeps = self._lexicon.index, self._lexicon.segmenter.keeps
        kinds = (
            _WORD if (token.isalpha() and token in index) or keeps(token) else token.count("\n")
            for token in tokens
        )
        return np.fromiter(kinds, np.int8)

    def cut(self, texts: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
        """As a corpus is cut: the distinct words, all of them as numbers, and each text's start."""
        tokens, numbers = self._tokens(texts, close_up=False)
        kinds = self._kinds(tokens)
        numbers, starts = _words_by_text(numbers, kinds, len(texts))
        kept = kinds == _WORD
        return list(compress(tokens, kept)), (kept.cumsum() - 1)[numbers], starts

    def feature_counts(self, words: Sequence[str]) -> Any:
        """A sparse matrix: how often each word has each feature."""
        first_word, count = self.features.first_word, len(self.rule["text_weights"])
        parts = self.features.parts(words)
        columns = np.fromiter(chain.from_iterable(parts), np.int64)
        shape, starts = (len(words), count), np.cumsum([0, *map(len, parts)])
        own = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        has_offsets = self.features.first_subword > 0
        return own + own[:, first_word:] @ self._word_offsets if has_offsets else own

    @lazy
    def _word_offsets(self) -> Any:
        starts, rows = self.features.word_offsets
        shape = (len(starts) - 1, len(self.rule["text_weights"]))
        return sparse.csr_array((np.ones(len(rows), np.float32), rows, starts), shape)

    def sums(self, weights: Any) -> np.ndarray:
        """Each row of a sparse matrix of weights, applied to the features' rows."""
        tensors, lexicon, first = self._model.tensors, self._lexicon, self.features.first_subword
        characters, words = first + lexicon.first_character, self.features.first_word
        total = weights[:, words:] @ self._model.words
        if first:
            total += weights[:, :first] @ self.rule["text_offsets"]
        rows, trained = _used_rows(weights[:, characters:words])
        if len(rows):
            total[rows] += trained @ tensors["characters"]
        rows, drawn = _used_rows(weights[:, first:characters])
        if len(rows):
            # Not BLAS, whose threads would keep every core busy for a while afterwards.
            codes = drawn @ tensors["glyph_codes"]
            total[rows] += np.einsum("ij,jk", codes, tensors["glyph_basis"])
        return total

    def word_rows(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """What each word adds to a text's sum before the projection, and to its weight."""
        return self._weighted_rows(words, self.feature_counts(words))

    def _weighted_rows(self, words: Sequence[str], weights: Any) -> tuple[np.ndarray, np.ndarray]:
        weights.data *= self.rule["text_weights"][weights.indices]
        rows, totals = self.sums(weights), weights.sum(1)
        for number in np.flatnonzero(np.diff(weights.indptr) == 0).tolist():
            if (vector := self._model.vector(words[number])) is not None:
                rows[number], totals[number] = vector, 1
        return rows, totals

    def _cut_ahead(self, groups: Sequence[Sequence[Text]]) -> Iterator[Tokens]:
        """Each group's tokens. rjieba frees the interpreter, so the next group is cut meanwhile."""
        if len(groups) < 2:
            yield from map(self._tokens, groups)
            return
        with ThreadPoolExecutor(1) as pool:
            waiting = deque(pool.submit(self._tokens, group) for group in groups[:_GROUPS_AHEAD])
            for group in groups[_GROUPS_AHEAD:]:
                waiting.append(pool.submit(self._tokens, group))
                yield waiting.popleft().result()
            yield from (future.result() for future in waiting)

    def _listed(self, texts: Sequence[Text], known: _KnownTokens) -> tuple[np.ndarray, np.ndarray]:
        """Where some texts are lists of words: all as rows of `known`, and where each starts."""
        words = self._lexicon.segmenter.words
        lists = [words(text) if isinstance(text, str) else text for text in texts]
        numbers = self._numbered(list(chain.from_iterable(lists)), known)
        return numbers, np.cumsum([0, *map(len, lists)])

    def _numbered(self, tokens: Sequence[str], known: _KnownTokens) -> np.ndarray:
        """The tokens' rows in `known`, which gains those that it lacks."""
        done, numbers = len(known.numbering), known.numbering.of(tokens)
        if new := list(islice(reversed(known.numbering), len(known.numbering) - done))[::-1]:
            counts = self.feature_counts(new)
            pieces = counts[:, self.features.first_word :]
            known.add(*self._weighted_rows(new, counts), self._kinds(new), pieces)
        return numbers

    def encode(self, texts: Sequence[Text]) -> np.ndarray:
        return self._encode(texts, None)

    def encode_with_words(self, texts: Sequence[Text]) -> tuple[np.ndarray, Any]:
        """The vectors of one or more texts, and a sparse matrix of the model's words in each.

        An unknown word counts as the known ones that it is made of.
        """
        used: list[Any] = []
        return self._encode(texts, used), sparse.vstack(used, "csr") if used[1:] else used[0]

    def _encode(self, texts: Sequence[Text], used: list[Any] | None) -> np.ndarray:
        vectors = np.empty((len(texts), self._model.dim), np.float32)
        # This call takes the cache for itself, so no other thread changes it and an error drops it.
        known = vars(self).pop("_known", None)
        parts, raw = batches(texts), all(isinstance(text, str) for text in texts)
        cuts = self._cut_ahead([texts[batch] for batch in parts if raw])
        for batch in parts:
            if known is None or len(known.numbering) > _MOST_KNOWN_TOKENS:
                known = _KnownTokens(self._model.dim)
            if len(parts) > 1:  # or the rows would be copied each time that they outgrow their room
                known.rows.room_for(_MOST_KNOWN_TOKENS - len(known.numbering))
            if raw:
                tokens, numbers = next(cuts)
                numbers = self._numbered(tokens, known)[numbers]
                numbers, starts = _words_by_text(numbers, known.kinds.rows, len(vectors[batch]))
            else:
                numbers, starts = self._listed(texts[batch], known)
            vectors[batch] = known.means(numbers, starts)
            if used is not None:
                used.append(known.vocabulary_rows(numbers, starts, len(self._model.words)))
        self._known = known
        for rows in row_blocks(len(vectors)):
            vectors[rows] = vectors[rows] @ self.rule["text_projection"]
        return vectors
