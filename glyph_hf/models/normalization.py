"""One spelling for text that differs only in how it was typed, copied or encoded."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
HAN_WORD = re.compile(f"[{HAN}]+")

VECTORIZED_FROM = 1000  # characters; NumPy is slower on a shorter text

_INVISIBLE = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_MARK = "[\u0300-\u036f\u3099\u309a]"
_MARKS = re.compile(f"{_MARK}{_MARK}*")  # `re` skips ahead quickly only if it starts so
_MOST_MARKS = 8  # composing a long run of them takes quadratic time


def _accented(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and the end of each character with combining marks, and its composed form."""
    for start, end in map(re.Match.span, _MARKS.finditer(text)):
        if start and end - start <= _MOST_MARKS:
            yield start - 1, end, unicodedata.normalize("NFC", text[start - 1 : end])


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def from_code_points(points: np.ndarray) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


class LazyTable(dict[int, str]):
    """A translation table that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule
        self._points = np.zeros(sys.maxunicode + 1, np.uint32)  # zero where not yet known

    def __missing__(self, point: int) -> str:
        self[point] = self.rule(chr(point))
        return self[point]

    def translate(self, text: str) -> str:
        """As `text.translate(self)`, which takes ten times as long on a long text."""
        if len(text) < VECTORIZED_FROM:
            return text.translate(self)
        points = code_points(text)
        mapped = self._points.take(points)
        for point in np.unique(points[mapped == 0]).tolist():
            self._points[point] = ord(self[point]) if len(self[point]) == 1 else 0
        mapped = self._points.take(points)
        plain, parts, done = from_code_points(mapped), [], 0
        for at in np.flatnonzero(mapped == 0).tolist():  # those that become none or several
            parts += [plain[done:at], self[ord(text[at])]]
            done = at + 1
        return "".join([*parts, plain[done:]])


class Normalizer:
    """NFKC a character at a time, radicals as ideographs, and no invisible characters."""

    def __init__(self, equivalents: dict[str, str]) -> None:
        self._equivalents = equivalents
        self._table = LazyTable(self._plain)

    def _plain(self, character: str) -> str:
        category = unicodedata.category(character)
        if category == "Cf" or _INVISIBLE.match(character):
            return ""
        if category == "Cs":
            return "\ufffd"
        return unicodedata.normalize("NFKC", self._equivalents.get(character, character))

    def __call__(self, text: str) -> str:
        text = self._table.translate(text)
        if not _MARKS.search(text):
            return text
        parts, done = list[str](), 0
        for start, end, composed in _accented(text):
            parts += [text[done:start], composed]
            done = end
        return "".join([*parts, text[done:]])

    def origins(self, text: str) -> list[tuple[int, int]]:
        """For each character of the normalised text, its span in `text`."""
        spans = [(i, i + 1) for i, c in enumerate(text) for _ in self._table[ord(c)]]
        origins, done = [], 0
        for start, end, composed in _accented(text.translate(self._table)):
            origins += spans[done:start] + [(spans[start][0], spans[end - 1][1])] * len(composed)
            done = end
        return origins + spans[done:]
