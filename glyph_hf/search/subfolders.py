"""`folder`: which of an index's files lie in a folder, however that is typed."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .source_files import SourceFiles


def sources_in(folders: Sequence[Path], sources: Collection[str], files: SourceFiles) -> list[str]:
    """Those of the documents' `sources` that are in any of the folders."""
    found: set[str] = set()
    for folder in folders:
        in_folder = _sources_in(folder.expanduser(), sources, files)
        if not in_folder:
            example = next(iter(sources), "")
            advice = f"its files have paths such as {example}" if example else "it has no files"
            raise GlyphError(f"`folder` names {folder}, where the index has no file; {advice}")
        found |= in_folder
    return list(found)


def _sources_in(folder: Path, sources: Collection[str], files: SourceFiles) -> set[str]:
    """It may be typed as hits show it, from a folder that was indexed, or from the current one."""
    as_shown = [folder, *(Path(path.pattern).expanduser() / folder for path in files.followed)]
    starts = tuple(f"{path.as_posix()}/" for path in as_shown)
    found = {source for source in sources if f"{source}/".startswith(starts)}

    real_start = os.path.join(os.path.realpath(folder), "")
    for path, record in files.files.items():
        if f"{path}{os.sep}".startswith(real_start):
            found.add(record.source)
    return found
