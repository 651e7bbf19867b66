"""`train_glyphs` from start to end."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from glyph_hf.hanzi.characters import radicals
from glyph_hf.hanzi.fonts import FontChain, default_font
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import paths, takes
from glyph_hf.training.options import GlyphOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

from .saving import claiming_output, finish_run, made_from

_RECIPE_DEFAULTS: dict[str, dict[str, Any]] = {
    "meaning": {"epochs": 4, "learning_rate": 0.003},
    "autoencoder": {"epochs": 2, "learning_rate": 0.0005},
    "appearance": {"epochs": 12, "learning_rate": 0.004},
    "paper": {"epochs": 100, "learning_rate": 0.001},
}


@takes(GlyphOptions)
@claiming_output
def train_glyphs(options: GlyphOptions) -> Path:
    """Train a glyph encoder, for `train`'s `glyph_model`.

    Returns:
        The folder that was written, which `AutoModel.from_pretrained` loads.

    Raises:
        GlyphError: An option, a font or the output folder is not usable, or training diverged.
    """
    if options.model and options.recipe != "meaning":
        raise GlyphError(f"`model` does not apply to `recipe` {options.recipe}, only to meaning")
    options = options.with_defaults(_RECIPE_DEFAULTS[options.recipe])
    font_files = paths(options.font) or [Path(default_font())]
    fonts = [FontChain([font_file]) for font_file in font_files]
    excluded = _excluded_characters(options)
    word_model = open_model(options.model) if options.recipe == "meaning" else None

    ranks = Ranks(options)
    objective = _make_objective(options, ranks, fonts, excluded, word_model)
    digests = {"the fonts or `exclude`": _digest(fonts, excluded)}
    loss = run(objective, options, ranks, digests)

    record = {"command": "train-glyphs", "loss": loss}
    provenance = made_from(options.model, word_model, "The vectors that it predicts")
    finish_run(options, ranks, record, provenance, partial(_write_encoder, objective.model))
    return options.folder


def _excluded_characters(options: GlyphOptions) -> set[str]:
    if not options.exclude:
        return set()
    lines = numbered_lines(Path(options.exclude), options.encoding)
    return {character for _, line in lines for character in line}


def _digest(fonts: list[FontChain], excluded: set[str]) -> str:
    content = "".join(font.digest() for font in fonts) + "".join(sorted(excluded))
    return hashlib.sha256(content.encode()).hexdigest()


def _make_objective(
    options: GlyphOptions,
    ranks: Ranks,
    fonts: list[FontChain],
    excluded: set[str],
    word_model: StoredModel | None,
) -> Any:
    """The objectives import torch, so they are loaded only after the inputs were checked."""
    from glyph_hf.training.objectives import appearance, meaning, reconstruction
    from glyph_hf.training.objectives.pictures import Pictures

    if word_model:
        meanings = meaning.character_meanings(word_model)
        pictures = Pictures(fonts, excluded, wanted=radicals())
        return meaning.MeaningObjective(options, ranks, pictures, meanings)
    pictures = Pictures(fonts, excluded)
    if options.recipe == "appearance":
        return appearance.AppearanceObjective(options, ranks, pictures)
    if options.recipe == "paper":
        return reconstruction.LevelByLevelObjective(options, ranks, pictures)
    return reconstruction.EndToEndObjective(options, ranks, pictures)


def _write_encoder(model: Any, folder: Path) -> None:
    import torch

    from glyph_hf.models.image_processing_glyph import GlyphImageProcessor

    model.to(memory_format=torch.contiguous_format).save_pretrained(folder)
    GlyphImageProcessor().save_pretrained(folder)
