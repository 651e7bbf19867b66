"""Whether two texts that are mostly the same say different things, as a template's fillings do.

The lists are model-written. They match marked text.
"""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from glyph_hf.hanzi.numerals import NUMERALS

from .boilerplate import RETRACTION

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[a-z]+|.", re.DOTALL)  # so that no edit is inside a figure
_FIGURE = re.compile(rf"[\d{NUMERALS}]+(?:\.\d+)*|[a-z]+")
_SIGN = re.compile(r"""[-+*/<>=^!'"()\[\]{}%‰$¥#]""")
_NEGATION = re.compile("[不没未无非勿别]")
_OPPOSITES = """
延缩 长短 增减 升降 涨跌 加减 上下 高低 多少 大小 买卖 盈亏 胜负 赢输 开关 进出 入出 前后
左右 男女 公私 新旧 早晚 内外 东西 南北 东南 东北 西南 西北 真假 对错 有无 是非 正负 借贷
收付 存取 甲乙 冷热 快慢 强弱 优劣
"""
_OPPOSITE_PAIRS = {pair for both in _OPPOSITES.split() for pair in permutations(both)}
_SHORTEST_ANCHOR = 2  # shared tokens in a row, which end a change
_LONGEST_SLOT = 6  # tokens. A longer change is other wording, and not another filling
_LONGEST_WORD = 2
_NAME_TAGS = ("nr", "ns", "nt")  # jieba's, for people, places and bodies
_AROUND = 8  # tokens on either side of a change, that are read with it


class _Side(NamedTuple):
    """What one text has where the two differ. It may be empty."""

    before: str
    tokens: list[str]
    after: str

    @property
    def text(self) -> str:
        return "".join(self.tokens)


def disagree(first: str, second: str) -> bool:
    if set(RETRACTION.findall(first)) != set(RETRACTION.findall(second)):
        return True
    return any(_is_a_disagreement(*sides) for sides in _changes(first, second))


def _changes(first: str, second: str) -> Iterator[tuple[_Side, _Side]]:
    old = _TOKEN.findall(first)
    new = _TOKEN.findall(second)
    blocks = Levenshtein.editops(old, new, score_hint=len(old) // 16).as_matching_blocks()
    old_end = 0
    new_end = 0
    for old_start, new_start, size in blocks:
        at_an_end = old_start == new_start == 0 or old_start + size == len(old)
        if size >= _SHORTEST_ANCHOR or at_an_end:
            if (old_start, new_start) != (old_end, new_end):
                yield _side(old, old_end, old_start), _side(new, new_end, new_start)
            old_end = old_start + size
            new_end = new_start + size


def _side(tokens: list[str], start: int, end: int) -> _Side:
    before = "".join(tokens[max(start - _AROUND, 0) : start])
    return _Side(before, tokens[start:end], "".join(tokens[end : end + _AROUND]))


def _is_a_disagreement(old: _Side, new: _Side) -> bool:
    length = max(len(old.tokens), len(new.tokens))
    if length > _LONGEST_SLOT:
        return _has_other_figures(old, new) and min(len(old.tokens), len(new.tokens)) > length / 2
    if _has_other_figures(old, new):
        return True
    # In a formula, a sign more or less is as much as a figure.
    if _SIGN.findall(old.text) != _SIGN.findall(new.text) and (old.text + new.text).isascii():
        return True
    if length <= _LONGEST_WORD:
        if len(_NEGATION.findall(old.text)) != len(_NEGATION.findall(new.text)):
            return True
        if any((one, other) in _OPPOSITE_PAIRS for one in old.text for other in new.text):
            return True
    return bool(old.tokens and new.tokens) and _is_in_a_name(old) and _is_in_a_name(new)


def _has_other_figures(old: _Side, new: _Side) -> bool:
    old_figures = _FIGURE.findall(old.text)
    new_figures = _FIGURE.findall(new.text)
    return bool(old_figures and new_figures) and old_figures != new_figures


def _is_in_a_name(side: _Side) -> bool:
    """Whether it overlaps a word that jieba tags as a name."""
    import rjieba

    start = -len(side.before)
    for word, tag in rjieba.tag(side.before + side.text + side.after, True):
        end = start + len(word)
        if start < len(side.text) and end > 0 and len(word) > 1 and tag.startswith(_NAME_TAGS):
            return True
        start = end
    return False
