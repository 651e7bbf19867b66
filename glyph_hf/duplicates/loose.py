"""Copies for a caller's `threshold`: texts with most of their characters in common."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from glyph_hf.hanzi.numerals import NUMERALS, THOUSANDS_COMMA
from glyph_hf.hanzi.text_terms import WORD
from glyph_hf.spelling.slips import alike

from . import edits
from .details import differ_in_a_detail
from .neighbours import neighbours
from .punctuation import with_breaks, without_breaks
from .wording import in_one_script

_TYPO_COST = 0.3  # of a look-alike or a sound-alike, where any other edit costs 1
_ROUNDING = 1e-9  # so that a pair that is just at the threshold passes it
_FIGURE = re.compile(rf"{WORD.pattern}|[-+<>%‰$¥]")  # a Latin word, a number or a sign
_NUMERAL = re.compile(f"[{NUMERALS}]")
_NAME_TAGS = ("nr", "ns", "nt", "nz")  # jieba's, for people, places, bodies and other names
_TAGGED_AROUND = 8  # characters on either side of a change


class LooseCopies:
    """A text is referred to by its number in `texts`. `neighbours` has a row for each."""

    def __init__(self, texts: Sequence[str], threshold: float) -> None:
        self._texts = texts
        self._threshold = threshold
        self._characters = []  # what is compared
        self._figures = []  # what must be the same
        for text in texts:
            marked = with_breaks(THOUSANDS_COMMA.sub("", in_one_script(text)))
            self._characters.append(without_breaks(marked) or text.strip())
            self._figures.append(" ".join(_FIGURE.findall(marked)))
        # An edit spoils several terms, so far fewer hashes are shared than characters are.
        least_share = threshold**2 / 3
        self.neighbours = neighbours(self._characters, self._figures, least_share)

    def may_join(self, number: int, leader: int) -> bool:
        """Whether a text is near enough to a group's first."""
        if self._figures[leader] != self._figures[number]:
            return False
        if not are_similar(self._characters[leader], self._characters[number], self._threshold):
            return False
        return not differ_in_a_detail(self._texts[leader].strip(), self._texts[number].strip())


class _Stretch(NamedTuple):
    """The part of a text that an edit takes out or puts in. It may be empty."""

    text: str
    start: int
    end: int

    def characters(self, margin: int = 0) -> str:
        return self.text[max(self.start - margin, 0) : self.end + margin]


class _Change(NamedTuple):
    old: _Stretch
    new: _Stretch
    is_typo: bool


def are_similar(first: str, second: str, threshold: float) -> bool:
    """Whether the edits leave `threshold` of the longer text, and change no number or name."""
    budget = (1 - threshold) * max(len(first), len(second)) + _ROUNDING
    most_edits = int(budget / _TYPO_COST)
    distance = edits.distance(first, second, most_edits)
    if distance > most_edits:
        return False

    cost = 0.0
    changes = []
    for step in edits.steps(first, second, expected=distance):
        if step.tag == "equal":
            continue
        old = _Stretch(first, step.src_start, step.src_end)
        new = _Stretch(second, step.dest_start, step.dest_end)
        length = max(old.end - old.start, new.end - new.start)
        typos = sum(map(alike, old.characters(), new.characters()))
        cost += length - (1 - _TYPO_COST) * typos
        if cost > budget:
            return False
        changes.append(_Change(old, new, is_typo=typos == length))
    return not any(_changes_a_number(change) or _changes_a_name(change) for change in changes)


def _changes_a_number(change: _Change) -> bool:
    """Whether a numeral is edited, and both texts have a number there."""
    sides = change.old, change.new
    edits_a_numeral = any(_NUMERAL.search(side.characters()) for side in sides)
    return edits_a_numeral and all(_NUMERAL.search(side.characters(margin=1)) for side in sides)


def _changes_a_name(change: _Change) -> bool:
    sides = change.old, change.new
    if not all(side.characters() for side in sides):  # something was added, as a byline is
        return False
    if change.is_typo:  # unless both spellings are known names
        return all(_is_in_a_name(side, guess_new_names=False) for side in sides)
    return any(_is_in_a_name(side, guess_new_names=True) for side in sides)


def _is_in_a_name(stretch: _Stretch, *, guess_new_names: bool) -> bool:
    """Whether it overlaps a word that jieba tags as a name."""
    import rjieba

    word_start = max(stretch.start - _TAGGED_AROUND, 0)
    for word, tag in rjieba.tag(stretch.characters(_TAGGED_AROUND), guess_new_names):
        word_end = word_start + len(word)
        overlaps = word_start < stretch.end and stretch.start < word_end
        if overlaps and len(word) > 1 and tag.startswith(_NAME_TAGS):
            return True
        word_start = word_end
    return False
