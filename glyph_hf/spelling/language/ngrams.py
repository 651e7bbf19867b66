"""A pruned 4-gram language model of symbols, which scores many windows of text at once.

An n-gram is one 64-bit key of four 16-bit symbol numbers. From the top: the symbol before the last,
the one before that, the first, and the last. Zero stands for none, so the n-grams that share a
context are neighbours in sorted order, and a shorter context is a longer one with bits cleared.
"""

import sys
from collections.abc import Mapping

import numpy as np

from glyph_hf.io.text_files import zstd
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points, from_code_points

ORDER = 4
MOST_SYMBOLS = 0xFFFE  # one number is kept for unknown symbols
# What is left of a key in a 2-gram, a 3-gram and a 4-gram.
BIGRAM, TRIGRAM, FOURGRAM = MASKS = tuple(
    np.uint64(mask) for mask in (0xFFFF_0000_0000_FFFF, 0xFFFF_FFFF_0000_FFFF, 2**64 - 1)
)
_LEVELS_PER_NAT = 4
_SHARES = np.exp(-np.arange(256, dtype=np.float32) / _LEVELS_PER_NAT)
_LEAST_BACKOFF = 0.002  # rounding can make a context's shares add up to more than 1


def keys_of(numbers: np.ndarray) -> np.ndarray:
    """The key of each four in a row, along the last axis."""
    wide, count = numbers.astype(np.uint64), numbers.shape[-1] - ORDER + 1
    first, second, third, last = (wide[..., at : at + count] for at in range(ORDER))
    return third << 48 | second << 32 | first << 16 | last


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))


def levels_of(shares: np.ndarray) -> np.ndarray:
    return np.rint(-np.log(shares) * _LEVELS_PER_NAT).clip(0, 255).astype(np.uint8)


class NgramModel:
    """p(symbol | context) is the n-gram's own share, plus what the context's shares leave over
    times p(symbol | the shorter context).
    """

    def __init__(
        self, symbols: str, unigrams: np.ndarray, keys: np.ndarray, levels: np.ndarray
    ) -> None:
        """Symbols are numbered from 1. `unigrams` is by number, and ends with the unknown one's."""
        self.symbols, self.unigrams, self.keys, self._levels = symbols, unigrams, keys, levels
        self._numbers = np.full(sys.maxunicode + 1, len(symbols) + 1, np.uint16)
        self._numbers[code_points("\0" + symbols)] = np.arange(len(symbols) + 1)
        self._starts = run_starts(keys >> 16)
        self._contexts = keys[self._starts] >> 16
        used = np.add.reduceat(_SHARES[levels], self._starts)
        self._backoffs = np.maximum(1 - used, _LEAST_BACKOFF)

    def frequencies(self, points: np.ndarray) -> np.ndarray:
        return self.unigrams[self._numbers[points]]

    def has_pairs(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Whether each two code points are one of the 2-grams."""
        keys = self._numbers[firsts].astype(np.uint64) << 48 | self._numbers[seconds]
        return _lookup(self.keys, keys)[1]

    def chances(self, points: np.ndarray, prior: np.ndarray | None = None) -> np.ndarray:
        """Of each code point of the last axis but the first three. A zero separates texts.

        `prior` is another model's answer, to fall back on in place of the unigrams.
        """
        keys = keys_of(self._numbers[points])
        flat, places = np.unique(keys, return_inverse=True)  # sorted lookups are kind to the cache
        own, left_over = np.zeros(len(flat), np.float32), np.ones(len(flat), np.float32)
        for length, mask in reversed(list(enumerate(MASKS, 1))):
            asked = np.flatnonzero(flat >> (64 - 16 * length) & 0xFFFF)
            contexts, found = _lookup(self._contexts, (flat[asked] & mask) >> 16)
            asked, contexts = asked[found], contexts[found]
            rows, found = _lookup(self.keys, flat[asked] & mask)
            own[asked[found]] += left_over[asked[found]] * _SHARES[self._levels[rows[found]]]
            left_over[asked] *= self._backoffs[contexts]
        prior = self.unigrams[keys & 0xFFFF] if prior is None else prior
        return own[places] + left_over[places] * prior

    @lazy
    def tensors(self) -> dict[str, np.ndarray]:
        """Each column as differences, compressed: about 16 bits for an n-gram."""
        contexts = [self._contexts >> shift & 0xFFFF for shift in (32, 16, 0)]
        columns = {
            "third": _differences(contexts[0], np.zeros(1, int)),
            "second": _differences(contexts[1], run_starts(self._contexts >> 32)),
            "first": _differences(contexts[2], run_starts(self._contexts >> 16)),
            "sizes": np.diff(self._starts, append=len(self.keys)),
            "last": _differences(self.keys & 0xFFFF, self._starts),
            "levels": self._levels,
        }
        plain = {"symbols": code_points(self.symbols).astype("i4"), "unigrams": self.unigrams}
        return plain | {name: _packed(column) for name, column in columns.items()}

    @classmethod
    def unpack(cls, tensors: Mapping[str, np.ndarray]) -> "NgramModel":
        contexts = _unpacked(tensors["third"]).cumsum(dtype=np.uint64)
        for name in "second", "first":
            contexts = contexts << 16 | _sums(_unpacked(tensors[name]), run_starts(contexts))
        sizes = _unpacked(tensors["sizes"]).astype(np.intp)
        keys = np.repeat(contexts << 16, sizes)
        keys |= _sums(_unpacked(tensors["last"]), sizes.cumsum() - sizes)
        levels = _unpacked(tensors["levels"]).astype(np.uint8)
        model = cls(from_code_points(tensors["symbols"]), tensors["unigrams"], keys, levels)
        vars(model)["tensors"] = dict(tensors)  # packing them again would take seconds
        return model


def _lookup(ordered: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.searchsorted(ordered, keys)
    return rows, ordered.take(rows, mode="clip") == keys


def _differences(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """From the value before, except where a run starts."""
    differences = np.diff(values, prepend=values[:1])
    differences[starts] = values[starts]
    return differences


def _sums(differences: np.ndarray, starts: np.ndarray) -> np.ndarray:
    totals = differences.cumsum(dtype=np.uint16)  # it wraps round, and so does the subtraction
    before = totals[starts] - differences[starts]
    return totals - np.repeat(before, np.diff(starts, append=len(totals)))


def _packed(values: np.ndarray) -> np.ndarray:
    """The low bytes, then the high ones, since each kind compresses best alone."""
    planes = values.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes()
    return np.frombuffer(zstd.compress(planes, 15), np.int8)


def _unpacked(packed: np.ndarray) -> np.ndarray:
    low, high = np.frombuffer(zstd.decompress(packed.tobytes()), np.uint8).reshape(2, -1)
    return high.astype(np.uint16) << 8 | low
