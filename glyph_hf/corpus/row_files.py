"""Files that hold rows: JSON, JSON Lines, CSV, TSV, parquet and WikiExtractor's output."""

import csv
import html
import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self

from glyph_hf.models.errors import GlyphError

from .columns import find_column, guess_separator, no_column, split_cells
from .text_files import MAX_RECORD, bounded_lines, plain_suffix

Record = Mapping[str, Any]
_ROWS_ABOVE_HEADER = 20
_WIKI_START = re.compile(r'<doc id="([^"]*)"')


def json_rows(file: IO[str], path: Path, column: str) -> Iterator[Record]:
    """A value on each line, or one value laid out over many."""
    first = True
    for number, line in enumerate(bounded_lines(file, path, MAX_RECORD), 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        if first and line[0] in "[{" and line[-1] != "]}"[line[0] == "{"]:
            line += "\n" + file.read(MAX_RECORD)
            if file.read(1):
                raise GlyphError(
                    f"{path} is one JSON value of over {MAX_RECORD:,} characters; "
                    f"save it as JSON Lines"
                )
        first = False
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            raise GlyphError(
                f"{path}, line {number + getattr(error, 'lineno', 1) - 1}: not JSON "
                f"({getattr(error, 'msg', error)}); give one array, or one object on each line"
            ) from None
        for row in record if isinstance(record, list) else [record]:
            yield row if isinstance(row, dict) else {column: row}


def wiki_rows(file: IO[str], path: Path, column: str) -> Iterator[Record]:
    """The `<doc>` elements of WikiExtractor."""
    page, lines = "", list[str]()
    for line in chain(bounded_lines(file, path, MAX_RECORD), ["</doc>"]):
        if start := _WIKI_START.match(line):
            page = start[1]
        elif line.strip() != "</doc>":
            lines.append(line)
        elif text := html.unescape("".join(lines)).strip():
            yield {"id": page, column: text}
            lines = []


def csv_rows(file: IO[str], path: Path, column: str) -> Iterator[Record]:
    lines = _Lines(bounded_lines(file, path, MAX_RECORD))
    header, separator = _csv_header(lines, path, column)
    for number, row in numbered_cells(lines, path, separator, len(header)):
        if len(header) == 1:
            row = [separator.join(row)]
        if any(cell.strip() for cell in row[len(header) :]):
            raise _malformed(path, number, "more cells than the header has")
        if any(cell.strip() for cell in row):
            yield dict(zip(header, chain(row, [""] * len(header)), strict=False))


def numbered_cells(
    lines: Iterator[str], path: Path, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row, and the line that it ends on. A quoted cell may hold line breaks."""
    csv.field_size_limit(MAX_RECORD)
    counted = lines if isinstance(lines, _Lines) else _Lines(lines)
    rows = (
        _tab_rows(counted, width)
        if separator == "\t"
        else csv.reader(counted, delimiter=separator, strict=True)
    )
    try:
        yield from ((counted.number, row) for row in rows)
    except csv.Error as error:
        raise _malformed(path, counted.number, error) from None


def _malformed(path: Path, line: int, problem: object) -> GlyphError:
    return GlyphError(
        f"{path}, line {line}: {problem}; quote text that holds separators, "
        f"or save it as JSON Lines"
    )


class _Lines:
    """Counts its lines, and can look ahead."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._waiting, self.number = lines, deque[str](), 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._waiting.popleft() if self._waiting else next(self._lines)
        self.number += 1
        return line

    def next_filled(self) -> str | None:
        while not (self._waiting and self._waiting[-1].strip()):
            if (line := next(self._lines, None)) is None:
                return None
            self._waiting.append(line)
        return self._waiting[-1]


def _tab_rows(lines: _Lines, width: int) -> Iterator[list[str]]:
    """Spreadsheets quote cells in TSV and most programs do not, so a quote may be plain text."""
    for line in lines:
        try:
            yield next(csv.reader([line], delimiter="\t", strict=True), [])
        except csv.Error as error:
            following = lines.next_filled() if "end of data" in str(error) else None
            if all(text.count("\t") >= width - 1 for text in (line, following or line)):
                yield line.removesuffix("\n").split("\t")
            else:
                yield next(csv.reader(chain([line], lines), delimiter="\t", strict=True))


def _csv_header(lines: Iterator[str], path: Path, column: str) -> tuple[list[str], str]:
    """The header is the first row that names the text column, under any title."""
    widest: list[str] = []
    for number, line in enumerate(islice(lines, _ROWS_ABOVE_HEADER), 1):
        separator = guess_separator([line]) or ("\t" if plain_suffix(path) == ".tsv" else ",")
        cells = split_cells(line.removeprefix("\ufeff"), separator)
        if find_column(cells, column):
            return cells, separator
        widest = cells if len(cells) > len(widest) and number <= 3 else widest
    if not widest:
        raise GlyphError(f"{path} is empty: it holds no text")
    raise no_column(path, column, widest)


def parquet_rows(path: Path, column: str, whole: bool) -> Iterator[Record]:
    """`whole` reads the other columns too."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            if (found := find_column(file.schema_arrow.names, column)) is None:
                raise no_column(path, column, file.schema_arrow.names)
            for batch in file.iter_batches(batch_size=256, columns=None if whole else [found]):
                yield from batch.to_pylist()
    except (ArrowException, OSError) as error:
        raise GlyphError(f"cannot read {path} as parquet ({error})") from None
