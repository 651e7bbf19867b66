"""Rows whose texts are copies may still differ in a label or an answer."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from glyph_hf.io.in_memory import is_null

Labels = dict[str, str]
# Model-written. A column says something about its text, unless it only numbers, dates or locates
# the row. With no name it is a table's index.
_BOOKKEEPING = re.compile(
    r"|#|n|no\.?|num|row|line|i(nde|d)x|unnamed: 0|__index_level_0__|[gu]uid|[upq_]?id|.*[ _-]id"
    r"|(?-i:.*[a-z]I[dD])|(.*[ _-])?(date|time|timestamp|datetime|url|link|path|file|filename)"
    r"|(created|updated|modified|published|crawled)([ _-]?(at|on))?|source"
    r"|.{0,4}([編编序][號号]|日期|[時时][間间]|[網网]址|[連链鏈][結接])|[來来]源",
    re.IGNORECASE,
)
_LABELLING = re.compile(
    "label|class|categor|intent|answer|topic|type|tag|[類类]|[標标][籤签]|答|意[圖图]",
    re.IGNORECASE,
)


def labels_of(cells: Mapping[str, Any]) -> Labels:
    """The cells that are filled in, without those that keep the books."""
    return {
        name: text
        for name, cell in cells.items()
        if not _BOOKKEEPING.fullmatch(name.strip()) or _LABELLING.search(name)
        if not is_null(cell) and (text := str(cell).strip())
    }


def redundant_rows(
    groups: Sequence[Sequence[int]], labels: Mapping[int, Labels]
) -> tuple[list[int], list[tuple[int, str]]]:
    """The rows that add nothing to an earlier one; and the others, each with a column that does."""
    redundant, kept = [], []
    for first, *others in groups:
        seen = set()
        for number in others:
            own = frozenset(labels[number].items())
            new = [name for name, cell in labels[number].items() if labels[first].get(name) != cell]
            if new and own not in seen:
                kept.append((number, new[0]))
            else:
                redundant.append(number)
            seen.add(own)
    return redundant, kept
