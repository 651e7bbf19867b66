"""What word2vec draws at random: the words kept, their windows, and the negatives."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel, mix
from glyph_hf.training.corpus.numbering import BREAK

# word2vec updates a row after each pair, so the next pair sees a smaller error. Here many pairs'
# steps are added up first, which could overshoot, so together they may move a score only this far.
LARGEST_STEP = 2.0
_NOISE_POWER = 0.75  # word2vec's
# So many adjacent words get one window size, which leaves fewer words to score for them.
_WORDS_PER_REACH = 4

# A span is as long as it can be while the corpus has `_FEWEST_SPANS`, within these bounds.
_SHORTEST_SPAN = 64
_LONGEST_SPAN = 256
_FEWEST_SPANS = 256
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Sampler(NamedTuple):
    """The chances and sizes of the draws. The tables are arrays, or tensors on a device."""

    keep: Any  # each word's chance of surviving subsampling
    accept: Any  # the negatives' `AliasTable`
    alias: Any
    window: int
    negatives: int
    block: int  # consecutive words that share their negatives
    negative_share: float = 1.0  # what each counts for, when more are drawn than were asked for
    largest_step: float = LARGEST_STEP

    def in_blocks_of(self, block: int) -> "Sampler":
        """Longer blocks draw more negatives, so that each takes no more of a step than before."""
        spread = max(1, block // self.block)
        return self._replace(
            block=block,
            negatives=self.negatives * spread,
            negative_share=self.negative_share / spread,
        )


class Draws(NamedTuple):
    """Word i is paired with the `left[i]` words before it and the `right[i]` after it."""

    words: Any
    left: Any
    right: Any
    negatives: Any  # a row for each block


class AliasTable(NamedTuple):
    """Walker's method: draw w uniformly, and keep it by chance `accept[w]` or take `alias[w]`."""

    accept: np.ndarray
    alias: np.ndarray


def keep_chances(counts: np.ndarray, subsample: float) -> np.ndarray:
    """Each word's chance of surviving subsampling, by the formula in word2vec's code."""
    if not subsample:
        return np.ones(len(counts), np.float32)
    ratio = subsample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def noise_chances(counts: np.ndarray) -> np.ndarray:
    """Each word's chance of being drawn as a negative."""
    weights = counts**_NOISE_POWER
    return weights / weights.sum()


def _alias_table(chances: np.ndarray) -> AliasTable:
    accept = (chances * len(chances)).tolist()
    alias = list(range(len(chances)))
    underfull = [word for word, share in enumerate(accept) if share < 1]
    overfull = [word for word, share in enumerate(accept) if share >= 1]
    while underfull and overfull:
        word = underfull.pop()
        donor = overfull[-1]
        alias[word] = donor
        accept[donor] -= 1 - accept[word]
        if accept[donor] < 1:
            underfull.append(overfull.pop())
    return AliasTable(np.array(accept, np.float32), np.array(alias, np.int32))


def make_sampler(
    counts: np.ndarray, subsample: float, window: int, negatives: int, block: int, spread: float = 1
) -> Sampler:
    """With a `spread` of 2, twice the negatives are drawn and each counts for half."""
    noise = _alias_table(noise_chances(counts))
    drawn = round(negatives * spread)
    return Sampler(
        keep=keep_chances(counts, subsample),
        accept=noise.accept,
        alias=noise.alias,
        window=window,
        negatives=drawn,
        block=block,
        negative_share=negatives / drawn,
    )


def draw(ids: np.ndarray, sampler: Sampler, seed: int) -> Draws:
    """The same ids and seed always give the same draws, so a checkpoint needs no random state."""
    words, left, right = np.empty((3, len(ids)), np.int32)
    negatives = np.empty((math.ceil(len(ids) / sampler.block), sampler.negatives), np.int32)
    kept = _fill_draws(ids, sampler, seed, Draws(words, left, right, negatives))
    blocks = math.ceil(kept / sampler.block)
    return Draws(words[:kept], left[:kept], right[:kept], negatives[:blocks])


@kernel
def _uniform(bits: Any) -> Any:
    """A number from 0 to 1, from the low 24 of 64 random bits."""
    return np.float32(bits & uint64(0xFFFFFF)) * np.float32(2.0**-24)


@kernel
def _below(bits: Any, limit: int) -> Any:
    """A whole number below `limit`, from the high 32 of 64 random bits."""
    return np.int64(((bits >> uint64(32)) * uint64(limit)) >> uint64(32))


