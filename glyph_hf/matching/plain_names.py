"""One way to write a name: no spaces or punctuation, and numbers a Han digit at a time."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.numerals import DIGITS, NUMBER, NUMERALS, THOUSANDS_COMMA, in_digits
from glyph_hf.hanzi.pinyin import pinyin_runs, ways_to_cut
from glyph_hf.hanzi.readings import readings

_FIRST_SYLLABLE = 0xF0000  # a syllable of pinyin is one private character
_SYLLABLE = "\U000f0000-\U000f0fff"
_WAYS_TO_CUT = 4
_NUMBER = re.compile(rf"({NUMBER.pattern})(?:[^\w\n%{_SYLLABLE}]*(?=([\d{NUMERALS}])))?")
_MARKS = re.compile(rf"[^\w\n+#%.\0{_SYLLABLE}]|_|\.(?<![{DIGITS}]\.)|\.(?![{DIGITS}])")
_HAN_DIGITS = str.maketrans("0123456789", DIGITS)
# What tells entries of one kind apart: a number, or a lone letter as in 維生素C.
LABEL = re.compile(rf"[{DIGITS}十][{DIGITS}.]*|(?<![a-z])[a-z](?![a-z])[+#]*")
_UNIT = re.compile(rf"(?<=[{DIGITS}十])[a-z]+")


def spelt(names: list[str]) -> list[str]:
    """A name with nothing but marks keeps them."""
    lines = default_segmenter().normalize("\n".join(" ".join(name.split()) for name in names))
    text = THOUSANDS_COMMA.sub("", lines.lower().replace("\0", " "))
    text = _NUMBER.sub(lambda found: _han_digits(found[1]) + "\0" * bool(found[2]), text)
    found = _MARKS.sub("", text).replace("\0", "-").split("\n")
    return [name or line for name, line in zip(found, lines.split("\n"), strict=True)]


@lru_cache(1 << 16)
def _han_digits(number: str) -> str:
    """A lone numeral stays, since it may be part of a word, with look-alikes and sound-alikes."""
    digits = in_digits(number) if number[1:] or number.isdecimal() or number == "〇" else None
    return "十" if digits == "10" else (digits or number).translate(_HAN_DIGITS)


@cache
def _syllables() -> list[str]:
    return list(readings().by_syllable)


def read_as(unit: str) -> str:
    """The characters that a syllable of pinyin may stand for; none if it is no syllable."""
    number = ord(unit) - _FIRST_SYLLABLE
    is_syllable = 0 <= number < len(_syllables())
    return readings().by_syllable[_syllables()[number]] if is_syllable else ""


def ways_to_read(name: str) -> list[str]:
    """As it is written, and with whatever may be pinyin as syllables."""
    return list(dict.fromkeys(spelt([name, *_with_syllables(name)])))


def _with_syllables(name: str) -> Iterator[str]:
    text = default_segmenter().normalize(name).lower()
    runs = [run for run in pinyin_runs(text) if run.end - run.start > 1]
    cuts = [ways_to_cut(run, _WAYS_TO_CUT) for run in runs]
    for turn in range(max(map(len, cuts), default=0)):
        parts, done = [], 0
        for run, ways in zip(runs, cuts, strict=True):
            numbers = map(_syllables().index, ways[turn % len(ways)])
            parts += [text[done : run.start], *(chr(_FIRST_SYLLABLE + n) for n in numbers)]
            done = run.end
        yield "".join([*parts, text[done:]])


def labels_differ(first: str, second: str) -> bool:
    """Whether two folded names have different numbers, units or lone letters in the same role."""
    units, other_units = (set(_UNIT.findall(name)) for name in (first, second))
    if units and other_units and units.isdisjoint(other_units):
        return True
    own, other = _labels(first), _labels(second)
    return any(
        label != rival and label.isascii() == rival.isascii() and (before == left or after == right)
        for before, label, after in own - other
        for left, rival, right in other - own
        if not (_has(other, before, label, after) or _has(own, left, rival, right))
    )


def _labels(name: str) -> set[tuple[str, str, str]]:
    """Each with the characters on either side of it."""
    padded = f"^{name}$"
    return {(padded[m.start() - 1], m[0], padded[m.end()]) for m in LABEL.finditer(padded)}


def _has(labels: set[tuple[str, str, str]], before: str, label: str, after: str) -> bool:
    """A house number that follows the same number of a section is no rival of it."""
    return any(
        own == label and (right == after or (left == before and "$" in (right, after)))
        for left, own, right in labels
    )
