"""The kernels of `compiled/terms.py`."""

from typing import Any

import numpy as np
from numba import int64, uint64

from glyph_hf.compiled.keys import MISSING, NUMBER_MULTIPLIER, KeyTable
from glyph_hf.compiled.terms import ALONE, DIGIT, LETTER, Occurrences
from glyph_hf.hanzi.text_terms import FIRST_WORD, SMALL_NUMERALS, UNIT_BITS, TermLists

from .basics import kernel
from .keys import look_up
from .xxhash import xxh32

_SMALL_NUMERALS = np.array(list(map(ord, SMALL_NUMERALS)))


@kernel
def _word_end(points: np.ndarray, kinds: np.ndarray, start: int) -> int:
    """Of the match of `WORD` that starts here. With none, it is `start`."""
    end = start
    if kinds[start] == LETTER:
        while kinds[end] == LETTER:
            end += 1
        while points[end] == ord("+") or points[end] == ord("#"):
            end += 1
        return end
    follows_a_digit = start > 0 and kinds[start - 1] == DIGIT
    if points[start] == ord(".") and follows_a_digit and kinds[start + 1] == DIGIT:
        end += 1
    while kinds[end] == DIGIT:
        end += 1
    return end


@kernel
def _encoded(points: np.ndarray, start: int, stop: int, utf8: np.ndarray) -> int:
    """Returns how many bytes it wrote."""
    length = 0
    for position in range(start, stop):
        point = int64(points[position])
        later_bytes = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        lead = 0xF80 >> later_bytes & 0xF0 if later_bytes else 0
        utf8[length] = lead | point >> 6 * later_bytes
        for later in range(1, later_bytes + 1):
            utf8[length + later] = 0x80 | point >> 6 * (later_bytes - later) & 0x3F
        length += 1 + later_bytes
    return length


@kernel
def _word_unit(points: np.ndarray, start: int, end: int, utf8: np.ndarray) -> int:
    digit = int64(points[start]) - ord("0")
    if end == start + 1 and 0 <= digit <= 9:
        return _SMALL_NUMERALS[digit]
    if end == start + 2 and digit == 1 and points[start + 1] == ord("0"):
        return _SMALL_NUMERALS[10]
    hashed = xxh32(utf8, _encoded(points, start, end, utf8))
    return FIRST_WORD + int64(hashed >> 2)  # 30 bits, so that it fits a unit


@kernel
def find_units(points: np.ndarray, kinds: np.ndarray, utf8: np.ndarray, found: TermLists) -> int:
    """Every text ends with a line break. Returns how many units there are."""
    count = 0
    text = 0
    found.starts[0] = 0
    start = 0
    while start < len(points):
        end = start + 1
        if kinds[uint64(start)] == ALONE:
            found.values[uint64(count)] = points[uint64(start)]
            count += 1
        elif points[uint64(start)] == ord("\n"):
            text += 1
            found.starts[text] = count
        elif _word_end(points, kinds, start) > start:
            end = _word_end(points, kinds, start)
            found.values[count] = _word_unit(points, start, end, utf8)
            count += 1
        start = end
    return count


@kernel
def _note(table: KeyTable, term: Any, text: int, place: int, found: Occurrences, count: int) -> int:
    position = look_up(table, term * NUMBER_MULTIPLIER)
    if position == MISSING:
        return count
    found.terms[count] = position
    found.texts[count] = text
    found.places[count] = place
    return count + 1


@kernel
def find_occurrences(
    table: KeyTable, texts: TermLists, sounds: np.ndarray, found: Occurrences
) -> int:
    """Returns how many there are."""
    units = texts.values
    count = 0
    for text in range(len(texts.starts) - 1):
        start = texts.starts[text]
        stop = texts.starts[text + 1]
        for position in range(start, stop):
            here = uint64(position)
            place = position - start
            count = _note(table, units[here], text, place, found, count)
            if position + 1 < stop:
                after = uint64(position + 1)
                pair = units[here] << UNIT_BITS | units[after]
                count = _note(table, pair, text, place, found, count)
                sound_pair = -(sounds[here] << UNIT_BITS | sounds[after])
                count = _note(table, sound_pair, text, place, found, count)
    return count


@kernel
def add_columns(
    rows: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> int:
    for column in range(len(weights)):
        for entry in range(uint64(starts[column]), uint64(stops[column])):
            totals[uint64(rows[entry])] += weights[column] * values[entry]
    return 0
