"""A general dictionary of Chinese words: the one that comes with jieba (MIT licence)."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

_NAME_TAGS = frozenset({"ns", "nr", "nrt", "nrfg", "nt"})  # places, people and organisations


def _entries() -> Iterator[list[str]]:
    """A simplified word, its frequency and its part of speech."""
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    with path.open(encoding="utf-8") as lines:
        yield from map(str.split, lines)


def general_dictionary() -> dict[str, int]:
    """Simplified words and their frequencies, the commonest first."""
    counts = ((word, int(count)) for word, count, _ in _entries())
    return dict(sorted(counts, key=lambda row: -row[1]))


def tagged_as_names(words: set[str]) -> dict[str, bool]:
    """For those of the simplified words that the dictionary has."""
    return {word: tag in _NAME_TAGS for word, _, tag in _entries() if word in words}
