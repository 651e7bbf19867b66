"""Matching word by word: each word of a query meets the most similar word of a passage."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glyph_hf.compiled.cosines import best_cosines
from glyph_hf.compiled.terms import units
from glyph_hf.hanzi.filler import PLEASANTRIES, QUESTION_WORDS
from glyph_hf.hanzi.text_terms import TermLists
from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import best_first, unit

from .bm25 import Shard, document_frequencies, idf
from .encoders import Encoders
from .folding import numbers_in_digits
from .name_parts import with_parts
from .proximity import PassageTerms, by_sound, neighbour_pairs

# 请问 and 怎么 are rare in documents, so their IDF alone would make them count most.
_FILLER_WEIGHT = 0.25
_CHANCE_COSINE = 0.06  # how the best cosine with unrelated words grows with the log of their number
# What a word earns from a passage that has only its sounds.
_UNSEEN_WORD_SOUND_CREDIT = 0.85  # no passage has it as it is written, so it may be misheard
_SEEN_WORD_SOUND_CREDIT = 0.6
_MOST_WORDS = 256  # of a long query, only those that count most are matched
_HIGHLIGHTED_COSINE = 0.6  # the least for a passage's word to be picked out
_HIGHLIGHTED_WEIGHT = 0.25  # the least for a query's word, as a share of the heaviest word's
# A word's usual length is the median of a sample of the model's commonest words.
_COMMON_WORDS = 30_000
_SAMPLED_WORDS = 500
_CACHED_VECTORS = 4096
_TERM_OF_NO_PASSAGE = 1  # a control character, which is never indexed
_TINY = 1e-9  # in place of a divisor of zero


class QueryWords(NamedTuple):
    """The distinct words of a query."""

    vectors: np.ndarray  # a unit row for each word
    weights: np.ndarray  # they add up to one
    terms: TermLists  # what a passage has if it has the word: its pairs, or its one unit
    sound_credits: np.ndarray  # what each word earns from a passage that has only its sounds
    text_vector: np.ndarray  # the whole query's
    unit_weights: dict[int, float]  # how much each character or Latin word means, at most 1


class WordMatcher:
    def __init__(self, encoders: Encoders) -> None:
        self._model = encoders.model
        self._text_encoder = encoders.text_encoder
        self._fold = encoders.fold
        self._vector = lru_cache(_CACHED_VECTORS)(self._model.vector)
        self._filler = set(self._fold(" ".join(PLEASANTRIES + QUESTION_WORDS)).split())

    def query_words(self, query: str, shards: Sequence[Shard]) -> QueryWords:
        """A word counts by how rare it is in the index, and by how much it means."""
        counts = Counter(self._model.segmenter.words(numbers_in_digits(query)))
        words = list(counts)
        contributions = self._contributions(words)
        meaning = self._meaning(contributions)
        is_filler = [self._fold(word) in self._filler for word in words]
        filler_discounts = np.where(is_filler, _FILLER_WEIGHT, 1)
        uses = np.array(list(counts.values()), np.float32)
        uses *= filler_discounts

        word_units = units(words, self._fold)
        terms = _word_terms(word_units)
        frequencies = _word_frequencies(terms, shards)
        weights = uses * meaning * idf(frequencies.clip(min=1), sum(map(len, shards)))
        if len(words) > _MOST_WORDS:
            heaviest = best_first(weights, _MOST_WORDS)
            words = [words[number] for number in heaviest]
            weights = weights[heaviest]
            frequencies = frequencies[heaviest]
            terms = _word_terms(units(words, self._fold))

        credits = np.where(frequencies == 0, _UNSEEN_WORD_SOUND_CREDIT, _SEEN_WORD_SOUND_CREDIT)
        return QueryWords(
            vectors=self._unit_vectors(words),
            weights=weights / max(weights.sum(), _TINY),
            terms=terms,
            sound_credits=credits,
            text_vector=unit(uses @ contributions),
            unit_weights=_unit_weights(word_units, filler_discounts * np.sqrt(meaning)),
        )

    def scores(
        self, query: QueryWords, passage_words: Sequence[np.ndarray], passage_terms: PassageTerms
    ) -> np.ndarray:
        """For each passage, the weighted mean of the query's words' best cosines with its words.

        A word that the passage has counts in full, however the passage was cut. A long
        passage has something near to any word, so what it would get by chance is taken off.
        `passage_terms` may have other texts after the passages.
        """
        if not len(query.weights):
            return np.zeros(len(passage_words))
        word_counts = list(map(len, passage_words))
        cosines = best_cosines(query.vectors, self._word_table, passage_words)
        # A row for each word of the query, and a column for each passage.
        literal_credits = _literal_credits(query, passage_terms)[:, : len(passage_words)]
        credits = np.maximum(literal_credits, cosines)
        by_chance = _CHANCE_COSINE * np.log1p(word_counts)
        return (query.weights @ credits - by_chance) / (1 - by_chance)

    def matched_spans(self, query: QueryWords, passage: str) -> list[tuple[int, int]]:
        """Where the passage has the query's main words, or words of much the same meaning."""
        words_and_spans = self._model.segmenter.words_with_offsets(passage)
        if not words_and_spans or not len(query.weights):
            return []
        words = [word for word, _ in words_and_spans]
        spans = [span for _, span in words_and_spans]
        is_main = query.weights >= _HIGHLIGHTED_WEIGHT * query.weights.max()
        cosines = query.vectors[is_main] @ self._unit_vectors(words).T
        word_terms = PassageTerms(list(map(with_parts, words)), self._fold)
        credits = _literal_credits(query, word_terms)[is_main]
        is_matched = (np.maximum(credits, cosines) >= _HIGHLIGHTED_COSINE).any(axis=0)
        return [spans[number] for number in np.flatnonzero(is_matched)]

    def _contributions(self, words: list[str]) -> np.ndarray:
        """What each word adds to a text's vector. It is short for filler, such as 的 and 可以."""
        rows = self._text_encoder.word_rows(words)[0]
        return rows @ self._model.tensors["text_projection"]

    def _meaning(self, contributions: np.ndarray) -> np.ndarray:
        """How much each word means, at most 1. A word that the model lacks gets the whole 1."""
        lengths = np.linalg.norm(contributions, axis=1) / self._usual_length
        return np.where(lengths > 0, lengths.clip(max=1), 1)

    @lazy
    def _word_table(self) -> np.ndarray:
        return self._model.tensors.with_scales("words.weight").codes

    @lazy
    def _usual_length(self) -> float:
        common_words = self._model.lexicon.vocabulary.words[:_COMMON_WORDS]
        step = len(common_words) // _SAMPLED_WORDS + 1
        lengths = np.linalg.norm(self._contributions(common_words[::step]), axis=1)
        return max(float(np.median(lengths)), _TINY)

    def _unit_vectors(self, words: list[str]) -> np.ndarray:
        """With a row of zeros for a word that has no vector."""
        rows = np.zeros((len(words), self._model.dim), np.float32)
        for number, word in enumerate(words):
            vector = self._vector(word)
            if vector is not None:
                rows[number] = vector
        return unit(rows)


