"""A run's state in one safetensors file beside the output folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from glyph_hf.files import remove_drafts, writing
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import FORMAT_VERSION, check_version, map_tensors
from glyph_hf.options import flag
from glyph_hf.training.options import RunOptions


def checkpoint_path(options: RunOptions) -> Path:
    return Path(f"{options.folder.resolve()}.checkpoint")


def _checksum(state: Mapping[str, np.ndarray]) -> str:
    digest = xxhash.xxh3_128()
    for name in sorted(state):
        digest.update(np.ascontiguousarray(state[name]).data)
    return digest.hexdigest()


def format_1_settings(options: RunOptions) -> dict[str, Any] | None:
    """The options of the run to resume, if the first release began it."""
    try:
        run = json.loads(safe_open(checkpoint_path(options), "np").metadata()["run"])
        flags = run["identity"] if options.resume and run["format_version"] == 1 else None
    except (OSError, SafetensorError, ValueError, KeyError, TypeError):  # `load` says what is wrong
        return None
    return flags and {name[2:].replace("-", "_"): value for name, value in flags.items()}


class Checkpoint:
    def __init__(self, options: RunOptions, data: Mapping[str, str]) -> None:
        """`data` names the content of each input, such as the corpus, by a digest."""
        self.path = checkpoint_path(options)
        self._identity = {flag(name): value for name, value in options.settings(unset=True).items()}
        self._identity |= data
        # Its text is cut as that format cuts it, however often it is stopped again.
        self._version = 1 if format_1_settings(options) else FORMAT_VERSION

    def save(self, state: Mapping[str, np.ndarray], progress: dict[str, Any]) -> None:
        run = {
            "format_version": self._version,
            "identity": self._identity,
            "progress": progress,
            "checksum": _checksum(state),
        }
        remove_drafts(self.path)
        with writing(self.path) as draft:
            save_file(
                {name: np.ascontiguousarray(t) for name, t in state.items()},
                draft,
                {"run": json.dumps(run)},
            )

    def load(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        try:
            state = map_tensors(self.path)
            run = json.loads(safe_open(self.path, "np").metadata()["run"])
            version, identity, intact = (
                run["format_version"],
                run["identity"],
                run["checksum"] == _checksum(state),
            )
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
