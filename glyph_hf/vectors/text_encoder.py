"""Texts to vectors in NumPy, by the rule of `models/pooling.py`."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, compress, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.models.lazy import lazy
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.models.segmentation import as_lines
from glyph_hf.support.linear_algebra import row_blocks

from .numbering import NumberedTokens, numbered_tokens
from .stored import StoredModel
from .token_cache import NumberedTexts, TokenCache

_CHARACTERS_AT_ONCE = 1 << 18
_MOST_CACHED_TOKENS = 150_000  # at a kilobyte or so each
_BATCHES_CUT_AHEAD = 8
_WORD = -1  # the kind of a token that is a word; that of any other is its number of line breaks
Text = str | Sequence[str]


class CutTexts(NamedTuple):
    """Text t has the words whose places in `words` are `numbers[starts[t]:starts[t + 1]]`."""

    words: list[str]
    numbers: np.ndarray
    starts: np.ndarray


class WordRows(NamedTuple):
    """What each word adds to a text's sum before the projection, and to the text's weight."""

    rows: np.ndarray
    weights: np.ndarray


def batches(texts: Sequence[Text]) -> list[slice]:
    """Runs of texts that are long enough to cut quickly, and short enough to hold as tokens."""
    batch_numbers = np.cumsum([len(text) + 1 for text in texts]) // _CHARACTERS_AT_ONCE
    changes = np.flatnonzero(np.diff(batch_numbers)) + 1
    edges = [0, *changes.tolist(), len(texts)]
    return [slice(start, end) for start, end in pairwise(edges) if start < end]


def _words_by_line(numbers: np.ndarray, kinds: np.ndarray, line_count: int) -> NumberedTexts:
    """The words among the numbered tokens of some lines. `kinds` has each number's kind."""
    token_kinds = kinds[numbers]
    is_word = token_kinds == _WORD
    line_breaks = token_kinds.clip(min=0)
    line_of_word = line_breaks.cumsum(dtype=np.int64)[is_word]
    starts = np.searchsorted(line_of_word, np.arange(line_count + 1))
    return NumberedTexts(numbers[is_word], starts)


def _nonempty_rows(matrix: Any) -> tuple[np.ndarray, Any]:
    """Their numbers, and a sparse matrix of them alone."""
    rows = np.flatnonzero(np.diff(matrix.indptr))
    return rows, matrix[rows]


