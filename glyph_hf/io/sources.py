"""A corpus as a stream of text: from files of any supported format, or from a dataset."""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.support.folders import files_under, is_clutter
from glyph_hf.support.progress import logger

from .rows import (
    DELIMITED_SUFFIXES,
    JSON_SUFFIXES,
    Layout,
    Row,
    parquet_rows,
    read_rows,
    twice_named,
)
from .text_files import (
    SKIP,
    SKIPPING_ADVICE,
    SkippedBytes,
    check_not_misread,
    looks_like_utf_16,
    open_text,
    plain_suffix,
    refuse_archive,
    wrong_encoding,
)
from .wikipedia import extracted_pages

_BLOCK = 1 << 18
_ROWS_WITHOUT_COLUMN = 10_000
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_ROWS_ABOVE_HEADER = 20
EMPTY_ROWS = "rows with null, empty or numeric text"
Record = Mapping[str, Any]


class Document(NamedTuple):
    """A row's or a line's text, with the whole row, and its file and line if it is from one."""

    text: str
    row: Record
    path: Path | None = None
    line: int = 0


@dataclass
class Source:
    """`texts` yields blocks that join to the corpus, with a newline after each paragraph."""

    name: str
    texts: Callable[[], Iterator[str]]
    # Names the content, so that a cache is never stale.
    fingerprint: Callable[[], str]
    documents: Callable[[], Iterator[Document]]  # the same text, by row or line
    # Filled in while reading: what was left out, and how much of it.
    skipped: dict[str, int] = field(default_factory=dict)
    segmented: bool = False  # it came as word lists
    reported: bool = False  # what was skipped has been logged
    any_text: bool = False  # the user insists, even if it does not look like Chinese


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, amount in skipped.items():
        logger.warning("skipped %s: %s", reason, f"{amount:,}")


def expand(patterns: Sequence[str | Path]) -> list[Path]:
    """The files that paths, folders and globs name, each once. Hidden files are left out."""
    files: dict[Path, Path] = {}
    for pattern in patterns:
        matches = matching(pattern)
        if patterns[1:] and matches and all(map(is_clutter, matches)):
            continue  # the shell found it for a *
        found = [file for match in matches for file in files_under(match)]
        if not found:
            is_text = HAN_CHARACTER.search(str(pattern))
            advice = ", or in Python pass the text itself as `texts`" if is_text else ""
            raise GlyphError(f"no file is at {pattern!s:.200}; check the path" + advice)
        for file in found:
            if not file.is_file():
                raise GlyphError(f"{file} is not a regular file; save the text to one first")
            files.setdefault(file.resolve(), file)
    return list(files.values())


def matching(pattern: str | Path, base: Path = Path()) -> list[Path]:
    """The file or folder of that name in `base`, or else those that it matches as a glob."""
    literal = Path(pattern).expanduser()
    if os.path.exists(base / literal):
        return [base / literal]
    return [base / name for name in sorted(glob.glob(str(literal), root_dir=base, recursive=True))]


def digest_files(files: Sequence[Path], *settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
        digest.update((plain_suffix(path) + path.suffix).encode())
    return digest.hexdigest()


def describe(files: Sequence[Path]) -> str:
    more = f" and {len(files) - 4} more files" if len(files) > 4 else ""
    return ", ".join(file.name for file in files[:4]) + more


def find_column(names: Iterable[str], column: str) -> str | None:
    """The name as it is spelt among `names`, whatever its letter case."""
    found = [name for name in names if name.strip().casefold() == column.casefold()]
    return column if column in found else next(iter(found), None)


def no_column(
    origin: object, column: str, names: Iterable[str], option: str = "text_column"
) -> GlyphError:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:30])
    return GlyphError(f"{origin} has no column {column!r}; pass `{option}` with one of {listed}")


def column_texts(
    rows: Iterable[Record], columns: Sequence[str], origin: object, skipped: dict[str, int]
) -> Iterator[str]:
    return (
        found.text + "\n" for found in column_documents(enumerate(rows), columns, origin, skipped)
    )


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """Without their endings. The last block must end a line."""
    waiting: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        for line in lines:
            yield "".join([*waiting, line])
            waiting = []
        waiting.append(rest)


def column_documents(
    rows: Iterable[tuple[int, Record]],
    columns: Sequence[str],
    origin: object,
    skipped: dict[str, int],
) -> Iterator[Document]:
    """The text of each numbered row, with a line for each column. Rows without any are counted."""
    missing, seen = dict.fromkeys(columns), dict[str, None]()
    path = origin if isinstance(origin, Path) else None
    for number, (line, row) in enumerate(rows):
        if missing:
            if number >= _ROWS_WITHOUT_COLUMN:
                break
            seen |= dict.fromkeys(row)
            missing = {c: None for c in missing if c not in row and not find_column(row, c)}
        cells = [_cell_text(row, column) for column in columns]
        text = "\n".join(filter(None, map(str.strip, cells))) if cells[1:] else cells[0]
        if text.strip() and not _NUMBER.fullmatch(text.strip()):
            yield Document(text, row, path, line)
        else:
            skipped[EMPTY_ROWS] = skipped.get(EMPTY_ROWS, 0) + 1
    if seen and missing:
        raise no_column(origin, next(iter(missing)), seen)


def _cell_text(row: Record, column: str) -> str:
    cell = row.get(column if column in row else find_column(row, column) or "")
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return " ".join(cell)  # a column of tokens or sentences
    is_number = type(cell) in (int, float) and _NUMBER.fullmatch(str(cell))
    return str(cell) if isinstance(cell, str) or is_number else ""


