"""What a query in pinyin may stand for, among the characters that follow each other in an index.

A cost is a negative log chance.
"""

import math
import re
from collections.abc import Sequence
from itertools import compress, groupby, product
from typing import NamedTuple

import numpy as np

from glyph_hf.compiled.terms import units
from glyph_hf.hanzi.pinyin import PinyinRun, misreadings, pinyin_runs
from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import Fold, paired
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

from .bm25 import Shard, document_frequencies, has_units
from .folding import numbers_in_digits
from .proximity import neighbour_pairs

_MOST_LETTERS = 200  # a query with more is taken to be English
_LATIN_WORD = re.compile(r"[a-z]{3,40}")
_NUMERALS_BY_SOUND = {
    "yi": "一",
    "er": "二",
    "san": "三",
    "si": "四",
    "wu": "五",
    "liu": "六",
    "qi": "七",
    "ba": "八",
    "jiu": "九",
    "shi": "十",
    "bai": "百",
    "qian": "千",
    "wan": "万",
}
# The longest first, or qian would be read as qi.
_NUMERAL_SOUND = re.compile("|".join(sorted(_NUMERALS_BY_SOUND, key=len, reverse=True)))
_SPOKEN_NUMBER = re.compile(f"(?:{_NUMERAL_SOUND.pattern}){{2,}}")
_BEAM_WIDTH = 32
_MOST_INTERPRETATIONS = 4  # each is a search of its own
_UNSEEN_PAIR_COST = 5.0  # for two characters that no passage has side by side
_UNUSUAL_SOUND_COST = 2.0  # for a character that is seldom read so
_MOST_EXTRA_COST = 5.0  # over the likeliest interpretation's
_TRUST_LOST_PER_COST = 0.02
_TRUST_BESIDE_A_LATIN_WORD = 0.7  # where the index has the letters as they are, such as "change"
_TRUST_IN_A_LONE_NUMBER = 0.7  # shiwu is 食物 more often than 十五
_NO_CHARACTER = " "  # stands before the first syllable, and for one that no character fits


class Interpretation(NamedTuple):
    """One thing that a query may mean."""

    text: str
    trust: float  # what its hits' scores are multiplied by


class _Homophones(NamedTuple):
    """The index's characters that can be read as one syllable."""

    code_points: np.ndarray
    frequencies: np.ndarray  # how many passages have each


class _Spelling(NamedTuple):
    """A character for each syllable so far. The cost comes first, since spellings sort by it."""

    cost: float
    characters: str
    sounds: tuple[str, ...]
    follows: tuple[bool, ...]  # whether the index has each character after the one before

    def followed_by(self, character: str, sound: str, cost: float, follows: bool) -> "_Spelling":
        """`cost` is that of the whole, longer spelling."""
        characters = self.characters + character
        return _Spelling(cost, characters, (*self.sounds, sound), (*self.follows, follows))

    @property
    def is_whole(self) -> bool:
        """Whether the index has each of its characters after the one before."""
        return _NO_CHARACTER not in self.characters and all(self.follows[1:])

    def text(self) -> str:
        """A character that the index has with neither neighbour is a guess, so it stays pinyin."""
        if len(self.characters) == 1:
            return self.characters
        parts = []
        for place, character in enumerate(self.characters):
            has_known_neighbour = any(self.follows[place : place + 2])
            parts.append(character if has_known_neighbour else f" {self.sounds[place]} ")
        return "".join(parts)


_EMPTY_SPELLING = _Spelling(cost=0.0, characters="", sounds=(), follows=())


