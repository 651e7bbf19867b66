"""A general dictionary of Chinese words: the one that comes with jieba (MIT licence)."""

from importlib.metadata import distribution
from pathlib import Path

from .text_files import numbered_lines


def general_dictionary() -> dict[str, int]:
    """Simplified words and their frequencies, the commonest first."""
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    rows = (line.split() for _, line in numbered_lines(path))
    return dict(sorted(((word, int(count)) for word, count, *_ in rows), key=lambda row: -row[1]))
