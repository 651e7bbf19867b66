"""The letters that OCR reads for digits: O for 0, and l or I for 1."""

import re
from collections.abc import Iterator

from .edits import Edit
from .prose import Piece

_LOOK_ALIKES = "OolIＯｏｌＩ"
_TO_DIGITS = str.maketrans(_LOOK_ALIKES, "0011００１１")
_DIGITS = "0-9０-９"
_LETTERS = "A-Za-zＡ-Ｚａ-ｚ_"
_SEPARATORS = ".,:/-"
_GROUP = f"[{_DIGITS}{_LOOK_ALIKES}]++"
# A number, perhaps with a unit. One that touches other letters is a name or a code.
_NUMBER = re.compile(
    rf"(?<![{_LETTERS}{_DIGITS}#{_SEPARATORS}])"
    rf"(?:(?<![{_LETTERS}])[{_SEPARATORS}])?"
    rf"(?P<number>{_GROUP}(?:[{_SEPARATORS}]{_GROUP})*+)"
    r"(?P<unit>[kcm]?m|[km]?g|ml|[KMGT]B)?"
    rf"(?![{_LETTERS}{_DIGITS}])"
)
_MEASURE_WORD = re.compile(
    r" ?[年月日號号時时點点分秒天週周元塊块萬万億亿個个人名位次歲岁件張张本頁页條条斤噸吨公米%％]"
)
_LETTER_AMID_DIGITS = re.compile(rf"[{_DIGITS}].*[{_LOOK_ALIKES}].*[{_DIGITS}]")
_MOST_DIGITS_OF_LITRES = 2  # 10l is ten litres
_CONFIDENCE = 0.95  # a judgement: no test set has such errors to measure it on


def digit_edits(piece: Piece) -> Iterator[Edit]:
    for match in _NUMBER.finditer(piece.text):
        start, end = match.span("number")
        if any(piece.locked[start:end]):
            continue
        has_unit = bool(match["unit"] or _MEASURE_WORD.match(piece.text, end))
        number = _part_meant_as_digits(match["number"], has_unit)
        for position, written in enumerate(number, piece.start + start):
            if written in _LOOK_ALIKES:
                digit = written.translate(_TO_DIGITS)
                yield Edit(position, position + 1, written, digit, _CONFIDENCE)


def _part_meant_as_digits(number: str, has_unit: bool) -> str:
    """All of it, all but its last letter, or nothing."""
    digit_count = sum(map(str.isdigit, number))
    if digit_count == 0:
        return ""
    if has_unit:
        return number
    if number[-1] in "lｌ" and digit_count <= _MOST_DIGITS_OF_LITRES:
        number = number[:-1]
    if digit_count > 1 or _LETTER_AMID_DIGITS.search(number) or number.endswith("OO"):
        return number
    return ""  # beside one digit a letter may be meant: O2 is oxygen
