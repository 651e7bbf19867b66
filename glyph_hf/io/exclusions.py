"""Globs that leave files out, which mean what they do in a `.gitignore`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from glyph_hf.models.errors import GlyphError

INSTALLED_PACKAGES = frozenset({"node_modules", "site-packages"})  # left out unless they are named


class Exclusions:
    def __init__(self, globs: Sequence[str]) -> None:
        self._spec = _spec(glob.removeprefix("./") for glob in globs)
        # A `.gitignore` cannot name a path outside its folder, but a command line can.
        at_home = map(os.path.expanduser, globs)
        self._outward = _spec(glob for glob in at_home if glob.lstrip("!").startswith(("/", "../")))

    def cover(self, path: Path, base: Path) -> bool:
        """Whether the globs, taken from the folder `base`, leave out a file or folder under it."""
        absolute = Path(os.path.abspath(path))
        base = Path(os.path.abspath(base))
        if base not in absolute.parents:
            return False
        return _matches(self._spec, absolute.relative_to(base), path)

    def cover_in_walk(self, path: Path, roots: Iterable[Path], typed_in: Path = Path()) -> bool:
        """A command's globs may count from the folders that it names, or where it is typed."""
        if not self._spec.patterns:
            return False
        bases = {typed_in, *(base for root in roots for base in (root, root.parent))}
        if any(self.cover(path, base) for base in bases):
            return True
        if not self._outward.patterns:
            return False
        spellings = os.path.abspath(path), os.path.relpath(path, typed_in)
        return any(_matches(self._outward, Path(spelling), path) for spelling in spellings)


def _spec(globs: Iterable[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(globs)
    except ValueError as error:
        raise GlyphError(f"`exclude` holds a glob that cannot be read ({error})") from None


def _matches(spec: GitIgnoreSpec, spelling: Path, path: Path) -> bool:
    return spec.match_file(spelling.as_posix() + ("/" if path.is_dir() else ""))
