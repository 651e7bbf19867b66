"""Opening a word model, whatever form it is in."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.model_paths import hub_repository, locate

from .provenance import provenance_of_export
from .stored import StoredModel
from .vector_files import read_exported_folder, read_vector_file


@runtime_checkable
class OpenVectors(Protocol):
    """Stands for `WordVectors`, which this layer cannot import."""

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
    model = read_exported_folder(path) if path.is_dir() else read_vector_file(path, encoding)
    if model is None:
        model = StoredModel.load(path)
    else:
        model.provenance = provenance_of_export(path)
    if repository := hub_repository(name):
        model.provenance = replace(model.provenance, repository=repository)
    return model
