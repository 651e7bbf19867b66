"""One way to write a text: simplified, in lower case, with digits, and with breaks for its marks.

A text that is written so is called *marked*.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from glyph_hf.compiled.batches import batches
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.numerals import NUMBER, NUMERALS, THOUSANDS_COMMA, in_digits
from glyph_hf.hanzi.scripts import VARIANT_WORDS
from glyph_hf.models.normalization import LazyTable

from .punctuation import with_breaks, without_breaks

_EXPONENT = re.compile("[⁰¹²³⁴-⁹⁻ⁿ](?<=[0-9A-Za-z)].)")
_SPACES_BETWEEN_NUMERALS = re.compile(rf" (?<=[{NUMERALS}] ) *(?=[{NUMERALS}])")
_WHOLE_NUMBER_WITH_ZEROS = re.compile(r"(?<![\d.])(\d+)\.0+(?![\d.])")  # 50.00
_PERCENT_IN_WORDS = re.compile(r"百分之(\d+(?:\.\d+)?)")
_TENS = "十拾廿卅"
_TEXT_END = "\0"


class Text(NamedTuple):
    written: str  # as it was given, without the spaces around it
    marked: str


def read_texts(texts: Sequence[str]) -> Iterator[Text]:
    for batch in batches(texts):
        # A batch is marked as one text, which is quicker.
        joined = _TEXT_END.join(text.replace(_TEXT_END, " ") for text in texts[batch])
        for text, marked_text in zip(texts[batch], marked(joined).split(_TEXT_END), strict=True):
            written = text.strip()
            # A text of punctuation alone keeps it, and so is a copy only of itself.
            yield Text(written, marked_text if without_breaks(marked_text) else written)


def marked(text: str) -> str:
    return with_breaks(with_digits(in_one_script(text)))


def in_one_script(text: str) -> str:
    """Simplified and in lower case, with the usual one of each word's variant spellings."""
    text = _EXPONENT.sub(r"^\g<0>", text)  # or normalising would make 102 of 10²
    usual_spellings = _usual_spellings()
    return _variant_word().sub(lambda word: usual_spellings[word[0]], _simplified(text))


def in_one_script_by_character(text: str) -> str:
    """As far as it can be done while every character keeps its position."""
    return _ONE_FOR_ONE.translate(text)


def with_digits(text: str) -> str:
    """Each number in one form: 一萬五千, 1.5萬 and 15,000.00 all become 15000."""
    text = THOUSANDS_COMMA.sub("", text)
    text = _SPACES_BETWEEN_NUMERALS.sub("", text)
    text = NUMBER.sub(_as_digits, text)
    text = _WHOLE_NUMBER_WITH_ZEROS.sub(r"\1", text)
    return _PERCENT_IN_WORDS.sub(r"\1%", text)


def _as_digits(match: re.Match[str]) -> str:
    number = match[0]
    digits = in_digits(number)
    if not digits:
        return number
    is_two_numerals = len(number) == len(digits) == 2 and not number.isdecimal()
    if is_two_numerals and set(number).isdisjoint(_TENS):  # 三四 may be three or four
        return number
    return digits


def _simplified(text: str) -> str:
    return _SIMPLIFIED.translate(default_segmenter().normalize(text))


@cache
def _usual_spellings() -> dict[str, str]:
    return {_simplified(variant): _simplified(usual) for variant, usual in VARIANT_WORDS.items()}


@cache
def _variant_word() -> re.Pattern[str]:
    return re.compile("|".join(_usual_spellings()))


def _one_for_one(character: str) -> str:
    folded = in_one_script(character)
    return folded if len(folded) == 1 else character


_SIMPLIFIED = LazyTable(lambda character: dictionary_key(default_segmenter().fold(character)))
_ONE_FOR_ONE = LazyTable(_one_for_one)
