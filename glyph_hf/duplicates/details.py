"""Differences that folding a text hides, and that can change its meaning all the same."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.scripts import SIMPLIFIED, VARIANT_WORDS, script_of
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import HAN, HAN_CHARACTER, LazyTable

from .wording import in_one_script

SAME_LENGTH = LazyTable(lambda c: folded if len(folded := in_one_script(c)) == 1 else c)
_WORD = re.compile(rf"[^\W_\d{HAN}]+")  # in any alphabet
_REACH = 30  # characters before a word that can show its letter case to count
_AFTER_A_NUMBER = re.compile(r"(?<![A-Za-z\d.])\d[\d.]* ?$")
_IN_A_CODE = re.compile(r"(?:[/\\_=$]|(?:[码碼]|口令|password)[是为為: ]*)[!-~]*$", re.IGNORECASE)
_UNIT = re.compile("[kmgtp]?(?:b|bps|bit)|m(?:w|pa|hz|v|a|j|ω)", re.IGNORECASE)
_BRAND = re.compile("i[A-Z][A-Za-z]+|WiFi|[A-Z][a-z]{2,}[A-Z][A-Za-z]+")  # iPhone, PowerPoint
_SAME_CHARACTER = ({"裡", "裏"}, {"著", "着"})
_VARIANTS = [pair for a, b in VARIANT_WORDS.items() for pair in ((a, b), (b, a))]


def differ_in_a_detail(first: str, second: str) -> bool:
    """Whether letter case or a character's form sets apart two texts that fold alike."""
    first, second = map(default_segmenter().normalize, (first, second))
    if not (places := list(_changed_forms(first, second))):
        return False
    # Simplifying merges some characters, so a simplified text may stand for either.
    simplified = SIMPLIFIED in (script_of(first), script_of(second))
    converted = simplified and script_of(first) != script_of(second)
    words, other_words = _words_by_position(first), _words_by_position(second)
    for at, other_at in places:
        if HAN_CHARACTER.match(first[at]):
            counts = not converted and _are_two_characters(first, at, second[other_at])
        else:
            in_words = at in words and other_at in other_words
            counts = in_words and _case_counts(words[at], other_words[other_at])
        if counts:
            return True
    return False


def _changed_forms(first: str, second: str) -> Iterator[tuple[int, int]]:
    """The places where the texts have characters that differ, and fold alike."""
    folded = SAME_LENGTH.translate(first), SAME_LENGTH.translate(second)
    for a, b, size in Levenshtein.editops(*folded, score_hint=31).as_matching_blocks():
        if first[a : a + size] != second[b : b + size]:
            yield from ((a + i, b + i) for i in range(size) if first[a + i] != second[b + i])


def _are_two_characters(text: str, at: int, other: str) -> bool:
    """As 鍾 and 鐘 are, and as the variants 台 and 臺 are not."""
    pair = {text[at], other}
    if NOT_INTERCHANGEABLE.isdisjoint(pair) or pair in _SAME_CHARACTER:
        return False
    before, after = text[max(at - 1, 0) : at], text[at + 1 : at + 2]
    written, changed = before + text[at] + after, before + other + after
    return not any(a in written and b in changed for a, b in _VARIANTS)


def _words_by_position(text: str) -> dict[int, re.Match[str]]:
    return {at: word for word in _WORD.finditer(text) for at in range(*word.span())}


def _case_counts(first: re.Match[str], second: re.Match[str]) -> bool:
    """It does in a unit (mW), a symbol (x, Co), a password or a link, and not in a word."""
    before = first.string[max(first.start() - _REACH, 0) : first.start()]
    after = first.string[first.end() : first.end() + 1]
    if _AFTER_A_NUMBER.search(before) or _IN_A_CODE.search(before) or _UNIT.fullmatch(first[0]):
        return True
    words = first[0], second[0]
    if not all(map(_is_cased_as_a_word, words)):
        return True
    if len(first[0]) == 1:
        in_a_model_name = re.search(r"[A-Za-z]\d+$", before) or after.isdigit()
        return not in_a_model_name
    in_english = re.search("[A-Za-z] $", before)  # where US is not us
    return bool(in_english) and any(map(str.isupper, words))


def _is_cased_as_a_word(word: str) -> bool:
    is_capitalised = word.istitle() and len(word) > 2
    return word.islower() or word.isupper() or is_capitalised or bool(_BRAND.fullmatch(word))
