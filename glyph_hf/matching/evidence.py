"""What speaks for and against a query being an entry, as named numbers.

`weights.json` has a weight for each name. After any change here, fit them again with
`scripts/fit_name_matcher.py`.
"""

import math
from itertools import pairwise

from .comparison import Comparison, Gap
from .conflicts import conflicts
from .name_labels import LABEL
from .word_bounds import is_in_a_word, is_known_name

Evidence = dict[str, float]

_TWO_UNLIKE_COST = 24.0  # about what it costs to replace two characters with unlike ones
_LONGEST_WORD = 3  # characters; a longer entry is more likely a phrase
_MOST_REPLACED = 3  # units that count in one gap


def evidence_of(comparison: Comparison, list_size: int) -> Evidence:
    """`list_size` is the number of entries in the list."""
    syllables = sum(comparison.query.is_syllable)
    return {
        "always": 1.0,
        "list_size": math.log(list_size),
        "pinyin": syllables > 0,
        "pinyin_units": math.log1p(syllables),
        "conflict": conflicts(comparison),
        **_in_place(comparison),
        **_shared(comparison),
        **_misspelt(comparison),
        **_added(comparison, list_size),
        **_replaced(comparison),
        **_dropped_characters(comparison),
        **_dropped_words(comparison),
        **_essentials(comparison),
    }


def _in_place(comparison: Comparison) -> Evidence:
    """An entry of the query's length may be meant, however unlike its characters are."""
    letters = comparison.entry.letters
    if len(letters) != len(comparison.folded_query):
        return {"same_length": 0.0, "in_place": 0.0, "in_place_word": 0.0}
    cost = float(comparison.query.costs[range(len(letters)), letters].sum())
    likeness = max(_TWO_UNLIKE_COST - cost, 0.0)
    return {
        "same_length": 1.0,
        "in_place": likeness,
        "in_place_word": likeness if len(letters) <= _LONGEST_WORD else 0.0,
    }


def _shared(comparison: Comparison) -> Evidence:
    """How much the two have in common, and how unlikely that is by chance."""
    query = comparison.query
    shared = comparison.shared
    partners = comparison.partners
    length = len(comparison.folded_query)
    in_any_order = len(shared) + len(comparison.moved)

    surprise = 0.0
    for unit in shared:
        entry_has_pair = unit - 1 in shared and partners[unit - 1] + 1 == partners[unit]
        surprise += query.surprise(unit, entry_has_pair=entry_has_pair)

    # Two neighbours in the query whose partners are apart in the entry.
    jumps = [
        unit
        for unit, place in partners.items()
        if unit - 1 in partners and partners[unit - 1] + 1 != place
    ]
    return {
        "shared": math.log1p(surprise),
        "shared_units": math.log1p(len(shared)),
        "shared_of_query": in_any_order / length,
        "one_shared": in_any_order < 2,
        "one_and_extra": len(shared) < 2 and length > len(comparison.entry.folded),
        "whole_query": len(shared) == length,
        "moved": math.sqrt(len(comparison.moved)),
        "jumps": len(jumps),
        # 中山路 is no short form of 中山東路 if the list has other roads of that name.
        "usual_jumps": sum(math.log1p(query.pair_uses[unit - 1]) for unit in jumps),
    }


def _misspelt(comparison: Comparison) -> Evidence:
    """A character that makes a word, or a pair that the list often has, is less likely a typo."""
    query = comparison.query
    typos = comparison.typos
    meant_places = [comparison.partners[unit] for unit in typos]
    uses_of_pairs = [
        query.pair_uses[pair]
        for unit in typos
        for pair in (unit - 1, unit)
        if 0 <= pair < len(query.pair_uses)
    ]
    return {
        "typos": len(typos),
        "several_typos": max(len(typos) - 1, 0),
        "typo_cost": sum(typos.values()),
        "typo_in_word": sum(is_in_a_word(unit, query.word_bounds) for unit in typos),
        "typo_breaks_word": sum(
            is_in_a_word(place, comparison.entry.word_bounds) for place in meant_places
        ),
        "usual_typos": sum(map(math.log1p, uses_of_pairs)),
        "typos_when_short": len(typos) * comparison.share_left_out,
    }


def _added(comparison: Comparison, list_size: int) -> Evidence:
    """What only the query has. At an end it may be a postcode, a house number or 有限公司."""
    query = comparison.query
    gaps = [gap for gap in comparison.gaps if gap.extra]
    at_the_ends = [gap for gap in gaps if gap.part != "inner"]
    inside = [unit for gap in gaps if gap.part == "inner" for unit in gap.extra]
    label_units = {
        unit for label in LABEL.finditer(comparison.folded_query) for unit in range(*label.span())
    }

    # The first unit that is no label tells most: 三段 is another road, and 3號 a house on it.
    listedness = 0.0
    for gap in gaps:
        telling_units = [unit for unit in gap.extra if unit not in label_units]
        if telling_units:
            share = min(query.uses[telling_units[0]] / list_size, 1)
            listedness += math.sqrt(share) * (1 - share)  # 0 if no entry has it, or all have

    return {
        "extra_inside": math.sqrt(len(inside)),
        "extra_label_inside": not label_units.isdisjoint(inside),
        "extra_head": any(gap.part == "head" for gap in gaps),
        "extra_tail": any(gap.part == "tail" for gap in gaps),
        "extra_is_label": sum(gap.extra[0] in label_units for gap in at_the_ends),
        "extra_is_short": sum(len(gap.extra) == 1 for gap in at_the_ends),
        "extra_is_listed": listedness,
        "extra_cuts_word": sum(_seam(gap) not in query.word_bounds for gap in at_the_ends),
        "extra_when_short": len(gaps) * comparison.share_left_out,
    }


