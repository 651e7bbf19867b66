"""The files, folders and globs that an index follows."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

from glyph_hf.io.exclusions import INSTALLED_PACKAGES, Exclusions
from glyph_hf.io.file_patterns import matching_paths
from glyph_hf.support.folders import files_under


class ListedFile(NamedTuple):
    path: Path  # that it was reached by, which may be a link
    shown: str  # that path as hits show it
    followed: "FollowedPath"  # which says how to read it


@dataclass(frozen=True)
class FollowedPath:
    """The names of its fields are the keys of a saved index's JSON."""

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
        """Its full path, which is the same however it was typed."""
        return Path(os.path.abspath(self.base / Path(self.pattern).expanduser()))

    @property
    def depth(self) -> int:
        """Of two paths that hold a file, the deeper one is the narrower."""
        return len(self.place.parts)

    def files(self, exclusions: Exclusions) -> Iterator[ListedFile]:
        base = Path(self.base)
        above_wildcards = Path(*takewhile(lambda part: not glob.has_magic(part), self.place.parts))
        unnamed_packages = INSTALLED_PACKAGES.difference(base.parts, self.place.parts)
        for match in matching_paths(self.pattern, base):

            def is_excluded(path: Path, match: Path = match) -> bool:
                if not unnamed_packages.isdisjoint(path.parts):
                    return True
                return exclusions.cover_in_walk(path, roots={match, above_wildcards}, typed_in=base)

            for path in files_under(match, is_excluded):
                shown = path.relative_to(base) if self.is_relative else path
                yield ListedFile(path, shown=shown.as_posix(), followed=self)

    def saved_in(self, index: Path) -> Self:
        """A relative path moves with an index that was named relative to the same folder."""
        if self.moves_with_index is not None:
            return self
        is_beside = not index.is_absolute() or index.resolve().is_relative_to(self.base)
        return replace(self, moves_with_index=self.is_relative and is_beside)
