"""What separates a table's cells: the mark that its header uses, or that most of its rows have."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .headers import UnclearHeaderError
from .rows import SEPARATORS, TableKind

QUOTED_CELL = re.compile(r'(?:^|(?<=[\t;,|]))"(?:[^"]|"")*+"(?=[\t;,|]|$)', re.MULTILINE)
# Commas that separate nothing: in quotes, in 1,2-二氯乙烷, and in a decimal that follows a space.
_NOT_SEPARATING = re.compile(r'"[^"]*"|(?<!\w)(?:\w\'?,){1,9}\w\'?-|(?<=\s)-?\d+,\d+\s*$')
_CHARACTERS_LOOKED_AT = 10_000  # of each line
_HEADER_SAMPLE = 30  # rows
_MOST_ROWS = 0.5  # a share above this is "most"


class Dialect(NamedTuple):
    separator: str
    width: int  # how many columns it makes


def find_dialect(sample: Sequence[str], kind: TableKind, usual_separator: str) -> Dialect:
    """From a file's first lines. `usual_separator` is the one that its suffix suggests."""
    bare_rows = _without_quoted_text(sample)
    shares = {mark: sum(mark in row for row in bare_rows) / len(bare_rows) for mark in SEPARATORS}
    top = sample[:_HEADER_SAMPLE]

    # A header is the surest sign.
    frequent = [mark for mark in SEPARATORS if shares[mark] > _MOST_ROWS]
    occasional = [mark for mark in SEPARATORS if 0 < shares[mark] <= _MOST_ROWS]
    for mark in frequent + occasional:
        header = _clear_header([_plain_cells(line, mark) for line in top], kind)
        if len(header) > 1:
            return Dialect(mark, len(header))

    # Texts hold commas and hardly ever tabs, so one tab is enough, except in a CSV file.
    if usual_separator == "\t" and shares["\t"]:
        frequent.append("\t")
    separator = next((mark for mark in kind.separators if mark in frequent), None)
    if separator is None or _clear_header([[line.strip('" ')] for line in top], kind):
        return Dialect(usual_separator, width=1)
    return Dialect(separator, width=max(row.count(separator) for row in bare_rows) + 1)


def _without_quoted_text(sample: Sequence[str]) -> list[str]:
    """A line for each row, in which every separator separates."""
    rows = QUOTED_CELL.sub("", "\n".join(sample)).split("\n")
    return [_NOT_SEPARATING.sub("", row[:_CHARACTERS_LOOKED_AT]) for row in rows]


def _clear_header(rows: Sequence[list[str]], kind: TableKind) -> list[str]:
    """The header's cells, or none if there is no header or it is in doubt."""
    try:
        position = kind.find_header(rows)
    except UnclearHeaderError:
        return []
    return [] if position is None else rows[position]


def _plain_cells(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator)]
