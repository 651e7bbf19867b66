"""A run's state in one safetensors file beside the output folder."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xxhash
from safetensors import safe_open
from safetensors.numpy import save_file

from glyph_hf.legacy.checkpoints import BegunRun
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import check_version, map_tensors
from glyph_hf.support.options import flag
from glyph_hf.support.writing import remove_drafts, writing
from glyph_hf.training.options import RunOptions


def _checksum(state: Mapping[str, np.ndarray]) -> str:
    digest = xxhash.xxh3_128()
    for name in sorted(state):
        digest.update(np.ascontiguousarray(state[name]).data)
    return digest.hexdigest()


class Checkpoint:
    def __init__(self, options: RunOptions, data: Mapping[str, str]) -> None:
        """`data` names the content of each input, such as the corpus, by a digest."""
        self.path = options.checkpoint_path
        self._identity = {flag(name): value for name, value in options.settings(unset=True).items()}
        self._identity |= data
        # The version says how the text was read, so it stays however often the run is stopped.
        self._version = BegunRun(options).version

    def save(self, state: Mapping[str, np.ndarray], progress: dict[str, Any]) -> None:
        run = {
            "format_version": self._version,
            "identity": self._identity,
            "progress": progress,
            "checksum": _checksum(state),
        }
        remove_drafts(self.path)
        with writing(self.path) as draft:
            tensors = {name: np.ascontiguousarray(t) for name, t in state.items()}
            save_file(tensors, draft, {"run": json.dumps(run)})

    def load(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        try:
            state = map_tensors(self.path)
            run = json.loads(safe_open(self.path, "np").metadata()["run"])
            version, identity = run["format_version"], run["identity"]
            intact = run["checksum"] == _checksum(state)
        except (ValueError, KeyError, TypeError):
            intact = False
        if not intact:
            raise self.damaged()
        check_version(version)
        # An option that a later release adds is absent from an older checkpoint.
        for name, was in identity.items():
            if (now := self._identity.get(name)) != was:
                change = (
                    f"`{name[2:].replace('-', '_')}` was {was} and is now {now}"
                    if name.startswith("--")
                    else f"{name} differs"
                )
                raise GlyphError(
                    f"cannot resume {self.path}: {change}; "
                    "restore it, or start again with `overwrite=True`"
                )
        return state, run["progress"]

    def damaged(self) -> GlyphError:
        return GlyphError(
            f"the checkpoint {self.path} is damaged; start again with `overwrite=True`"
        )
