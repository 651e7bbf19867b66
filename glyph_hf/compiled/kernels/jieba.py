"""rjieba's way of cutting, step for step, so that the two give the same tokens.

A *block* is a run of Han, ASCII letters, digits and a few signs. It takes the likeliest path
through the dictionary. Where that leaves single characters in a row, a hidden Markov model joins
the Han ones, and letters and digits join as they stand.

Each function adds the ends of its tokens to `edges`, after `count` others. It returns the count.
"""

import math

import numpy as np
from numba import uint64

from glyph_hf.compiled.jieba_tables import (
    BEGIN,
    END,
    FIRST_MODELLED,
    LAST_MODELLED,
    LOG_TOTAL,
    MIDDLE,
    NO_WORD,
    SINGLE,
    Dictionary,
    Hmm,
    Paths,
)
from glyph_hf.compiled.keys import Tokens
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .basics import choose, kernel
from .dictionary import (
    add_word,
    count_at,
    log_count,
    log_count_of_character,
    may_go_on,
    node_of,
    prefetch_node,
)
from .keys import EMPTY_KEY, extended, key_of

_CHARACTERS_AHEAD = 32  # how early the node of a pair of characters is prefetched


@kernel
def add_token(edges: np.ndarray, count: int, end: int) -> int:
    """One that is too long for a word is cut into several."""
    while end - edges[uint64(count)] > MAX_WORD_LENGTH:
        edges[uint64(count + 1)] = edges[uint64(count)] + MAX_WORD_LENGTH
        count += 1
    edges[uint64(count + 1)] = end
    return count + 1


@kernel
def is_alphanumeric(point: int) -> bool:
    return ord("a") <= point | 0x20 <= ord("z") or ord("0") <= point <= ord("9")


@kernel
def is_connector(point: int) -> bool:
    return point == ord(".") or point == ord("_") or point == ord("-")


@kernel
def _is_in_block(point: int) -> bool:
    if point >= 0x3400:
        return (
            0x4E00 <= point <= 0x9FFF
            or point <= 0x4DBF
            or 0xF900 <= point <= 0xFAFF
            or 0x20000 <= point <= 0x2A6DF
            or 0x2A700 <= point <= 0x2EBEF
            or 0x2F800 <= point <= 0x2FA1F
        )
    is_sign = point == ord("+") or point == ord("#") or point == ord("&") or point == ord("%")
    return is_alphanumeric(point) or is_connector(point) or is_sign


@kernel
def _block_end(points: np.ndarray, start: int, stop: int) -> int:
    while start < stop and _is_in_block(points[uint64(start)]):
        start += 1
    return start


@kernel
def _find_best_path(
    dictionary: Dictionary, points: np.ndarray, start: int, stop: int, paths: Paths
) -> None:
    """From the right. A character is a word by itself only if no word starts with it."""
    log_total = dictionary.totals[LOG_TOTAL]
    paths.scores[uint64(stop - start)] = 0
    for position in range(stop - 1, start - 1, -1):
        ahead = position + _CHARACTERS_AHEAD
        if ahead + 2 <= len(points):
            pair = extended(extended(EMPTY_KEY, points[uint64(ahead)]), points[uint64(ahead + 1)])
            prefetch_node(dictionary, pair)
        end = position + 1
        logarithm = log_count_of_character(dictionary, points[uint64(position)])
        alone = max(logarithm, 0.0) - log_total + paths.scores[uint64(end - start)]
        best_score = -np.inf if logarithm == NO_WORD else alone
        best_end = end
        key = extended(EMPTY_KEY, points[uint64(position)])
        while end < stop:
            key = extended(key, points[uint64(end)])
            node = node_of(dictionary, key)
            end += 1
            logarithm = log_count(dictionary, node)
            score = logarithm - log_total + paths.scores[uint64(end - start)]
            is_better = (logarithm != NO_WORD) & (score >= best_score)
            best_score = choose(is_better, score, best_score)
            best_end = choose(is_better, end, best_end)
            if not may_go_on(dictionary, node, points[uint64(min(end, stop - 1))]):
                break
        if best_score == -np.inf:
            best_score = alone
        paths.scores[uint64(position - start)] = best_score
        paths.word_ends[uint64(position - start)] = best_end


@kernel
def _best_step(
    hmm: Hmm, scores: tuple[float, ...], one: int, other: int, state: int, emission: float
) -> tuple[float, int]:
    """The better of two states to come from, with its score. On a tie it is `other`."""
    by_one = scores[one] + hmm.transitions[one, state] + emission
    by_other = scores[other] + hmm.transitions[other, state] + emission
    return choose(by_one > by_other, by_one, by_other), choose(by_one > by_other, one, other)


