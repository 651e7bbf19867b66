"""Writing a corpus file again without some of its texts, and otherwise as it was."""

import codecs
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.writing import writing

from .rows import has_delimited_suffix
from .sources import FileReader
from .text_columns import column_documents
from .text_files import FENCE, codec_name, create_bytes, open_bytes, plain_suffix

Span = tuple[int, int]
_ARRAY_START = re.compile(r"\ufeff?\s*(?:```\w*\s*)?\[\s*")
_NEXT_ITEM = re.compile(r"\s*,\s*")
_OWNER_READS_AND_WRITES = 0o600


class _Rows(NamedTuple):
    starts: list[int]  # the line that each row starts in
    dropped: set[int]  # the numbers of the unwanted rows, from 0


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
        if plain_suffix(source) == ".parquet":
            _copy_parquet(source, draft, _rows_to_drop(reader, source, unwanted).dropped)
        else:
            with open_bytes(source) as file:
                content = file.read()
            codec = _exact_codec(reader.encoding, content)
            text = content.decode(codec, "surrogateescape")
            spans = _spans_to_drop(reader, source, text, unwanted) if unwanted else []
            with create_bytes(draft, like=target) as file:
                file.writelines(_bytes_outside(spans, text, content, codec))
        # The copy is no less private than its source.
        allowed = source.stat().st_mode | _OWNER_READS_AND_WRITES
        draft.chmod(draft.stat().st_mode & allowed)


def _exact_codec(encoding: str, content: bytes) -> str:
    """One that neither takes a byte-order mark off nor puts one on."""
    name = codec_name(encoding).removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if content.startswith(codecs.BOM_UTF16_LE) else f"{name}-be"
    return name


def _bytes_outside(spans: Sequence[Span], text: str, content: bytes, codec: str) -> Iterator[bytes]:
    """The file's own bytes, since encoding the text again may give others, as it does in Big5."""

    def size_in_bytes(start: int, end: int) -> int:
        return len(text[start:end].encode(codec, "surrogateescape"))

    next_character = 0
    next_byte = 0
    for start, end in spans:
        kept = size_in_bytes(next_character, start)
        yield content[next_byte : next_byte + kept]
        next_byte += kept + size_in_bytes(start, end)
        next_character = end
    yield content[next_byte:]


def _rows_to_drop(reader: FileReader, source: Path, unwanted: Collection[int]) -> _Rows:
    rows = list(reader.rows(source, whole=True) or ())
    # Numbered so, a document's `line` is the number of its row.
    records = enumerate(record for _, record in rows)
    documents = column_documents(records, reader.columns, source, skipped={})
    rows_with_text = [document.line for document in documents]
    return _Rows(
        starts=[line for line, _ in rows],
        dropped={rows_with_text[number] for number in unwanted},
    )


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
    rows = _rows_to_drop(reader, source, unwanted)
    dropped = sorted(rows.dropped)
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


def _copy_parquet(source: Path, target: Path, dropped: set[int]) -> None:
    from pyarrow import parquet

    table = parquet.read_table(source)
    is_kept = [number not in dropped for number in range(len(table))]
    parquet.write_table(table.filter(is_kept), target)
