"""A general dictionary of Chinese words: the one that comes with jieba (MIT licence)."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from .characters import spelling_tables

_NAME_TAGS = frozenset({"ns", "nr", "nrt", "nrfg", "nt"})  # places, people and organisations


def _entries() -> Iterator[list[str]]:
    """A simplified word, its frequency and its part of speech."""
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    with path.open(encoding="utf-8") as lines:
        yield from map(str.split, lines)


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
    counts = ((word, int(count)) for word, count, _ in _entries())
    return dict(sorted(counts, key=lambda row: -row[1]))


def tagged_as_names(words: set[str]) -> dict[str, bool]:
    """Whether each word is tagged as a name, for those that the dictionary has."""
    return {word: tag in _NAME_TAGS for word, _, tag in _entries() if word in words}
