"""Whether every difference between two texts is harmless, and what the differences are."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz.distance import Hamming, Levenshtein, Postfix, Prefix

from glyph_hf.hanzi.filler import INTERROGATIVES
from glyph_hf.models.lazy import lazy
from glyph_hf.spelling.slips import is_slip

from .boilerplate import days_named, is_boilerplate
from .details import SAME_LENGTH, differ_in_a_detail
from .wording import ASK, BREAKS, COMMA, LINE_END, STEPS, STOP, closed, without_filler

LONG = 120  # characters that two texts must share, to differ by a header or a footer
_LONGEST_EDGE, _LONGEST_SHARE = 200, 0.5  # of a header or footer: characters, and of the body
_ANCHOR = 12  # characters in a row that show the body to have begun
_CHARACTERS_PER_TYPO = 12
_NEAR = 8  # characters; a comma that one text has here and the other so near has been moved
_INTERROGATIVE = re.compile(
    "|".join(INTERROGATIVES) + r"|(.)[不没]\1|是否|还是|[怎咋啥呢]|多[大长高远]"
)
_CLAUSE = re.compile(f"[^{BREAKS}]+")
_QUESTION = re.compile(f"(?<![^{ASK}{STOP}{LINE_END}])[^{ASK}{STOP}{LINE_END}]++(?={ASK})")
_MOST_SHOWN, _LONGEST_SHOWN = 6, 20  # changes, and characters of each


class Text(NamedTuple):
    given: str
    marked: str


class _Content:
    """A text without filler or breaks, and where its clauses end."""

    def __init__(self, marked: str) -> None:
        self._whole, self._marked = marked, without_filler(marked)
        self.text = closed(self._marked)

    @lazy
    def clause_bounds(self) -> list[int]:
        return list(accumulate(map(len, _CLAUSE.findall(self._marked)), initial=0))

    def clauses(self, start: int, end: int) -> str:
        """Those between two of the bounds, with their breaks."""
        first, last = (bisect_left(self.clause_bounds, at) for at in (start, end))
        found = list(_CLAUSE.finditer(self._marked))[first:last]
        return self._marked[found[0].start() : found[-1].end()] if found else ""

    @lazy
    def bare_questions(self) -> int:
        """How many sentences only their question mark makes a question."""
        sentences = filter(closed, _QUESTION.findall(self._whole))
        return sum(not _INTERROGATIVE.search(sentence) for sentence in sentences)

    @lazy
    def pauses(self) -> set[int]:
        """Where a comma or the end of a sentence stands."""
        parts = re.split(f"[{COMMA}{STOP}{ASK}]", self._marked)
        return set(accumulate(len(closed(part)) for part in parts))


class Judge:
    def __init__(self) -> None:
        self._content = lru_cache(1 << 12)(_Content)

    def differences(self, first: Text, second: Text, typos: bool = True) -> list[str] | None:
        """Which of "typo", "header" and "footer" set them apart; None if anything else does."""
        own, other = self._content(first.marked), self._content(second.marked)
        found: list[str] | None = None
        if own.text == other.text or closed(first.marked) == closed(second.marked):
            found = []
        elif typos and _only_typos(own.text, other.text):
            found = ["typo"]
        elif min(len(own.text), len(other.text)) >= LONG:
            found = _around_a_body(own, other, typos)
        return None if found is None or self.conflict(first, second) else found

    def conflict(self, first: Text, second: Text) -> bool:
        """Whether two texts with the same words differ in a mark or a form that has a meaning."""
        own, other = self._content(first.marked), self._content(second.marked)
        if own.bare_questions != other.bare_questions or _has_a_moved_pause(own, other):
            return True
        return differ_in_a_detail(first.given, second.given)


def _has_a_moved_pause(own: _Content, other: _Content) -> bool:
    """A comma more or less leaves the reading, but 我同意，他不同意 is not 我同意他，不同意."""
    if own.pauses == other.pauses:
        return False
    blocks = Levenshtein.editops(own.text, other.text, score_hint=31).as_matching_blocks()
    body = max(blocks, key=lambda block: block.size)
    shifted = {at + body.b - body.a for at in own.pauses}  # as by a header
    only_own, only_other = shifted - other.pauses, other.pauses - shifted
    inside = (at for at in only_own if body.b < at < body.b + body.size)
    return any(not only_other.isdisjoint(range(at - _NEAR, at + _NEAR + 1)) for at in inside)


def _only_typos(first: str, second: str) -> bool:
    most = 1 + len(first) // _CHARACTERS_PER_TYPO
    if len(first) != len(second) or Hamming.distance(first, second, score_cutoff=most) > most:
        return False
    return all(is_slip(first, second, edit.src_pos) for edit in Hamming.editops(first, second))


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
    days: list[set[tuple[str, ...]]] = [set(), set()]
    longest = min(_LONGEST_SHARE * len(body), _LONGEST_EDGE)
    for kind in ("header", "footer"):
        edges = [_edge(text, span, kind) for text, span in zip((own, other), spans, strict=True)]
        if not all(len(closed(edge)) <= longest and is_boilerplate(edge) for edge in edges if edge):
            return None
        if any(edges):
            found.append(kind)
        for named, edge in zip(days, edges, strict=True):
            named |= days_named(edge)
    # One notice on two days may be two events.
    return None if all(days) and days[0] != days[1] else found


def _edge(content: _Content, body: tuple[int, int], kind: str) -> str:
    """What a text has before the body or after it, in whole clauses."""
    (start, end), bounds = body, content.clause_bounds
    if kind == "header":
        return content.clauses(0, bounds[bisect_left(bounds, start)])
    return content.clauses(bounds[bisect_right(bounds, end) - 1], len(content.text))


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
    steps = Levenshtein.opcodes(*map(SAME_LENGTH.translate, (first, second)), score_hint=31)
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
