"""The files that an index follows, and what has become of them since it read them."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from glyph_hf.io.documents import NeedsExtraError, is_document, read_document
from glyph_hf.io.sources import matching
from glyph_hf.io.text_files import codec_name, plain_suffix
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.folders import files_under
from glyph_hf.support.options import Paths, listed
from glyph_hf.support.progress import Progress, logger

from .entries import Entry
from .followed_paths import FollowedPath

_MOST_NAMED = 20  # of the files that cannot be read
_TO_EMPTY = "to drop its passages on purpose, pass `allow_empty=True`"


class FileRecord(NamedTuple):
    source: str  # its path as hits show it
    stamp: str  # its size and times, which spare reading it again
    digest: str
    passages: int
    encoding: str  # that it was read in

    def ids(self) -> list[str]:
        return [f"{self.source}#{number}" for number in range(1, self.passages + 1)]


class Changes(NamedTuple):
    sources: "SourceFiles"  # as they are now
    entries: list[Entry]  # the passages of the new and the changed files
    stale_ids: list[str]
    counts: dict[str, int]  # of the files that are new, changed and deleted


class _ListedFile(NamedTuple):
    path: Path  # that it was reached by
    shown: str
    followed: FollowedPath  # which says how to read it


@dataclass(frozen=True)
class SourceFiles:
    followed: tuple[FollowedPath, ...] = ()
    files: dict[str, FileRecord] = field(default_factory=dict)  # by their real paths
    doubt: str = ""  # why the paths must be named again before they are read

    @property
    def rules(self) -> set[tuple[Path, str, bool]]:
        """What is followed and how it is read, however that was typed."""
        return {(path.place, path.encoding, path.skip_bad_bytes) for path in self.followed}

    def as_json(self, index: Path) -> dict[str, Any]:
        """What moves with the index is stored relative to it."""
        followed = [path.saved_in(index) for path in self.followed]
        home = index.resolve()
        surroundings = [
            os.path.commonpath([home, path.base, path.place])
            for path in followed
            if path.moves_with_index and home.anchor == path.place.anchor
        ]

        def stored(place: str) -> str:
            moves = any(map(Path(place).is_relative_to, surroundings))
            return Path(os.path.relpath(place, home)).as_posix() if moves else place

        fixed = [path.place for path in followed if not path.moves_with_index]
        return {
            "followed": [
                asdict(path) | ({"base": stored(path.base)} if path.moves_with_index else {})
                for path in followed
            ],
            "files": {
                real if any(map(Path(real).is_relative_to, fixed)) else stored(real): record
                for real, record in self.files.items()
            },
            "doubt": self.doubt,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], index: Path) -> Self:
        home = index.resolve()

        def absolute(place: str) -> str:
            return os.path.normpath(os.path.join(home, place))

        followed = (FollowedPath(**path) for path in stored["followed"])
        return cls(
            tuple(replace(path, base=absolute(path.base)) for path in followed),
            {absolute(place): FileRecord(*record) for place, record in stored["files"].items()},
            stored["doubt"],
        )

    def following(
        self, paths: Paths, encoding: str | None, skip_bad_bytes: bool = False, more: bool = False
    ) -> Self:
        """With these paths in place of its own, or with `more` beside them.

        The way to read them applies to those that are given, or with none to all of its own.
        """
        given = listed(paths) if isinstance(paths, Iterable | os.PathLike) else [paths]
        if odd := [path for path in given if not isinstance(path, str | os.PathLike)]:
            raise GlyphError(f"`paths` takes files and folders, not {odd[0]!r:.40}")
        followed = {path.place: path for path in self.followed} if more else {}
        for path in [self._as_typed(os.fspath(path)) for path in given] or self.followed:
            followed[path.place] = replace(
                path,
                encoding=codec_name(encoding or path.encoding),
                skip_bad_bytes=skip_bad_bytes or path.skip_bad_bytes,
            )
        doubt = "" if given and not more else self.doubt
        return replace(self, followed=tuple(followed.values()), doubt=doubt)

    def _as_typed(self, pattern: str) -> FollowedPath:
        """A path that was followed, or lies in a folder that was, is read as before."""
        path = FollowedPath(pattern, os.getcwd(), os.path.isfile(os.path.expanduser(pattern)))
        around = [old for old in self.followed if path.place.is_relative_to(old.place)]
        nearest = max(around, key=lambda old: len(old.place.parts), default=path)
        if pattern and nearest is not path and nearest.place == path.place:
            return nearest
        if not (pattern and matching(pattern)):
            raise GlyphError(f"no file or folder is at {pattern!r:.200}; check the path")
        return replace(path, encoding=nearest.encoding, skip_bad_bytes=nearest.skip_bad_bytes)

    def first_changes(self) -> Changes:
        """For a new index, which must have something in it."""
        if not (changes := self.changes()).entries:
            raise GlyphError(
                f"{self._names()} holds no text, Markdown, HTML, PDF or Word file to read"
            )
        return changes

    def _names(self) -> str:
        return ", ".join(path.pattern for path in self.followed[:4]) or "`paths`"

    def changes(self, allow_empty: bool = False) -> Changes:
        """Reads the files that are new or changed. One that cannot be read keeps what it had."""
        if self.doubt:
            raise GlyphError(self.doubt)
        listing, followed = self._listing()
        if not allow_empty:
            _check_none_vanished(self.followed, followed)
        files = {path: record for path, record in self.files.items() if path in listing}
        stale = [id for path, old in self.files.items() if path not in files for id in old.ids()]
        counts = {"new": 0, "changed": 0, "deleted": len(self.files) - len(files)}
        sources = {record.source for record in files.values()}
        entries, skipped = list[Entry](), _Skipped()
        with Progress("reading", len(listing), "files") as progress:
            for real, file in listing.items():
                progress.advance(1)
                old = files.get(real)
                source = old.source if old else real if file.shown in sources else file.shown
                if not skipped.takes(file.path):
                    continue
                try:
                    files[real], passages = _read(file, source, old)
                except (GlyphError, OSError) as error:
                    skipped.failed(file.path, error)
                    continue
                sources.add(source)
                if passages is not None:
                    counts["changed" if old else "new"] += 1
                    stale += old.ids() if old else []
                    entries += passages
                    skipped.kinds["with no text"] += not passages
        skipped.report()
        if stale and not (allow_empty or any(record.passages for record in files.values())):
            raise GlyphError(f"no text is left in {self._names()}; {_TO_EMPTY}")
        return Changes(replace(self, followed=followed, files=files), entries, stale, counts)

    def _listing(self) -> tuple[dict[str, _ListedFile], tuple[FollowedPath, ...]]:
        """The files by their real paths, and the followed paths with what they now hold."""
        files: dict[str, _ListedFile] = {}
        followed = []
        for path in self.followed:
            found = [_ListedFile(*file, path) for file in path.files()]
            followed.append(replace(path, had_documents=any(is_document(f.path) for f in found)))
            for file in found:
                real = os.path.realpath(file.path)
                first = files.setdefault(real, file)
                if len(path.place.parts) > len(first.followed.place.parts):
                    files[real] = first._replace(followed=path)  # the narrower path decides
        return files, tuple(followed)


def _check_none_vanished(before: Iterable[FollowedPath], now: Iterable[FollowedPath]) -> None:
    """A disk that is not mounted looks like a folder whose files were all deleted."""
    filled = [new for old, new in zip(before, now, strict=True) if old.had_documents]
    named = [path for path in filled if path.is_file]
    all_named_gone = len(named) > 1 and not any(path.had_documents for path in named)
    for path in filled:
        if path.had_documents:
            continue
        folder = path.place.parent
        if path.is_file and not all_named_gone and folder.is_dir() and any(files_under(folder)):
            continue  # one file was deleted
        state = "holds no documents now" if path.place.is_dir() else "is gone"
        raise GlyphError(
            f"{path.place} {state}, so the index is left as it was; put the files back, or "
            f"name their new place with `documents`; {_TO_EMPTY}"
        )


def _read(
    file: _ListedFile, source: str, old: FileRecord | None
) -> tuple[FileRecord, list[Entry] | None]:
    """No passages are read if its bytes and its encoding are as they were."""
    encoding, facts = file.followed.encoding, file.path.stat()
    stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
    if old and (old.stamp, old.encoding) == (stamp, encoding):
        return old, None
    with file.path.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()[:32]
    if old and (old.digest, old.encoding) == (digest, encoding):
        return old._replace(stamp=stamp), None
    passages = read_document(file.path, encoding, file.followed.skip_bad_bytes)
    record = FileRecord(source, stamp, digest, len(passages), encoding)
    return record, [
        Entry(id, passage.text, {"source": source, **passage.place}, passage.context)
        for id, passage in zip(record.ids(), passages, strict=True)
    ]


class _Skipped:
    """The files that gave nothing, to be counted in one line."""

    def __init__(self) -> None:
        self.kinds = Counter[str]()
        self._advice = ""

    def takes(self, path: Path) -> bool:
        if is_document(path) and path.is_file():
            return True
        self.kinds[plain_suffix(path) or "with no suffix"] += 1
        return False

    def failed(self, path: Path, error: Exception) -> None:
        if isinstance(error, NeedsExtraError):
            self.kinds[plain_suffix(path)] += 1
            self._advice = f"; {error}"
            return
        self.kinds["unreadable"] += 1
        if self.kinds["unreadable"] <= _MOST_NAMED:
            logger.warning("%s", error)

    def report(self) -> None:
        if kinds := +self.kinds:
            listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(12))
            files = "file" if kinds.total() == 1 else "files"
            logger.warning("skipped %s %s: %s%s", f"{kinds.total():,}", files, listed, self._advice)
