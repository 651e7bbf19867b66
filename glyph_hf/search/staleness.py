"""A quick look at whether an index's files have changed. It gives up sooner than delay a search."""

import os
import time
from collections.abc import Iterator

from glyph_hf.io.documents import is_document
from glyph_hf.io.exclusions import Exclusions

from .source_files import FileRecord, SourceFiles, file_digest, file_stamp

TIME_LIMIT = 0.05  # seconds
_LARGEST_DIGESTED = 10_000_000  # bytes


def a_changed_file(sources: SourceFiles) -> str | None:
    """One that is new, changed or deleted, as hits show it, if one is found in time."""
    deadline = time.monotonic() + TIME_LIMIT
    try:
        for source, has_changed in _looks(sources):
            if has_changed:
                return source
            if time.monotonic() > deadline:
                break
    except OSError:  # whoever searches may have no right to read the files
        pass
    return None


def _looks(sources: SourceFiles) -> Iterator[tuple[str, bool]]:
    """Files, each with whether it has changed. The quicker looks come first."""
    # An index is often sent somewhere without its files.
    are_here = any(map(os.path.exists, sources.files))
    # One from before 0.4 has no stamps, and was reported as it was opened.
    if sources.doubt or not are_here or not any(record.stamp for record in sources.files.values()):
        return
    touched = {}
    for path, record in sources.files.items():
        is_deleted = not os.path.exists(path)
        yield record.source, is_deleted
        if record.stamp not in ("", file_stamp(path)):
            touched[path] = record
    for path, record in touched.items():
        yield record.source, _has_other_bytes(path, record)

    known = {record.source for record in sources.files.values()}.union(sources.unread)
    exclusions = Exclusions(sources.exclude)
    for followed in sources.followed:
        for file in followed.files(exclusions):
            is_unknown = file.shown not in known and is_document(file.path)
            yield file.shown, is_unknown and os.path.realpath(file.path) not in sources.files


def _has_other_bytes(path: str, record: FileRecord) -> bool:
    """A copy or a checkout changes only the times."""
    size = os.path.getsize(path)
    if not record.stamp.startswith(f"{size} "):
        return True
    return size <= _LARGEST_DIGESTED and file_digest(path) != record.digest
