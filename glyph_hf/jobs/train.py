"""`train` from start to end: check, read, train, score, save, push."""

import hashlib
import importlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from glyph_hf.corpus.encoding import encode_corpus
from glyph_hf.corpus.word_lists import read_words
from glyph_hf.evaluation.tasks import offline_results
from glyph_hf.hanzi.glyph_features import GlyphSource
from glyph_hf.hanzi.tables import han_characters, text_rules
from glyph_hf.locating import locate
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.options import paths, takes
from glyph_hf.progress import logger
from glyph_hf.training.architectures import continued_as
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.opening import open_model
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.vector_files import IMPORTED
from glyph_hf.word_vectors import WordVectors

from .saving import check_run, finish_run

_SAMPLE = Path(__file__).parent.parent / "bundled" / "sample.txt"
# The sample is so short that the usual settings would learn nothing from it.
_SAMPLE_SETTINGS = {"min_count": 2, "epochs": 60, "subsample": 3e-3, "dim": 100}
_NAMED_SEGMENTERS = ("rjieba", "jieba", "whitespace")


@takes(TrainOptions)
def train(given: TrainOptions) -> WordVectors:
    """Train a word or character model, and save it.

    With no text, it trains on a small sample. Under `accelerate launch`, every rank returns the
    model and the first one writes it.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: An option, a file or the output folder is not usable, or training diverged.
    """
    check_run(given)
    earlier = open_model(given.init_from) if given.init_from else None
    chosen = _resolve(given, earlier)
    source = (chosen if chosen.names_text else replace(chosen, corpus=_SAMPLE)).source()
    if source.segmented and given.segmenter is None and chosen.segmenter:
        chosen = replace(chosen, segmenter="whitespace")
        given = replace(given, segmenter="whitespace")
    segmenter = _segmenter(given, chosen, earlier)
    non_compositional = (
        set(read_words(Path(chosen.non_compositional))) if chosen.non_compositional else set()
    )
    with_glyphs = "font" in chosen.architecture.options and not earlier
    glyphs = GlyphSource(paths(chosen.font), chosen.glyph_model) if with_glyphs else None
    if chosen.preset and "glyph_scale" in chosen.architecture.options and not chosen.glyph_model:
        logger.warning("for the paper's glyph features, pass a `glyph_model` of the paper's recipe")
    ranks = Ranks(chosen)
    # One rank on each machine encodes, with all their threads, while the others wait for it.
    workers = chosen.threads * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    corpus = encode_corpus(source, segmenter, chosen.min_count, workers)
    unit = chosen.architecture.unit
    logger.info(
        "%s: %s %s, %s different", chosen.arch, f"{corpus.size:,}", unit, f"{len(corpus.words):,}"
    )
    job = TrainingInputs(
        chosen, corpus, segmenter, ranks, non_compositional=non_compositional, earlier=earlier
    )
    job.check_memory(2 * len(corpus.words))
    data = {
        "the corpus": corpus.digest,
        "the non-compositional list": _digest(w.encode() for w in sorted(non_compositional)),
    }
    if glyphs:
        job.features = glyphs.features()
        job.features.report_missing(han_characters(corpus.words))
        data["the fonts' coverage"] = _digest([job.features.characters.encode()])
    module, _, name = chosen.architecture.objective.rpartition(".")
    objective = getattr(importlib.import_module(f"glyph_hf.training.{module}"), name)(job)
    loss = run(objective, chosen, ranks, data)

    model = objective.result()
    model.record = {"command": "train", "inputs": chosen.inputs(), "loss": loss}
    model.record["corpus"] = {"name": source.name, "size": corpus.size, "unit": unit}
    if ranks.is_main and not chosen.no_evaluation:
        model.record["results"] = offline_results(model)
    finish_run(chosen, ranks, model.record, model.write)
    return WordVectors(model)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(parts)).hexdigest()


def _resolve(given: TrainOptions, earlier: StoredModel | None) -> TrainOptions:
    if earlier:
        return _continuing(given, earlier)
    chosen = given.resolved()
    if not given.names_text:
        logger.warning("no `corpus` was given, so this trains on a small model-written sample")
        unset = [
            n
            for n in _SAMPLE_SETTINGS
            if getattr(given, n) is None and getattr(chosen, n) is not None
        ]
        settings: dict[str, Any] = {name: _SAMPLE_SETTINGS[name] for name in unset}
        return replace(chosen, **settings)
    return chosen


def _continuing(given: TrainOptions, earlier: StoredModel) -> TrainOptions:
    """The earlier model fixes the vector space, so nothing that would move it may be set."""
    if not given.names_text:
        raise GlyphError("`init_from` needs new text; pass `corpus` or `dataset`")
    lexicon = earlier.lexicon
    if lexicon.vocabulary.composition == "rnn" or lexicon.rules.segmenter == "characters":
        raise GlyphError(f"`init_from` continues word tables, and that model is {earlier.arch}")
    if given.dim not in (None, earlier.dim):
        raise GlyphError(
            f"`init_from` has {earlier.dim} dimensions, not {given.dim}; leave out `dim`"
        )
    finishing = ("output_weight", "remove_components", "whiten", "char_blend")
    for name in ("font", "glyph_model", "glyph_scale", *finishing):
        if getattr(given, name) is not None:
            raise GlyphError(
                f"`{name}` does not apply with `init_from`, which keeps the model's space"
            )
    composed = len(earlier.tensors["characters"]) > 0
    # The stored vectors are finished, and their characters already hold the glyph term.
    inherited: dict[str, Any] = dict.fromkeys(("whiten", "char_blend"))
    inherited |= {"output_weight": 0.0, "char_damping": 0.0}
    inherited |= {"arch": continued_as(earlier.arch, composed), "dim": earlier.dim}
    positions = max(map(len, earlier.lexicon.vocabulary.character_rows), default=1)
    inherited |= {
        "char_mode": "position" if positions > 1 else "single",
        "keep": earlier.lexicon.rules.keep,
    }
    return replace(given.resolved(inherited), segmenter=given.segmenter)


def _segmenter(given: TrainOptions, chosen: TrainOptions, earlier: StoredModel | None) -> Segmenter:
    words = set(read_words(Path(chosen.user_dict))) if chosen.user_dict else set()
    name, cutter = str(chosen.segmenter or "characters"), None
    if earlier:
        words |= set(earlier.lexicon.rules.user_words)
    if earlier and given.segmenter is None:
        name, cutter = earlier.lexicon.rules.segmenter, earlier.lexicon.crf
        name = "rjieba" if earlier.arch == IMPORTED else name
    elif chosen.segmenter and name.lower() not in _NAMED_SEGMENTERS:
        if "/" not in name and not Path(name).exists():
            raise GlyphError(
                f"unknown `segmenter` {name!r}; "
                f"choose {', '.join(_NAMED_SEGMENTERS)} or a segmenter model"
            )
        name, cutter = "crf", open_cutter(locate(name))
    return Segmenter(text_rules(name.lower(), chosen.keep, words), cutter)
