"""What turns an index's texts into numbers: its word model, and perhaps a sentence encoder."""

import numpy as np

from glyph_hf.io.passages import passage_spans
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.progress import Progress
from glyph_hf.vectors.sentence_encoder import SentenceEncoder
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from .entries import IndexedDocument
from .folding import SearchFold
from .segments import DOCUMENT_COLUMN, Segment, document_size, searched_texts, segment_sized_runs

_PASSAGES_AT_ONCE = 256  # for a sentence encoder, which is slow enough to show progress between


class Encoders:
    def __init__(self, model: StoredModel, sentence_encoder: SentenceEncoder | None) -> None:
        self.model = model
        self.sentence_encoder = sentence_encoder
        self.text_encoder = TextEncoder(model)
        self.fold = SearchFold(model.segmenter)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Encoders, (self.model, self.sentence_encoder)

    @property
    def unrelated_cosine(self) -> float:
        """The cosine that two texts get when they have nothing to do with each other."""
        return self.sentence_encoder.unrelated_cosine if self.sentence_encoder else 0

    def closed_up(self, text: str) -> str:
        """A text for the sentence encoder: normalised, and without the spaces that OCR leaves."""
        segmenter = self.model.segmenter
        return segmenter.closed_up(segmenter.normalize(text))

    def segments(self, documents: list[IndexedDocument]) -> list[Segment]:
        """Index the documents, in as many segments as they fill."""
        runs = segment_sized_runs(list(map(document_size, documents)))
        with Progress("indexing", len(documents), "documents") as progress:
            return [self._segment(documents[run], progress) for run in runs]

    def _segment(self, documents: list[IndexedDocument], progress: Progress) -> Segment:
        passages = _cut_into_passages(documents)
        texts = searched_texts(documents, passages)
        vectors, words = self.text_encoder.encode_with_words(texts)

        documents_done = 0
        if self.sentence_encoder:
            batches = []
            for start in range(0, len(texts), _PASSAGES_AT_ONCE):
                documents_reached = int(passages[start, DOCUMENT_COLUMN])
                progress.advance(documents_reached - documents_done)
                documents_done = documents_reached
                batch = [self.closed_up(text) for text in texts[start : start + _PASSAGES_AT_ONCE]]
                batches.append(self.sentence_encoder.passages(batch))
            vectors = np.vstack(batches)

        segment = Segment(documents, passages, vectors=unit(vectors), words=words)
        if not segment.is_small:
            segment = segment.with_shard(self.fold)
        progress.advance(len(documents) - documents_done)
        return segment


def _cut_into_passages(documents: list[IndexedDocument]) -> np.ndarray:
    """A row for each passage: its document's number, its start and its end."""
    rows = [
        (number, start, end)
        for number, document in enumerate(documents)
        for start, end in passage_spans(document.text)
    ]
    return np.array(rows, np.int64)
