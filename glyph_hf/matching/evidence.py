"""What speaks for and against a query being an entry, as named numbers for `matcher.py`."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from glyph_hf.spelling.entries import OTHER_SPELLING_COST

from .alignment import Partners
from .plain_names import LABEL, labels_differ
from .query import Query

Evidence = dict[str, float]
_MOST_IN_PLACE = 24.0  # the cost of two unlike characters


class Entry(NamedTuple):
    folded: str
    letters: list[int]
    weights: list[float]  # how far each character tells it from the list's others, from 0 to 1
    word_bounds: list[int]


class _Gap(NamedTuple):
    """What the query and the entry have between two units that they share."""

    extra: list[int]
    dropped: list[int]
    place: str  # "head", "inner" or "tail"


class Comparison:
    def __init__(self, query: Query, entry: Entry, partners: Partners) -> None:
        self._query, self._entry = query, entry
        self._pairs = {unit: at for unit, at in enumerate(partners) if at >= 0}
        costs = {u: float(query.costs[u, entry.letters[at]]) for u, at in self._pairs.items()}
        self._typos = {unit: cost for unit, cost in costs.items() if cost > OTHER_SPELLING_COST}
        self._same = costs.keys() - self._typos.keys()
        # With the entry's characters for the syllables that stand for them.
        self._folded = "".join(
            entry.folded[self._pairs[unit]] if unit in self._same else chr(key)
            for unit, key in enumerate(query.keys.tolist())
        )
        self._moved = dict(self._out_of_order())
        self._kept = {*self._pairs.values(), *self._moved.values()}
        self._gaps = [gap for gap in self._between() if gap.extra or gap.dropped]

    def _out_of_order(self) -> Iterator[tuple[int, int]]:
        folded = self._entry.folded
        free = set(range(len(folded))).difference(self._pairs.values())
        for unit, character in enumerate(self._folded):
            if unit in self._pairs or character not in folded:
                continue
            if places := [at for at in free if folded[at] == character]:
                free.remove(min(places))
                yield unit, min(places)

    def _between(self) -> Iterator[_Gap]:
        ends = len(self._folded), len(self._entry.folded)
        for (unit, at), (next_unit, next_at) in pairwise([(-1, -1), *self._pairs.items(), ends]):
            if next_unit > unit + 1 or next_at > at + 1:
                yield _Gap(
                    [own for own in range(unit + 1, next_unit) if own not in self._moved],
                    [own for own in range(at + 1, next_at) if own not in self._kept],
                    "head" if unit < 0 else "tail" if next_unit == ends[0] else "inner",
                )

    def evidence(self, entries: int) -> Evidence:
        """`entries` is how many the list has."""
        found = {
            "always": 1.0,
            "list_size": math.log(entries),
            "pinyin": any(self._query.syllables),
            "pinyin_units": math.log1p(sum(self._query.syllables)),
            "labels_differ": labels_differ(self._folded, self._entry.folded),
        }
        found |= self._in_place()
        return found | self._shared() | self._misspelt() | self._added(entries) | self._left_out()

    def _in_place(self) -> Evidence:
        """An entry of the query's length may be meant however unlike its characters are."""
        letters = self._entry.letters
        if len(letters) != len(self._folded):
            return {"same_length": 0.0, "in_place": 0.0, "in_place_word": 0.0}
        cost = float(self._query.costs[range(len(letters)), letters].sum())
        gain = max(_MOST_IN_PLACE - cost, 0.0)
        return {"same_length": 1.0, "in_place": gain, "in_place_word": gain * (len(letters) < 4)}

    def _surprise(self, unit: int) -> float:
        own = unit in self._same
        together = own and unit - 1 in self._same and self._pairs[unit - 1] + 1 == self._pairs[unit]
        return self._query.surprise(unit, own, together)

    def _shared(self) -> Evidence:
        pairs, length = self._pairs, len(self._folded)
        jumps = [unit for unit, at in pairs.items() if pairs.get(unit - 1, at - 1) != at - 1]
        return {
            "shared": math.log1p(sum(map(self._surprise, self._same))),
            "shared_units": math.log1p(len(self._same)),
            "shared_of_query": (len(self._same) + len(self._moved)) / length,
            "one_shared": len(self._same) + len(self._moved) < 2,
            "one_and_extra": len(self._same) < 2 and length > len(self._entry.folded),
            "whole_query": len(self._same) == length,
            "moved": math.sqrt(len(self._moved)),
            "jumps": len(jumps),
            # 中山路 is no short form of 中山東路 if the list has other roads of that name.
            "usual_jumps": sum(math.log1p(self._query.pair_uses[unit - 1]) for unit in jumps),
        }

    def _misspelt(self) -> Evidence:
        typos, bounds = self._typos, self._query.word_bounds if self._typos else []
        entry_bounds = self._entry.word_bounds
        around = [u for unit in typos for u in (unit - 1, unit) if 0 <= u < len(self._folded) - 1]
        dropped = 1 - len(self._kept) / len(self._entry.folded)
        return {
            "typos": len(typos),
            "several_typos": max(len(typos) - 1, 0),
            "typo_cost": sum(typos.values()),
            "typo_in_word": sum(u not in bounds or u + 1 not in bounds for u in typos),
            "typo_breaks_word": sum(
                at not in entry_bounds or at + 1 not in entry_bounds
                for at in map(self._pairs.__getitem__, typos)
            ),
            "usual_typos": sum(math.log1p(self._query.pair_uses[unit]) for unit in around),
            "typos_when_short": len(typos) * dropped,
        }

    def _added(self, entries: int) -> Evidence:
        weights, gaps = self._entry.weights, [gap for gap in self._gaps if gap.extra]
        labels = {at for found in LABEL.finditer(self._folded) for at in range(*found.span())}
        inner = [unit for gap in gaps if gap.place == "inner" for unit in gap.extra]
        outer = {gap.place: gap.extra for gap in gaps if gap.place != "inner"}
        replaced = [gap for gap in gaps if gap.dropped]
        # The first word of an extra part tells most: 三段 is another road, and 3號 a house on it.
        words = ([unit for unit in gap.extra if unit not in labels][:1] for gap in gaps)
        shares = [min(self._query.uses[unit] / entries, 1) for word in words for unit in word]
        return {
            "extra_inside": math.sqrt(len(inner)),
            "extra_label_inside": not labels.isdisjoint(inner),
            "extra_head": "head" in outer,
            "extra_tail": "tail" in outer,
            "extra_is_label": sum(extra[0] in labels for extra in outer.values()),
            "extra_is_short": sum(len(extra) == 1 for extra in outer.values()),
            "extra_is_listed": sum(math.sqrt(share) * (1 - share) for share in shares),
            "extra_cuts_word": sum(
                (extra[0] if place == "tail" else extra[-1] + 1) not in self._query.word_bounds
                for place, extra in outer.items()
            ),
            "replaced": sum(max(weights[at] for at in gap.dropped) for gap in replaced),
            "replaced_units": sum(min(len(gap.extra), len(gap.dropped), 3) for gap in replaced),
            "replaced_one": sum(len(gap.extra) == len(gap.dropped) == 1 for gap in replaced),
            "replaced_by_word": sum(
                unit not in self._query.word_bounds or unit + 1 not in self._query.word_bounds
                for gap in replaced
                for unit in gap.extra[:1]
            ),
            "extra_when_short": len(gaps) * (1 - len(self._kept) / len(weights)),
        }

    def _left_out(self) -> Evidence:
        folded, _, weights, bounds = self._entry
        kept, words = self._kept, list(map(range, bounds, bounds[1:]))
        lost = [word for word in words if kept.isdisjoint(word)]
        cut = [word for word in words if 0 < len(kept.intersection(word)) < len(word)]
        dropped = dict.fromkeys(("head", "inner", "tail"), 0.0)
        for gap in self._gaps:
            dropped[gap.place] += sum(weights[at] for at in gap.dropped)
        return {
            "shortened": len(kept) < len(folded),
            "dropped_share": sum(dropped.values()) / sum(weights),
            **{f"dropped_{place}": math.log1p(weight) for place, weight in dropped.items()},
            "dropped_one": len(kept) == len(folded) - 1,
            "dropped_label": any(found.start() not in kept for found in LABEL.finditer(folded)),
            "lost_words": sum(max(weights[at] for at in word) for word in lost),
            "lost_first_word": (words[0] in lost) * weights[0],
            "lost_last_word": (words[-1] in lost) * weights[-1],
            "lost_rarest": max(weights) - max((weights[at] for at in kept), default=0),
            "words_by_start": sum(word[0] in kept for word in cut),
            "words_without_start": sum(word[0] not in kept for word in cut),
        }
