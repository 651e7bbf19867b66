"""What `Segmenter.tokens` does around its cutter. Each returns how many tokens `edges` has."""

import numpy as np
from numba import uint64

from glyph_hf.compiled.characters import IN_RUN, SPACE, STARTS_WHOLE_WORD, Characters
from glyph_hf.compiled.jieba_tables import Paths
from glyph_hf.compiled.keys import MISSING
from glyph_hf.compiled.segmenter import JiebaRules
from glyph_hf.models.segmentation import MAX_RUN

from .basics import kernel
from .jieba import add_token, cut_run, is_alphanumeric
from .keys import EMPTY_KEY, extended, look_up


@kernel
def split_spaces(characters: Characters, points: np.ndarray, edges: np.ndarray) -> int:
    count = 0
    edges[0] = 0
    for end in range(1, len(points)):
        if (characters.flags[points[end - 1]] ^ characters.flags[points[end]]) & SPACE:
            count = add_token(edges, count, end)
    return add_token(edges, count, len(points)) if len(points) else 0


@kernel
def _splits_latin(points: np.ndarray, position: int) -> bool:
    if position == 0 or position == len(points):
        return False
    return is_alphanumeric(points[position - 1]) and is_alphanumeric(points[position])


@kernel
def _whole_word_end(rules: JiebaRules, points: np.ndarray, start: int) -> int:
    """Of the longest of the user's whole words that starts here. With none, it is `start`."""
    longest_end = start
    if _splits_latin(points, start):
        return longest_end
    key = EMPTY_KEY
    for end in range(start + 1, len(points) + 1):
        key = extended(key, points[uint64(end - 1)])
        is_whole = look_up(rules.whole_word_prefixes, key)
        if is_whole == MISSING:
            break
        if is_whole and not _splits_latin(points, end):
            longest_end = end
    return longest_end


@kernel
def _cut_stretch(
    rules: JiebaRules,
    points: np.ndarray,
    forms: np.ndarray,
    start: int,
    stop: int,
    paths: Paths,
    edges: np.ndarray,
    count: int,
) -> int:
    while start < stop:
        end = start
        limit = min(stop, start + MAX_RUN)
        while end < limit and rules.characters.flags[points[uint64(end)]] & IN_RUN:
            end += 1
        if end > start:
            count = cut_run(rules.dictionary, rules.hmm, forms, start, end, paths, edges, count)
        else:
            end += 1
            if points[uint64(start)] == ord("\r") and end < stop and points[end] == ord("\n"):
                end += 1
            count = add_token(edges, count, end)
        start = end
    return count


@kernel
def cut_as_jieba(
    rules: JiebaRules, points: np.ndarray, forms: np.ndarray, paths: Paths, edges: np.ndarray
) -> int:
    """`forms` is working memory, as long as `points`."""
    count = 0
    edges[0] = 0
    for position in range(len(points)):
        forms[position] = rules.characters.jieba_forms[points[position]]
    done = 0
    while done < len(points):
        start = done
        end = done
        while start < len(points):
            if rules.characters.flags[points[uint64(start)]] & STARTS_WHOLE_WORD:
                end = _whole_word_end(rules, points, start)
                if end > start:
                    break
            start += 1
        count = _cut_stretch(rules, points, forms, done, start, paths, edges, count)
        if end > start:
            count = add_token(edges, count, end)
        done = max(start, end)
    return count
