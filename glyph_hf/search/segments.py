"""An index is a row of segments, each a run of its documents with all that is known of them.

A segment never changes. An edit makes new ones, so a search that has begun goes on with the old.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, groupby
from typing import Any

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.text_terms import Fold, terms
from glyph_hf.io.passages import passage_spans
from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.progress import Progress
from glyph_hf.vectors.sentence_encoder import SentenceEncoder
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from .bm25 import Shard
from .entries import Entry, Id
from .filters import MetadataIndex
from .sign_bits import SignBits

# In characters. Neighbours below the first size are joined, to keep the segments few.
_SMALL, _LARGEST = 1 << 18, 1 << 22
_ENCODED_AT_ONCE = 256  # passages, by a sentence encoder


@dataclass(eq=False)
class Segment:
    entries: list[Entry]
    passages: np.ndarray  # a row for each: its entry's number, its start and its end
    vectors: np.ndarray  # a unit row for each passage
    words: Any  # a sparse matrix of which of the model's words each passage has
    shard: Shard | None = None  # a small segment's is built only when a search needs it

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Segment, (self.entries, self.passages, self.vectors, self.words, self.shard)

    @lazy
    def size(self) -> int:
        return sum(map(_size, self.entries))

    @lazy
    def numbers(self) -> dict[Id, int]:
        return {entry.id: number for number, entry in enumerate(self.entries)}

    @lazy
    def signs(self) -> SignBits:
        return SignBits(self.vectors)

    @lazy
    def metadata(self) -> MetadataIndex:
        return MetadataIndex(self.entries)

    def searched_texts(self, rows: np.ndarray | slice = slice(None)) -> list[str]:
        return _searched_texts(self.entries, self.passages[rows])

    def with_shard(self, fold: Fold) -> "Segment":
        if self.shard is not None:
            return self
        shard = Shard.of(terms(self.searched_texts(), fold))
        return Segment(self.entries, self.passages, self.vectors, self.words, shard)

    def without(self, ids: Collection[Id]) -> "Segment":
        if not (gone := self.numbers.keys() & ids):
            return self
        staying = np.ones(len(self.entries), bool)
        staying[[self.numbers[id] for id in gone]] = False
        kept = staying[self.passages[:, 0]]
        passages, entries = self.passages[kept], list(compress(self.entries, staying))
        passages[:, 0] = (staying.cumsum() - 1)[passages[:, 0]]
        rest = Segment(entries, passages, self.vectors[kept], self.words[kept])
        if self.shard is not None and rest.size >= _SMALL:
            rest.shard = self.shard.keeping(kept)
        return rest


def _size(entry: Entry) -> int:
    return len(entry.text) + len(entry.context) + 16  # so that very short texts fill a segment too


def _searched_texts(entries: Sequence[Entry], passages: np.ndarray) -> list[str]:
    parts = (
        (entries[n].context, entries[n].text[start:end]) for n, start, end in passages.tolist()
    )
    return [f"{context}\n{text}" if context else text for context, text in parts]


def _runs(sizes: Sequence[int]) -> Iterator[slice]:
    """Neighbours that together are no larger than a segment, or else one alone."""
    start = total = 0
    for end, size in enumerate(sizes):
        if total and total + size > _LARGEST:
            yield slice(start, end)
            start, total = end, 0
        total += size
    if total:
        yield slice(start, len(sizes))


def _joined(segments: Sequence[Segment]) -> Segment:
    if len(segments) == 1:
        return segments[0]
    firsts = np.cumsum([0, *(len(segment.entries) for segment in segments[:-1])])
    passages = np.vstack([segment.passages for segment in segments])
    passages[:, 0] += np.repeat(firsts, [len(segment.passages) for segment in segments])
    return Segment(
        list(chain.from_iterable(segment.entries for segment in segments)),
        passages,
        np.vstack([segment.vectors for segment in segments]),
        sparse.vstack([segment.words for segment in segments], "csr"),
    )


def ready_to_search(segments: Sequence[Segment], fold: Fold) -> list[Segment]:
    """With the small ones joined to their like, and a shard in each."""
    ready: list[Segment] = []
    for are_small, group in groupby(segments, lambda segment: segment.size < _SMALL):
        parts = list(group)
        if are_small:
            parts = [_joined(parts[run]) for run in _runs([part.size for part in parts])]
        ready += parts
    return [segment.with_shard(fold) for segment in ready]


class Encoders:
    """What turns an index's texts into numbers: its word model, and perhaps a sentence encoder."""

    def __init__(self, model: StoredModel, sentences: SentenceEncoder | None) -> None:
        self.model, self.sentences, self.texts = model, sentences, TextEncoder(model)
        self.fold = model.lexicon.segmenter.plain

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Encoders, (self.model, self.sentences)

    def closed_up(self, text: str) -> str:
        """For the sentence encoder: normalised, and without the spaces that OCR leaves."""
        segmenter = self.model.lexicon.segmenter
        return segmenter.closed_up(segmenter.normalize(text))

    def segments(self, entries: list[Entry]) -> list[Segment]:
        sizes = list(map(_size, entries))
        with Progress("indexing", len(entries), "documents") as progress:
            return [self._segment(entries[run], progress) for run in _runs(sizes)]

    def _segment(self, entries: list[Entry], progress: Progress) -> Segment:
        spans = [
            (n, *span) for n, entry in enumerate(entries) for span in passage_spans(entry.text)
        ]
        passages = np.array(spans, np.int64)
        texts = _searched_texts(entries, passages)
        vectors, words = self.texts.encode_with_words(texts)
        done = 0
        if self.sentences:
            blocks = []
            for start in range(0, len(texts), _ENCODED_AT_ONCE):
                progress.advance(spans[start][0] - done)
                block = list(map(self.closed_up, texts[start : start + _ENCODED_AT_ONCE]))
                blocks.append(self.sentences.passages(block))
                done = spans[start][0]
            vectors = np.vstack(blocks)
        segment = Segment(entries, passages, unit(vectors), words)
        segment = segment.with_shard(self.fold) if segment.size >= _SMALL else segment
        progress.advance(len(entries) - done)
        return segment
