"""`train` from start to end: check, read, train, score, save, push."""

import hashlib
import importlib
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.tasks import offline_results
from glyph_hf.hanzi.characters import han_characters, text_rules
from glyph_hf.hanzi.glyph_features import GlyphSource, report_missing
from glyph_hf.io.word_lists import listed_words
from glyph_hf.legacy.checkpoints import BegunRun
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import paths, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.architectures import continued_as
from glyph_hf.training.corpus.discovery import FEWEST_USES
from glyph_hf.training.corpus.encoding import WordRules, dictionary_counts, encode_corpus
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.training.word2vec.backends.choice import choose_backend
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import without_identifiers
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.vector_files import IMPORTED
from glyph_hf.word_vectors import WordVectors

from .saving import claiming_output, finish_run, made_from, with_given_terms

_SAMPLE = Path(__file__).parent.parent / "bundled" / "sample.txt"
# The sample is so short that the usual settings would learn nothing from it.
_SAMPLE_SETTINGS = {"min_count": 2, "epochs": 60, "subsample": 3e-3, "dim": 100}
# Below so many words, more passes than the usual few still help, and take only seconds.
_SMALL_CORPUS, _EPOCHS_IF_SMALL = 3_000_000, 5
_FIXED_BY_EARLIER = (
    "font",
    "glyph_model",
    "glyph_scale",
    "output_weight",
    "remove_components",
    "whiten",
    "char_blend",
)
_NAMED_SEGMENTERS = ("rjieba", "jieba", "whitespace")


@takes(TrainOptions)
@claiming_output
def train(given: TrainOptions) -> WordVectors:
    """Train a word or character model, and save it.

    With no text, it trains on a small sample. Under `accelerate launch`, every rank returns the
    model and the first one writes it.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: An option, a file or the output folder is not usable, or training diverged.
    """
    begun = BegunRun(given)
    earlier = begun.model(open_model(given.init_from).detached()) if given.init_from else None
    given = begun.options(given)
    chosen = _resolve(given, earlier)
    source = (chosen if chosen.names_text else replace(chosen, corpus=_SAMPLE)).source()
    if source.segmented and given.segmenter is None and chosen.segmenter:
        chosen, given = (replace(options, segmenter="whitespace") for options in (chosen, given))
    segmenter = _segmenter(given, chosen, earlier, begun)
    non_compositional = set(listed_words(chosen.non_compositional, chosen.encoding))
    glyphs = None
    if chosen.architecture.composes and not earlier:
        glyphs = GlyphSource(paths(chosen.font), chosen.glyph_model)
    if chosen.preset and "glyph_scale" in chosen.architecture.options and not chosen.glyph_model:
        logger.warning("for the paper's glyph features, pass a `glyph_model` of the paper's recipe")
    ranks = Ranks(chosen)
    backend = choose_backend(chosen, ranks) if chosen.backend else None

    # One rank on each machine encodes, with all their threads, while the others wait for it.
    workers = chosen.threads * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    rules = begun.word_rules(_word_rules(chosen, segmenter, earlier))
    corpus = encode_corpus(source, segmenter, chosen.min_count, workers, rules)
    if corpus.new_words:
        examples = " ".join(islice(corpus.new_words, 5))
        logger.info("found %s new words, such as %s", f"{len(corpus.new_words):,}", examples)
        segmenter = Segmenter(segmenter.rules.with_words(dictionary_counts(corpus)), segmenter.crf)
    if given.epochs is None and chosen.learns_quickly and corpus.size < _SMALL_CORPUS:
        chosen = replace(chosen, epochs=max(chosen.epochs, _EPOCHS_IF_SMALL))
    unit = chosen.architecture.unit
    logger.info(
        "%s: %s %s, %s different", chosen.arch, f"{corpus.size:,}", unit, f"{len(corpus.words):,}"
    )
    inputs = TrainingInputs(chosen, corpus, segmenter, ranks, backend, non_compositional, earlier)
    inputs.check_memory(2 * len(corpus.words))
    data = {
        "the corpus": corpus.digest,
        "the non-compositional list": _digest(w.encode() for w in sorted(non_compositional)),
    }
    if glyphs:
        inputs.features = glyphs.features()
        report_missing(inputs.features, han_characters(corpus.words))
        data["the fonts' coverage"] = _digest([inputs.features.characters.encode()])
    module, _, name = chosen.architecture.objective.rpartition(".")
    objective = getattr(importlib.import_module(f"glyph_hf.training.{module}"), name)(inputs)
    loss = run(objective, chosen, ranks, data)

    model = without_identifiers(objective.result(), corpus.private_words(chosen.min_count), earlier)
    if not model.words.any(1).all():
        raise GlyphError(
            "training ended with vectors of zeros and no model was saved; add text, or raise `dim`"
        )
    model.record = {"command": "train", "inputs": chosen.inputs(), "loss": loss}
    if earlier:
        settings = chosen.settings().items()
        model.record["settings"] = {n: v for n, v in settings if n not in _FIXED_BY_EARLIER}
    model.record["corpus"] = {"size": corpus.size, "unit": unit}
    if ranks.is_main and not chosen.no_evaluation:
        model.record["results"] = offline_results(model)
    provenance = made_from(given.init_from, earlier)
    finish_run(chosen, ranks, model.record, provenance, model.write)
    model.provenance = with_given_terms(provenance, chosen)
    return WordVectors(model)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(parts)).hexdigest()


def _resolve(given: TrainOptions, earlier: StoredModel | None) -> TrainOptions:
    if earlier:
        return _continuing(given, earlier)
    chosen = given.resolved()
    if not given.names_text:
        logger.warning("no `corpus` was given, so this trains on a small model-written sample")
        unset = (name for name in _SAMPLE_SETTINGS if getattr(given, name) is None)
        settings: dict[str, Any] = {n: _SAMPLE_SETTINGS[n] for n in unset if getattr(chosen, n)}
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
    for name in _FIXED_BY_EARLIER:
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
    inherited["char_mode"] = "position" if positions > 1 else "single"
    inherited["keep"] = lexicon.rules.keep
    return replace(given.resolved(inherited), segmenter=given.segmenter)


def _word_rules(
    chosen: TrainOptions, segmenter: Segmenter, earlier: StoredModel | None
) -> WordRules:
    # Text that comes cut keeps its cut, and a trained segmenter its own standard.
    discovering = chosen.no_discover is False and segmenter.rules.segmenter in ("rjieba", "jieba")
    least = max(chosen.min_count, FEWEST_USES) if discovering else 0
    if earlier is None:
        return WordRules(chosen.separate_scripts is False, least)
    vocabulary = earlier.lexicon.vocabulary
    return WordRules(vocabulary.both_scripts, least, known=vocabulary.words)


def _segmenter(
    given: TrainOptions, chosen: TrainOptions, earlier: StoredModel | None, begun: BegunRun
) -> Segmenter:
    words = earlier.lexicon.rules.dictionary if earlier else {}
    words |= listed_words(chosen.user_dict, chosen.encoding)
    name, cutter = str(chosen.segmenter or "characters"), None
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
    rules = text_rules(name.lower(), chosen.keep, words, chosen.architecture.composes)
    return Segmenter(begun.text_rules(rules), cutter)
