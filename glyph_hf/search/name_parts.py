"""The parts by which people look for a long number, or for a name in code.

A passage is searched with those parts written after it, so the whole is found as before. A query
stays as it is typed, unless only another spelling of it is in the index.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from glyph_hf.compiled.batches import batches
from glyph_hf.models.normalization import code_points

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{2,80}")
_WORD_IN_NAME = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # URLs, XML, Http
_MOST_WORDS_JOINED = 6
# Digits in groups, as in 139 0000 5678, 010-5550-0199 and (02) 2720-8889.
_LONG_NUMBER = re.compile(r"\d(?<![\d.]\d)(?:(?:[-‐‑–－ ]|[)）] ?| ?[(（])?\d){6,}")
_DATE_OR_YEARS = re.compile(r"(?:1\d|20)\d\d(?:\D\d\d?\D\d\d?(?: .*)?|\D(?:1\d|20)\d\d)")
_NO_DIGIT = re.compile(r"\D")
_SHORTEST_ENDING = 3  # digits
_SHORTEST_WHOLE = 7  # a phone number without its area's code
_LONGEST_NUMBER = 32
_WIDEST_GAP = 3  # from one digit of a number to the next
_ENDING = re.compile(rf"\d{{{_SHORTEST_ENDING}}}")
_LATIN_WORD = re.compile("[a-z]+")


def with_parts(text: str, of_names: bool = True, of_numbers: bool = True) -> str:
    """The text, and after it the parts of its names and the endings of its long numbers."""
    if not of_names and not of_numbers:
        return text
    parts: list[str] = []
    if of_names:
        parts += map(_name_parts, _NAME.findall(text))
    if of_numbers:
        parts += map(_endings, _LONG_NUMBER.findall(text))
    distinct = dict.fromkeys(filter(None, parts))
    return "\n".join([text, *distinct]) if distinct else text


def each_with_parts(texts: Sequence[str]) -> Iterator[str]:
    """`with_parts` for each. NumPy first finds those with letters, or with many digits close by."""
    for batch in batches(texts):
        points = code_points("".join(texts[batch]))
        ends = np.cumsum(list(map(len, texts[batch])))
        letters = _places(points, "A", "z")
        digits = np.sort(np.append(_places(points, "0", "9"), _places(points, "０", "９")))
        gaps = _SHORTEST_WHOLE - 1
        starts_of_many = digits[:-gaps][digits[gaps:] - digits[:-gaps] <= _WIDEST_GAP * gaps]
        has_letters, has_digits = (
            np.diff(places.searchsorted(ends), prepend=0) > 0
            for places in (letters, starts_of_many)
        )
        yield from map(with_parts, texts[batch], has_letters.tolist(), has_digits.tolist())


def _places(points: np.ndarray, first: str, last: str) -> np.ndarray:
    return np.flatnonzero((points >= ord(first)) & (points <= ord(last)))


def with_parts_for(query: str, texts: list[str]) -> list[str]:
    """Only where the query could match a part, since working them out is slow."""
    words = set(_LATIN_WORD.findall(unicodedata.normalize("NFKC", query).lower()))
    has_digits = bool(_ENDING.search(query))
    if not words and not has_digits:
        return texts
    return [with_parts(text, _hides_any(text, words), has_digits) for text in texts]


def _hides_any(text: str, words: set[str]) -> bool:
    """Whether one of the words is first mentioned inside a longer name."""
    lowered = text.lower()
    closed_up = lowered.replace("_", "")
    for word in filter(closed_up.__contains__, words):
        before, found, after = lowered.partition(word)
        if not found or _LATIN_WORD.search(before[-1:] + after[:1]):
            return True
    return False


def as_indexed(query: str, is_indexed: Callable[[str], bool]) -> str:
    """With a name in its words if the index lacks it whole, and a number as the index has it."""

    def name(match: re.Match[str]) -> str:
        words = _WORD_IN_NAME.findall(match[0])
        is_camel_case = len(words) > 1 and match[0].isalpha()
        return " ".join(words) if is_camel_case and not is_indexed(match[0]) else match[0]

    def number(match: re.Match[str]) -> str:
        """The query may have a country's or an area's code that the passage lacks."""
        endings = (
            ending for ending in _endings(match[0]).split() if len(ending) >= _SHORTEST_WHOLE
        )
        return next(filter(is_indexed, endings), match[0])

    return _LONG_NUMBER.sub(number, _NAME.sub(name, query))


def number_spans(query: str, passage: str) -> list[tuple[int, int]]:
    """Where the passage has a long number that ends in one of the query's, however grouped."""
    asked = set(_NO_DIGIT.split(query))
    numbers = _LONG_NUMBER.finditer(passage)
    return [number.span() for number in numbers if asked.intersection(_endings(number[0]).split())]


@lru_cache(1 << 16)
def _name_parts(name: str) -> str:
    """Its words, and each run of them that ends it: maxRetryCount also has RetryCount."""
    words = _WORD_IN_NAME.findall(name)
    if len(words) < 2:
        return ""
    last_words = words[-_MOST_WORDS_JOINED:]
    runs = ["".join(last_words[start:]) for start in range(len(last_words) - 1)]
    is_snake_case = name.lower().replace("_", " ").split() == [word.lower() for word in words]
    parts = runs if is_snake_case else words + runs  # the text has those words apart already
    return " ".join(part for part in parts if part != name)


def _endings(number: str) -> str:
    """The longest first. Past some length it is a row of figures, and a date has no endings."""
    digits = _NO_DIGIT.sub("", number)
    if len(digits) > _LONGEST_NUMBER or _DATE_OR_YEARS.fullmatch(number):
        return ""
    return " ".join(digits[start:] for start in range(len(digits) - _SHORTEST_ENDING + 1))
