"""Facts about characters from Unihan and OpenCC, and the text rules that are built on them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.segmentation import Segmenter, TextRules

RADICAL_COUNT = 214
DATA_FOLDER = Path(__file__).parent / "data"
_EVERYDAY_IN_HONG_KONG = "佢哋喺嘢嘅咗冇啲嗰嚟唔咁噉喎啱攞睇咩乜"
# The first and last codes of each encoding's first level, which has its commoner characters.
_FIRST_LEVELS = {
    "big5": (b"\xa4\x40", b"\xc6\x7e"),
    "gb2312": (b"\xb0\xa1", b"\xd7\xf9"),
}


@cache
def radicals() -> dict[str, int]:
    """Each Han character's Kangxi radical, numbered from zero."""
    rows = (DATA_FOLDER / "radicals.txt").read_text(encoding="utf-8").split()
    return {character: radical for radical, row in enumerate(rows) for character in row}


@cache
def spelling_tables() -> dict[str, list[str]]:
    """Each table is two strings of one length: some characters, and what each becomes."""
    return json.loads((DATA_FOLDER / "spellings.json").read_text(encoding="utf-8"))


def chinese_tables() -> dict[str, Any]:
    """The fields of `TextRules` that make it read no Japanese form or rare variant."""
    return {name: spelling_tables()[name] for name in ("simplified", "variants")}


def _with_foreign_forms(table: list[str]) -> list[str]:
    """発 becomes whatever 發 does."""
    becomes = dict(zip(*table, strict=True))
    for form, usual in zip(*spelling_tables()["foreign_forms"], strict=True):
        becomes[form] = becomes.get(usual, usual)
    return ["".join(becomes), "".join(becomes.values())]


def text_rules(
    segmenter: str = "rjieba",
    keep: str = "words",
    user_words: Mapping[str, int] | Iterable[str] = (),
    open_vocabulary: bool = False,
) -> TextRules:
    """`user_words` may give each word's frequency."""
    tables = spelling_tables()
    rules = TextRules(
        segmenter=segmenter,
        keep=keep,
        equivalents=tables["equivalents"],
        simplified=_with_foreign_forms(tables["simplified"]),
        variants=_with_foreign_forms(tables["variants"]),
        open_vocabulary=open_vocabulary and keep == "words",
        spells_out=True,
    )
    if not isinstance(user_words, Mapping):
        user_words = dict.fromkeys(user_words, 0)
    return rules.with_words(user_words)


@cache
def default_segmenter() -> Segmenter:
    """For text that no word model reads. Stored correctors depend on how it folds."""
    return Segmenter(replace(text_rules(), **chinese_tables()))


def han_characters(words: Sequence[str]) -> str:
    """The words' distinct Han characters, in the order that they first appear."""
    return "".join(filter(HAN_CHARACTER.match, dict.fromkeys("".join(words))))


def character_counts(words: Sequence[str], counts: Sequence[int] | np.ndarray) -> Counter[str]:
    """How often each character occurs, given how often each word does."""
    totals: Counter[str] = Counter()
    for word, count in zip(words, np.asarray(counts).tolist(), strict=True):
        for character in word:
            totals[character] += count
    return totals


def is_common(character: str) -> bool:
    """In Big5 or GB 2312's repertoire: about 15,000 characters, where the paper had 8,780."""
    return any(character.encode(codec, "ignore") for codec in ("big5", "gb2312"))


@cache
def is_everyday(character: str) -> bool:
    """In the first level of Big5 or of GB 2312, or everyday in Hong Kong."""
    if character in _EVERYDAY_IN_HONG_KONG:
        return True
    return any(
        first <= character.encode(codec, "ignore") <= last
        for codec, (first, last) in _FIRST_LEVELS.items()
    )
