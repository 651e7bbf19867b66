"""Reading an index's folder. Damage is found by the checksums, and named with its file."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_hexdigest

from glyph_hf.legacy.indexes import IndexUpgrade
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import check_version, map_tensors
from glyph_hf.support.extras import require
from glyph_hf.support.writing import current_place
from glyph_hf.vectors.sentence_encoder import SentenceEncoder
from glyph_hf.vectors.stored import StoredModel

from . import storage
from .bm25 import Shard
from .encoders import Encoders
from .entries import IndexedDocument, checked_ids, checked_texts
from .segments import DOCUMENT_COLUMN, Segment
from .source_files import SourceFiles
from .storage import Contents

_ATTEMPTS = 20  # at reading a folder that is being replaced
_Part = TypeVar("_Part")


class LoadedContents(NamedTuple):
    contents: Contents
    revision: bytes


def load_contents(folder: Path) -> LoadedContents:
    """All in memory, so that the folder can be replaced while the index is in use."""
    return _read_steadily(folder, lambda saved: LoadedContents(saved.contents(), saved.revision))


def load_sources(folder: Path) -> SourceFiles | None:
    """The files that an index follows, without the time that it takes to open the index."""
    return _read_steadily(folder, lambda saved: saved.sources())


def needs_indexing(folder: Path) -> bool:
    """Whether its texts are indexed each time that it is opened, until it is saved."""
    return _read_steadily(folder, lambda saved: not saved.upgrade.has_current_terms)


def _read_steadily(folder: Path, read: Callable[["_SavedIndex"], _Part]) -> _Part:
    """A failure is damage only if no writer replaced the folder meanwhile."""
    for _ in range(_ATTEMPTS):
        place = current_place(folder)
        revision = storage.revision(place)
        try:
            return read(_SavedIndex(place, home=folder))
        except (GlyphError, OSError):
            if current_place(folder) == place and storage.revision(place) == revision:
                raise
    raise GlyphError(f"{folder} keeps being replaced while it is read; try again")


class _SavedIndex:
    """The files of an index's folder. Each is checked, and put in today's form, as it is read."""

    def __init__(self, folder: Path, home: Path) -> None:
        """`home` is where it belongs, which differs from `folder` while it is set aside."""
        if not storage.is_index(folder) and not (folder / storage.MANIFEST_FILE).is_file():
            raise GlyphError(f"{folder} is not a search index; `glyph-hf index` makes one")
        self._folder = folder
        self._home = home

        with self._reading(storage.MANIFEST_FILE) as path:
            self.revision = path.read_bytes()
            stored = json.loads(self.revision)
            version = stored["format_version"]
        check_version(version, "index", storage.FORMAT_VERSION)
        self.upgrade = IndexUpgrade(version, home)

        with self._reading(storage.MANIFEST_FILE):
            manifest = self.upgrade.manifest(stored)
            if manifest["checksum"] not in (None, storage.manifest_checksum(stored)):
                raise ValueError("its checksum differs")
            self._segment_sizes: list[int] | None = manifest["segments"]
            self._next_position = int(manifest["next_position"])
            self._has_encoder = bool(manifest["encoder"])
            self._checksums = dict(manifest["checksums"])

    def sources(self) -> SourceFiles | None:
        if storage.SOURCES_FILE not in self._checksums:
            return None
        with self._reading(storage.SOURCES_FILE):
            stored = self.upgrade.sources(self._json(storage.SOURCES_FILE))
            return SourceFiles.from_json(stored, self._home)

    def contents(self) -> Contents:
        with self._reading(storage.TENSORS_FILE) as path:
            tensors = map_tensors(path)
        documents = self._documents()
        sources = self.sources()
        encoders = self._encoders()
        if self._segment_sizes is None:
            segments = encoders.segments(documents)
        else:
            with self._reading(storage.TENSORS_FILE):
                self._verify(storage.TENSORS_FILE, storage.tensors_checksum(tensors))
            with self._reading(storage.MANIFEST_FILE):
                word_count = len(encoders.model.lexicon.vocabulary.words)
                segments = _segments(documents, self._segment_sizes, tensors, word_count)
            if not self.upgrade.has_current_terms:
                segments = [replace(segment, shard=None) for segment in segments]
        return Contents(encoders, segments, next_position=self._next_position, sources=sources)

    def _documents(self) -> list[IndexedDocument]:
        with self._reading(storage.DOCUMENTS_FILE):
            columns = self.upgrade.documents(self._json(storage.DOCUMENTS_FILE))
            if not self._checksums:  # nothing else would show damage
                checked_ids(columns["ids"])
                columns["texts"] = checked_texts(columns["texts"], "texts")
            rows = zip(*(columns[name] for name in storage.DOCUMENT_COLUMNS), strict=True)
            return list(map(IndexedDocument._make, rows))

    def _encoders(self) -> Encoders:
        with self._reading(storage.MODEL_FOLDER) as path:
            model = StoredModel.load(path).detached()
        sentence_encoder = None
        if self._has_encoder:
            require("sentence_transformers", "distill")  # first, since its absence is no damage
            with self._reading(storage.ENCODER_FOLDER) as path:
                sentence_encoder = SentenceEncoder(path.resolve(strict=True))
        with self._reading(storage.MODEL_WEIGHTS_FILE) as path:
            self._verify(storage.MODEL_WEIGHTS_FILE, storage.file_checksum(path))
        return Encoders(model, sentence_encoder)

    def _json(self, name: str) -> Any:
        encoded = (self._folder / name).read_bytes()
        self._verify(name, xxh3_64_hexdigest(encoded))
        return json.loads(encoded)

    def _verify(self, name: str, checksum: str) -> None:
        if self._checksums and self._checksums[name] != checksum:
            raise ValueError("its checksum differs")

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        """Gives a file's path, and takes whatever goes wrong meanwhile for damage to that file."""
        try:
            yield self._folder / name
        except (GlyphError, FileNotFoundError, LookupError, TypeError, ValueError) as error:
            raise GlyphError(
                f"the index {self._folder} is damaged: {self._damage(name, error)}; "
                "restore it from a copy, or make it again with `overwrite=True`"
            ) from None

    def _damage(self, name: str, error: Exception) -> str:
        cause = str(error).split(";")[0]  # without its advice
        if cause and name in (storage.MODEL_FOLDER, storage.ENCODER_FOLDER):
            return cause  # a model's own loader knows which of its files it is
        if (self._folder / name).exists():
            return f"{name} is not as it was saved"
        return f"{name} is missing"


