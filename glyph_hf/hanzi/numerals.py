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
# Alone, a financial numeral is an ordinary word, as in 大陸 and 收拾.
NUMBER = re.compile(
    rf"\d+(?:\.\d+)*(?:[百千]?[{MYRIADS}]+|[百千](?![克米瓦卡升帕分]))?"
    rf"|[{_FINANCIAL}][{_FINANCIAL}{MYRIADS}零]+"
    rf"|[{_ORDINARY}{MYRIADS}](?:[{_ORDINARY}{MYRIADS}]|0(?![.\d]))*"
)
THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_PLAIN = str.maketrans(
    dict(zip(f"{DIGITS}〇两兩萬億", "0123456789022万亿", strict=True))
    | dict(zip(_FINANCIAL, "1223334566789十百千", strict=True))
    | {"廿": "2十", "卅": "3十"}
)
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8}
_GROUP = "(?:[1-9]千)?0?(?:[1-9]百)?0?(?:[1-9]?十)?[1-9]?"  # under ten thousand
_WELL_FORMED = re.compile(f"(?=[1-9十])(?:{_GROUP}亿)?(?!万)(?:{_GROUP}万)?{_GROUP}")
_LONGEST = 40


@lru_cache(1 << 16)
def in_digits(number: str) -> str | None:
    """A match of `NUMBER` in digits; None if it is no one number, as with 三四十 and 萬一.

    Digits stay as they are, since 007 is not 7, nor version 3.10 version 3.1.
    """
    plain = number.translate(_PLAIN)
    amount = plain.rstrip("".join(_POWERS))
    if _POWERS.keys().isdisjoint(plain):
        return plain
    if len(plain) > _LONGEST or amount.count(".") > 1:
        return None
    if number[0].isdecimal():
        power = sum(map(_POWERS.__getitem__, plain[len(amount) :]))
        return f"{Decimal(f'{amount}e{power}'):f}"
    return str(_value(plain)) if _WELL_FORMED.fullmatch(plain) else None


def _value(plain: str) -> int:
    if plain[-1].isdecimal() and plain[-2] in _POWERS:  # 一万五 is 15,000
        return _sum(plain[:-1]) + int(plain[-1]) * 10 ** (_POWERS[plain[-2]] - 1)
    return _sum(plain)


def _sum(plain: str) -> int:
    for unit, power in reversed(_POWERS.items()):
        above, found, below = plain.partition(unit)
        if found:
            return (_sum(above) or 1) * 10**power + _sum(below)
    return int(plain or 0)
