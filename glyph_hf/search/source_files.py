"""What an index remembers of its files: the paths that it follows, and what it read from them."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from glyph_hf.io.file_patterns import matching_paths
from glyph_hf.io.text_files import codec_name
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Paths, listed

from .followed_paths import FollowedPath

_DIGEST_LENGTH = 32  # hexadecimal digits of SHA-256


class FileRecord(NamedTuple):
    """One file as it was last read. A saved index has it as a list, in this order."""

    source: str  # its path as hits show it
    stamp: str  # its size and times, which spare reading it again
    digest: str  # of its bytes
    passage_count: int
    encoding: str  # that it was read in

    def ids(self) -> list[str]:
        """The ids of its passages, each of which is a document of the index."""
        return [f"{self.source}#{number}" for number in range(1, self.passage_count + 1)]


def file_stamp(path: str | Path) -> str:
    status = os.stat(path)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


@dataclass(frozen=True)
class SourceFiles:
    followed: tuple[FollowedPath, ...] = ()
    files: dict[str, FileRecord] = field(default_factory=dict)  # by their real paths
    doubt: str = ""  # why the paths must be named again before they are read
    exclude: tuple[str, ...] = ()  # globs, for all the paths
    unread: tuple[str, ...] = ()  # the documents that could not be read, as hits would show them

    def excluding(self, globs: Sequence[str]) -> Self:
        """The earlier globs stay, so that nothing private comes back unasked."""
        earlier = [glob for glob in self.exclude if glob not in globs]
        return replace(self, exclude=(*earlier, *globs))

    def following(
        self,
        paths: Paths,
        encoding: str | None,
        skip_bad_bytes: bool = False,
        append: bool = False,
    ) -> Self:
        """With these paths in place of its own, or with `append` beside them.

        `encoding` and `skip_bad_bytes` apply to these paths, or if there are none, to its own.
        """
        named = [self._followed_path(pattern) for pattern in _checked_patterns(paths)]
        by_place = {path.place: path for path in self.followed} if append else {}
        for path in named or self.followed:
            by_place[path.place] = replace(
                path,
                encoding=codec_name(encoding or path.encoding),
                skip_bad_bytes=skip_bad_bytes or path.skip_bad_bytes,
            )
        all_are_named = bool(named) and not append
        doubt = "" if all_are_named else self.doubt
        return replace(self, followed=tuple(by_place.values()), doubt=doubt)

    def _followed_path(self, pattern: str) -> FollowedPath:
        """A path that was followed, or lies in a folder that was, is read as before."""
        is_file = os.path.isfile(os.path.expanduser(pattern))
        path = FollowedPath(pattern, base=os.getcwd(), is_file=is_file)
        enclosing = [old for old in self.followed if path.place.is_relative_to(old.place)]
        nearest = max(enclosing, key=lambda old: old.depth, default=None)
        if pattern and nearest and nearest.place == path.place:
            return nearest
        if not pattern or not matching_paths(pattern):
            raise GlyphError(f"no file or folder is at {pattern!r:.200}; check the path")
        if nearest is None:
            return path
        return replace(path, encoding=nearest.encoding, skip_bad_bytes=nearest.skip_bad_bytes)

    def follows_the_same_as(self, other: "SourceFiles") -> bool:
        """Whether both read the same places in the same way, however those were typed."""

        def rules(sources: SourceFiles) -> set[tuple[Path, str, bool]]:
            return {(path.place, path.encoding, path.skip_bad_bytes) for path in sources.followed}

        same_paths = self.doubt == other.doubt and rules(self) == rules(other)
        return same_paths and self.exclude == other.exclude

    def as_json(self, index: Path) -> dict[str, Any]:
        """What moves with the index is stored relative to it."""
        home = index.resolve()
        followed = [path.saved_in(index) for path in self.followed]
        fixed_places = [path.place for path in followed if not path.moves_with_index]
        # The folders that hold both the index and a path that moves with it.
        projects = [
            os.path.commonpath([home, path.base, path.place])
            for path in followed
            if path.moves_with_index and home.anchor == path.place.anchor
        ]

        def relative_if_in_a_project(place: str) -> str:
            if _is_in_any(place, projects):
                return Path(os.path.relpath(place, home)).as_posix()
            return place

        stored_paths = []
        for path in followed:
            base = relative_if_in_a_project(path.base) if path.moves_with_index else path.base
            stored_paths.append(asdict(replace(path, base=base)))
        stored_files = {}
        for real_path, record in self.files.items():
            is_fixed = _is_in_any(real_path, fixed_places)
            stored_files[real_path if is_fixed else relative_if_in_a_project(real_path)] = record
        return {
            "followed": stored_paths,
            "files": stored_files,
            "doubt": self.doubt,
            "exclude": self.exclude,
            "unread": self.unread,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], index: Path) -> Self:
        home = index.resolve()

        def absolute(place: str) -> str:
            return os.path.normpath(os.path.join(home, place))

        followed = [FollowedPath(**path) for path in stored["followed"]]
        files = {absolute(place): FileRecord(*record) for place, record in stored["files"].items()}
        return cls(
            followed=tuple(replace(path, base=absolute(path.base)) for path in followed),
            files=files,
            doubt=stored["doubt"],
            exclude=tuple(stored["exclude"]),
            unread=tuple(stored["unread"]),
        )


def _checked_patterns(paths: Any) -> list[str]:
    patterns = listed(paths) if isinstance(paths, Iterable) else [paths]
    for pattern in patterns:
        if not isinstance(pattern, str | os.PathLike):
            raise GlyphError(f"`paths` takes files and folders, not {pattern!r:.40}")
    return [os.fspath(pattern) for pattern in patterns]


def _is_in_any(place: str, folders: Iterable[str | Path]) -> bool:
    return any(map(Path(place).is_relative_to, folders))