def _segments(
    documents: list[IndexedDocument],
    sizes: list[int],
    tensors: dict[str, np.ndarray],
    word_count: int,
) -> list[Segment]:
    if sum(sizes) != len(documents):
        raise ValueError("the segments do not hold all the documents")
    segments = []
    start = 0
    for number, size in enumerate(sizes):
        segments.append(_segment(number, documents[start : start + size], tensors, word_count))
        start += size
    return segments


def _segment(
    number: int, documents: list[IndexedDocument], tensors: dict[str, np.ndarray], word_count: int
) -> Segment:
    def in_memory(name: str) -> np.ndarray:
        return tensors[f"{number}.{name}"].copy()

    passages = in_memory("passages")
    if passages[-1, DOCUMENT_COLUMN] != len(documents) - 1:
        raise ValueError("the passages are those of other documents")

    terms = in_memory("terms")
    bm25_matrix = sparse.csc_array(
        (in_memory("data"), in_memory("indices"), in_memory("indptr")),
        shape=(len(passages), len(terms)),
    )
    bm25_matrix.check_format()

    word_ids = in_memory("words")
    words = sparse.csr_array(
        (np.ones(len(word_ids), bool), word_ids, in_memory("word_starts")),
        shape=(len(passages), word_count),
    )
    words.check_format()
    return Segment(
        documents=documents,
        passages=passages,
        vectors=in_memory("vectors"),
        words=words,
        shard=Shard(terms, bm25_matrix),
    )
