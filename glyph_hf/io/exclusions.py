"""Globs that leave files out, which mean what they do in a `.gitignore`."""

import os
from collections.abc import Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from glyph_hf.models.errors import GlyphError


class Exclusions:
    def __init__(self, globs: Sequence[str]) -> None:
        try:
            self._spec = GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in globs)
        except ValueError as error:
            raise GlyphError(f"`exclude` holds a glob that cannot be read ({error})") from None

    def cover(self, path: Path, base: Path) -> bool:
        """Whether the globs, taken from the folder `base`, leave out a file or folder under it."""
        absolute = Path(os.path.abspath(path))
        base = Path(os.path.abspath(base))
        if base not in absolute.parents:
            return False
        return self._spec.match_file(absolute.relative_to(base).as_posix() + "/" * path.is_dir())
