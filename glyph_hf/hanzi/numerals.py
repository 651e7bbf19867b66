"""Numbers as Chinese writes them: 四十五, 肆拾伍, 二〇三 and 1.5萬."""

import re
from decimal import Decimal
from functools import lru_cache

DIGITS = "零一二三四五六七八九"
EVERYDAY_NUMERALS = f"〇{DIGITS}十百千"  # as in a date, or the number of an article
TWO = "两兩"  # before a measure word
_ORDINARY = f"{EVERYDAY_NUMERALS}{TWO}廿卅"
_FINANCIAL = "壹贰貳叁參参肆伍陆陸柒捌玖拾佰仟"
MYRIADS = "万萬亿億"
NUMERALS = _ORDINARY + _FINANCIAL + MYRIADS
NUMBER = re.compile(
    # Digits, perhaps with a power of ten. The 千 of 千克 or the 百 of 百分 is not one.
    rf"\d+(?:\.\d+)*(?:[百千]?[{MYRIADS}]+|[百千](?![克米瓦卡升帕分]))?"
    # Two financial numerals or more. One alone is an ordinary word, as in 大陸 and 收拾.
    rf"|[{_FINANCIAL}][{_FINANCIAL}{MYRIADS}零]+"
    # Ordinary numerals, where 0 may be typed for 〇.
    rf"|[{_ORDINARY}{MYRIADS}](?:[{_ORDINARY}{MYRIADS}]|0(?![.\d]))*"
)
THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
# A plain number has ASCII digits, and the five simplified units: 四十五 is 4十5.
_PLAIN = str.maketrans(
    dict(zip(f"{DIGITS}〇两兩萬億", "0123456789022万亿", strict=True))
    | dict(zip(_FINANCIAL, "1223334566789十百千", strict=True))
    | {"廿": "2十", "卅": "3十"}
)
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8}  # of ten
_UNITS = "".join(_POWERS)
_GROUP = "(?:[1-9]千)?0?(?:[1-9]百)?0?(?:[1-9]?十)?[1-9]?"  # under ten thousand
_WELL_FORMED = re.compile(f"(?=[1-9十])(?:{_GROUP}亿)?(?!万)(?:{_GROUP}万)?{_GROUP}")
_LONGEST = 40  # characters of a number with units


@lru_cache(1 << 16)
def in_digits(number: str) -> str | None:
    """A match of `NUMBER` in digits; None if it is no one number, as with 三四十 and 萬一.

    Digits stay as they are, since 007 is not 7, nor version 3.10 version 3.1.
    """
    plain = number.translate(_PLAIN)
    if _POWERS.keys().isdisjoint(plain):
        return plain
    if len(plain) > _LONGEST or plain.count(".") > 1:
        return None
    if number[0].isdecimal():
        return _scaled(plain)
    if not _WELL_FORMED.fullmatch(plain):
        return None
    return str(_value(plain))


def _scaled(plain: str) -> str:
    """Digits followed by units, as 1.5万."""
    amount = plain.rstrip(_UNITS)
    power = sum(_POWERS[unit] for unit in plain.removeprefix(amount))
    return format(Decimal(f"{amount}e{power}"), "f")


def _value(plain: str) -> int:
    """A last digit straight after a unit counts in the next unit down: 一万五 is 15,000."""
    if plain[-1].isdecimal() and plain[-2] in _POWERS:
        next_unit_down = 10 ** (_POWERS[plain[-2]] - 1)
        return _sum(plain[:-1]) + int(plain[-1]) * next_unit_down
    return _sum(plain)


def _sum(plain: str) -> int:
    """Splits at the largest unit, and adds up both sides."""
    for unit, power in reversed(_POWERS.items()):
        if unit in plain:
            above, _, below = plain.partition(unit)
            multiple = _sum(above) or 1  # 十五 is 1十5
            return multiple * 10**power + _sum(below)
    return int(plain or 0)
