"""What an alignment says of each unit of a query, and of each character of an entry."""

from itertools import pairwise
from typing import Literal, NamedTuple

from glyph_hf.spelling.entries import OTHER_SPELLING_COST

from .name_parts import NameParts, parts_of
from .query import Query

Part = Literal["head", "inner", "tail"]


class EntryProfile(NamedTuple):
    """What a comparison needs to know of an entry."""

    folded: str
    letters: list[int]
    rarities: list[float]  # how far each character tells it from the list's others, from 0 to 1
    word_bounds: list[int]
    parts: NameParts


class Gap(NamedTuple):
    """What the query and the entry have between two pairs of partners, or at an end."""

    part: Part
    extra: list[int]  # units that the entry lacks
    dropped: list[int]  # places of the characters that the query lacks


class Comparison:
    """A query beside an entry.

    Attributes:
        partners: For each unit that stands for a character of the entry, that character's place.
        typos: The units whose partner is another character, with what each costs.
        shared: The other units that have a partner.
        moved: Like `partners`, for the units that the entry has too, but out of order.
        kept: The places of the entry that some unit stands for, in order or not.
        gaps: Whatever else either of them has.
        folded_query: With the entry's characters in place of the syllables that stand for them.
        query_parts: The parts of that.
        essential_extra: The units in the gaps that a name cannot gain, and stay the same.
        essential_dropped: The places in the gaps that it cannot lose.
    """

    def __init__(self, query: Query, entry: EntryProfile, partners: dict[int, int]) -> None:
        self.query = query
        self.entry = entry
        costs = {
            unit: float(query.costs[unit, entry.letters[place]]) for unit, place in partners.items()
        }
        typos = {unit: cost for unit, cost in costs.items() if cost > OTHER_SPELLING_COST}
        self.shared = costs.keys() - typos.keys()
        if typos:  # a character that the entry has elsewhere has moved, and is no typo
            free = {entry.folded[p] for p in set(range(len(entry.folded))) - {*partners.values()}}
            typos = {unit: cost for unit, cost in typos.items() if query.folded[unit] not in free}
            partners = {u: place for u, place in partners.items() if u in self.shared or u in typos}
        self.typos = typos
        self.partners = partners
        self.folded_query = query.folded
        if any(query.is_syllable):
            self.folded_query = "".join(
                entry.folded[partners[unit]] if unit in self.shared else character
                for unit, character in enumerate(query.folded)
            )
        self.moved = _out_of_order(self.folded_query, entry.folded, partners)
        self.kept = {*partners.values(), *self.moved.values()}
        self.gaps = _gaps(
            partners,
            self.moved,
            query_length=len(query.text),
            entry_length=len(entry.folded),
        )
        self.query_parts = parts_of(self.folded_query)
        extra = (unit for gap in self.gaps for unit in gap.extra)
        dropped = (place for gap in self.gaps for place in gap.dropped)
        self.essential_extra = [unit for unit in extra if unit not in self.query_parts.optional]
        self.essential_dropped = [place for place in dropped if place not in entry.parts.optional]

    @property
    def share_left_out(self) -> float:
        """The share of the entry's characters that the query lacks."""
        return 1 - len(self.kept) / len(self.entry.folded)


def _out_of_order(query: str, entry: str, partners: dict[int, int]) -> dict[int, int]:
    """Each unit without a partner takes the first free place that has its character."""
    free_places = set(range(len(entry))).difference(partners.values())
    moved = {}
    for unit, character in enumerate(query):
        if unit in partners or character not in entry:
            continue
        places = [place for place in free_places if entry[place] == character]
        if places:
            moved[unit] = min(places)
            free_places.remove(moved[unit])
    return moved


def _gaps(
    partners: dict[int, int], moved: dict[int, int], *, query_length: int, entry_length: int
) -> list[Gap]:
    moved_places = set(moved.values())
    # One more pair stands before both texts, and one after them.
    pairs = [(-1, -1), *partners.items(), (query_length, entry_length)]
    gaps = []
    for (last_unit, last_place), (next_unit, next_place) in pairwise(pairs):
        if next_unit == last_unit + 1 and next_place == last_place + 1:
            continue
        extra = [unit for unit in range(last_unit + 1, next_unit) if unit not in moved]
        dropped = [
            place for place in range(last_place + 1, next_place) if place not in moved_places
        ]
        if not extra and not dropped:
            continue
        if last_unit < 0:
            gaps.append(Gap("head", extra, dropped))
        elif next_unit == query_length:
            gaps.append(Gap("tail", extra, dropped))
        else:
            gaps.append(Gap("inner", extra, dropped))
    return gaps
