"""The public `find_duplicates`.

A text joins a group only if it is a copy of that group's first text, its *leader*. So groups do
not grow by chains of small changes.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from glyph_hf.io.in_memory import each_text
from glyph_hf.support.checks import checked_number, checked_string

from .loose import LooseCopies
from .neighbours import NO_NEIGHBOUR
from .strict import StrictCopies
from .wording import Text, read_texts

LOWEST_THRESHOLD = 0.5


def find_duplicates(texts: Iterable[str], threshold: float | None = None) -> list[list[int]]:
    """Group the texts that are copies of an earlier one.

    A copy differs from its group's first text only in script, spacing, punctuation, the way that a
    number is written, a probable typo or a filler word. A long one may have another time
    stamp of the same day, or other credits, captions and advertisements.

    Args:
        texts: Strings, from any iterable. A null counts as an empty string.
        threshold: For looser groups, also take the texts that share this much of their text, from
            0.5 to 1, unless a figure, a name or a negation differs. They may differ in meaning.

    Returns:
        Each group of two or more, as positions in `texts`, in order.

    Raises:
        GlyphError: A text is not a string, or `threshold` is out of range.
    """
    if threshold is not None:
        threshold = checked_number(threshold, "threshold", low=LOWEST_THRESHOLD)
    strings = [checked_string(text, "texts") for text in each_text(texts)]

    distinct, positions_by_text = _distinct(strings)
    loose = None if threshold is None else LooseCopies(distinct, threshold)
    leaders = _leaders(StrictCopies(distinct), loose)

    groups: dict[int, list[int]] = {}
    for leader, positions in zip(leaders, positions_by_text, strict=True):
        groups.setdefault(leader, []).extend(positions)
    return [sorted(group) for group in groups.values() if len(group) > 1]


def _distinct(texts: Sequence[str]) -> tuple[list[Text], list[list[int]]]:
    """Each text once, and for each of those every position where it stands."""
    distinct = []
    positions: dict[str, list[int]] = {}
    for position, text in enumerate(read_texts(texts)):
        if text.written not in positions:
            distinct.append(text)
            positions[text.written] = []
        positions[text.written].append(position)
    return distinct, list(positions.values())


def _leaders(strict: StrictCopies, loose: LooseCopies | None) -> list[int]:
    """For each distinct text, the number of its group's leader, which may be its own."""
    neighbours = strict.neighbours
    if loose is not None:
        neighbours = np.hstack([neighbours, loose.neighbours])
    numbers = np.arange(len(neighbours))
    is_earlier = (neighbours != NO_NEIGHBOUR) & (neighbours < numbers[:, None])

    leaders: list[int] = numbers.tolist()
    members: dict[int, list[int]] = {}  # by their leader

    def may_join(number: int, leader: int) -> bool:
        if strict.may_join(number, leader, members.get(leader, [])):
            return True
        return loose is not None and loose.may_join(number, leader)

    for number in np.flatnonzero(is_earlier.any(axis=1)).tolist():
        nearest_first = neighbours[number, is_earlier[number]]
        for leader in dict.fromkeys(leaders[neighbour] for neighbour in nearest_first):
            if may_join(number, leader):
                leaders[number] = leader
                members.setdefault(leader, []).append(number)
                break
    return leaders
