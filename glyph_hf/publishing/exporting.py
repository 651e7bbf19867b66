"""Writing an export whole or not at all, with a card that carries the model's terms."""

from pathlib import Path

from glyph_hf.corpus.text_files import refuse_archive
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import writing
from glyph_hf.vectors.exports import WRITERS
from glyph_hf.vectors.provenance import CARD_KEY, card_of_export
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.vector_files import WORDS_FILE

from .cards import export_card

_NOT_IN_EARLIER_RELEASES = {"README.md", WORDS_FILE}


def export(model: StoredModel, path: Path, format: str, overwrite: bool) -> None:
    if format not in WRITERS:
        raise GlyphError(f"unknown format {format!r}; choose from {', '.join(WRITERS)}")
    refuse_archive(path, "name the export .txt, .bin or .gz")
    held = {file.name for file in path.iterdir()} if path.is_dir() else set()
    if (held or path.is_file()) and not overwrite:
        raise GlyphError(f"{path} exists; choose another path, or pass `overwrite=True`")
    card = card_of_export(path)
    if card.is_file() and CARD_KEY.encode() not in card.read_bytes():
        raise GlyphError(f"{card} is not the card of an export; move it, or choose another path")
    with writing(path) as draft:
        WRITERS[format](model, draft, path)
        if draft.is_dir():
            export_card(model, path.resolve().name, format).save(card_of_export(draft))
            written = {file.name for file in draft.iterdir()}
            if held and not (held ^ written) <= _NOT_IN_EARLIER_RELEASES & written:
                raise GlyphError(f"{path} is not an export in this format; choose another path")
    if path.is_file() and (model.provenance.license or model.provenance.credits):
        with writing(card) as draft:
            export_card(model, path.name, format).save(draft)
    elif path.is_file():
        card.unlink(missing_ok=True)  # it described the export that was replaced
