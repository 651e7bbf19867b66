"""Every training option, once: its meaning, its range, its default and where it applies."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from glyph_hf.io.reading_options import ReadingOptions
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.machine import usable_cores
from glyph_hf.support.options import Options, PathName, Paths, option, portable
from glyph_hf.vectors.loading import ModelName

from .architectures import (
    ARCHITECTURES,
    DEFAULT_ARCHITECTURE,
    PAPER_ARCHITECTURE,
    Architecture,
    taking,
)

CLUSTER_MODES = ("cluster", "position-cluster", "nonparametric")
MAX_DIM = 4096

# An architecture's own defaults overrule these.
_DEFAULTS = {
    "segmenter": "rjieba",
    "keep": "words",
    "char_mode": "single",
    "formula": "paper",
    "dim": 300,
    "window": 5,
    "negatives": 10,
    "subsample": 1e-4,
    "min_count": 5,
    "epochs": 5,
    "alpha": 0.8,
    "glyph_scale": 0.5,
    "char_damping": 0.0,
    "output_weight": 0.0,
    "backend": "auto",
    "no_discover": False,
    "separate_scripts": False,
}
# Su and Lee's set-up, for `preset="paper"`.
_PAPER = {
    "keep": "han",
    "segmenter": "jieba",
    "min_count": 26,
    "subsample": 1e-5,
    "char_mode": "position",
}


# How transformers' scripts let a switch be spelled out.
_ON = ("true", "t", "yes", "y", "1")
_OFF = ("false", "f", "no", "n", "0")


def ranks_on_this_machine() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))


@dataclass(kw_only=True)
class OutputOptions(Options):
    """The options of every command that makes a model."""

    output_dir: PathName = option("the model folder to write", Path, free=True, required=True)
    overwrite: bool = option(
        "replace the model in the output folder", bool, default=False, free=True
    )
    push_to_hub: str | bool = option(
        "upload the model to this Hub repository; with no name, to `hub_model_id`",
        object,
        free=True,
        value_optional=True,
        metavar="REPO",
    )
    hub_model_id: str = option("for `push_to_hub` (default: the folder's name)", free=True)
    public: bool = option(
        "make a new Hub repository public, not private", bool, default=False, free=True
    )
    private: bool = option("refuse a Hub repository that exists and is public", bool, free=True)
    license: str = option("the licence to state in the model card", free=True)

    @property
    def folder(self) -> Path:
        return Path(self.output_dir).expanduser()

    @property
    def repository(self) -> str | None:
        """Where to push. As in transformers' scripts, `push_to_hub` may be only a switch."""
        if self.push_to_hub is None and self.hub_model_id:
            raise GlyphError("`hub_model_id` alone uploads nothing; pass `push_to_hub=True` too")
        switch = str(self.push_to_hub).lower()
        if not self.push_to_hub or switch in _OFF:
            return None
        if switch in _ON:
            return self.hub_model_id or self.folder.resolve().name
        if self.hub_model_id not in (None, self.push_to_hub):
            raise GlyphError("`push_to_hub` and `hub_model_id` name two repositories; name one")
        return str(self.push_to_hub)

    def settings(self, unset: bool = False) -> dict[str, Any]:
        """The options that shape the result, without local paths.

        Those that are None or False are left out, unless `unset` is true.
        """
        settings = {}
        for field in fields(self):
            if field.metadata.get("free"):
                continue
            value = getattr(self, field.name)
            is_set = value is not None and value is not False
            if is_set or unset:
                settings[field.name] = portable(value)
        return settings


