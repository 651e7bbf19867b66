"""Putting a new word's id in place of each run of tokens that spells it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .discovery import MOST_TOKENS, NewWord
from .numbering import GAP

_HASH_BASE = np.int64(0x9E3779B97F4A7C1)  # any large odd number would do


class _RunTable(NamedTuple):
    """Runs of one length, in the order of their hashes."""

    hashes: np.ndarray
    runs: np.ndarray  # a row of token ids for each
    word_ids: np.ndarray  # of the word that each spells


def _hashes(runs: np.ndarray) -> np.ndarray:
    """A polynomial hash of each row, which wraps around."""
    return runs.astype(np.int64) @ (_HASH_BASE ** np.arange(runs.shape[1]))


class Joiner:
    """Joins the longest runs first. Its `words` are the old ones, and then the new."""

    def __init__(self, new_words: Sequence[NewWord], old_words: list[str]) -> None:
        ids = {word: word_id for word_id, word in enumerate(old_words)} if new_words else {}
        added = [new.word for new in new_words if new.word not in ids]
        ids |= {word: word_id for word_id, word in enumerate(added, len(old_words))}
        self.words = old_words + added
        self.new_ids = {new.word: ids[new.word] for new in new_words}

        spelled_by = {run: ids[new.word] for new in new_words for run in new.runs}
        self._tables = []
        # By id, with room at the end for `GAP` and `BREAK`.
        self._comes_first = np.zeros(len(self.words) - GAP, bool)
        self._comes_second = np.zeros(len(self.words) - GAP, bool)
        for length in range(MOST_TOKENS, 1, -1):
            if runs := [run for run in spelled_by if len(run) == length]:
                table = _sorted_table(runs, [spelled_by[run] for run in runs])
                self._tables.append(table)
                self._comes_first[table.runs[:, 0]] = True
                self._comes_second[table.runs[:, 1]] = True

    def join(self, ids: np.ndarray) -> np.ndarray:
        """In place. A new word takes the place of its first token, and the others become gaps."""
        if self._tables:
            starts = np.flatnonzero(self._comes_first[ids[:-1]] & self._comes_second[ids[1:]])
            for table in self._tables:
                _join_runs(ids, starts, table)
        return ids


def _sorted_table(runs: Sequence[tuple[int, ...]], word_ids: Sequence[int]) -> _RunTable:
    rows = np.array(runs)
    hashes = _hashes(rows)
    order = np.argsort(hashes)
    return _RunTable(hashes[order], rows[order], np.array(word_ids)[order])


def _join_runs(ids: np.ndarray, starts: np.ndarray, table: _RunTable) -> None:
    """Join each of the table's runs that begins at one of `starts`."""
    length = table.runs.shape[1]
    offsets = np.arange(length)
    starts = starts[starts + length <= len(ids)]
    runs = ids[starts[:, None] + offsets]
    rows = np.searchsorted(table.hashes, _hashes(runs)).clip(max=len(table.hashes) - 1)
    matches = (table.runs[rows] == runs).all(axis=1)
    starts = starts[matches]
    rows = rows[matches]
    is_apart = np.diff(starts, prepend=-length) >= length  # from the match before it
    ids[starts[is_apart, None] + offsets] = GAP
    ids[starts[is_apart]] = table.word_ids[rows[is_apart]]
