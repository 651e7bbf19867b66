"""Writing a corpus file again without some texts or with a new column, and otherwise as it was."""

import codecs
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.writing import writing

from .rows import has_columns, has_delimited_suffix, has_encoding, is_workbook
from .sources import FileReader
from .splicing import Change
from .table_writer import keep_as_private, write_table
from .text_columns import column_documents, find_column
from .text_files import FENCE, codec_name, create_bytes, open_bytes, plain_suffix
from .workbooks import write_workbook

Span = tuple[int, int]
_ARRAY_START = re.compile(r"\ufeff?\s*(?:```\w*\s*)?\[\s*")
_LONGEST_EMPTY = 100  # characters of an object that has only spaces
_NEXT_ITEM = re.compile(r"\s*,\s*")


class _Rows(NamedTuple):
    starts: list[int]  # the line that each row starts in
    of_texts: list[int]  # the number of each text's row, from 0


def check_rewritable(files: list[Path], target: Path) -> None:
    if len(files) != 1:
        raise GlyphError("`output_file` is a copy of one file, so pass one as `corpus`")
    suffix = plain_suffix(files[0])
    if suffix != plain_suffix(target):
        raise GlyphError(
            f"`output_file` has the format of {files[0].name}, so needs its suffix ({suffix})"
        )
    if target.exists():
        raise GlyphError(f"{target} exists; remove it, or pass another `output_file`")


def rewrite(reader: FileReader, source: Path, target: Path, unwanted: Collection[int]) -> None:
    """`unwanted` numbers texts as `reader.documents` gives them. Rows with no text are kept."""
    with writing(target) as draft:
        if has_encoding(source):
            changes = partial(_deletions, reader, source, unwanted=unwanted)
            _write_changed(source, draft, reader.encoding, changes)
        else:
            rows = _rows_of(reader, source)
            is_kept = np.ones(len(rows.starts), bool)
            is_kept[[rows.of_texts[number] for number in unwanted]] = False
            _write_kept(reader, source, draft, is_kept)
        keep_as_private(draft, source)


def check_new_column(reader: FileReader, source: Path, name: str) -> None:
    _, first = next(reader.rows(source, whole=True) or iter([(0, {})]), (0, {}))
    if not first:
        raise GlyphError("`group_column` needs columns, as in CSV, Excel, JSON Lines or parquet")
    if find_column(first, name):
        raise GlyphError(f"{source} has a column {name!r} already; pass another `group_column`")


def add_column(
    reader: FileReader, source: Path, target: Path, name: str, numbers: Mapping[int, int]
) -> None:
    """`numbers` has the cells that are not empty, by the number of their row's text."""
    rows = _rows_of(reader, source)
    cells: list[int | None] = [None] * len(rows.starts)
    for text_number, number in numbers.items():
        cells[rows.of_texts[text_number]] = number

    if has_columns(source):
        header, *body = _table(reader, source)
        longer = [[*row, cell] for row, cell in zip(body, cells, strict=True)]
        write_table(target, [[*header, name], *longer], source, reader.encoding, len(header))
        return
    with writing(target) as draft:
        if has_encoding(source):
            keys = [f", {json.dumps(name)}: {json.dumps(cell)}" for cell in cells]
            _write_changed(source, draft, reader.encoding, partial(_new_keys, source, rows, keys))
        else:
            from pyarrow import array, parquet

            table = parquet.read_table(source).append_column(name, array(cells, "int64"))
            parquet.write_table(table, draft)
        keep_as_private(draft, source)


def _table(reader: FileReader, source: Path) -> list[Sequence[Any]]:
    """The header, and then the rows."""
    rows = list(reader.cells(source))
    return [rows[0].names or (), *(row.cells for row in rows)]


def _write_kept(reader: FileReader, source: Path, draft: Path, is_kept: np.ndarray) -> None:
    if is_workbook(source):
        header, *body = _table(reader, source)
        write_workbook(draft, [header, *compress(body, is_kept)])
    else:
        from pyarrow import parquet

        parquet.write_table(parquet.read_table(source).filter(is_kept), draft)


def _write_changed(
    source: Path, draft: Path, encoding: str, changes_of: Callable[[str], Sequence[Change]]
) -> None:
    with open_bytes(source) as file:
        content = file.read()
    codec = _exact_codec(encoding, content)
    text = content.decode(codec, "surrogateescape")
    with create_bytes(draft, like=draft) as file:
        file.writelines(_changed_bytes(changes_of(text), text, content, codec))


