"""The segments that an index had at one moment, seen as one table with a row for each passage."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from glyph_hf.io.numbering import CLAUSE_HEADING
from glyph_hf.models.lazy import lazy

from .entries import IndexedDocument
from .filters import Filter
from .segments import Segment, document_of_passage


class SegmentRows(NamedTuple):
    segment: Segment
    rows: np.ndarray  # counted from the segment's first passage


class DocumentPassage(NamedTuple):
    document: IndexedDocument
    text: str


class Snapshot:
    def __init__(self, segments: Sequence[Segment]) -> None:
        """Every segment must have its shard."""
        self.segments = tuple(segments)
        self.shards = [segment.shard for segment in segments if segment.shard is not None]
        self._first_rows = np.cumsum([0, *map(len, self.shards)])
        self.passage_count = int(self._first_rows[-1])

    @lazy
    def document_of_row(self) -> np.ndarray:
        return document_of_passage(self.segments)

    @lazy
    def mean_vector(self) -> np.ndarray:
        return np.sum([segment.vector_sum for segment in self.segments], 0) / self.passage_count

    @lazy
    def distinct_word_count(self) -> int:
        """Of the words that the model has."""
        has_word = np.any([segment.has_word for segment in self.segments], axis=0)
        return int(np.count_nonzero(has_word))

    @lazy
    def has_clause_headings(self) -> bool:
        documents = (document for segment in self.segments for document in segment.documents)
        return any(CLAUSE_HEADING.search(document.context) for document in documents)

    @lazy
    def sources(self) -> list[str]:
        """The paths of the documents' files, as hits show them."""
        by_segment = (segment.metadata.documents_by_value("source") for segment in self.segments)
        return list(dict.fromkeys(chain.from_iterable(by_segment)))

    def passage(self, row: int) -> DocumentPassage:
        segment_number = np.searchsorted(self._first_rows, row, side="right") - 1
        segment = self.segments[segment_number]
        row_in_segment = row - self._first_rows[segment_number]
        document_number, start, end = segment.passages[row_in_segment].tolist()
        document = segment.documents[document_number]
        return DocumentPassage(document, document.text[start:end])

    def by_segment(self, sorted_rows: np.ndarray) -> Iterator[SegmentRows]:
        """The rows of each segment that has any of them."""
        parts = np.split(sorted_rows, np.searchsorted(sorted_rows, self._first_rows[1:-1]))
        for segment, first_row, rows in zip(self.segments, self._first_rows, parts, strict=False):
            if len(rows):
                yield SegmentRows(segment, rows - first_row)

    def allowed_rows(self, where: Filter) -> np.ndarray | None:
        """The passages whose documents meet the condition, or None if there is none to meet."""
        if not where or not self.segments:
            return None
        return np.flatnonzero(self._passing_documents(where)[self.document_of_row])

    def count_documents(self, where: Filter) -> int:
        if not self.segments:
            return 0
        return int(self._passing_documents(where).sum())

    def _passing_documents(self, where: Filter) -> np.ndarray:
        return np.concatenate(where.passing([segment.metadata for segment in self.segments]))
