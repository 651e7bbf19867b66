"""Copies in the default sense: texts that differ only in what cannot change their meaning."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from glyph_hf.models.normalization import HAN

from .bodies import SHORTEST_BODY
from .filler import roughly_without_filler
from .judging import Judge
from .neighbours import NO_NEIGHBOUR, neighbours
from .punctuation import without_breaks
from .wording import Text

_LEAST_SHARED_HASHES = 0.27  # the share for two texts to be compared, which was tuned
_SHORTEST_ROUGH_BODY = 0.8 * SHORTEST_BODY  # since a rough text has lost more than its filler
_MEMBERS_COMPARED = 4  # of a group, besides its first text
# A template is shown by so many other texts, which all differ within so many characters.
_LEAST_FILLINGS = 3
_LONGEST_FILLING = 6
_HAN = re.compile(f"[{HAN}]+")


class StrictCopies:
    """A text is referred to by its number in `texts`. `neighbours` has a row for each."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self._texts = texts
        self._judge = Judge()
        self._rough = [roughly_without_filler(without_breaks(text.marked)) for text in texts]
        kinds = [_kind(rough) for rough in self._rough]
        self.neighbours = neighbours(self._rough, kinds, _LEAST_SHARED_HASHES)

    def may_join(self, number: int, leader: int, members: Sequence[int]) -> bool:
        """Whether a text is a copy of a group's first, and at odds with none of its others.

        鍾志明 and 鐘志明 are both copies of 钟志明, and still are two people.
        """
        if not self._is_copy(number, leader):
            return False
        return not any(
            self._judge.conflict(self._texts[member], self._texts[number])
            for member in members[:_MEMBERS_COMPARED]
        )

    def _is_copy(self, number: int, leader: int) -> bool:
        rough = self._rough[number]
        rough_leader = self._rough[leader]
        if rough == rough_leader:
            allow_typos = False
        else:
            allow_typos = not self._fills_a_template(number, leader)
            may_have_a_header = min(len(rough), len(rough_leader)) >= _SHORTEST_ROUGH_BODY
            if not (allow_typos or may_have_a_header):
                return False
        kinds = self._judge.differences(self._texts[leader], self._texts[number], allow_typos)
        return kinds is not None

    def _fills_a_template(self, number: int, leader: int) -> bool:
        """Where many texts differ, each has its own name or item there, however alike two are."""
        rough = self._rough[number]
        rough_leader = self._rough[leader]
        near = self.neighbours[number].tolist()
        others = {self._rough[other] for other in near if other != NO_NEIGHBOUR}

        start, end = _changed_span(rough, rough_leader)
        fillings = 0
        for other in others - {rough, rough_leader}:
            other_start, other_end = _changed_span(rough, other)
            if max(end, other_end) - min(start, other_start) <= _LONGEST_FILLING:
                fillings += 1
        return fillings >= _LEAST_FILLINGS


def _kind(rough: str) -> str:
    """What all the copies of a text have in common.

    A typo keeps a text's length, digits and Latin letters. A header keeps none of them, so all
    the texts that are long enough for one are of one kind.
    """
    if len(rough) >= _SHORTEST_ROUGH_BODY:
        return ""
    return f"{len(rough)} {_HAN.sub('', rough)}"


def _changed_span(text: str, other: str) -> tuple[int, int]:
    """Where `text` first differs from `other`, and where it last does."""
    return Prefix.similarity(text, other), len(text) - Postfix.similarity(text, other)
