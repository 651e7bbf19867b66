"""For each text a few others that are most like it, by MinHash, in time close to linear."""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from glyph_hf.hanzi.text_terms import terms
from glyph_hf.vectors.text_encoder import batches

_HASHES, _HASHES_PER_KEY = 32, 4
_STEPS = 3  # neighbours on either side, in each ordering
_KEPT = 8  # so that a template with many fillings stays linear
_ROW = (1 << 32) - 1


def _signatures(texts: Sequence[str]) -> np.ndarray:
    multipliers = np.random.default_rng(0).integers(2**64, size=_HASHES, dtype=np.uint64) | 1
    signatures = np.zeros((_HASHES, len(texts)), np.uint16)
    for batch in batches(texts):
        values, starts = terms(texts[batch], str)
        mixed = values.astype(np.uint64) * multipliers[0]
        mixed ^= mixed >> 32
        filled = np.flatnonzero(np.diff(starts))
        for row, multiplier in zip(signatures, multipliers, strict=True):
            row[batch][filled] = np.minimum.reduceat(mixed * multiplier, starts[filled]) >> 16
    return signatures.T.copy()


def neighbours(texts: Sequence[str], kinds: Sequence[str], least: float) -> np.ndarray:
    """A row for each text, of those of its kind with whom it shares at least `least` of its hashes.

    The nearest is first, and the earlier on a tie. Rows are padded with -1.
    """
    signatures = _signatures(texts)
    hashed = np.array([xxh3_64_intdigest(k.encode(errors="replace")) for k in kinds], np.uint64)
    numbers = np.unique(hashed, return_inverse=True)[1]
    best = np.zeros((len(texts), _KEPT), np.int64)  # the hashes shared, then the row turned over
    for turn in range(_HASHES):
        columns = np.roll(np.arange(_HASHES), -turn)[:_HASHES_PER_KEY]
        key = np.ascontiguousarray(signatures[:, columns]).view(np.uint64)[:, 0]
        order = np.lexsort((key, numbers))
        ordered, kind = signatures[order], numbers[order]
        met = np.zeros((len(texts), 2 * _STEPS), np.int64)
        for step in range(1, _STEPS + 1):
            shared = np.count_nonzero(ordered[step:] == ordered[:-step], 1)
            close = np.flatnonzero((kind[step:] == kind[:-step]) & (shared >= least * _HASHES))
            a, b, rank = order[close], order[close + step], shared[close] << 32
            met[a, step - 1], met[b, -step] = rank | _ROW - b, rank | _ROW - a
        rows = np.flatnonzero(met.any(1))
        both = np.sort(np.hstack([best[rows], met[rows]]))
        both[:, 1:][both[:, 1:] == both[:, :-1]] = 0
        best[rows] = np.sort(both)[:, : -_KEPT - 1 : -1]
    return np.where(best > 0, _ROW - (best & _ROW), -1)
