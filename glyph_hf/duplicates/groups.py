"""Each text joins the group of an earlier one only if it is a copy of that group's first text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from glyph_hf.io.in_memory import each_text
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.support.checks import checked_string

from . import loose
from .details import differ_in_a_detail
from .differences import LONG, Judge, Text, describe
from .neighbours import neighbours
from .wording import all_marked, closed, roughly_without_filler

_LEAST_SHARED = 0.27  # of their hashes, for two texts to be compared
_ROUGHLY_LONG = 0.8 * LONG  # since the rough text has lost more than its filler
_HAN = re.compile(f"[{HAN}]+")
_MEMBERS_COMPARED = 4
_FILLINGS, _LONGEST_FILLING = 3, 6  # so many other texts, with so short a change, make a template


def find_duplicates(texts: Iterable[str], threshold: float | None = None) -> list[list[int]]:
    """Group the texts that are copies of an earlier one.

    A copy differs from its group's first text only in script, spacing, punctuation, the way that a
    number is written, a probable typo or a filler word. A long one may have a byline or a source.

    Args:
        texts: Strings, from any iterable.
        threshold: For looser groups, also take the texts that have this share of their characters
            in common, from 0.5 to 1. Those may differ in meaning.

    Returns:
        Each group of two or more, as positions in `texts`, in order.

    Raises:
        GlyphError: A text is not a string, or `threshold` is out of range.
    """
    return Copies([checked_string(text, "texts") for text in each_text(texts)], threshold).groups


class Copies:
    """`groups` has the positions in each group of two or more."""

    def __init__(self, texts: Sequence[str], threshold: float | None = None) -> None:
        if threshold is not None and not (isinstance(threshold, Real) and 0.5 <= threshold <= 1):
            raise GlyphError(f"`threshold` must be a number from 0.5 to 1, not {threshold!r}")
        self._given, self._judge = texts, Judge()
        self._texts: list[Text] = []
        self._positions: list[list[int]] = []  # of each text, and those that are identical
        self._gather()
        self._rough = [roughly_without_filler(closed(text.marked)) for text in self._texts]
        # A typo keeps a text's length, digits and Latin letters. A header keeps none of them.
        kinds = [
            f"{len(k)} {_HAN.sub('', k)}" if len(k) < _ROUGHLY_LONG else "" for k in self._rough
        ]
        self._near = neighbours(self._rough, kinds, _LEAST_SHARED)
        self._leaders = list(range(len(self._texts)))
        self._join(threshold)
        members: dict[int, list[int]] = {}
        for leader, positions in zip(self._leaders, self._positions, strict=True):
            members.setdefault(leader, []).extend(positions)
        self.groups = [sorted(group) for group in members.values() if len(group) > 1]

    def _gather(self) -> None:
        numbers: dict[str, int] = {}
        for position, text in enumerate(_read(self._given)):
            number = numbers.setdefault(text.given, len(numbers))
            if number == len(self._texts):
                self._texts.append(text)
                self._positions.append([])
            self._positions[number].append(position)

    def _join(self, threshold: float | None) -> None:
        near = self._near
        if threshold:
            found = (loose.key_and_figures(self._given[own[0]]) for own in self._positions)
            keys, figures = zip(*found, strict=True) if self._texts else ((), ())
            near = np.hstack([near, neighbours(keys, figures, threshold**2 / 3)])
        earlier = (near >= 0) & (near < np.arange(len(near))[:, None])
        members: dict[int, list[int]] = {}

        def is_loose_copy(leader: int, number: int) -> bool:
            if not threshold or figures[leader] != figures[number]:
                return False
            is_near = loose.similarity(keys[leader], keys[number], threshold) >= threshold
            first, second = self._texts[leader].given, self._texts[number].given
            return is_near and not differ_in_a_detail(first, second)

        for number in np.flatnonzero(earlier.any(1)).tolist():
            for leader in dict.fromkeys(self._leaders[n] for n in near[number, earlier[number]]):
                is_copy = self._is_copy(leader, number)
                is_copy = is_copy and self._agrees(number, members.get(leader, []))
                if is_copy or is_loose_copy(leader, number):
                    self._leaders[number] = leader
                    members.setdefault(leader, []).append(number)
                    break

    def _agrees(self, number: int, members: Sequence[int]) -> bool:
        """鍾志明 and 鐘志明 are both copies of 钟志明, and still are two people."""
        others = (self._texts[member] for member in members[:_MEMBERS_COMPARED])
        return not any(self._judge.conflict(other, self._texts[number]) for other in others)

    def _is_copy(self, leader: int, number: int) -> bool:
        first, second = self._rough[leader], self._rough[number]
        typos = first != second and not self._fills_a_template(number, first)
        if not (typos or first == second or min(len(first), len(second)) >= _ROUGHLY_LONG):
            return False
        return self._judge.differences(self._texts[leader], self._texts[number], typos) is not None

    def _fills_a_template(self, number: int, leader: str) -> bool:
        """Where many texts differ, each has its own name or item there, however alike two are."""
        own = self._rough[number]
        start, end = _changed(own, leader)
        others = {self._rough[n] for n in self._near[number].tolist() if n >= 0} - {own, leader}
        spans = (_changed(own, other) for other in others)
        nearby = (max(end, b) - min(start, a) <= _LONGEST_FILLING for a, b in spans)
        return sum(nearby) >= _FILLINGS

    def difference(self, first: int, member: int) -> str:
        """How a member of a group differs from its first text."""
        texts = self._given[first], self._given[member]
        own, other = _read(texts)
        return describe(*texts, self._judge.differences(own, other))


def _read(texts: Sequence[str]) -> Iterator[Text]:
    """A text of punctuation alone is a copy only of itself."""
    for text, read in zip(texts, all_marked(texts), strict=True):
        yield Text(text.strip(), read if closed(read) else text.strip())


def _changed(text: str, other: str) -> tuple[int, int]:
    return Prefix.similarity(text, other), len(text) - Postfix.similarity(text, other)
