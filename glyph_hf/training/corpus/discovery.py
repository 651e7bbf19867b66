"""Finding the words that a segmenter lacks, in the stream of the words that it cut.

A run of tokens is a word if its parts hold together, and it has many different neighbours.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import character_counts
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.models.normalization import HAN_WORD

from .cutting import BREAK, GAP

FEWEST_USES = 5
_POSITION_BITS = 24  # so at most 16M tokens are looked at, spread evenly over the corpus
_ID_BITS = 19
_SAMPLE_BLOCK = 1 << 12
_MOST_TOKENS, _LONGEST_WORD = 4, 7
_LEAST_COHESION, _LEAST_ENTROPY = 0.12, 1.2
_ENOUGH_NEIGHBOURS = 20  # however often one of them comes, as 總統 does after a name
_COHESION_OF_PHRASES = 0.6  # two dictionary words side by side are seldom a word
# A word made of everyday characters, such as 馬上, is only a small share of their uses, so its
# cohesion is low. If it is frequent, it is judged by its lift: how far its count is above chance.
_FREQUENT_SHARE, _FREQUENT_COUNT = 8e-6, 30
_LEAST_LIFT, _LIFT_OVER_GRAMMAR = 8, 25
_LIFT_WITH_AFFIX, _LIFT_OF_PHRASES = 60, 3000
# Model-written: characters that begin or end phrases and hardly any new word.
_GRAMMAR = (
    "的了是在和與与及或也都就而並并且之其這这那該该此各每於于被把讓让將将從从對对向為为以由等我你"
)
_GRAMMAR += (
    "您他她它們们很更最再又還还已有沒没要能請请但則则即個个一兩两幾几第所到跟給给至較较仍均亦除因"
)
_SELDOM_FIRST = set(_GRAMMAR + "如若當当不會会")
_SELDOM_LAST = set(_GRAMMAR + "若不說说嗎吗呢吧啊著着過过時时後后前上下中內内起來来去今者約约事")
_PREFIXES, _SUFFIXES = set("副前總总非新年月日"), set("區区市縣县族業业性化人們们年月日")


class NewWord(NamedTuple):
    word: str
    score: float
    sure: bool  # or only likely, which is for a person to judge
    cuts: list[tuple[int, ...]]  # the runs of ids that spell it


def known_words(user_words: Iterable[str]) -> Callable[[str], bool]:
    """Whether jieba's dictionary or the user's has a word, in either script."""
    import rjieba

    listed = set(map(dictionary_key, user_words))
    return lambda word: rjieba.has_word(plain := dictionary_key(word)) or plain in listed


def sample_of(path: Path) -> np.ndarray:
    """Evenly spread blocks of a file of ids, each ending with a break."""
    ids = np.memmap(path, np.int32, "r")
    blocks = -(-len(ids) // _SAMPLE_BLOCK)
    wanted = min(blocks, (1 << _POSITION_BITS) // (_SAMPLE_BLOCK + 1) - 1)
    starts = np.arange(wanted) * blocks // wanted * _SAMPLE_BLOCK
    ending = np.array([BREAK], np.int32)
    return np.concatenate(
        [part for at in starts for part in (ids[at : at + _SAMPLE_BLOCK], ending)]
    )


def _grouped(keys: np.ndarray, at: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions whose key occurs `least` times, sorted by key, and each key's count.

    `keys` is overwritten, since copies of it would be the peak of a whole run's memory.
    """
    keys <<= _POSITION_BITS
    keys |= at
    keys.sort()
    at = keys.astype(np.int32) & ((1 << _POSITION_BITS) - 1)
    keys >>= _POSITION_BITS
    counts = np.diff(np.flatnonzero(keys[1:] != keys[:-1]), prepend=-1, append=len(keys) - 1)
    return at[np.repeat(counts >= least, counts)], counts[counts >= least]


