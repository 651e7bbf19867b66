"""Texts to vectors, by the rule of `models/pooling.py`, in compiled code and on every core."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from glyph_hf.compiled.batches import batches, on_every_core
from glyph_hf.compiled.features import FeatureFinder, FeatureLists
from glyph_hf.compiled.keys import Tokens
from glyph_hf.compiled.pooling import Pooler, Sums
from glyph_hf.models.lazy import lazy
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.models.segmentation import as_lines
from glyph_hf.support.linear_algebra import row_blocks

from .stored import StoredModel

_SMALLEST_WEIGHT = np.float32(1e-30)  # so that a text with no word has something to divide by
_FEATURE_TABLES = ("text_offsets", "glyph_codes", "characters", "words.weight")
Text = str | Sequence[str]
_Result = TypeVar("_Result")


class _Batch(NamedTuple):
    """Text t has the tokens from `first_tokens[t]` up to `first_tokens[t + 1]`."""

    spelled: str  # what the tokens join to
    tokens: Tokens
    first_tokens: np.ndarray
    all_are_words: bool  # as when they were given, and not cut


def _as_lists(feature_lists: Sequence[Sequence[int]]) -> FeatureLists:
    features = np.fromiter(chain.from_iterable(feature_lists), np.int32)
    return FeatureLists(features, np.cumsum([0, *map(len, feature_lists)], dtype=np.int64))


class TextEncoder:
    """Threads may share it."""

    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self._segmenter = model.segmenter
        self._features = TextFeatures(model.lexicon, model.segmenter.in_dictionary)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextEncoder, (self._model,)

    @lazy
    def _finder(self) -> FeatureFinder:
        return FeatureFinder(self._model.lexicon, self._features, self._segmenter.facts)

    @lazy
    def _pooler(self) -> Pooler:
        tensors = self._model.tensors
        return Pooler(
            tables=list(map(tensors.with_scales, _FEATURE_TABLES)),
            # An RNN model has none, and its glyphs are never features.
            glyph_basis=tensors.get("glyph_basis", np.zeros((0, 0))),
            weights=tensors["text_weights"],
            word_offsets=self._features.word_offsets,
        )

    @lazy
    def _projects(self) -> bool:
        return not np.array_equal(self._model.tensors["text_projection"], np.eye(self._model.dim))

    def encode(self, texts: Sequence[Text]) -> np.ndarray:
        return self._encoded(texts, lambda _: None)[0]

    def encode_with_words(self, texts: Sequence[Text]) -> tuple[np.ndarray, Any]:
        """The vectors of one or more texts, and a sparse matrix of the model's words in each.

        An unknown word counts as the known ones that it is made of.
        """
        from scipy import sparse  # which takes a while to import

        def words_used(found: list[FeatureLists]) -> Any:
            shape = (len(found[0].starts) - 1, len(self._model.lexicon.vocabulary.words))
            used = sparse.csr_array(shape, dtype=bool)
            for features, starts in found:
                places = np.flatnonzero(features >= self._features.first_word)
                rows = features[places] - self._features.first_word
                row_starts = np.searchsorted(places, starts).astype(np.int32)
                matrix = sparse.csr_array((np.ones(len(rows), bool), rows, row_starts), shape)
                matrix.sum_duplicates()
                used += matrix
            return used

        vectors, used = self._encoded(texts, words_used)
        return vectors, sparse.vstack(used, "csr") if len(used) > 1 else used[0]

    def word_rows(self, words: Sequence[str]) -> Sums:
        """What each word adds to a text's sum before the projection, and to the text's weight."""
        sums = self._pooler.zeros(len(words))
        self._add_up(self._given(words, np.arange(len(words) + 1)), sums)
        return sums

    def subword_rows(self, subword_lists: Sequence[Sequence[int]]) -> np.ndarray:
        """What each list of subwords adds to a text's sum before the projection."""
        subwords, starts = _as_lists(subword_lists)
        sums = self._pooler.zeros(len(subword_lists))
        self._pooler.add(FeatureLists(subwords + self._features.first_subword, starts), sums)
        return sums.rows

    def _encoded(
        self, texts: Sequence[Text], describe: Callable[[list[FeatureLists]], _Result]
    ) -> tuple[np.ndarray, list[_Result]]:
        """The vectors, and what `describe` makes of each batch's features."""
        vectors, weights = self._pooler.zeros(len(texts))

        def encode_batch(batch: slice) -> _Result:
            sums = Sums(vectors[batch], weights[batch])
            found = self._add_up(self._read(texts[batch]), sums)
            sums.rows[:] /= np.maximum(sums.weights, _SMALLEST_WEIGHT)[:, None]
            return describe(found)

        slices = batches(texts)
        if len(slices) > 1:
            self._add_up(self._read([texts[0][:0]]), self._pooler.zeros(1))  # makes the tables once
        described = on_every_core(encode_batch, slices)
        if self._projects:
            for rows in row_blocks(len(vectors)):  # in place, so that they are not held twice
                vectors[rows] = vectors[rows] @ self._model.tensors["text_projection"]
        return vectors, described

    def _read(self, texts: Sequence[Text]) -> _Batch:
        strings = [text for text in texts if isinstance(text, str)]
        if len(strings) == len(texts):
            return self._cut(strings)
        lists = [self._segmenter.words(text) if isinstance(text, str) else text for text in texts]
        first_words = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        return self._given(list(chain.from_iterable(lists)), first_words)

    def _cut(self, texts: Sequence[str]) -> _Batch:
        lines = self._segmenter.closed_up(self._segmenter.normalize(as_lines(texts)))
        tokens = self._segmenter.cut(lines)
        return _Batch(lines, tokens, tokens.line_starts(), all_are_words=False)

    def _given(self, words: Sequence[str], first_words: np.ndarray) -> _Batch:
        normalize = self._segmenter.normalize
        spelled = "".join(words)
        if normalize(spelled) != spelled:
            index = self._model.lexicon.index
            words = [word if word in index else normalize(word) for word in words]
            spelled = "".join(words)
        return _Batch(spelled, self._segmenter.given(words), first_words, all_are_words=True)

    def _add_up(self, batch: _Batch, sums: Sums) -> list[FeatureLists]:
        """Returns the features: those that the kernel found, and those of any deferred words."""
        found, deferred = self._finder.of(batch.tokens, batch.first_tokens, batch.all_are_words)
        self._pooler.add(found, sums)
        if not len(deferred.tokens):
            return [found]

        tokens = batch.tokens.spelled(batch.spelled, deferred.tokens)
        words = [word for word in set(tokens) if batch.all_are_words or self._segmenter.keeps(word)]
        parts = dict(zip(words, self._features.parts(words), strict=True))
        features, token_starts = _as_lists([parts.get(token, ()) for token in tokens])
        first_deferred = np.searchsorted(deferred.texts, np.arange(len(found.starts)))
        rest = FeatureLists(features, token_starts[first_deferred])
        self._pooler.add(rest, sums)

        own_vectors = {word: self._model.vector(word) for word in words if not parts[word]}
        for token, text in zip(tokens, deferred.texts.tolist(), strict=True):
            if (vector := own_vectors.get(token)) is not None:
                sums.rows[text] += vector
                sums.weights[text] += 1
        return [found, rest]
