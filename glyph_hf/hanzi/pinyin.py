"""Pinyin as people type it: its syllables, and whether some characters are read that way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from glyph_hf.models.normalization import LazyTable

from .jieba_dictionary import dictionary_key
from .readings import readings

_LONGEST_SYLLABLE = 6
_LATIN_WORD = re.compile(r"(?:[a-z]+(?:[1-5](?!\d))?)+")
_BETWEEN_SYLLABLES = re.compile(r"[\s'’-]*")
_AFTER_TONE_NUMBER = re.compile(r"(?<=[a-z])[1-5]")


def _toneless_letter(character: str) -> str:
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


@cache
def _spellings() -> dict[str, str]:
    """Without the grunts that have no vowel, which would make pinyin of any English word."""
    sounds = [sound for sound in readings().by_syllable if re.search("[aeiouv]", sound)]
    return {sound.replace("ve", "ue"): sound for sound in sounds} | {s: s for s in sounds}


def _syllables(letters: str, offset: int) -> list[Syllable]:
    """Those that are part of some way to cut all the letters."""
    found, finishing = list[Syllable](), {len(letters)}
    for start in reversed(range(len(letters))):
        for end in finishing.intersection(range(start, start + _LONGEST_SYLLABLE + 1)):
            if sound := _spellings().get(letters[start:end]):
                found.append(Syllable(offset + start, offset + end, sound))
                finishing.add(start)
    return sorted(found, key=lambda syllable: syllable.end) if 0 in finishing else []


def pinyin_runs(lowercase: str) -> Iterator[PinyinRun]:
    """Tones may be given as marks or as numbers, and are ignored."""
    text, run = _TONELESS.translate(lowercase), None
    for word in _LATIN_WORD.finditer(text):
        if run and not _BETWEEN_SYLLABLES.fullmatch(text, run.end, word.start()):
            yield run
            run = None
        syllables, done = list[Syllable](), run.syllables[-1].end if run else 0
        for letters in filter(None, _AFTER_TONE_NUMBER.split(word[0])):
            if not (more := _syllables(letters, done)):
                break
            syllables, done = syllables + more, done + len(letters)
        else:
            earlier = run or PinyinRun(word.start(), 0, [])
            run = PinyinRun(earlier.start, word.end(), earlier.syllables + syllables)
    if run:
        yield run


def ways_to_cut(run: PinyinRun, count: int) -> list[list[str]]:
    """At most `count` readings of a run, those with the fewest syllables first."""
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start, end, sound in run.syllables:
        longer = [[*way, sound] for way in ways.get(start, [])]
        ways[end] = sorted(ways.get(end, []) + longer, key=len)[:count]
    return ways[run.syllables[-1].end]


def misreadings(characters: str, sounds: Sequence[str]) -> tuple[int, int]:
    """How many of the sounds are wrong for their characters' words, and how many only unusual.

    行 is hang in 银行, where xing is wrong. Alone it may be either.
    """
    from pypinyin import Style, pinyin

    def possible(text: str | list[str]) -> list[list[str]]:
        return pinyin(text, Style.NORMAL, heteronym=True, errors=list)  # type: ignore[arg-type]

    key, wrong, unusual = dictionary_key(characters), 0, 0
    for sound, here, alone in zip(sounds, possible(key), possible(list(key)), strict=True):
        wrong += sound in alone and sound not in here
        unusual += sound != here[0]
    return wrong, unusual
