"""A corpus as a stream of text: from files of any supported format, or from a dataset."""

import csv
import glob
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.progress import logger

from .columns import guess_separator, split_cells
from .text_files import (
    MAX_RECORD,
    SKIP,
    SkippedBytes,
    bounded_lines,
    open_text,
    plain_suffix,
    wrong_encoding,
)

_BLOCK = 1 << 18
_ROWS_ABOVE_HEADER = 20
_ROWS_WITHOUT_COLUMN = 10_000
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xlsx", ".docx", ".pdf")


@dataclass
class Source:
    """`texts` yields blocks that join to the corpus, with a newline after each paragraph."""

    name: str
    texts: Callable[[], Iterator[str]]
    # Names the content, so that a cache is never stale.
    fingerprint: Callable[[], str]
    # Filled in while reading: what was left out, and how much of it.
    skipped: dict[str, int] = field(default_factory=dict)
    segmented: bool = False  # it came as word lists
    any_text: bool = False  # the user insists, even if it does not look like Chinese


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, amount in skipped.items():
        logger.warning("skipped %s: %s", reason, f"{amount:,}")


def expand(patterns: Sequence[str | Path]) -> list[Path]:
    """The files that paths, folders and globs name, each once. Hidden files are left out."""
    files: dict[Path, Path] = {}
    for pattern in patterns:
        literal = Path(pattern).expanduser()
        matches = (
            [literal]
            if os.path.exists(literal)
            else map(Path, sorted(glob.glob(str(literal), recursive=True)))
        )
        found = [file for match in matches for file in _files_in(match)]
        if not found:
            advice = ", or in Python pass the text itself as `texts`" * bool(
                HAN_CHARACTER.search(str(pattern))
            )
            raise GlyphError(f"no file is at {pattern!s:.200}; check the path" + advice)
        for file in found:
            if not file.is_file():
                raise GlyphError(f"{file} is not a regular file; save the text to one first")
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    return [file for child in children for file in _files_in(child)]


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


def column_texts(
    rows: Iterable[Mapping[str, Any]], column: str, origin: object, skipped: dict[str, int]
) -> Iterator[str]:
    """The text of each row. Rows without any are counted."""
    seen: dict[str, None] = {}
    for number, row in enumerate(rows):
        if number >= _ROWS_WITHOUT_COLUMN and column not in seen:
            break
        key = column if column in row else _find_column(row, column)
        seen.update({column: None} if key else dict.fromkeys(row))
        text = row[key] if key else None
        if isinstance(text, list) and all(isinstance(part, str) for part in text):
            text = " ".join(text)  # a column of tokens or sentences
        if isinstance(text, str) and text.strip() and not _NUMBER.fullmatch(text.strip()):
            yield text + "\n"
        else:
            reason = "rows with null, empty or numeric text"
            skipped[reason] = skipped.get(reason, 0) + 1
    if seen and column not in seen:
        raise _no_column(origin, column, seen)


def _find_column(names: Iterable[str], column: str) -> str | None:
    return next((name for name in names if name.strip().casefold() == column.casefold()), None)


def _no_column(origin: object, column: str, names: Iterable[str]) -> GlyphError:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:30])
    return GlyphError(f"{origin} has no column {column!r}; pass `text_column` with one of {listed}")