class PinyinInterpreter:
    def __init__(self, shards: Sequence[Shard], fold: Fold) -> None:
        self._shards = shards
        self._fold = fold
        self._passage_count = sum(map(len, shards))
        self._homophones_by_sound: dict[str, _Homophones] = {}

    def interpretations(self, query: str) -> list[Interpretation]:
        """The query as it is, and then with its pinyin as characters in the likeliest ways."""
        as_typed = Interpretation(query, trust=1.0)
        text = self._fold(query)
        letter_count = sum("a" <= letter <= "z" for letter in text)
        if not 0 < letter_count <= _MOST_LETTERS:
            return [as_typed]

        runs = [run for run in pinyin_runs(text) if not _is_in_a_name(run, text)]
        others = self._with_runs_read(text, runs)
        for word in _LATIN_WORD.findall(text)[:_MOST_INTERPRETATIONS]:
            if mixed := self._as_letters_and_characters(word):
                others.append(Interpretation(text.replace(word, mixed), trust=1.0))
        for run in runs[:_MOST_INTERPRETATIONS]:
            letters = text[run.start : run.end]
            if number := self._with_a_number(letters.replace(" ", "")):
                others.append(number._replace(text=text.replace(letters, number.text)))
        return [as_typed, *others]

    def _with_a_number(self, letters: str) -> Interpretation | None:
        """sanshiliuji as 36计. The index has its numbers in digits, which have no sounds."""
        for spoken in _SPOKEN_NUMBER.finditer(letters):
            numerals = _NUMERAL_SOUND.sub(lambda sound: _NUMERALS_BY_SOUND[sound[0]], spoken[0])
            digits = numbers_in_digits(numerals)
            if not digits.isascii() or not has_units(self._shards, digits, str):
                continue
            if spoken[0] == letters:
                return Interpretation(digits, _TRUST_IN_A_LONE_NUMBER)
            starts = self._whole_spellings(letters[: spoken.start()])
            ends = self._whole_spellings(letters[spoken.end() :])
            if text := self._first_indexed(
                [start + digits + end for start, end in product(starts, ends)]
            ):
                return Interpretation(text, trust=1.0)
        return None

    def _as_letters_and_characters(self, word: str) -> str:
        """qqyinyue as qq音乐, if the index has just that. Otherwise it is empty."""
        if has_units(self._shards, word, str):
            return ""
        cuts = range(1, len(word))
        parts = [*(word[:cut] for cut in cuts), *(word[cut:] for cut in cuts)]
        frequencies = document_frequencies(self._shards, units(parts, str).values)
        indexed = set(compress(parts, frequencies))
        for cut in cuts:
            start = word[:cut]
            end = word[cut:]
            choices = []
            if start in indexed:
                choices += [start + characters for characters in self._whole_spellings(end)]
            if end in indexed:
                choices += [characters + end for characters in self._whole_spellings(start)]
            if choice := self._first_indexed(choices):
                return choice
        return ""

    def _whole_spellings(self, letters: str) -> list[str]:
        """The likeliest, if all the letters are pinyin."""
        if not letters:
            return [""]
        run = next(pinyin_runs(letters), None)
        spellings = self._spellings(run) if run else []
        return [spelling.characters for spelling in spellings if spelling.is_whole]

    def _first_indexed(self, texts: list[str]) -> str:
        """The first whose pairs are all in the index. It is empty if there is none."""
        for text in texts:
            pairs = neighbour_pairs(units([text], str).values)
            if document_frequencies(self._shards, pairs).all():
                return text
        return ""

    def _with_runs_read(self, text: str, runs: list[PinyinRun]) -> list[Interpretation]:
        beginnings = [Interpretation("", trust=1.0)]
        covered = 0  # how much of the text the beginnings stand for
        for run in runs:
            choices = self._interpretations_of_run(run, text[run.start : run.end])
            if choices:
                beginnings = _likeliest_joined(beginnings, text[covered : run.start], choices)
                covered = run.end
        if not covered:
            return []
        return [Interpretation(start.text + text[covered:], start.trust) for start in beginnings]

    def _interpretations_of_run(self, run: PinyinRun, letters: str) -> list[Interpretation]:
        is_latin_word = has_units(self._shards, letters, str)
        costs: dict[str, float] = {}
        for spelling in self._spellings(run):
            wrong_sounds, unusual_sounds = misreadings(spelling.characters, spelling.sounds)
            text = spelling.text()
            if wrong_sounds or text.isascii():
                continue
            if is_latin_word and len(text) == 1:
                continue
            cost = spelling.cost + _UNUSUAL_SOUND_COST * unusual_sounds
            costs[text] = min(costs.get(text, math.inf), cost)

        least_cost = min(costs.values(), default=0)
        full_trust = _TRUST_BESIDE_A_LATIN_WORD if is_latin_word else 1
        interpretations = []
        for text, cost in costs.items():
            extra_cost = cost - least_cost
            if extra_cost <= _MOST_EXTRA_COST:
                trust = full_trust * (1 - _TRUST_LOST_PER_COST * extra_cost)
                interpretations.append(Interpretation(text, trust))
        return interpretations

    def _spellings(self, run: PinyinRun) -> list[_Spelling]:
        """A beam search over every way to cut the run into syllables."""
        beams = {0: [_EMPTY_SPELLING]}  # by the letter at which they end
        for end, syllables in groupby(run.syllables, lambda syllable: syllable.end):
            spellings = []
            for start, _, sound in syllables:
                spellings += self._extended(beams.get(start, []), sound)
            beams[end] = sorted(spellings)[:_BEAM_WIDTH]
        return beams[run.syllables[-1].end]

    def _extended(self, spellings: list[_Spelling], sound: str) -> list[_Spelling]:
        """The likeliest ways to go on with one more syllable."""
        if not spellings:
            return []
        homophones = self._homophones(sound)
        if not len(homophones.code_points):
            return self._extended_by_letters(spellings, sound)

        # The tables have a row for each spelling, and a column for each homophone.
        lasts = np.array([ord(spelling.characters[-1:] or _NO_CHARACTER) for spelling in spellings])
        pairs = paired(lasts[:, None], homophones.code_points)
        pair_frequencies = document_frequencies(self._shards, pairs.ravel()).reshape(pairs.shape)
        last_frequencies = document_frequencies(self._shards, lasts).clip(min=1)
        # A bigram model that backs off to the character's own frequency.
        chance_after_last = pair_frequencies / last_frequencies[:, None]
        chance_anywhere = homophones.frequencies / self._passage_count
        chances = chance_after_last + chance_anywhere * math.exp(-_UNSEEN_PAIR_COST)
        costs = np.array([[spelling.cost] for spelling in spellings]) - np.log(chances)

        rows, columns = np.unravel_index(best_first(-costs.ravel(), _BEAM_WIDTH), costs.shape)
        return [
            spellings[row].followed_by(
                chr(homophones.code_points[column]),
                sound,
                cost=costs[row, column],
                follows=pair_frequencies[row, column] > 0,
            )
            for row, column in zip(rows, columns, strict=True)
        ]

    def _extended_by_letters(self, spellings: list[_Spelling], sound: str) -> list[_Spelling]:
        """A syllable that no character fits stays as letters, beside whatever else is found."""
        cost = _UNSEEN_PAIR_COST + math.log(self._passage_count + 1)
        return [
            spelling.followed_by(_NO_CHARACTER, sound, cost=spelling.cost + cost, follows=False)
            for spelling in spellings
        ]

    def _homophones(self, sound: str) -> _Homophones:
        if sound not in self._homophones_by_sound:
            characters = self._fold(readings().by_syllable[sound])
            points = np.unique(code_points(characters)).astype(int)
            frequencies = document_frequencies(self._shards, points)
            is_held = frequencies > 0
            self._homophones_by_sound[sound] = _Homophones(points[is_held], frequencies[is_held])
        return self._homophones_by_sound[sound]


def _is_in_a_name(run: PinyinRun, text: str) -> bool:
    """The size of pool_size is not 四则."""
    return text.endswith("_", 0, run.start) or text.startswith("_", run.end)


def _likeliest_joined(
    beginnings: list[Interpretation], between: str, endings: list[Interpretation]
) -> list[Interpretation]:
    joined = [
        Interpretation(beginning.text + between + ending.text, beginning.trust * ending.trust)
        for beginning, ending in product(beginnings, endings)
    ]
    joined.sort(key=lambda interpretation: -interpretation.trust)
    return joined[:_MOST_INTERPRETATIONS]
