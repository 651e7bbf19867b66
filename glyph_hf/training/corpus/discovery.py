"""Finding the words that a segmenter lacks, in the stream of the words that it cut.

A run of tokens is a word if its parts hold together (see `cohesion.py`), and it has many different
neighbours on both sides.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_key

from .cohesion import ID_BITS, Run, Tokens, is_sure, word_cohesion
from .numbering import BREAK

FEWEST_USES = 5
MOST_TOKENS = 4  # in one new word
_LONGEST_WORD = 7  # characters
_SHORTEST_PHRASE = 5  # characters
_POSITION_BITS = 24  # so at most 16M tokens are looked at, spread evenly over the corpus
_SAMPLE_BLOCK = 1 << 12
_LEAST_ENTROPY = 1.2  # of the neighbours on either side, in nats; tuned
_MOST_ENTROPY = 3  # more than this does not raise a word's score
_ENOUGH_NEIGHBOURS = 20  # however often one of them comes, as 總統 does after a name
# The commonest particles and verbs would be most of the work, and start no word.
_PARTICLES = "的了是在和與与及"
# A run of dictionary words is weighed only if it is this share of its rarest part's uses.
_LEAST_SHARE_OF_PART = 0.25


class NewWord(NamedTuple):
    word: str
    score: float
    sure: bool  # or only likely, which is for a person to judge
    runs: list[Run]  # each run of tokens that spells it


class _Occurrences(NamedTuple):
    """Where some runs of one length occur in the stream."""

    length: int  # in tokens
    positions: np.ndarray  # those of the first run, then those of the second, and so on
    counts: np.ndarray  # how many positions each run has

    def runs(self, ids: np.ndarray) -> np.ndarray:
        """A row of token ids for each run."""
        first_positions = self.positions[self.counts.cumsum() - self.counts]
        return ids[first_positions[:, None] + np.arange(self.length)]

    def only(self, is_kept: np.ndarray) -> "_Occurrences":
        positions = self.positions[np.repeat(is_kept, self.counts)]
        return _Occurrences(self.length, positions, self.counts[is_kept])

    def run_numbers(self) -> np.ndarray:
        """Which run each position belongs to."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


