"""What word2vec draws at random: the words kept, their windows, and the negatives."""

import math
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel, mix
from glyph_hf.training.corpus.cutting import BREAK

# word2vec updates a row after each pair, so the next pair sees a smaller error. Here many pairs'
# steps are added up first, which could overshoot, so together they may move a score only this far.
LARGEST_STEP = 2.0
_SAME_REACH = 4
_SPAN = 256
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_FEWEST_SPANS = 256
_SHORTEST_SPAN = 64


class Sampler(NamedTuple):
    keep: Any  # each word's chance of surviving subsampling
    accept: Any  # Walker's alias table for count ** 0.75
    alias: Any
    window: int
    negatives: int
    block: int  # consecutive words that share their negatives
    negative_share: float = 1.0  # what each counts for, when more are drawn than were asked for
    largest_step: float = LARGEST_STEP


class Draws(NamedTuple):
    """Word i is paired with the `left[i]` words before it and the `right[i]` after it."""

    words: Any
    left: Any
    right: Any
    negatives: Any  # a row for each block


def keep_chances(counts: np.ndarray, subsample: float) -> np.ndarray:
    if not subsample:
        return np.ones(len(counts), np.float32)
    ratio = subsample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def noise_chances(counts: np.ndarray) -> np.ndarray:
    return counts**0.75 / (counts**0.75).sum()


def make_sampler(
    counts: np.ndarray, subsample: float, window: int, negatives: int, block: int, spread: int = 1
) -> Sampler:
    """With a `spread` of 2, twice the negatives are drawn and each counts for half."""
    accept = (noise_chances(counts) * len(counts)).tolist()
    alias = list(range(len(counts)))
    small = [word for word, share in enumerate(accept) if share < 1]
    large = [word for word, share in enumerate(accept) if share >= 1]
    while small and large:
        word = small.pop()
        alias[word] = large[-1]
        accept[large[-1]] -= 1 - accept[word]
        if accept[large[-1]] < 1:
            small.append(large.pop())
    tables = np.array(accept, np.float32), np.array(alias, np.int32)
    return Sampler(
        keep_chances(counts, subsample), *tables, window, negatives * spread, block, 1 / spread
    )


def draw(ids: np.ndarray, sampler: Sampler, seed: int) -> Draws:
    """The same ids and seed always give the same draws, so a checkpoint needs no random state."""
    words, left, right = np.empty((3, len(ids)), np.int32)
    negatives = np.empty((-(-len(ids) // sampler.block), sampler.negatives), np.int32)
    kept = _draw(ids, sampler, seed, Draws(words, left, right, negatives))
    return Draws(words[:kept], left[:kept], right[:kept], negatives[: -(-kept // sampler.block)])


@kernel
def _uniform(bits: Any) -> Any:
    return np.float32(bits & uint64(0xFFFFFF)) * np.float32(2.0**-24)


@kernel
def _below(bits: Any, limit: int) -> Any:
    return np.int64(((bits >> uint64(32)) * uint64(limit)) >> uint64(32))


@kernel
def _draw(ids: np.ndarray, sampler: Sampler, seed: int, draws: Draws) -> int:
    words, left, right, negatives = draws
    counter = mix(seed)
    kept = paragraph = reach = 0
    for position in range(len(ids) + 1):
        word = ids[position] if position < len(ids) else BREAK
        if word == BREAK:
            for i in range(paragraph, kept):
                right[i] = min(left[i], kept - 1 - i)
                left[i] = min(left[i], i - paragraph)
            paragraph = kept
        elif 0 <= word < len(sampler.keep):  # skips rare words, and keeps a bad id from the kernels
            counter += uint64(1)
            bits = mix(counter)
            words[kept] = word
            # Adjacent words get one window size, which leaves fewer words to score for them.
            reach = reach if kept % _SAME_REACH else 1 + _below(bits, sampler.window)
            left[kept] = reach
            kept += _uniform(bits) < sampler.keep[word]
    for block in range(-(-kept // sampler.block)):
        for k in range(sampler.negatives):
            counter += uint64(1)
            bits = mix(counter)
            word = _below(bits, len(sampler.alias))
            negatives[block, k] = (
                word if _uniform(bits) < sampler.accept[word] else sampler.alias[word]
            )
    return kept


@kernel
def _edge(ids: np.ndarray, offset: int, reach: int) -> int:
    """The end of the paragraph at `offset`, if it is near."""
    for at in range(offset, min(offset + reach, len(ids)) if offset else 0):
        if ids[at] == BREAK:
            return at
    return min(offset, len(ids))


@kernel
def _join(ids: np.ndarray, starts: np.ndarray, size: int, joined: np.ndarray) -> int:
    joined[0], used = BREAK, 1
    for start in starts:
        for at in range(_edge(ids, start, size), _edge(ids, start + size, size)):
            joined[used] = ids[at]
            used += 1
        joined[used] = BREAK
        used += 1
    return used


class Spans:
    """The corpus in short stretches, which each epoch visits out of order to mix its sources."""

    def __init__(self, ids: np.ndarray, epochs: int, seed: int) -> None:
        self._ids, self._seed = ids, seed
        self.size = min(_SPAN, max(_SHORTEST_SPAN, len(ids) // _FEWEST_SPANS))
        self.per_epoch = -(-len(ids) // self.size)
        self.total = self.per_epoch * epochs
        # A leap of the golden ratio spreads visits evenly, and needs no stored order.
        leaps = count(round(_GOLDEN_RATIO * self.per_epoch))
        self._leap = next(leap for leap in leaps if math.gcd(leap, self.per_epoch) == 1)
        self._firsts = np.random.default_rng(seed).integers(self.per_epoch, size=epochs)

    def joined(self, positions: range) -> np.ndarray:
        """The spans at these positions of the run, with a break around each."""
        epoch, index = np.divmod(
            np.arange(positions.start, positions.stop, positions.step), self.per_epoch
        )
        starts = (self._firsts[epoch] + index * self._leap) % self.per_epoch * self.size
        joined = np.empty(1 + len(starts) * (2 * self.size + 1), np.int32)
        return joined[: _join(self._ids, starts, self.size, joined)]

    def batches(self, most_words: int, fewest: int) -> list[range]:
        """The run's positions in batches, which are smaller where there would be too few."""
        size = max(1, min(most_words // self.size, self.total // fewest))
        return [range(self.total)[first : first + size] for first in range(0, self.total, size)]

    def seed(self, position: int) -> int:
        return (self._seed << 31) + position
