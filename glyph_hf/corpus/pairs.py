"""Files whose cells are whole texts, such as questions and their answers."""

import re
from collections.abc import Sequence
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .columns import MOST_HEADING_ROWS, Row, guess_separator, named_columns, report_heading
from .row_files import json_rows, numbered_cells
from .text_files import MAX_RECORD, bounded_lines, open_text, plain_suffix

QUERY_NAME = (
    "query|question|q|anchor|title|(text|sentence)[ _]?[1a]|[問问][題题]|查[詢询]|[標标][題题]"
)
PASSAGE_NAME = (
    "passage|answer|a|positive|document|text|(text|sentence)[ _]?[2b]|答案|回答|段落|[內内]容"
)


def _separator(lines: list[str], is_csv: bool) -> str:
    """Texts hold commas, so a tab wins, unless it is a stray one in a CSV file."""
    tabbed = ["\t" in line for line in lines[:20]]
    if any(tabbed) and (not is_csv or 2 * sum(tabbed) >= len(tabbed)):
        return "\t"
    return guess_separator(lines, ";,|，") or ("," if is_csv else "\t")


def text_rows(
    path: Path, encoding: str, names: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """The cells of each row of a TSV, CSV or JSON Lines file; by `names` if it has a header."""
    with open_text(path, encoding) as file:
        if plain_suffix(path) in (".jsonl", ".ndjson", ".json"):
            records = list(json_rows(file, path, "text"))
            header = list(dict.fromkeys(name for record in records for name in record))
            rows = [
                (0, header),
                *(
                    (n, [str(r.get(name) or "") for name in header])
                    for n, r in enumerate(records, 1)
                ),
            ]
            if len(header) == len(names):
                rows = (
                    rows
                    if all(any(re.fullmatch(n, cell, re.I) for cell in header) for n in names)
                    else rows[1:]
                )
        else:
            lines = list(bounded_lines(file, path, MAX_RECORD))
            filled = [line for line in lines if line.strip()]
            separator = _separator(filled, plain_suffix(path) == ".csv")
            rows = list(numbered_cells(iter(lines), path, separator, len(names)))
    rows = [(number, [cell.strip() for cell in cells]) for number, cells in rows]
    return [
        row
        for row in named_columns(path, [row for row in rows if any(row[1])], names, optional)
        if row[1]
    ]


def read_text_pairs(
    path: Path, encoding: str = "utf-8", names: Sequence[str] = (QUERY_NAME, PASSAGE_NAME)
) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    rows = text_rows(path, encoding, names)
    spaced = all(len(cells) == 1 and len(cells[0].split()) == 2 for _, cells in rows)
    for index, (number, cells) in enumerate(rows):
        cells = cells[0].split() if spaced else cells
        if len(cells) == 1 and not pairs and index < MOST_HEADING_ROWS:
            report_heading(path, number, cells)
        elif len(cells) == 2:
            pairs.append((cells[0], cells[1]))
        else:
            raise GlyphError(
                f"{path}, line {number}: expected two texts, not {len(cells)}; "
                f"put a tab between them"
            )
    if not pairs:
        raise GlyphError(
            f"{path} has no pairs; put two texts on each line, with a tab between them"
        )
    return pairs
