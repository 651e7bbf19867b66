"""The edits that are worth weighing. The limits here only spare the work on hopeless ones."""

import numpy as np

from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.spelling.language.bigrams import STEPS_PER_NAT, in_steps
from glyph_hf.spelling.language.channel import FACTS, NEVER
from glyph_hf.spelling.language.homophones import homophones
from glyph_hf.spelling.language.symbols import is_han
from glyph_hf.support.linear_algebra import runs

from .batch import Batch
from .candidates import LONGEST_WRITTEN, Candidates, Kind, best_of_each
from .particles import PARTICLES
from .reading import Reading

_PARTICLES = code_points(PARTICLES)
# To put in, take out or move one of these would change what is said.
_WEIGHTY = code_points("".join(FACTS) + "不没非未无别莫勿否")

_LEAST_SURPRISE = 6.0  # of a suspect symbol and the next
_LEAST_PAIR_SURPRISE = 12.0  # of two suspect symbols and the next
_LEAST_GAP_SURPRISE = 6.0  # of the symbol after a gap where one may be missing
# An edit's promise is its gain by the 2-grams, less its cost.
_LEAST_PROMISE = -8.0
_LEAST_MISSING_PROMISE = -0.5
_LEAST_MOVING_PROMISE = -1.0  # of an edit that takes a symbol out, or swaps two
_TRIED_AT_A_PLACE = 6
_TRIED_IN_A_GAP = 2
_ROWS_AT_ONCE = 128  # of the 2-grams' tables, so that they stay in the cache


def propose(reading: Reading, editable: np.ndarray) -> Candidates:
    batch = reading.batch
    surprises_of_two = reading.surprises + np.roll(reading.surprises, -1)
    is_suspect = editable & (surprises_of_two > _LEAST_SURPRISE)
    suspects = np.flatnonzero(is_suspect)
    surprises_of_three = surprises_of_two + np.roll(reading.surprises, -2)
    is_pair = editable & np.roll(editable, -1) & (surprises_of_three > _LEAST_PAIR_SURPRISE)
    pairs = np.flatnonzero(is_pair)

    doubled = _doubled(batch, editable)
    # Taking out a part of a double would only compete with taking out the whole.
    in_a_double = runs(doubled.starts - doubled.written_lengths, doubled.ends)

    edits = Candidates.joined(
        _particles(batch, editable),
        doubled,
        _wrong(batch, suspects),
        _wrong_by_own_ngrams(reading, suspects),
        _homophones(reading, pairs),
        _promising(reading, _swapped(batch, pairs)),
        _promising(reading, Candidates.of(Kind.EXTRA, np.setdiff1d(suspects, in_a_double), 1)),
        _missing(reading, editable),
    )
    return edits.take(_are_allowed(batch, edits))


def wrong_characters(batch: Batch, places: np.ndarray, numbers: np.ndarray) -> Candidates:
    """Edits to these symbols of the alphabet. A particle for a particle is of another kind."""
    meant = batch.model.points[numbers]
    edits = Candidates.of(Kind.WRONG, places, 1, meant)
    return edits.take(~(np.isin(meant, _PARTICLES) & np.isin(batch.points[places], _PARTICLES)))


def cost_rows(batch: Batch, places: np.ndarray) -> np.ndarray:
    """For each place, what it costs to suppose that each symbol of the alphabet was meant."""
    slips = batch.model.channel.slips
    written = from_code_points(batch.written_points[places])
    rows = [slips(character, batch.errors).costs for character in written]
    return np.array(rows, np.float32).reshape(len(places), len(batch.model.alphabet))


def _particles(batch: Batch, editable: np.ndarray) -> Candidates:
    places = np.flatnonzero(editable & np.isin(batch.points, _PARTICLES)).repeat(len(_PARTICLES))
    meant = np.resize(_PARTICLES, len(places))
    return Candidates.of(Kind.PARTICLE, places, 1, meant).take(meant != batch.points[places])


def _doubled(batch: Batch, editable: np.ndarray) -> Candidates:
    """Each takes out the second of two. Three of a symbol in a row are meant, as in 哈哈哈."""
    is_again = batch.points == np.roll(batch.points, 1)
    editable = editable & ~(is_again & (np.roll(is_again, 1) | np.roll(is_again, -1)))
    parts = []
    for length in range(1, LONGEST_WRITTEN + 1):
        repeats = (
            editable & np.roll(editable, length) & (batch.points == np.roll(batch.points, length))
        )
        starts_a_repeat = np.all([np.roll(repeats, -step) for step in range(length)], axis=0)
        is_first = starts_a_repeat & ~np.roll(repeats, 1)  # taking out a later one gives the same
        parts.append(Candidates.of(Kind.DOUBLED, np.flatnonzero(is_first), length))
    return Candidates.joined(*parts)


def _wrong(batch: Batch, places: np.ndarray) -> Candidates:
    """The best few symbols for each place, of the whole alphabet."""
    model = batch.model
    tables = model.bigrams
    numbers = model.numbers(batch.points)
    previous = numbers[places - 1]
    written = numbers[places]
    following = numbers[places + 1]
    as_written = tables.alone[written] + tables.after[previous, written]
    as_written += tables.before[following, written]

    characters, rows = np.unique(batch.written_points[places], return_inverse=True)
    slips = [model.channel.slips(chr(point), batch.errors) for point in characters.tolist()]
    whatever_the_context = np.array([slip.steps for slip in slips], np.int8)
    found = _best_between(
        batch, previous, following, whatever_the_context, rows, as_written, _LEAST_PROMISE
    )
    best = best_of_each(found[0], found[2], _TRIED_AT_A_PLACE)
    return wrong_characters(batch, places[found[0][best]], found[1][best])


