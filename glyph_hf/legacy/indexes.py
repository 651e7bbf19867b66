"""The JSON files of a search index of any format, in today's form.

Format 1 has no checksums, no metadata and no followed files. Its tensors lack the passages' words
and have other terms for numbers, so its texts must be indexed again.

Format 2 has other terms for numbers and names, so BM25's data must be made again. Its files were
cut into passages by other rules, so the next sync must read them all. It has one encoding for all
of them, and knows them only by where they were.
"""

import glob
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glyph_hf.io.text_files import codec_name
from glyph_hf.support.progress import logger

_Json = dict[str, Any]

_MISSING_FROM_MANIFEST_1: _Json = {
    "segments": None,  # none can be used, so the texts are indexed as they are opened
    "encoder": False,
    "checksums": {},
    "checksum": None,
}
_RELEASES = {1: "0.2.0", 2: "0.3.0"}
_FILES_LOOKED_FOR = 20  # enough to recognise a copy of a project, and quick for a large one


@dataclass(frozen=True)
class IndexUpgrade:
    """Each method takes one file as it was stored, and returns it as it would be stored today."""

    version: int
    folder: Path

    @property
    def has_current_terms(self) -> bool:
        return self.version not in _RELEASES

    def manifest(self, stored: _Json) -> _Json:
        if self.version > 1:
            return stored
        return _MISSING_FROM_MANIFEST_1 | stored

    def documents(self, stored: _Json) -> _Json:
        if not self.has_current_terms:
            logger.info(
                "%s is from %s, so it is indexed again each time that it is opened; to bring it "
                "up to date, run: glyph-hf index --sync --output-dir %s",
                self.folder,
                _RELEASES[self.version],
                shlex.quote(str(self.folder)),
            )
        if self.version > 1:
            return stored
        count = len(stored["ids"])
        return stored | {"metadata": [None] * count, "contexts": [""] * count}

    def sources(self, stored: _Json) -> _Json:
        if self.version > 2:
            return stored
        return _sources_of_format_2(stored, self.folder)


def _sources_of_format_2(stored: _Json, index: Path) -> _Json:
    encoding = codec_name(stored["encoding"])
    files = {}
    shown_paths = {}  # of the files, by their real paths
    for real_path, (shown, _, _, passage_count) in stored["files"].items():
        # With no stamp and no digest, a file counts as changed.
        files[os.path.abspath(real_path)] = [shown, "", "", passage_count, encoding]
        shown_paths[os.path.abspath(real_path)] = shown

    followed = []
    doubt = ""
    for pattern, typed_in, is_folder in stored["roots"]:
        base = os.path.abspath(typed_in)
        place = Path(os.path.abspath(base / Path(pattern).expanduser()))
        is_glob = glob.has_magic(pattern) and not Path(base, pattern).exists()
        held = _files_held(place, is_glob, shown_paths)
        followed.append(
            {
                "pattern": pattern,
                "base": base,
                "is_file": not is_folder and not is_glob,
                "encoding": encoding,
                "skip_bad_bytes": stored["skip_bad_bytes"],
                "had_documents": bool(held),
                "moves_with_index": None,
            }
        )
        is_relative = not Path(pattern).expanduser().is_absolute()
        copy = _copy_around(index.resolve(), base, held) if is_relative else None
        if copy:
            doubt = (
                f"{index} follows {place}, but may have been copied along with "
                f"{copy / pattern}; name the one to follow with `documents`"
            )
    return {"followed": followed, "files": files, "doubt": doubt, "exclude": [], "unread": []}


def _files_held(place: Path, is_glob: bool, shown_paths: dict[str, str]) -> list[str]:
    """The files that came from one followed path, as hits show them."""
    real_place = place.resolve()
    held = [shown for path, shown in shown_paths.items() if Path(path).is_relative_to(real_place)]
    if is_glob and not held:  # which files a glob matched was not stored, so any may be its own
        return list(shown_paths.values())
    return held


def _copy_around(index: Path, base: str, shown_paths: list[str]) -> Path | None:
    """A folder around the index, other than `base`, that has files of the same names."""
    if index.is_relative_to(base):
        return None
    for folder in index.parents:
        for shown in shown_paths[:_FILES_LOOKED_FOR]:
            twin = folder / shown
            if twin.is_file() and twin.resolve() != Path(base, shown).resolve():
                return folder
    return None
