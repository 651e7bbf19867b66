"""One way to write a name: no spaces or punctuation, and numbers a Han digit at a time.

A syllable of pinyin is written as one private character, so that it can stand for one Han one.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.numerals import DIGITS, NUMBER, NUMERALS, THOUSANDS_COMMA, in_digits
from glyph_hf.hanzi.pinyin import pinyin_runs, ways_to_cut
from glyph_hf.hanzi.readings import readings
from glyph_hf.models.normalization import HAN

_FIRST_SYLLABLE = 0xF0000
_SYLLABLES = "\U000f0000-\U000f0fff"
_WAYS_TO_CUT = 4  # a run of pinyin into syllables, as xian may be xi an
_HAN_DIGITS = str.maketrans("0123456789", DIGITS)

# It stays between two numbers while the marks are taken out, so that 3-5 does not become 35.
_NUMBER_BREAK = "\0"
_NUMBER = re.compile(
    rf"(?P<number>{NUMBER.pattern})"
    rf"(?:[^\w\n%{_SYLLABLES}]*(?=(?P<next_number>[\d{NUMERALS}])))?"
)
_MARK_WITHOUT_MEANING = rf"[^\w\n+#%.{_NUMBER_BREAK}{_SYLLABLES}]|_"
_DOT_OUTSIDE_A_NUMBER = rf"\.(?<![{DIGITS}]\.)|\.(?![{DIGITS}])"
_SHORT_LEGAL_FORM = re.compile(r"\( ?([股有])份? ?\) ?(?:(?:有限)?公司|$)", re.MULTILINE)
_DOUBLED_WORD = re.compile(rf"((?:(?![{NUMERALS}])[{HAN}]){{2,6}})\1")
_MARKS = re.compile(f"{_MARK_WITHOUT_MEANING}|{_DOT_OUTSIDE_A_NUMBER}")


def plain_names(names: list[str]) -> list[str]:
    """Each name written plainly. One that has nothing but marks keeps them."""
    # All the names go through each step as one text, which is quicker.
    one_a_line = "\n".join(" ".join(name.split()) for name in names)
    normalized = default_segmenter().normalize(one_a_line)
    text = normalized.lower().replace(_NUMBER_BREAK, " ")
    text = _SHORT_LEGAL_FORM.sub(lambda form: f"{'股份' if form[1] == '股' else ''}有限公司", text)
    text = THOUSANDS_COMMA.sub("", text)
    text = _NUMBER.sub(_plain_number, text)
    text = _MARKS.sub("", text).replace(_NUMBER_BREAK, "-")
    lines = zip(text.split("\n"), normalized.split("\n"), strict=True)
    return [plain or with_marks for plain, with_marks in lines]


def _plain_number(match: re.Match[str]) -> str:
    digits = _in_han_digits(match["number"])
    return digits + _NUMBER_BREAK if match["next_number"] else digits


@lru_cache(1 << 16)
def _in_han_digits(number: str) -> str:
    # A lone numeral may be part of a word, and has look-alikes and sound-alikes of its own.
    is_lone_numeral = len(number) == 1 and not number.isdecimal() and number != "〇"
    if is_lone_numeral:
        return number
    digits = in_digits(number) or number
    return "十" if digits == "10" else digits.translate(_HAN_DIGITS)


def ways_to_read(name: str) -> list[str]:
    """The plain name as it is written, without a doubled word, and with any pinyin as syllables."""
    plain, *with_syllables = plain_names([name, *_with_syllables(name)])
    return list(dict.fromkeys([plain, _DOUBLED_WORD.sub(r"\1", plain), *with_syllables]))


def characters_read_as(unit: str) -> str:
    """The characters that a syllable of pinyin may stand for. Any other unit gives none."""
    number = ord(unit) - _FIRST_SYLLABLE
    if not 0 <= number < len(_syllables()):
        return ""
    return readings().by_syllable[_syllables()[number]]


@cache
def _syllables() -> list[str]:
    return list(readings().by_syllable)


def _as_unit(syllable: str) -> str:
    return chr(_FIRST_SYLLABLE + _syllables().index(syllable))


def _with_syllables(name: str) -> Iterator[str]:
    """The name with every run of pinyin cut in its first way, then in its second, and so on."""
    text = default_segmenter().normalize(name).lower()
    runs = [run for run in pinyin_runs(text) if run.end - run.start > 1]
    cuts_by_run = [ways_to_cut(run, _WAYS_TO_CUT) for run in runs]
    for turn in range(max(map(len, cuts_by_run), default=0)):
        parts = []
        copied_to = 0
        for run, cuts in zip(runs, cuts_by_run, strict=True):
            parts.append(text[copied_to : run.start])
            parts.extend(map(_as_unit, cuts[turn % len(cuts)]))
            copied_to = run.end
        parts.append(text[copied_to:])
        yield "".join(parts)
