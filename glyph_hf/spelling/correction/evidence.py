"""What speaks for and against each edit at first sight, as named numbers for `odds.py` to weigh.

The names are those of `weights.json`. After a change to what one measures, fit the weights again.
"""

import numpy as np

from glyph_hf.hanzi.readings import OTHER_TONE, UNLIKE
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.spelling.language.symbols import CODE_POINT_BITS, is_han

from .batch import Batch
from .candidates import Candidates, Kind
from .reading import NgramGains, Reading

Evidence = dict[str, np.ndarray]  # by name, a number for each edit

# How much of each kind of error is by shape. Those strike rare characters as often as common ones.
_SHARE_BY_SHAPE = {"typing": 0.0, "any": 0.3, "ocr": 1.0}
# Model-written. Characters that writers confuse whatever they type with.
_CONFUSED = "在再 那哪 做作 像象 与于 即既 已以 是时 到道 需须 受收 式示 连联链 型形 意义 带戴 应因"
_CONFUSED_GROUPS = _CONFUSED.split()
_FUNCTION_WORDS = code_points("的了是在将为和与对就也都会把被从时")
_OPENING_QUOTES = code_points("《“「『")
_CLOSING_QUOTES = code_points("》”」』")

_QUOTE_REACH = 8
_NEARBY = 10  # symbols on either side, whose surprise says how strange the text is
_SKIPPED_AFTER = 2  # symbols after an edit, which the error itself would make surprising
# The mean is taken as if there were two more symbols, of ordinary surprise.
_PRIOR_SYMBOLS = 2
_ORDINARY_SURPRISE = 5
_ECHO_REACH = 3  # symbols on either side of an extra one, where a writer may have typed it too


def first_evidence(reading: Reading, edits: Candidates, gains: NgramGains) -> Evidence:
    batch = reading.batch
    written = batch.points[edits.starts]
    is_particle = edits.kinds == Kind.PARTICLE
    is_doubled = edits.kinds == Kind.DOUBLED
    is_removal = edits.meant_lengths == 0
    strangeness = _strangeness(reading, edits) - _ORDINARY_SURPRISE
    evidence = {
        "always": np.ones(len(edits.starts)),
        **{kind.name.lower(): edits.kinds == kind for kind in Kind if kind != Kind.WRONG},
        "particle_for_de": is_particle & (written == ord("的")),
        "doubled_function_word": is_doubled & np.isin(written, _FUNCTION_WORDS),
        "doubled_word": is_doubled & (edits.written_lengths > 1),
        "echo": (edits.kinds == Kind.EXTRA) & _has_echo(batch, edits),
        "quoted": _are_quoted(batch, edits),
        "ngrams": gains.model + gains.users_part,
        "ngrams_of_removal": gains.model * is_removal,
        "ngrams_of_particle": gains.model * is_particle,
        "ngrams_if_strange": gains.model * strangeness,
        "written_twice": _written_twice(batch, edits) & ~is_removal,
        "strangeness": strangeness,
        **_of_own_ngrams(gains, is_doubled),
        **_of_characters(batch, edits),
    }
    return {name: row.astype(np.float32) for name, row in evidence.items()}


def _of_own_ngrams(gains: NgramGains, is_doubled: np.ndarray) -> Evidence:
    """How many other lines have what is written, and what is meant."""

    def commonest(counts: np.ndarray) -> np.ndarray:
        return np.log1p(counts.max(-1).clip(min=0))

    def rarest(counts: np.ndarray) -> np.ndarray:
        touched = np.where(counts < 0, counts.max(-1, keepdims=True), counts)
        return np.log1p(touched.min(-1).clip(min=0))

    written_pairs, written_threes, _ = commonest(gains.written_counts)
    meant_pairs, meant_threes, meant_fours = commonest(gains.meant_counts)
    return {
        "own_ngrams": gains.own_part,
        "written_rarest_pair": rarest(gains.written_counts[0]) * ~is_doubled,
        "written_pairs": written_pairs * ~is_doubled,
        "written_threes": written_threes * ~is_doubled,
        "doubled_rarest_three": rarest(gains.written_counts[1]) * is_doubled,
        "meant_elsewhere": meant_pairs > 0,
        "meant_pairs": meant_pairs,
        "meant_threes": meant_threes,
        "meant_fours": meant_fours,
    }


