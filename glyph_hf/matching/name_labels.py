"""What tells names of one kind apart: a number, as in 四段, or a lone letter, as in 維生素C.

All the names here are plain and folded.
"""

import re
from typing import NamedTuple

from glyph_hf.hanzi.numerals import DIGITS

_NUMBER = rf"[{DIGITS}十][{DIGITS}.]*"
_LONE_LETTER = r"(?<![a-z])[a-z](?![a-z])[+#]*"
LABEL = re.compile(f"{_NUMBER}|{_LONE_LETTER}")
_MEASURE = re.compile(rf"(?<=[{DIGITS}十])[a-z]+")  # the mg of 5 mg
_START = "^"
_END = "$"


class _Label(NamedTuple):
    """With the characters on either side of it, which show its role."""

    before: str
    text: str
    after: str


def labels_differ(first: str, second: str) -> bool:
    """Whether two names have different numbers, measures or lone letters in the same role."""
    if _measures_differ(first, second):
        return True
    first_labels = _labels(first)
    second_labels = _labels(second)
    only_in_first = [label for label in first_labels if not _is_among(label, second_labels)]
    only_in_second = [label for label in second_labels if not _is_among(label, first_labels)]
    return any(_are_rivals(label, other) for label in only_in_first for other in only_in_second)


def _measures_differ(first: str, second: str) -> bool:
    first_measures = set(_MEASURE.findall(first))
    second_measures = set(_MEASURE.findall(second))
    return bool(first_measures and second_measures) and first_measures.isdisjoint(second_measures)


def _labels(name: str) -> set[_Label]:
    padded = _START + name + _END
    return {
        _Label(padded[match.start() - 1], match[0], padded[match.end()])
        for match in LABEL.finditer(padded)
    }


def _is_among(label: _Label, others: set[_Label]) -> bool:
    """Whether another name has the label too, in the same role.

    What follows it shows the role: 四段 is a section and 四號 a house. At a name's end, what comes
    before it does.
    """
    for other in others:
        if other.text != label.text:
            continue
        if other.after == label.after:
            return True
        if other.before == label.before and _END in (other.after, label.after):
            return True
    return False


def _are_rivals(first: _Label, second: _Label) -> bool:
    of_one_kind = first.text.isascii() == second.text.isascii()  # both letters, or both numbers
    in_one_role = first.before == second.before or first.after == second.after
    return first.text != second.text and of_one_kind and in_one_role
