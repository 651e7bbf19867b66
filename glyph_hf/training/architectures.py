"""One row for each name that `arch` takes. Nothing else in the package tests the name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .terms import Term, glyph_term, radical_term

DEFAULT_ARCHITECTURE = "glyphvec"
PAPER_ARCHITECTURE = "skipgram+cwe+ctxg"
DISTILLED = "distilled"  # what `distill` calls its models, which have no row here


@dataclass(frozen=True)
class Architecture:
    """What a model is made of, and how it is trained."""

    objective: str  # its class, under `glyph_hf.training`; by name, since some import torch
    options: frozenset[str]  # those that it takes, beside the options that every one takes
    defaults: Mapping[str, Any]
    paper_defaults: Mapping[str, Any] = field(default_factory=dict)  # under `preset="paper"`
    unit: str = "words"  # what the corpus is cut into
    cbow: bool = False  # the window predicts the word, rather than the word its window
    characters: bool = False  # a word's input includes its characters' vectors
    input_terms: tuple[Term, ...] = ()  # added with each character of an input word
    target_terms: tuple[Term, ...] = ()  # added to CBOW's hidden vector for the predicted word
    # The defaults for a new model outside the preset. An architecture that has some trains such
    # a model as `word2vec/quick_learning.py` describes.
    quick_defaults: Mapping[str, Any] = field(default_factory=dict)
    quick_spread: float = 1.0  # such a model's `negative_spread` on a CPU, in a large vocabulary

    @property
    def composes(self) -> bool:
        """Whether a word outside the vocabulary has a vector."""
        return "font" in self.options

    @property
    def negative_spread(self) -> int:
        """How many negatives are drawn for each that was asked for. Each then counts for less.

        Neighbouring words share their negatives, so one negative takes a step for many pairs at
        once. That noise costs analogies, most of all in skip-gram, which has six pairs a word.
        """
        return 1 if self.cbow else 2

    def takes(self, option: str) -> bool:
        is_universal = not taking(option)
        return is_universal or option in self.options

    def plus(self, options: Iterable[str] = (), **changes: Any) -> "Architecture":
        """A copy that takes more options, and has other values in the fields that are named."""
        return replace(self, options=self.options.union(options), **changes)


# Groups of options that several architectures take.
_WORD_OPTIONS = frozenset({"segmenter", "user_dict", "preset", "remove_components", "whiten"})
_SAMPLING_OPTIONS = frozenset({"negatives", "subsample"})
_FONT_OPTIONS = frozenset({"font", "glyph_model"})
_CHARACTER_OPTIONS = _FONT_OPTIONS | {
    "char_mode",
    "non_compositional",
    "formula",
    "char_damping",
    "char_blend",
}

_SKIPGRAM = Architecture(
    objective="word2vec.objective.Word2VecObjective",
    options=_WORD_OPTIONS | _SAMPLING_OPTIONS | {"output_weight", "backend", "init_from"},
    defaults={"learning_rate": 0.035},
    paper_defaults={"dim": 512, "learning_rate": 0.025},
)
_CBOW = _SKIPGRAM.plus(cbow=True, defaults={"learning_rate": 0.05}, paper_defaults={"dim": 512})
_SKIPGRAM_CWE = _SKIPGRAM.plus(options=_CHARACTER_OPTIONS, characters=True)
_CBOW_CWE = _CBOW.plus(options=_CHARACTER_OPTIONS, characters=True)
_RNN_DEFAULTS = {"learning_rate": 0.003, "dim": 200, "remove_components": 1, "whiten": 0.7}
_NOT_EVENED_OUT = {"remove_components": None, "whiten": None}
_CW = Architecture(
    objective="objectives.cw.RankingObjective",
    options=_FONT_OPTIONS | {"subsample"},
    defaults={"learning_rate": 0.5, "dim": 50, "window": 2, "epochs": 1},
    unit="characters",
)

ARCHITECTURES = {
    "glyphvec": _SKIPGRAM_CWE.plus(
        options=["glyph_scale", "no_discover", "separate_scripts"],
        input_terms=(glyph_term,),
        defaults={
            **_SKIPGRAM.defaults,
            "char_damping": 0.2,
            "output_weight": 1.0,
            "whiten": 0.4,
            "char_blend": 1.0,
        },
        quick_defaults={"epochs": 3, "learning_rate": 0.045, "negatives": 7, "subsample": 5e-5},
        quick_spread=2.0,
    ),
    "cbow": _CBOW.plus(
        quick_defaults={
            "epochs": 3,
            "learning_rate": 0.08,
            "output_weight": 1.0,
            "subsample": 4e-5,
        },
        quick_spread=1.2,
    ),
    "cbow+cwe": _CBOW_CWE,
    "cbow+cwe+mge": _CBOW_CWE.plus(target_terms=(radical_term,)),
    "cbow+cwe+ctxg": _CBOW_CWE.plus(options=["glyph_scale"], input_terms=(glyph_term,)),
    "cbow+cwe+targ": _CBOW_CWE.plus(options=["glyph_scale"], target_terms=(glyph_term,)),
    "skipgram": _SKIPGRAM.plus(
        quick_defaults={"epochs": 2, "learning_rate": 0.04, "output_weight": 0.5}, quick_spread=1.7
    ),
    "skipgram+cwe": _SKIPGRAM_CWE,
    "skipgram+cwe+ctxg": _SKIPGRAM_CWE.plus(options=["glyph_scale"], input_terms=(glyph_term,)),
    "glove": Architecture(
        objective="objectives.glove.GloveObjective",
        options=_WORD_OPTIONS,
        defaults={"learning_rate": 0.05, "epochs": 15},
        paper_defaults={"dim": 512},
    ),
    "rnn-skipgram": Architecture(
        objective="objectives.rnn.RnnSkipgramObjective",
        options=_WORD_OPTIONS | _SAMPLING_OPTIONS | _FONT_OPTIONS,
        defaults=_RNN_DEFAULTS | {"epochs": 1},
        paper_defaults=_NOT_EVENED_OUT,
    ),
    "rnn-glove": Architecture(
        objective="objectives.rnn.RnnGloveObjective",
        options=_WORD_OPTIONS | _FONT_OPTIONS,
        defaults=_RNN_DEFAULTS | {"epochs": 4},
        paper_defaults=_NOT_EVENED_OUT,
    ),
    "cw": _CW,
    "cw+radical": _CW.plus(options=["alpha"]),
}


def taking(option: str) -> list[str]:
    """The architectures that list an option. An option that all take is listed by none."""
    return [name for name, architecture in ARCHITECTURES.items() if option in architecture.options]


def continued_as(name: str, characters: bool) -> str:
    """The architecture that continues a stored model: its own if possible, or else a skip-gram."""
    if name in taking("init_from"):
        return name
    return DEFAULT_ARCHITECTURE if characters else "skipgram"
