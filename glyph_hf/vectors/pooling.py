"""Texts to vectors in NumPy, by the rule of `models/pooling.py`."""

from collections.abc import Sequence
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from glyph_hf.models.lazy import lazy
from glyph_hf.models.pooling import TextFeatures

from .stored import StoredModel

_CHARACTERS_AT_ONCE = 1 << 19
Text = str | Sequence[str]


class Numbering(dict[str, int]):
    """Numbers strings as they first appear."""

    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]


def batches(texts: Sequence[Text], size: int = _CHARACTERS_AT_ONCE) -> list[slice]:
    """Runs of texts of about `size` characters."""
    ends = np.cumsum([len(text) + 1 for text in texts]) // size
    edges = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    return [slice(a, b) for a, b in pairwise(edges) if a < b]


class TextEncoder:
    def __init__(self, model: StoredModel) -> None:
        self._model, self._lexicon = model, model.lexicon
        self.features, self.rule = TextFeatures(model.lexicon), model.text_rule()

    def cut(self, texts: Sequence[Text]) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The distinct words, every text's in order as numbers, and where each text starts."""
        segmenter, numbering = self._lexicon.segmenter, Numbering()
        if all(isinstance(text, str) for text in texts):
            # One call cuts them all, since no token but a blank crosses a line's end.
            lines = "\n".join(str(text).replace("\n", "\r") for text in texts)
            tokens = segmenter.tokens(segmenter.normalize(lines))
            numbers = np.fromiter(map(numbering.__getitem__, tokens), np.int32, len(tokens))
            owners = np.array([token.count("\n") for token in numbering], int)[numbers].cumsum()
            index = self._lexicon.index
            kept = np.array(
                [
                    (token in index and token.isalpha()) or segmenter.keeps(token)
                    for token in numbering
                ],
                bool,
            )
            used = kept[numbers]
            starts = np.searchsorted(owners[used], np.arange(len(texts) + 1))
            return list(compress(numbering, kept)), (kept.cumsum() - 1)[numbers[used]], starts
        lists = [segmenter.words(text) if isinstance(text, str) else text for text in texts]
        numbers = np.fromiter(map(numbering.__getitem__, chain(*lists)), np.int32)
        return list(numbering), numbers, np.cumsum([0, *map(len, lists)])

    def feature_counts(self, words: Sequence[str]) -> Any:
        """A sparse matrix: how often each word has each feature."""
        first_word, count = self.features.first_word, len(self.rule["text_weights"])
        parts = list(map(self.features.parts, words))
        columns = np.fromiter(chain.from_iterable(parts), np.int64)
        shape, starts = (len(words), count), np.cumsum([0, *map(len, parts)])
        own = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        return (
            own + own[:, first_word:] @ self._word_offsets if self.features.first_subword else own
        )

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
        rare = weights[:, first:words]
        if len(rows := np.flatnonzero(np.diff(rare.indptr))):
            rare = rare[rows]
            total[rows] += rare[:, characters - first :] @ tensors["characters"]
            total[rows] += (
                rare[:, : characters - first] @ tensors["glyph_codes"] @ tensors["glyph_basis"]
            )
        return total

    def word_rows(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """What each word adds to a text's sum before the projection, and to its weight."""
        weights = self.feature_counts(words)
        weights.data *= self.rule["text_weights"][weights.indices]
        rows, totals = self.sums(weights), weights.sum(1)
        for number in np.flatnonzero(np.diff(weights.indptr) == 0).tolist():
            if (vector := self._model.vector(words[number])) is not None:
                rows[number], totals[number] = vector, 1
        return rows, totals

    def encode(self, texts: Sequence[Text]) -> np.ndarray:
        vectors = np.empty((len(texts), self._model.dim), np.float32)

        def fill(batch: slice) -> None:
            words, numbers, starts = self.cut(texts[batch])
            rows, weights = self.word_rows(words)
            shape = (len(starts) - 1, len(words))
            counts = sparse.csr_array((np.ones(len(numbers), np.float32), numbers, starts), shape)
            means = counts @ rows / np.maximum(counts @ weights, np.float32(1e-30))[:, None]
            vectors[batch] = means @ self.rule["text_projection"]

        for batch in batches(texts):
            fill(batch)
        return vectors
