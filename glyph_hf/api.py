"""The jobs from start to end: check, read, train, score, save, push."""

import hashlib
import importlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from glyph_hf.corpus.datasets_source import dataset_source
from glyph_hf.corpus.encoding import encode_corpus
from glyph_hf.corpus.sources import FileReader, Source
from glyph_hf.corpus.word_lists import read_words
from glyph_hf.evaluation.tasks import results_at_hand
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.tables import text_rules
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.progress import logger
from glyph_hf.runs import check_run, finish_run
from glyph_hf.training.composition import han_characters
from glyph_hf.training.glyph_features import glyph_features, locate_encoder
from glyph_hf.training.options import CW, WORD2VEC, TrainOptions, flag, portable
from glyph_hf.vectors.locating import locate, open_model
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.word_vectors import WordVectors

_SAMPLE = Path(__file__).parent / "bundled" / "sample.txt"
# The sample is so short that the usual settings would learn nothing from it.
_SAMPLE_SETTINGS = {"min_count": 2, "epochs": 60, "subsample": 3e-3, "dim": 100}
_NAMED_SEGMENTERS = ("rjieba", "jieba", "whitespace")
_OBJECTIVES = {
    **dict.fromkeys(WORD2VEC, ("word2vec", "Word2VecObjective")),
    **dict.fromkeys(CW, ("cw", "RankingObjective")),
    "glove": ("glove", "GloveObjective"),
    "rnn-skipgram": ("rnn", "RnnSkipgramObjective"),
    "rnn-glove": ("rnn", "RnnGloveObjective"),
}


def train(**options: Any) -> WordVectors:
    """Train a word or character model. The options are those of `glyph-hf train`.

    `dataset` may also be a loaded dataset. Under `accelerate launch`, every rank returns the
    model and the first one writes it.
    """
    given = TrainOptions(**options)
    check_run(given)
    earlier = open_model(given.init_from) if given.init_from else None
    chosen = _resolve(given, earlier)
    source = _source(chosen)
    segmenter = _segmenter(given, chosen, earlier)
    opaque = set(read_words(chosen.non_compositional)) if chosen.non_compositional else set()
    with_glyphs = chosen.arch not in ("cbow", "skipgram", "glove") and not earlier
    fonts = (
        (FontChain(chosen.font or ()), locate_encoder(chosen.glyph_model)) if with_glyphs else None
    )

    # torch takes seconds to import, so it waits until the input has been checked.
    from glyph_hf.training.job import Job
    from glyph_hf.training.loop import run
    from glyph_hf.training.ranks import Ranks

    ranks = Ranks(chosen)
    # One rank on each machine encodes, with all their threads, while the others wait for it.
    workers = chosen.threads * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    corpus = encode_corpus(source, segmenter, chosen.min_count, workers)
    unit = "characters" if chosen.arch in CW else "words"
    logger.info(
        "%s: %s %s, %s different", chosen.arch, f"{corpus.size:,}", unit, f"{len(corpus.words):,}"
    )
    job = Job(chosen, corpus, segmenter, ranks, opaque=opaque, earlier=earlier)
    job.check_memory(2 * len(corpus.words))
    data = {
        "the corpus": corpus.digest,
        "the non-compositional list": _digest(w.encode() for w in sorted(opaque)),
    }
    if fonts:
        job.features = glyph_features(*fonts)
        job.features.report_missing(han_characters(corpus.words))
        data["the fonts' coverage"] = _digest([job.features.characters.encode()])
    module, name = _OBJECTIVES[chosen.arch]
    objective = getattr(importlib.import_module(f"glyph_hf.training.{module}"), name)(job)
    loss = run(objective, chosen, ranks, data)

    model = objective.result()
    model.record = {"command": "train", "inputs": _inputs(chosen), "loss": loss}
    model.record["corpus"] = {"name": source.name, "size": corpus.size, "unit": unit}
    if ranks.is_main and not chosen.no_evaluation:
        model.record["results"] = results_at_hand(model)
    finish_run(chosen, ranks, model.record, model.write)
    return WordVectors(model)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(parts)).hexdigest()


