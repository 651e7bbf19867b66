"""Real names, abbreviations and clauses, for `names.py` and `scripts/fit_name_matcher.py`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from glyph_hf.io.text_files import numbered_lines

LABELLED = ("firms", "drugs")
_ABBREVIATIONS = "upstream/zhangyics/Chinese-abbreviation-dataset"
_NO_ABBREVIATION = "n"
_TAGS_AND_SPACES = re.compile(r"/\w+| ")
_CLAUSE_LENGTHS = range(4, 16)


class Asked(NamedTuple):
    written: str
    meant: str


def abbreviations(data: Path, split: str) -> Iterator[Asked]:
    """`written` is empty for a phrase that has no short form."""
    for _, line in numbered_lines(data / _ABBREVIATIONS / f"{split}_set.txt"):
        short, tagged_words = line.split(": ")
        written = "" if short == _NO_ABBREVIATION else short
        yield Asked(written, meant=_TAGS_AND_SPACES.sub("", tagged_words))


def clauses(sentences: Iterable[tuple[str, str]]) -> Iterator[Asked]:
    """The clauses of about a name's length, from pairs of a misspelt and a right sentence."""
    for wrong, right in sentences:
        for written, meant in zip(re.split(r"\W", wrong), re.split(r"\W", right), strict=False):
            if len(meant) in _CLAUSE_LENGTHS:
                yield Asked(written, meant)


def has_one_error(written: str, meant: str) -> bool:
    return sum(a != b for a, b in zip(written, meant, strict=False)) == 1


def entries(data: Path, kind: str) -> list[str]:
    return [line for _, line in numbered_lines(data / "lists" / f"{kind}.txt")]


def labelled(data: Path, kind: str) -> list[tuple[str, set[str]]]:
    """Each name with the entries that are right for it, of which there are mostly none."""
    _, *lines = numbered_lines(data / "lists" / f"{kind}-names.tsv")
    rows = (line.partition("\t") for _, line in lines)
    return [(name, set(right.split("|")) - {""}) for name, _, right in rows]
