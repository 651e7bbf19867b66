"""Opening a word model, whatever form it is in."""

import os
from dataclasses import replace
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.model_paths import hub_repository, locate

from .exports import read_exported_folder
from .provenance import provenance_of_export
from .stored import StoredModel
from .vector_files import read_vector_file


class OpenVectors:
    """A model that is already open. `WordVectors` extends this, in a layer above."""

    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored


ModelName = str | Path | OpenVectors


def open_model(
    name: ModelName | None, revision: str | None = None, encoding: str = "utf-8"
) -> StoredModel:
    """`name` is a folder, a vector file, a Hub id, an open model, or None for the bundled one."""
    if isinstance(name, OpenVectors):
        return name._stored
    if not isinstance(name, str | os.PathLike | None):
        raise GlyphError(f"`model` is a name, a folder or a WordVectors, not {type(name).__name__}")
    model = _read(locate(name, revision), encoding)
    if repository := hub_repository(name):
        model.provenance = replace(model.provenance, repository=repository)
    return model


def _read(path: Path, encoding: str) -> StoredModel:
    exported = read_exported_folder(path) if path.is_dir() else read_vector_file(path, encoding)
    if exported is None:
        return StoredModel.load(path)
    exported.provenance = provenance_of_export(path)
    return exported
