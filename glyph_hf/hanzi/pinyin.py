"""Pinyin as people type it: its syllables, and whether some characters are read that way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from glyph_hf.models.normalization import LazyTable

from .jieba_dictionary import dictionary_key
from .readings import readings

_LONGEST_SYLLABLE = 6
_LATIN_WORD = re.compile(r"(?:[a-z]+(?:[1-5](?!\d))?)+")
_BETWEEN_SYLLABLES = re.compile(r"[\s'’-]*")
_TONE_NUMBER = re.compile(r"(?<=[a-z])[1-5]")


def _toneless_letter(character: str) -> str:
    """Without its tone mark. Keyboards have v for ü."""
    parts = unicodedata.normalize("NFD", character)
    if parts.startswith("u\u0308"):
        return "v"
    return parts[0] if parts[0].isascii() else character


_TONELESS = LazyTable(_toneless_letter)


class Syllable(NamedTuple):
    start: int  # among the letters of its run
    end: int
    sound: str


class PinyinRun(NamedTuple):
    """A stretch of a text that can be read as pinyin."""

    start: int
    end: int
    syllables: list[Syllable]  # every way to cut it, by their ends: xian is also xi and an


class Misreadings(NamedTuple):
    wrong: int  # sounds that the character has, but not in this word
    unusual: int  # sounds that are not the character's first choice here


@cache
def _spellings() -> dict[str, str]:
    """Each way to type a syllable, and the syllable."""
    # The grunts that have no vowel would make pinyin of any English word.
    sounds = [sound for sound in readings().by_syllable if re.search("[aeiouv]", sound)]
    typed_with_u = {sound.replace("ve", "ue"): sound for sound in sounds}
    return typed_with_u | {sound: sound for sound in sounds}


def _syllables(letters: str, offset: int) -> list[Syllable]:
    """Those from which the letters can be cut to their end. None, unless all can be cut."""
    syllables = []
    can_finish_from = {len(letters)}
    for start in reversed(range(len(letters))):
        for end in can_finish_from.intersection(range(start, start + _LONGEST_SYLLABLE + 1)):
            sound = _spellings().get(letters[start:end])
            if sound:
                syllables.append(Syllable(offset + start, offset + end, sound))
                can_finish_from.add(start)
    if 0 not in can_finish_from:
        return []
    return sorted(syllables, key=lambda syllable: syllable.end)


def _syllables_of_word(word: str, offset: int) -> list[Syllable]:
    """None, unless all of it is pinyin. A tone number always ends a syllable."""
    syllables = []
    for letters in filter(None, _TONE_NUMBER.split(word)):
        of_letters = _syllables(letters, offset)
        if not of_letters:
            return []
        syllables += of_letters
        offset += len(letters)
    return syllables


def pinyin_runs(lowercase: str) -> Iterator[PinyinRun]:
    """Tones may be given as marks or as numbers, and are ignored."""
    text = _TONELESS.translate(lowercase)
    run: PinyinRun | None = None
    for word in _LATIN_WORD.finditer(text):
        if run and not _BETWEEN_SYLLABLES.fullmatch(text, run.end, word.start()):
            yield run
            run = None
        letters_so_far = run.syllables[-1].end if run else 0
        syllables = _syllables_of_word(word[0], letters_so_far)
        if not syllables:
            continue
        if run:
            run = PinyinRun(run.start, word.end(), run.syllables + syllables)
        else:
            run = PinyinRun(word.start(), word.end(), syllables)
    if run:
        yield run


def ways_to_cut(run: PinyinRun, count: int) -> list[list[str]]:
    """At most `count` readings of a run, those with the fewest syllables first."""
    ways: dict[int, list[list[str]]] = {0: [[]]}  # by the number of letters that they cover
    for start, end, sound in run.syllables:
        longer = [[*way, sound] for way in ways.get(start, [])]
        ways[end] = sorted(ways.get(end, []) + longer, key=len)[:count]
    return ways[run.syllables[-1].end]


def misreadings(characters: str, sounds: Sequence[str]) -> Misreadings:
    """How many of the sounds are wrong for their characters' words, and how many only unusual.

    行 is hang in 银行, where xing is wrong. Alone it may be either.
    """
    key = dictionary_key(characters)
    in_their_words = _possible_sounds(key)
    on_their_own = [_possible_sounds(character)[0] for character in key]
    wrong = 0
    unusual = 0
    for sound, here, alone in zip(sounds, in_their_words, on_their_own, strict=True):
        if sound in alone and sound not in here:
            wrong += 1
        if sound != here[0]:
            unusual += 1
    return Misreadings(wrong, unusual)


@lru_cache(1 << 12)
def _possible_sounds(text: str) -> list[list[str]]:
    """For each character, with the usual one first."""
    from pypinyin import Style, pinyin

    return pinyin(text, Style.NORMAL, heteronym=True, errors=list)  # type: ignore[arg-type]
