"""The one reader of tables and lists: delimited text, JSON and parquet, streamed a row at a time.

It works out a file's separator and its header. `columns.py` then picks the columns that a caller
wants, and `sources.py` the one that holds a corpus's text.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.progress import logger

from .delimited import QUOTED_CELL, DelimitedReader, Lines, malformed
from .text_files import FENCE, MAX_RECORD, numbered_lines, plain_suffix

JSON_SUFFIXES, DELIMITED_SUFFIXES = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")
_SAMPLE = 200  # how many rows tell the separator and the header
_JSON_START = re.compile(r'\s*(\[\s*(["\[{]|$)|\{\s*("|$))')
_UNFINISHED_JSON = re.compile(r"\[(.*[^\]])?|\{(.*[^}])?")
_NO_ROW = rf"\s*$|{FENCE.pattern}|sep=.$"  # the last is a hint for Excel
# Commas that separate nothing: in quotes, in 1,2-二氯乙烷, and in a decimal that follows a space.
_NOT_SEPARATING = re.compile(r'"[^"]*"|(?<!\w)(?:\w\'?,){1,9}\w\'?-|(?<=\s)-?\d+,\d+\s*$')
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+)')


class Row(NamedTuple):
    line: int  # where it starts
    cells: list[Any]
    names: tuple[str, ...] | None = None  # the header, or a JSON object's keys


class UnclearHeaderError(Exception):
    """Raised by a `find_header` for a row that may be a header or data."""

    def __init__(self, position: int, advice: str) -> None:
        self.position, self.advice = position, advice


@dataclass(frozen=True)
class Layout:
    """What a caller knows about its kind of file."""

    # Given a file's first rows, which of them is the header, if any.
    find_header: Callable[[Sequence[list[str]]], int | None]
    separators: str = "\t;,|，；"  # in the order that they are tried
    spaces: bool = False  # a line with no other separator is split at its spaces
    comment: str = "(?!)"  # a pattern for the start of a line to leave out
    arrays_are_rows: bool = True  # in JSON Lines; otherwise each of an array's items is a row

    @lazy
    def ignored(self) -> Callable[[str], Any]:
        return re.compile(f"{_NO_ROW}|{self.comment}").match


def read_rows(
    path: Path, layout: Layout, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> Iterator[Row]:
    """Each row below the header, without those that are blank."""
    if plain_suffix(path) == ".parquet":
        return parquet_rows(path)
    lines = numbered_lines(path, encoding, skip_bad_bytes)
    head, sample = [], list[str]()
    while len(sample) < _SAMPLE and (numbered := next(lines, None)):
        head.append(numbered)
        sample += [] if layout.ignored(numbered[1]) else [numbered[1]]
    lines = chain(head, lines)
    delimited, start = plain_suffix(path) in DELIMITED_SUFFIXES, "".join(sample[:1])
    if plain_suffix(path) in JSON_SUFFIXES or (not delimited and _JSON_START.match(start)):
        return _json_rows(lines, path, layout)
    separator, width = _separator(sample, layout, "," if plain_suffix(path) == ".csv" else "\t")
    separator = "\t" if layout.spaces and width == 1 else separator
    reader = DelimitedReader(lines, path, separator, width, sample)
    rows = (Row(number, cells) for number, cells in reader.rows(layout.ignored))
    if layout.spaces and separator == "\t":
        rows = (row if row.cells[1:] else _split_at_spaces(row) for row in rows)
    return _below_header(rows, path, layout)


class _RepeatedKeyError(KeyError):
    """Python's parser would keep the last value alone."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise _RepeatedKeyError(repeated([key for key, _ in pairs]))
    return values


def repeated(names: Sequence[str]) -> str | None:
    """A name that is there more than once."""
    return next((name for name, times in Counter(names).items() if times > 1), None)


def _json_rows(lines: Lines, path: Path, layout: Layout) -> Iterator[Row]:
    """A value on each line, or one value laid out over many. An array that is alone holds rows."""
    filled = ((number, line.strip()) for number, line in lines if not layout.ignored(line))
    head = list(islice(filled, 2))
    decode = json.JSONDecoder(strict=False, object_pairs_hook=_object).decode
    if head and _UNFINISHED_JSON.fullmatch(head[0][1]):
        head = [(head[0][0], _joined(chain(head, filled), path))]
    for number, line in chain(head, filled):
        try:
            value = decode(line)
        except _RepeatedKeyError as error:
            place = f"line {number}" if len(head) > 1 else "an object"
            raise GlyphError(f"{path}, {place} has the key {error} twice; rename one") from None
        except (ValueError, RecursionError) as error:
            raise GlyphError(
                f"{path}, line {number + getattr(error, 'lineno', 1) - 1}: not JSON "
                f"({getattr(error, 'msg', error)}); give one array, or one object on each line"
            ) from None
        one_row = not isinstance(value, list) or (
            layout.arrays_are_rows and head[1:] and dict not in map(type, value)
        )
        for offset, row in enumerate([value] if one_row else value):
            if isinstance(row, dict):
                yield Row(number + offset, list(row.values()), tuple(row))
            else:
                yield Row(number + offset, row if isinstance(row, list) else [row])


