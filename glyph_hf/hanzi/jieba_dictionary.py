"""A general dictionary of Chinese words: the one that comes with jieba (MIT licence)."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from .characters import spelling_tables

_NAME_TAGS = frozenset({"ns", "nr", "nrt", "nrfg", "nt"})  # places, people and organisations
_IDIOM_TAG = "i"


class DictionaryColumns(NamedTuple):
    words: list[str]  # simplified
    counts: list[int]
    tags: list[str]  # parts of speech


def jieba_file(name: str) -> Path:
    """One of jieba's data files. Importing jieba would take a tenth of a second."""
    spec: Any = find_spec("jieba")
    return Path(spec.origin).parent / name


def dictionary_columns() -> DictionaryColumns:
    cells = jieba_file("dict.txt").read_text(encoding="utf-8").split()
    return DictionaryColumns(cells[0::3], list(map(int, cells[1::3])), cells[2::3])


@cache
def _simplifications() -> dict[int, int]:
    characters, simplified = spelling_tables()["simplified"]
    return str.maketrans(characters, simplified)


def dictionary_key(text: str) -> str:
    """What the segmenter looks a text up by: its simplified characters, one for one.

    That keeps lengths and offsets, and misspells some words (干隆 for 乾隆), so it is never shown.
    """
    return text.translate(_simplifications())


@cache
def general_dictionary() -> dict[str, int]:
    """Simplified words and their frequencies, the commonest first."""
    words, counts, _ = dictionary_columns()
    return dict(sorted(zip(words, counts, strict=True), key=lambda row: -row[1]))


def tagged_as_idioms() -> set[str]:
    words, _, tags = dictionary_columns()
    return {word for word, tag in zip(words, tags, strict=True) if tag == _IDIOM_TAG}


def tagged_as_names(words: set[str]) -> dict[str, bool]:
    """Whether each word is tagged as a name, for those that the dictionary has."""
    columns = dictionary_columns()
    rows = zip(columns.words, columns.tags, strict=True)
    return {word: tag in _NAME_TAGS for word, tag in rows if word in words}
