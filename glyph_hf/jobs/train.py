"""`train` from start to end: check, read, train, score, save, push."""

import hashlib
import importlib
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.tasks import offline_results
from glyph_hf.hanzi.characters import han_characters, text_rules
from glyph_hf.hanzi.glyph_features import GlyphSource, report_missing
from glyph_hf.io.sources import Source
from glyph_hf.io.word_lists import listed_words
from glyph_hf.legacy.checkpoints import Conventions
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import paths, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.architectures import DEFAULT_ARCHITECTURE, DISTILLED, continued_as
from glyph_hf.training.corpus.discovery import FEWEST_USES
from glyph_hf.training.corpus.encoding import Corpus, WordRules, dictionary_counts, encode_corpus
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.options import TrainOptions, ranks_on_this_machine
from glyph_hf.training.run.checkpoints import Checkpoint
from glyph_hf.training.run.kept_corpus import CutCorpus
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.training.word2vec.backends.choice import choose_backend
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import without_identifiers
from glyph_hf.vectors.records import Record
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.vector_files import IMPORTED
from glyph_hf.word_vectors import WordVectors

from .saving import claiming_output, finish_run, made_from, with_given_terms

_SAMPLE = Path(__file__).parent.parent / "bundled" / "sample.txt"
# The sample is so short that the usual settings would learn nothing from it.
_SAMPLE_SETTINGS = {"min_count": 2, "epochs": 60, "subsample": 3e-3, "dim": 100}
# Below so many words, more passes than the usual few still help, and take only seconds. The
# weaker axes are then mostly noise, which whitening would raise.
_SMALL_CORPUS = 3_000_000
_EPOCHS_IF_SMALL = 5
_WHITENING_IF_SMALL = 0.25
# A default below word2vec's usual subsampling still spares the words that are seen so few times.
_USUAL_SUBSAMPLE = 1e-4
_SPARED_COUNT = 300
_BUNDLED_IS_BETTER_BELOW = 10_000_000  # words
_FEWEST_SHARED_WORDS = 5000  # from which one space can be turned into another
# These would move the vector space of the model that `init_from` names.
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
    checkpoint = Checkpoint(given)
    inputs = training_inputs(_with_defaults_of(checkpoint, given), checkpoint)
    objective = _objective(inputs)
    loss = run(objective, inputs.options, inputs.ranks, _digests(inputs), checkpoint)
    model = _fit_to_save(objective.result(), inputs)
    model.record = _record(model, inputs, loss)

    provenance = made_from(given.init_from, inputs.earlier)
    finish_run(inputs.options, inputs.ranks, model.record, provenance, model.write)
    model.provenance = with_given_terms(provenance, inputs.options)
    return WordVectors(model)


def _with_defaults_of(checkpoint: Checkpoint, given: TrainOptions) -> TrainOptions:
    """A resumed run keeps the defaults that it began with."""
    defaults = checkpoint.option_defaults()
    if given.init_from:
        defaults = {name: defaults[name] for name in defaults if name not in _FIXED_BY_EARLIER}
    return given.with_defaults(defaults)


def training_inputs(given: TrainOptions, checkpoint: Checkpoint) -> TrainingInputs:
    """Everything that can be wrong is opened before the corpus is read, which takes long."""
    conventions = checkpoint.conventions
    earlier = None
    if given.init_from:
        earlier = conventions.starting_model(open_model(given.init_from).detached())
    options = _continuing_options(given, earlier) if earlier else _new_options(given)
    source = _source(options)
    if source.segmented and given.segmenter is None and options.segmenter:
        options = replace(options, segmenter="whitespace")
    segmenter = _segmenter(options, earlier, conventions)
    non_compositional = set(listed_words(options.non_compositional, options.encoding))
    glyphs = _glyph_source(options)
    ranks = Ranks(options)
    backend = choose_backend(options, ranks) if options.backend else None

    word_rules = replace(_word_rules(options, segmenter, earlier), **conventions.word_rules)
    cut = partial(_cut_corpus, source, segmenter, word_rules, options)
    corpus, rules = checkpoint.corpus.read(source, segmenter, options.min_count, cut)
    _report_corpus(corpus, options)
    fuses = (
        conventions.fusing and earlier is not None and _is_better_fused(earlier, corpus, options)
    )
    if fuses:
        options = _fusing_options(given, options)
        glyphs = GlyphSource()
    if (fuses or options.learns_quickly) and corpus.size < _SMALL_CORPUS:
        options = _for_small_corpus(options, given)
    if (fuses or options.learns_quickly) and given.subsample is None:
        sparing = min(round(_SPARED_COUNT / corpus.size, 5), _USUAL_SUBSAMPLE)
        options = replace(options, subsample=max(options.subsample, sparing))

    inputs = TrainingInputs(
        options=options,
        corpus=corpus,
        segmenter=Segmenter(rules, segmenter.crf),
        ranks=ranks,
        backend=backend,
        non_compositional=non_compositional,
        earlier=earlier,
        fuses=fuses,
        quick_learning=conventions.quick_learning,
    )
    inputs.check_memory(rows=2 * len(corpus.words))  # an input and an output vector for each
    if glyphs:
        inputs.features = glyphs.features()
        report_missing(inputs.features, han_characters(corpus.words))
    return inputs


