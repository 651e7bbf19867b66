"""What a corrector knows of correct text, and its folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.scripts import SIMPLIFIED
from glyph_hf.io.text_files import zstd
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points
from glyph_hf.models.storage import (
    CONFIG_FILE,
    FORMAT_VERSION,
    WEIGHTS_FILE,
    check_finite,
    damaged,
    map_tensors,
    read_config,
    write_json,
)
from glyph_hf.spelling.correction.channel import Channel
from glyph_hf.support.files import bundled_corrector
from glyph_hf.support.model_paths import hub_repository, locate, model_type_of
from glyph_hf.vectors.provenance import Provenance

from .cloze import ClozeNetwork
from .ngrams import NgramModel

CORRECTOR_TYPE = "glyph-corrector"
_WORD_LISTS = "idioms", "idiom_variants"
_COMMONEST = 6000  # of a text's symbols, which may be proposed as corrections


@dataclass
class LanguageModel:
    """A mixture of n-gram models, and perhaps a network that learned the first one's text."""

    ngrams: list[NgramModel]
    shares: list[float]
    network: ClozeNetwork | None = None
    forms: NgramModel | None = None  # for `conversion_slips.py`
    idioms: list[str] = field(default_factory=list)
    idiom_variants: list[str] = field(default_factory=list)
    script: str = SIMPLIFIED  # to correct in, where a text's own characters do not tell
    provenance: Provenance = field(default_factory=Provenance)

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}  # not the caches

    @property
    def own_ngrams(self) -> list[NgramModel]:
        """Those whose text the network never saw."""
        return self.ngrams[self.network is not None :]

    @lazy
    def alphabet(self) -> str:
        """The symbols that may be proposed: the network's, then others. The first means none."""
        others = "".join(model.symbols[:_COMMONEST] for model in self.own_ngrams)
        return "".join(dict.fromkeys((self.network.symbols if self.network else "\0") + others))

    @lazy
    def points(self) -> np.ndarray:
        return code_points(self.alphabet)

    @lazy
    def channel(self) -> Channel:
        return Channel(self.alphabet, self.log_frequencies(self.points))

    def log_frequencies(self, points: np.ndarray) -> np.ndarray:
        parts = zip(self.shares, self.ngrams, strict=True)
        return np.log(sum(share * model.frequencies(points) for share, model in parts))

    def log_chances(self, points: np.ndarray) -> np.ndarray:
        """As `NgramModel.chances`, for the mixture.

        A user's n-grams fall back on the first model. Their own unigrams would make any common
        character fairly likely anywhere, and so hide errors.
        """
        chances = first = self.ngrams[0].chances(points)
        for share, model in zip(self.shares[1:], self.ngrams[1:], strict=True):
            chances = chances + share * (model.chances(points, first) - first)
        return np.log(chances)

    def write(self, folder: Path) -> None:
        parts: dict[str, Mapping[str, np.ndarray]]
        parts = {f"ngrams.{number}": model.tensors for number, model in enumerate(self.ngrams)}
        parts |= {"network": self.network.tensors} if self.network else {}
        parts |= {"forms": self.forms.tensors} if self.forms else {}
        tensors = {f"{part}.{n}": t for part, own in parts.items() for n, t in own.items()}
        for name in _WORD_LISTS:
            tensors[name] = np.frombuffer("\n".join(getattr(self, name)).encode(), np.int8)
        save_file(tensors, folder / WEIGHTS_FILE)
        config = {
            "model_type": CORRECTOR_TYPE,
            "format_version": FORMAT_VERSION,
            "shares": self.shares,
            "network": self.network is not None,
            "forms": self.forms is not None,
            "script": self.script,
            "provenance": self.provenance.as_json(),
        }
        write_json(folder / CONFIG_FILE, config, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        config = read_config(folder, CORRECTOR_TYPE, "corrector")
        check_finite(tensors := map_tensors(folder / WEIGHTS_FILE), folder / WEIGHTS_FILE)

        def part(prefix: str) -> dict[str, np.ndarray]:
            return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

        try:
            return cls(
                [NgramModel.unpack(part(f"ngrams.{n}.")) for n in range(len(config["shares"]))],
                config["shares"],
                ClozeNetwork(part("network.")) if config["network"] else None,
                NgramModel.unpack(part("forms.")) if config["forms"] else None,
                **{name: tensors[name].tobytes().decode().split() for name in _WORD_LISTS},
                script=config["script"],
                provenance=Provenance.from_json(config["provenance"], folder / CONFIG_FILE),
            )
        except (KeyError, IndexError, TypeError, ValueError, zstd.ZstdError) as error:
            raise damaged(folder, error) from None


def is_corrector(path: Path) -> bool:
    return model_type_of(path) == CORRECTOR_TYPE


def open_language_model(name: str | Path | None, revision: str | None = None) -> LanguageModel:
    if not isinstance(name, str | os.PathLike | None):
        raise GlyphError(f"a corrector is named by a folder or a Hub id, not {type(name).__name__}")
    path = locate(bundled_corrector() if name in (None, "bundled") else name, revision)
    if not is_corrector(path):
        raise GlyphError(f"{name} is not a corrector; `glyph-hf train-corrector` makes one")
    model = LanguageModel.load(path)
    if repository := hub_repository(name):
        model.provenance = replace(model.provenance, repository=repository)
    return model