def _resolve(given: TrainOptions, earlier: StoredModel | None) -> TrainOptions:
    if earlier:
        return _continuing(given, earlier)
    chosen = given.resolved()
    if given.corpus is None and given.dataset is None:
        logger.warning("no --corpus was given, so this trains on a small model-written sample")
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
    if given.corpus is None and given.dataset is None:
        raise GlyphError("--init-from needs new text; pass --corpus or --dataset")
    if earlier.lexicon.vocabulary.composition == "rnn" or earlier.arch in CW:
        raise GlyphError(f"--init-from continues word tables, and that model is {earlier.arch}")
    if given.dim not in (None, earlier.dim):
        raise GlyphError(
            f"--init-from has {earlier.dim} dimensions, not {given.dim}; leave out --dim"
        )
    finishing = ("output_weight", "remove_components", "whiten", "char_blend")
    for name in ("font", "glyph_model", "glyph_scale", *finishing):
        if getattr(given, name) is not None:
            raise GlyphError(
                f"{flag(name)} does not apply with --init-from, which keeps the model's space"
            )
    kind = "cbow" if earlier.arch.startswith("cbow") else "skipgram"
    composed = len(earlier.tensors["characters"]) > 0
    # The stored characters already hold their glyph term.
    inherited = {
        "arch": earlier.arch if earlier.arch in WORD2VEC else kind + "+cwe" * composed,
        "dim": earlier.dim,
    }
    positions = max(map(len, earlier.lexicon.vocabulary.character_rows), default=1)
    inherited |= {
        "char_mode": "position" if positions > 1 else "single",
        "keep": earlier.lexicon.rules.keep,
    }
    return replace(given.resolved(inherited), segmenter=given.segmenter)


def _source(options: TrainOptions) -> Source:
    reader = FileReader(options.text_column, options.encoding, options.skip_bad_bytes)
    if options.dataset is not None:
        return dataset_source(
            options.dataset, options.dataset_config, options.dataset_split, options.data_dir, reader
        )
    return reader.source([_SAMPLE] if options.corpus is None else options.corpus)


def _segmenter(given: TrainOptions, chosen: TrainOptions, earlier: StoredModel | None) -> Segmenter:
    words = set(read_words(chosen.user_dict)) if chosen.user_dict else set()
    name, cutter = chosen.segmenter or "characters", None
    if earlier:
        words |= set(earlier.lexicon.rules.user_words)
    if earlier and given.segmenter is None:
        name, cutter = earlier.lexicon.rules.segmenter, earlier.lexicon.crf
        name = "rjieba" if earlier.arch == "imported" else name
    elif chosen.segmenter and name.lower() not in _NAMED_SEGMENTERS:
        if "/" not in name and not Path(name).exists():
            raise GlyphError(
                f"unknown --segmenter {name!r}; "
                f"choose {', '.join(_NAMED_SEGMENTERS)} or a segmenter model"
            )
        name, cutter = "crf", open_cutter(locate(name))
    return Segmenter(text_rules(name.lower(), chosen.keep, words), cutter)


def _inputs(options: TrainOptions) -> dict[str, Any]:
    """The options that name the text, for the card's command."""
    defaults = TrainOptions(output_dir=options.output_dir)
    names = (
        "dataset",
        "dataset_config",
        "dataset_split",
        "data_dir",
        "text_column",
        "encoding",
        "skip_bad_bytes",
    )
    inputs = {name: getattr(options, name) for name in ("corpus", *names)}
    if not isinstance(options.dataset, str | Path | None):
        inputs["dataset"] = "DATASET"
    return {
        name: portable(value) for name, value in inputs.items() if value != getattr(defaults, name)
    }
