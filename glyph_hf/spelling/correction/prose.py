"""Cuts a text into pieces to correct, and marks what is not Chinese prose."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from glyph_hf.hanzi.characters import is_common
from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS
from glyph_hf.hanzi.scripts import script_of
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

_BATCH_SIZES = 600, 2000  # characters
_LINE = re.compile(r"[^\r\n]+")
# Up to 400 characters, that end with a line, or else a sentence, or else a clause.
_PIECE = re.compile(r".{1,400}$|.{1,400}[。！？!?]|.{1,400}[，；,;]|.{400}")
_TELLING_LENGTH = 5000  # of a text, whose script serves until a piece shows its own
_WRAPPED_FROM = 18  # a line this long that ends in no mark may have been wrapped inside a word
_FENCE = re.compile(r"[\ufeff \t>]*(`{3,}|~{3,})([^`~]*)")
_ADDRESS = r"[^\s，。；、！？（）「」『』“”《》<>\"']"
_NUMERAL = f"[{EVERYDAY_NUMERALS}]"
_VERBATIM = re.compile(
    "|".join(
        [
            r"(?<!`)(`{1,3})[^`]{1,1000}\1",
            r"<(?i:code)>.{0,1000}?</(?i:code)>|<[A-Za-z][^<>]{0,1000}>",
            rf"(?:(?<=[A-Za-z])://|(?i:www)\.|(?<![A-Za-z])[A-Za-z]:\\){_ADDRESS}+",
            r"\]\([^\s)]{1,1000}\)",  # where a Markdown link leads
            rf"[{HAN}]{{1,5}}[·‧•・][{HAN}]{{1,5}}",  # a foreign name, which has no one spelling
            rf"[{HAN}]{{0,6}}[\u3041-\u3096\u30a1-\u30fa]+[{HAN}]{{0,6}}",  # Japanese
            rf"第{_NUMERAL}+|{_NUMERAL}{{2,}}",
        ]
    )
)


class Piece(NamedTuple):
    text: str
    start: int  # in the text that it is from
    whole: bool  # it does not seem to start or end inside a sentence
    locked: bytes  # 1 for each character that must stay as it is
    script: str


class Prose:
    """Reads one document, which may come a line at a time."""

    def __init__(self, script: str, errors: str) -> None:
        self._script, self._errors = script, errors
        self._fence = ""

    def pieces(self, text: str) -> Iterator[Piece]:
        self._script = script_of(text[:_TELLING_LENGTH]) or self._script
        for line in _LINE.finditer(text):
            if not self._is_code(line[0]):
                yield from self._pieces_of(line[0], line.start())

    def _is_code(self, line: str) -> bool:
        was_open, fence = self._fence, _FENCE.fullmatch(line)
        # A bare row of tildes is more often an ornament than the start of code.
        if fence and not was_open and (fence[1][0] == "`" or fence[2].strip().isalpha()):
            self._fence = fence[1]
        elif fence and was_open and fence[1].startswith(was_open) and not fence[2].strip():
            self._fence = ""
        return bool(was_open or self._fence)

    def _pieces_of(self, line: str, start: int) -> Iterator[Piece]:
        verbatim = bytearray(len(line))
        for found in _VERBATIM.finditer(line):
            verbatim[found.start() : found.end()] = b"\1" * len(found[0])
        for found in _PIECE.finditer(line):
            text, bare = found[0], found[0].strip()
            whole = len(bare) < _WRAPPED_FROM or not HAN_CHARACTER.match(bare[-1])
            locked = verbatim[found.start() : found.end()]
            if self._errors != "ocr":
                for rare in filter(_is_rare, set(text)):
                    for at in re.finditer(rare, text):
                        locked[at.start()] = 1
            self._script = script_of(text) or self._script
            yield Piece(text, start + found.start(), whole, bytes(locked), self._script)


def batches(pieces: Iterable[tuple[int, Piece]], large: bool) -> Iterator[list[tuple[int, Piece]]]:
    """Small ones stay in the processor's cache. Large ones keep a masked language model busy."""
    batch, size = [], 0
    for numbered in pieces:
        batch.append(numbered)
        size += len(numbered[1].text) + 2
        if size >= _BATCH_SIZES[large]:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@cache
def _is_rare(character: str) -> bool:
    """Nobody types such a character by accident: it is a name's, or an old or foreign form."""
    return bool(HAN_CHARACTER.match(character)) and not is_common(character)