def _replaced(comparison: Comparison) -> Evidence:
    """Where each has something that the other lacks, as 長榮航空 and 長榮海運 do."""
    rarities = comparison.entry.rarities
    gaps = [gap for gap in comparison.gaps if gap.extra and gap.dropped]
    return {
        "replaced": sum(max(rarities[place] for place in gap.dropped) for gap in gaps),
        "replaced_units": sum(
            min(len(gap.extra), len(gap.dropped), _MOST_REPLACED) for gap in gaps
        ),
        "replaced_one": sum(len(gap.extra) == len(gap.dropped) == 1 for gap in gaps),
        "replaced_by_word": sum(
            is_in_a_word(gap.extra[0], comparison.query.word_bounds) for gap in gaps
        ),
    }


def _dropped_characters(comparison: Comparison) -> Evidence:
    """What only the entry has. A character that few other entries have is missed more."""
    entry = comparison.entry
    kept = comparison.kept
    dropped_rarity = {"head": 0.0, "inner": 0.0, "tail": 0.0}
    for gap in comparison.gaps:
        dropped_rarity[gap.part] += sum(entry.rarities[place] for place in gap.dropped)
    rarest_kept = max((entry.rarities[place] for place in kept), default=0)
    return {
        "shortened": len(kept) < len(entry.folded),
        "dropped_share": sum(dropped_rarity.values()) / sum(entry.rarities),
        "dropped_head": math.log1p(dropped_rarity["head"]),
        "dropped_inner": math.log1p(dropped_rarity["inner"]),
        "dropped_tail": math.log1p(dropped_rarity["tail"]),
        "dropped_one": len(kept) == len(entry.folded) - 1,
        "dropped_label": any(label.start() not in kept for label in LABEL.finditer(entry.folded)),
        "lost_rarest": max(entry.rarities) - rarest_kept,
    }


def _dropped_words(comparison: Comparison) -> Evidence:
    """An abbreviation tends to keep the start of each word that matters."""
    rarities = comparison.entry.rarities
    kept = comparison.kept
    words = [range(start, end) for start, end in pairwise(comparison.entry.word_bounds)]
    lost_words = [word for word in words if kept.isdisjoint(word)]
    cut_words = [word for word in words if 0 < len(kept.intersection(word)) < len(word)]
    inside = {place for gap in comparison.gaps if gap.part == "inner" for place in gap.dropped}
    inside.intersection_update(comparison.essential_dropped)

    def is_essential_inside(word: range) -> bool:
        return word[0] in inside

    return {
        "lost_words": sum(max(rarities[place] for place in word) for word in lost_words),
        "lost_first_word": rarities[0] if words[0] in lost_words else 0.0,
        "lost_last_word": rarities[-1] if words[-1] in lost_words else 0.0,
        # 臺灣銀行 shortens no word of 臺灣中小企業銀行, and is a name of its own.
        "lost_only_whole_words": not cut_words and any(map(is_essential_inside, lost_words)),
        "words_by_start": sum(word[0] in kept for word in cut_words),
        "words_without_start": sum(word[0] not in kept for word in cut_words),
    }


def _essentials(comparison: Comparison) -> Evidence:
    """A legal form, a salt or a province may come and go, and parts may change their order."""
    keeps_all = not comparison.essential_dropped
    is_replaced = any(gap.extra and gap.dropped for gap in comparison.gaps)
    is_the_same = keeps_all and not comparison.essential_extra and not is_replaced
    typos = comparison.typos.keys() - comparison.query_parts.optional
    moves = comparison.moved.items()
    in_a_run = sum(comparison.moved.get(unit + 1) == place + 1 for unit, place in moves)
    inner = [gap for gap in comparison.gaps if gap.part == "inner"]
    differs_inside = bool(typos) or any(gap.extra for gap in inner)
    essential_length = len(comparison.entry.folded) - len(comparison.entry.parts.optional)
    return {
        "keeps_essentials": keeps_all,
        "same_essentials": is_the_same and not typos and not moves,
        "reordered": is_the_same and not typos and 0 < in_a_run == len(moves) - 1,
        "essential_dropped": math.log1p(len(comparison.essential_dropped)),
        "typo_share": len(typos) / max(essential_length, 1),
        # 國防科技大學 has a word that 國防大學 lacks, and 澳門大學 is no slip for 廈門大學.
        "gains_a_word": any(len(gap.extra) > 1 and _is_new_word(gap, comparison) for gap in inner),
        "known_name_differs": differs_inside and is_known_name(comparison.query.folded),
    }


def _is_new_word(gap: Gap, comparison: Comparison) -> bool:
    return gap.extra[0] in comparison.essential_extra and is_in_a_word(
        gap.extra[0], comparison.query.word_bounds
    )


def _seam(gap: Gap) -> int:
    """Where an extra head or tail meets the rest of the query."""
    return gap.extra[0] if gap.part == "tail" else gap.extra[-1] + 1
