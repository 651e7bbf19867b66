"""The followed files of an index of format 2, in today's form."""

import glob
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from glyph_hf.io.text_files import codec_name
from glyph_hf.search.followed_paths import FollowedPath
from glyph_hf.search.source_files import FileRecord, SourceFiles

_FILES_LOOKED_FOR = 20


def sources_of_format_2(stored: dict[str, Any], index: Path) -> SourceFiles:
    """It has one encoding for all its paths, and knows them only by where they were."""
    encoding = codec_name(stored["encoding"])
    files = {
        os.path.abspath(real): FileRecord(source, stamp, digest, passages, encoding)
        for real, (source, stamp, digest, passages) in stored["files"].items()
    }
    followed, doubt = [], ""
    for pattern, base, is_folder in stored["roots"]:
        is_glob = glob.has_magic(pattern) and not Path(base, pattern).exists()
        is_file = not (is_folder or is_glob)
        path = FollowedPath(
            pattern, os.path.abspath(base), is_file, encoding, stored["skip_bad_bytes"]
        )
        real = path.place.resolve()
        held = [record for file, record in files.items() if Path(file).is_relative_to(real)]
        held = held or ([*files.values()] if is_glob else [])
        followed.append(replace(path, had_documents=bool(held)))
        if copy := _copy_beside(index.resolve(), path, held):
            doubt = (
                f"{index} follows {path.place}, but may have been copied along with "
                f"{copy / pattern}; name the one to follow with `documents`"
            )
    return SourceFiles(tuple(followed), files, doubt)


def _copy_beside(index: Path, path: FollowedPath, held: list[FileRecord]) -> Path | None:
    """A folder around the index, other than the path's own, that has files of the same names."""
    if not path.is_relative or index.is_relative_to(path.base):
        return None
    for folder in index.parents:
        for record in held[:_FILES_LOOKED_FOR]:
            twin = folder / record.source
            if twin.is_file() and twin.resolve() != Path(path.base, record.source).resolve():
                return folder
    return None
