"""Counting co-occurrences in bounded memory: a fixed hash table that spills to disk."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numba import uint64

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cached
from glyph_hf.support.jit import GOLDEN_GAMMA, kernel, mix
from glyph_hf.support.progress import Progress

from .encoding import Corpus
from .numbering import BREAK

ENTRY = np.dtype([("word", "<i4"), ("context", "<i4"), ("count", "<f4")])
# A key is a pair of ids: the lower in its upper half, and the higher in its lower half.
_SLOT = np.dtype([("key", "<i8"), ("count", "<f8")])
_ID_BITS = 32
_CAPACITY = 1 << 22  # slots; a power of two
_EMPTY = -1  # the key of a free slot
_ENTRIES_FILE = "entries.bin"


@kernel
def _add(slots: Any, key: int, count: float) -> int:
    """Add to a key's count, by linear probing. Returns how many slots that took: 1 or 0."""
    mask = len(slots) - 1
    slot = np.int64(mix(key) & uint64(mask))
    while slots[slot].key != key and slots[slot].key != _EMPTY:
        slot = (slot + 1) & mask
    is_new = slots[slot].key == _EMPTY
    slots[slot].key = key
    slots[slot].count += count
    return is_new


@kernel
def _count(
    ids: np.ndarray, word_count: int, recent: np.ndarray, slots: Any, used: int
) -> tuple[int, int]:
    """Count each unordered pair until the table is half full.

    `recent` has the words of the window, the nearest first, and carries them to the next call.
    Returns how many ids were read, and how many slots are used.
    """
    for position in range(len(ids)):
        if 2 * used > len(slots):
            return position, used
        word = np.int64(ids[position])
        if word == BREAK:
            for distance in range(len(recent)):
                recent[distance] = BREAK
        elif 0 <= word < word_count:
            for distance in range(len(recent) - 1, -1, -1):
                other = recent[distance]
                if other != BREAK:
                    key = min(word, other) << _ID_BITS | max(word, other)
                    used += _add(slots, key, 1 / (distance + 1))
                recent[distance] = recent[distance - 1] if distance else word
    return len(ids), used


def _spill(slots: np.ndarray, parts: list[Path]) -> None:
    """A pair always goes to the same part, and each part is a random sample of the pairs."""
    filled = slots[slots["key"] != _EMPTY]
    hashes = (filled["key"].view(np.uint64) * np.uint64(GOLDEN_GAMMA)) >> np.uint64(32)
    part_numbers = (hashes % np.uint64(len(parts))).astype(np.min_scalar_type(len(parts)))
    edges = np.bincount(part_numbers, minlength=len(parts)).cumsum()[:-1]
    shares = np.split(filled[np.argsort(part_numbers, kind="stable")], edges)
    for path, pairs in zip(parts, shares, strict=True):
        with path.open("ab") as file:
            file.write(pairs.data)
    slots[:] = (_EMPTY, 0)


def _shuffled_entries(part: Path, random: np.random.Generator) -> np.ndarray:
    """A part's pairs, each summed and then given in both directions. The part is removed."""
    pairs = np.fromfile(part, _SLOT)
    part.unlink()
    keys, key_numbers = np.unique(pairs["key"], return_inverse=True)
    counts = np.bincount(key_numbers, weights=pairs["count"], minlength=len(keys))
    lower_ids = keys >> _ID_BITS
    higher_ids = keys & ((1 << _ID_BITS) - 1)
    differ = lower_ids != higher_ids  # a word beside itself has one entry for both directions
    entries = np.empty(len(keys) + np.count_nonzero(differ), ENTRY)
    entries["word"] = np.append(lower_ids, higher_ids[differ])
    entries["context"] = np.append(higher_ids, lower_ids[differ])
    entries["count"] = np.append(np.where(differ, counts, 2 * counts), counts[differ])
    return np.take(entries, random.permutation(len(entries)))


def _count_into_parts(corpus: Corpus, window: int, capacity: int, parts: list[Path]) -> None:
    slots = np.empty(capacity, _SLOT)
    slots[:] = (_EMPTY, 0)
    used = 0
    recent = np.full(window, BREAK, np.int64)
    with Progress("counting", len(corpus.ids), "words") as progress:
        for ids in corpus.blocks():
            while len(ids):
                done, used = _count(ids, len(corpus.words), recent, slots, used)
                progress.advance(done)
                ids = ids[done:]
                if len(ids):  # the table is half full
                    _spill(slots, parts)
                    used = 0
    _spill(slots, parts)


def _write(corpus: Corpus, window: int, capacity: int, folder: Path) -> None:
    folder.mkdir()
    most_pairs = corpus.size * window
    parts = [folder / f"part-{number}" for number in range(1 + most_pairs // capacity)]
    _count_into_parts(corpus, window, capacity, parts)
    random = np.random.default_rng(0)
    with (folder / _ENTRIES_FILE).open("wb") as file:
        for part in parts:
            file.write(_shuffled_entries(part, random).data)


def cooccurrences(corpus: Corpus, window: int, capacity: int = _CAPACITY) -> np.ndarray:
    """Shuffled, memory-mapped entries. A pair at distance d counts 1/d, in both directions."""
    folder = corpus.folder / f"cooccurrence-{len(corpus.words)}-{window}"
    path = cached(folder, partial(_write, corpus, window, capacity)) / _ENTRIES_FILE
    damaged = GlyphError(f"the cached counts {folder} are damaged; delete the folder")
    if not path.is_file() or path.stat().st_size % ENTRY.itemsize:
        raise damaged
    if not path.stat().st_size:
        raise GlyphError("no two words share a line, so there is nothing to count; add text")
    entries = np.asarray(np.memmap(path, ENTRY, "r"))
    blocks = (entries[start : start + _CAPACITY] for start in range(0, len(entries), _CAPACITY))
    if not all(_are_valid(block, len(corpus.words)) for block in blocks):
        raise damaged
    return entries


def _are_valid(entries: np.ndarray, word_count: int) -> bool:
    """The kernels check no bounds. Read as unsigned, a negative id is too large as well."""
    largest_id = max(entries[name].view(np.uint32).max() for name in ("word", "context"))
    return largest_id < word_count and entries["count"].min() > 0
