"""Every training option, once: its meaning, its range, its default and where it applies."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError

WORD2VEC = (
    "cbow",
    "cbow+cwe",
    "cbow+cwe+mge",
    "cbow+cwe+ctxg",
    "cbow+cwe+targ",
    "skipgram",
    "skipgram+cwe",
    "skipgram+cwe+ctxg",
)
RNN = ("rnn-skipgram", "rnn-glove")
CW = ("cw", "cw+radical")
ARCHITECTURES = (*WORD2VEC, "glove", *RNN, *CW)
CLUSTER_MODES = ("cluster", "position-cluster", "nonparametric")
MAX_DIM = 4096

_CWE = tuple(arch for arch in WORD2VEC if "+cwe" in arch)
_GLYPH_TERM = tuple(arch for arch in WORD2VEC if arch.endswith(("ctxg", "targ")))
_WORDS = (*WORD2VEC, "glove", *RNN)
_WITH_GLYPHS = (*_CWE, *RNN, *CW)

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
}
_FAMILY_DEFAULTS: dict[str, dict[str, Any]] = {
    "cbow": {"learning_rate": 0.05},
    "skipgram": {"learning_rate": 0.04},
    "glove": {"learning_rate": 0.05, "epochs": 15},
    "rnn-skipgram": {"learning_rate": 0.003, "dim": 200, "epochs": 1},
    "rnn-glove": {"learning_rate": 0.003, "dim": 200, "epochs": 4},
    "cw": {"learning_rate": 0.5, "dim": 50, "window": 2, "epochs": 1},
}
_RNN_FINISH = {"remove_components": 1, "whiten": 0.7}
_PAPER = {
    "keep": "han",
    "segmenter": "jieba",
    "min_count": 26,
    "subsample": 1e-5,
    "char_mode": "position",
}
_PAPER_ARCH = "skipgram+cwe+ctxg"
_BEST_RECIPE: dict[str, Any] = {
    "arch": "skipgram+cwe+ctxg",
    "char_damping": 0.2,
    "output_weight": 1.0,
    "whiten": 0.4,
    "char_blend": 1.0,
}


def option(text: str, kind: type = str, default: Any = None, **rules: Any) -> Any:
    """A field that is also a command-line option.

    The rules are `many`, `choices`, `range`, `only` (the architectures it applies to), and
    `free` (it may change when a run is resumed).
    """
    return field(default=default, metadata={"help": text, "kind": kind, **rules})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(kw_only=True)
class OutputOptions:
    """The options of every command that makes a model."""

    output_dir: Path = option("the model folder to write", Path, free=True, required=True)
    overwrite: bool = option("replace the model in the output folder", bool, False, free=True)
    push_to_hub: str = option("upload the model to this Hub repository", free=True)
    private: bool = option("make a new Hub repository private", bool, False, free=True)
    license: str = option("the licence to state in the model card", free=True)

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if value is None and item.metadata.get("required"):
                raise GlyphError(f"{flag(item.name)} is required")
            if value is not None and item.metadata.get("many"):
                values = [value] if isinstance(value, str | os.PathLike) else value
                setattr(self, item.name, [_checked(item, one) for one in values])
            elif value is not None:
                setattr(self, item.name, _checked(item, value))

    def settings(self, unset: bool = False) -> dict[str, Any]:
        """The options that shape the result, with names in place of local paths."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if not f.metadata.get("free")}
        return {
            name: portable(value) for name, value in values.items() if unset or value is not None
        }


def portable(value: Any) -> Any:
    if isinstance(value, list):
        return [portable(one) for one in value]
    local = isinstance(value, str) and (os.path.isabs(value) or os.path.exists(value))
    return Path(value).name if local or isinstance(value, Path) else value


def _checked(item: Any, value: Any) -> Any:
    rules, name = item.metadata, flag(item.name)
    kind = rules["kind"]
    if kind is Path and not isinstance(value, str | os.PathLike):
        raise GlyphError(f"{name} takes paths, not {type(value).__name__}; save the text to a file")
    if kind in (int, float):
        low, high = rules["range"]
        whole = kind is float or hasattr(value, "__index__")
        if isinstance(value, str) or not whole or math.isnan(value) or not low <= value <= high:
            wanted = "a whole number" if kind is int else "a number"
            raise GlyphError(f"{name} must be {wanted} from {low:,} to {high:,}, not {value!r}")
    if "choices" in rules:
        value = str(value).lower().replace("_", "-")
        if value not in rules["choices"]:
            raise GlyphError(f"unknown {name} {value!r}; choose from {', '.join(rules['choices'])}")
    return value if kind is object else kind(value)


