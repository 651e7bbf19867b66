"""Whether a passage says what a query asks for, or its opposite: 無糖 or 含糖, there or back.

The opposite is often the answer, as 不得退款 is to 可以退款嗎. So a hit gives way only to one that
is much the same and agrees.
"""

import re
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from rapidfuzz import fuzz

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.text_terms import Fold
from glyph_hf.models.normalization import LazyTable

COMPARED_HITS = 10
_COMPARED_FOR_A_PLAIN_QUERY = 3  # most queries deny nothing and go nowhere, and must stay quick
_LEAST_SCORE_SHARE = 0.6  # of the best hit's, for a hit to overtake any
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
# They say how a query's topic is meant, and are no part of it.
_SMALL_WORDS = frozenset(
    "的了吗呢"  # particles
    "不无没未非勿免禁止零别"  # negations
    "有含加带放要需用须能可以得是收"  # what follows a negation
    "从由自到去至往飞"  # directions
)

Cut = Callable[[str], list[str]]  # a text's words


class _Route(NamedTuple):
    """What a query goes from and to. Any of the words before 到 may be the origin."""

    origins: list[str]
    destination: str


class _Conflicts(NamedTuple):
    """Where a passage says the opposite of a query."""

    words: frozenset[str]  # each is in both, and only one of the two denies it
    goes_back: bool


class _Compared(NamedTuple):
    """A hit."""

    position: int
    text: str  # folded and simplified
    conflicts: _Conflicts


class Agreement:
    """Compares passages with one query."""

    def __init__(self, query: str, fold: Fold, cut: Cut) -> None:
        self._fold = fold
        self._query = _SIMPLIFIED.translate(fold(query))
        self._denied = _denied(self._query)
        self._topic = set(filter(str.isalnum, self._query)) - _SMALL_WORDS
        self._route = _route(self._query, cut)

    def compared_count(self, scores: Sequence[float]) -> int:
        """How many of the hits, which are given with the best first, are worth comparing."""
        most = COMPARED_HITS if self._denied or self._route else _COMPARED_FOR_A_PLAIN_QUERY
        return sum(score >= _LEAST_SCORE_SHARE * scores[0] for score in scores[:most])

    def order(self, passages: Sequence[str]) -> list[int]:
        """The positions of some hits, which are given with the best first, in their new order."""
        if len(passages) == 1:
            return [0]
        joined = "\0".join(passage.replace("\0", " ") for passage in passages)
        texts = _SIMPLIFIED.translate(self._fold(joined)).split("\0")
        hits = [
            _Compared(position, text, self._conflicts(text)) for position, text in enumerate(texts)
        ]
        for place, later in combinations(range(len(hits)), 2):
            if any(hits[place].conflicts) and self._overtakes(hits[later], hits[place]):
                hits.insert(place, hits.pop(later))
        return [hit.position for hit in hits]

    def _conflicts(self, passage: str) -> _Conflicts:
        differences = self._denied ^ _denied(passage)
        words = frozenset(word for word in differences if word in self._query and word in passage)
        return _Conflicts(words, self._route is not None and _goes_back(passage, self._route))

    def _overtakes(self, rival: _Compared, hit: _Compared) -> bool:
        """Whether the rival has all that the hit has of the query, and has it the right way."""
        adds_a_conflict = (
            rival.conflicts.words - hit.conflicts.words
            or rival.conflicts.goes_back > hit.conflicts.goes_back
        )
        if adds_a_conflict or rival.conflicts == hit.conflicts:
            return False
        if not self._topic.intersection(hit.text) <= set(rival.text):
            return False

        if self._route and hit.conflicts.goes_back and not rival.conflicts.goes_back:
            return _goes(rival.text, self._route.origins, [self._route.destination])
        settled = hit.conflicts.words - rival.conflicts.words
        if not all(word in rival.text for word in settled):
            return False
        # A query that denies nothing may be a mere topic, which a denial answers just as well.
        is_explicit = not self._denied.isdisjoint(settled)
        return is_explicit or fuzz.ratio(rival.text, hit.text) >= _LEAST_LIKENESS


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
