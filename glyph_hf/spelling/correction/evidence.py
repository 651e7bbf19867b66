"""What speaks for and against each edit, as named numbers for `odds.py` to weigh.

The names are those of `weights.json`. After a change to what one measures, fit the weights again.
"""

from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.scripts import variant_spellings
from glyph_hf.spelling.language.ngrams import CONTEXT, ORDER
from glyph_hf.spelling.language.symbols import CODE_POINT_BITS, is_han

from .batch import Batch
from .candidates import Candidates, best_of_each
from .suspects import Suspects

Evidence = dict[str, np.ndarray]  # by name, a number for each edit

# How much of each kind of error is by shape. Those strike rare characters as often as common ones.
_SHARE_BY_SHAPE = {"typing": 0.0, "any": 0.3, "ocr": 1.0}

# These three spare the work on edits whose odds would be a few in a hundred at best.
_COST_WEIGHT = 3.0
_LEAST_SUPPORT = -12.0
_MOST_FOR_A_SPAN = 3

_NEARBY = 10  # symbols on either side, whose surprise says how strange the text is
_SKIPPED_AFTER = 2  # symbols after an edit, which the error itself would make surprising
# The mean is taken as if there were two more symbols, of ordinary surprise.
_PRIOR_SYMBOLS = 2
_ORDINARY_SURPRISE = 5


class Shortlist(NamedTuple):
    edits: Candidates
    evidence: Evidence


class _NgramGains(NamedTuple):
    """The log of how much likelier each edit makes the text."""

    total: np.ndarray
    from_users_text: np.ndarray  # the part that the n-grams of a user's text add


def gather(
    suspects: Suspects, edits: Candidates, model_gains: np.ndarray | None = None
) -> Shortlist:
    """The edits that have any support, with their evidence.

    `model_gains` is how much likelier a network finds each edit, as a log. It becomes the evidence
    named "other_model".
    """
    batch = suspects.batch
    costs = edits.total(suspects, suspects.costs)
    ngram_gains = _ngram_gains(batch, edits)
    if model_gains is None:
        second_opinion = ngram_gains.total
    else:
        # The other model never saw a user's text, so it is told what the n-grams learnt there.
        second_opinion = model_gains + ngram_gains.from_users_text

    support = ngram_gains.total + second_opinion - _COST_WEIGHT * costs
    kept = _best_supported(batch, edits, support)
    edits = edits.take(kept)

    evidence = {
        "always": np.ones(len(kept)),
        "pair": edits.is_pair,
        "cost": costs[kept],
        "ngrams": ngram_gains.total[kept],
        "written_twice": _written_twice(batch, edits),
        "strangeness": _strangeness(batch, edits),
        **_of_characters(batch, edits),
        **_of_words(batch, edits),
    }
    if model_gains is not None:
        evidence["other_model"] = second_opinion[kept]
    return Shortlist(edits, {name: row.astype(np.float32) for name, row in evidence.items()})


def _best_supported(batch: Batch, edits: Candidates, support: np.ndarray) -> np.ndarray:
    """The positions of the few edits of each span that are worth a closer look."""
    span_numbers = 2 * edits.starts + edits.is_pair
    kept = best_of_each(span_numbers, support, _MOST_FOR_A_SPAN)
    kept = kept[support[kept] > _LEAST_SUPPORT]
    return kept[~_are_variants(batch, edits.take(kept))]


def _ngram_gains(batch: Batch, edits: Candidates) -> _NgramGains:
    # A window holds the context, two places for the edit, and the symbols that it is context for.
    places = edits.starts[:, None] + np.arange(CONTEXT + 2 + CONTEXT)
    windows = batch.padded[places]
    windows[:, CONTEXT] = batch.model.points[edits.firsts]
    windows[edits.is_pair, CONTEXT + 1] = batch.model.points[edits.seconds[edits.is_pair]]
    edited = batch.model.log_chances(windows)

    scored_places = places[:, : ORDER + 1]
    in_same_piece = np.minimum.accumulate(windows[:, CONTEXT:] > 0, 1)

    def gains(log_chances: np.ndarray, surprises: np.ndarray) -> np.ndarray:
        of_each_symbol = log_chances + surprises.take(scored_places, mode="clip")
        return (of_each_symbol * in_same_piece).sum(1)

    total = gains(edited.mixture, batch.surprises)
    return _NgramGains(total, from_users_text=total - gains(edited.base, batch.base_surprises))


