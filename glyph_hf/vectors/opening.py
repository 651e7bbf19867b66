"""Opening a word model, whatever form it is in."""

import os
from pathlib import Path
from typing import Protocol, runtime_checkable

from glyph_hf.locating import locate
from glyph_hf.models.errors import GlyphError

from .stored import StoredModel
from .vector_files import read_exported_folder, read_vector_file


@runtime_checkable
class OpenVectors(Protocol):
    """A `WordVectors`, which is defined further down the package."""

    _stored: StoredModel


ModelName = str | Path | OpenVectors


def open_model(
    name: ModelName | None, revision: str | None = None, encoding: str = "utf-8"
) -> StoredModel:
    if isinstance(name, OpenVectors):
        return name._stored
    if not isinstance(name, str | os.PathLike | None):
        raise GlyphError(f"a model is a name, a folder or a WordVectors, not {type(name).__name__}")
    path = locate(name, revision)
    if path.is_dir():
        return read_exported_folder(path) or StoredModel.load(path)
    return read_vector_file(path, encoding)
