"""What a folder holds: the files to read, and those that writing it again would remove."""

import os
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from glyph_hf.models.errors import GlyphError

INDEX_TENSORS = "index.safetensors"  # the file by which an index's folder is known
# File managers make these again when they are lost. In lower case, as Windows ignores case.
_VIEW_SETTINGS = {".ds_store", "desktop.ini", "ehthumbs.db", "thumbs.db", "icon\r"}
_SYSTEM_FOLDERS = {"$recycle.bin", "__macosx", "@eadir", "lost+found", "system volume information"}
_OFFICE_LOCK = "~$"  # starts the name of the file that marks a document as open


def is_clutter(path: Path) -> bool:
    """Whether the system or an office program put it there, and not the user."""
    name = path.name.lower()
    return name in _VIEW_SETTINGS or name in _SYSTEM_FOLDERS or name.startswith(_OFFICE_LOCK)


def files_under(
    path: Path, is_excluded: Callable[[Path], bool] = lambda _: False
) -> Iterator[Path]:
    """The file itself, or a folder's files in order: no clutter, hidden file or search index."""
    walked: set[str] = set()  # so that a link to a parent is not followed for ever

    def walk(place: Path) -> Iterator[Path]:
        if is_clutter(place) or is_excluded(place):
            return
        if not place.is_dir():
            yield place
            return
        real = os.path.realpath(place)
        if real in walked or (place / INDEX_TENSORS).exists():
            return
        walked.add(real)
        for child in sorted(place.iterdir()):
            if not child.name.startswith("."):
                yield from walk(child)

    return walk(path)


def held_files(folder: Path) -> Iterator[str]:
    """The relative path of every file and link, at any depth, that its owner could miss."""
    for child in sorted(folder.iterdir()):
        if child.name == "__pycache__" or child.name.lower() in _VIEW_SETTINGS:
            continue
        if child.is_dir() and not child.is_symlink():
            yield from (f"{child.name}/{name}" for name in held_files(child))
        else:
            yield child.name


def is_among(name: str, patterns: Collection[str]) -> bool:
    """Whether one of the patterns is that name, or matches it as a glob."""
    return name in patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


def check_replaceable(folder: Path, own: Collection[str], kind: str, overwrite: bool) -> None:
    """Refuse to write `folder` if that would remove a file that no pattern in `own` matches."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise GlyphError(f"{folder} is a file; choose a folder")
    for name in held_files(folder):
        if not overwrite:
            advice = "choose another folder, or pass `overwrite=True`"
            raise GlyphError(f"{folder} is not empty; {advice}")
        if not is_among(name, own):
            advice = "move it, or choose another folder"
            raise GlyphError(f"{folder} holds {name}, which is not part of {kind}; {advice}")
