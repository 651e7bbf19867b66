"""Counts a text's 4-grams on disk, and keeps the most useful as a Kneser-Ney model.

A pruned n-gram hands its whole count down to the shorter one, where a kept one hands down 1
(Siivola, Hirsimäki and Virpioja 2007). Plain pruning would leave the short n-grams unfit for use.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.spelling.language.ngrams import (
    BIGRAM,
    MOST_SYMBOLS,
    ORDER,
    TRIGRAM,
    NgramModel,
    keys_of,
    levels_of,
    run_starts,
)

DISCOUNTS = np.array([0, 0.85, 1.25, 1.55])  # of a count of 0, 1, 2, and 3 or more
_BUCKETS, _KEYS_AT_ONCE = 251, 1 << 22
_UNSEEN_SYMBOLS = 10_000  # that share the chance which is kept for them


class Counts(NamedTuple):
    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray) -> "Counts":
        distinct, rows = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(rows, counts).astype(np.int64))

    def plus(self, other: "Counts") -> "Counts":
        keys = np.append(self.keys, other.keys)
        order = np.argsort(keys, kind="stable")  # which merges two sorted runs in one pass
        starts = run_starts(keys[order])
        counts = np.append(self.counts, other.counts)[order]
        return Counts(keys[order][starts], np.add.reduceat(counts, starts))

    def _by_context(self, values: np.ndarray) -> np.ndarray:
        starts = run_starts(self.keys >> 16)
        return np.repeat(np.add.reduceat(values, starts), np.diff(starts, append=len(values)))

    def frequencies(self) -> np.ndarray:
        return self.counts / self._by_context(self.counts)

    def discounted(self) -> np.ndarray:
        return self.counts - DISCOUNTS[self.counts.clip(max=3)]

    def shares(self) -> np.ndarray:
        return self.discounted() / self._by_context(self.counts)

    def worth(self, shorter: np.ndarray) -> np.ndarray:
        """About how much likelier each makes the text than its `shorter` context's chance does."""
        shares = self.shares()
        chances = shares + (1 - self._by_context(shares)) * shorter
        return (self.discounted() * np.abs(np.log(chances / shorter))).astype(np.float32)


_NO_COUNTS = Counts(np.zeros(0, np.uint64), np.zeros(0, np.int64))


class Fourgrams:
    """Every 4-gram of a text, in files. Those with the same middle two symbols are in one file."""

    def __init__(self, blocks: Iterable[str], folder: Path) -> None:
        self._files = [folder / str(bucket) for bucket in range(_BUCKETS)]
        numbers = np.zeros(sys.maxunicode + 1, np.uint16)  # in the order that they first appear
        points, bigrams = np.zeros(1, np.uint32), _NO_COUNTS
        for block in map(code_points, blocks):
            new = np.unique(block[numbers[block] == 0])
            if len(points) + len(new) > MOST_SYMBOLS:
                raise GlyphError(f"the text has over {MOST_SYMBOLS:,} different characters")
            numbers[new] = len(points) + np.arange(len(new))
            points = np.append(points, new)
            # A block starts with a pause, so more pauses can stand for what came before.
            keys = keys_of(numbers[np.pad(block, (ORDER - 2, 0), "edge")])
            bigrams = bigrams.plus(Counts(*np.unique(keys & BIGRAM, return_counts=True)))
            self._spread(keys)
        counts = np.bincount((bigrams.keys & 0xFFFF).astype(int), bigrams.counts, len(points))
        # With the commonest first, the keys' differences are small and compress well.
        order = np.append(0, 1 + np.argsort(-counts[1:], kind="stable"))
        self._renumbering = np.argsort(order).astype(np.uint16)
        self.symbols, self.symbol_counts = from_code_points(points[order[1:]]), counts[order]
        self.bigrams = Counts.of(self._renumbered(bigrams.keys), bigrams.counts)

    def _spread(self, keys: np.ndarray) -> None:
        buckets = ((keys >> 32) % _BUCKETS).astype(np.uint8)
        ends = np.bincount(buckets, minlength=_BUCKETS).cumsum()
        parts = np.split(keys[np.argsort(buckets, kind="stable")], ends[:-1])
        for path, part in zip(self._files, parts, strict=True):
            with path.open("ab") as file:
                file.write(part.tobytes())

    def _renumbered(self, keys: np.ndarray) -> np.ndarray:
        return self._renumbering[keys.view(np.uint16)].view(np.uint64)

    def _counted(self, path: Path) -> Counts:
        counts = _NO_COUNTS
        with path.open("rb") as file:
            while len(keys := np.fromfile(file, np.uint64, _KEYS_AT_ONCE)):
                counts = counts.plus(Counts(*np.unique(self._renumbered(keys), return_counts=True)))
        return counts

    def buckets(self) -> Iterator[tuple[Counts, np.ndarray, Counts, np.ndarray]]:
        """The 4-grams and each one's worth, then the same for their 3-grams."""
        frequencies = self.bigrams.frequencies()
        for path in self._files:
            if len((fours := self._counted(path)).keys):
                threes = Counts.of(fours.keys & TRIGRAM, fours.counts)
                rows = np.searchsorted(threes.keys, fours.keys & TRIGRAM)
                shorter = frequencies[np.searchsorted(self.bigrams.keys, threes.keys & BIGRAM)]
                yield fours, fours.worth(threes.frequencies()[rows]), threes, threes.worth(shorter)

    def bigram_worth(self) -> np.ndarray:
        frequencies = self.symbol_counts / self.symbol_counts.sum()
        return self.bigrams.worth(frequencies[self.bigrams.keys & 0xFFFF])