def _new_options(given: TrainOptions) -> TrainOptions:
    """The options of a model that starts from nothing, with every default filled in."""
    options = given.resolved()
    if given.names_text:
        return options
    logger.warning("no `corpus` was given, so this trains on a small model-written sample")
    for_sample: dict[str, Any] = {}
    for name, value in _SAMPLE_SETTINGS.items():
        applies = getattr(options, name) is not None
        if applies and getattr(given, name) is None:
            for_sample[name] = value
    return replace(options, **for_sample)


def _for_small_corpus(options: TrainOptions, given: TrainOptions) -> TrainOptions:
    if given.epochs is None:
        options = replace(options, epochs=max(options.epochs, _EPOCHS_IF_SMALL))
    if given.whiten is None and options.whiten:
        options = replace(options, whiten=_WHITENING_IF_SMALL)
    return options


def _continuing_options(given: TrainOptions, earlier: StoredModel) -> TrainOptions:
    """The options of a model that goes on from `earlier`, with every default filled in."""
    _check_can_continue(given, earlier)
    has_characters = len(earlier.tensors["characters"]) > 0
    rows_per_character = max(map(len, earlier.lexicon.vocabulary.character_rows), default=1)
    inherited = {
        "arch": continued_as(earlier.arch, has_characters),
        "dim": earlier.dim,
        "char_mode": "position" if rows_per_character > 1 else "single",
        "keep": earlier.lexicon.rules.keep,
        # The stored vectors are finished, and their characters already hold the glyph term.
        "whiten": None,
        "char_blend": None,
        "output_weight": 0.0,
        "char_damping": 0.0,
    }
    # A segmenter that is left out stays so, and then stands for the earlier model's.
    return replace(given.resolved(inherited), segmenter=given.segmenter)


def _is_better_fused(earlier: StoredModel, corpus: Corpus, options: TrainOptions) -> bool:
    """Continuing hardly moves a distilled model's words, but a short text cannot stand alone."""
    if earlier.arch != DISTILLED or options.arch != DEFAULT_ARCHITECTURE or options.preset:
        return False
    return sum(word in earlier.lexicon.index for word in corpus.words) >= _FEWEST_SHARED_WORDS


def _fusing_options(given: TrainOptions, continuing: TrainOptions) -> TrainOptions:
    """Those of a new model that is as wide as the earlier one, and reads text as it does."""
    alone = replace(given, init_from="", dim=continuing.dim, keep=continuing.keep).resolved()
    return replace(alone, init_from=given.init_from, segmenter=continuing.segmenter)


def _check_can_continue(given: TrainOptions, earlier: StoredModel) -> None:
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


def _source(options: TrainOptions) -> Source:
    if options.names_text:
        return options.source()
    return replace(options, corpus=_SAMPLE).source()


def _segmenter(
    options: TrainOptions, earlier: StoredModel | None, conventions: Conventions
) -> Segmenter:
    dictionary = earlier.lexicon.rules.dictionary if earlier else {}
    dictionary |= listed_words(options.user_dict, options.encoding)
    name, crf = _cutter(options, earlier)
    rules = text_rules(name, options.keep, dictionary, options.architecture.composes)
    return Segmenter(replace(rules, **conventions.text_rules), crf)


def _cutter(options: TrainOptions, earlier: StoredModel | None) -> tuple[str, CrfCutter | None]:
    """The segmenter's name as `TextRules` has it, and its network if it is a trained one."""
    if earlier and options.segmenter is None:
        name = "rjieba" if earlier.arch == IMPORTED else earlier.lexicon.rules.segmenter
        return name, earlier.lexicon.crf
    if not options.segmenter:  # an architecture that has characters and no words
        return "characters", None
    name = str(options.segmenter)
    if name.lower() in _NAMED_SEGMENTERS:
        return name.lower(), None
    if "/" not in name and not Path(name).exists():
        raise GlyphError(
            f"unknown `segmenter` {name!r}; "
            f"choose {', '.join(_NAMED_SEGMENTERS)} or a segmenter model"
        )
    return "crf", open_cutter(locate(name))


