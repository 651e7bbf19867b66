"""An index's folder: JSON, safetensors, and a copy of its model."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from xxhash import xxh3_64, xxh3_64_hexdigest

from glyph_hf.legacy.indexes import sources_of_format_2
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import WEIGHTS_FILE, check_version, file_bytes, map_tensors
from glyph_hf.support.extras import require
from glyph_hf.support.folders import INDEX_TENSORS, check_replaceable, held_files
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import current_place, writing
from glyph_hf.vectors.sentence_encoder import SentenceEncoder
from glyph_hf.vectors.stored import WRITTEN_FILES, StoredModel

from .bm25 import Shard
from .entries import Entry, checked_ids, checked_texts
from .segments import Encoders, Segment
from .source_files import SourceFiles

FORMAT_VERSION = 3
_FACTS, _DOCUMENTS, _TENSORS = "index.json", "documents.json", INDEX_TENSORS
_SOURCES, _MODEL, _ENCODER = "sources.json", "model", "encoder"
_MODEL_WEIGHTS = f"{_MODEL}/{WEIGHTS_FILE}"
_USUAL_ENCODER_FILES = (
    "*config*.json",
    "*.safetensors",
    "*.model",
    "modules.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
)
_COLUMNS = ("ids", "texts", "metadata", "contexts")  # in the order of an entry's fields
_SHARD_PARTS = ("data", "indices", "indptr")
_ATTEMPTS = 20  # at reading a folder that is being replaced
_Read = TypeVar("_Read")


@dataclass
class Contents:
    encoders: Encoders
    segments: list[Segment]
    next_position: int = 0  # the next default id, which is never one that was removed
    sources: SourceFiles | None = None  # the files that `sync` follows


def is_index(folder: Path) -> bool:
    """It is one even if it has lost a file."""
    held = [(folder / name).exists() for name in (_FACTS, _DOCUMENTS, _TENSORS, _MODEL_WEIGHTS)]
    return sum(held) >= 3


def check_index_output(folder: Path, encoder_files: Collection[str] = ("*",)) -> None:
    """Which files an encoder has is known only once it is written, so by default any may be."""
    own = [_FACTS, _DOCUMENTS, _TENSORS, _SOURCES]
    own += [f"{_MODEL}/{name}" for name in WRITTEN_FILES]
    own += [f"{_ENCODER}/{name}" for name in encoder_files]
    check_replaceable(folder, own if is_index(folder) else (), "an index", overwrite=True)


def revision(folder: Path) -> bytes | None:
    """What tells one saved state of a folder from another."""
    try:
        return (folder / _FACTS).read_bytes()
    except OSError:
        return None


def _checksum(path: Path) -> str:
    return xxh3_64_hexdigest(file_bytes(path).data)


def _tensors_checksum(tensors: dict[str, np.ndarray]) -> str:
    total = xxh3_64()
    for name in sorted(tensors):
        total.update(f"{name}{tensors[name].shape}{tensors[name].dtype}".encode())
        total.update(tensors[name].reshape(-1).data)
    return total.hexdigest()


def _facts_checksum(facts: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(facts | {"checksum": None}, sort_keys=True).encode())


def _write_json(path: Path, parts: Iterable[str]) -> str:
    """Returns its checksum."""
    total = xxh3_64()
    with path.open("wb") as file:
        for part in parts:
            # A lone surrogate becomes the escape that JSON reads back as the same.
            total.update(encoded := part.encode(errors="backslashreplace"))
            file.write(encoded)
    return total.hexdigest()


def _documents_json(segments: list[Segment]) -> Iterator[str]:
    """A list for each column, a segment at a time, since the whole would double the memory."""
    for at, name in enumerate(_COLUMNS):
        yield ("]," if at else "{") + f'"{name}":['
        for number, segment in enumerate(segments):
            values = json.dumps([entry[at] for entry in segment.entries], ensure_ascii=False)
            yield "," * (number > 0) + values[1:-1]
    yield "]}"


def write_index(contents: Contents, folder: Path) -> bytes | None:
    """Every segment must have its shard. Returns the folder's new revision."""
    check_index_output(folder)
    tensors, encoders = dict[str, np.ndarray](), contents.encoders
    for number, segment in enumerate(contents.segments):
        assert segment.shard is not None
        own = {
            "passages": segment.passages,
            "vectors": segment.vectors,
            "terms": segment.shard.terms,
        }
        own |= {part: getattr(segment.shard.matrix, part) for part in _SHARD_PARTS}
        own |= {"words": segment.words.indices, "word_starts": segment.words.indptr}
        tensors |= {f"{number}.{name}": np.ascontiguousarray(t) for name, t in own.items()}
    with writing(folder) as draft:
        (draft / _MODEL).mkdir(parents=True)
        encoders.model.write(draft / _MODEL, encoders.model.dtype)
        if encoders.sentences:
            encoders.sentences.save(draft / _ENCODER)
        save_file(tensors, draft / _TENSORS)
        checksums = {
            _MODEL_WEIGHTS: _checksum(draft / _MODEL_WEIGHTS),
            _TENSORS: _tensors_checksum(tensors),
            _DOCUMENTS: _write_json(draft / _DOCUMENTS, _documents_json(contents.segments)),
        }
        if contents.sources:
            sources = json.dumps(contents.sources.as_json(folder), ensure_ascii=False)
            checksums[_SOURCES] = _write_json(draft / _SOURCES, [sources])
        facts = {
            "format_version": FORMAT_VERSION,
            "next_position": contents.next_position,
            "segments": [len(segment.entries) for segment in contents.segments],
            "encoder": encoders.sentences is not None,
            "checksums": checksums,
        }
        _write_json(draft / _FACTS, [json.dumps(facts | {"checksum": _facts_checksum(facts)})])
        written = list(held_files(draft / _ENCODER)) if encoders.sentences else []
        check_index_output(folder, [*written, *_USUAL_ENCODER_FILES])
        return revision(draft)