@kernel
def _cut_by_hmm(
    hmm: Hmm, points: np.ndarray, start: int, stop: int, paths: Paths, edges: np.ndarray, count: int
) -> int:
    """Viterbi's algorithm."""
    earlier = paths.earlier_states
    emitted = hmm.emissions[uint64(points[start] - FIRST_MODELLED)]
    scores = (
        hmm.starts[BEGIN] + emitted[BEGIN],
        hmm.starts[END] + emitted[END],
        hmm.starts[MIDDLE] + emitted[MIDDLE],
        hmm.starts[SINGLE] + emitted[SINGLE],
    )
    for step in range(uint64(1), uint64(stop - start)):
        emitted = hmm.emissions[uint64(points[uint64(start) + step] - FIRST_MODELLED)]
        begin, earlier[step, BEGIN] = _best_step(hmm, scores, END, SINGLE, BEGIN, emitted[BEGIN])
        end, earlier[step, END] = _best_step(hmm, scores, BEGIN, MIDDLE, END, emitted[END])
        middle, earlier[step, MIDDLE] = _best_step(
            hmm, scores, BEGIN, MIDDLE, MIDDLE, emitted[MIDDLE]
        )
        single, earlier[step, SINGLE] = _best_step(
            hmm, scores, END, SINGLE, SINGLE, emitted[SINGLE]
        )
        scores = (begin, end, middle, single)

    # Going back, each character's own state takes the place of the first of its earlier ones.
    state = END if scores[END] > scores[SINGLE] else SINGLE
    for place in range(stop - start - 1, -1, -1):
        state_before = earlier[uint64(place), uint64(state)]
        earlier[uint64(place), 0] = state
        state = state_before
    for place in range(stop - start):
        state = earlier[uint64(place), 0]
        if state != BEGIN and state != MIDDLE:
            count = add_token(edges, count, start + place + 1)
    return count


@kernel
def _is_modelled(point: int) -> bool:
    return FIRST_MODELLED <= point <= LAST_MODELLED


@kernel
def latin_word_end(points: np.ndarray, start: int, stop: int) -> int:
    """Letters and digits, with single connectors between them, and perhaps a percent sign."""
    end = start
    while end < stop and is_alphanumeric(points[uint64(end)]):
        end += 1
        goes_on = end + 1 < stop and is_alphanumeric(points[uint64(end + 1)])
        if goes_on and is_connector(points[uint64(end)]):
            end += 1
    if start < end < stop and points[uint64(end)] == ord("%"):
        end += 1
    return end


@kernel
def _is_word(dictionary: Dictionary, points: np.ndarray, start: int, stop: int) -> bool:
    return log_count(dictionary, node_of(dictionary, key_of(points, start, stop))) != NO_WORD


@kernel
def _cut_singles(
    dictionary: Dictionary,
    hmm: Hmm,
    points: np.ndarray,
    start: int,
    stop: int,
    paths: Paths,
    edges: np.ndarray,
    count: int,
) -> int:
    """Characters that the path left alone. They stay so if they spell a word that it spurned."""
    if stop - start < 2 or _is_word(dictionary, points, start, stop):
        for position in range(start, stop):
            count = add_token(edges, count, position + 1)
        return count
    while start < stop:
        end = start + 1
        if _is_modelled(points[uint64(start)]):
            while end < stop and _is_modelled(points[uint64(end)]):
                end += 1
            count = _cut_by_hmm(hmm, points, start, end, paths, edges, count)
        elif is_alphanumeric(points[uint64(start)]):
            end = latin_word_end(points, start, stop)
            count = add_token(edges, count, end)
        else:
            while end < stop and not (_is_modelled(points[end]) or is_alphanumeric(points[end])):
                end += 1
            count = add_token(edges, count, end)
        start = end
    return count


@kernel
def cut_run(
    dictionary: Dictionary,
    hmm: Hmm,
    points: np.ndarray,
    start: int,
    stop: int,
    paths: Paths,
    edges: np.ndarray,
    count: int,
) -> int:
    """At most `MAX_RUN` characters. Any that is in no block is a token."""
    while start < stop:
        block_end = _block_end(points, start, stop)
        if block_end == start:
            start += 1
            count = add_token(edges, count, start)
            continue
        _find_best_path(dictionary, points, start, block_end, paths)
        position = start
        while position < block_end:
            singles_end = position
            while (
                singles_end < block_end
                and paths.word_ends[uint64(singles_end - start)] == singles_end + 1
            ):
                singles_end += 1
            count = _cut_singles(
                dictionary, hmm, points, position, singles_end, paths, edges, count
            )
            position = singles_end
            if position < block_end:
                position = paths.word_ends[uint64(position - start)]
                count = add_token(edges, count, position)
        start = block_end
    return count


@kernel
def _count_to_stay_whole(
    dictionary: Dictionary, points: np.ndarray, start: int, stop: int, paths: Paths
) -> float:
    """rjieba's `suggest_freq`: one more than the count that the word's pieces would give it."""
    log_total = dictionary.totals[LOG_TOTAL]
    log_chance = 0.0
    position = start
    while position < stop:
        block_start = position
        block_end = max(_block_end(points, position, stop), position + 1)
        _find_best_path(dictionary, points, block_start, block_end, paths)
        while position < block_end:
            end = paths.word_ends[position - block_start]
            piece = node_of(dictionary, key_of(points, position, end))
            log_chance = log_chance + max(log_count(dictionary, piece), 0.0) - log_total
            position = end
    own_count = count_at(dictionary, node_of(dictionary, key_of(points, start, stop)))
    return max(np.floor(math.exp(log_chance + log_total)) + 1, own_count)


@kernel
def add_user_words(dictionary: Dictionary, words: Tokens, counts: np.ndarray, paths: Paths) -> int:
    """As `cutters._add_words` does, in the order given."""
    for word in range(len(counts)):
        start = words.edges[word]
        stop = words.edges[word + 1]
        least = _count_to_stay_whole(dictionary, words.points, start, stop, paths)
        add_word(dictionary, words.points, start, stop, max(counts[word], least))
    return 0