def _entropies(neighbours: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of each group's neighbours. Punctuation counts as a new neighbour every time."""
    groups = np.repeat(np.arange(len(counts)), counts)
    pairs, times = np.unique((groups << 32 | neighbours)[neighbours >= 0], return_counts=True)
    sums = np.bincount(pairs >> 32, times * np.log(times), len(counts))
    entropies = np.log(counts) - sums / counts
    varied = np.bincount(pairs >> 32, minlength=len(counts)) >= _ENOUGH_NEIGHBOURS
    return np.maximum(entropies, _LEAST_ENTROPY * varied)


class _Candidates:
    """Counts runs of tokens, the shortest first, and keeps those that behave as words."""

    def __init__(
        self, ids: np.ndarray, words: Sequence[str], known: Callable[[str], bool], least: int
    ) -> None:
        self.ids = np.pad(ids, (1, _MOST_TOKENS), constant_values=BREAK)
        self._words, self._known = words, known
        # Tables by id, which gaps and breaks index from the end.
        self.counts = np.roll(np.bincount(ids - GAP, minlength=len(words) - GAP), GAP)
        ranked = np.argsort(-self.counts[:GAP], kind="stable")[: (1 << _ID_BITS) - 1]
        frequent = ranked[self.counts[ranked] >= least].tolist()
        han = [i for i in frequent if HAN_WORD.fullmatch(words[i])]
        self.number = np.zeros(len(self.counts), np.int32)  # from 1, for the frequent Han words
        self.number[han] = range(1, len(han) + 1)
        singles = [i for i in han if len(words[i]) == 1]
        guesses = [i for i in han if len(words[i]) > 1 and not known(words[i])]  # by jieba's HMM
        # A loose token is a single character or a guess, and so may be a piece of an unknown word.
        self.guessed, self.loose = np.zeros((2, len(self.counts)), bool)
        self.guessed[guesses] = self.loose[guesses + singles] = True
        self._total = int(self.counts[:GAP].sum())
        self.frequent = max(_FREQUENT_SHARE * self._total, _FREQUENT_COUNT)
        # How often each string was seen. A character counts wherever no dictionary word holds it.
        self._seen = Counter({words[i]: int(self.counts[i]) for i in han if len(words[i]) > 1})
        pieces = guesses + singles
        self._seen += character_counts([words[i] for i in pieces], self.counts[pieces])
        self.found: dict[str, NewWord] = {}

    def _strength(self, run: tuple[int, ...], word: str) -> float:
        """How well a run holds together at its weakest joint, or zero if not well enough."""
        count, seen = self._seen[word], self._seen
        between_tokens = accumulate(len(self._words[i]) for i in run[:-1])
        joints = range(1, len(word)) if len(run) == 1 else between_tokens
        chance = max(max(seen[word[:i]], count) * max(seen[word[i:]], count) for i in joints)
        if len(run) == 1 and len(word) > 2:
            chance = max(chance, math.prod(sorted(seen[c] for c in word)[:: len(word) - 1]))
        cohesion = count / math.sqrt(chance)
        lift = count * self._total / chance if count >= self.frequent else 0
        if self._is_grammar(run, word):
            return cohesion * (len(word) == 2 and lift >= _LIFT_OVER_GRAMMAR)
        if not self.loose[list(run)].any():
            return cohesion * (cohesion >= _COHESION_OF_PHRASES or lift >= _LIFT_OF_PHRASES)
        least_lift = _LEAST_LIFT if len(word) == 2 else _LIFT_WITH_AFFIX
        return cohesion * (cohesion >= _LEAST_COHESION or lift >= least_lift)

    def _is_grammar(self, run: tuple[int, ...], word: str) -> bool:
        starts_badly = self.loose[run[0]] and word[0] in _SELDOM_FIRST
        ends_badly = self.loose[run[-1]] and word[-1] in _SELDOM_LAST
        return starts_badly or ends_badly or "的" in word

    def _is_sure(self, run: tuple[int, ...], word: str, cohesion: float) -> bool:
        needed = _LEAST_COHESION if self.loose[list(run)].any() else _COHESION_OF_PHRASES
        has_affix = self._words[run[0]] in _PREFIXES or self._words[run[-1]] in _SUFFIXES
        affixed = has_affix and len(word) > 2 and len(run) > 1
        return bool(cohesion >= needed) and not affixed and not self._is_grammar(run, word)

    def consider(self, at: np.ndarray, sizes: np.ndarray, tokens: int) -> None:
        """`at` has the positions of each run together, and `sizes` how many there are of each."""
        ids = self.ids
        runs = list(map(tuple, ids[at[sizes.cumsum() - sizes, None] + np.arange(tokens)].tolist()))
        spelled = ["".join(map(self._words.__getitem__, run)) for run in runs]
        for word, size in zip(spelled, sizes.tolist(), strict=True):
            self._seen[word] += size * (tokens > 1)
        strengths = np.array(list(map(self._strength, runs, spelled)))
        chosen = np.flatnonzero(strengths)
        at, sizes = at[np.repeat(strengths > 0, sizes)], sizes[chosen]
        freedom = np.minimum(_entropies(ids[at - 1], sizes), _entropies(ids[at + tokens], sizes))
        for i, entropy in zip(chosen.tolist(), freedom.tolist(), strict=True):
            word = spelled[i]
            if entropy >= _LEAST_ENTROPY and len(word) <= _LONGEST_WORD and not self._known(word):
                score = strengths[i] * min(entropy, 3) * math.log(self._seen[word])
                earlier = self.found.get(word, NewWord(word, 0, False, []))
                sure = earlier.sure or self._is_sure(runs[i], word, strengths[i])
                cuts = [*earlier.cuts, runs[i]]
                self.found[word] = NewWord(word, max(score, earlier.score), sure, cuts)


def find_new_words(
    ids: np.ndarray, words: Sequence[str], known: Callable[[str], bool], least: int
) -> list[NewWord]:
    """The best first. `ids` has gaps and breaks, and `least` is how often a word must occur."""
    candidates = _Candidates(ids, words, known, least)
    ids, number = candidates.ids, candidates.number
    if len(at := np.flatnonzero(candidates.guessed[ids])):
        candidates.consider(*_grouped(number[ids[at]].astype(np.int64), at, least), 1)
    # The commonest particles and verbs would be most of the work, and start no word.
    particles = [i for i, word in enumerate(words) if word in "的了是在和與与及"]
    starts = (number > 0) & ~np.isin(np.arange(len(number)), particles)
    at = np.flatnonzero(starts[ids[:-1]] & starts[ids[1:]]).astype(np.int32)
    groups = number[ids[at]].astype(np.int64)
    for tokens in range(2, _MOST_TOKENS + 1):
        following = number[ids[at + tokens - 1]]
        usable = following > 0
        at, sizes = _grouped(groups[usable] << _ID_BITS | following[usable], at[usable], least)
        firsts = at[sizes.cumsum() - sizes]
        # Runs of dictionary words are weighed only while they are a quarter of a part's uses.
        parts = ids[firsts[:, None] + np.arange(tokens)]
        worthy = candidates.loose[parts].any(1) | (4 * sizes >= candidates.counts[parts].min(1))
        at, sizes = at[np.repeat(worthy, sizes)], sizes[worthy]
        if not len(at):
            break
        candidates.consider(at, sizes, tokens)
        groups = np.repeat(np.arange(len(sizes)), sizes)
    found = candidates.found
    kept = (
        new for new in found.values() if not _is_phrase(new.word, lambda w: w in found or known(w))
    )
    return sorted(kept, key=lambda new: (not new.sure, -new.score, new.word))


def _is_phrase(text: str, is_word: Callable[[str], bool]) -> bool:
    """A long run of whole words, such as a title and a name."""

    def splits(rest: str) -> bool:
        return any(
            is_word(rest[:i]) and (is_word(rest[i:]) or splits(rest[i:]))
            for i in range(2, len(rest) - 1)
        )

    return len(text) > 4 and splits(text)


class Joiner:
    """Puts the new words' ids in place of the runs that spell them, the longest first."""

    def __init__(self, found: Sequence[NewWord], words: list[str]) -> None:
        """Adds the new words to `words`."""
        index = {word: i for i, word in enumerate(words)} if found else {}
        words += [new.word for new in found if new.word not in index]
        self.ids = {word: i for i, word in enumerate(words)} if found else {}
        every_run = [(*run, self.ids[new.word]) for new in found for run in new.cuts]
        self._runs = []
        for tokens in range(_MOST_TOKENS, 1, -1):
            runs = [run for run in every_run if len(run) == tokens + 1]
            if runs:
                table = np.array(runs)
                table = table[np.argsort(self._keys(table[:, :-1]))]
                self._runs.append((table, self._keys(table[:, :-1])))
        # Bit k says that a word is the k-th token of some run.
        self._places = np.zeros(len(words) - GAP, np.uint8)
        for table, _ in self._runs:
            for place in range(2):
                self._places[table[:, place]] |= 1 << place

    @staticmethod
    def _keys(runs: np.ndarray) -> np.ndarray:
        return runs.astype(np.int64) @ (np.int64(0x9E3779B97F4A7C1) ** np.arange(runs.shape[1]))

    def join(self, ids: np.ndarray) -> np.ndarray:
        """In place. A new word takes the place of its first token, and the others become gaps."""
        if not self._runs:
            return ids
        places = self._places[ids]
        possible = np.flatnonzero(places[:-1] & (places[1:] >> 1) & 1)
        for table, keys in self._runs:
            span = np.arange(table.shape[1] - 1)
            at = possible[possible + len(span) <= len(ids)]
            runs = ids[at[:, None] + span]
            rows = table[np.searchsorted(keys, self._keys(runs)).clip(max=len(keys) - 1)]
            matched = (rows[:, :-1] == runs).all(1)
            at, rows = at[matched], rows[matched]
            apart = np.diff(at, prepend=-len(span)) >= len(span)
            ids[at[apart, None] + span] = GAP
            ids[at[apart]] = rows[apart, -1]
        return ids
