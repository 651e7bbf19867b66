"""An index is a row of segments, each a run of its documents with all that is known of them.

A segment never changes. An edit makes new ones, so a search that has begun goes on with the old.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, groupby

import numpy as np
from scipy import sparse

from glyph_hf.compiled.terms import terms
from glyph_hf.hanzi.text_terms import Fold
from glyph_hf.models.lazy import lazy

from .bm25 import Shard
from .entries import Id, IndexedDocument
from .filters import MetadataIndex
from .name_parts import each_with_parts
from .sign_bits import SignBits

# Sizes are in characters.
SMALL_SEGMENT = 1 << 18  # neighbours below this size are joined, to keep the segments few
LARGEST_SEGMENT = 1 << 22  # removing a document rewrites its whole segment
_DOCUMENT_OVERHEAD = 16  # so that very short texts fill a segment too

DOCUMENT_COLUMN = 0  # of a segment's `passages`


@dataclass(eq=False)
class Segment:
    documents: list[IndexedDocument]
    passages: np.ndarray  # a row for each: its document's number, its start and its end
    vectors: np.ndarray  # a unit row for each passage
    words: sparse.csr_array  # which of the model's words each passage has
    shard: Shard | None = None  # a small segment's is built only when a search needs it

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Leaves out what is worked out on first use."""
        return Segment, (self.documents, self.passages, self.vectors, self.words, self.shard)

    @lazy
    def size(self) -> int:
        return sum(map(document_size, self.documents))

    @property
    def is_small(self) -> bool:
        return self.size < SMALL_SEGMENT

    @property
    def document_of_passage(self) -> np.ndarray:
        return self.passages[:, DOCUMENT_COLUMN]

    @lazy
    def number_of_id(self) -> dict[Id, int]:
        return {document.id: number for number, document in enumerate(self.documents)}

    @lazy
    def signs(self) -> SignBits:
        return SignBits(self.vectors)

    @lazy
    def vector_sum(self) -> np.ndarray:
        return self.vectors.sum(axis=0)

    @lazy
    def has_word(self) -> np.ndarray:
        """For each of the model's words, whether any passage has it."""
        has_word = np.zeros(self.words.shape[1], bool)
        has_word[self.words.indices] = True
        return has_word

    @lazy
    def metadata(self) -> MetadataIndex:
        return MetadataIndex(self.documents)

    def words_of(self, rows: np.ndarray) -> list[np.ndarray]:
        """Each of these passages' words, as rows of the model's table."""
        spans = zip(
            self.words.indptr[rows].tolist(), self.words.indptr[rows + 1].tolist(), strict=True
        )
        return [self.words.indices[start:end] for start, end in spans]

    def with_shard(self, fold: Fold) -> "Segment":
        if self.shard is not None:
            return self
        texts = list(each_with_parts(searched_texts(self.documents, self.passages)))
        return replace(self, shard=Shard.of(terms(texts, fold)))

    def without(self, ids: Collection[Id]) -> "Segment":
        removed_ids = self.number_of_id.keys() & ids
        if not removed_ids:
            return self
        document_stays = np.ones(len(self.documents), bool)
        document_stays[[self.number_of_id[id] for id in removed_ids]] = False
        passage_stays = document_stays[self.document_of_passage]

        new_numbers = document_stays.cumsum() - 1
        passages = self.passages[passage_stays]
        passages[:, DOCUMENT_COLUMN] = new_numbers[passages[:, DOCUMENT_COLUMN]]
        rest = Segment(
            documents=list(compress(self.documents, document_stays)),
            passages=passages,
            vectors=self.vectors[passage_stays],
            words=self.words[passage_stays],
        )
        if self.shard is not None and not rest.is_small:
            rest.shard = self.shard.keeping(passage_stays)
        return rest


def document_size(document: IndexedDocument) -> int:
    return len(document.text) + len(document.context) + _DOCUMENT_OVERHEAD


def searched_texts(documents: Sequence[IndexedDocument], passages: np.ndarray) -> list[str]:
    """The text of each passage, under its document's title and headings."""
    texts = []
    for number, start, end in passages.tolist():
        document = documents[number]
        text = document.text[start:end]
        texts.append(f"{document.context}\n{text}" if document.context else text)
    return texts


def segment_sized_runs(sizes: Sequence[int]) -> Iterator[slice]:
    """Runs of neighbours that together fit in a segment. One that is too large stands alone."""
    start = 0
    total = 0
    for end, size in enumerate(sizes):
        if total and total + size > LARGEST_SEGMENT:
            yield slice(start, end)
            start = end
            total = 0
        total += size
    if total:
        yield slice(start, len(sizes))


def document_of_passage(segments: Sequence[Segment]) -> np.ndarray:
    """The number of each passage's document, with both counted through all the segments."""
    numbers = []
    documents_before = 0
    for segment in segments:
        numbers.append(segment.document_of_passage + documents_before)
        documents_before += len(segment.documents)
    return np.concatenate(numbers)


def ready_to_search(segments: Sequence[Segment], fold: Fold) -> list[Segment]:
    """The same documents, with small neighbours joined, and a shard in each segment."""
    joined: list[Segment] = []
    for are_small, group in groupby(segments, lambda segment: segment.is_small):
        neighbours = list(group)
        if are_small:
            runs = segment_sized_runs([segment.size for segment in neighbours])
            joined += [_joined(neighbours[run]) for run in runs]
        else:
            joined += neighbours
    return [segment.with_shard(fold) for segment in joined]


def _joined(segments: Sequence[Segment]) -> Segment:
    if len(segments) == 1:
        return segments[0]
    passages = np.vstack([segment.passages for segment in segments])
    passages[:, DOCUMENT_COLUMN] = document_of_passage(segments)
    return Segment(
        documents=list(chain.from_iterable(segment.documents for segment in segments)),
        passages=passages,
        vectors=np.vstack([segment.vectors for segment in segments]),
        words=sparse.vstack([segment.words for segment in segments], format="csr"),
    )