def _joined(lines: Lines, path: Path) -> str:
    """As one text with the same line numbers."""
    parts, size, previous = [], 0, None
    for number, line in lines:
        parts.append("\n" * (number - (previous or number)) + line)
        size, previous = size + len(line), number
        if size > MAX_RECORD:
            limit = f"one JSON value of over {MAX_RECORD:,} characters"
            raise GlyphError(f"{path} is {limit}; save it as JSON Lines")
    return "".join(parts)


def parquet_rows(path: Path, wanted: Callable[[list[str]], list[str]] = list) -> Iterator[Row]:
    """`wanted` chooses among the file's columns, so that the others need not be read."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            names = wanted(file.schema_arrow.names)
            if name := repeated([own for own in file.schema_arrow.names if own in names]):
                raise twice_named(path, name)
            batches = file.iter_batches(batch_size=256, columns=names)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            yield from (Row(n, list(row.values()), tuple(row)) for n, row in enumerate(records, 1))
    except (ArrowException, OSError) as error:
        raise GlyphError(f"cannot read {path} as parquet ({error})") from None


def _separator(sample: list[str], layout: Layout, usual: str) -> tuple[str, int]:
    """The separator, and how many columns it makes. A header is the surest sign of both."""
    unquoted = QUOTED_CELL.sub("", "\n".join(sample)).split("\n")  # a row is now one line
    bare = [_NOT_SEPARATING.sub("", line[:10_000]) for line in unquoted]
    shares = {mark: sum(mark in line for line in bare) / max(len(bare), 1) for mark in "\t;,|，；"}
    for mark in sorted(filter(shares.get, shares), key=lambda mark: shares[mark] <= 0.5):
        rows = [_plain_cells(line, mark) for line in sample[:30]]
        if (at := _clear_header(rows, layout)) is not None and len(rows[at]) > 1:
            return mark, len(rows[at])
    # Texts hold commas and hardly ever tabs, so one tab is enough, except in a CSV file.
    common = [m for m in layout.separators if shares[m] > (0 if m == usual == "\t" else 0.5)]
    whole_lines = [[line.strip('" ')] for line in sample[:30]]
    if not common or _clear_header(whole_lines, layout) is not None:
        return usual, 1
    return common[0], max(line.count(common[0]) for line in bare) + 1


def _clear_header(rows: Sequence[list[str]], layout: Layout) -> int | None:
    try:
        return layout.find_header(rows)
    except UnclearHeaderError:
        return None


def _plain_cells(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator)]


def _split_at_spaces(row: Row) -> Row:
    return row._replace(cells=[a or b for a, b in _SPACED_CELL.findall(row.cells[0])])


def _below_header(rows: Iterator[Row], path: Path, layout: Layout) -> Iterator[Row]:
    head = list(islice(rows, _SAMPLE))
    stripped = [[cell.strip() for cell in row.cells] for row in head]
    try:
        at = layout.find_header(stripped)
    except UnclearHeaderError as error:
        row = head[error.position]
        raise GlyphError(
            f"{path}, line {row.line} ({', '.join(row.cells)[:40]}) may be a header or a row; if "
            f"it is a row, put a header above it. Either way, head {error.advice}"
        ) from None
    if at is None:
        yield from chain(head, rows)
        return
    for title in head[:at]:
        report_heading(path, title)
    names = tuple(stripped[at])
    for number, cells, _ in chain(head[at + 1 :], rows):
        if len(cells) != len(names):
            if any(map(str.strip, cells[len(names) :])):
                raise malformed(path, number, "more cells than the header has")
            cells = (cells + [""] * len(names))[: len(names)]
        yield Row(number, cells, names)


def report_heading(path: Path, row: Row) -> None:
    text = " ".join(map(str, row.cells))[:60]
    logger.info("%s, line %d is read as a title: %s", path.name, row.line, text)


def twice_named(path: Path, name: str) -> GlyphError:
    return GlyphError(f"{path}: two columns have one name, {name[:40]!r}; rename one of them")
