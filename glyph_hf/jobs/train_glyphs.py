"""`train_glyphs` from start to end."""

import hashlib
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

from .saving import claiming_output, finish_run, made_from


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
    fonts = [FontChain([font]) for font in paths(options.font) or [Path(default_font())]]
    lines = numbered_lines(Path(options.exclude), options.encoding) if options.exclude else ()
    excluded = {character for _, line in lines for character in line}
    words = open_model(options.model) if options.recipe == "meaning" else None

    import torch

    from glyph_hf.models.image_processing_glyph import GlyphImageProcessor
    from glyph_hf.training.objectives import glyph_encoder
    from glyph_hf.training.objectives.appearance import AppearanceObjective
    from glyph_hf.training.objectives.pictures import Pictures

    options = options.with_defaults(glyph_encoder.RECIPE_DEFAULTS[options.recipe])
    ranks = Ranks(options)
    objective: Any
    if words:
        meanings = glyph_encoder.character_meanings(words)
        pictures = Pictures(fonts, excluded, radicals())
        objective = glyph_encoder.MeaningObjective(options, ranks, pictures, meanings)
    elif options.recipe == "appearance":
        objective = AppearanceObjective(options, ranks, Pictures(fonts, excluded))
    else:
        objective = glyph_encoder.ReconstructionObjective(options, ranks, Pictures(fonts, excluded))
    content = "".join([*(font.digest() for font in fonts), *sorted(excluded)])
    digests = {"the fonts or `exclude`": hashlib.sha256(content.encode()).hexdigest()}
    loss = run(objective, options, ranks, digests)
    model = objective.model.to(memory_format=torch.contiguous_format)
    provenance = made_from(options.model, words, "The vectors that it predicts")
    record = {"command": "train-glyphs", "loss": loss}

    def write(folder: Path) -> None:
        model.save_pretrained(folder)
        GlyphImageProcessor().save_pretrained(folder)

    finish_run(options, ranks, record, provenance, write)
    return options.folder
