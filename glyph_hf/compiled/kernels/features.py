"""The kernel of `compiled/features.py`. `models/subwords.py` has the same rules in Python.

A function that adds features after `count` others returns the new count, or `_DEFERRED`.
"""

from typing import Any

import numpy as np
from numba import uint64

from glyph_hf.compiled.characters import FOLDS_TO_SEVERAL, HAN, MAKES_A_WORD, STARTS_WHOLE_WORD
from glyph_hf.compiled.features import Deferred, FeatureLists, Vocabulary
from glyph_hf.compiled.keys import MISSING, Tokens
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.models.subwords import FEWEST_LETTERS, LONGEST_PIECE, ROWS_OF_A_PAIR

from .basics import kernel
from .jieba import is_connector, latin_word_end
from .keys import EMPTY_KEY, extended, look_up, prefetch_key

_DEFERRED = -1
_NO_WORD, _HAN_WORD, _OTHER_WORD, _FOR_PYTHON = range(4)  # the kinds of token
_TOKENS_AHEAD = 12  # how early a token's slot is prefetched


@kernel
def _describe_tokens(vocabulary: Vocabulary, tokens: Tokens, all_are_words: int, keys: Any) -> None:
    flags, _, folded_points = vocabulary.characters
    for token in range(len(keys.kinds)):
        start = tokens.edges[token]
        stop = tokens.edges[token + 1]
        spelled = EMPTY_KEY
        folded = EMPTY_KEY
        of_all = HAN
        of_any = 0
        for position in range(start, stop):
            point = tokens.points[uint64(position)]
            spelled = extended(spelled, point)
            folded = extended(folded, folded_points[point])
            of_all &= flags[point]
            of_any |= flags[point]
        keys.spelled[token] = spelled
        keys.folded[token] = folded
        if of_any & FOLDS_TO_SEVERAL or not 0 < stop - start <= MAX_WORD_LENGTH:
            keys.kinds[token] = _FOR_PYTHON
        elif of_all:
            keys.kinds[token] = _HAN_WORD
        elif of_any & MAKES_A_WORD or all_are_words:
            keys.kinds[token] = _OTHER_WORD
        else:  # it may still be a word of the user's
            keys.kinds[token] = _FOR_PYTHON if of_any & STARTS_WHOLE_WORD else _NO_WORD


@kernel
def _folded(vocabulary: Vocabulary, points: np.ndarray, position: int) -> int:
    return vocabulary.characters.folded[points[uint64(position)]]


@kernel
def _add_longest_words(
    vocabulary: Vocabulary,
    points: np.ndarray,
    start: int,
    stop: int,
    features: np.ndarray,
    count: int,
) -> int:
    while start < stop:
        row = MISSING
        piece_end = start + 1
        key = EMPTY_KEY
        for end in range(start + 1, min(start + LONGEST_PIECE, stop) + 1):
            key = extended(key, _folded(vocabulary, points, end - 1))
            found = look_up(vocabulary.by_folded, key)
            if found != MISSING:
                row = found
                piece_end = end
        if row != MISSING:
            features[count] = vocabulary.first_word + row
        elif vocabulary.lone_characters[points[start]]:
            features[count] = vocabulary.lone_characters[points[start]] - 1
            offset = vocabulary.character_offsets[_folded(vocabulary, points, start)]
            if offset:
                count += 1
                features[count] = offset - 1
        else:
            return _DEFERRED
        count += 1
        start = piece_end
    return count


@kernel
def _is_letter(point: int) -> bool:
    return ord("a") <= point | 0x20 <= ord("z")


@kernel
def _lower_case(point: int) -> int:
    return point | 0x20 if _is_letter(point) else point


@kernel
def _letters_end(points: np.ndarray, start: int, stop: int) -> int:
    """Of a run of letters that is long enough to be a part by itself. With none, it is `start`."""
    end = start
    while end < stop and _is_letter(points[uint64(end)]):
        end += 1
    return end if end - start >= FEWEST_LETTERS else start


@kernel
def _row_of_part(vocabulary: Vocabulary, points: np.ndarray, start: int, stop: int) -> int:
    key = EMPTY_KEY
    for position in range(start, stop):
        key = extended(key, _folded(vocabulary, points, position))
    return look_up(vocabulary.by_folded, key)


