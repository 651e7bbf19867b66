"""Ranking in two stages. BM25 and the cosine choose candidates, which are then read closely."""

import copy
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.text_terms import EMOJI
from glyph_hf.io.numbering import CITED_CLAUSE
from glyph_hf.models.lazy import lazy

from .agreement import COMPARED_HITS, Agreement
from .bm25 import has_units
from .calibration import Circumstances, calibrated, circumstances
from .candidates import CandidateFinder, Candidates
from .encoders import Encoders
from .entries import Hit
from .name_parts import as_indexed, number_spans, with_parts_for
from .pinyin_queries import Interpretation, PinyinInterpreter
from .proximity import PassageTerms
from .queries import Query, parse_query
from .scores import WITH_SENTENCE_ENCODER, WITH_WORD_MODEL, Evidence
from .segments import searched_texts
from .snapshot import Snapshot
from .word_matching import WordMatcher

_PASSAGES_AT_ONCE = 256  # bounds the memory of a search for very many hits


class ReadPassages(NamedTuple):
    """Some candidates that have been read closely."""

    rows: np.ndarray
    evidence: Evidence


class PassageRanker:
    """Searches one snapshot of an index."""

    def __init__(self, snapshot: Snapshot, encoders: Encoders, matcher: WordMatcher) -> None:
        self.snapshot = snapshot
        self._encoders = encoders
        self._matcher = matcher
        self.scoring = WITH_SENTENCE_ENCODER if encoders.sentence_encoder else WITH_WORD_MODEL
        self._finder = CandidateFinder(snapshot, encoders, self.scoring)

    @lazy
    def _pinyin(self) -> PinyinInterpreter:
        return PinyinInterpreter(self.snapshot.shards, self._encoders.model.segmenter.plain)

    def hits(self, text: str, topn: int, allowed_rows: np.ndarray | None) -> list[Hit]:
        """The best documents, each by its best passage under any interpretation of the query."""
        if not self.snapshot.passage_count or not topn:
            return []
        rows = []
        scores = []
        for interpretation in self._interpretations(text):
            query = self.query(interpretation.text)
            situation = self.circumstances(query)
            for batch in self.read_candidates(query, topn, allowed_rows):
                matches = self.scoring.matches(batch.evidence, query.length)
                batch_scores = calibrated(matches, situation, self.scoring.good_match)
                rows.append(batch.rows)
                scores.append(interpretation.trust * batch_scores)
        if not rows:
            return []
        return self._best_hits(text, np.concatenate(rows), np.concatenate(scores), topn)

    def matched_spans(self, text: str, passage: str) -> list[tuple[int, int]]:
        """Where a passage has the words that met the query's."""
        spans = {emoji.span() for emoji in EMOJI.finditer(passage) if emoji[0] in text}
        for interpretation in self._interpretations(text):
            words = self._matcher.query_words(interpretation.text, self.snapshot.shards)
            spans.update(self._matcher.matched_spans(words, passage))
        for start, end in number_spans(self._as_indexed(text), passage):
            spans = {span for span in spans if span[1] <= start or end <= span[0]} | {(start, end)}
        return sorted(spans)

    def _as_indexed(self, text: str) -> str:
        # A law does not number its paragraphs, so 第三款 would find only articles that cite one.
        if CITED_CLAUSE.search(text) and not self.snapshot.has_clause_headings:
            text = CITED_CLAUSE.sub("", text)
        return as_indexed(text, partial(has_units, self.snapshot.shards, fold=self._encoders.fold))

    def _interpretations(self, text: str) -> list[Interpretation]:
        return self._pinyin.interpretations(self._as_indexed(text))

    def query(self, text: str) -> Query:
        return parse_query(text, self.snapshot, self._encoders, self._matcher)

    def circumstances(self, query: Query) -> Circumstances:
        return circumstances(query, self.snapshot, self._encoders.unrelated_cosine)

    def read_candidates(
        self, query: Query, topn: int, allowed_rows: np.ndarray | None
    ) -> Iterator[ReadPassages]:
        """The candidates with all their evidence, a batch at a time."""
        if not len(query.units):
            return
        rows, bm25, cosines = self._finder.find(query, topn, allowed_rows)
        for start in range(0, len(rows), _PASSAGES_AT_ONCE):
            part = slice(start, start + _PASSAGES_AT_ONCE)
            batch = Candidates(rows[part], bm25[part], cosines[part])
            yield ReadPassages(batch.rows, self._evidence(query, batch))

    def _evidence(self, query: Query, candidates: Candidates) -> Evidence:
        texts = []
        contexts = []
        words = []
        for segment, rows in self.snapshot.by_segment(candidates.rows):
            texts += searched_texts(segment.documents, segment.passages[rows])
            document_numbers = segment.document_of_passage[rows].tolist()
            contexts += [segment.documents[number].context for number in document_numbers]
            words += segment.words_of(rows)

        # The headings follow the passages, so that one pass reads them all.
        count = len(texts)
        headings = contexts if any(contexts) else []
        fold = self._encoders.fold.for_query(query.text)
        terms = PassageTerms(with_parts_for(query.text, texts) + headings, fold)
        windows = terms.best_windows(query.units, query.weights)
        return Evidence(
            bm25=candidates.bm25,
            cosine=candidates.cosines,
            by_word=self._matcher.scores(query.words, words, terms),
            window=windows[:count],
            heading=windows[count:] if headings else np.zeros(count),
        )

    def _best_hits(self, text: str, rows: np.ndarray, scores: np.ndarray, topn: int) -> list[Hit]:
        order = np.lexsort((rows, -scores))  # the best first, and on a tie the earlier row
        documents = self.snapshot.document_of_row[rows[order]]
        _, first_mentions = np.unique(documents, return_index=True)
        best = order[np.sort(first_mentions)[: max(topn, COMPARED_HITS)]]
        best_rows = rows[best]
        best_scores = scores[best].tolist()

        # A hit that overtakes another takes its score too, so that the scores stay in order.
        agreement = Agreement(
            text, self._encoders.fold.characters, self._encoders.model.segmenter.words
        )
        compared = best_rows[: agreement.compared_count(best_scores)]
        passages = [self.snapshot.passage(row) for row in compared]
        texts = [f"{document.context}\n{passage}" for document, passage in passages]
        best_rows[: len(compared)] = compared[agreement.order(texts)]
        return list(map(self._hit, best_rows[:topn], best_scores))

    def _hit(self, row: int, score: float) -> Hit:
        document, passage = self.snapshot.passage(row)
        return Hit(
            id=document.id,
            score=float(score),
            text=document.text,
            passage=passage,
            metadata={key: _copied(value) for key, value in (document.metadata or {}).items()},
        )


def _copied(value: object) -> object:
    return value if isinstance(value, str | int) else copy.deepcopy(value)  # which is slow
