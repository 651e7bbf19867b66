"""A pruned 4-gram language model of symbols, which scores many windows of text at once.

An n-gram is one 64-bit key of four 16-bit symbol numbers. From the top bits down they are the
third symbol, the second, the first and the last, and zero stands for none. So the n-grams that
share a context are neighbours in sorted order, and clearing bits makes a context shorter.
"""

import sys
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from glyph_hf.io.text_files import zstd
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points, from_code_points

ORDER = 4
CONTEXT = ORDER - 1  # the symbols before the one that is predicted
MOST_SYMBOLS = 0xFFFE  # one number is kept for unknown symbols

SYMBOL_BITS = 16
SYMBOL_MASK = 0xFFFF
# Where each symbol of the context stands in a key.
_FIRST_SHIFT = SYMBOL_BITS
SECOND_SHIFT = 2 * SYMBOL_BITS
_THIRD_SHIFT = 3 * SYMBOL_BITS
# The part of a key that an n-gram of each length keeps.
UNIGRAM = np.uint64(0x0000_0000_0000_FFFF)
BIGRAM = np.uint64(0xFFFF_0000_0000_FFFF)
TRIGRAM = np.uint64(0xFFFF_FFFF_0000_FFFF)
FOURGRAM = np.uint64(0xFFFF_FFFF_FFFF_FFFF)
# From the longest n-gram to the shortest: its mask, and where its earliest symbol stands.
_BACKING_OFF = ((FOURGRAM, _FIRST_SHIFT), (TRIGRAM, SECOND_SHIFT), (BIGRAM, _THIRD_SHIFT))

# An n-gram's share is stored in one byte, as a level on a log scale.
_LEVELS = 256
_LEVELS_PER_NAT = 4
_SHARE_OF_LEVEL = np.exp(-np.arange(_LEVELS, dtype=np.float32) / _LEVELS_PER_NAT)
_LEAST_BACKOFF = 0.002  # rounding can make a context's shares add up to more than 1
_COMPRESSION_LEVEL = 15


def keys_of(numbers: np.ndarray) -> np.ndarray:
    """The key of each four symbol numbers in a row, along the last axis."""
    wide = numbers.astype(np.uint64)
    count = numbers.shape[-1] - CONTEXT
    first, second, third, last = (wide[..., start : start + count] for start in range(ORDER))
    return third << _THIRD_SHIFT | second << SECOND_SHIFT | first << _FIRST_SHIFT | last


def contexts_of(keys: np.ndarray) -> np.ndarray:
    """The keys without their last symbols."""
    return keys >> SYMBOL_BITS


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))


def levels_of(shares: np.ndarray) -> np.ndarray:
    return np.rint(-np.log(shares) * _LEVELS_PER_NAT).clip(0, _LEVELS - 1).astype(np.uint8)


class Bigrams(NamedTuple):
    """Symbols are positions in an alphabet."""

    firsts: np.ndarray
    seconds: np.ndarray
    shares: np.ndarray
    backoffs: np.ndarray  # for each symbol of the alphabet, as a context


