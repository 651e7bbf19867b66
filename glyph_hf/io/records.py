"""Rows from the formats that name their own cells: JSON, JSON Lines and parquet."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError

from .rows import NumberedLines, Row, TableKind, repeated_name, twice_named
from .text_files import MAX_RECORD

# A line that opens an array or an object, and does not close it.
_UNFINISHED_JSON = re.compile(r"\[(.*[^\]])?|\{(.*[^}])?")
_PARQUET_BATCH = 256  # rows; few, since each may be a whole document


class _RepeatedKeyError(KeyError):
    """Python's parser would keep the last value alone."""


def _object_with_distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise _RepeatedKeyError(repeated_name([key for key, _ in pairs]))
    return values


def json_rows(lines: NumberedLines, path: Path, kind: TableKind) -> Iterator[Row]:
    """A value on each line, or one value laid out over many. An array that is alone holds rows."""
    filled = ((number, line.strip()) for number, line in lines if not kind.ignores(line))
    head = list(islice(filled, 2))
    if head and _UNFINISHED_JSON.fullmatch(head[0][1]):
        first_line = head[0][0]
        head = [(first_line, _joined(chain(head, filled), path))]
    is_json_lines = len(head) > 1
    arrays_are_rows = kind.arrays_are_rows and is_json_lines
    decode = json.JSONDecoder(strict=False, object_pairs_hook=_object_with_distinct_keys).decode
    for number, text in chain(head, filled):
        try:
            value = decode(text)
        except _RepeatedKeyError as error:
            place = f"line {number}" if is_json_lines else "an object"
            raise GlyphError(f"{path}, {place} has the key {error} twice; rename one") from None
        except (ValueError, RecursionError) as error:
            raise _not_json(path, number, error) from None
        if not isinstance(value, list) or (arrays_are_rows and dict not in map(type, value)):
            yield _row_of(value, number)
        else:
            for item_number, item in enumerate(value, number):
                yield _row_of(item, item_number)


def _not_json(path: Path, first_line: int, error: Exception) -> GlyphError:
    line = first_line + getattr(error, "lineno", 1) - 1
    return GlyphError(
        f"{path}, line {line}: not JSON ({getattr(error, 'msg', error)}); "
        "give one array, or one object on each line"
    )


def _row_of(value: Any, line: int) -> Row:
    if isinstance(value, dict):
        return Row(line, list(value.values()), tuple(value))
    return Row(line, value if isinstance(value, list) else [value])


def _joined(lines: NumberedLines, path: Path) -> str:
    """As one text, with a newline for each line that was left out, so that line numbers hold."""
    parts = []
    size = 0
    previous = None
    for number, line in lines:
        if previous is not None:
            parts.append("\n" * (number - previous))
        parts.append(line)
        previous = number
        size += len(line)
        if size > MAX_RECORD:
            limit = f"one JSON value of over {MAX_RECORD:,} characters"
            raise GlyphError(f"{path} is {limit}; save it as JSON Lines")
    return "".join(parts)


def parquet_rows(path: Path, choose: Callable[[list[str]], list[str]] = list) -> Iterator[Row]:
    """`choose` picks among the file's columns, so that the others need not be read."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            chosen = choose(names)
            if repeated := repeated_name([name for name in names if name in chosen]):
                raise twice_named(path, repeated)
            batches = file.iter_batches(batch_size=_PARQUET_BATCH, columns=chosen)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, record in enumerate(records, 1):
                yield _row_of(record, number)
    except (ArrowException, OSError) as error:
        raise GlyphError(f"cannot read {path} as parquet ({error})") from None
