"""One spelling for text that differs only in how it was typed, copied or encoded."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
HAN_WORD = re.compile(f"[{HAN}]+")

# The common Han characters, which Unicode's normalisation and case folding leave as they are.
UNIFIED_IDEOGRAPHS = np.r_[0x3400:0x4DC0, 0x4E00:0xA000]

VECTORIZED_FROM = 1000  # characters; NumPy is slower on a shorter text

_INVISIBLE = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_MARK_RANGES = ((0x0300, 0x036F), (0x3099, 0x309A))
_MARK = "[{}]".format("".join(f"{chr(first)}-{chr(last)}" for first, last in _MARK_RANGES))
# Not written with +, since `re` skips ahead quickly only if a pattern starts with a plain class.
_MARKS = re.compile(f"{_MARK}{_MARK}*")
_MOST_MARKS = 8  # composing a long run of them takes quadratic time


class _Accented(NamedTuple):
    """A character with combining marks after it."""

    start: int
    end: int
    composed: str


def _accented(text: str) -> Iterator[_Accented]:
    for marks in _MARKS.finditer(text):
        if marks.start() > 0 and len(marks[0]) <= _MOST_MARKS:
            start = marks.start() - 1
            composed = unicodedata.normalize("NFC", text[start : marks.end()])
            yield _Accented(start, marks.end(), composed)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _has_marks(text: str) -> bool:
    if len(text) < VECTORIZED_FROM:
        return _MARKS.search(text) is not None
    points = code_points(text)  # unsigned, so that a lower one wraps around
    return any((points - first <= last - first).any() for first, last in _MARK_RANGES)


def from_code_points(points: np.ndarray) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


class LazyTable(dict[int, str]):
    """A translation table that works out each character when it first meets it."""

    def __init__(
        self, rule: Callable[[str], str], ideographs: Mapping[str, str] | None = None
    ) -> None:
        """Give `ideographs` if the rule changes no other of the `UNIFIED_IDEOGRAPHS` than its keys.

        That spares a long text from working out thousands of them.
        """
        self.rule = rule
        # What each code point becomes. Zero if that is not yet known, or is not one character.
        self._points = np.zeros(sys.maxunicode + 1, np.uint32)
        if ideographs is not None:
            self._points[UNIFIED_IDEOGRAPHS] = UNIFIED_IDEOGRAPHS
            self._points[code_points("".join(ideographs))] = 0

    def __missing__(self, point: int) -> str:
        self[point] = self.rule(chr(point))
        return self[point]

    def translate(self, text: str) -> str:
        """As `text.translate(self)`, which takes ten times as long on a long text."""
        if len(text) < VECTORIZED_FROM:
            return text.translate(self)
        points = code_points(text)
        mapped = self._points.take(points)
        unknown = np.flatnonzero(mapped == 0)
        for point in set(points[unknown].tolist()):
            if len(self[point]) == 1:
                self._points[point] = ord(self[point])
        mapped[unknown] = self._points.take(points[unknown])
        translated = from_code_points(mapped)
        # What is still zero is a character that becomes none, or several.
        parts = []
        done = 0
        for position in unknown[mapped[unknown] == 0].tolist():
            parts += [translated[done:position], self[ord(text[position])]]
            done = position + 1
        return "".join([*parts, translated[done:]])


class Normalizer:
    """NFKC a character at a time, radicals as ideographs, and no invisible characters."""

    def __init__(self, equivalents: dict[str, str]) -> None:
        self._equivalents = equivalents
        self._table = LazyTable(self._plain, ideographs=equivalents)

    def _plain(self, character: str) -> str:
        category = unicodedata.category(character)
        if category == "Cf" or _INVISIBLE.match(character):  # Cf is for formatting
            return ""
        if category == "Cs":  # half of a surrogate pair
            return "\ufffd"
        return unicodedata.normalize("NFKC", self._equivalents.get(character, character))

    def __call__(self, text: str) -> str:
        text = self._table.translate(text)
        if not _has_marks(text):
            return text
        parts = []
        done = 0
        for start, end, composed in _accented(text):
            parts += [text[done:start], composed]
            done = end
        return "".join([*parts, text[done:]])

    def origins(self, text: str) -> list[tuple[int, int]]:
        """For each character of the normalised text, its span in `text`."""
        spans = []
        for position, character in enumerate(text):
            spans += [(position, position + 1)] * len(self._table[ord(character)])
        origins = []
        done = 0
        for start, end, composed in _accented(text.translate(self._table)):
            whole_span = (spans[start][0], spans[end - 1][1])
            origins += spans[done:start]
            origins += [whole_span] * len(composed)
            done = end
        return origins + spans[done:]
