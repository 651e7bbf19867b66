"""Writing an index's folder, whole or not at all."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from xxhash import xxh3_64

from glyph_hf.support.folders import held_files
from glyph_hf.support.writing import writing

from . import storage
from .segments import Segment
from .storage import Contents

# The index that is being replaced may have had another encoder, whose files may go as well.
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


def save_contents(contents: Contents, folder: Path) -> bytes | None:
    """Returns the folder's new revision. Every segment must have its shard."""
    storage.check_index_output(folder)
    with writing(folder) as draft:
        model = contents.encoders.model
        (draft / storage.MODEL_FOLDER).mkdir(parents=True)
        model.write(draft / storage.MODEL_FOLDER, model.dtype)
        encoder_files = []
        if contents.encoders.sentence_encoder:
            contents.encoders.sentence_encoder.save(draft / storage.ENCODER_FOLDER)
            encoder_files = list(held_files(draft / storage.ENCODER_FOLDER))

        checksums = {
            storage.MODEL_WEIGHTS_FILE: storage.file_checksum(draft / storage.MODEL_WEIGHTS_FILE),
            storage.TENSORS_FILE: _write_tensors(draft / storage.TENSORS_FILE, contents.segments),
            storage.DOCUMENTS_FILE: _write_json(
                draft / storage.DOCUMENTS_FILE, _documents_json(contents.segments)
            ),
        }
        if contents.sources:
            sources = json.dumps(contents.sources.as_json(folder), ensure_ascii=False)
            checksums[storage.SOURCES_FILE] = _write_json(draft / storage.SOURCES_FILE, [sources])
        _write_manifest(draft / storage.MANIFEST_FILE, contents, checksums)

        storage.check_index_output(folder, [*encoder_files, *_USUAL_ENCODER_FILES])
        return storage.revision(draft)


def _write_manifest(path: Path, contents: Contents, checksums: dict[str, str]) -> None:
    manifest = {
        "format_version": storage.FORMAT_VERSION,
        "next_position": contents.next_position,
        "segments": [len(segment.documents) for segment in contents.segments],
        "encoder": contents.encoders.sentence_encoder is not None,
        "checksums": checksums,
    }
    manifest["checksum"] = storage.manifest_checksum(manifest)
    _write_json(path, [json.dumps(manifest)])


def _write_tensors(path: Path, segments: list[Segment]) -> str:
    """Returns their checksum."""
    tensors = {}
    for number, segment in enumerate(segments):
        for name, tensor in _segment_tensors(segment).items():
            tensors[f"{number}.{name}"] = np.ascontiguousarray(tensor)
    save_file(tensors, path)
    return storage.tensors_checksum(tensors)


def _segment_tensors(segment: Segment) -> dict[str, np.ndarray]:
    assert segment.shard is not None
    return {
        "passages": segment.passages,
        "vectors": segment.vectors,
        "terms": segment.shard.terms,
        "data": segment.shard.matrix.data,
        "indices": segment.shard.matrix.indices,
        "indptr": segment.shard.matrix.indptr,
        "words": segment.words.indices,
        "word_starts": segment.words.indptr,
    }


def _write_json(path: Path, pieces: Iterable[str]) -> str:
    """Returns the file's checksum."""
    checksum = xxh3_64()
    with path.open("wb") as file:
        for piece in pieces:
            # A lone surrogate becomes the escape that JSON reads back as the same.
            encoded = piece.encode(errors="backslashreplace")
            checksum.update(encoded)
            file.write(encoded)
    return checksum.hexdigest()


def _documents_json(segments: list[Segment]) -> Iterator[str]:
    """An object with a list for each column, in pieces, since the whole would double the memory."""
    yield "{"
    for field, column in enumerate(storage.DOCUMENT_COLUMNS):
        if field > 0:
            yield ","
        yield f'"{column}":['
        for number, segment in enumerate(segments):
            if number > 0:
                yield ","
            values = [document[field] for document in segment.documents]
            yield json.dumps(values, ensure_ascii=False)[1:-1]  # without the list's brackets
        yield "]"
    yield "}"