def _word_terms(word_units: TermLists) -> TermLists:
    """For each word, the terms that a passage must have to have it."""
    term_lists = []
    for start, end in pairwise(word_units.starts):
        spelling = word_units.values[start:end]
        if len(spelling) > 1:
            term_lists.append(neighbour_pairs(spelling))
        elif len(spelling) == 1:
            term_lists.append(spelling)
        else:
            term_lists.append(np.array([_TERM_OF_NO_PASSAGE], np.int64))
    values = np.concatenate([np.empty(0, np.int64), *term_lists])
    return TermLists(values, starts=np.cumsum([0, *map(len, term_lists)]))


def _word_frequencies(terms: TermLists, shards: Sequence[Shard]) -> np.ndarray:
    """At most how many passages have each word: as many as have its rarest term."""
    return np.minimum.reduceat(document_frequencies(shards, terms.values), terms.starts[:-1])


def _unit_weights(word_units: TermLists, word_weights: np.ndarray) -> dict[int, float]:
    """Each unit gets its word's weight, or the highest if it is in several words."""
    weights = np.repeat(word_weights, np.diff(word_units.starts))
    lowest_first = sorted(zip(word_units.values.tolist(), weights.tolist(), strict=True))
    return dict(lowest_first)


def _literal_credits(query: QueryWords, passages: PassageTerms) -> np.ndarray:
    """What each word of the query earns from each passage by being in it, or by its sounds."""
    terms, starts = query.terms
    written_and_heard = np.append(terms, by_sound(terms))  # together, they take one pass
    has_term = passages.holding(written_and_heard).reshape(2, len(terms), -1)
    has_word, has_sounds = np.logical_and.reduceat(has_term, starts[:-1], axis=1)
    return np.maximum(has_word, has_sounds * query.sound_credits[:, None])
