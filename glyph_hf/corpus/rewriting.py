"""Writing a corpus file again without some of its texts, and otherwise as it was."""

import io
import json
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import writing

from .rows import DELIMITED_SUFFIXES
from .sources import FileReader, column_documents
from .text_files import FENCE, create_bytes, open_bytes, open_text, plain_suffix


def check_rewritable(files: list[Path], target: Path) -> None:
    if len(files) != 1:
        raise GlyphError("`output_file` is a copy of one file, so pass one as `corpus`")
    if (suffix := plain_suffix(files[0])) != plain_suffix(target):
        raise GlyphError(
            f"`output_file` has the format of {files[0].name}, so needs its suffix ({suffix})"
        )
    if target.exists():
        raise GlyphError(f"{target} exists; remove it, or pass another `output_file`")


def rewrite(reader: FileReader, source: Path, target: Path, unwanted: Collection[int]) -> None:
    """`unwanted` numbers texts as `reader.documents` gives them. Rows with no text are kept."""
    with writing(target) as draft:
        if (found := reader.rows(source, whole=True)) is None:
            starts = [document.line for document in reader.documents([source])]
            gone = {starts[number] for number in unwanted}
            _write_lines(draft, reader, _without(_lines(source, reader), gone))
            return
        rows = list(found)
        records = enumerate(record for _, record in rows)
        with_text = [own.line for own in column_documents(records, reader.columns, source, {})]
        dropped = {with_text[number] for number in unwanted}
        if plain_suffix(source) == ".parquet":
            _copy_parquet(source, draft, dropped)
            return
        lines, starts = _lines(source, reader), [line for line, _ in rows]
        openings = [line.lstrip("\ufeff \t")[:1] for line in lines]
        one_a_line = len(rows) == sum(opening in '{"' for opening in openings if opening)
        if plain_suffix(source) in DELIMITED_SUFFIXES or (one_a_line and "[" not in openings):
            # A cell may hold line breaks, so a row runs up to the next one.
            spans = list(pairwise([*starts, len(lines) + (not FENCE.match(lines[-1]))]))
            gone = {line for number in dropped for line in range(*spans[number])}
            _write_lines(draft, reader, _without(lines, gone))
        else:
            _write_lines(draft, reader, [_json_array(source, reader, dropped)])


def _lines(source: Path, reader: FileReader) -> list[str]:
    """With their own line ends, and any byte-order mark."""
    with open_bytes(source) as raw:
        return list(io.TextIOWrapper(raw, reader.encoding, "surrogateescape", newline=""))


def _without(lines: list[str], gone: set[int]) -> list[str]:
    return [line for number, line in enumerate(lines, 1) if number not in gone]


def _write_lines(path: Path, reader: FileReader, lines: list[str]) -> None:
    with create_bytes(path, path) as file:
        file.write("".join(lines).encode(reader.encoding, "surrogateescape"))


def _json_array(source: Path, reader: FileReader, dropped: set[int]) -> str:
    try:
        with open_text(source, reader.encoding) as file:
            rows = json.load(file, strict=False)
    except json.JSONDecodeError:
        raise GlyphError(
            f"{source} cannot be written again as it is; save it as CSV or JSON Lines"
        ) from None
    kept = [row for number, row in enumerate(rows) if number not in dropped] if dropped else rows
    return json.dumps(kept, ensure_ascii=False, indent=2) + "\n"


def _copy_parquet(source: Path, target: Path, dropped: set[int]) -> None:
    from pyarrow import parquet

    table = parquet.read_table(source)
    parquet.write_table(table.filter([n not in dropped for n in range(len(table))]), target)
