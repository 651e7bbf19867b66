"""Counting co-occurrences in bounded memory: a fixed hash table that spills to disk."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numba import uint64

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cached
from glyph_hf.support.jit import kernel, mix
from glyph_hf.support.progress import Progress

from .cutting import BREAK
from .encoding import Corpus

ENTRY = np.dtype([("word", "<i4"), ("context", "<i4"), ("count", "<f4")])
_SLOT = np.dtype([("key", "<i8"), ("count", "<f8")])
_CAPACITY = 1 << 22
_EMPTY = -1


@kernel
def _add(slots: Any, key: int, count: float) -> int:
    """Returns 1 if the key is new."""
    at = np.int64(mix(key) & uint64(len(slots) - 1))
    while slots[at].key != key and slots[at].key != _EMPTY:
        at = (at + 1) & (len(slots) - 1)
    new = slots[at].key == _EMPTY
    slots[at].key = key
    slots[at].count += count
    return new


@kernel
def _count(
    ids: np.ndarray, word_count: int, recent: np.ndarray, slots: Any, used: int
) -> tuple[int, int]:
    """Count each unordered pair until the table is half full. `recent` carries the window over."""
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
                    key = min(word, other) << 32 | max(word, other)
                    used += _add(slots, key, 1 / (distance + 1))
                recent[distance] = recent[distance - 1] if distance else word
    return len(ids), used


def _spill(slots: np.ndarray, parts: list[Path]) -> None:
    """A pair always goes to the same part, and each part is a random sample of the pairs."""
    filled = slots[slots["key"] != _EMPTY]
    hashed = (filled["key"].view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    owner = (hashed % np.uint64(len(parts))).astype(np.min_scalar_type(len(parts)))
    edges = np.bincount(owner, minlength=len(parts)).cumsum()[:-1]
    shares = np.split(filled[np.argsort(owner, kind="stable")], edges)
    for path, pairs in zip(parts, shares, strict=True):
        with path.open("ab") as file:
            file.write(pairs.data)
    slots[:] = (_EMPTY, 0)


def _merged(part: Path, random: np.random.Generator) -> np.ndarray:
    pairs = np.fromfile(part, _SLOT)
    part.unlink()
    keys, which = np.unique(pairs["key"], return_inverse=True)
    counts, low, high = np.bincount(which, pairs["count"], len(keys)), keys >> 32, keys & 0xFFFFFFFF
    distinct = low != high
    entries = np.empty(len(keys) + np.count_nonzero(distinct), ENTRY)
    entries["word"] = np.append(low, high[distinct])
    entries["context"] = np.append(high, low[distinct])
    entries["count"] = np.append(np.where(distinct, counts, 2 * counts), counts[distinct])
    return np.take(entries, random.permutation(len(entries)))


def _write(corpus: Corpus, window: int, capacity: int, folder: Path) -> None:
    folder.mkdir()
    parts = [folder / f"part-{i}" for i in range(1 + corpus.size * window // capacity)]
    slots = np.empty(capacity, _SLOT)
    slots[:] = (_EMPTY, 0)
    recent, used = np.full(window, BREAK, np.int64), 0
    with Progress("counting", len(corpus.ids), "words") as progress:
        for ids in corpus.blocks():
            while len(ids):
                done, used = _count(ids, len(corpus.words), recent, slots, used)
                ids = ids[done:]
                progress.advance(done)
                if len(ids):
                    _spill(slots, parts)
                    used = 0
    _spill(slots, parts)
    random = np.random.default_rng(0)
    with (folder / "entries.bin").open("wb") as file:
        for part in parts:
            file.write(_merged(part, random).data)


def cooccurrences(corpus: Corpus, window: int, capacity: int = _CAPACITY) -> np.ndarray:
    """Shuffled, memory-mapped entries. A pair at distance d counts 1/d, in both directions."""
    folder = corpus.folder / f"cooccurrence-{len(corpus.words)}-{window}"
    path = cached(folder, partial(_write, corpus, window, capacity)) / "entries.bin"
    damaged = GlyphError(f"the cached counts {folder} are damaged; delete the folder")
    if not path.is_file() or path.stat().st_size % ENTRY.itemsize:
        raise damaged
    if not path.stat().st_size:
        raise GlyphError("no two words share a line, so there is nothing to count; add text")
    entries = np.asarray(np.memmap(path, ENTRY, "r"))
    for start in range(0, len(entries), _CAPACITY):
        block = entries[start : start + _CAPACITY]
        largest = max(block[name].view(np.uint32).max() for name in ("word", "context"))
        if largest >= len(corpus.words) or not block["count"].min() > 0:
            raise damaged
    return entries
