"""The files, folders and globs that an index follows."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from glyph_hf.io.sources import matching
from glyph_hf.support.folders import files_under


@dataclass(frozen=True)
class FollowedPath:
    pattern: str  # as it was typed
    base: str  # the folder that it was typed in
    is_file: bool
    encoding: str = "utf-8"
    skip_bad_bytes: bool = False
    had_documents: bool = False  # when it was last read
    moves_with_index: bool | None = None  # settled when the index is first saved

    @property
    def is_relative(self) -> bool:
        return not Path(self.pattern).expanduser().is_absolute()

    @property
    def place(self) -> Path:
        """The same however it was typed."""
        return Path(os.path.abspath(self.base / Path(self.pattern).expanduser()))

    def files(self) -> Iterator[tuple[Path, str]]:
        """Each file's path, and that path as hits show it."""
        for match in matching(self.pattern, Path(self.base)):
            for path in files_under(match):
                shown = path.relative_to(self.base) if self.is_relative else path
                yield path, shown.as_posix()

    def saved_in(self, index: Path) -> Self:
        """A relative path moves with an index that was named relative to the same folder."""
        if self.moves_with_index is not None:
            return self
        is_beside = not index.is_absolute() or index.resolve().is_relative_to(self.base)
        return replace(self, moves_with_index=self.is_relative and is_beside)
