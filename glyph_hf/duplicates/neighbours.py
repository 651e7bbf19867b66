"""For each text a few others that are most like it, by MinHash, in time close to linear.

The share of hashes that two texts have in common estimates the share of their terms that they do
(Broder, 1997). The texts are sorted many times, each time by a few of their hashes, and each text
is compared only with those that land next to it.
"""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from glyph_hf.compiled.batches import batches
from glyph_hf.compiled.terms import terms

NO_NEIGHBOUR = -1
_HASHES = 32  # in a signature
_HASHES_PER_SORT = 4  # of 16 bits each, which make one key of 64
_REACH = 3  # texts on either side that one is compared with, in each order
_MOST_NEIGHBOURS = 8  # so that a template with many fillings stays linear

# A neighbour's *rank* is one integer, which is greater for a better neighbour. Its high bits count
# the shared hashes. Its low bits count down from `_LAST_ROW`, so that the earlier text wins a tie.
_ROW_BITS = 32
_LAST_ROW = (1 << _ROW_BITS) - 1
_NO_RANK = 0


def neighbours(texts: Sequence[str], kinds: Sequence[str], least_share: float) -> np.ndarray:
    """A row for each text, with the positions of texts of its kind that share enough hashes.

    The nearest is first, and the earlier on a tie. Rows are padded with `NO_NEIGHBOUR`.
    """
    signatures = _signatures(texts)
    kind_numbers = _numbered(kinds)
    best = np.full((len(texts), _MOST_NEIGHBOURS), _NO_RANK, np.int64)
    for first_hash in range(_HASHES):
        order = np.lexsort((_sort_key(signatures, first_hash), kind_numbers))
        ranks = _ranks_of_adjacent(order, signatures, kind_numbers, least_share)
        rows = np.flatnonzero(ranks.any(axis=1))
        best[rows] = _best_distinct(np.hstack([best[rows], ranks[rows]]))
    return np.where(best > _NO_RANK, _row_of(best), NO_NEIGHBOUR)


def _signatures(texts: Sequence[str]) -> np.ndarray:
    """A row for each text: for each hash function, 16 bits of the least hash of its terms."""
    odd_multipliers = np.random.default_rng(0).integers(2**64, size=_HASHES, dtype=np.uint64) | 1
    signatures = np.zeros((_HASHES, len(texts)), np.uint16)
    for batch in batches(texts):
        term_ids, starts = terms(texts[batch], str)
        mixed = term_ids.astype(np.uint64) * odd_multipliers[0]
        mixed ^= mixed >> 32
        with_terms = np.flatnonzero(np.diff(starts))
        for hashes, multiplier in zip(signatures, odd_multipliers, strict=True):
            least = np.minimum.reduceat(mixed * multiplier, starts[with_terms])
            hashes[batch][with_terms] = least >> 16  # a product's lowest bits are poorly mixed
    return signatures.T.copy()


def _numbered(kinds: Sequence[str]) -> np.ndarray:
    hashes = [xxh3_64_intdigest(kind.encode(errors="replace")) for kind in kinds]
    return np.unique(np.array(hashes, np.uint64), return_inverse=True)[1]


def _sort_key(signatures: np.ndarray, first_hash: int) -> np.ndarray:
    columns = (first_hash + np.arange(_HASHES_PER_SORT)) % _HASHES
    return np.ascontiguousarray(signatures[:, columns]).view(np.uint64)[:, 0]


def _ranks_of_adjacent(
    order: np.ndarray, signatures: np.ndarray, kinds: np.ndarray, least_share: float
) -> np.ndarray:
    """A row for each text, with the ranks of those near it in this order that are like it."""
    sorted_signatures = signatures[order]
    sorted_kinds = kinds[order]
    ranks = np.full((len(order), 2 * _REACH), _NO_RANK, np.int64)
    for step in range(1, _REACH + 1):
        shared = np.count_nonzero(sorted_signatures[step:] == sorted_signatures[:-step], axis=1)
        is_same_kind = sorted_kinds[step:] == sorted_kinds[:-step]
        pairs = np.flatnonzero(is_same_kind & (shared >= least_share * _HASHES))
        lower = order[pairs]
        upper = order[pairs + step]
        ranks[lower, step - 1] = _rank(shared[pairs], upper)
        ranks[upper, -step] = _rank(shared[pairs], lower)
    return ranks


def _best_distinct(ranks: np.ndarray) -> np.ndarray:
    """The greatest of each row, in falling order. A neighbour that was met twice counts once."""
    rising = np.sort(ranks)
    is_repeat = rising[:, 1:] == rising[:, :-1]
    rising[:, 1:][is_repeat] = _NO_RANK
    falling = np.sort(rising)[:, ::-1]
    return falling[:, :_MOST_NEIGHBOURS]


def _rank(shared_hashes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (shared_hashes << _ROW_BITS) | (_LAST_ROW - rows)


def _row_of(ranks: np.ndarray) -> np.ndarray:
    return _LAST_ROW - (ranks & _LAST_ROW)
