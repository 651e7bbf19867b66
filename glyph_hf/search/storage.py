"""An index's folder: the names of its files, what they hold, and their checksums."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64, xxh3_64_hexdigest

from glyph_hf.models.storage import WEIGHTS_FILE, file_bytes
from glyph_hf.support.folders import INDEX_TENSORS, check_replaceable
from glyph_hf.vectors.stored import WRITTEN_FILES

from .encoders import Encoders
from .segments import Segment
from .source_files import SourceFiles

FORMAT_VERSION = 3

MANIFEST_FILE = "index.json"  # the segments' sizes, and the other files' checksums
DOCUMENTS_FILE = "documents.json"
TENSORS_FILE = INDEX_TENSORS
SOURCES_FILE = "sources.json"  # only in an index that follows files
MODEL_FOLDER = "model"
MODEL_WEIGHTS_FILE = f"{MODEL_FOLDER}/{WEIGHTS_FILE}"
ENCODER_FOLDER = "encoder"  # only in an index with a sentence encoder
_ESSENTIAL_FILES = (MANIFEST_FILE, DOCUMENTS_FILE, TENSORS_FILE, MODEL_WEIGHTS_FILE)

# DOCUMENTS_FILE has a list for each field of an IndexedDocument, in the order of the fields.
DOCUMENT_COLUMNS = ("ids", "texts", "metadata", "contexts")


@dataclass
class Contents:
    """All that an index saves."""

    encoders: Encoders
    segments: list[Segment]
    next_position: int = 0  # the next default id, which is never one that was removed
    sources: SourceFiles | None = None  # the files that `sync` follows


def is_index(folder: Path) -> bool:
    """It is one even if it has lost a file."""
    missing = [name for name in _ESSENTIAL_FILES if not (folder / name).exists()]
    return len(missing) <= 1


def check_index_output(folder: Path, encoder_files: Collection[str] = ("*",)) -> None:
    """Refuse a folder that holds anything which is not part of an index.

    Which files an encoder has is known only once it is written, so by default any may be there.
    """
    replaceable = []
    if is_index(folder):
        replaceable += [MANIFEST_FILE, DOCUMENTS_FILE, TENSORS_FILE, SOURCES_FILE]
        replaceable += [f"{MODEL_FOLDER}/{name}" for name in WRITTEN_FILES]
        replaceable += [f"{ENCODER_FOLDER}/{name}" for name in encoder_files]
    check_replaceable(folder, replaceable, "an index", overwrite=True)


def revision(folder: Path) -> bytes | None:
    """What tells one saved state of a folder from another: its manifest, with the checksums."""
    try:
        return (folder / MANIFEST_FILE).read_bytes()
    except OSError:
        return None


def file_checksum(path: Path) -> str:
    return xxh3_64_hexdigest(file_bytes(path).data)


def tensors_checksum(tensors: dict[str, np.ndarray]) -> str:
    checksum = xxh3_64()
    for name in sorted(tensors):
        tensor = tensors[name]
        checksum.update(f"{name}{tensor.shape}{tensor.dtype}".encode())
        checksum.update(tensor.reshape(-1).data)
    return checksum.hexdigest()


def manifest_checksum(manifest: dict[str, Any]) -> str:
    """The manifest holds its own checksum, so that one item is left out."""
    return xxh3_64_hexdigest(json.dumps(manifest | {"checksum": None}, sort_keys=True).encode())
