"""What a model that guesses a symbol from its neighbours says of each edit.

Each symbol that an edit touches is hidden in turn, in the text as written and as meant. The sum of
their log chances is a pseudo-likelihood (Salazar et al. 2020). Where an edit changes the text's
length, the two symbols beside it are hidden too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from glyph_hf.support.linear_algebra import runs

from .batch import Batch
from .candidates import LONGEST_WRITTEN, Candidates, Kind
from .evidence import Evidence

_BLANKS_AT_ONCE = 256
_LEAST_LOG_CHANCE = -20.0


class Guesser(NamedTuple):
    """`log_chances` gives a row over the start of the alphabet for each row of code points."""

    log_chances: Callable[[np.ndarray], np.ndarray]
    reach: int  # a row has so many code points on either side of the hidden one
    reads_characters: bool  # as they are written, and not as symbols


class _Blanks(NamedTuple):
    edit_numbers: np.ndarray
    contexts: np.ndarray
    answers: np.ndarray  # the hidden symbols' numbers in the alphabet


def cloze_evidence(batch: Batch, edits: Candidates, guesser: Guesser) -> Evidence:
    sides = [_blanks(batch, edits, guesser, is_edited) for is_edited in (False, True)]
    log_chances = _answered(
        guesser,
        contexts=np.vstack([side.contexts for side in sides]),
        answers=np.concatenate([side.answers for side in sides]),
    )
    totals = []
    means = []
    for side, values in zip(sides, np.split(log_chances, [len(sides[0].answers)]), strict=True):
        totals.append(np.bincount(side.edit_numbers, values, len(edits.starts)))
        means.append(totals[-1] / np.bincount(side.edit_numbers, minlength=len(edits.starts)))
    gains = totals[1] - totals[0]

    def gains_of(*kinds: Kind) -> np.ndarray:
        return gains * np.isin(edits.kinds, kinds)

    evidence = {
        "guess": gains_of(Kind.WRONG),
        "guess_of_particle": gains_of(Kind.PARTICLE),
        "guess_of_pair": gains_of(Kind.HOMOPHONE, Kind.SWAPPED),
        "guess_of_missing": gains_of(Kind.MISSING),
        # A removed symbol's own chance is low wherever it is rare, so sums would mislead.
        "guess_of_removal": (means[1] - means[0]) * (edits.meant_lengths == 0),
        "meant_fit": means[1],
    }
    return {name: row.astype(np.float32) for name, row in evidence.items()}


def guesses(batch: Batch, places: np.ndarray, guesser: Guesser) -> np.ndarray:
    """For each place, the log chance of each symbol there."""
    unchanged = Candidates.of(Kind.WRONG, places, 1, batch.points[places])
    return guesser.log_chances(_blanks(batch, unchanged, guesser, is_edited=False).contexts)


def _blanks(batch: Batch, edits: Candidates, guesser: Guesser, is_edited: bool) -> _Blanks:
    reach = guesser.reach
    before = reach + 1
    width = 2 * before + LONGEST_WRITTEN
    windows_of = edits.edited_windows if is_edited else edits.written_windows
    symbols = windows_of(batch.points, before, width)
    shown = windows_of(batch.written_points, before, width) if guesser.reads_characters else symbols

    lengths = edits.meant_lengths if is_edited else edits.written_lengths
    margins = (edits.meant_lengths != edits.written_lengths).astype(int)
    columns = runs(before - margins, before + lengths + margins)
    rows = np.repeat(np.arange(len(lengths)), lengths + 2 * margins)
    is_there = shown[rows, columns] > 0
    rows = rows[is_there]
    columns = columns[is_there]

    contexts = shown[rows[:, None], columns[:, None] + np.arange(-reach, reach + 1)]
    contexts[:, reach] = 0
    return _Blanks(rows, contexts, batch.model.numbers(symbols[rows, columns]))


def _answered(guesser: Guesser, contexts: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Each answer's log chance. The edits of one place share its context, which is read once."""
    keys = contexts.view(f"V{contexts.shape[1] * contexts.itemsize}")[:, 0]
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    found = np.zeros(len(answers), np.float32)
    for start in range(0, len(firsts), _BLANKS_AT_ONCE):
        rows = guesser.log_chances(contexts[firsts[start : start + _BLANKS_AT_ONCE]])
        asking = np.flatnonzero((numbers >= start) & (numbers < start + _BLANKS_AT_ONCE))
        known = np.where(answers[asking] < rows.shape[1], answers[asking], 0)
        found[asking] = rows[numbers[asking] - start, known]
    return found.clip(min=_LEAST_LOG_CHANCE)