def _exact_codec(encoding: str, content: bytes) -> str:
    """One that neither takes a byte-order mark off nor puts one on."""
    name = codec_name(encoding).removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if content.startswith(codecs.BOM_UTF16_LE) else f"{name}-be"
    return name


def _changed_bytes(
    changes: Sequence[Change], text: str, content: bytes, codec: str
) -> Iterator[bytes]:
    """The file's own bytes, since encoding the text again may give others, as it does in Big5."""

    def size_in_bytes(start: int, end: int) -> int:
        return len(text[start:end].encode(codec, "surrogateescape"))

    next_character = 0
    next_byte = 0
    for start, end, replacement in changes:
        kept = size_in_bytes(next_character, start)
        yield content[next_byte : next_byte + kept] + replacement.encode(codec)
        next_byte += kept + size_in_bytes(start, end)
        next_character = end
    yield content[next_byte:]


def _rows_of(reader: FileReader, source: Path) -> _Rows:
    rows = list(reader.rows(source, whole=True) or ())
    # Numbered so, a document's `line` is the number of its row.
    records = enumerate(record for _, record in rows)
    documents = column_documents(records, reader.columns, source, skipped={})
    return _Rows([line for line, _ in rows], [document.line for document in documents])


def _deletions(
    reader: FileReader, source: Path, text: str, unwanted: Collection[int]
) -> list[Change]:
    spans = _spans_to_drop(reader, source, text, unwanted) if unwanted else []
    return [(start, end, "") for start, end in spans]


def _new_keys(source: Path, rows: _Rows, keys: Sequence[str], text: str) -> list[Change]:
    """Each goes before the brace that ends its row's object."""
    lines = list(io.StringIO(text, newline=""))
    if _are_json_lines(lines, len(rows.starts)):
        offsets = list(accumulate(map(len, lines), initial=0))
        ends = [offsets[line - 1] + len(lines[line - 1].rstrip()) for line in rows.starts]
    else:
        ends = _item_ends(text)
    if len(ends) != len(keys) or any(text[end - 1] != "}" for end in ends):
        raise GlyphError(f"{source} cannot take a column; make each of its rows an object")
    is_empty = [text[max(end - _LONGEST_EMPTY, 0) : end - 1].rstrip().endswith("{") for end in ends]
    with_commas = (key[2:] if empty else key for key, empty in zip(keys, is_empty, strict=True))
    return [(end - 1, end - 1, key) for end, key in zip(ends, with_commas, strict=True)]


def _spans_to_drop(
    reader: FileReader, source: Path, text: str, unwanted: Collection[int]
) -> list[Span]:
    """In order, counted in characters."""
    lines = list(io.StringIO(text, newline=""))
    offsets = list(accumulate(map(len, lines), initial=0))

    def span_of_lines(first: int, after: int) -> Span:
        return offsets[first - 1], offsets[after - 1]

    is_plain_text = reader.rows(source, whole=True) is None
    if is_plain_text:
        starts = [document.line for document in reader.documents([source])]
        return [span_of_lines(starts[number], starts[number] + 1) for number in sorted(unwanted)]
    rows = _rows_of(reader, source)
    dropped = sorted(rows.of_texts[number] for number in unwanted)
    if has_delimited_suffix(source) or _are_json_lines(lines, len(rows.starts)):
        # A cell may hold line breaks, so a row runs up to the next one.
        after_last = len(lines) if FENCE.match(lines[-1]) else len(lines) + 1
        starts = [*rows.starts, after_last]
        return [span_of_lines(starts[number], starts[number + 1]) for number in dropped]
    ends = _item_ends(text)
    if len(ends) != len(rows.starts):
        raise GlyphError(f"{source} cannot be written again as it is; save it as CSV or JSON Lines")
    # An item goes with the comma before it. The first is never a copy of an earlier one.
    return [(ends[number - 1], ends[number]) for number in dropped]


def _are_json_lines(lines: Sequence[str], row_count: int) -> bool:
    """Whether each row is an object or a string on a line of its own, and in no array."""
    openings = [line.lstrip("\ufeff \t")[:1] for line in lines]
    return "[" not in openings and openings.count("{") + openings.count('"') == row_count


def _item_ends(text: str) -> list[int]:
    """Where each item of the text's first JSON array ends."""
    decode = json.JSONDecoder(strict=False).raw_decode
    ends = []
    before_item = _ARRAY_START.match(text)
    with suppress(ValueError):
        while before_item:
            _, end = decode(text, before_item.end())
            ends.append(end)
            before_item = _NEXT_ITEM.match(text, end)
    return ends