def known_words(user_words: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether jieba's dictionary or the user's has a word, in either script."""
    import rjieba

    user_keys = set(map(dictionary_key, user_words))

    def is_known(word: str) -> bool:
        key = dictionary_key(word)
        return rjieba.has_word(key) or key in user_keys

    return is_known


def sample_of(path: Path) -> np.ndarray:
    """Evenly spread blocks of a file of ids, each ending with a break."""
    ids = np.memmap(path, np.int32, "r")
    blocks = math.ceil(len(ids) / _SAMPLE_BLOCK)
    most_blocks = (1 << _POSITION_BITS) // (_SAMPLE_BLOCK + 1) - 1
    taken = min(blocks, most_blocks)
    ending = np.array([BREAK], np.int32)
    parts = []
    for number in range(taken):
        start = number * blocks // taken * _SAMPLE_BLOCK
        parts += [ids[start : start + _SAMPLE_BLOCK], ending]
    return np.concatenate(parts)


def find_new_words(
    ids: np.ndarray, words: Sequence[str], is_known: Callable[[str], bool], min_count: int
) -> list[NewWord]:
    """The best first. `ids` has gaps and breaks, and `min_count` is how often a word must occur."""
    tokens = Tokens(ids, words, is_known, min_count)
    ids = np.pad(ids, (1, MOST_TOKENS), constant_values=BREAK)  # so that every run has neighbours
    seen = tokens.string_counts()
    new_words: dict[str, NewWord] = {}
    # The shortest runs come first, since they are the sides that longer ones are measured by.
    for occurrences in _frequent_runs(ids, tokens, min_count):
        runs = list(map(tuple, occurrences.runs(ids).tolist()))
        if occurrences.length > 1:
            for run, count in zip(runs, occurrences.counts.tolist(), strict=True):
                seen[tokens.spelling(run)] += count
        for new in _wordlike_runs(runs, occurrences, ids, tokens, seen):
            if len(new.word) <= _LONGEST_WORD and not is_known(new.word):
                new_words[new.word] = _combined(new_words.get(new.word), new)

    def is_word(text: str) -> bool:
        return text in new_words or is_known(text)

    kept = [new for new in new_words.values() if not _is_phrase(new.word, is_word)]
    return sorted(kept, key=lambda new: (not new.sure, -new.score, new.word))


def _frequent_runs(ids: np.ndarray, tokens: Tokens, min_count: int) -> Iterator[_Occurrences]:
    """The segmenter's guesses, then runs of two tokens, and then those runs made ever longer."""
    short_ids = tokens.short_ids
    positions = np.flatnonzero(tokens.is_guess[ids])
    if len(positions):
        yield _grouped(short_ids[ids[positions]].astype(np.int64), positions, 1, min_count)

    may_open = short_ids > 0
    may_open[[token for token, word in enumerate(tokens.words) if word in _PARTICLES]] = False
    positions = np.flatnonzero(may_open[ids[:-1]] & may_open[ids[1:]]).astype(np.int32)
    prefixes = short_ids[ids[positions]].astype(np.int64)  # each numbers a run without its end
    for length in range(2, MOST_TOKENS + 1):
        last_parts = short_ids[ids[positions + length - 1]]
        goes_on = last_parts > 0
        keys = prefixes[goes_on] << ID_BITS | last_parts[goes_on]
        occurrences = _grouped(keys, positions[goes_on], length, min_count)
        del keys  # it is the largest array here
        runs = occurrences.runs(ids)
        has_loose_token = tokens.is_loose[runs].any(axis=1)
        rarest_part = tokens.counts[runs].min(axis=1)
        is_large_share = occurrences.counts >= _LEAST_SHARE_OF_PART * rarest_part
        occurrences = occurrences.only(has_loose_token | is_large_share)
        positions = occurrences.positions
        if not len(positions):
            return
        yield occurrences
        prefixes = occurrences.run_numbers()


def _grouped(keys: np.ndarray, positions: np.ndarray, length: int, min_count: int) -> _Occurrences:
    """The positions whose key occurs `min_count` times, sorted by key.

    `keys` is overwritten, since copies of it would be the peak of a whole run's memory. Each
    position rides in its key's low bits while they are sorted.
    """
    keys <<= _POSITION_BITS
    keys |= positions
    keys.sort()
    positions = keys.astype(np.int32) & ((1 << _POSITION_BITS) - 1)
    keys >>= _POSITION_BITS
    last_of_each_key = np.flatnonzero(keys[1:] != keys[:-1])
    counts = np.diff(last_of_each_key, prepend=-1, append=len(keys) - 1)
    return _Occurrences(length, positions, counts).only(counts >= min_count)


def _wordlike_runs(
    runs: Sequence[Run],
    occurrences: _Occurrences,
    ids: np.ndarray,
    tokens: Tokens,
    seen: Counter[str],
) -> Iterator[NewWord]:
    """Those that hold together, and have varied neighbours."""
    spellings = list(map(tokens.spelling, runs))
    cohesions = np.array(
        [word_cohesion(run, word, tokens, seen) for run, word in zip(runs, spellings, strict=True)]
    )
    cohesive = occurrences.only(cohesions > 0)
    before = _entropies(ids[cohesive.positions - 1], cohesive)
    after = _entropies(ids[cohesive.positions + cohesive.length], cohesive)
    entropies = np.minimum(before, after).tolist()
    for number, entropy in zip(np.flatnonzero(cohesions).tolist(), entropies, strict=True):
        if entropy >= _LEAST_ENTROPY:
            run = runs[number]
            word = spellings[number]
            cohesion = cohesions[number]
            score = cohesion * min(entropy, _MOST_ENTROPY) * math.log(seen[word])
            yield NewWord(word, score, sure=is_sure(run, word, cohesion, tokens), runs=[run])


def _entropies(neighbours: np.ndarray, occurrences: _Occurrences) -> np.ndarray:
    """Of each run's neighbours. Punctuation counts as a new neighbour every time."""
    counts = occurrences.counts
    pairs = occurrences.run_numbers() << 32 | neighbours
    distinct_pairs, times = np.unique(pairs[neighbours >= 0], return_counts=True)
    run_of_pair = distinct_pairs >> 32
    # For n neighbours of which each kind comes t times, the entropy is log n - sum(t log t) / n.
    sums = np.bincount(run_of_pair, weights=times * np.log(times), minlength=len(counts))
    entropies = np.log(counts) - sums / counts
    is_varied = np.bincount(run_of_pair, minlength=len(counts)) >= _ENOUGH_NEIGHBOURS
    return np.maximum(entropies, np.where(is_varied, _LEAST_ENTROPY, 0))


def _combined(earlier: NewWord | None, new: NewWord) -> NewWord:
    """The segmenter may cut one word in several ways."""
    if earlier is None:
        return new
    return NewWord(
        word=new.word,
        score=max(earlier.score, new.score),
        sure=earlier.sure or new.sure,
        runs=earlier.runs + new.runs,
    )


def _is_phrase(text: str, is_word: Callable[[str], bool]) -> bool:
    """A long run of whole words of two characters or more, such as a title and a name."""

    def splits(rest: str) -> bool:
        for joint in range(2, len(rest) - 1):
            if is_word(rest[:joint]) and (is_word(rest[joint:]) or splits(rest[joint:])):
                return True
        return False

    return len(text) >= _SHORTEST_PHRASE and splits(text)