@dataclass(kw_only=True)
class RunOptions(OutputOptions):
    """The options of every command that goes through the run loop."""

    epochs: int = option(
        "passes over the data", int, range=(1, 100_000), aliases=["num_train_epochs"]
    )
    learning_rate: float = option("the starting rate", float, range=(1e-12, 1e6))
    seed: int = option(
        "with one thread, a seed always gives the same bytes", int, default=0, range=(0, 2**32 - 1)
    )
    threads: int = option(
        "default: every core, shared among this machine's ranks", int, range=(1, 1024), free=True
    )
    resume: bool = option("continue from OUTPUT_DIR.checkpoint", bool, default=False, free=True)
    checkpoint_every: float = option(
        "seconds between checkpoints", float, default=600.0, range=(0, 1e9), free=True
    )
    report_to: str | Sequence[str] = option(
        "Accelerate trackers, such as tensorboard", many=True, free=True
    )

    @property
    def checkpoint_path(self) -> Path:
        return Path(f"{self.folder.resolve()}.checkpoint")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threads is None:
            self.threads = max(1, usable_cores() // ranks_on_this_machine())


@dataclass(kw_only=True)
class TrainOptions(RunOptions, ReadingOptions):
    """The options of `train`."""

    segmenter: PathName = option("rjieba (default), jieba, whitespace or a segmenter model")
    user_dict: PathName = option(
        "words for the segmenter, one a line, perhaps with frequencies", Path
    )
    no_discover: bool = option("do not look for words that the segmenter lacks", bool)
    separate_scripts: bool = option("give traditional and simplified spellings a row each", bool)
    keep: str = option(
        "words (default) keeps 5G and iPhone; han does not", choices=("words", "han")
    )
    arch: str = option(
        f"the architecture (default {DEFAULT_ARCHITECTURE}, the best recipe measured)",
        choices=tuple(ARCHITECTURES),
    )
    preset: str = option("Su and Lee's set-up throughout", choices=("paper",))
    char_mode: str = option(
        "a character's vectors (default single)", choices=("single", "position", *CLUSTER_MODES)
    )
    non_compositional: PathName = option("words that use no character vectors, one a line", Path)
    formula: str = option(
        "authors halves the input and saves no glyph term, as their C code does",
        choices=("paper", "authors"),
    )
    dim: int = option("dimensions (default 300)", int, range=(1, MAX_DIM))
    window: int = option("words on each side (default 5)", int, range=(1, 100))
    negatives: int = option("negative samples (default 10, or 7 in glyphvec)", int, range=(1, 200))
    subsample: float = option(
        "0 keeps every word (default 1e-4, or about half that for glyphvec or cbow on much text)",
        float,
        range=(0, 1),
    )
    min_count: int = option("rarer words are left out (default 5)", int, range=(1, 2**62))
    alpha: float = option(
        "the share of the loss that is not radicals (default 0.8)", float, range=(0, 1)
    )
    font: Paths = option("font files, tried in order (default: Noto Sans CJK)", Path, many=True)
    glyph_model: PathName = option("a glyph encoder from train-glyphs (default: the bundled one)")
    glyph_scale: float = option("the length of a glyph's term (default 0.5)", float, range=(0, 100))
    char_damping: float = option(
        "how fast characters fade as a word grows frequent", float, range=(0, 2)
    )
    output_weight: float = option(
        "the share of the output vector added to a word's", float, range=(0, 10)
    )
    remove_components: int = option(
        "centre, and remove this many principal components", int, range=(0, 100)
    )
    whiten: float = option(
        "centre, and even out the principal axes: 1 makes them equal", float, range=(0, 1)
    )
    char_blend: float = option(
        "how far a finished word moves towards the characters that explain it", float, range=(0, 10)
    )
    backend: str = option(
        "default: the fastest present", choices=("auto", "cpu", "torch", "triton")
    )
    init_from: ModelName = option("a model to continue on the new text", object)
    no_evaluation: bool = option(
        "do not score the model at the end", bool, default=False, free=True
    )

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.arch]

    @property
    def learns_quickly(self) -> bool:
        """Only a new model outside the preset does, and only in some architectures."""
        return bool(self.architecture.quick_defaults) and not (self.preset or self.init_from)

    def resolved(self, inherited: dict[str, Any] | None = None) -> "TrainOptions":
        """With every default filled in. `inherited` are the settings of the model to continue."""
        inherited = inherited or {}
        usual_arch = PAPER_ARCHITECTURE if self.preset else DEFAULT_ARCHITECTURE
        options = replace(self, arch=self.arch or inherited.get("arch", usual_arch))
        options._check_all_apply()
        defaults = options._defaults() | inherited
        takes = options.architecture.takes
        options = options.with_defaults({name: defaults[name] for name in defaults if takes(name)})
        if options.char_mode in CLUSTER_MODES and options.backend not in ("auto", "cpu"):
            raise GlyphError(f"`char_mode={options.char_mode!r}` runs only on `backend='cpu'`")
        return options

    def _defaults(self) -> dict[str, Any]:
        """From the most general to the most particular, which wins."""
        architecture = self.architecture
        defaults = {**_DEFAULTS, **architecture.defaults}
        if self.learns_quickly:
            defaults.update(architecture.quick_defaults)
        if self.preset:
            defaults.update(_PAPER)
            defaults.update(architecture.paper_defaults)
        return defaults

    def _check_all_apply(self) -> None:
        """Refuse an option that the architecture does not take."""
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None or self.architecture.takes(field.name):
                continue
            if field.name == "backend" and value == "auto":  # this asks for nothing
                continue
            raise GlyphError(
                f"`{field.name}` does not apply to `arch={self.arch!r}`, "
                f"only to {', '.join(taking(field.name))}"
            )