def _best_between(
    batch: Batch,
    previous: np.ndarray,
    following: np.ndarray,
    costs: np.ndarray,
    cost_rows: np.ndarray,
    as_written: np.ndarray,
    least_promise: float,
) -> np.ndarray:
    """The position, number and promise of each symbol that fits between two others."""
    tables = batch.model.bigrams
    found = [np.zeros((3, 0), int)]
    for first in range(0, len(previous), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        fits = tables.after[previous[block]]
        fits += tables.before[following[block]]
        fits += tables.alone
        fits -= costs[cost_rows[block]]
        least = as_written[block] + np.int8(least_promise * STEPS_PER_NAT)
        rows, symbols = np.divmod(np.flatnonzero(fits > least[:, None]), fits.shape[1])
        found.append(np.stack([first + rows, symbols, fits[rows, symbols]]))
    return np.hstack(found)


def _wrong_by_own_ngrams(reading: Reading, places: np.ndarray) -> Candidates:
    """Likely slips for a symbol that the texts more often have beside one of the neighbours."""
    batch = reading.batch
    slips = batch.model.channel.slips
    written = from_code_points(batch.written_points[places])
    numbers = np.array([slips(character, batch.errors).likeliest for character in written], int)
    if not len(places):
        return wrong_characters(batch, places, numbers)

    def pair_counts(symbols: np.ndarray) -> np.ndarray:
        groups = reading.groups[places, None]
        before = reading.own.pair_counts(batch.points[places - 1, None], symbols, groups)
        after = reading.own.pair_counts(symbols, batch.points[places + 1, None], groups)
        return np.log1p(before) + np.log1p(after)

    gains = pair_counts(batch.model.points[numbers]) - pair_counts(batch.points[places, None])
    rows, columns = np.nonzero(gains > 0)
    best = best_of_each(rows, gains[rows, columns], 1)
    return wrong_characters(batch, places[rows[best]], numbers[rows[best], columns[best]])


def _homophones(reading: Reading, starts: np.ndarray) -> Candidates:
    written = reading.batch.points[starts[:, None] + np.arange(2)]
    rows, words = homophones(written)
    edits = Candidates.of(Kind.HOMOPHONE, starts[rows], 2, *words.T)
    both_differ = (words != written[rows]).all(1) & (words != written[rows, ::-1]).any(1)
    return _promising(reading, edits.take(both_differ))


def _swapped(batch: Batch, starts: np.ndarray) -> Candidates:
    starts = starts[batch.points[starts] != batch.points[starts + 1]]
    return Candidates.of(Kind.SWAPPED, starts, 2, batch.points[starts + 1], batch.points[starts])


def _promising(reading: Reading, edits: Candidates) -> Candidates:
    """The edits that the model's 2-grams do not speak against. They are all of one kind."""
    if not len(edits.starts):
        return edits
    model = reading.batch.model
    tables = model.bigrams

    def fits(windows: np.ndarray, length: int) -> np.ndarray:
        numbers = model.numbers(windows[:, : length + 2])
        pairs = tables.after[numbers[:, :-1], numbers[:, 1:]]
        return pairs.sum(1) + tables.alone[numbers[:, 1:-1]].sum(1)

    points = reading.batch.points
    edited = fits(edits.edited_windows(points, 1, 4), edits.meant_lengths[0])
    written = fits(edits.written_windows(points, 1, 4), edits.written_lengths[0])
    return edits.take(edited - written > _LEAST_MOVING_PROMISE * STEPS_PER_NAT)


def _missing(reading: Reading, editable: np.ndarray) -> Candidates:
    """Each goes before a place."""
    batch = reading.batch
    model = batch.model
    beside_prose = editable | np.roll(editable, 1)
    places = np.flatnonzero(beside_prose & (reading.surprises > _LEAST_GAP_SURPRISE))
    numbers = model.numbers(batch.points)
    previous = numbers[places - 1]
    following = numbers[places]
    as_written = model.bigrams.after[previous, following]

    is_barred = ~is_han(model.points) | np.isin(model.points, _WEIGHTY)
    costs = in_steps(NEVER * is_barred)[None]
    found = _best_between(
        batch, previous, following, costs, np.zeros_like(places), as_written, _LEAST_MISSING_PROMISE
    )
    best = best_of_each(found[0], found[2], _TRIED_IN_A_GAP)
    return Candidates.of(Kind.MISSING, places[found[0][best]], 0, model.points[found[1][best]])


def _are_allowed(batch: Batch, edits: Candidates) -> np.ndarray:
    """The limits on the edits that add, remove or move a character."""
    kinds = edits.kinds
    starts = edits.starts
    last = np.maximum(edits.ends - 1, starts)
    changes_facts = np.isin(batch.points[starts], _WEIGHTY) | np.isin(batch.points[last], _WEIGHTY)
    changes_facts &= (kinds == Kind.EXTRA) | (kinds == Kind.SWAPPED)
    # The word may go on in the line before or after.
    at_an_edge = (batch.written_points[starts - 1] == 0) | (batch.written_points[edits.ends] == 0)
    at_an_edge &= (kinds == Kind.EXTRA) | (kinds == Kind.MISSING)
    # Where markup or a space stands between two, they were not typed together.
    first = np.where(kinds == Kind.DOUBLED, starts - edits.written_lengths, starts)
    is_broken = batch.offsets[last] - batch.offsets[first] > last - first
    is_broken &= (kinds == Kind.DOUBLED) | (kinds == Kind.SWAPPED)
    return ~(changes_facts | at_an_edge | is_broken)
