"""Matching word by word: each word of a query meets the most similar word of a passage."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.hanzi.filler import PLEASANTRIES, QUESTION_WORDS
from glyph_hf.hanzi.text_terms import TermLists, paired, units
from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import best_first, unit

from .bm25 import Shard, document_frequencies, idf
from .proximity import PassageTerms, by_sound
from .segments import Encoders

# 请问 and 怎么 are rare in documents, so their IDF alone would make them count most.
_FILLER_WEIGHT = 0.25
_CHANCE = 0.06  # how the best cosine with unrelated words grows with the log of their number
_SOUND_CREDITS = 0.85, 0.6  # for a word that no passage has, so may be misheard, and for another
_MOST_WORDS = 256  # of a long query, those that count most
_SHOWN_COSINE, _SHOWN_WEIGHT = 0.6, 0.25  # the second is a share of the heaviest word's weight


class QueryWords(NamedTuple):
    vectors: np.ndarray  # a unit row for each word
    weights: np.ndarray  # they add up to one
    terms: TermLists  # what a passage has if it has the word: its pairs, or its one unit
    sound_credits: np.ndarray  # what each word earns from a passage that has only its sounds
    text_vector: np.ndarray  # the whole query's
    unit_weights: dict[int, float]  # how much each character or Latin word means, at most 1


class WordMatcher:
    def __init__(self, encoders: Encoders) -> None:
        self._model, self._encoder, self._fold = encoders.model, encoders.texts, encoders.fold
        self._filler = set(self._fold(" ".join(PLEASANTRIES + QUESTION_WORDS)).split())

    def _contributions(self, words: list[str]) -> np.ndarray:
        """What each word adds to a text's vector. It is short for filler, such as 的 and 可以."""
        return self._encoder.word_rows(words)[0] @ self._encoder.rule["text_projection"]

    @lazy
    def _usual_length(self) -> float:
        words = self._model.lexicon.vocabulary.words[:30_000]
        lengths = np.linalg.norm(self._contributions(words[:: len(words) // 500 + 1]), axis=1)
        return max(float(np.median(lengths)), 1e-9)

    def _vectors(self, words: list[str]) -> np.ndarray:
        rows = np.zeros((len(words), self._model.dim), np.float32)
        for row, word in zip(rows, words, strict=True):
            if (vector := self._model.vector(word)) is not None:
                row[:] = vector
        return unit(rows)

    def of(self, query: str, shards: list[Shard]) -> QueryWords:
        """A word counts by how rare it is in the index, and by how much it means."""
        counted = Counter(self._model.lexicon.segmenter.words(query))
        words, uses = list(counted), np.array(list(counted.values()), np.float32)
        spelled = units(words, self._fold)
        rows, terms = self._contributions(words), _word_terms(spelled)
        holders = np.minimum.reduceat(document_frequencies(shards, terms.values), terms.starts[:-1])
        meaning = np.linalg.norm(rows, axis=1) / self._usual_length
        meaning = np.where(meaning > 0, meaning.clip(max=1), 1)  # the model may not know the word
        unfilled = np.where([self._fold(w) in self._filler for w in words], _FILLER_WEIGHT, 1)
        by_unit = np.repeat(unfilled * np.sqrt(meaning), np.diff(spelled.starts)).tolist()
        # Sorted, so that a unit in several words gets the highest of their weights.
        unit_weights = dict(sorted(zip(spelled.values.tolist(), by_unit, strict=True)))
        uses *= unfilled
        weights = uses * meaning * idf(holders.clip(min=1), sum(map(len, shards)))
        if len(words) > _MOST_WORDS:
            kept = best_first(weights, _MOST_WORDS)
            words, weights, holders = [words[n] for n in kept], weights[kept], holders[kept]
            terms = _word_terms(units(words, self._fold))
        weights /= max(weights.sum(), 1e-9)
        credits = np.where(holders == 0, *_SOUND_CREDITS)
        return QueryWords(
            self._vectors(words), weights, terms, credits, unit(uses @ rows), unit_weights
        )

    def scores(self, query: QueryWords, words: Any, passages: PassageTerms) -> np.ndarray:
        """For each passage, the weighted mean of the query's words' best cosines with its `words`.

        A word that the passage has counts in full, however the passage was cut. A long
        passage has something near to any word, so what it would get by chance is taken off.
        """
        if not len(query.weights):
            return np.zeros(words.shape[0])
        rows, places = np.unique(words.indices, return_inverse=True)
        cosines = query.vectors @ unit(self._model.words[rows]).T
        best = _holding(query, passages)
        filled = np.flatnonzero(np.diff(words.indptr))
        nearest = np.maximum.reduceat(cosines[:, places], words.indptr[filled], axis=1)
        best[:, filled] = np.maximum(best[:, filled], nearest)
        by_chance = _CHANCE * np.log1p(np.diff(words.indptr))
        return (query.weights @ best - by_chance) / (1 - by_chance)

    def matched_spans(self, query: QueryWords, passage: str) -> list[tuple[int, int]]:
        """Where the passage has the query's main words, or words of much the same meaning."""
        found = self._model.lexicon.segmenter.words_with_offsets(passage)
        if not (found and len(query.weights)):
            return []
        words = [word for word, _ in found]
        main = query.weights >= _SHOWN_WEIGHT * query.weights.max()
        cosines = query.vectors[main] @ self._vectors(words).T
        same = _holding(query, PassageTerms(words, self._fold))[main]
        matched = (np.maximum(same, cosines) >= _SHOWN_COSINE).any(0)
        return [span for (_, span), shown in zip(found, matched, strict=True) if shown]


def _word_terms(spelled: TermLists) -> TermLists:
    """From each word's units, its pairs or its one unit."""
    own = [spelled.values[start:end] for start, end in pairwise(spelled.starts)]
    lists = [paired(each[:-1], each[1:]) if len(each) > 1 else each for each in own]
    # A word of which nothing is indexed gets a term that no passage has.
    lists = [each if len(each) else np.ones(1, np.int64) for each in lists]
    return TermLists(np.concatenate([spelled.values[:0], *lists]), np.cumsum([0, *map(len, lists)]))


def _holding(query: QueryWords, passages: PassageTerms) -> np.ndarray:
    """What each word of the query earns from each passage by being in it, or by its sounds."""
    values, starts = query.terms
    held = passages.holding(np.append(values, by_sound(values))).reshape(2, len(values), -1)
    written, heard = np.logical_and.reduceat(held, starts[:-1], axis=1)
    return np.maximum(written, heard * query.sound_credits[:, None])