def slip_costs(batch: Batch, edits: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """The summed cost of each edit's slips, and how far its symbols sound from the written ones."""
    model = batch.model
    costs = np.zeros(len(edits.starts), np.float32)
    sounds = np.zeros(len(edits.starts), np.int8)
    for column, kinds in enumerate([(Kind.WRONG, Kind.HOMOPHONE), (Kind.HOMOPHONE,)]):
        rows = np.flatnonzero(np.isin(edits.kinds, kinds))
        written = from_code_points(batch.written_points[edits.starts[rows] + column])
        numbers = model.numbers(edits.meant[rows, column]).tolist()
        slips = [model.channel.slips(character, batch.errors) for character in written]
        pairs = list(zip(slips, numbers, strict=True))
        costs[rows] += np.array([slip.costs[number] for slip, number in pairs], np.float32)
        distances = np.array([slip.sounds[number] for slip, number in pairs], np.int8)
        sounds[rows] = np.maximum(sounds[rows], distances)
    return costs, sounds


def _of_characters(batch: Batch, edits: Candidates) -> Evidence:
    """How readily such a slip is made, whatever stands around it."""
    model = batch.model
    is_wrong = edits.kinds == Kind.WRONG
    is_homophone = edits.kinds == Kind.HOMOPHONE
    firsts = batch.points[edits.starts]
    written = model.log_frequencies(firsts)
    meant = model.log_frequencies(edits.meant[:, 0])
    costs, sounds = slip_costs(batch, edits)

    proneness = np.zeros(len(firsts))
    proneness[is_wrong] = [
        model.channel.slips(symbol, batch.errors).proneness
        for symbol in from_code_points(edits.meant[is_wrong, 0])
    ]
    is_confused = np.zeros(len(firsts), bool)
    for group in map(code_points, _CONFUSED_GROUPS):
        is_confused |= (firsts[:, None] == group).any(1) & (edits.meant[:, :1] == group).any(1)

    by_shape = _SHARE_BY_SHAPE[batch.errors]
    same_keys = (sounds <= OTHER_TONE) & is_wrong
    unlike_sound = sounds == UNLIKE
    return {
        "by_shape": by_shape * is_wrong,
        "cost": costs * is_wrong,
        "cost_of_homophone": costs * is_homophone,
        "proneness": proneness,
        "confused": is_confused & is_wrong,
        "same_keys": same_keys,
        "same_keys_by_shape": by_shape * same_keys,
        "unlike_sound": unlike_sound,
        "unlike_sound_by_shape": by_shape * unlike_sound,
        "written_frequency": written * is_wrong,
        "written_frequency_by_shape": by_shape * written * is_wrong,
        "meant_frequency": meant * is_wrong,
        "meant_frequency_by_shape": by_shape * meant * is_wrong,
        "extra_frequency": written * (edits.kinds == Kind.EXTRA),
    }


def _has_echo(batch: Batch, edits: Candidates) -> np.ndarray:
    windows = edits.written_windows(batch.points, _ECHO_REACH, 2 * _ECHO_REACH + 1)
    return (windows == batch.points[edits.starts, None]).sum(1) > 1


def _are_quoted(batch: Batch, edits: Candidates) -> np.ndarray:
    """A title or a quoted word is often a pun or a name."""
    windows = edits.written_windows(batch.written_points, _QUOTE_REACH, _QUOTE_REACH)
    columns = np.arange(1, _QUOTE_REACH + 1)
    last_opening = (np.isin(windows, _OPENING_QUOTES) * columns).max(1)
    return last_opening > (np.isin(windows, _CLOSING_QUOTES) * columns).max(1)


def _written_twice(batch: Batch, edits: Candidates) -> np.ndarray:
    """Within a line, a name or a term comes again with the same neighbour."""
    firsts = batch.points[:-1]
    seconds = batch.points[1:]
    lines = batch.piece_numbers[:-1].astype(np.int64)
    keys = (lines << CODE_POINT_BITS | firsts) << CODE_POINT_BITS | seconds
    _, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
    recurs = (counts[rows] > 1) & is_han(firsts) & is_han(seconds)
    recurs_with_previous = np.pad(recurs, 1)
    return recurs_with_previous[edits.starts] | recurs_with_previous[edits.ends]


def _strangeness(reading: Reading, edits: Candidates) -> np.ndarray:
    """The mean surprise nearby. Where all the text is unfamiliar, one odd place means little."""
    batch = reading.batch
    piece_numbers = batch.piece_numbers[edits.starts]
    piece_starts = batch.bounds[piece_numbers]
    piece_ends = batch.bounds[piece_numbers + 1] - 1

    left_starts = np.maximum(edits.starts - _NEARBY, piece_starts)
    left_ends = edits.starts
    right_starts = np.minimum(edits.ends + _SKIPPED_AFTER, piece_ends)
    right_ends = np.minimum(right_starts + _NEARBY, piece_ends)

    running = np.append(0, reading.surprises.cumsum(dtype=float))
    total = running[left_ends] - running[left_starts] + running[right_ends] - running[right_starts]
    count = left_ends - left_starts + right_ends - right_starts
    return (total + _PRIOR_SYMBOLS * _ORDINARY_SURPRISE) / (count + _PRIOR_SYMBOLS)