@dataclass(kw_only=True)
class RunOptions(OutputOptions):
    """The options of every command that goes through the run loop."""

    epochs: int = option("passes over the data", int, range=(1, 100_000))
    learning_rate: float = option("the starting rate", float, range=(1e-12, 1e6))
    seed: int = option(
        "with one thread, a seed always gives the same bytes", int, 0, range=(0, 2**32 - 1)
    )
    threads: int = option(
        "default: every core, shared among this machine's ranks", int, range=(1, 1024), free=True
    )
    resume: bool = option("continue from OUTPUT_DIR.checkpoint", bool, False, free=True)
    checkpoint_every: float = option(
        "seconds between checkpoints", float, 600.0, range=(0, 1e9), free=True
    )
    report_to: Sequence[str] = option(
        "Accelerate trackers, such as tensorboard", many=True, free=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threads is None:
            self.threads = max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


@dataclass(kw_only=True)
class TrainOptions(RunOptions):
    corpus: Sequence[Path] = option(
        "files, folders or globs: text, JSON Lines, CSV or parquet", Path, many=True, free=True
    )
    dataset: Any = option(
        "a datasets id or folder, or wikipedia, gigaword or user_files", object, free=True
    )
    dataset_config: str = option("the dataset's config", free=True)
    dataset_split: str = option("the dataset's split", default="train", free=True)
    data_dir: Path = option(
        "where wikipedia, gigaword or user_files has its files", Path, free=True
    )
    text_column: str = option("the column that holds the text", default="text", free=True)
    encoding: str = option(
        "of the corpus files: cp950 for Big5, gb18030, utf-16", default="utf-8", free=True
    )
    skip_bad_bytes: bool = option("skip and count bytes that do not decode", bool, False, free=True)
    segmenter: str = option("rjieba (default), jieba, whitespace or a segmenter model", only=_WORDS)
    user_dict: Path = option("words to keep whole, one a line", Path, only=_WORDS)
    keep: str = option(
        "words (default) keeps 5G and iPhone; han does not", choices=("words", "han")
    )
    arch: str = option("default: the best recipe measured", choices=ARCHITECTURES)
    preset: str = option("Su and Lee's set-up throughout", choices=("paper",), only=_WORDS)
    char_mode: str = option(
        "a character's vectors (default single)",
        choices=("single", "position", *CLUSTER_MODES),
        only=_CWE,
    )
    non_compositional: Path = option(
        "words that use no character vectors, one a line", Path, only=_CWE
    )
    formula: str = option(
        "authors halves the input and saves no glyph term, as their C code does",
        choices=("paper", "authors"),
        only=_CWE,
    )
    dim: int = option("dimensions (default 300)", int, range=(1, MAX_DIM))
    window: int = option("words on each side (default 5)", int, range=(1, 100))
    negatives: int = option(
        "negative samples (default 10)", int, range=(1, 200), only=(*WORD2VEC, "rnn-skipgram")
    )
    subsample: float = option(
        "0 keeps every word (default 1e-4)",
        float,
        range=(0, 1),
        only=(*WORD2VEC, "rnn-skipgram", *CW),
    )
    min_count: int = option("rarer words are left out (default 5)", int, range=(1, 2**62))
    alpha: float = option(
        "the share of the loss that is not radicals (default 0.8)",
        float,
        range=(0, 1),
        only=("cw+radical",),
    )
    font: Sequence[Path] = option(
        "font files, tried in order (default: Noto Sans CJK)", Path, many=True, only=_WITH_GLYPHS
    )
    glyph_model: str = option(
        "a glyph encoder from train-glyphs (default: the bundled one)", only=_WITH_GLYPHS
    )
    glyph_scale: float = option(
        "the length of a glyph's term (default 0.5)", float, range=(0, 100), only=_GLYPH_TERM
    )
    char_damping: float = option(
        "how fast characters fade as a word grows frequent", float, range=(0, 2), only=_CWE
    )
    output_weight: float = option(
        "the share of the output vector added to a word's", float, range=(0, 10), only=WORD2VEC
    )
    remove_components: int = option(
        "centre, and remove this many principal components",
        int,
        range=(0, 100),
        only=_WORDS,
    )
    whiten: float = option(
        "centre, and even out the principal axes: 1 makes them equal",
        float,
        range=(0, 1),
        only=_WORDS,
    )
    char_blend: float = option(
        "the share of its characters added to a finished word", float, range=(0, 10), only=_CWE
    )
    backend: str = option(
        "default: the fastest present", choices=("auto", "cpu", "torch", "triton"), only=WORD2VEC
    )
    init_from: str = option("a model to continue on the new text", only=WORD2VEC)
    no_evaluation: bool = option("do not score the model at the end", bool, False, free=True)

    def resolved(self, inherited: dict[str, Any] | None = None) -> "TrainOptions":
        """With every default filled in. `inherited` are the settings of the model to continue."""
        if self.corpus is not None and self.dataset is not None:
            raise GlyphError("pass --corpus or --dataset, not both")
        if self.dataset is None and (self.dataset_config or self.data_dir):
            raise GlyphError("--dataset-config and --data-dir go with --dataset")
        recipe: dict[str, Any] = inherited or (
            {} if self.arch else {"arch": _PAPER_ARCH} if self.preset else _BEST_RECIPE
        )
        arch = self.arch or recipe["arch"]
        defaults = _DEFAULTS | _FAMILY_DEFAULTS.get(arch.split("+")[0], {})
        if self.preset:
            defaults |= _PAPER | ({} if arch in RNN else {"dim": 512})
            defaults |= {"learning_rate": 0.025} if arch.startswith("skipgram") else {}
        elif arch in RNN:
            defaults |= _RNN_FINISH
        defaults |= recipe
        filled: dict[str, Any] = {}
        for item in fields(self):
            applies = arch in item.metadata.get("only", ARCHITECTURES)
            value = getattr(self, item.name)
            if value is None and applies:
                filled[item.name] = defaults.get(item.name)
            elif value is not None and not applies and (item.name, value) != ("backend", "auto"):
                others = ", ".join(item.metadata["only"])
                raise GlyphError(
                    f"{flag(item.name)} does not apply to --arch {arch}, only to {others}"
                )
        options = replace(self, **filled)
        if options.char_mode in CLUSTER_MODES and options.backend not in ("auto", "cpu"):
            raise GlyphError(f"--char-mode {options.char_mode} runs only on --backend cpu")
        return options


@dataclass(kw_only=True)
class GlyphOptions(RunOptions):
    font: Sequence[Path] = option("font files; each is a source of examples", Path, many=True)
    recipe: str = option(
        "meaning (default) also predicts radicals and vectors; autoencoder only reconstructs; "
        "paper does so a level at a time, for hours",
        default="meaning",
        choices=("meaning", "autoencoder", "paper"),
    )
    model: str = option("the word model whose character vectors are predicted (default: bundled)")
    exclude: Path = option("a file of characters to hold out", Path)


@dataclass(kw_only=True)
class SegmenterOptions(RunOptions):
    train: Path = option("CoNLL-U, or text with spaces between words", Path, required=True)
    dev: Path = option("text in either format, to score the model on", Path, free=True)
    encoding: str = option("of those files", default="utf-8", free=True)
    init_from: str = option("a model whose character vectors to start from")
    preset: str = option("Sun et al.'s network", choices=("paper",))


@dataclass(kw_only=True)
class DistillOptions(OutputOptions):
    teacher: str = option("a sentence-transformers model: a Hub id or a folder", required=True)
    model: str = option("a model trained on your own text, to fuse with the teacher")
    words: Sequence[Path] = option("files of words to add, one a line", Path, many=True)
    dim: int = option("dimensions (default 256)", int, 256, range=(1, MAX_DIM))
    teacher_weight: float = option(
        "its share beside --model (default 0.5)", float, 0.5, range=(0.01, 1)
    )
    dictionary_words: int = option(
        "how many words to take from jieba's dictionary (default 100,000)",
        int,
        100_000,
        range=(0, 10**7),
    )
    model_words: int = option(
        "how many words to take from --model (default all)", int, range=(0, 10**9)
    )
    dtype: str = option(
        "how the tables are stored", default="float32", choices=("float32", "float16", "int8")
    )
