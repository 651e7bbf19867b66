"""Copies for a caller's `threshold`: texts that share most of their text, and do not disagree."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from .bodies import SHORTEST_BODY, Article
from .details import differ_in_a_detail
from .disagreements import disagree
from .neighbours import neighbours
from .punctuation import without_breaks
from .wording import Text

_ROUNDING = 1e-9  # so that a pair that is just at the threshold passes it
_CACHED_TEXTS = 1 << 12


class LooseCopies:
    """A text is referred to by its number in `texts`. `neighbours` has a row for each."""

    def __init__(self, texts: Sequence[Text], threshold: float) -> None:
        self._texts = texts
        self._threshold = threshold
        self._characters = [without_breaks(text.marked) for text in texts]
        self._body = lru_cache(_CACHED_TEXTS)(self._new_body)
        # An edit spoils several terms, so far fewer hashes are shared than characters are.
        least_share = threshold**2 / 3
        self.neighbours = neighbours(self._characters, [""] * len(texts), least_share)

    def may_join(self, number: int, leader: int) -> bool:
        """Whether a text is near enough to a group's first, with their boilerplate or without."""
        wholes = self._characters[leader], self._characters[number]
        bodies = self._body(leader), self._body(number)
        if not (are_similar(*wholes, self._threshold) or are_similar(*bodies, self._threshold)):
            return False
        if disagree(*bodies):
            return False
        return not differ_in_a_detail(self._texts[leader].written, self._texts[number].written)

    def _new_body(self, number: int) -> str:
        whole = self._characters[number]
        if len(whole) < SHORTEST_BODY:
            return whole
        body = without_breaks(Article.of(self._texts[number].written).body.with_filler)
        return body if len(body) >= SHORTEST_BODY else whole


def are_similar(first: str, second: str, threshold: float) -> bool:
    """Whether this share of all their characters is in the longest sequence that both have."""
    return Indel.normalized_similarity(first, second, score_cutoff=threshold - _ROUNDING) > 0
