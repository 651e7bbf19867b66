"""Differences that folding a text hides, and that can change its meaning all the same."""

import re
from collections.abc import Iterator

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.scripts import SIMPLIFIED, VARIANT_WORDS, script_of
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

from . import edits
from .wording import in_one_script_by_character

_SAME_CHARACTERS = ({"裡", "裏"}, {"著", "着"})
_VARIANTS_BOTH_WAYS = [
    *VARIANT_WORDS.items(),
    *((usual, variant) for variant, usual in VARIANT_WORDS.items()),
]

_WORD = re.compile(rf"[^\W_\d{HAN}]+")  # in any alphabet
_UNIT = re.compile("[kmgtp]?(?:b|bps|bit)|m(?:w|pa|hz|v|a|j|ω)", re.IGNORECASE)  # Mb, mW
_BRAND = re.compile("i[A-Z][A-Za-z]+|WiFi|[A-Z][a-z]{2,}[A-Z][A-Za-z]+")  # iPhone, PowerPoint

# These are searched for in what comes before a word.
_LOOK_BACK = 30  # characters
_AFTER_A_NUMBER = re.compile(r"(?<![A-Za-z\d.])\d[\d.]* ?$")
_IN_A_CODE = re.compile(r"(?:[/\\_=$]|(?:[码碼]|口令|password)[是为為: ]*)[!-~]*$", re.IGNORECASE)
_AFTER_A_MODEL_NUMBER = re.compile(r"[A-Za-z]\d+$")  # the S of iPhone4S
_AFTER_AN_ENGLISH_WORD = re.compile("[A-Za-z] $")


def differ_in_a_detail(first: str, second: str) -> bool:
    """Whether letter case or a character's form sets apart two texts that fold alike."""
    first = default_segmenter().normalize(first)
    second = default_segmenter().normalize(second)
    changed = list(_changed_forms(first, second))
    if not changed:
        return False

    # Simplifying merges some characters, so a simplified text may stand for either of them.
    scripts = {script_of(first), script_of(second)}
    is_converted = SIMPLIFIED in scripts and len(scripts) == 2
    first_words = _words_by_position(first)
    second_words = _words_by_position(second)
    for in_first, in_second in changed:
        if HAN_CHARACTER.match(first[in_first]):
            matters = not is_converted and _is_another_character(first, in_first, second[in_second])
        elif in_first in first_words and in_second in second_words:
            matters = _case_matters(first_words[in_first], second_words[in_second])
        else:
            matters = False
        if matters:
            return True
    return False


def _changed_forms(first: str, second: str) -> Iterator[tuple[int, int]]:
    """The positions in each text of the characters that differ, and fold alike."""
    blocks = edits.shared_blocks(
        in_one_script_by_character(first), in_one_script_by_character(second)
    )
    for first_start, second_start, size in blocks:
        if first[first_start : first_start + size] == second[second_start : second_start + size]:
            continue
        for offset in range(size):
            if first[first_start + offset] != second[second_start + offset]:
                yield first_start + offset, second_start + offset


def _is_another_character(text: str, position: int, replacement: str) -> bool:
    """鐘 is another character than 鍾, while 臺 is only a variant of 台."""
    pair = {text[position], replacement}
    if NOT_INTERCHANGEABLE.isdisjoint(pair) or pair in _SAME_CHARACTERS:
        return False
    # In a few words either character is right.
    before = text[max(position - 1, 0) : position]
    after = text[position + 1 : position + 2]
    written = before + text[position] + after
    replaced = before + replacement + after
    return not any(old in written and new in replaced for old, new in _VARIANTS_BOTH_WAYS)


def _words_by_position(text: str) -> dict[int, re.Match[str]]:
    return {position: word for word in _WORD.finditer(text) for position in range(*word.span())}


def _case_matters(first: re.Match[str], second: re.Match[str]) -> bool:
    """It does in a unit (mW), a symbol (x, Co), a password or a link, and not in a plain word."""
    word = first[0]
    other_word = second[0]
    before = first.string[max(first.start() - _LOOK_BACK, 0) : first.start()]
    after = first.string[first.end() : first.end() + 1]
    if _AFTER_A_NUMBER.search(before) or _IN_A_CODE.search(before) or _UNIT.fullmatch(word):
        return True
    if not (_is_cased_as_a_word(word) and _is_cased_as_a_word(other_word)):
        return True
    if len(word) == 1:
        is_in_a_model_name = _AFTER_A_MODEL_NUMBER.search(before) or after.isdigit()
        return not is_in_a_model_name
    if _AFTER_AN_ENGLISH_WORD.search(before):  # where US is not us
        return word.isupper() or other_word.isupper()
    return False


def _is_cased_as_a_word(word: str) -> bool:
    is_capitalised = word.istitle() and len(word) > 2  # two letters may be an element's symbol
    return word.islower() or word.isupper() or is_capitalised or bool(_BRAND.fullmatch(word))
