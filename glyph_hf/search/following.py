"""Making an index of files, and bringing a saved one up to date with them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Paths
from glyph_hf.support.progress import logger
from glyph_hf.vectors.loading import ModelName

from .file_changes import Changes, find_changes, first_changes
from .loading import load_sources, needs_indexing
from .open_index import OpenIndex
from .source_files import SourceFiles


def index_of_files(
    paths: Paths,
    *,
    encoding: str | None,
    skip_bad_bytes: bool = False,
    exclude: Sequence[str],
    model: ModelName | None,
    encoder: Any,
) -> OpenIndex:
    """A new index that follows `paths`."""
    sources = SourceFiles().following(paths, encoding, skip_bad_bytes)
    changes = first_changes(sources.excluding(exclude))
    _report(changes)
    index = OpenIndex.empty(model, encoder)
    index.apply(changes)
    return index


def synced_index(
    folder: Path,
    paths: Paths,
    *,
    encoding: str | None,
    skip_bad_bytes: bool,
    exclude: Sequence[str],
    append: bool,
    allow_empty: bool,
) -> OpenIndex | None:
    """The index in `folder`, up to date with its files, or None if there is nothing to save.

    It follows `paths` in place of its own, or with `append` beside them. Opening a large index is
    slow, so that is done only once a change has been found.
    """
    saved_sources = load_sources(folder)
    if saved_sources is None and not paths:
        if needs_indexing(folder):
            return OpenIndex.load(folder)
        raise GlyphError(f"{folder} follows no files; name them with `documents`")

    sources = (saved_sources or SourceFiles()).following(paths, encoding, skip_bad_bytes, append)
    changes = find_changes(sources.excluding(exclude), allow_empty)
    _report(changes)
    if saved_sources and not _has_news(changes, saved_sources) and not needs_indexing(folder):
        return None
    index = OpenIndex.load(folder)
    index.apply(changes)
    return index


def _has_news(changes: Changes, saved: SourceFiles) -> bool:
    is_read_alike = changes.sources.follows_the_same_as(saved)
    return (
        any(changes.counts.values()) or not is_read_alike or changes.sources.unread != saved.unread
    )


def _report(changes: Changes) -> None:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in changes.counts.items())
    logger.info("files: %s", counts)
