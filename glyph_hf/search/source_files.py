"""The files that an index follows, and what has become of them since it read them."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from glyph_hf.corpus.documents import NeedsExtraError, is_document, read_document
from glyph_hf.corpus.sources import matching
from glyph_hf.corpus.text_files import checked_encoding, plain_suffix
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Paths, listed
from glyph_hf.support.progress import Progress, logger

from .entries import Entry

INDEX_TENSORS = "index.safetensors"
_MOST_NAMED = 20  # of the files that cannot be read


class Root(NamedTuple):
    """A file, folder or glob as it was typed, and the folder that it was typed in."""

    pattern: str
    base: str
    is_folder: bool


class FileRecord(NamedTuple):
    source: str  # its path as hits show it
    stamp: str  # its size and times, which spare reading it again
    digest: str
    passages: int

    def ids(self) -> list[str]:
        return [f"{self.source}#{number}" for number in range(1, self.passages + 1)]


class Changes(NamedTuple):
    sources: "SourceFiles"  # as they are now
    entries: list[Entry]  # the passages of the new and the changed files
    stale_ids: list[str]
    counts: dict[str, int]  # of the files that are new, changed and deleted


@dataclass(frozen=True)
class SourceFiles:
    roots: tuple[Root, ...] = ()
    encoding: str = "utf-8"
    skip_bad_bytes: bool = False
    files: dict[str, FileRecord] = field(default_factory=dict)  # by their real paths

    @property
    def places(self) -> set[str]:
        """The roots, however they were typed."""
        return {os.path.abspath(Path(root.base, root.pattern)) for root in self.roots}

    def as_json(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        files = {path: FileRecord(*record) for path, record in stored["files"].items()}
        roots = tuple(Root(*root) for root in stored["roots"])
        return cls(roots, stored["encoding"], stored["skip_bad_bytes"], files)

    def following(
        self, paths: Paths, encoding: str | None, skip_bad_bytes: bool = False, more: bool = False
    ) -> Self:
        """With these paths in place of its own, or with `more` beside them."""
        given = listed(paths) if isinstance(paths, Iterable | os.PathLike) else [paths]
        if odd := [path for path in given if not isinstance(path, str | os.PathLike)]:
            raise GlyphError(f"`paths` takes files and folders, not {odd[0]!r:.40}")
        roots = list(self.roots) if more or not given else []
        for pattern in map(os.fspath, given):
            found, base = matching(pattern), os.getcwd()
            # A file that was followed may have been deleted. Anything else is a slip.
            if not (pattern and (found or Root(pattern, base, False) in self.roots)):
                raise GlyphError(f"no file or folder is at {pattern!r:.200}; check the path")
            roots.append(Root(pattern, base, Path(pattern).expanduser().is_dir()))
        return replace(
            self,
            roots=tuple(dict.fromkeys(roots)),
            encoding=checked_encoding(encoding or self.encoding),
            skip_bad_bytes=skip_bad_bytes or self.skip_bad_bytes,
        )

    def _listing(self) -> dict[str, tuple[Path, str]]:
        """By each file's real path: the path that it was reached by, and that as it is shown."""
        files, walked = dict[str, tuple[Path, str]](), set[str]()
        for pattern, base, is_folder in self.roots:
            found = matching(pattern, Path(base))
            if is_folder and not found:  # a disk that is not mounted must not empty the index
                raise GlyphError(
                    f"{Path(base, pattern)} is gone; put it back, or index its new place"
                )
            relative = not Path(pattern).expanduser().is_absolute()
            for path in (file for match in found for file in _files_under(match, walked)):
                shown = path.relative_to(base) if relative else path
                files.setdefault(os.path.realpath(path), (path, shown.as_posix()))
        return files

    def first_changes(self) -> Changes:
        """For a new index, which must have something in it."""
        if not (changes := self.changes()).entries:
            names = ", ".join(root.pattern for root in self.roots[:4]) or "`paths`"
            raise GlyphError(f"{names} holds no text, Markdown, HTML, PDF or Word file to read")
        return changes

    def changes(self) -> Changes:
        """Reads the files that are new or changed. One that cannot be read keeps what it had."""
        listing, skipped = self._listing(), _Skipped()
        files = {path: record for path, record in self.files.items() if path in listing}
        stale = [id for path, old in self.files.items() if path not in files for id in old.ids()]
        counts = {"new": 0, "changed": 0, "deleted": len(self.files) - len(files)}
        sources, entries = {record.source for record in files.values()}, list[Entry]()
        with Progress("reading", len(listing), "files") as progress:
            for real, (path, shown) in listing.items():
                progress.advance(1)
                old = files.get(real)
                source = old.source if old else real if shown in sources else shown
                if not skipped.takes(path):
                    continue
                try:
                    files[real], passages = self._read(path, source, old)
                except (GlyphError, OSError) as error:
                    skipped.failed(path, error)
                    continue
                sources.add(source)
                if not old or old.digest != files[real].digest:
                    counts["changed" if old else "new"] += 1
                    stale += old.ids() if old else []
                    entries += passages
                    skipped.kinds["with no text"] += not passages
        skipped.report()
        return Changes(replace(self, files=files), entries, stale, counts)

    def _read(
        self, path: Path, source: str, old: FileRecord | None
    ) -> tuple[FileRecord, list[Entry]]:
        """Its passages are read only if its bytes have changed."""
        facts = path.stat()
        stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
        if old and old.stamp == stamp:
            return old, []
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        if old and old.digest == digest:
            return old._replace(stamp=stamp), []
        passages = read_document(path, self.encoding, self.skip_bad_bytes)
        record = FileRecord(source, stamp, digest, len(passages))
        return record, [
            Entry(id, passage.text, {"source": source, **passage.place}, passage.context)
            for id, passage in zip(record.ids(), passages, strict=True)
        ]


def _files_under(path: Path, walked: set[str]) -> Iterator[Path]:
    """Without hidden files, an index's own, or a second visit through a link."""
    if not path.is_dir():
        yield path
    elif (real := os.path.realpath(path)) not in walked and not (path / INDEX_TENSORS).exists():
        walked.add(real)
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _files_under(child, walked)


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
