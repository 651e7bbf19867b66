"""Facts about characters from Unihan and OpenCC: radicals and spellings."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from glyph_hf.models.segmentation import Segmenter, TextRules

RADICAL_COUNT = 214
_DATA = Path(__file__).parent / "data"


@cache
def radicals() -> dict[str, int]:
    """Each Han character's Kangxi radical, numbered from zero."""
    rows = (_DATA / "radicals.txt").read_text(encoding="utf-8").split()
    return {character: radical for radical, row in enumerate(rows) for character in row}


@cache
def _spellings() -> dict[str, list[str]]:
    return json.loads((_DATA / "spellings.json").read_text(encoding="utf-8"))


def text_rules(
    segmenter: str = "rjieba", keep: str = "words", user_words: Iterable[str] = ()
) -> TextRules:
    return TextRules(segmenter, keep, user_words=sorted(user_words), **_spellings())


@cache
def default_segmenter() -> Segmenter:
    return Segmenter(text_rules())


@cache
def _simplifications() -> dict[int, int]:
    source, target = _spellings()["simplified"]
    return str.maketrans(source, target)


def to_simplified(text: str) -> str:
    """Character by character, so that lengths and offsets are kept."""
    return text.translate(_simplifications())