def _least_worth(text: Fourgrams, most: int) -> float:
    """What an n-gram must be worth more than, if at most `most` are to be."""
    best, least = [text.bigram_worth()], -1.0

    def thinned() -> tuple[list[np.ndarray], float]:
        if len(values := np.concatenate(best)) <= most:
            return [values], least
        values.partition(-most - 1)
        return [values[-most:].copy()], float(values[-most - 1])

    for _, four_worth, _, three_worth in text.buckets():
        best += [worth[worth > least] for worth in (four_worth, three_worth)]
        if sum(map(len, best)) > 2 * most:
            best, least = thinned()
    return thinned()[1]


def learn_ngrams(blocks: Iterable[str], most_ngrams: int) -> NgramModel:
    """`blocks` are symbols, and each starts with a pause. They take 8 bytes each on disk."""
    try:
        with tempfile.TemporaryDirectory(prefix="glyph-hf-") as folder:
            return _estimate(Fourgrams(blocks, Path(folder)), most_ngrams)
    except OSError as error:
        advice = "set TMPDIR to a folder with room"
        raise GlyphError(f"cannot count the text ({error}); {advice}") from None


def _estimate(text: Fourgrams, most_ngrams: int) -> NgramModel:
    least, keys, levels = _least_worth(text, most_ngrams), [], []

    def keep(level: Counts, worth: np.ndarray, mask: np.uint64) -> Counts:
        """Keeps those that are worth it, and gives the counts of the shorter n-grams."""
        kept = worth > least
        keys.append(level.keys[kept])
        levels.append(levels_of(level.shares()[kept]))
        return Counts.of(level.keys & mask, np.where(kept, 1, level.counts))

    bigram_counts = np.zeros_like(text.bigrams.counts)
    for fours, four_worth, _, three_worth in text.buckets():
        twos = keep(keep(fours, four_worth, TRIGRAM), three_worth, BIGRAM)
        bigram_counts[np.searchsorted(text.bigrams.keys, twos.keys)] += twos.counts
    ones = keep(Counts(text.bigrams.keys, bigram_counts), text.bigram_worth(), np.uint64(0xFFFF))
    unigrams = np.zeros(len(text.symbols) + 2)
    unigrams[ones.keys] = ones.discounted() / ones.counts.sum()
    unigrams += (1 - unigrams.sum()) / (len(text.symbols) + _UNSEEN_SYMBOLS)
    order = np.argsort(joined := np.concatenate(keys))
    return NgramModel(
        text.symbols, unigrams.astype(np.float32), joined[order], np.concatenate(levels)[order]
    )
