"""Whole texts from one script to the other, by OpenCC's phrase tables."""

from functools import cache
from typing import Any

SCRIPTS = ("traditional", "simplified")
# Taiwan's character forms, but not its vocabulary: a test set must keep its words.
_OPENCC_CONFIGS = {"traditional": "s2tw", "simplified": "tw2s"}


@cache
def _converter(script: str) -> Any:
    from opencc import OpenCC

    return OpenCC(_OPENCC_CONFIGS[script])


def convert(text: str, script: str) -> str:
    return _converter(script).convert(text)
