"""Writing a corpus file again without some of its texts, and otherwise as it was."""

import codecs
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.writing import writing

from .rows import DELIMITED_SUFFIXES
from .sources import FileReader, column_documents
from .text_files import FENCE, codec_name, create_bytes, open_bytes, plain_suffix

Span = tuple[int, int]
_ARRAY_START = re.compile(r"\ufeff?\s*(?:```\w*\s*)?\[\s*")
_NEXT_ITEM = re.compile(r"\s*,\s*")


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
        if plain_suffix(source) == ".parquet":
            _copy_parquet(source, draft, _rows_to_drop(reader, source, unwanted)[1])
        else:
            with open_bytes(source) as file:
                content = file.read()
            codec = _exact_codec(reader.encoding, content)
            text = content.decode(codec, "surrogateescape")
            spans = _spans_to_drop(reader, source, text, unwanted) if unwanted else []
            with create_bytes(draft, like=target) as file:
                file.writelines(_bytes_outside(spans, text, content, codec))
        draft.chmod(draft.stat().st_mode & (source.stat().st_mode | 0o600))  # no less private


def _exact_codec(encoding: str, content: bytes) -> str:
    """One that neither takes a byte-order mark off nor puts one on."""
    name = codec_name(encoding).removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if content.startswith(codecs.BOM_UTF16_LE) else f"{name}-be"
    return name


def _bytes_outside(spans: Sequence[Span], text: str, content: bytes, codec: str) -> Iterator[bytes]:
    """The file's own bytes, since encoding the text again may give others, as it does in Big5."""
    done = at = 0
    for start, end in spans:
        kept = len(text[done:start].encode(codec, "surrogateescape"))
        yield content[at : at + kept]
        at += kept + len(text[start:end].encode(codec, "surrogateescape"))
        done = end
    yield content[at:]


def _rows_to_drop(
    reader: FileReader, source: Path, unwanted: Collection[int]
) -> tuple[list[int], set[int]]:
    """The line that each row starts in, and the numbers of the unwanted rows."""
    rows = list(reader.rows(source, whole=True) or ())
    records = enumerate(record for _, record in rows)
    with_text = [own.line for own in column_documents(records, reader.columns, source, {})]
    return [line for line, _ in rows], {with_text[number] for number in unwanted}


def _spans_to_drop(
    reader: FileReader, source: Path, text: str, unwanted: Collection[int]
) -> list[Span]:
    """In order, counted in characters."""
    lines = list(io.StringIO(text, newline=""))
    offsets = list(accumulate(map(len, lines), initial=0))

    def of_lines(first: int, after: int) -> Span:
        return offsets[first - 1], offsets[after - 1]

    if reader.rows(source, whole=True) is None:
        starts = [document.line for document in reader.documents([source])]
        return [of_lines(starts[number], starts[number] + 1) for number in sorted(unwanted)]
    starts, dropped = _rows_to_drop(reader, source, unwanted)
    openings = [line.lstrip("\ufeff \t")[:1] for line in lines]
    one_a_line = len(starts) == sum(opening in '{"' for opening in openings if opening)
    if plain_suffix(source) in DELIMITED_SUFFIXES or (one_a_line and "[" not in openings):
        # A cell may hold line breaks, so a row runs up to the next one.
        starts.append(len(lines) + (not FENCE.match(lines[-1])))
        return [of_lines(starts[number], starts[number + 1]) for number in sorted(dropped)]
    ends = _item_ends(text)
    if len(ends) != len(starts):
        raise GlyphError(f"{source} cannot be written again as it is; save it as CSV or JSON Lines")
    # An item goes with the comma before it. The first is never a copy of an earlier one.
    return [(ends[number - 1], ends[number]) for number in sorted(dropped)]


def _item_ends(text: str) -> list[int]:
    """Where each item of the text's first JSON array ends."""
    decode, ends = json.JSONDecoder(strict=False).raw_decode, []
    opening = _ARRAY_START.match(text)
    with suppress(ValueError):
        while opening:
            ends.append(decode(text, opening.end())[1])
            opening = _NEXT_ITEM.match(text, ends[-1])
    return ends


def _copy_parquet(source: Path, target: Path, dropped: set[int]) -> None:
    from pyarrow import parquet

    table = parquet.read_table(source)
    parquet.write_table(table.filter([n not in dropped for n in range(len(table))]), target)
