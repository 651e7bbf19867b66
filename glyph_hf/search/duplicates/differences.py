"""Whether every difference between two texts is harmless, and what the differences are."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz.distance import Hamming, Levenshtein, Postfix, Prefix

from glyph_hf.hanzi.filler import INTERROGATIVES
from glyph_hf.models.normalization import LazyTable

from .typos import is_typo
from .wording import BREAKS, COMMA, LINE_END, STEPS, closed, in_one_script, without_filler

LONG = 120  # characters that two texts must share, to differ by a header or a footer
# The longest header or footer, in characters and as a share of the body: if it is plainly no part
# of that, and if it might be.
_LONGEST_EDGE, _LONGEST_SHARE = 200, 0.5
_LONGEST_UNCLEAR_EDGE, _LONGEST_UNCLEAR_SHARE = 30, 0.15
_ANCHOR = 12  # characters in a row that show the body to have begun
_CHARACTERS_PER_TYPO = 12
# Model-written: what headers and footers say.
_BOILERPLATE = re.compile(
    "来源|转载|转自|摘自|出处|原文|原标题|本文|作者|记者|编辑|责编|撰稿|供稿|报道|报导|快讯|[报网社站]讯|日电"
    r"|新闻[稿网]|发[布稿](?:时间|日期|单位|于)|更新(?:时间|日期|于)|版权|著作权|免责|订阅|扫码|公众号"
    r"|(?:欢迎|请)(?:关注|分享)|点[击阅]|(?:阅读|浏览)[量数次]|首页|页[眉首脚尾]|第\d+页|http|www|copyright|©"
)
_INTERROGATIVE = re.compile("|".join(INTERROGATIVES))
_CLAUSE = re.compile(f"[^{BREAKS}]+")
_SAME_LENGTH = LazyTable(lambda c: folded if len(folded := in_one_script(c)) == 1 else c)
_MOST_SHOWN, _LONGEST_SHOWN = 6, 20  # changes, and characters of each


class Text(NamedTuple):
    marked: str
    ending: str  # "?" for a question mark, "." for a full stop, or neither


def ending_of(text: str) -> str:
    last = text.rstrip()[-1:]
    return "?" if last in ("?", "？") else "." if last in ("。", "!", "！") else ""


class _Content:
    """A text without filler or breaks, and where its clauses and lines end."""

    def __init__(self, marked: str) -> None:
        self._marked = without_filler(marked)
        self.text = closed(self._marked)

    def clause_bounds(self) -> list[int]:
        return list(accumulate(map(len, _CLAUSE.findall(self._marked)), initial=0))

    def places_of(self, mark: str) -> set[int]:
        return set(accumulate(len(closed(part)) for part in self._marked.split(mark)))


class Judge:
    def __init__(self) -> None:
        self._content = lru_cache(1 << 12)(_Content)

    def differences(self, first: Text, second: Text, typos: bool = True) -> list[str] | None:
        """Which of "typo", "header" and "footer" set them apart; None if anything else does."""
        own, other = self._content(first.marked), self._content(second.marked)
        if {first.ending, second.ending} == {"?", "."} and not _INTERROGATIVE.search(own.text):
            return None  # only the mark makes one of them a question
        if own.text == other.text or closed(first.marked) == closed(second.marked):
            return []
        if typos and _only_typos(own.text, other.text):
            return ["typo"]
        return (
            _around_a_body(own, other, typos)
            if min(len(own.text), len(other.text)) >= LONG
            else None
        )


def _only_typos(first: str, second: str) -> bool:
    most = 1 + len(first) // _CHARACTERS_PER_TYPO
    if len(first) != len(second) or Hamming.distance(first, second, score_cutoff=most) > most:
        return False
    return all(is_typo(first, second, edit.src_pos) for edit in Hamming.editops(first, second))


def _around_a_body(own: _Content, other: _Content, typos: bool) -> list[str] | None:
    a, b = own.text, other.text
    most = 4 * _LONGEST_EDGE + len(a) // _CHARACTERS_PER_TYPO
    if (distance := Levenshtein.distance(a, b, score_cutoff=most, score_hint=31)) > most:
        return None
    blocks = Levenshtein.editops(a, b, score_hint=distance).as_matching_blocks()
    if not (anchors := [block for block in blocks if block.size >= _ANCHOR]):
        return None
    first, last = anchors[0], anchors[-1]
    # An alignment may give the body's first characters to a like one of the header.
    back = Postfix.similarity(a[: first.a], b[: first.b])
    on = last.size + Prefix.similarity(a[last.a + last.size :], b[last.b + last.size :])
    spans = (first.a - back, last.a + on), (first.b - back, last.b + on)
    body, other_body = a[slice(*spans[0])], b[slice(*spans[1])]
    if len(body) < LONG or (body != other_body and not (typos and _only_typos(body, other_body))):
        return None
    found = ["typo"] * (body != other_body)
    for kind in ("header", "footer"):
        edges = [_edge(text, span, kind) for text, span in zip((own, other), spans, strict=True)]
        if present := [edge for edge in edges if edge]:
            if not _harmless(present, len(body)):
                return None
            found.append(kind)
    return found


class _Edge(NamedTuple):
    text: str  # to the end of its clause
    is_whole: bool  # it ends where the body begins
    is_line: bool
    goes_on: bool  # a footer after a comma is the rest of a sentence


def _edge(content: _Content, body: tuple[int, int], kind: str) -> _Edge | None:
    """What a text has before the body, or after it."""
    (start, end), text, bounds = body, content.text, content.clause_bounds()
    if (kind == "header" and not start) or (kind == "footer" and end == len(text)):
        return None
    if kind == "header":
        cut = min(bound for bound in bounds if bound >= start)
        return _Edge(text[:cut], cut == start, cut in content.places_of(LINE_END), False)
    cut = max(bound for bound in bounds if bound <= end)
    is_line, goes_on = (cut in content.places_of(mark) for mark in (LINE_END, COMMA))
    return _Edge(text[cut:], cut == end, is_line, goes_on)


def _harmless(edges: Collection[_Edge], body: int) -> bool:
    """If both texts have an edge there, it may be a form with another name or verdict filled in."""
    longest, own, *others = max(len(edge.text) for edge in edges), *edges
    if longest > min(_LONGEST_SHARE * body, _LONGEST_EDGE) or not (others or own.is_whole):
        return False
    if all(_BOILERPLATE.search(edge.text) for edge in edges):
        return True
    if others:
        unlike = Levenshtein.normalized_similarity(own.text, others[0].text) < 0.3
        return unlike and own.is_line and others[0].is_line
    is_short = longest <= min(_LONGEST_UNCLEAR_SHARE * body, _LONGEST_UNCLEAR_EDGE)
    return own.is_line or (is_short and not own.goes_on)


def describe(first: str, second: str, found: list[str] | None) -> str:
    """How the second text differs: the kinds of difference, then what was changed.

    `found` is what `Judge.differences` gave.
    """
    if first == second:
        return "identical"
    kinds, texts = [], (first, second)
    left = _distance(*texts)
    for kind, step in STEPS.items():
        texts = step(texts[0]), step(texts[1])
        before, left = left, _distance(*texts)
        kinds += [kind] * (left < before)
    if {"header", "footer"}.intersection(found or ()):  # whose own marks and numbers would count
        kinds = [kind for kind in kinds if kind == "script"]
    kinds += ["wording"] if found is None else found
    changes = _changes(first, second)
    shown = [*changes[:_MOST_SHOWN], f"and {len(changes) - _MOST_SHOWN} more"][: len(changes)]
    return ", ".join(kinds or ["spacing"]) + ": " * bool(shown) + " ".join(shown)


def _distance(first: str, second: str) -> int:
    return Levenshtein.distance("".join(first.split()), "".join(second.split()), score_hint=31)


def _changes(first: str, second: str) -> list[str]:
    """As they are written. Those of script and spacing are left out, since they may be many."""

    def short(text: str) -> str:
        return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"

    first, second = "".join(first.split()), "".join(second.split())
    steps = Levenshtein.opcodes(*map(_SAME_LENGTH.translate, (first, second)), score_hint=31)
    changes = []
    for same, run in groupby(steps.as_list(), lambda step: step[0] == "equal"):
        if not same:
            _, starts, ends, new_starts, new_ends = zip(*run, strict=True)
            old, new = (
                short(first[starts[0] : ends[-1]]),
                short(second[new_starts[0] : new_ends[-1]]),
            )
            changes.append(f"[{old}→{new}]" if old and new else f"[-{old}]" if old else f"[+{new}]")
    return changes
