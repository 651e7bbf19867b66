"""Training the two models that serve the word models: the glyph encoder and the segmenter."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from glyph_hf.corpus.gold import read_sentences
from glyph_hf.corpus.sources import digest_files
from glyph_hf.corpus.text_files import numbered_lines
from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import Sentence
from glyph_hf.hanzi.fonts import FontChain, default_font
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.errors import GlyphError
from glyph_hf.runs import check_run, finish_run
from glyph_hf.training.options import GlyphOptions, RunOptions, SegmenterOptions
from glyph_hf.vectors.locating import open_model

Options = TypeVar("Options", bound=RunOptions)


def _with_defaults(options: Options, defaults: dict[str, Any]) -> Options:
    return replace(
        options,
        **{name: value for name, value in defaults.items() if getattr(options, name) is None},
    )


def _save(parts: Sequence[Any], folder: Path) -> None:
    for part in parts:
        part.save_pretrained(folder)


def train_glyphs(options: GlyphOptions) -> None:
    check_run(options)
    if options.model and options.recipe != "meaning":
        raise GlyphError(f"--model does not apply to --recipe {options.recipe}, only to meaning")
    fonts = [FontChain([font]) for font in options.font or [Path(default_font())]]
    excluded = (
        {c for _, line in numbered_lines(options.exclude) for c in line}
        if options.exclude
        else set()
    )
    words = open_model(options.model) if options.recipe == "meaning" else None

    import torch

    from glyph_hf.training import autoencoder
    from glyph_hf.training.loop import run
    from glyph_hf.training.ranks import Ranks

    options = _with_defaults(options, autoencoder.RECIPE_DEFAULTS[options.recipe])
    ranks = Ranks(options)
    objective: Any
    if words:
        objective = autoencoder.MeaningObjective(options, ranks, fonts, excluded, words)
    else:
        objective = autoencoder.ReconstructionObjective(options, ranks, fonts, excluded)
    content = "".join([*(font.digest() for font in fonts), *sorted(excluded)])
    loss = run(
        objective,
        options,
        ranks,
        {"the fonts or --exclude": hashlib.sha256(content.encode()).hexdigest()},
    )
    model = objective.model.to(memory_format=torch.contiguous_format)
    finish_run(options, ranks, {"command": "train-glyphs", "loss": loss}, partial(_save, [model]))


def train_segmenter(options: SegmenterOptions) -> None:
    check_run(options)
    sentences = read_sentences(options.train, options.encoding)
    held_out = read_sentences(options.dev, options.encoding) if options.dev else []
    start = open_model(options.init_from) if options.init_from else None

    from glyph_hf.training.loop import run
    from glyph_hf.training.ranks import Ranks
    from glyph_hf.training.segmenter import PRESET_DEFAULTS, SegmenterObjective

    options = _with_defaults(options, PRESET_DEFAULTS[options.preset])
    ranks = Ranks(options)
    objective = SegmenterObjective(options, ranks, sentences, start)
    loss = run(
        objective,
        options,
        ranks,
        {"the training text": digest_files([options.train], options.encoding)},
    )
    record: dict[str, Any] = {"command": "train-segmenter", "loss": loss}
    record["corpus"] = {"name": options.train.name, "size": len(sentences), "unit": "sentences"}
    if held_out:
        cutter = CrfCutter(
            {name: tensor.cpu().numpy() for name, tensor in objective.model.state_dict().items()}
        )
        seen = {word for words in sentences for word in words}
        record["results"] = {
            "dev": score_segmenter(cutter.cut, list(map(Sentence, held_out)), seen)
        }
    finish_run(options, ranks, record, partial(_save, [objective.model, objective.tokenizer()]))
