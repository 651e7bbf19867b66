"""What speaks for and against each edit, as named numbers for `odds.py` to weigh."""

import numpy as np

from glyph_hf.hanzi.scripts import variant_spellings
from glyph_hf.spelling.language.ngrams import ORDER

from .batch import Batch
from .candidates import Candidates, best_of_each

Evidence = dict[str, np.ndarray]
# How much of each kind of error is by shape. Those strike rare characters as often as common ones.
_BY_SHAPE = {"typing": 0.0, "any": 0.3, "ocr": 1.0}
_NEARBY = 10  # symbols on either side
# These spare the work on edits whose odds would be a few in a hundred at best.
_COST_WEIGHT, _LEAST_SUPPORT, _MOST_FOR_A_SPAN = 3.0, -12.0, 3


def gather(
    batch: Batch, edits: Candidates, gains: np.ndarray | None
) -> tuple[Candidates, Evidence]:
    """For the edits that have any support from the n-grams and another model's `gains`."""
    costs, (ngrams, learnt) = edits.total(batch, batch.costs), _ngram_gains(batch, edits)
    support = ngrams + (ngrams if gains is None else gains + learnt) - _COST_WEIGHT * costs
    kept = best_of_each(2 * edits.starts + edits.pair, support, _MOST_FOR_A_SPAN)
    kept = kept[support[kept] > _LEAST_SUPPORT]
    kept = kept[~_are_variants(batch, edits.take(kept))]
    edits, model, by_shape = edits.take(kept), batch.model, _BY_SHAPE[batch.errors]
    starts, replacements = edits.starts.tolist(), edits.replacements(model.alphabet)
    written, meant = (
        model.log_frequencies(first) + edits.pair * model.log_frequencies(second)
        for first, second in (
            (batch.points[edits.starts], batch.points[edits.ends - 1]),
            (model.points[edits.firsts], model.points[edits.seconds]),
        )
    )
    paths = list(map(batch.paths.through, starts, replacements))
    as_written = {at: batch.paths.through(at, batch.symbols[at]) for at in set(starts)}
    unlike = _unlike_in_sound(batch, edits)
    evidence = {
        "always": np.ones(len(kept)),
        "by_shape": np.full(len(kept), by_shape),
        "pair": edits.pair,
        "cost": costs[kept],
        "proneness": [
            sum(model.channel.proneness(s, batch.errors) for s in r) for r in replacements
        ],
        "unlike_sound": unlike,
        "unlike_sound_by_shape": by_shape * unlike,
        "written_frequency": written,
        "written_frequency_by_shape": by_shape * written,
        "meant_frequency": meant,
        "meant_frequency_by_shape": by_shape * meant,
        "ngrams": ngrams[kept],
        "dictionary": [path.gain for path in paths],
        "word_length": [len(path.word) for path in paths],
        "written_in_long_word": [len(as_written[at].word) > 2 for at in starts],
        "word_elsewhere": [
            len(path.word) > 1 and batch.symbols.find(path.word, *batch.span_of_piece(at)) >= 0
            for at, path in zip(starts, paths, strict=True)
        ],
        "written_twice": _written_twice(batch, edits),
        "strangeness": _strangeness(batch, edits),
    }
    if gains is not None:
        # The other model never saw a user's text, so it is told what the n-grams learnt there.
        evidence["other_model"] = (gains + learnt)[kept]
    return edits, {name: np.asarray(values, np.float32) for name, values in evidence.items()}


def _ngram_gains(batch: Batch, edits: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """The log of how much likelier each edit makes the text, and the part due to a user's text."""
    places = edits.starts[:, None] + np.arange(2 * ORDER)
    windows, points = batch.padded[places], batch.model.points
    windows[:, ORDER - 1] = points[edits.firsts]
    windows[edits.pair, ORDER] = points[edits.seconds[edits.pair]]
    old = batch.surprises.take(places[:, : ORDER + 1], mode="clip")
    inside = np.minimum.accumulate(windows[:, ORDER - 1 :] > 0, 1)
    gains = ((batch.model.log_chances(windows) + old) * inside).sum(1)
    if len(batch.model.ngrams) == 1:
        return gains, np.zeros_like(gains)
    new, old = np.log(batch.model.ngrams[0].chances(np.stack([windows, batch.padded[places]])))
    return gains, gains - ((new - old) * inside).sum(1)


def _are_variants(batch: Batch, edits: Candidates) -> np.ndarray:
    """Whether an edit only turns one accepted spelling into another, as 部份 into 部分."""
    variants = variant_spellings(batch.symbols)
    rows = zip(edits.starts.tolist(), edits.replacements(batch.model.alphabet), strict=True)
    return np.array([any(v.startswith(new, at) for v in variants) for at, new in rows], bool)


def _unlike_in_sound(batch: Batch, edits: Candidates) -> np.ndarray:
    """How many of each edit's symbols have no likeness in sound to the written ones."""
    unlike = batch.model.channel.unlike_in_sound
    rows = zip(*(column.tolist() for column in edits), strict=True)
    return np.array(
        [
            int(unlike(batch.written(at))[first])
            + (second and unlike(batch.written(at + 1))[second])
            for at, first, second in rows
        ]
    )


def _written_twice(batch: Batch, edits: Candidates) -> np.ndarray:
    """A name or a term comes again with the same neighbour, and a slip seldom does."""
    firsts, seconds = batch.points[:-1], batch.points[1:]
    pairs = (batch.owners[:-1] << 21 | firsts) << 21 | seconds
    _, rows, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    twice = np.pad((counts[rows] > 1) & (np.minimum(firsts, seconds) >= 128), 1)
    return twice[edits.starts] | twice[edits.ends]


def _strangeness(batch: Batch, edits: Candidates) -> np.ndarray:
    """The mean surprise nearby. Where all the text is unfamiliar, one odd place means little."""
    totals, owners = np.append(0, batch.surprises.cumsum(dtype=float)), batch.owners[edits.starts]
    first, last = batch.bounds[owners], batch.bounds[owners + 1] - 1
    low, after = np.maximum(edits.starts - _NEARBY, first), np.minimum(edits.ends + 2, last)
    high = np.minimum(after + _NEARBY, last)
    nearby = totals[edits.starts] - totals[low] + totals[high] - totals[after]
    return (nearby + 10) / (edits.starts - low + high - after + 2)  # as if two more were ordinary
