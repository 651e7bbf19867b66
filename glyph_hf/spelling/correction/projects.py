"""A project's accepted phrases and excluded files, and which of its files are proofread."""

import os
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from glyph_hf.io.documents import MARKDOWN_SUFFIXES, TEXT_SUFFIXES
from glyph_hf.io.exclusions import INSTALLED_PACKAGES, Exclusions
from glyph_hf.io.file_patterns import matching_paths
from glyph_hf.io.text_files import open_text
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.language.symbols import symbol_by_symbol
from glyph_hf.support.folders import files_under
from glyph_hf.support.progress import logger

from .edits import Edit

SETTINGS_FILE = ".proofread.toml"
_KEYS = ("accept", "exclude")
_KINDS_NAMED = 5  # in the message about files of other kinds


class Project:
    def __init__(
        self, folder: Path, accept: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> None:
        self._folder = folder
        self._accepted = [symbol_by_symbol(phrase.strip()) for phrase in accept if phrase.strip()]
        self._longest = max(map(len, self._accepted), default=0)
        self._exclusions = Exclusions(exclude)

    @classmethod
    def read(cls, path: Path) -> "Project":
        try:
            with open_text(path) as file:
                settings = tomllib.loads(file.read())
        except tomllib.TOMLDecodeError as error:
            raise GlyphError(f'{path} is not TOML ({error}); write accept = ["a phrase"]') from None
        lists = {}
        for key, value in settings.items():
            if key.lower() not in _KEYS:
                raise GlyphError(f"{path} has the key {key!r}; its keys are {' and '.join(_KEYS)}")
            values = value if isinstance(value, list) else [value]
            if not all(isinstance(item, str) for item in values):
                raise GlyphError(f"{path}: {key} takes a list of strings in quotes")
            lists[key.lower()] = values
        return cls(path.parent, **lists)

    def excludes(self, path: Path) -> bool:
        return self._exclusions.cover(path, self._folder)

    def accepts(self, text: str, edit: Edit) -> bool:
        """Whether the edit would change an accepted phrase, in either script, or add to one."""
        first = max(edit.start - self._longest, 0)
        nearby = symbol_by_symbol(text[first : edit.end + self._longest])
        margin = 1 if edit.original else 0  # so that a phrase that only touches it does not count
        for phrase in self._accepted:
            earliest = max(edit.start - first - len(phrase) + margin, 0)
            if phrase in nearby[earliest : edit.end - first + len(phrase) - margin]:
                return True
        return False


class Projects:
    """Finds each file's project: the nearest folder above it that has the settings file."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, Project] = {}

    def of(self, path: Path) -> Project:
        folder = Path(os.path.abspath(path)).parent
        if folder not in self._by_folder:
            if (folder / SETTINGS_FILE).is_file():
                self._by_folder[folder] = Project.read(folder / SETTINGS_FILE)
            else:
                self._by_folder[folder] = self.of(folder) if folder.name else Project(folder)
        return self._by_folder[folder]


def prose_files(
    paths: Sequence[str | Path], exclude: Sequence[str], projects: Projects
) -> dict[Path, bool]:
    """Each file once, and whether it was named. In a folder, only Markdown and text count."""
    exclusions = Exclusions(exclude)
    by_real_path: dict[Path, tuple[Path, bool]] = {}
    other_kinds = Counter[str]()
    has_excluded = False
    for root in (match for pattern in paths for match in _matches(pattern)):

        def is_excluded(path: Path, root: Path = root) -> bool:
            nonlocal has_excluded
            by_glob = exclusions.cover_in_walk(path, [root])
            is_left_out = by_glob or projects.of(path).excludes(path)
            has_excluded |= is_left_out
            return is_left_out or (path != root and path.name in INSTALLED_PACKAGES)

        for file in files_under(root, is_excluded):
            if file == root or file.suffix.lower() in (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES):
                by_real_path.setdefault(file.resolve(), (file, file == root))
            else:
                other_kinds[file.suffix.lower() or "no suffix"] += 1

    if not by_real_path and not has_excluded:
        raise GlyphError("there is no Markdown or text file there; name any other file itself")
    if other_kinds:
        kinds = ", ".join(kind for kind, _ in other_kinds.most_common(_KINDS_NAMED))
        logger.info("files of other kinds left out: %s (%s)", f"{other_kinds.total():,}", kinds)
    return dict(by_real_path.values())


def _matches(pattern: str | Path) -> list[Path]:
    matches = matching_paths(pattern)
    if not matches:
        raise GlyphError(
            f"no file is at {pattern!s:.200}; check the path, or use correct for a text"
        )
    return matches
