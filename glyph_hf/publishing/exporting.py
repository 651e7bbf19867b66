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
        if path.is_file() and (model.provenance.license or model.provenance.credits):
            with writing(card_of_export(path)) as draft:
                export_card(model, path.name, format).save(draft)
        elif path.is_file():
            card_of_export(path).unlink(missing_ok=True)  # of the export that was replaced


def _check_output(path: Path, format: str, overwrite: bool) -> None:
    if _is_part_of_a_model(path) or _is_part_of_a_model(path.resolve()):
        raise GlyphError(f"{path} is part of a model or an index; choose another path")
    if not overwrite and (path.is_file() or (path.is_dir() and any(held_files(path)))):
        raise GlyphError(f"{path} exists; choose another path, or pass `overwrite=True`")
    card = card_of_export(path)
    if card.is_file() and CARD_KEY.encode() not in card.read_bytes():
        raise GlyphError(f"{card} is not the card of an export; move it, or choose another path")
    _check_folder(path, format)


def _check_folder(path: Path, format: str) -> None:
    own = EXPORTED_FILES.get(format, ())
    if path.is_dir() and not (own and (path / own[0]).exists()) and any(held_files(path)):
        raise GlyphError(f"{path} is not an export in this format; choose another path")
    if own:
        check_replaceable(path, [*own, "README.md"], "an export in this format", overwrite=True)


def _is_part_of_a_model(path: Path) -> bool:
    if path.suffix == ".safetensors":
        return True
    is_own = path.name in chain(MODEL_FILES, _INDEX_FILES, *EXPORTED_FILES.values())
    has_weights = any(path.parent.glob("*.safetensors")) or (path.parent / "metadata.tsv").exists()
    return is_own and has_weights
