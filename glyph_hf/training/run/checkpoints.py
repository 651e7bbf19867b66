"""A run's state in one safetensors file beside the output folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from glyph_hf.legacy.checkpoints import conventions_of, flags_naming_bundled_model
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import FORMAT_VERSION, check_version, map_tensors
from glyph_hf.support.options import flag
from glyph_hf.support.writing import remove_drafts, writing
from glyph_hf.training.options import RunOptions

from .kept_corpus import KeptCorpus, remove_kept_corpus

# What makes two runs the same: each resolved option under its flag, and a digest of each input.
Identity = dict[str, Any]


class Header(NamedTuple):
    """The JSON in a checkpoint's metadata. Older checkpoints lack the fields with defaults."""

    format_version: int  # of the release that began the run, however often it has been stopped
    identity: Identity
    progress: dict[str, Any]
    checksum: str  # of the state
    given: dict[str, Any] | None = None  # the options as the user gave them
    kept_corpus: str | None = None  # the digest of the corpus that is kept beside the checkpoint


class SavedRun(NamedTuple):
    state: dict[str, np.ndarray]
    progress: dict[str, Any]


def identity_of(options: RunOptions, digests: Mapping[str, str]) -> Identity:
    flags = {flag(name): value for name, value in options.settings(unset=True).items()}
    return {**flags, **digests}


def remove_leftovers(checkpoint_path: Path) -> None:
    """Remove a half-written checkpoint, and a kept corpus whose checkpoint is gone."""
    remove_drafts(checkpoint_path)
    if not checkpoint_path.exists():
        remove_kept_corpus(checkpoint_path)


class Checkpoint:
    """A run's checkpoint, which need not exist yet. A job opens it once, before it does anything.

    Attributes:
        conventions: How the run reads its text and learns, beyond what its options say.
        corpus: Reads the run's corpus, and keeps it beside the checkpoint.
    """

    def __init__(self, given: RunOptions) -> None:
        """`given` are the options as the user gave them, before any default is filled in."""
        self.path = given.checkpoint_path
        self._given = given.settings(unset=True)
        self._header = _read_header(self.path) if given.resume else None
        self._version = self._header.format_version if self._header else FORMAT_VERSION
        check_version(self._version)
        self.conventions = conventions_of(self._version)
        self.corpus = KeptCorpus(self.path, self._header.kept_corpus if self._header else None)

    def option_defaults(self) -> dict[str, Any]:
        """The values that the run's options had when it began, for those that the user left out.

        They let a run go on after a release has changed a default. If the command is not the one
        that began the run, the usual defaults apply, and `load` names any difference.
        """
        if self._header is None:
            return {}
        names = list(self._given)
        if not self._is_same_command(self._header):
            names = [name for name in names if name in self.conventions.options_from_checkpoint]
        return {name: self._header.identity.get(flag(name)) for name in names}

    def _is_same_command(self, header: Header) -> bool:
        if header.given is None:
            return False
        return all(self._given.get(name) == value for name, value in header.given.items())

    def save(
        self, identity: Identity, state: Mapping[str, np.ndarray], progress: dict[str, Any]
    ) -> None:
        header = Header(
            format_version=self._version,
            identity=identity,
            progress=progress,
            checksum=_checksum(state),
            given=self._given,
            kept_corpus=self.corpus.digest,
        )
        remove_drafts(self.path)
        with writing(self.path) as draft:
            tensors = {name: np.ascontiguousarray(array) for name, array in state.items()}
            save_file(tensors, draft, {"run": json.dumps(header._asdict())})
        # Second, because a run that is being stopped may be killed soon, and can do without it.
        self.corpus.keep()

    def load(self, identity: Identity) -> SavedRun:
        """Refuses a checkpoint that is damaged, or is of another run than `identity` describes."""
        try:
            state = map_tensors(self.path)
        except (ValueError, KeyError, TypeError):
            raise self.damaged() from None
        if self._header is None or self._header.checksum != _checksum(state):
            raise self.damaged()
        self._check_is_same_run(self._header.identity, identity)
        return SavedRun({**self.conventions.missing_state, **state}, self._header.progress)

    def _check_is_same_run(self, begun: Identity, identity: Identity) -> None:
        """Only the checkpoint's own keys are compared, since a later release may add an option."""
        renamed = []
        if self.conventions.had_earlier_bundled_model:
            renamed = flags_naming_bundled_model(begun)
        for name, was in begun.items():
            now = identity.get(name)
            if now != was and name not in renamed:
                fix = "restore it"
                if renamed and not name.startswith("--"):
                    fix = (
                        f"pass the earlier bundled model as {renamed[0]} (the changelog shows how)"
                    )
                raise GlyphError(
                    f"cannot resume {self.path}: {_difference(name, was, now)}; "
                    f"{fix}, or start again with `overwrite=True`"
                )

    def damaged(self) -> GlyphError:
        return GlyphError(
            f"the checkpoint {self.path} is damaged; start again with `overwrite=True`"
        )


def _read_header(path: Path) -> Header | None:
    """None if the checkpoint is missing or damaged. Resuming from it then says which."""
    try:
        stored = json.loads(safe_open(path, "np").metadata()["run"])
        header = Header(**{name: stored[name] for name in Header._fields if name in stored})
    except (OSError, SafetensorError, ValueError, KeyError, TypeError):
        return None
    well_formed = isinstance(header.identity, dict) and isinstance(header.given, dict | None)
    return header if well_formed else None


def _checksum(state: Mapping[str, np.ndarray]) -> str:
    digest = xxhash.xxh3_128()
    for name in sorted(state):
        digest.update(np.ascontiguousarray(state[name]).data)
    return digest.hexdigest()


def _difference(name: str, was: object, now: object) -> str:
    """In words, how one entry of an identity has changed."""
    if not name.startswith("--"):
        return f"{name} differs"
    option = name.removeprefix("--").replace("-", "_")
    return f"`{option}` was {was} and is now {now}"
