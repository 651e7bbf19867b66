"""What a query in pinyin may stand for, among the characters that follow each other in an index."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.pinyin import PinyinRun, misreadings, pinyin_runs
from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import Fold, paired, units
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

from .bm25 import Shard, document_frequencies

MOST_LETTERS = 200  # a query with more is taken to be English
_BEAM, _MOST_READINGS = 32, 4
_UNSEEN_PAIR = 5.0  # costs are negative log chances
_UNUSUAL_SOUND = 2.0
_MOST_EXTRA_COST = 5.0  # over the likeliest reading's
_TRUST_LOST_PER_COST = 0.02
_TRUST_IN_A_LATIN_WORD = 0.7  # one that the index has as it is written, such as "change"


class Reading(NamedTuple):
    text: str
    trust: float  # what its hits' scores are multiplied by


class _Path(NamedTuple):
    cost: float
    characters: str
    sounds: tuple[str, ...]
    follows: tuple[bool, ...]  # whether the index has each character after the one before


class PinyinReader:
    def __init__(self, shards: Sequence[Shard], fold: Fold) -> None:
        self._shards, self._fold, self._size = shards, fold, sum(map(len, shards))
        self._characters: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def readings(self, query: str) -> list[Reading]:
        """The query as it is, and then with its pinyin as characters in the likeliest ways."""
        text, ways, done = self._fold(query), [Reading("", 1.0)], 0
        if not 0 < sum("a" <= letter <= "z" for letter in text) <= MOST_LETTERS:
            return [Reading(query, 1.0)]
        for run in pinyin_runs(text):
            if found := self._readings_of(run, text[run.start : run.end]):
                longer = [
                    Reading(way.text + text[done : run.start] + new.text, way.trust * new.trust)
                    for way, new in product(ways, found)
                ]
                ways, done = sorted(longer, key=lambda way: -way.trust)[:_MOST_READINGS], run.end
        others = [Reading(way.text + text[done:], way.trust) for way in ways] if done else []
        return [Reading(query, 1.0), *others]

    def _readings_of(self, run: PinyinRun, typed: str) -> list[Reading]:
        as_typed = document_frequencies(self._shards, units([typed], str).values).all()
        costs: dict[str, float] = {}
        for path in self._paths(run):
            wrong, unusual = misreadings(path.characters, path.sounds)
            text = _known_parts(path)
            if not wrong and not text.isascii() and not (as_typed and len(text) == 1):
                costs[text] = min(costs.get(text, math.inf), path.cost + _UNUSUAL_SOUND * unusual)
        least, trust = min(costs.values(), default=0), _TRUST_IN_A_LATIN_WORD if as_typed else 1
        return [
            Reading(text, trust * (1 - _TRUST_LOST_PER_COST * (cost - least)))
            for text, cost in costs.items()
            if cost - least <= _MOST_EXTRA_COST
        ]

    def _read_as(self, sound: str) -> tuple[np.ndarray, np.ndarray]:
        """The index's characters that can be read so, and how many passages have each."""
        if sound not in self._characters:
            points = np.unique(code_points(self._fold(readings().by_syllable[sound]))).astype(int)
            holders = document_frequencies(self._shards, points)
            self._characters[sound] = points[holders > 0], holders[holders > 0]
        return self._characters[sound]

    def _paths(self, run: PinyinRun) -> list[_Path]:
        """A beam search, by the share of the passages with one character that have the next."""
        beams = {0: [_Path(0.0, "", (), ())]}
        for end, syllables in groupby(run.syllables, lambda syllable: syllable.end):
            longer = [
                path
                for start, _, sound in syllables
                for path in self._extended(beams.get(start, []), sound)
            ]
            beams[end] = sorted(longer)[:_BEAM]
        return beams[run.syllables[-1].end]

    def _extended(self, paths: list[_Path], sound: str) -> list[_Path]:
        if not paths:
            return []
        points, holders = self._read_as(sound)
        lasts = np.array([ord(path.characters[-1:] or " ") for path in paths])
        pairs = document_frequencies(self._shards, paired(lasts[:, None], points).ravel())
        pairs = pairs.reshape(len(paths), len(points))
        following = pairs / document_frequencies(self._shards, lasts).clip(min=1)[:, None]
        anywhere = holders / self._size * math.exp(-_UNSEEN_PAIR)
        costs = np.array([[path.cost] for path in paths]) - np.log(following + anywhere)
        if not len(points):  # it stays as letters, beside whatever else is found
            cost = _UNSEEN_PAIR + math.log(self._size + 1)
            return [_with(path, path.cost + cost, " ", sound, False) for path in paths]
        best = zip(*np.unravel_index(best_first(-costs.ravel(), _BEAM), costs.shape), strict=True)
        return [
            _with(paths[a], costs[a, b], chr(points[b]), sound, pairs[a, b] > 0) for a, b in best
        ]


def _with(path: _Path, cost: float, character: str, sound: str, follows: bool) -> _Path:
    return _Path(cost, path.characters + character, (*path.sounds, sound), (*path.follows, follows))


def _known_parts(path: _Path) -> str:
    """A character that the index has with neither neighbour is a guess, so it stays as pinyin."""
    if len(path.characters) == 1:
        return path.characters
    linked = map(any, pairwise([*path.follows, False]))
    parts = zip(path.characters, path.sounds, linked, strict=True)
    return "".join(character if known else f" {sound} " for character, sound, known in parts)