class _SavedIndex:
    """The files of an index's folder, each checked as it is read."""

    def __init__(self, folder: Path, home: Path) -> None:
        """`home` is where it belongs, which differs from `folder` while it is set aside."""
        if not (is_index(folder) or (folder / _FACTS).is_file()):
            raise GlyphError(f"{folder} is not a search index; `glyph-hf index` makes one")
        self._folder, self._home = folder, home
        with self._reading(_FACTS) as path:
            self.revision = path.read_bytes()
            self._facts = json.loads(self.revision)
            self.version = version = self._facts["format_version"]
        check_version(version, "index", FORMAT_VERSION)
        with self._reading(_FACTS):
            self._next_position = int(self._facts["next_position"])
            self._checksums = dict(self._facts["checksums"]) if version > 1 else {}
            if version > 1 and self._facts["checksum"] != _facts_checksum(self._facts):
                raise ValueError(_FACTS)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self._folder / name
        except (GlyphError, FileNotFoundError, LookupError, TypeError, ValueError) as error:
            problem = str(error).split(";")[0] if name in (_MODEL, _ENCODER) else None
            state = "is missing" if not (self._folder / name).exists() else "is not as it was saved"
            raise GlyphError(
                f"the index {self._folder} is damaged: {problem or f'{name} {state}'}; "
                "restore it from a copy, or make it again with `overwrite=True`"
            ) from None

    def _verify(self, name: str, checksum: str) -> None:
        if self._checksums and self._checksums[name] != checksum:
            raise ValueError(name)

    def _json(self, name: str) -> Any:
        encoded = (self._folder / name).read_bytes()
        self._verify(name, xxh3_64_hexdigest(encoded))
        return json.loads(encoded)

    def sources(self) -> SourceFiles | None:
        if _SOURCES not in self._checksums:
            return None
        read = sources_of_format_2 if self.version == 2 else SourceFiles.from_json
        with self._reading(_SOURCES):
            return read(self._json(_SOURCES), self._home)

    def contents(self) -> Contents:
        """All in memory, so that the folder can be replaced while the index is in use."""
        with self._reading(_TENSORS) as path:
            mapped = map_tensors(path)
        with self._reading(_DOCUMENTS):
            documents = self._json(_DOCUMENTS)
        sources, encoders = self.sources(), self._encoders()
        if not self._checksums:
            return Contents(encoders, self._indexed_again(documents, encoders), self._next_position)
        with self._reading(_TENSORS):
            self._verify(_TENSORS, _tensors_checksum(mapped))
        entries = map(Entry, *(documents[name] for name in _COLUMNS))
        with self._reading(_FACTS):
            segments = [
                _segment(list(islice(entries, size)), mapped, number, len(encoders.model.words))
                for number, size in enumerate(self._facts["segments"])
            ]
            if next(entries, None):
                raise ValueError("there are more documents")
        return Contents(encoders, segments, self._next_position, sources)

    def _encoders(self) -> Encoders:
        with self._reading(_MODEL) as path:
            model = StoredModel.load(path).detached()
        sentences = None
        if self._facts.get("encoder"):
            require("sentence_transformers", "distill")  # whose absence is no damage
            with self._reading(_ENCODER) as path:
                sentences = SentenceEncoder(path.resolve(strict=True))
        with self._reading(_MODEL_WEIGHTS) as path:
            self._verify(_MODEL_WEIGHTS, _checksum(path))
        return Encoders(model, sentences)

    def _indexed_again(self, documents: Any, encoders: Encoders) -> list[Segment]:
        """Format 1 lacks the passages' words, and has other terms for numbers."""
        with self._reading(_DOCUMENTS):
            ids, texts = checked_ids(documents["ids"]), checked_texts(documents["texts"], "texts")
            entries = [Entry(id, text) for id, text in zip(ids, texts, strict=True)]
        logger.info(
            "%s is from 0.2.0, so it is indexed again each time that it is opened; to keep the "
            "result, run: glyph-hf index --sync --output-dir %s",
            self._folder,
            self._folder,
        )
        return encoders.segments(entries)


