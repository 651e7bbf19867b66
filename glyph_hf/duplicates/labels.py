"""Rows whose texts are copies may still differ in a label or an answer."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from glyph_hf.io.in_memory import is_null

Labels = dict[str, str]  # by the name of the column

# Model-written: the names of columns that only number, date or locate a row.
_BOOKKEEPING_NAMES = {
    "a table's index, which has no name": "",
    "a row's number": r"#|n|no\.?|num|row|line|i(nde|d)x|unnamed: 0|__index_level_0__",
    "an id": "[gu]uid|[upq_]?id|.*[ _-]id",
    "an id in camel case": "(?-i:.*[a-z]I[dD])",
    "a time or a place": "(.*[ _-])?(date|time|timestamp|datetime|url|link|path|file|filename)",
    "when it was made": "(created|updated|modified|published|crawled)([ _-]?(at|on))?",
    "a number, a time or a link in Chinese": (
        ".{0,4}([編编序][號号]|日期|[時时][間间]|[網网]址|[連链鏈][結接])"
    ),
    "a source": "source|[來来]源",
}
_BOOKKEEPING = re.compile("|".join(_BOOKKEEPING_NAMES.values()), re.IGNORECASE)
# A name with one of these is a label's all the same, as category_id is.
_LABELLING = re.compile(
    "label|class|categor|intent|answer|topic|type|tag|[類类]|[標标][籤签]|答|意[圖图]",
    re.IGNORECASE,
)


class Disagreement(NamedTuple):
    """A copy that must stay, and a column in which it differs from its group's first row."""

    position: int
    column: str


class SortedCopies(NamedTuple):
    redundant: list[int]  # the positions of those that add nothing to an earlier row
    kept: list[Disagreement]


def labels_of(cells: Mapping[str, Any]) -> Labels:
    """The cells that are filled in, and that may say something about the row's text."""
    labels = {}
    for column, cell in cells.items():
        if is_null(cell) or _is_bookkeeping(column):
            continue
        if text := str(cell).strip():
            labels[column] = text
    return labels


def _is_bookkeeping(column: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(column.strip())) and not _LABELLING.search(column)


def sort_copies(groups: Sequence[Sequence[int]], labels: Mapping[int, Labels]) -> SortedCopies:
    """A copy can go if the first row has all its labels, or an earlier copy has just the same."""
    copies = SortedCopies(redundant=[], kept=[])
    for first, *others in groups:
        seen = set()
        for position in others:
            cells = labels[position].items()
            differing = [column for column, cell in cells if labels[first].get(column) != cell]
            if differing and frozenset(cells) not in seen:
                copies.kept.append(Disagreement(position, differing[0]))
            else:
                copies.redundant.append(position)
            seen.add(frozenset(cells))
    return copies