class TextEncoder:
    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self._lexicon = model.lexicon
        self.features = TextFeatures(model.lexicon)
        self.rule = model.text_rule()
        self._idle_cache: deque[TokenCache] = deque(maxlen=1)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextEncoder, (self._model,)

    def encode(self, texts: Sequence[Text]) -> np.ndarray:
        vectors = np.empty((len(texts), self._model.dim), np.float32)
        for batch, words, cache in self._numbered_batches(texts):
            vectors[batch] = cache.means(words)
        self._project(vectors)
        return vectors

    def encode_with_words(self, texts: Sequence[Text]) -> tuple[np.ndarray, Any]:
        """The vectors of one or more texts, and a sparse matrix of the model's words in each.

        An unknown word counts as the known ones that it is made of.
        """
        vectors = np.empty((len(texts), self._model.dim), np.float32)
        used = []
        for batch, words, cache in self._numbered_batches(texts):
            vectors[batch] = cache.means(words)
            used.append(cache.words_used(words, len(self._model.words)))
        self._project(vectors)
        return vectors, sparse.vstack(used, "csr") if len(used) > 1 else used[0]

    def cut(self, texts: Sequence[str]) -> CutTexts:
        """The texts' words, cut as a corpus is: every space ends a word."""
        tokens = self._tokens(texts, close_up=False)
        kinds = self._kinds(tokens.distinct)
        lines = _words_by_line(tokens.numbers, kinds, len(texts))
        is_word = kinds == _WORD
        word_numbers = is_word.cumsum() - 1
        words = list(compress(tokens.distinct, is_word))
        return CutTexts(words, word_numbers[lines.numbers], lines.starts)

    def feature_counts(self, words: Sequence[str]) -> Any:
        """A sparse matrix: how often each word has each feature."""
        parts = self.features.parts(words)
        columns = np.fromiter(chain.from_iterable(parts), np.int64)
        counts = self._feature_matrix(columns, starts=np.cumsum([0, *map(len, parts)]))
        if not self._lexicon.vocabulary.offsets:
            return counts
        return counts + counts[:, self.features.first_word :] @ self._word_offsets

    def word_rows(self, words: Sequence[str]) -> WordRows:
        return self._word_rows(words, self.feature_counts(words))

    def subword_rows(self, subword_lists: Sequence[Sequence[int]]) -> np.ndarray:
        """What each list of subwords adds to a text's sum before the projection."""
        subwords = np.fromiter(chain.from_iterable(subword_lists), np.int64)
        starts = np.cumsum([0, *map(len, subword_lists)])
        weights = self._feature_matrix(self.features.first_subword + subwords, starts)
        weights.data *= self.rule["text_weights"][weights.indices]
        return self.sums(weights)

    def _feature_matrix(self, columns: np.ndarray, starts: np.ndarray) -> Any:
        """Row r has a one for each of the features `columns[starts[r]:starts[r + 1]]`."""
        shape = (len(starts) - 1, len(self.rule["text_weights"]))
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)

    @lazy
    def _word_offsets(self) -> Any:
        offsets = self.features.word_offsets
        return self._feature_matrix(offsets.rows, offsets.starts)

    def _word_rows(self, words: Sequence[str], counts: Any) -> WordRows:
        """`counts` is their `feature_counts`, which are weighted in place."""
        counts.data *= self.rule["text_weights"][counts.indices]
        rows = self.sums(counts)
        weights = counts.sum(1)
        featureless = np.flatnonzero(np.diff(counts.indptr) == 0)
        for number in featureless.tolist():
            vector = self._model.vector(words[number])
            if vector is not None:
                rows[number] = vector
                weights[number] = 1
        return WordRows(rows, weights)

    def sums(self, weights: Any) -> np.ndarray:
        """Each row of a sparse matrix of weights, applied to the features' rows."""
        tensors = self._model.tensors
        first_glyph = self.features.first_subword
        first_character = first_glyph + self._lexicon.first_character
        first_word = self.features.first_word
        totals = weights[:, first_word:] @ self._model.words
        if first_glyph:
            totals += weights[:, :first_glyph] @ self.rule["text_offsets"]
        rows, character_weights = _nonempty_rows(weights[:, first_character:first_word])
        if len(rows):
            totals[rows] += character_weights @ tensors["characters"]
        rows, glyph_weights = _nonempty_rows(weights[:, first_glyph:first_character])
        if len(rows):
            codes = glyph_weights @ tensors["glyph_codes"]
            # Not BLAS, whose threads would keep every core busy for a while afterwards.
            totals[rows] += np.einsum("ij,jk", codes, tensors["glyph_basis"])
        return totals

    def _project(self, vectors: np.ndarray) -> None:
        """In place, and a block at a time, so that they are not held twice."""
        for rows in row_blocks(len(vectors)):
            vectors[rows] = vectors[rows] @ self.rule["text_projection"]

    def _numbered_batches(
        self, texts: Sequence[Text]
    ) -> Iterator[tuple[slice, NumberedTexts, TokenCache]]:
        """Each batch, its texts' words, and the cache in which those words are numbered."""
        slices = batches(texts)
        cuts = None
        if all(isinstance(text, str) for text in texts):
            cuts = self._cut_ahead([texts[batch] for batch in slices])
        cache = self._take_cache()
        for batch in slices:
            if len(cache) > _MOST_CACHED_TOKENS:
                cache = TokenCache(self._model.dim)
            if (
                len(slices) > 1
            ):  # or the rows would be copied each time that they outgrow their room
                cache.rows.room_for(_MOST_CACHED_TOKENS - len(cache))
            if cuts is None:
                words = self._number_word_lists(texts[batch], cache)
            else:
                tokens = next(cuts)
                numbers = self._number_tokens(tokens.distinct, cache)[tokens.numbers]
                words = _words_by_line(numbers, cache.kinds.rows, batch.stop - batch.start)
            yield batch, words, cache
        self._idle_cache.append(cache)

    def _take_cache(self) -> TokenCache:
        """A call keeps the cache to itself, so no other thread changes it and an error drops it."""
        try:
            return self._idle_cache.pop()
        except IndexError:
            return TokenCache(self._model.dim)

    def _cut_ahead(self, groups: Sequence[Sequence[Text]]) -> Iterator[NumberedTokens]:
        """Each group's tokens. rjieba frees the interpreter, so the next group is cut meanwhile."""
        if len(groups) < 2:
            yield from map(self._tokens, groups)
            return
        with ThreadPoolExecutor(1) as pool:
            waiting = deque(
                pool.submit(self._tokens, group) for group in groups[:_BATCHES_CUT_AHEAD]
            )
            for group in groups[_BATCHES_CUT_AHEAD:]:
                waiting.append(pool.submit(self._tokens, group))
                yield waiting.popleft().result()
            yield from (future.result() for future in waiting)

    def _tokens(self, texts: Sequence[Text], close_up: bool = True) -> NumberedTokens:
        """The texts are joined by line breaks, so that one call cuts them."""
        return numbered_tokens(self._lexicon.segmenter, as_lines(map(str, texts)), close_up)

    def _kinds(self, tokens: Iterable[str]) -> np.ndarray:
        """`_WORD` for a word, and for any other token the number of line breaks in it."""
        index = self._lexicon.index
        keeps = self._lexicon.segmenter.keeps
        # Most tokens pass the first test, which is the quicker.
        kinds = (
            _WORD if (token.isalpha() and token in index) or keeps(token) else token.count("\n")
            for token in tokens
        )
        return np.fromiter(kinds, np.int8)

    def _number_word_lists(self, texts: Sequence[Text], cache: TokenCache) -> NumberedTexts:
        """For texts of which some came as lists of words."""
        words_of = self._lexicon.segmenter.words
        lists = [words_of(text) if isinstance(text, str) else text for text in texts]
        numbers = self._number_tokens(list(chain.from_iterable(lists)), cache)
        return NumberedTexts(numbers, starts=np.cumsum([0, *map(len, lists)]))

    def _number_tokens(self, tokens: Sequence[str], cache: TokenCache) -> np.ndarray:
        """The tokens' numbers in the cache, which gains those that it lacks."""
        size_before = len(cache)
        numbers = cache.numbering.of(tokens)
        newest_first = islice(reversed(cache.numbering), len(cache) - size_before)
        new_tokens = list(newest_first)[::-1]
        if new_tokens:
            counts = self.feature_counts(new_tokens)
            pieces = counts[:, self.features.first_word :]
            rows, weights = self._word_rows(new_tokens, counts)
            cache.add(rows, weights, kinds=self._kinds(new_tokens), pieces=pieces)
        return numbers
