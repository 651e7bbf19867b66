"""Proofreading files: reading them together, and saying where each edit is."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from glyph_hf.io.documents import MARKDOWN_SUFFIXES
from glyph_hf.io.splicing import Splicer, can_encode
from glyph_hf.io.text_files import (
    WrongEncodingError,
    available_lines,
    check_not_misread,
    checked_encoding,
    looks_like_utf_16,
    refuse_archive,
    wrong_encoding,
)
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import Progress, logger
from glyph_hf.support.writing import writing

from .edits import Edit
from .projects import Projects, prose_files
from .proofreading import MOST_CHARACTERS_TOGETHER, Folder, Proofreader
from .prose import Piece

_LARGEST_FILE = 100_000_000  # bytes
_LINE_END = re.compile(r"\r\n?|\n")


class Finding(NamedTuple):
    """A likely error in a file.

    Attributes:
        path: The file, under the path that was given.
        line: Its line, from 1.
        column: Where it starts in that line, in characters from 1.
        original: What is written there. It is empty where a character is missing.
        replacement: What was meant. It is empty where one is too many.
        confidence: The chance that this change is right, from 0 to 1.
    """

    path: str
    line: int
    column: int
    original: str
    replacement: str
    confidence: float


@dataclass
class ProofreadFile:
    path: Path
    encoding: str
    content: bytes
    text: str
    edits: list[Edit] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, encoding: str) -> "ProofreadFile":
        refuse_archive(path)
        if not path.is_file():
            raise GlyphError(f"{path} is not a regular file; save the text to one first")
        if path.stat().st_size > _LARGEST_FILE:
            raise GlyphError(f"{path} has over {_LARGEST_FILE:,} bytes; split it, or `exclude` it")
        check_not_misread(path, encoding)
        content = path.read_bytes()
        text = "".join(available_lines(io.BytesIO(content), encoding, verbatim=True, name=path))
        if looks_like_utf_16(text):
            raise wrong_encoding(path, encoding, " (it holds zero bytes)")
        return cls(path, encoding, content, text)

    def findings(self) -> Iterator[Finding]:
        first = 1 if self.text.startswith("\ufeff") else 0
        line_starts = [first, *(match.end() for match in _LINE_END.finditer(self.text))]
        for start, _, original, replacement, confidence in self.edits:
            line = bisect_right(line_starts, start)
            column = 1 + start - line_starts[line - 1]
            yield Finding(str(self.path), line, column, original, replacement, confidence)

    def mended(self) -> bytes:
        splicer = Splicer(io.BytesIO(self.content), self.encoding)
        splicer.read1(len(self.content))
        return splicer.changed(self.text, (edit.change for edit in self.edits))

    def write(self) -> None:
        if self.path.read_bytes() != self.content:
            raise GlyphError(f"{self.path} changed while it was being read; run this again")
        if not os.access(self.path, os.W_OK):
            raise GlyphError(f"{self.path} is read-only; allow writing to it, or `exclude` it")
        with writing(self.path) as draft:
            draft.write_bytes(self.mended())


def proofread_files(
    reader: Proofreader, paths: Sequence[str | Path], exclude: Sequence[str], encoding: str
) -> list[ProofreadFile]:
    """Those that have findings."""
    checked_encoding(encoding)
    projects = Projects()
    with_findings = []
    file_count = 0
    for files in _volumes(prose_files(paths, exclude, projects), encoding):
        edits = reader.edits(_pieces(reader, files), len(files), Folder(), shows_progress=True)
        for file, of_file in zip(files, edits, strict=True):
            project = projects.of(file.path)
            file.edits = [
                edit
                for edit in of_file
                if can_encode(edit.replacement, encoding) and not project.accepts(file.text, edit)
            ]
        with_findings += [file for file in files if file.edits]
        file_count += len(files)
    count = sum(len(file.edits) for file in with_findings)
    logger.info("files read: %s; findings: %s", f"{file_count:,}", f"{count:,}")
    return with_findings


def _volumes(paths: dict[Path, bool], encoding: str) -> Iterator[list[ProofreadFile]]:
    """The files in groups that fit in memory. A misread one stops the run only if it was named."""
    volume = []
    length = 0
    misread = []
    for path, is_named in paths.items():
        try:
            volume.append(ProofreadFile.read(path, encoding))
        except WrongEncodingError as error:
            misread.append(error)
            if is_named or len(misread) == len(paths):
                raise
            logger.warning("skipped: %s", error)
            continue
        length += len(volume[-1].text)
        if length >= MOST_CHARACTERS_TOGETHER:
            yield volume
            volume = []
            length = 0
    yield volume


def _pieces(reader: Proofreader, files: list[ProofreadFile]) -> Iterator[Piece]:
    with Progress("reading", len(files), "files", only_if_long=True) as progress:
        for number, file in enumerate(files):
            is_markdown = file.path.suffix.lower() in MARKDOWN_SUFFIXES
            yield from reader.prose(is_markdown).pieces(file.text, number)
            progress.advance(1)