class NgramModel:
    """An interpolated model, in which each n-gram has a share of its context's chance.

    p(symbol | context) = share + backoff * p(symbol | shorter context), where the backoff is what
    the context's shares leave over.
    """

    def __init__(
        self, symbols: str, unigrams: np.ndarray, keys: np.ndarray, levels: np.ndarray
    ) -> None:
        """Symbols are numbered from 1. `unigrams` is by number, and ends with the unknown one's."""
        self.symbols = symbols
        self.unigrams = unigrams
        self.keys = keys
        self._levels = levels

        unknown = len(symbols) + 1
        self._number_of_point = np.full(sys.maxunicode + 1, unknown, np.uint16)
        self._number_of_point[code_points("\0" + symbols)] = np.arange(len(symbols) + 1)

        self._context_starts = run_starts(contexts_of(keys))
        self._contexts = contexts_of(keys[self._context_starts])
        shared_out = np.add.reduceat(_SHARE_OF_LEVEL[levels], self._context_starts)
        self._backoffs = np.maximum(1 - shared_out, _LEAST_BACKOFF)

    def frequencies(self, points: np.ndarray) -> np.ndarray:
        return self.unigrams[self._number_of_point[points]]

    def bigrams(self, alphabet: np.ndarray) -> Bigrams:
        """The 2-grams whose symbols are both among these code points."""
        numbers = self._number_of_point[alphabet]
        position_of_number = np.full(len(self.unigrams), -1)
        position_of_number[numbers] = np.arange(len(alphabet))
        is_bigram = self.keys & ~BIGRAM == 0
        keys = self.keys[is_bigram]
        firsts = position_of_number[keys >> _THIRD_SHIFT]
        seconds = position_of_number[keys & UNIGRAM]
        shares = _SHARE_OF_LEVEL[self._levels[is_bigram]]
        kept = (firsts >= 0) & (seconds >= 0)

        contexts = _look_up(self._contexts, contexts_of(numbers.astype(np.uint64) << _THIRD_SHIFT))
        backoffs = np.where(contexts.present, self._backoffs.take(contexts.rows, mode="clip"), 1)
        return Bigrams(firsts[kept], seconds[kept], shares[kept], backoffs)

    def chances(self, points: np.ndarray, prior: np.ndarray | None = None) -> np.ndarray:
        """The chance of each code point along the last axis, from the fourth on.

        A zero separates texts. `prior` is another model's answer, to fall back on in place of the
        unigrams.
        """
        keys = keys_of(self._number_of_point[points])
        # Sorted lookups are kind to the processor's cache.
        distinct, rows = np.unique(keys, return_inverse=True)
        shares, left_over = self._interpolate(distinct)
        if prior is None:
            prior = self.unigrams[keys & UNIGRAM]
        return shares[rows] + left_over[rows] * prior

    def _interpolate(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance that each key's n-grams give it, and the weight left for its unigram."""
        shares = np.zeros(len(keys), np.float32)
        left_over = np.ones(len(keys), np.float32)
        for mask, earliest_shift in _BACKING_OFF:
            long_enough = np.flatnonzero(keys >> earliest_shift & SYMBOL_MASK)
            contexts = _look_up(self._contexts, contexts_of(keys[long_enough] & mask))
            with_context = long_enough[contexts.present]

            ngrams = _look_up(self.keys, keys[with_context] & mask)
            with_ngram = with_context[ngrams.present]
            levels = self._levels[ngrams.rows[ngrams.present]]

            shares[with_ngram] += left_over[with_ngram] * _SHARE_OF_LEVEL[levels]
            left_over[with_context] *= self._backoffs[contexts.rows[contexts.present]]
        return shares, left_over

    @lazy
    def tensors(self) -> dict[str, np.ndarray]:
        """The model as it is stored, in about 16 bits for an n-gram.

        Each symbol of the keys is a column. It rises wherever the higher bits stay the same, so
        its differences are small and compress well.
        """
        third = self._contexts >> 2 * SYMBOL_BITS
        third_and_second = self._contexts >> SYMBOL_BITS
        columns = {
            "third": _differences(third, starts=np.zeros(1, int)),
            "second": _differences(third_and_second & SYMBOL_MASK, run_starts(third)),
            "first": _differences(self._contexts & SYMBOL_MASK, run_starts(third_and_second)),
            "sizes": np.diff(self._context_starts, append=len(self.keys)),
            "last": _differences(self.keys & SYMBOL_MASK, self._context_starts),
            "levels": self._levels,
        }
        plain = {"symbols": code_points(self.symbols).astype("i4"), "unigrams": self.unigrams}
        return plain | {name: _packed(column) for name, column in columns.items()}

    @classmethod
    def unpack(cls, tensors: Mapping[str, np.ndarray]) -> "NgramModel":
        """The inverse of `tensors`."""
        contexts = _unpacked(tensors["third"]).cumsum(dtype=np.uint64)
        for name in ("second", "first"):
            column = _sums(_unpacked(tensors[name]), run_starts(contexts))
            contexts = contexts << SYMBOL_BITS | column

        sizes = _unpacked(tensors["sizes"]).astype(np.intp)
        keys = np.repeat(contexts << SYMBOL_BITS, sizes)
        keys |= _sums(_unpacked(tensors["last"]), starts=sizes.cumsum() - sizes)

        levels = _unpacked(tensors["levels"]).astype(np.uint8)
        model = cls(from_code_points(tensors["symbols"]), tensors["unigrams"], keys, levels)
        vars(model)["tensors"] = dict(tensors)  # packing them again would take seconds
        return model


class _Lookup(NamedTuple):
    rows: np.ndarray  # meaningful only where the key is present
    present: np.ndarray


def _look_up(ordered: np.ndarray, keys: np.ndarray) -> _Lookup:
    rows = np.searchsorted(ordered, keys)
    return _Lookup(rows, ordered.take(rows, mode="clip") == keys)


def _differences(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each value less the one before. A value that starts a run stays as it is."""
    differences = np.diff(values, prepend=values[:1])
    differences[starts] = values[starts]
    return differences


def _sums(differences: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The inverse of `_differences`."""
    totals = differences.cumsum(dtype=np.uint16)  # it wraps round, and so does the subtraction
    before_run = totals[starts] - differences[starts]
    return totals - np.repeat(before_run, np.diff(starts, append=len(totals)))


def _packed(values: np.ndarray) -> np.ndarray:
    """The low bytes, then the high ones, since each kind compresses best alone."""
    planes = values.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes()
    return np.frombuffer(zstd.compress(planes, _COMPRESSION_LEVEL), np.int8)


def _unpacked(packed: np.ndarray) -> np.ndarray:
    low, high = np.frombuffer(zstd.decompress(packed.tobytes()), np.uint8).reshape(2, -1)
    return high.astype(np.uint16) << 8 | low
