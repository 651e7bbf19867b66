"""Which of the segmenter's words share a row of the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.scripts import written_in
from glyph_hf.hanzi.spellings import Conversion, merged_spellings, usual_script

from .numbering import BREAK, GAP


@dataclass(frozen=True)
class WordRules:
    """How the segmenter's words are merged and joined into the rows of the vocabulary."""

    merge_scripts: bool = False
    discover_from: int = 0  # new words seen this often are joined; 0 finds none
    doubtful: bool = False  # also join new words that are likely but not sure
    drop_fragments: bool = False  # of the segmenter's guesses, as `fragments.py` finds them
    known: Sequence[str] = ()  # an earlier model's words, whose spellings are kept
    conversion: Conversion = written_in  # between the scripts, when they are merged


class MergedWords(NamedTuple):
    words: list[str]
    # By the id before merging. `GAP` and `BREAK` index it from the end, and stay themselves.
    new_ids: np.ndarray


def merge_words(
    words: Sequence[str], counts: np.ndarray, rules: WordRules, merge_cases: bool
) -> MergedWords:
    """Give the spellings of one word one id. `merge_cases` does so for WiFi and WIFI."""
    order = np.argsort(-counts, kind="stable")
    commonest_first = [words[word_id] for word_id in order.tolist()]
    if rules.merge_scripts:
        spellings = _in_one_script(commonest_first, counts[order], rules)
    elif merge_cases:
        spellings = _in_one_case(commonest_first, rules.known)
    else:
        spellings = commonest_first
    ids: dict[str, int] = {}
    new_ids = [ids.setdefault(spellings[rank], len(ids)) for rank in np.argsort(order).tolist()]
    return MergedWords(list(ids), np.array([*new_ids, GAP, BREAK], np.int32))


def _in_one_script(words: list[str], counts: np.ndarray, rules: WordRules) -> list[str]:
    """The script is that of the earlier model's words, if there is one, or else the text's."""
    if rules.known:
        script = usual_script(rules.known, repeat(1))
    else:
        script = usual_script(words, map(int, counts))
    return merged_spellings(words, script, rules.known, rules.conversion)


def _in_one_case(words: Sequence[str], known: Sequence[str]) -> list[str]:
    """The spelling that is kept is a known one, or else the first."""
    spellings = {word.casefold(): word for word in reversed([*known, *words])}
    return [spellings[word.casefold()] for word in words]