def _glyph_source(options: TrainOptions) -> GlyphSource | None:
    """None if the architecture uses no glyphs, or the model to continue brings its own."""
    architecture = options.architecture
    glyphs = None
    if architecture.composes and not options.init_from:
        glyphs = GlyphSource(paths(options.font), options.glyph_model)
    if options.preset and "glyph_scale" in architecture.options and not options.glyph_model:
        logger.warning("for the paper's glyph features, pass a `glyph_model` of the paper's recipe")
    return glyphs


def _word_rules(
    options: TrainOptions, segmenter: Segmenter, earlier: StoredModel | None
) -> WordRules:
    """`no_discover` and `separate_scripts` are None where the architecture does neither."""
    discover_from = 0
    if options.no_discover is False and segmenter.rules.cuts_by_dictionary:
        discover_from = max(options.min_count, FEWEST_USES)
    rules = WordRules(discover_from=discover_from, drop_fragments=discover_from > 0)
    if earlier is None:
        return replace(rules, merge_scripts=options.separate_scripts is False)
    vocabulary = earlier.lexicon.vocabulary
    return replace(rules, merge_scripts=vocabulary.both_scripts, known=vocabulary.words)


def _cut_corpus(
    source: Source, segmenter: Segmenter, word_rules: WordRules, options: TrainOptions
) -> CutCorpus:
    # One rank on each machine encodes, with all their threads, while the others wait for it.
    workers = options.threads * ranks_on_this_machine()
    corpus = encode_corpus(source, segmenter, options.min_count, workers, word_rules)
    rules = segmenter.rules
    if corpus.new_words:
        rules = rules.with_words(dictionary_counts(corpus))
    return CutCorpus(corpus, rules)


def _report_corpus(corpus: Corpus, options: TrainOptions) -> None:
    if corpus.new_words:
        examples = " ".join(islice(corpus.new_words, 5))
        logger.info("found %s new words, such as %s", f"{len(corpus.new_words):,}", examples)
    size = f"{corpus.size:,} {options.architecture.unit}"
    logger.info("%s: %s, %s different", options.arch, size, f"{len(corpus.words):,}")
    is_default_recipe = options.learns_quickly and options.arch == DEFAULT_ARCHITECTURE
    if is_default_recipe and options.names_text and corpus.size < _BUNDLED_IS_BETTER_BELOW:
        logger.info(
            "on so little text, `init_from='bundled'` gives much better vectors; "
            "the result is then under that model's licence, CC BY-SA 4.0"
        )


def _objective(inputs: TrainingInputs) -> Any:
    """Its module is imported only here, since some of them import torch."""
    module_name, _, class_name = inputs.options.architecture.objective.rpartition(".")
    module = importlib.import_module(f"glyph_hf.training.{module_name}")
    return getattr(module, class_name)(inputs)


def _digests(inputs: TrainingInputs) -> dict[str, str]:
    """The inputs that must be the same on every rank, and when the run is resumed."""
    digests = {
        "the corpus": inputs.corpus.digest,
        "the non-compositional list": _digest("\n".join(sorted(inputs.non_compositional))),
    }
    if inputs.features is not None:
        digests["the fonts' coverage"] = _digest(inputs.features.characters)
    return digests


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _fit_to_save(model: StoredModel, inputs: TrainingInputs) -> StoredModel:
    """The model without people's identifiers. One with a vector of zeros is refused."""
    private_words = inputs.corpus.private_words(inputs.options.min_count)
    model = without_identifiers(model, private_words, inputs.earlier, reuse_table=True)
    if not model.words.any(axis=1).all():
        raise GlyphError(
            "training ended with vectors of zeros and no model was saved; add text, or raise `dim`"
        )
    return model


def _record(model: StoredModel, inputs: TrainingInputs, loss: list[list[float]]) -> Record:
    """What `training.json` says of the run."""
    options = inputs.options
    record: Record = {"command": "train", "inputs": options.inputs(), "loss": loss}
    if inputs.earlier:
        settings = options.settings()
        record["settings"] = {
            name: settings[name] for name in settings if name not in _FIXED_BY_EARLIER
        }
    record["corpus"] = {"size": inputs.corpus.size, "unit": options.architecture.unit}
    if inputs.ranks.is_main and not options.no_evaluation:
        record["results"] = offline_results(model)
    return record