@kernel
def _end_paragraph(draws: Draws, start: int, stop: int) -> None:
    """Turn the reach that `left` holds into a window that stays inside the paragraph."""
    for i in range(start, stop):
        reach = draws.left[i]
        draws.right[i] = min(reach, stop - 1 - i)
        draws.left[i] = min(reach, i - start)


@kernel
def _draw_negative(bits: Any, sampler: Sampler) -> int:
    word = _below(bits, len(sampler.alias))
    return word if _uniform(bits) < sampler.accept[word] else sampler.alias[word]


@kernel
def _fill_draws(ids: np.ndarray, sampler: Sampler, seed: int, draws: Draws) -> int:
    """Returns how many words were kept."""
    counter = mix(seed)
    kept = 0
    paragraph_start = 0
    reach = 0
    for word in ids:
        if word == BREAK:
            _end_paragraph(draws, paragraph_start, kept)
            paragraph_start = kept
        elif 0 <= word < len(sampler.keep):  # skips rare words, and keeps a bad id from the kernels
            counter += uint64(1)
            bits = mix(counter)
            if kept % _WORDS_PER_REACH == 0:
                reach = 1 + _below(bits, sampler.window)
            # Written whether or not it is kept, since a branch on a random number is slow.
            draws.words[kept] = word
            draws.left[kept] = reach
            kept += _uniform(bits) < sampler.keep[word]
    _end_paragraph(draws, paragraph_start, kept)

    block_count = (kept + sampler.block - 1) // sampler.block
    for block in range(block_count):
        for k in range(sampler.negatives):
            counter += uint64(1)
            draws.negatives[block, k] = _draw_negative(mix(counter), sampler)
    return kept


@kernel
def _span_edge(ids: np.ndarray, offset: int, reach: int) -> int:
    """An edge between spans moves on to the end of its paragraph, if that is within reach."""
    if offset == 0:
        return 0
    for position in range(offset, min(offset + reach, len(ids))):
        if ids[position] == BREAK:
            return position
    return min(offset, len(ids))


@kernel
def _join_spans(ids: np.ndarray, starts: np.ndarray, size: int, joined: np.ndarray) -> int:
    """Returns how much of `joined` was filled."""
    joined[0] = BREAK
    filled = 1
    for start in starts:
        for position in range(_span_edge(ids, start, size), _span_edge(ids, start + size, size)):
            joined[filled] = ids[position]
            filled += 1
        joined[filled] = BREAK
        filled += 1
    return filled


def _golden_leap(span_count: int) -> int:
    """A stride that visits every span once and spreads its visits evenly, with no stored order."""
    leap = round(_GOLDEN_RATIO * span_count)
    while math.gcd(leap, span_count) != 1:
        leap += 1
    return leap


class Spans:
    """The corpus in short stretches, which each epoch visits out of order to mix its sources.

    A position numbers the visits of the whole run, from 0 to `total`.
    """

    def __init__(self, ids: np.ndarray, epochs: int, seed: int) -> None:
        self.size = min(_LONGEST_SPAN, max(_SHORTEST_SPAN, len(ids) // _FEWEST_SPANS))
        self.per_epoch = math.ceil(len(ids) / self.size)
        self.total = self.per_epoch * epochs
        self._ids = ids
        self._seed = seed
        self._leap = _golden_leap(self.per_epoch)
        self._first_spans = np.random.default_rng(seed).integers(self.per_epoch, size=epochs)

    def joined(self, positions: range) -> np.ndarray:
        """The spans at these positions of the run, with a break around each."""
        visits = np.arange(positions.start, positions.stop, positions.step)
        epochs, leaps = np.divmod(visits, self.per_epoch)
        spans = (self._first_spans[epochs] + leaps * self._leap) % self.per_epoch
        longest_with_break = 2 * self.size + 1
        joined = np.empty(1 + len(spans) * longest_with_break, np.int32)
        filled = _join_spans(self._ids, spans * self.size, self.size, joined)
        return joined[:filled]

    def batches(self, most_words: int, fewest: int) -> list[range]:
        """The run's positions in batches, which are smaller where there would be too few."""
        size = max(1, min(most_words // self.size, self.total // fewest))
        positions = range(self.total)
        return [positions[first : first + size] for first in range(0, self.total, size)]

    def seed(self, position: int) -> int:
        """The seed for the draws at a position."""
        return (self._seed << 31) + position
