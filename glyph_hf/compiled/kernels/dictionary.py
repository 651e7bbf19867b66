"""Filling and walking the trie that `jieba_tables.Dictionary` describes."""

import math

import numpy as np
from numba import int64, uint64

from glyph_hf.compiled.jieba_tables import LOG_TOTAL, NO_WORD, TOTAL, Dictionary

from .basics import kernel, prefetch
from .keys import EMPTY_KEY, extended, first_slot, key_of

_KEY = 0
_LOG_COUNT = 1
# A key's low bits give way to a bit for each kind of character that may follow, and to one more
# that marks jieba's own words.
_CHILD_BITS = 8
_JIEBAS_OWN = 1 << _CHILD_BITS
_MARKS = 2 * _JIEBAS_OWN - 1
_BYTES_AHEAD = 200  # of the file, how early a word's slots are prefetched
_SPACE = ord(" ")
_NEWLINE = ord("\n")


@kernel
def _child_bit(point: int) -> int:
    return 1 << (point & (_CHILD_BITS - 1))


@kernel
def _is_another(found: int, key: int) -> bool:
    return (found != 0) & ((found ^ key) & ~_MARKS != 0)


@kernel
def node_of(dictionary: Dictionary, key: int) -> int:
    """The slot that has the key, or else the free one where it would go."""
    nodes = dictionary.nodes
    slot = first_slot(key, dictionary.shift)
    # The first step is taken without a branch, which would often be guessed wrong.
    slot = (slot + _is_another(nodes[uint64(slot), _KEY], key)) & (len(nodes) - 1)
    while _is_another(nodes[uint64(slot), _KEY], key):
        slot = (slot + 1) & (len(nodes) - 1)
    return slot


@kernel
def prefetch_node(dictionary: Dictionary, key: int) -> None:
    prefetch(dictionary.nodes, 2 * first_slot(key, dictionary.shift))


@kernel
def log_count(dictionary: Dictionary, node: int) -> float:
    logarithm = dictionary.log_counts[uint64(node), _LOG_COUNT]
    return logarithm + NO_WORD * (dictionary.nodes[uint64(node), _KEY] == 0)  # a free slot has 0


@kernel
def log_count_of_character(dictionary: Dictionary, point: int) -> float:
    if point < len(dictionary.characters):
        return dictionary.characters[point]
    return log_count(dictionary, node_of(dictionary, extended(EMPTY_KEY, point)))


@kernel
def may_go_on(dictionary: Dictionary, node: int, point: int) -> bool:
    return dictionary.nodes[uint64(node), _KEY] & _child_bit(point) != 0


@kernel
def is_jiebas_own(dictionary: Dictionary, word: np.ndarray) -> int:
    return dictionary.nodes[node_of(dictionary, key_of(word, 0, len(word))), _KEY] & _JIEBAS_OWN


@kernel
def _add_node(dictionary: Dictionary, parent: int, key: int, point: int) -> int:
    """`parent` is negative for a word's first character."""
    if parent >= 0:
        dictionary.nodes[parent, _KEY] |= _child_bit(point)
    node = node_of(dictionary, key)
    if not dictionary.nodes[node, _KEY]:
        dictionary.nodes[node, _KEY] = key & ~_MARKS
        dictionary.log_counts[node, _LOG_COUNT] = NO_WORD
    return node


@kernel
def count_at(dictionary: Dictionary, node: int) -> float:
    """Zero if the node is no word."""
    logarithm = log_count(dictionary, node)
    return 0.0 if logarithm == NO_WORD else np.floor(math.exp(logarithm) + 0.5)


@kernel
def _set_count(dictionary: Dictionary, node: int, count: float, length: int, last: int) -> None:
    """The node's word has `length` characters, and `last` is the code point that it ends with."""
    if length == 1 and last < len(dictionary.characters):
        dictionary.characters[last] = math.log(count)
    dictionary.totals[TOTAL] += count - count_at(dictionary, node)
    dictionary.log_counts[node, _LOG_COUNT] = math.log(count)


@kernel
def add_word(
    dictionary: Dictionary, points: np.ndarray, start: int, stop: int, count: float
) -> None:
    key = EMPTY_KEY
    node = -1
    for position in range(start, stop):
        key = extended(key, points[position])
        node = _add_node(dictionary, node, key, points[position])
    _set_count(dictionary, node, count, stop - start, points[stop - 1])
    dictionary.totals[LOG_TOTAL] = math.log(dictionary.totals[TOTAL])


@kernel
def _decoded(text: np.ndarray, position: int) -> tuple[int, int]:
    """The code point that starts at a byte of UTF-8, and where the next one starts."""
    first = int64(text[position])
    if first < 0x80:
        return first, position + 1
    length = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    point = first & (0x7F >> length)
    for later in range(position + 1, position + length):
        point = point << 6 | (text[later] & 0x3F)
    return point, position + length


@kernel
def _next_line(text: np.ndarray, position: int) -> int:
    while position < len(text) and text[position] != _NEWLINE:
        position += 1
    return position + 1


@kernel
def _prefetch_word(dictionary: Dictionary, text: np.ndarray, position: int) -> int:
    """Returns where the next line starts."""
    key = EMPTY_KEY
    while text[position] != _SPACE:
        point, position = _decoded(text, position)
        key = extended(key, point)
        prefetch_node(dictionary, key)
    return _next_line(text, position)


@kernel
def add_lines(dictionary: Dictionary, text: np.ndarray) -> int:
    """Each line of jieba's file has a word, its count and a tag, with spaces between."""
    position = 0
    ahead = 0
    while position < len(text):
        while ahead < min(position + _BYTES_AHEAD, len(text)):
            ahead = _prefetch_word(dictionary, text, ahead)
        key = EMPTY_KEY
        node = -1
        length = 0
        point = 0
        while text[position] != _SPACE:
            point, position = _decoded(text, position)
            length += 1
            key = extended(key, point)
            node = _add_node(dictionary, node, key, point)
        position += 1
        count = 0.0
        while text[position] != _SPACE:
            count = 10 * count + (text[position] - ord("0"))
            position += 1
        _set_count(dictionary, node, count, length, point)
        dictionary.nodes[node, _KEY] |= _JIEBAS_OWN
        position = _next_line(text, position)
    dictionary.totals[LOG_TOTAL] = math.log(dictionary.totals[TOTAL])
    return 0
