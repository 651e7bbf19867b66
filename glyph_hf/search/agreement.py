"""Whether a passage says what a query asks for, or its opposite: 無糖 or 含糖, there or back.

The opposite is often the answer, as 不得退款 is to 可以退款嗎. So a hit gives way only to one that
is much the same and agrees.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.text_terms import Fold
from glyph_hf.models.normalization import LazyTable

COMPARED_HITS = 10
_LEAST_SCORE_SHARE = 0.6  # of its rival's, for a hit to overtake it
_LEAST_LIKENESS = 55  # percent, for two passages to be much the same

_SIMPLIFIED = LazyTable(dictionary_key)
# The patterns read folded, simplified text. Their lists are model-written.
_NEGATION = re.compile(
    r"""
    [不无没未非勿免禁零别]
    (?<!是不(?=是))(?<!有没(?=有))(?<!能不(?=能))(?<!可不(?=可))(?<!要不(?=要))(?<!会不(?=会))
    (?<!不(?=[但仅过论管错知好]))(?<!无(?=论))(?<!非(?=常))(?<![区分类特性级识告个差]别)
    (?:可以|需要|支持|允许|包[含括]|添加|提供|[止有含加带放要需用须能可得准予许是会再太收法])*
    [ ]?(?P<denied>[a-z]+|[^\W\d的了吗呢])
    """,
    re.VERBOSE,
)
_TOWARDS = re.compile(r"[到去至往飞转换译兑迁给→>][到去至往转换成为给]*")
_ORIGIN = re.compile(r"[从由自](?=\w)")
_CLAUSE_END = re.compile(r"[。;!?\n]")
_REACH = 10  # characters on either side of 到
_SMALL_WORDS = frozenset(
    "的了吗呢不无没未非勿免禁止零别有含加带放要需用须能可以得是收从由自到去至往飞"
)

Cut = Callable[[str], list[str]]  # a text's words


class _Route(NamedTuple):
    """What a query goes from and to. Any of the words before 到 may be the origin."""

    origins: list[str]
    destination: str


class Agreement:
    """Compares passages with one query."""

    def __init__(self, query: str, fold: Fold, cut: Cut) -> None:
        self._fold = fold
        self._query = _SIMPLIFIED.translate(fold(query))
        self._denied = _denied(self._query)
        self._topic = set(filter(str.isalnum, self._query)) - _SMALL_WORDS
        self._route = _route(self._query, cut)

    def order(self, passages: Sequence[str], scores: Sequence[float]) -> list[int]:
        """The positions of some hits, which are given with the best first, in their new order."""
        joined = "\0".join(passage.replace("\0", " ") for passage in passages)
        texts = _SIMPLIFIED.translate(self._fold(joined)).split("\0")
        conflicts = list(map(self._conflicts, texts))
        order = list(range(len(passages)))
        for place in range(len(order)):
            for later in range(place + 1, len(order)):
                hit = order[place]
                rival = order[later]
                if not conflicts[hit] or scores[rival] < _LEAST_SCORE_SHARE * scores[hit]:
                    continue
                settled = conflicts[hit] - conflicts[rival]
                if conflicts[rival] < conflicts[hit] and self._agrees(
                    texts[rival], texts[hit], settled
                ):
                    order.insert(place, order.pop(later))
        return order

    def _conflicts(self, passage: str) -> set[str]:
        """What only one of the query and the passage denies, and → if it goes the other way."""
        differences = self._denied ^ _denied(passage)
        conflicts = {word for word in differences if word in self._query and word in passage}
        if self._route and _goes_back(passage, self._route):
            conflicts.add("→")
        return conflicts

    def _agrees(self, rival: str, passage: str, conflicts: set[str]) -> bool:
        """Whether the rival has all that the passage has of the query, and has it the right way."""
        if not self._topic.intersection(passage) <= set(rival):
            return False
        if "→" in conflicts and self._route:
            return _goes(rival, self._route.origins, [self._route.destination])
        if not all(word in rival for word in conflicts):
            return False
        # A query that denies nothing may be a mere topic, which a denial answers just as well.
        is_explicit = not self._denied.isdisjoint(conflicts)
        return is_explicit or fuzz.ratio(rival, passage) >= _LEAST_LIKENESS


def _denied(text: str) -> set[str]:
    """The character or Latin word that each negation bears on: 糖 in 無糖 and in 不含糖."""
    return set(_NEGATION.findall(text))


def _route(query: str, cut: Cut) -> _Route | None:
    def main_words(text: str) -> list[str]:
        return [word for word in cut(text) if not _SMALL_WORDS.issuperset(word)]

    towards = _TOWARDS.search(query)
    if not towards:
        return None
    origin = _ORIGIN.search(query)
    if origin:
        origins = main_words(_TOWARDS.split(query[origin.end() :][:_REACH])[0])[:1]
    else:
        origins = main_words(query[: towards.start()][-_REACH:])
    destinations = main_words(query[towards.end() :][:_REACH])
    if not origins or not destinations:
        return None
    return _Route(origins, destinations[0])


def _goes_back(passage: str, route: _Route) -> bool:
    destinations = [route.destination]
    if route.destination not in passage or _goes(passage, route.origins, destinations):
        return False
    return _goes(passage, destinations, route.origins)


def _goes(passage: str, origins: list[str], destinations: list[str]) -> bool:
    for towards in _TOWARDS.finditer(passage):
        before = _CLAUSE_END.split(passage[max(towards.start() - _REACH, 0) : towards.start()])[-1]
        after = _CLAUSE_END.split(passage[towards.end() : towards.end() + _REACH])[0]
        if any(word in before for word in origins) and any(word in after for word in destinations):
            return True
    return False
