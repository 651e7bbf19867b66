"""The files that a user names by paths, folders and globs."""

import glob
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.support.folders import files_under, is_clutter

from .text_files import plain_suffix

_FILES_NAMED = 4  # in a description


def matching_paths(pattern: str | Path, base: Path = Path()) -> list[Path]:
    """The file or folder of that name in `base`, or else those that it matches as a glob."""
    literal = Path(pattern).expanduser()
    if os.path.exists(base / literal):
        return [base / literal]
    names = glob.glob(str(literal), root_dir=base, recursive=True)
    return [base / name for name in sorted(names)]


def expand(patterns: Sequence[str | Path]) -> list[Path]:
    """The files that paths, folders and globs name, each once. Hidden files are left out."""
    by_real_path: dict[Path, Path] = {}
    for pattern in patterns:
        matches = matching_paths(pattern)
        if len(patterns) > 1 and matches and all(map(is_clutter, matches)):
            continue  # the shell found it for a *
        files = [file for match in matches for file in files_under(match)]
        if not files:
            raise _no_file(pattern)
        for file in files:
            if not file.is_file():
                raise GlyphError(f"{file} is not a regular file; save the text to one first")
            by_real_path.setdefault(file.resolve(), file)
    return list(by_real_path.values())


def _no_file(pattern: str | Path) -> GlyphError:
    message = f"no file is at {pattern!s:.200}; check the path"
    if HAN_CHARACTER.search(str(pattern)):
        message += ", or in Python pass the text itself as `texts`"
    return GlyphError(message)


def digest_files(files: Sequence[Path], *settings: object) -> str:
    """A hash of the files' contents and formats, and of the settings that they are read with."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
        digest.update((plain_suffix(path) + path.suffix).encode())
    return digest.hexdigest()


def describe(files: Sequence[Path]) -> str:
    names = ", ".join(file.name for file in files[:_FILES_NAMED])
    if len(files) > _FILES_NAMED:
        names += f" and {len(files) - _FILES_NAMED} more files"
    return names
