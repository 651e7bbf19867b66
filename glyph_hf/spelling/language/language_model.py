"""What a corrector knows of correct text, and its folder."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.scripts import SIMPLIFIED
from glyph_hf.io.text_files import zstd
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points
from glyph_hf.models.storage import (
    CONFIG_FILE,
    WEIGHTS_FILE,
    check_finite,
    damaged,
    map_tensors,
    read_config,
    write_json,
)
from glyph_hf.support.files import bundled_corrector
from glyph_hf.support.model_paths import hub_repository, locate, model_type_of
from glyph_hf.vectors.provenance import Provenance

from .bigrams import BigramTables
from .channel import Channel
from .cloze import ClozeNetwork
from .ngrams import NgramModel

CORRECTOR_VERSION = 3  # of its format
CORRECTOR_TYPE = "glyph-corrector"
_MOST_PROPOSED_SYMBOLS = 6000  # only a text's commonest symbols may be proposed as corrections

Tensors = Mapping[str, np.ndarray]


class LogChances(NamedTuple):
    mixture: np.ndarray
    base: np.ndarray  # by the first n-gram model alone


@dataclass
class LanguageModel:
    """A mixture of n-gram models, and perhaps a network that learned the first one's text."""

    ngrams: list[NgramModel]
    shares: list[float]  # of each n-gram model in the mixture
    network: ClozeNetwork | None = None
    forms: NgramModel | None = None  # tells apart traditional characters that are one symbol
    idioms: list[str] = field(default_factory=list)
    idiom_variants: list[str] = field(default_factory=list)  # accepted, but never proposed
    script: str = SIMPLIFIED  # to correct in, where a text's own characters do not tell
    provenance: Provenance = field(default_factory=Provenance)

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}  # not the caches

    @property
    def users_ngrams(self) -> list[NgramModel]:
        """The models of text that the network never saw."""
        return self.ngrams[1:] if self.network else self.ngrams

    @lazy
    def alphabet(self) -> str:
        """The symbols that may be proposed: the network's, then others. Symbol 0 means none."""
        symbols = self.network.symbols if self.network else "\0"
        for model in self.users_ngrams:
            symbols += model.symbols[:_MOST_PROPOSED_SYMBOLS]
        return "".join(dict.fromkeys(symbols))

    @lazy
    def points(self) -> np.ndarray:
        """The alphabet's code points."""
        return code_points(self.alphabet)

    def numbers(self, points: np.ndarray) -> np.ndarray:
        """Where some code points are in the alphabet, or 0."""
        return self._number_of_point[points]

    @lazy
    def _number_of_point(self) -> np.ndarray:
        numbers = np.zeros(sys.maxunicode + 1, np.uint16)
        numbers[self.points] = np.arange(len(self.points))
        return numbers

    @lazy
    def bigrams(self) -> BigramTables:
        return BigramTables(self.ngrams, self.points)

    @lazy
    def channel(self) -> Channel:
        return Channel(self.alphabet, self.log_frequencies(self.points))

    def log_frequencies(self, points: np.ndarray) -> np.ndarray:
        parts = zip(self.shares, self.ngrams, strict=True)
        return np.log(sum(share * model.frequencies(points) for share, model in parts))

    def log_chances(self, points: np.ndarray) -> LogChances:
        """The logs of `NgramModel.chances`.

        A user's n-grams fall back on the first model. Their own unigrams would make any common
        character fairly likely anywhere, and so hide errors.
        """
        base = self.ngrams[0].chances(points)
        mixture = base
        for share, model in zip(self.shares[1:], self.ngrams[1:], strict=True):
            mixture = mixture + share * (model.chances(points, prior=base) - base)
        return LogChances(np.log(mixture), np.log(base))

    def write(self, folder: Path) -> None:
        tensors = {
            "idioms": _words_as_tensor(self.idioms),
            "idiom_variants": _words_as_tensor(self.idiom_variants),
        }
        for number, model in enumerate(self.ngrams):
            tensors |= _prefixed(model.tensors, f"ngrams.{number}.")
        if self.network:
            tensors |= _prefixed(self.network.tensors, "network.")
        if self.forms:
            tensors |= _prefixed(self.forms.tensors, "forms.")
        save_file(tensors, folder / WEIGHTS_FILE)

        config = {
            "model_type": CORRECTOR_TYPE,
            "format_version": CORRECTOR_VERSION,
            "shares": self.shares,
            "network": self.network is not None,
            "forms": self.forms is not None,
            "script": self.script,
            "provenance": self.provenance.as_json(),
        }
        write_json(folder / CONFIG_FILE, config, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        config = read_config(folder, CORRECTOR_TYPE, "corrector", CORRECTOR_VERSION)
        tensors = map_tensors(folder / WEIGHTS_FILE)
        check_finite(tensors, folder / WEIGHTS_FILE)
        try:
            ngrams = [
                NgramModel.unpack(_part(tensors, f"ngrams.{number}."))
                for number in range(len(config["shares"]))
            ]
            return cls(
                ngrams=ngrams,
                shares=config["shares"],
                network=ClozeNetwork(_part(tensors, "network.")) if config["network"] else None,
                forms=NgramModel.unpack(_part(tensors, "forms.")) if config["forms"] else None,
                idioms=_words_from_tensor(tensors["idioms"]),
                idiom_variants=_words_from_tensor(tensors["idiom_variants"]),
                script=config["script"],
                provenance=Provenance.from_json(config["provenance"], folder / CONFIG_FILE),
            )
        except (KeyError, IndexError, TypeError, ValueError, zstd.ZstdError) as error:
            raise damaged(folder, error) from None


def _prefixed(tensors: Tensors, prefix: str) -> dict[str, np.ndarray]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def _part(tensors: Tensors, prefix: str) -> dict[str, np.ndarray]:
    """The inverse of `_prefixed`."""
    names = [name for name in tensors if name.startswith(prefix)]
    return {name.removeprefix(prefix): tensors[name] for name in names}


def _words_as_tensor(words: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(words).encode(), np.int8)


def _words_from_tensor(tensor: np.ndarray) -> list[str]:
    return tensor.tobytes().decode().split()


def is_corrector(path: Path) -> bool:
    return model_type_of(path) == CORRECTOR_TYPE


def open_language_model(name: str | Path | None, revision: str | None = None) -> LanguageModel:
    """`name` is a folder or a Hub id. None or "bundled" opens the bundled corrector's."""
    if not isinstance(name, str | os.PathLike | None):
        raise GlyphError(f"`name` is a corrector's folder or Hub id, not {type(name).__name__}")
    path = locate(bundled_corrector() if name in (None, "bundled") else name, revision)
    if not is_corrector(path):
        raise GlyphError(f"{name} is not a corrector; `glyph-hf train-corrector` makes one")
    model = LanguageModel.load(path)
    if repository := hub_repository(name):
        model.provenance = replace(model.provenance, repository=repository)
    return model
