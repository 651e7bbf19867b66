"""What has become of an index's files since it read them."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from glyph_hf.io.documents import NeedsExtraError, is_document, read_document
from glyph_hf.io.exclusions import Exclusions
from glyph_hf.io.text_files import plain_suffix
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.folders import files_under
from glyph_hf.support.progress import Progress, logger

from .entries import IndexedDocument
from .followed_paths import FollowedPath, ListedFile
from .source_files import FileRecord, SourceFiles, file_digest, file_stamp

# These keep the messages short.
_MOST_PATHS_NAMED = 4
_MOST_UNREADABLE_FILES_NAMED = 20
_MOST_SKIPPED_KINDS_NAMED = 12
_HOW_TO_EMPTY = "to drop its passages on purpose, pass `allow_empty=True`"


class Changes(NamedTuple):
    sources: SourceFiles  # as they are after the changes
    documents: list[IndexedDocument]  # the passages of the new and the changed files
    stale_ids: list[str]  # of the passages that the changed and the deleted files had
    counts: dict[str, int]  # of the files that are new, changed and deleted


class _Listing(NamedTuple):
    files: dict[str, ListedFile]  # by their real paths
    followed: tuple[FollowedPath, ...]  # each with whether it holds documents


class _ReadFile(NamedTuple):
    record: FileRecord
    documents: list[IndexedDocument] | None  # None if it has not changed


def first_changes(sources: SourceFiles) -> Changes:
    """The changes for a new index, which must get something to hold."""
    changes = find_changes(sources)
    if not changes.documents:
        message = f"{_named_paths(sources)} holds no text, Markdown, HTML, PDF or Word file to read"
        raise GlyphError(f"{message}, outside `exclude`" if sources.exclude else message)
    return changes


def find_changes(sources: SourceFiles, allow_empty: bool = False) -> Changes:
    """Reads the files that are new or changed. One that cannot be read keeps what it had."""
    if sources.doubt:
        raise GlyphError(sources.doubt)
    listing = _list_files(sources.followed, Exclusions(sources.exclude))
    if not allow_empty:
        _check_none_vanished(before=sources.followed, after=listing.followed)

    remaining = {path: record for path, record in sources.files.items() if path in listing.files}
    deleted = [record for path, record in sources.files.items() if path not in listing.files]
    read_files = _read_files(listing.files, remaining)
    records = remaining | {path: file.record for path, file in read_files.items()}

    documents: list[IndexedDocument] = []
    changed: list[FileRecord] = []
    new_count = 0
    for path, file in read_files.items():
        if file.documents is None:
            continue
        documents += file.documents
        if path in remaining:
            changed.append(remaining[path])
        else:
            new_count += 1
    stale_ids = [id for record in deleted + changed for id in record.ids()]

    has_text = any(record.passage_count for record in records.values())
    if stale_ids and not has_text and not allow_empty:
        raise GlyphError(f"no text is left in {_named_paths(sources)}; {_HOW_TO_EMPTY}")
    unread = tuple(
        file.shown
        for path, file in listing.files.items()
        if path not in records and is_document(file.path)
    )
    return Changes(
        sources=replace(sources, followed=listing.followed, files=records, unread=unread),
        documents=documents,
        stale_ids=stale_ids,
        counts={"new": new_count, "changed": len(changed), "deleted": len(deleted)},
    )


def _named_paths(sources: SourceFiles) -> str:
    return ", ".join(path.pattern for path in sources.followed[:_MOST_PATHS_NAMED]) or "`paths`"


def _list_files(followed: Sequence[FollowedPath], exclusions: Exclusions) -> _Listing:
    """Each file once. Where several paths hold it, the narrowest says how to read it."""
    files: dict[str, ListedFile] = {}
    updated_paths = []
    for path in followed:
        path_files = list(path.files(exclusions))
        has_documents = any(is_document(file.path) for file in path_files)
        updated_paths.append(replace(path, had_documents=has_documents))
        for file in path_files:
            real_path = os.path.realpath(file.path)
            if real_path not in files:
                files[real_path] = file
            elif path.depth > files[real_path].followed.depth:
                files[real_path] = files[real_path]._replace(followed=path)
    return _Listing(files, tuple(updated_paths))


def _check_none_vanished(before: Sequence[FollowedPath], after: Sequence[FollowedPath]) -> None:
    """A disk that is not mounted looks like a folder whose files were all deleted."""
    once_filled = [new for old, new in zip(before, after, strict=True) if old.had_documents]
    single_files = [path for path in once_filled if path.is_file]
    all_files_gone = len(single_files) > 1 and not any(path.had_documents for path in single_files)
    for path in once_filled:
        if path.had_documents:
            continue
        if path.is_file and not all_files_gone and _holds_files(path.place.parent):
            continue  # just this file was deleted
        state = "holds no documents now" if path.place.is_dir() else "is gone"
        raise GlyphError(
            f"{path.place} {state}, so the index is left as it was; put the files back, or "
            f"name their new place with `documents`; {_HOW_TO_EMPTY}"
        )


def _holds_files(folder: Path) -> bool:
    return folder.is_dir() and any(files_under(folder))


def _read_files(
    files: dict[str, ListedFile], old_records: dict[str, FileRecord]
) -> dict[str, _ReadFile]:
    """The files that can be read, by their real paths. The others are reported."""
    read_files = {}
    taken_sources = {record.source for record in old_records.values()}
    skipped = _SkippedFiles()
    with Progress("reading", len(files), "files") as progress:
        for real_path, file in files.items():
            progress.advance(1)
            if not is_document(file.path) or not file.path.is_file():
                skipped.add_unsupported(file.path)
                continue
            old_record = old_records.get(real_path)
            if old_record:
                source = old_record.source
            elif file.shown in taken_sources:  # the same relative path, typed in another folder
                source = real_path
            else:
                source = file.shown
            try:
                read_files[real_path] = _read_file(file, source, old_record)
            except (GlyphError, OSError) as error:
                skipped.add_failed(file.path, error)
                continue
            taken_sources.add(source)
            if read_files[real_path].documents == []:
                skipped.add_empty()
    skipped.report()
    return read_files


def _read_file(file: ListedFile, source: str, old_record: FileRecord | None) -> _ReadFile:
    """No passages are read if its bytes and its encoding are as they were."""
    encoding = file.followed.encoding
    if old_record and old_record.encoding != encoding:
        old_record = None

    stamp = file_stamp(file.path)
    if old_record and old_record.stamp == stamp:
        return _ReadFile(old_record, documents=None)
    digest = file_digest(file.path)
    if old_record and old_record.digest == digest:
        return _ReadFile(old_record._replace(stamp=stamp), documents=None)

    passages = read_document(file.path, encoding, file.followed.skip_bad_bytes)
    record = FileRecord(
        source=source, stamp=stamp, digest=digest, passage_count=len(passages), encoding=encoding
    )
    documents = [
        IndexedDocument(
            id, passage.text, metadata={"source": source, **passage.place}, context=passage.context
        )
        for id, passage in zip(record.ids(), passages, strict=True)
    ]
    return _ReadFile(record, documents)


class _SkippedFiles:
    """The files that gave nothing, to be counted in one line."""

    def __init__(self) -> None:
        self._kinds = Counter[str]()
        self._advice = ""

    def add_unsupported(self, path: Path) -> None:
        self._kinds[plain_suffix(path) or "with no suffix"] += 1

    def add_empty(self) -> None:
        self._kinds["with no text"] += 1

    def add_failed(self, path: Path, error: Exception) -> None:
        if isinstance(error, NeedsExtraError):
            self.add_unsupported(path)
            self._advice = f"; {error}"
            return
        self._kinds["unreadable"] += 1
        if self._kinds["unreadable"] <= _MOST_UNREADABLE_FILES_NAMED:
            logger.warning("%s", error)

    def report(self) -> None:
        total = self._kinds.total()
        if not total:
            return
        commonest = self._kinds.most_common(_MOST_SKIPPED_KINDS_NAMED)
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in commonest)
        files = "file" if total == 1 else "files"
        logger.warning("skipped %s %s: %s%s", f"{total:,}", files, kinds, self._advice)