@dataclass
class FileReader:
    """Reads text, JSON Lines, CSV and parquet, by suffix."""

    column: str = "text"
    encoding: str = "utf-8"
    skip_bad_bytes: bool = False
    skipped: dict[str, int] = field(default_factory=dict)

    def source(self, patterns: Sequence[str | Path]) -> Source:
        files = expand(patterns)
        for path in files:  # a wrong encoding or column is found before the long work
            next(FileReader(self.column, self.encoding, self.skip_bad_bytes).read(path), None)
        settings = (self.column, self.encoding, self.skip_bad_bytes)
        return Source(
            describe(files),
            lambda: self.read_all(files),
            lambda: digest_files(files, *settings),
            self.skipped,
        )

    def read_all(self, files: Sequence[Path]) -> Iterator[str]:
        before = SkippedBytes.total
        for path in files:
            empty = True
            for text in self.read(path):
                empty = empty and not text.strip()
                yield text
            if empty and len(files) == 1:
                raise GlyphError(f"{path} is empty: it holds no text to train on")
            if empty:
                self.skipped["empty files"] = self.skipped.get("empty files", 0) + 1
        if SkippedBytes.total > before:
            self.skipped["undecodable bytes"] = SkippedBytes.total - before

    def read(self, path: Path) -> Iterator[str]:
        suffix = plain_suffix(path)
        if suffix in _ARCHIVES:
            raise GlyphError(f"{path} is not a text file; extract its text and pass that")
        readers = {
            ".jsonl": self._json_rows,
            ".ndjson": self._json_rows,
            ".json": self._json_rows,
            ".csv": self._csv_rows,
            ".tsv": self._csv_rows,
            ".parquet": self._parquet_rows,
        }
        if suffix not in readers:
            return self._plain(path)
        return column_texts(readers[suffix](path), self.column, path, self.skipped)

    def open(self, path: Path) -> AbstractContextManager[IO[str]]:
        return open_text(path, self.encoding, SKIP if self.skip_bad_bytes else "strict")

    def _plain(self, path: Path) -> Iterator[str]:
        with self.open(path) as file:
            while block := file.read(_BLOCK):
                # UTF-16 without a BOM can pass for UTF-8.
                if "\0" in block and not HAN_CHARACTER.search(block):
                    raise wrong_encoding(path, self.encoding, " (it holds zero bytes)")
                yield block
        yield "\n"

    def _json_rows(self, path: Path) -> Iterator[Mapping[str, Any]]:
        with self.open(path) as file:
            for number, line in enumerate(bounded_lines(file, path, MAX_RECORD), 1):
                if not (line := line.strip().removeprefix("\ufeff")):
                    continue
                try:
                    record = json.loads(line, strict=False)
                except (ValueError, RecursionError) as error:
                    raise GlyphError(
                        f"{path}, line {number}: not JSON Lines ({error}); "
                        "put one object on each line"
                    ) from None
                for row in record if isinstance(record, list) else [record]:
                    yield row if isinstance(row, dict) else {self.column: row}

    def _csv_rows(self, path: Path) -> Iterator[Mapping[str, Any]]:
        csv.field_size_limit(MAX_RECORD)
        with self.open(path) as file:
            lines = bounded_lines(file, path, MAX_RECORD)
            above, header, separator = self._csv_header(lines, path)
            rows = csv.reader(lines, delimiter=separator, strict=separator != "\t")
            try:
                for row in rows:
                    if len(header) == 1:
                        row = [separator.join(row)]
                    if any(cell.strip() for cell in row[len(header) :]):
                        raise csv.Error("more cells than the header has")
                    if any(cell.strip() for cell in row):
                        yield dict(zip(header, chain(row, [""] * len(header)), strict=False))
            except csv.Error as error:
                raise GlyphError(
                    f"{path}, line {above + rows.line_num}: {error}; quote text that holds "
                    "separators, or save it as JSON Lines"
                ) from None

    def _csv_header(self, lines: Iterator[str], path: Path) -> tuple[int, list[str], str]:
        """The header is the first row that names the text column, under any title."""
        widest: list[str] = []
        for number, line in zip(range(1, _ROWS_ABOVE_HEADER + 1), lines, strict=False):
            separator = guess_separator([line]) or ("\t" if plain_suffix(path) == ".tsv" else ",")
            cells = split_cells(line.removeprefix("\ufeff"), separator)
            if _find_column(cells, self.column):
                return number, cells, separator
            widest = cells if len(cells) > len(widest) and number <= 3 else widest
        if not widest:
            raise GlyphError(f"{path} is empty: it holds no text to train on")
        raise _no_column(path, self.column, widest)

    def _parquet_rows(self, path: Path) -> Iterator[Mapping[str, Any]]:
        from pyarrow import ArrowException, parquet

        try:
            with parquet.ParquetFile(path) as file:
                names = file.schema_arrow.names
                if (column := _find_column(names, self.column)) is None:
                    raise _no_column(path, self.column, names)
                for batch in file.iter_batches(batch_size=256, columns=[column]):
                    yield from batch.to_pylist()
        except (ArrowException, OSError) as error:
            raise GlyphError(f"cannot read {path} as parquet ({error})") from None
