"""Counts a text's 4-grams on disk, and keeps the most useful as a Kneser-Ney model.

A pruned n-gram hands its whole count down to the shorter one, where a kept one hands down 1
(Siivola, Hirsimäki and Virpioja 2007). Plain pruning would leave the short n-grams unfit for use.
`spelling/language/ngrams.py` describes the keys.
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
    CONTEXT,
    MOST_SYMBOLS,
    SECOND_SHIFT,
    TRIGRAM,
    UNIGRAM,
    NgramModel,
    contexts_of,
    keys_of,
    levels_of,
    run_starts,
)

DISCOUNTS = np.array([0, 0.85, 1.25, 1.55])  # of a count of 0, 1, 2, and 3 or more
_BUCKETS = 251  # files; a prime, so that keys spread evenly, and small enough for a byte
_KEYS_READ_AT_ONCE = 1 << 22
_UNSEEN_SYMBOLS = 10_000  # that share the chance which is kept for them


class _Counts(NamedTuple):
    """How often some n-grams of one length occur."""

    keys: np.ndarray  # sorted
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray) -> "_Counts":
        return cls(*np.unique(keys, return_counts=True))

    @classmethod
    def summed(cls, keys: np.ndarray, counts: np.ndarray) -> "_Counts":
        """The keys may repeat, and be in any order."""
        distinct, rows = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(rows, counts).astype(np.int64))

    def plus(self, other: "_Counts") -> "_Counts":
        keys = np.append(self.keys, other.keys)
        counts = np.append(self.counts, other.counts)
        order = np.argsort(keys, kind="stable")  # which merges two sorted runs in one pass
        keys = keys[order]
        starts = run_starts(keys)
        return _Counts(keys[starts], np.add.reduceat(counts[order], starts))

    def rows_of(self, keys: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.keys, keys)

    def frequencies(self) -> np.ndarray:
        """Each n-gram's part of its context's count."""
        return self.counts / self._context_totals(self.counts)

    def discounted(self) -> np.ndarray:
        return self.counts - DISCOUNTS[self.counts.clip(max=len(DISCOUNTS) - 1)]

    def shares(self) -> np.ndarray:
        """The frequencies after discounting, which leave something over for shorter contexts."""
        return self.discounted() / self._context_totals(self.counts)

    def rated(self, shorter_chances: np.ndarray) -> "_Rated":
        """`shorter_chances` are those of the same symbols after a context that is one shorter."""
        shares = self.shares()
        chances = shares + (1 - self._context_totals(shares)) * shorter_chances
        worth = self.discounted() * np.abs(np.log(chances / shorter_chances))
        return _Rated(self, worth.astype(np.float32))

    def _context_totals(self, values: np.ndarray) -> np.ndarray:
        """For each n-gram, the sum of the values of all that have its context."""
        starts = run_starts(contexts_of(self.keys))
        return np.repeat(np.add.reduceat(values, starts), np.diff(starts, append=len(values)))


_NO_COUNTS = _Counts(np.zeros(0, np.uint64), np.zeros(0, np.int64))


class _Rated(NamedTuple):
    ngrams: _Counts
    worth: np.ndarray  # about how much likelier keeping each makes the text, as a log


class _Bucket(NamedTuple):
    fourgrams: _Rated
    trigrams: _Rated


class _Numbering:
    """Numbers symbols from 1, as they appear."""

    def __init__(self) -> None:
        self.points = np.zeros(1, np.uint32)  # by number
        self._number_of_point = np.zeros(sys.maxunicode + 1, np.uint16)

    def numbers(self, symbols: str) -> np.ndarray:
        points = code_points(symbols)
        new = np.unique(points[self._number_of_point[points] == 0])
        if len(self.points) + len(new) > MOST_SYMBOLS:
            raise GlyphError(f"the text has over {MOST_SYMBOLS:,} different characters")
        self._number_of_point[new] = len(self.points) + np.arange(len(new))
        self.points = np.append(self.points, new)
        return self._number_of_point[points]


class _CountedText:
    """Every 4-gram of a text, in files, and its 2-grams in memory.

    The 4-grams with the same middle two symbols are in one file. So a file holds all that is
    needed to estimate its 4-grams and their 3-grams.
    """

    def __init__(self, blocks: Iterable[str], folder: Path) -> None:
        self._files = [folder / str(bucket) for bucket in range(_BUCKETS)]
        numbering = _Numbering()
        bigrams = _NO_COUNTS
        for block in blocks:
            # A block starts with a pause, so more pauses can stand for what came before.
            keys = keys_of(np.pad(numbering.numbers(block), (CONTEXT - 1, 0), "edge"))
            bigrams = bigrams.plus(_Counts.of(keys & BIGRAM))
            self._append_to_files(keys)

        # With the commonest symbols first, the keys' differences are small and compress well.
        last_symbols = (bigrams.keys & UNIGRAM).astype(int)
        counts = np.bincount(last_symbols, bigrams.counts, minlength=len(numbering.points))
        commonest_first = 1 + np.argsort(-counts[1:], kind="stable")
        old_numbers = np.append(0, commonest_first)
        self._new_numbers = np.argsort(old_numbers).astype(np.uint16)

        self.symbols = from_code_points(numbering.points[commonest_first])
        self._symbol_counts = counts[old_numbers]
        self.bigrams = _Counts.summed(self._renumbered(bigrams.keys), bigrams.counts)

    def rated_bigrams(self) -> _Rated:
        frequencies = self._symbol_counts / self._symbol_counts.sum()
        return self.bigrams.rated(frequencies[self.bigrams.keys & UNIGRAM])

    def buckets(self) -> Iterator[_Bucket]:
        bigram_frequencies = self.bigrams.frequencies()
        for path in self._files:
            fourgrams = self._count_file(path)
            if not len(fourgrams.keys):
                continue
            trigrams = _Counts.summed(fourgrams.keys & TRIGRAM, fourgrams.counts)
            trigram_rows = trigrams.rows_of(fourgrams.keys & TRIGRAM)
            bigram_rows = self.bigrams.rows_of(trigrams.keys & BIGRAM)
            yield _Bucket(
                fourgrams=fourgrams.rated(trigrams.frequencies()[trigram_rows]),
                trigrams=trigrams.rated(bigram_frequencies[bigram_rows]),
            )

    def _append_to_files(self, keys: np.ndarray) -> None:
        middle_symbols = keys >> SECOND_SHIFT
        buckets = (middle_symbols % _BUCKETS).astype(np.uint8)
        ends = np.bincount(buckets, minlength=_BUCKETS).cumsum()
        parts = np.split(keys[np.argsort(buckets, kind="stable")], ends[:-1])
        for path, part in zip(self._files, parts, strict=True):
            with path.open("ab") as file:
                file.write(part.tobytes())

    def _renumbered(self, keys: np.ndarray) -> np.ndarray:
        return self._new_numbers[keys.view(np.uint16)].view(np.uint64)

    def _count_file(self, path: Path) -> _Counts:
        counts = _NO_COUNTS
        with path.open("rb") as file:
            while len(keys := np.fromfile(file, np.uint64, _KEYS_READ_AT_ONCE)):
                counts = counts.plus(_Counts.of(self._renumbered(keys)))
        return counts


class _Cutoff:
    """Finds the worth that at most `most` values exceed, holding only about twice as many."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._best: list[np.ndarray] = []
        self._cutoff = -1.0  # below any worth

    def add(self, worth: np.ndarray) -> None:
        self._best.append(worth[worth > self._cutoff])
        if sum(map(len, self._best)) > 2 * self._most:
            self._drop_the_worst()

    def value(self) -> float:
        self._drop_the_worst()
        return self._cutoff

    def _drop_the_worst(self) -> None:
        values = np.concatenate(self._best)
        surplus = len(values) - self._most
        if surplus > 0:
            values.partition(surplus - 1)
            self._cutoff = float(values[surplus - 1])
            self._best = [values[surplus:].copy()]


