"""One row for each name that `arch` takes. Nothing else in the package tests the name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .terms import Term, glyph_term, radical_term

DEFAULT_ARCHITECTURE = "glyphvec"
PAPER_ARCHITECTURE = "skipgram+cwe+ctxg"


@dataclass(frozen=True)
class Architecture:
    """What a model is made of, and how it is trained."""

    objective: str  # its class, under `glyph_hf.training`; by name, since some import torch
    options: frozenset[str]  # those that it takes, among the options that not all of them take
    defaults: Mapping[str, Any]
    paper_defaults: Mapping[str, Any] = field(default_factory=dict)  # under `preset="paper"`
    unit: str = "words"
    cbow: bool = False  # the window predicts the word, rather than the word its window
    characters: bool = False  # a word's input includes its characters' vectors
    input_terms: tuple[Term, ...] = ()  # added with each character of an input word
    target_terms: tuple[Term, ...] = ()  # added to CBOW's hidden vector for the predicted word
    # If there are any, a new model outside the preset learns as `word2vec/quick_learning.py` says.
    quick_defaults: Mapping[str, Any] = field(default_factory=dict)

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
        return option in self.options or not taking(option)

    def plus(self, options: Iterable[str] = (), **changes: Any) -> "Architecture":
        return replace(self, options=self.options.union(options), **changes)


_WORDS = frozenset({"segmenter", "user_dict", "preset", "remove_components", "whiten"})
_SAMPLING = frozenset({"negatives", "subsample"})
_FONTS = frozenset({"font", "glyph_model"})
_CHARACTERS = _FONTS | {"char_mode", "non_compositional", "formula", "char_damping", "char_blend"}

_SKIPGRAM = Architecture(
    "word2vec.objective.Word2VecObjective",
    _WORDS | _SAMPLING | {"output_weight", "backend", "init_from"},
    {"learning_rate": 0.035},
    {"dim": 512, "learning_rate": 0.025},
)
_CBOW = _SKIPGRAM.plus(cbow=True, defaults={"learning_rate": 0.05}, paper_defaults={"dim": 512})
_SKIPGRAM_CWE = _SKIPGRAM.plus(_CHARACTERS, characters=True)
_CBOW_CWE = _CBOW.plus(_CHARACTERS, characters=True)
_RECIPE = {"char_damping": 0.2, "output_weight": 1.0, "whiten": 0.4, "char_blend": 1.0}
_RNN = {"learning_rate": 0.003, "dim": 200, "remove_components": 1, "whiten": 0.7}
_UNFINISHED = {"remove_components": None, "whiten": None}
_CW = Architecture(
    "objectives.cw.RankingObjective",
    _FONTS | {"subsample"},
    {"learning_rate": 0.5, "dim": 50, "window": 2, "epochs": 1},
    unit="characters",
)

ARCHITECTURES = {
    "glyphvec": _SKIPGRAM_CWE.plus(
        ["glyph_scale", "no_discover", "separate_scripts"],
        input_terms=(glyph_term,),
        defaults={**_SKIPGRAM.defaults, **_RECIPE},
        quick_defaults={"epochs": 3, "learning_rate": 0.045, "negatives": 7},
    ),
    "cbow": _CBOW.plus(quick_defaults={"epochs": 3, "learning_rate": 0.08, "output_weight": 1.0}),
    "cbow+cwe": _CBOW_CWE,
    "cbow+cwe+mge": _CBOW_CWE.plus(target_terms=(radical_term,)),
    "cbow+cwe+ctxg": _CBOW_CWE.plus(["glyph_scale"], input_terms=(glyph_term,)),
    "cbow+cwe+targ": _CBOW_CWE.plus(["glyph_scale"], target_terms=(glyph_term,)),
    "skipgram": _SKIPGRAM.plus(
        quick_defaults={"epochs": 2, "learning_rate": 0.04, "output_weight": 0.5}
    ),
    "skipgram+cwe": _SKIPGRAM_CWE,
    "skipgram+cwe+ctxg": _SKIPGRAM_CWE.plus(["glyph_scale"], input_terms=(glyph_term,)),
    "glove": Architecture(
        "objectives.glove.GloveObjective",
        _WORDS,
        {"learning_rate": 0.05, "epochs": 15},
        {"dim": 512},
    ),
    "rnn-skipgram": Architecture(
        "objectives.rnn.RnnSkipgramObjective",
        _WORDS | _SAMPLING | _FONTS,
        _RNN | {"epochs": 1},
        _UNFINISHED,
    ),
    "rnn-glove": Architecture(
        "objectives.rnn.RnnGloveObjective", _WORDS | _FONTS, _RNN | {"epochs": 4}, _UNFINISHED
    ),
    "cw": _CW,
    "cw+radical": _CW.plus(["alpha"]),
}


def taking(option: str) -> list[str]:
    """The architectures that list an option. None lists one that they all take."""
    return [name for name, row in ARCHITECTURES.items() if option in row.options]


def continued_as(name: str, characters: bool) -> str:
    """The architecture that continues a stored model: its own if possible, or else a skip-gram."""
    if name in taking("init_from"):
        return name
    return DEFAULT_ARCHITECTURE if characters else "skipgram"
