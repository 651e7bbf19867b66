"""`match` from start to end: a user's table, with a row of a list beside each of its names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ERROR_MODELS, error_model
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.io.columns import Table
from glyph_hf.io.entry_columns import EntryColumn, chosen_position
from glyph_hf.io.rows import Row
from glyph_hf.io.table_writer import with_distinct_names
from glyph_hf.io.word_lists import in_either_encoding, read_name_column
from glyph_hf.matching.linking import Group, Linker, Listing
from glyph_hf.matching.links import THRESHOLD, Link, NameCell, links_of
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Options, listed, option
from glyph_hf.support.progress import logger
from glyph_hf.vectors.loading import open_model

LINK_COLUMNS = ("match", "score", "runner_up", "runner_up_score")
_STATUS_COLUMN = "status"
_DECIMALS = 4
# So that 浙江 agrees with 浙江省. 市 and 縣 stay, since 新竹 has both.
_PROVINCE = re.compile(
    "(?<=..)(?:省|(?:壮族|回族|维吾尔)?自治区)$|(?<=^(?:北京|天津|上海|重庆))市$"
)
_MOST_EXAMPLES = 3


@dataclass(kw_only=True)
class MatchOptions(Options):
    table: Path = option("your names: a table or a list", Path, positional=True, required=True)
    list: Path = option("the entries to link them to", Path, positional=True, required=True)
    column: str | None = option("which column of TABLE has the names: a name, or a number from 1")
    list_column: Sequence[str] = option(
        "which column of LIST has the entries. Give it again for a column of aliases",
        default=(),
        many=True,
        repeated=True,
    )
    within: Sequence[str] = option(
        "link only rows that agree on these columns",
        default=(),
        many=True,
        repeated=True,
        metavar="TABLE_COLUMN=LIST_COLUMN",
    )
    threshold: float = option(
        f"the least score of a match (default {THRESHOLD})", float, THRESHOLD, range=(0, 1)
    )
    errors: str = option(
        "ocr expects look-alike characters, and typing sound-alikes (default any)",
        default="any",
        choices=tuple(ERROR_MODELS),
    )
    sheet: str | None = option("which sheet of TABLE: a name, or a number from 1")
    list_sheet: str | None = option("which sheet of LIST")
    encoding: str = option("of TABLE (default utf-8)", default="utf-8")
    list_encoding: str | None = option("of LIST (default: utf-8, or else that of TABLE)")
    model: str | None = option("the word model that knows short names (default: the bundled one)")


class Joined(NamedTuple):
    rows: Sequence[Sequence[Any]]  # with the header first, if the table has one
    own_columns: int  # so many are the table's


def match(options: MatchOptions) -> Joined:
    names = read_name_column(
        options.table.expanduser(),
        options.encoding,
        options.column,
        sheet=options.sheet,
        keeps_totals=True,
    )
    entries = _read_list(options)
    table = names.table
    pairs = [_both_positions(pair, table, entries.table) for pair in listed(options.within)]
    aliases = [
        chosen_position(entries.table, column, "list_column")
        for column in listed(options.list_column)[1:]
    ]
    listings = _listings(entries.table, [entries.position, *aliases], [pair[1] for pair in pairs])
    linker = Linker(listings, open_model(options.model))

    within = [pair[0] for pair in pairs]
    cells = [
        NameCell(row.line, row.cells[names.position], _group(row, within)) for row in table.rows
    ]
    _report_other_groups([cell for cell in cells if not linker.has(cell.group)])
    links = links_of(linker, cells, error_model(options.errors), options.threshold)
    return _joined(table, links, entries)


def link_cells(link: Link, as_cell: Callable[[float], Any]) -> list[Any]:
    """A cell for each of `LINK_COLUMNS`."""
    cells: list[Any] = []
    for found in (link.match, link.runner_up):
        cells += [found.entry, as_cell(found.score)] if found else [None, None]
    return cells


def _read_list(options: MatchOptions) -> EntryColumn:
    read = partial(
        read_name_column,
        options.list.expanduser(),
        column=next(iter(listed(options.list_column)), None),
        option="list_column",
        sheet=options.list_sheet,
    )
    try:
        if options.list_encoding:
            return read(options.list_encoding)
        return in_either_encoding(read, options.encoding)
    except GlyphError as error:
        raise GlyphError(str(error).replace("`encoding", "`list_encoding")) from None


def _both_positions(pair: str, table: Table, entries: Table) -> tuple[int, int]:
    """One name serves for both."""
    in_table, _, in_list = pair.partition("=")
    return (
        chosen_position(table, in_table, "within"),
        chosen_position(entries, in_list or in_table, "within"),
    )


def _listings(entries: Table, names: Sequence[int], within: Sequence[int]) -> list[Listing]:
    firsts: dict[str, int] = {}  # a JSON cell may not be hashable
    listings = []
    for number, row in enumerate(entries.rows):
        if firsts.setdefault(repr(row.cells), number) == number:
            group = _group(row, within)
            listings += [Listing(name, number, group) for name in entries.texts(row, names)]
    return listings


def _group(row: Row, positions: Sequence[int]) -> Group:
    """A row that lacks one of the values is held to none."""
    values = tuple(_key(str(row.cells[p])) if row.cells[p] is not None else "" for p in positions)
    return values if all(values) else ()


@cache
def _key(value: str) -> str:
    segmenter = default_segmenter()
    folded = dictionary_key(segmenter.fold(segmenter.normalize(value)))
    return _PROVINCE.sub("", "".join(folded.split()))


def _report_other_groups(cells: Sequence[NameCell]) -> None:
    if cells:
        lines = ", ".join(str(cell.line) for cell in cells[:_MOST_EXAMPLES])
        message = "rows whose `within` value no entry has: %s, such as in lines %s"
        logger.warning(message, f"{len(cells):,}", lines)


def _joined(table: Table, links: Sequence[Link], entries: EntryColumn) -> Joined:
    listed_rows = entries.table.rows
    others = [position for position in range(entries.table.width) if position != entries.position]
    header = entries.table.names or [""] * entries.table.width
    other_names = [header[position] or f"list {position + 1}" for position in others]
    added = [*LINK_COLUMNS, _STATUS_COLUMN, *other_names]

    rows: list[list[Any]] = []
    if table.names:
        rows.append(with_distinct_names(table.names, added))
    else:
        logger.info("the columns after your own are: %s", ", ".join(added))
    for row, link in zip(table.rows, links, strict=True):
        cells = listed_rows[link.match.row].cells if link.match else [None] * len(header)
        of_link = link_cells(link, partial(round, ndigits=_DECIMALS))
        rows.append([*row.cells, *of_link, link.status, *(cells[position] for position in others)])
    return Joined(rows, table.width)
