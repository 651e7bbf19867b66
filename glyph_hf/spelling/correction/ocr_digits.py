"""The letters that OCR reads for digits: O for 0, and l or I for 1."""

import re
from collections.abc import Iterator

from .edits import Edit
from .prose import Piece

_DIGITS = str.maketrans("OolIＯｏｌＩ", "0011００１１")
_DIGIT, _LETTER = "0-9０-９", "OolIＯｏｌＩ"
_ANY_LETTER = "A-Za-zＡ-Ｚａ-ｚ_"
# A number, perhaps with a unit in lower case. One that touches other letters is a name or a code.
_NUMBER = re.compile(
    rf"(?<![{_ANY_LETTER}{_DIGIT}#.,:/-])(?:(?<![{_ANY_LETTER}])[.,:/-])?"
    rf"(?P<number>[{_DIGIT}{_LETTER}]++(?:[.,:/-][{_DIGIT}{_LETTER}]++)*+)"
    rf"(?P<unit>[kcm]?m|[km]?g|ml|[KMGT]B)?(?![{_ANY_LETTER}{_DIGIT}])"
)
_COUNTED = re.compile(
    r" ?[年月日號号時时點点分秒天週周元塊块萬万億亿個个人名位次歲岁件張张本頁页條条斤噸吨公米%％]"
)
_AMID_DIGITS = re.compile(rf"[{_DIGIT}].*[{_LETTER}].*[{_DIGIT}]")
_CONFIDENCE = 0.95  # a judgement: no test set has such errors to measure it on


def digit_edits(piece: Piece) -> Iterator[Edit]:
    for found in _NUMBER.finditer(piece.text):
        number, (start, end) = found["number"], found.span("number")
        digits = sum(map(str.isdigit, number))
        counts = found["unit"] or _COUNTED.match(piece.text, end)
        # At an end, a letter may be meant: O2 is oxygen, and 10l is ten litres.
        if not counts and number[-1] in "lｌ" and digits < 3:
            number = number[:-1]
        sure = counts or digits > 1 or _AMID_DIGITS.search(number) or number.endswith("OO")
        if digits and sure and not any(piece.locked[start:end]):
            for at, (old, new) in enumerate(
                zip(number, number.translate(_DIGITS), strict=True), start
            ):
                if old != new:
                    yield Edit(piece.start + at, piece.start + at + 1, old, new, _CONFIDENCE)