@dataclass(kw_only=True)
class GlyphOptions(RunOptions):
    """The options of `train_glyphs`."""

    font: Paths = option("font files; each is a source of examples", Path, many=True)
    recipe: str = option(
        "meaning (default) also predicts radicals and vectors; autoencoder only reconstructs; "
        "paper does so a level at a time, for hours; appearance learns which characters look alike",
        default="meaning",
        choices=("meaning", "autoencoder", "paper", "appearance"),
    )
    model: ModelName = option(
        "the word model whose character vectors are predicted (default: bundled)", object
    )
    exclude: PathName = option("a file of characters to hold out", Path)
    encoding: str = option("of that file", default="utf-8", free=True)


@dataclass(kw_only=True)
class SegmenterOptions(RunOptions):
    """The options of `train_segmenter`."""

    train: PathName = option("CoNLL-U, or text with spaces between words", Path, required=True)
    dev: PathName = option("text in either format, to score the model on", Path, free=True)
    encoding: str = option("of those files", default="utf-8", free=True)
    init_from: ModelName = option("a model whose character vectors to start from", object)
    preset: str = option("Sun et al.'s network", choices=("paper",))


@dataclass(kw_only=True)
class DistillOptions(OutputOptions):
    """The options of `distill`."""

    teacher: PathName = option("a sentence-transformers model: a Hub id or a folder")
    model: ModelName = option("a model trained on your own text, to fuse with the teacher", object)
    words: Paths = option("files of words to add, one a line", Path, many=True)
    column: str = option("which column of them, if they are tables: a name, or a number from 1")
    sheet: str = option("which sheet of them, if they are workbooks: a name, or a number from 1")
    definitions: Paths = option(
        "files of a word and its definition a row, in any language, or CC-CEDICT", Path, many=True
    )
    definition_teacher: PathName = option("the model that reads them (default: `teacher`)")
    definition_weight: float = option(
        "their share beside the rest (default 0.4)", float, range=(0.01, 1)
    )
    encoding: str = option("of those files", default="utf-8", free=True)
    dim: int = option("dimensions (default 256)", int, default=256, range=(1, MAX_DIM))
    teacher_weight: float = option(
        "its share beside `model` (default 0.5)", float, default=0.5, range=(0.01, 1)
    )
    dictionary_words: int = option(
        "how many words to take from jieba's dictionary (default 100,000)",
        int,
        default=100_000,
        range=(0, 10**7),
    )
    model_words: int = option(
        "how many words to take from `model` (default all)", int, range=(0, 10**9)
    )
    dtype: str = option(
        "how the tables are stored", default="float32", choices=("float32", "float16", "int8")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.teacher or (self.definition_teacher and self.model)):
            raise GlyphError("`teacher` is required")
        if not self.definitions and (self.definition_teacher or self.definition_weight):
            raise GlyphError("`definition_teacher` and `definition_weight` go with `definitions`")


@dataclass(kw_only=True)
class AdaptOptions(RunOptions, ReadingOptions):
    """The options of `adapt`."""

    model: ModelName = option("the model to adapt (default: bundled)", object)
    pairs: Paths = option(
        "files of questions and their answers, perhaps with 0/1 labels or hard negatives",
        Path,
        many=True,
    )
    teacher: PathName = option("a sentence-transformers model whose sentence vectors to learn too")
    teacher_sentences: int = option(
        "how many sentences it is asked for (default 50,000)", int, default=50_000, range=(2, 10**8)
    )
    offsets: int = option(
        "how many of the corpus's commonest words learn an offset for texts (default 50,000); "
        "with 0, no word or character does",
        int,
        default=50_000,
        range=(0, 10**8),
    )
    no_new_words: bool = option("leave the vocabulary as it is", bool, default=False)


@dataclass(kw_only=True)
class CorrectorOptions(OutputOptions, ReadingOptions):
    """The options of `train_corrector`."""

    alone: bool = option(
        "learn from your text only, without the bundled corrector", bool, default=False
    )
    max_ngrams: int = option(
        "the most n-grams to keep, at about two bytes each (default: 5000000)",
        int,
        default=5_000_000,
        range=(1000, 100_000_000),
    )