@kernel
def _row_without_hyphens(vocabulary: Vocabulary, points: np.ndarray, start: int, stop: int) -> int:
    key = EMPTY_KEY
    for position in range(start, stop):
        if _is_letter(points[position]):
            key = extended(key, _folded(vocabulary, points, position))
        elif points[position] != ord("-"):
            return MISSING
    return look_up(vocabulary.by_folded, key)


@kernel
def _add_spelled_out(
    vocabulary: Vocabulary,
    points: np.ndarray,
    start: int,
    stop: int,
    features: np.ndarray,
    count: int,
) -> int:
    row = _row_without_hyphens(vocabulary, points, start, stop)
    if row != MISSING:
        features[count] = vocabulary.first_word + row
        return count + 1
    part_end = start
    while part_end < stop:
        first = part_end
        part_end = _letters_end(points, first, stop)
        may_be_word = first == start or part_end > first
        if part_end == first:
            while part_end < stop and _letters_end(points, part_end, stop) == part_end:
                part_end += 1
        last = part_end
        first += is_connector(points[first])
        last -= is_connector(points[last - 1])
        row = _row_of_part(vocabulary, points, first, last) if may_be_word else MISSING
        if row != MISSING:
            features[count] = vocabulary.first_word + row
            count += 1
            continue
        for position in range(first, last, 2):
            one = _lower_case(points[position])
            other = _lower_case(points[position + 1]) if position + 1 < last else 0
            for bank in range(ROWS_OF_A_PAIR):
                features[count] = vocabulary.pairs[int(position == first), one, other, bank]
                count += 1
    return count


@kernel
def _add_unknown(
    vocabulary: Vocabulary, tokens: Tokens, token: int, kind: int, features: np.ndarray, count: int
) -> int:
    points = tokens.points
    start = tokens.edges[token]
    stop = tokens.edges[token + 1]
    if not vocabulary.has_parts:
        return _DEFERRED
    if kind == _HAN_WORD:
        for position in range(start, stop):
            # Reading by sight keeps one of the word's characters, so it needs two.
            if vocabulary.is_look_alike[points[uint64(position)]] and stop - start > 1:
                return _DEFERRED
        return _add_longest_words(vocabulary, points, start, stop, features, count)
    if vocabulary.spells_out and latin_word_end(points, start, stop) == stop:
        return _add_spelled_out(vocabulary, points, start, stop, features, count)
    return _DEFERRED


@kernel
def _add_word(
    vocabulary: Vocabulary, tokens: Tokens, token: int, keys: Any, features: np.ndarray, count: int
) -> int:
    kind = keys.kinds[uint64(token)]
    if kind == _FOR_PYTHON:
        return _DEFERRED
    row = look_up(vocabulary.by_spelling, keys.spelled[uint64(token)])
    if row == MISSING:
        row = look_up(vocabulary.by_folded, keys.folded[uint64(token)])
    if row == MISSING:
        return _add_unknown(vocabulary, tokens, token, kind, features, count)
    features[uint64(count)] = vocabulary.first_word + row
    return count + 1


@kernel
def find_features(
    vocabulary: Vocabulary,
    tokens: Tokens,
    first_tokens: np.ndarray,
    all_are_words: int,
    keys: Any,
    lists: FeatureLists,
    deferred: Deferred,
) -> int:
    """Returns how many tokens are deferred."""
    _describe_tokens(vocabulary, tokens, all_are_words, keys)
    count = 0
    deferred_count = 0
    lists.starts[0] = 0
    for text in range(len(first_tokens) - 1):
        for token in range(first_tokens[text], first_tokens[text + 1]):
            ahead = min(token + _TOKENS_AHEAD, len(keys.kinds) - 1)
            prefetch_key(vocabulary.by_folded, keys.folded[uint64(ahead)])
            if keys.kinds[uint64(token)] == _NO_WORD:
                continue
            new_count = _add_word(vocabulary, tokens, token, keys, lists.features, count)
            if new_count == _DEFERRED:
                deferred.tokens[deferred_count] = token
                deferred.texts[deferred_count] = text
                deferred_count += 1
            else:
                count = new_count
        lists.starts[text + 1] = count
    return deferred_count