def _are_variants(batch: Batch, edits: Candidates) -> np.ndarray:
    """Whether each edit only turns one accepted spelling into another, as 部份 into 部分."""
    variants = variant_spellings(batch.symbols)

    def is_variant(start: int, replacement: str) -> bool:
        return any(variant.startswith(replacement, start) for variant in variants)

    replacements = edits.replacements(batch.model.alphabet)
    return np.array(list(map(is_variant, edits.starts.tolist(), replacements)), bool)


def _of_characters(batch: Batch, edits: Candidates) -> Evidence:
    """How readily such a slip is made, whatever stands around it."""
    model = batch.model

    def log_frequency(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return model.log_frequencies(firsts) + edits.only_in_pairs(model.log_frequencies(seconds))

    def proneness(replacement: str) -> float:
        return sum(model.channel.proneness(symbol, batch.errors) for symbol in replacement)

    written = log_frequency(batch.points[edits.starts], batch.points[edits.ends - 1])
    meant = log_frequency(model.points[edits.firsts], model.points[edits.seconds])
    unlike_sound = _unlike_in_sound(batch, edits)
    by_shape = _SHARE_BY_SHAPE[batch.errors]
    return {
        "by_shape": np.full(len(written), by_shape),
        "proneness": np.array(list(map(proneness, edits.replacements(model.alphabet)))),
        "unlike_sound": unlike_sound,
        "unlike_sound_by_shape": by_shape * unlike_sound,
        "written_frequency": written,
        "written_frequency_by_shape": by_shape * written,
        "meant_frequency": meant,
        "meant_frequency_by_shape": by_shape * meant,
    }


def _unlike_in_sound(batch: Batch, edits: Candidates) -> np.ndarray:
    """How many of each edit's symbols sound nothing like the written ones."""
    unlike_in_sound = batch.model.channel.unlike_in_sound
    counts = []
    for start, first, second in edits.each():
        count = int(unlike_in_sound(batch.written(start))[first])
        if second:
            count += int(unlike_in_sound(batch.written(start + 1))[second])
        counts.append(count)
    return np.array(counts)


def _of_words(batch: Batch, edits: Candidates) -> Evidence:
    """What the dictionary says of the word that each edit makes, and of the one that it breaks."""
    starts = edits.starts.tolist()
    paths = list(map(batch.paths.through, starts, edits.replacements(batch.model.alphabet)))
    new_words = [path.word for path in paths]
    old_words = {start: batch.word_as_written(start) for start in set(starts)}

    def is_in_piece(word: str, place: int) -> bool:
        if len(word) < 2:
            return False
        piece = batch.span_of_piece(place)
        return batch.symbols.find(word, piece.start, piece.stop) >= 0

    return {
        "dictionary": np.array([path.gain for path in paths]),
        "word_length": np.array(list(map(len, new_words))),
        "written_in_long_word": np.array([len(old_words[start]) > 2 for start in starts]),
        "word_elsewhere": np.array(list(map(is_in_piece, new_words, starts))),
    }


def _written_twice(batch: Batch, edits: Candidates) -> np.ndarray:
    """A name or a term comes again with the same neighbour, and a slip seldom does."""
    firsts = batch.points[:-1]
    seconds = batch.points[1:]
    keys = (batch.piece_numbers[:-1] << CODE_POINT_BITS | firsts) << CODE_POINT_BITS | seconds
    _, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
    recurs = (counts[rows] > 1) & is_han(firsts) & is_han(seconds)
    recurs_with_previous = np.pad(recurs, 1)
    return recurs_with_previous[edits.starts] | recurs_with_previous[edits.ends]


def _strangeness(batch: Batch, edits: Candidates) -> np.ndarray:
    """The mean surprise nearby. Where all the text is unfamiliar, one odd place means little."""
    piece_numbers = batch.piece_numbers[edits.starts]
    piece_starts = batch.bounds[piece_numbers]
    piece_ends = batch.bounds[piece_numbers + 1] - 1

    left_starts = np.maximum(edits.starts - _NEARBY, piece_starts)
    left_ends = edits.starts
    right_starts = np.minimum(edits.ends + _SKIPPED_AFTER, piece_ends)
    right_ends = np.minimum(right_starts + _NEARBY, piece_ends)

    running = np.append(0, batch.surprises.cumsum(dtype=float))
    total = running[left_ends] - running[left_starts] + running[right_ends] - running[right_starts]
    count = left_ends - left_starts + right_ends - right_starts
    return (total + _PRIOR_SYMBOLS * _ORDINARY_SURPRISE) / (count + _PRIOR_SYMBOLS)