class _Pruned(NamedTuple):
    keys: np.ndarray  # of the n-grams that are kept
    levels: np.ndarray
    shorter: _Counts  # what they and the pruned ones hand down


def learn_ngrams(blocks: Iterable[str], most_ngrams: int) -> NgramModel:
    """`blocks` are symbols, and each starts with a pause. A symbol takes 8 bytes on disk."""
    try:
        with tempfile.TemporaryDirectory(prefix="glyph-hf-") as folder:
            text = _CountedText(blocks, Path(folder))
            return _estimate(text, _cutoff(text, most_ngrams))
    except OSError as error:
        advice = "set TMPDIR to a folder with room"
        raise GlyphError(f"cannot count the text ({error}); {advice}") from None


def _cutoff(text: _CountedText, most_ngrams: int) -> float:
    cutoff = _Cutoff(most_ngrams)
    cutoff.add(text.rated_bigrams().worth)
    for bucket in text.buckets():
        cutoff.add(bucket.fourgrams.worth)
        cutoff.add(bucket.trigrams.worth)
    return cutoff.value()


def _estimate(text: _CountedText, cutoff: float) -> NgramModel:
    """Each length is estimated from the counts that the next longer one hands down."""
    keys = []
    levels = []
    bigram_counts = np.zeros_like(text.bigrams.counts)
    for bucket in text.buckets():
        fourgrams = _prune(bucket.fourgrams.ngrams, bucket.fourgrams.worth > cutoff, TRIGRAM)
        trigrams = _prune(fourgrams.shorter, bucket.trigrams.worth > cutoff, BIGRAM)
        keys += [fourgrams.keys, trigrams.keys]
        levels += [fourgrams.levels, trigrams.levels]
        bigram_counts[text.bigrams.rows_of(trigrams.shorter.keys)] += trigrams.shorter.counts

    handed_down = _Counts(text.bigrams.keys, bigram_counts)
    bigrams = _prune(handed_down, text.rated_bigrams().worth > cutoff, UNIGRAM)
    all_keys = np.concatenate([*keys, bigrams.keys])
    all_levels = np.concatenate([*levels, bigrams.levels])
    order = np.argsort(all_keys)
    return NgramModel(
        symbols=text.symbols,
        unigrams=_unigram_chances(bigrams.shorter, len(text.symbols)),
        keys=all_keys[order],
        levels=all_levels[order],
    )


def _prune(ngrams: _Counts, kept: np.ndarray, shorter_mask: np.uint64) -> _Pruned:
    handed_down = np.where(kept, 1, ngrams.counts)
    return _Pruned(
        keys=ngrams.keys[kept],
        levels=levels_of(ngrams.shares()[kept]),
        shorter=_Counts.summed(ngrams.keys & shorter_mask, handed_down),
    )


def _unigram_chances(unigrams: _Counts, symbol_count: int) -> np.ndarray:
    """What discounting leaves over is spread evenly, on seen and unseen symbols alike."""
    chances = np.zeros(symbol_count + 2)  # with the numbers for no symbol and for an unknown one
    chances[unigrams.keys] = unigrams.discounted() / unigrams.counts.sum()
    chances += (1 - chances.sum()) / (symbol_count + _UNSEEN_SYMBOLS)
    return chances.astype(np.float32)
