"""Writing an export whole or not at all, with a card that carries the model's terms."""

from itertools import chain
from pathlib import Path

from glyph_hf.io.text_files import refuse_archive
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.folders import check_replaceable, held_files
from glyph_hf.support.writing import exclusive, writing
from glyph_hf.vectors.exports import EXPORTED_FILES, WRITERS
from glyph_hf.vectors.provenance import CARD_KEY, card_of_export
from glyph_hf.vectors.stored import StoredModel

from .cards import export_card
from .model_folder import MODEL_FILES

_INDEX_FILES = ("index.json", "documents.json", "sources.json")


def export(model: StoredModel, path: Path, format: str, overwrite: bool) -> None:
    if format not in WRITERS:
        raise GlyphError(f"unknown format {format!r}; choose from {', '.join(WRITERS)}")
    refuse_archive(path, "name the export .txt, .bin or .gz")
    with exclusive(path):
        _check_output(path, format, overwrite)
        with writing(path) as draft:
            WRITERS[format](model, draft, path)
            if draft.is_dir():
                export_card(model, path.resolve().name, format).save(card_of_export(draft))
                _check_folder(path, format)  # something may have been put there meanwhile
        if path.is_file():
            _write_card_beside(path, model, format)


def _write_card_beside(path: Path, model: StoredModel, format: str) -> None:
    """A single file gets a card only if the model has terms to carry."""
    card = card_of_export(path)
    if model.provenance.license or model.provenance.credits:
        with writing(card) as draft:
            export_card(model, path.name, format).save(draft)
    else:
        card.unlink(missing_ok=True)  # of the export that was replaced


def _holds_files(path: Path) -> bool:
    return path.is_dir() and any(held_files(path))


def _check_output(path: Path, format: str, overwrite: bool) -> None:
    if _is_part_of_a_model(path) or _is_part_of_a_model(path.resolve()):
        raise GlyphError(f"{path} is part of a model or an index; choose another path")
    if not overwrite and (path.is_file() or _holds_files(path)):
        raise GlyphError(f"{path} exists; choose another path, or pass `overwrite=True`")
    card = card_of_export(path)
    if card.is_file() and CARD_KEY.encode() not in card.read_bytes():
        raise GlyphError(f"{card} is not the card of an export; move it, or choose another path")
    _check_folder(path, format)


def _check_folder(path: Path, format: str) -> None:
    """A folder with files in it may be replaced only if it is an export in the same format."""
    format_files = EXPORTED_FILES.get(format, ())  # none, for a format of one file
    is_export = bool(format_files) and (path / format_files[0]).exists()
    if _holds_files(path) and not is_export:
        raise GlyphError(f"{path} is not an export in this format; choose another path")
    if format_files:
        replaceable = [*format_files, "README.md"]
        check_replaceable(path, replaceable, "an export in this format", overwrite=True)


def _is_part_of_a_model(path: Path) -> bool:
    if path.suffix == ".safetensors":
        return True
    has_reserved_name = path.name in chain(MODEL_FILES, _INDEX_FILES, *EXPORTED_FILES.values())
    is_beside_vectors = (
        any(path.parent.glob("*.safetensors")) or (path.parent / "metadata.tsv").exists()
    )
    return has_reserved_name and is_beside_vectors