def _segment(
    entries: list[Entry], mapped: dict[str, np.ndarray], number: int, words: int
) -> Segment:
    def own(name: str) -> np.ndarray:
        return mapped[f"{number}.{name}"].copy()

    passages, terms, used = own("passages"), own("terms"), own("words")
    if passages[-1, 0] + 1 != len(entries):
        raise ValueError("it has other documents")
    matrix = sparse.csc_array(tuple(map(own, _SHARD_PARTS)), (len(passages), len(terms)))
    marks = np.ones(len(used), bool), used, own("word_starts")
    by_word = sparse.csr_array(marks, (len(passages), words))
    matrix.check_format()
    by_word.check_format()
    return Segment(entries, passages, own("vectors"), by_word, Shard(terms, matrix))


def _read(folder: Path, part: Callable[[_SavedIndex], _Read]) -> tuple[_Read, bytes]:
    """With its revision. A failure is damage only if no writer replaced the folder meanwhile."""

    def current() -> tuple[Path, bytes | None]:
        place = current_place(folder)
        return place, revision(place)

    for _ in range(_ATTEMPTS):
        before = current()
        try:
            saved = _SavedIndex(before[0], folder)
            return part(saved), saved.revision
        except (GlyphError, OSError):
            if current() == before:
                raise
    raise GlyphError(f"{folder} keeps being replaced while it is read; try again")


def read_index(folder: Path) -> tuple[Contents, bytes]:
    """With the revision that was read."""
    return _read(folder, _SavedIndex.contents)


def is_outdated(folder: Path) -> bool:
    """Whether its texts have to be indexed again each time that it is opened."""
    return _SavedIndex(folder, folder).version == 1


def read_sources(folder: Path) -> SourceFiles | None:
    """Without the time that it takes to open the index."""
    return _read(folder, _SavedIndex.sources)[0]