@dataclass
class FileReader:
    """Reads text, JSON, CSV and parquet by suffix, and WikiExtractor's output."""

    columns: Sequence[str] = ("text",)
    encoding: str = "utf-8"
    skip_bad_bytes: bool = False
    any_text: bool = False  # the user insists, even if a file does not look like Chinese
    id_column: str | None = None
    skipped: dict[str, int] = field(default_factory=dict)

    def source(self, patterns: Sequence[str | Path]) -> Source:
        files = expand(patterns)
        for path in files:  # a wrong encoding or column is found before the long work
            if not (self.any_text or plain_suffix(path) == ".parquet"):
                refuse_archive(path)
                check_not_misread(path, self.encoding, ". If it is right, pass `any_text=True`")
            next(replace(self, skipped={}).read(path), None)
        settings = (*self.columns, self.encoding, self.skip_bad_bytes)
        return Source(
            describe(files),
            lambda: self.read_all(files),
            lambda: digest_files(files, *settings),
            lambda: self.documents(files),
            self.skipped,
        )

    def read_all(self, files: Sequence[Path]) -> Iterator[str]:
        self.skipped.clear()  # a job may read its corpus more than once
        before = SkippedBytes.total
        for path in files:
            empty = True
            for text in self.read(path):
                empty = empty and not text.strip()
                yield text
            if empty and len(files) == 1:
                raise GlyphError(f"{path} is empty: it holds no text")
            if empty:
                self.skipped["empty files"] = self.skipped.get("empty files", 0) + 1
        if SkippedBytes.total > before:
            self.skipped["undecodable bytes"] = SkippedBytes.total - before

    def documents(self, files: Sequence[Path]) -> Iterator[Document]:
        before = SkippedBytes.total
        for path in files:
            if (rows := self.rows(path, whole=True)) is not None:
                yield from column_documents(rows, self.columns, path, self.skipped)
            else:
                lines = enumerate(map(str.strip, lines_of(self._plain(path))), 1)
                yield from (Document(text, {}, path, line) for line, text in lines if text)
        if SkippedBytes.total > before:
            self.skipped["undecodable bytes"] = SkippedBytes.total - before

    def read(self, path: Path) -> Iterator[str]:
        rows = self.rows(path, whole=False)
        if rows is None:
            return self._plain(path)
        return column_texts((row for _, row in rows), self.columns, path, self.skipped)

    def rows(self, path: Path, whole: bool) -> Iterator[tuple[int, Record]] | None:
        """With their lines; None for plain text. Without `whole`, only the text has to be read."""
        refuse_archive(path)
        suffix, decoding = plain_suffix(path), (self.encoding, self.skip_bad_bytes)
        if suffix == ".parquet":
            rows = parquet_rows(path, list if whole else self._text_columns_of)
            return ((row.line, self._record(row, path)) for row in rows)
        if suffix not in (*JSON_SUFFIXES, *DELIMITED_SUFFIXES):
            with open_text(path, self.encoding, "replace") as file:
                start = file.read(16).lstrip()
            # WikiExtractor's files have no suffix, and start in one of two ways.
            if start.startswith('<doc id="'):
                pages = extracted_pages(path, *decoding)
                return enumerate(({"id": id, self.columns[0]: text} for id, text in pages), 1)
            if not start.startswith('{"id": "'):
                return None
        rows = read_rows(path, Layout(self._header, arrays_are_rows=False), *decoding)
        return ((row.line, self._record(row, path)) for row in rows)

    def _text_columns_of(self, names: list[str]) -> list[str]:
        found = [name for column in self.columns if (name := find_column(names, column))]
        return found if len(found) == len(self.columns) else names

    def _header(self, rows: Sequence[list[str]]) -> int | None:
        """The first row that names the column of text, under any title."""
        top = enumerate(rows[:_ROWS_ABOVE_HEADER])
        return next((at for at, cells in top if find_column(cells, self.columns[0])), None)

    def _record(self, row: Row, path: Path) -> Record:
        if row.names is not None:
            record = dict(zip(row.names, row.cells, strict=True))
            if len(record) == len(row.cells):
                return record
            return dict(zip(self._told_apart(row.names, path), row.cells, strict=True))
        if plain_suffix(path) in DELIMITED_SUFFIXES:
            first = islice(read_rows(path, Layout(self._header), self.encoding, True), 3)
            widest = max(first, key=lambda row: len(row.cells))
            raise no_column(path, self.columns[0], widest.cells)
        return {self.columns[0]: row.cells if row.cells[1:] else next(iter(row.cells), None)}

    def _told_apart(self, names: Sequence[str], path: Path) -> list[str]:
        """A column with an earlier one's name gets its number, unless it is to be read."""
        wanted = {name.casefold() for name in [*self.columns, self.id_column] if name}
        distinct: dict[str, None] = {}
        for number, name in enumerate(names, 1):
            if name in distinct and name.casefold() in wanted:
                raise twice_named(path, name)
            while name in distinct:
                name = f"{name} {number}".strip()
            distinct[name] = None
        return list(distinct)

    def _plain(self, path: Path) -> Iterator[str]:
        errors = SKIP if self.skip_bad_bytes else "strict"
        with open_text(path, self.encoding, errors, SKIPPING_ADVICE) as file:
            while block := file.read(_BLOCK):
                if looks_like_utf_16(block):
                    raise wrong_encoding(path, self.encoding, " (it holds zero bytes)")
                yield block
        yield "\n"
