"""Ranking in two stages. BM25 and the cosine choose candidates, which are then read closely."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.text_terms import paired, units
from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import best_first, highest

from .bm25 import document_frequencies, idf, lexical_scores
from .entries import Entry
from .filters import Filter
from .pinyin_queries import PinyinReader
from .proximity import PassageTerms
from .query_expansion import QueryExpansion
from .scores import WITH_SENTENCE_ENCODER, WITH_WORD_MODEL, Evidence
from .segments import Encoders, Segment
from .word_matching import QueryWords, WordMatcher

MAX_QUERY_LENGTH = 100_000
_PAIR_WEIGHT = 0.5
_CANDIDATES, _CANDIDATES_OF_A_DOCUMENT = 50, 5
_READ_AT_ONCE = 256
# Reading every vector of a large index is most of a query's time, so only a shortlist's are read.
_SHORTLIST, _SHORTLIST_PER_HIT = 4000, 80
_ALL_SCORED_UP_TO = 10  # shortlists


class Found(NamedTuple):
    entry: Entry
    score: float
    passage: str


class _Query(NamedTuple):
    units: np.ndarray
    weights: np.ndarray  # of each unit, and then of each pair
    words: QueryWords
    vector: np.ndarray
    length: float  # in units, where filler and words that mean little count for less


class PassageRanker:
    """Searches the segments that an index had at one moment."""

    def __init__(
        self, segments: Sequence[Segment], encoders: Encoders, matcher: WordMatcher
    ) -> None:
        self.segments, self._encoders, self._matcher = tuple(segments), encoders, matcher
        self._shards = [segment.shard for segment in segments if segment.shard is not None]
        self._starts = np.cumsum([0, *map(len, self._shards)])
        self._size = int(self._starts[-1])
        self._mixture = WITH_SENTENCE_ENCODER if encoders.sentences else WITH_WORD_MODEL

    @lazy
    def _expansion(self) -> QueryExpansion:
        return QueryExpansion(self._shards)

    @lazy
    def _pinyin(self) -> PinyinReader:
        return PinyinReader(self._shards, self._encoders.fold)

    @lazy
    def _documents(self) -> np.ndarray:
        """For each passage, its document's number in the whole index."""
        firsts = np.cumsum([0, *(len(segment.entries) for segment in self.segments[:-1])])
        return np.concatenate(
            [s.passages[:, 0] + n for s, n in zip(self.segments, firsts, strict=True)]
        )

    def allowed(self, wanted: Filter) -> np.ndarray | None:
        """Which passages meet the conditions; None if there are none to meet."""
        if not (wanted and self.segments):
            return None
        passing = wanted.passing([segment.metadata for segment in self.segments])
        pairs = zip(passing, self.segments, strict=True)
        return np.concatenate([documents[segment.passages[:, 0]] for documents, segment in pairs])

    def best(self, text: str, count: int, allowed: np.ndarray | None) -> list[Found]:
        """The best documents, each by its best passage under any reading of the query."""
        if not (self._size and count):
            return []
        ranked = [
            (rows, reading.trust * self._mixture.scores(evidence, length))
            for reading in self._pinyin.readings(text)
            for rows, evidence, length in self.evidence(reading.text, count, allowed)
        ]
        if not ranked:
            return []
        rows, scores = map(np.concatenate, zip(*ranked, strict=True))
        order = np.lexsort((rows, -scores))
        firsts = np.sort(np.unique(self._documents[rows[order]], return_index=True)[1])
        return [self._found(rows[at], scores[at]) for at in order[firsts[:count]]]

    def matched_spans(self, text: str, passage: str) -> list[tuple[int, int]]:
        """Where a passage has the words that met the query's."""
        asked = (self._matcher.of(way.text, self._shards) for way in self._pinyin.readings(text))
        return sorted({s for words in asked for s in self._matcher.matched_spans(words, passage)})

    def evidence(
        self, text: str, count: int, allowed: np.ndarray | None
    ) -> Iterator[tuple[np.ndarray, Evidence, float]]:
        """Candidate passages, a batch at a time, with their scores and the query's length."""
        query = self._query(text)
        if not len(query.units):
            return
        rows, lexical, cosines = self._candidates(query, max(count, _CANDIDATES), allowed)
        for start in range(0, len(rows), _READ_AT_ONCE):
            batch = slice(start, start + _READ_AT_ONCE)
            parts = list(self._by_segment(rows[batch]))
            texts = [text for segment, own in parts for text in segment.searched_texts(own)]
            words = sparse.vstack([segment.words[own] for segment, own in parts], "csr")
            terms = PassageTerms(texts, self._encoders.fold)
            by_word = self._matcher.scores(query.words, words, terms)
            windows = terms.best_windows(query.units, query.weights)
            contexts = [s.entries[n].context for s, own in parts for n in s.passages[own, 0]]
            headings = np.zeros(len(texts))
            if any(contexts):
                above = PassageTerms(contexts, self._encoders.fold)
                headings = above.best_windows(query.units, query.weights)
            evidence = Evidence(lexical[batch], cosines[batch], by_word, windows, headings)
            yield rows[batch], evidence, query.length

    def _query(self, text: str) -> _Query:
        asked, sentences = units([text], self._encoders.fold).values, self._encoders.sentences
        holders = document_frequencies(
            self._shards, np.append(asked, paired(asked[:-1], asked[1:]))
        )
        words = self._matcher.of(text, self._shards)
        own = np.array([words.unit_weights.get(unit, 1) for unit in asked.tolist()], np.float32)
        importance = np.append(own, _PAIR_WEIGHT * np.minimum(own[:-1], own[1:]))
        weights = importance * idf(holders.clip(min=1), self._size)
        vector = (
            sentences.queries([self._encoders.closed_up(text)])[0]
            if sentences
            else words.text_vector
        )
        return _Query(asked, weights, words, vector, float(own.sum()))

    def lexical(self, query: _Query, expand: bool = True) -> np.ndarray:
        """BM25 as a share of the most that the query's terms could score."""
        asked, weights = query.units, query.weights
        terms = np.append(asked, paired(asked[:-1], asked[1:]))
        if expand:
            others, holders, shares = self._expansion.pairs(asked)
            terms = np.append(terms, others)
            weights = np.append(weights, _PAIR_WEIGHT * shares * idf(holders, self._size))
        return lexical_scores(self._shards, terms, weights / query.weights.sum())

    def _candidates(
        self, query: _Query, count: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The likeliest passages of `count` documents, in order, with their BM25 and cosines."""
        lexical, vector = self.lexical(query), query.vector
        sentences = self._encoders.sentences
        unrelated = np.float32(sentences.unrelated_cosine if sentences else 0)
        share = self._mixture.first_cosine_share(query.length)
        weight = np.float32(share / (1 - share) / (1 - unrelated))  # the cosine's, against BM25's
        rows = np.arange(self._size) if allowed is None else np.flatnonzero(allowed)
        shortlisted = max(_SHORTLIST, _SHORTLIST_PER_HIT * count)
        if self._size > _ALL_SCORED_UP_TO * shortlisted:
            estimates = np.concatenate([s.signs.cosines(vector) for s in self.segments])
            estimates = lexical + weight * estimates
            estimates = estimates if allowed is None else estimates[rows]
            rows = self._shortlist(rows, estimates, shortlisted, count)
            blocks = [segment.vectors[own] @ vector for segment, own in self._by_segment(rows)]
            cosines = np.concatenate([vector[:0], *blocks])
        else:
            cosines = np.concatenate([segment.vectors @ vector for segment in self.segments])[rows]
        if not (lexical[rows].any() or cosines.any()):
            return rows[:0], cosines[:0], cosines[:0]
        chosen = self._of_documents(rows, lexical[rows] + weight * cosines, count)
        return rows[chosen], lexical[rows[chosen]], (cosines[chosen] - unrelated) / (1 - unrelated)

    def _shortlist(self, rows: np.ndarray, scores: np.ndarray, size: int, count: int) -> np.ndarray:
        """The best `size` rows, or as many more as it takes to have `count` documents."""
        while True:
            chosen = rows[highest(scores, size)]
            if size >= len(rows) or np.count_nonzero(np.diff(self._documents[chosen])) >= count:
                return chosen
            size *= 8

    def _of_documents(self, rows: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
        """The positions of the best `count` documents' best few passages."""
        documents = self._documents[rows]
        edges = np.append(np.flatnonzero(np.diff(documents, prepend=-1)), len(rows))
        chosen = np.sort(best_first(np.maximum.reduceat(scores, edges[:-1]), count))
        positions: list[int] = []
        for start, end in zip(edges[chosen].tolist(), edges[chosen + 1].tolist(), strict=True):
            if end - start <= _CANDIDATES_OF_A_DOCUMENT:
                positions += range(start, end)
            else:
                positions += sorted(
                    start + best_first(scores[start:end], _CANDIDATES_OF_A_DOCUMENT)
                )
        return np.array(positions)

    def _by_segment(self, rows: np.ndarray) -> Iterator[tuple[Segment, np.ndarray]]:
        """Rows that are in order, as each segment's own."""
        parts = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        for segment, start, part in zip(self.segments, self._starts, parts, strict=False):
            if len(part):
                yield segment, part - start

    def _found(self, row: int, score: float) -> Found:
        at = np.searchsorted(self._starts, row, "right") - 1
        number, start, end = self.segments[at].passages[row - self._starts[at]].tolist()
        entry = self.segments[at].entries[number]
        return Found(entry, float(score), entry.text[start:end])
