"""Errors of the kinds that typing makes, to plant in right text."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.readings import readings
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.correction.particles import PARTICLES

DICTIONARY_WORDS = 60_000  # the commonest, which an input method offers
COMMONEST_WORDS = 200
BLURRED_SHARE = 0.15  # of the times that the keys are a little wrong, as z for zh

Slip = Callable[[str, random.Random], str]


def keys_of(word: str, blurred: bool) -> tuple[str, ...]:
    if blurred:
        return tuple(map(readings().rough_sound, word))
    return tuple(min(readings().toneless(character), default="") for character in word)


@cache
def offers(blurred: bool) -> dict[tuple[str, ...], dict[str, int]]:
    """What a pinyin input method lists for some keys, with each word's count."""
    by_keys: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for word, count in list(general_dictionary().items())[:DICTIONARY_WORDS]:
        if HAN_WORD.fullmatch(word):
            by_keys[keys_of(word, blurred)][word] = count
    return by_keys


def wrong_choice(word: str, draws: random.Random) -> str:
    """Another of the input method's offers. It lists common words first."""
    blurred = draws.random() < BLURRED_SHARE
    offered = offers(blurred).get(keys_of(word, blurred), {})
    others = {other: count for other, count in offered.items() if other != word}
    if not others or word in PARTICLES:
        return word
    return draws.choices(list(others), list(others.values()))[0]


def wrong_character(word: str, draws: random.Random) -> str:
    """As when the input method cuts the keys into other words."""
    at = draws.randrange(len(word))
    return word[:at] + wrong_choice(word[at], draws) + word[at + 1 :]


def missing(word: str, draws: random.Random) -> str:
    at = draws.randrange(len(word))
    return word[:at] + word[at + 1 :] if len(word) > 1 else word


def doubled(word: str, draws: random.Random) -> str:
    return word * 2 if len(word) < 3 else word + word[-1]


def extra(word: str, draws: random.Random) -> str:
    """What is left of a word that was not quite deleted."""
    return word + draws.choice(list(islice(general_dictionary(), COMMONEST_WORDS)))[0]


def swapped(word: str, draws: random.Random) -> str:
    return word[1::-1] + word[2:]


# How often each is tried. Some leave a word as it is, and then another is drawn.
SLIPS: dict[Slip, int] = {
    wrong_choice: 50,
    wrong_character: 30,
    missing: 12,
    doubled: 6,
    extra: 4,
    swapped: 3,
}
# The published sets of sentences have none of these.
OTHER_SLIPS: dict[Slip, int] = {missing: 14, doubled: 3, extra: 2, swapped: 5}


def mistyped(line: str, draws: random.Random, slips: Mapping[Slip, int] = SLIPS) -> str:
    """With an error in one word, if it has any."""
    words = default_segmenter().words_with_offsets(line)
    spans = [span for _, span in words if HAN_WORD.fullmatch(line[slice(*span)])]
    while spans:
        start, end = spans.pop(draws.randrange(len(spans)))
        (slip,) = draws.choices(list(slips), list(slips.values()))
        wrong = slip(line[start:end], draws)
        if wrong != line[start:end]:
            return line[:start] + wrong + line[end:]
    return line


def with_one_particle(line: str) -> str:
    """With 的 for the first 地 or 得 that is a word by itself."""
    for word, (start, end) in default_segmenter().words_with_offsets(line):
        if word in ("地", "得"):
            return line[:start] + "的" + line[end:]
    return line
