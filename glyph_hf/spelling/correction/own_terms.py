"""The terms of the texts themselves, which no edit may change.

A term is a character, a pair or a triple that many lines have, and far more than the model expects.
A common pair is none: it is in every text, and a slip may make it by chance.
"""

import numpy as np

from glyph_hf.spelling.language.ngrams import CONTEXT
from glyph_hf.spelling.language.symbols import is_han
from glyph_hf.spelling.language.word_paths import WordPath

from .candidates import LONGEST_WRITTEN, Candidates, Kind
from .reading import Reading

_LEAST_EXCESS = 20  # times as many lines as the model expects
_SURE_LINES = 8  # nobody makes one slip in so many others
_LIKELY_LINES = 3  # and a few do too, unless a near-twin is far commoner
_COMMONER_TWIN = 10  # times


def change_a_term(reading: Reading, edits: Candidates, new: list[WordPath]) -> np.ndarray:
    """`new` has the word that each edit makes."""
    makes_a_word = np.array([len(path.word) > 1 for path in new], bool)
    twin_lines = reading.other_lines([path.word for path in new], edits.starts) * makes_a_word
    lines = np.maximum(_lines_with_term(reading, edits, 2), _lines_with_term(reading, edits, 3))
    has_no_twin = twin_lines < _COMMONER_TWIN * lines

    # A character is a term where it stands alone, and not as a part of 搜素.
    is_alone = (edits.kinds == Kind.EXTRA) | ((edits.kinds == Kind.WRONG) & ~makes_a_word)
    lines_alone = _lines_with_term(reading, edits, 1) * is_alone
    is_sure = np.maximum(lines, lines_alone) >= _SURE_LINES
    is_likely = (lines >= _LIKELY_LINES) & has_no_twin
    return (is_sure | is_likely) & (edits.kinds != Kind.PARTICLE)  # a wrong 的 may be a habit


def _lines_with_term(reading: Reading, edits: Candidates, length: int) -> np.ndarray:
    """How many other lines have the commonest term of this length that each edit would break."""
    points = reading.batch.points
    steps = np.arange(LONGEST_WRITTEN + length - 1)
    # A double breaks only where its halves meet.
    reach = np.where(edits.kinds == Kind.DOUBLED, 0, edits.written_lengths) + length - 1
    ends = (edits.starts[:, None] + steps).clip(max=len(points) - 1)
    lines = reading.counts[length - 1, ends] * (steps < reach[:, None])

    rows, columns = np.nonzero(lines >= _LIKELY_LINES)
    last_places = ends[rows, columns]
    ngrams = points[last_places[:, None] + np.arange(1 - length, 1)]
    model = reading.batch.model
    log_chances = model.log_chances(np.pad(ngrams, ((0, 0), (CONTEXT, 0)))).mixture
    log_chances[:, 0] = model.log_frequencies(ngrams[:, 0])
    expected = reading.own.sizes(reading.groups[last_places]) * np.exp(log_chances.sum(1))
    is_term = is_han(ngrams).all(1) & (lines[rows, columns] >= _LEAST_EXCESS * expected)

    most = np.zeros(len(edits.starts), int)
    np.maximum.at(most, rows, lines[rows, columns] * is_term)
    return most
