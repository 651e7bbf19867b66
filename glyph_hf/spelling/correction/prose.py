"""Cuts a text into pieces to correct, and marks what is not Chinese prose."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from glyph_hf.hanzi.characters import is_common
from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS
from glyph_hf.hanzi.scripts import script_of
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

SMALL_BATCH = 600  # characters; it stays in the processor's cache
LARGE_BATCH = 2000  # it keeps a masked language model busy
_PAUSES_PER_PIECE = 2  # the symbols that a piece gains at its ends
_TELLING_LENGTH = 5000  # of a text, whose script serves until a piece shows its own
_WRAPPED_FROM = 18  # a line this long that ends in no mark may have been wrapped inside a word

_LINE = re.compile(r"[^\r\n]+")
# Up to 400 characters, that end with a line, or else a sentence, or else a clause.
_PIECE = re.compile(r".{1,400}$|.{1,400}[。！？!?]|.{1,400}[，；,;]|.{400}")
_FENCE = re.compile(r"[\ufeff \t>]*(?P<marks>`{3,}|~{3,})(?P<language>[^`~]*)")

_IN_ADDRESS = r"[^\s，。；、！？（）「」『』“”《》<>\"']"
_NUMERAL = f"[{EVERYDAY_NUMERALS}]"
_KANA = r"[\u3041-\u3096\u30a1-\u30fa]"
_VERBATIM = re.compile(
    "|".join(
        [
            r"(?<!`)(`{1,3})[^`]{1,1000}\1",  # code in Markdown
            r"<(?i:code)>.{0,1000}?</(?i:code)>",  # code in HTML
            r"<[A-Za-z][^<>]{0,1000}>",  # an HTML tag
            rf"(?<=[A-Za-z])://{_IN_ADDRESS}+",  # a URL
            rf"(?i:www)\.{_IN_ADDRESS}+",
            rf"(?<![A-Za-z])[A-Za-z]:\\{_IN_ADDRESS}+",  # a Windows path
            r"\]\([^\s)]{1,1000}\)",  # where a Markdown link leads
            rf"[{HAN}]{{1,5}}[·‧•・][{HAN}]{{1,5}}",  # a foreign name, which has no one spelling
            rf"[{HAN}]{{0,6}}{_KANA}+[{HAN}]{{0,6}}",  # Japanese
            rf"第{_NUMERAL}+|{_NUMERAL}{{2,}}",  # a number
        ]
    )
)


class Piece(NamedTuple):
    """A line, or a part of a long one."""

    text: str
    start: int  # in the text that it is from
    whole: bool  # it does not seem to start or end inside a sentence
    locked: bytes  # 1 for each character that must stay as it is
    script: str


class NumberedPiece(NamedTuple):
    text_number: int  # which of several texts it is from
    piece: Piece


class Prose:
    """Reads one document, which may come a line at a time."""

    def __init__(self, script: str, errors: str) -> None:
        self._script = script  # the last one that the document showed
        self._errors = errors
        self._open_fence = ""  # the marks that opened the current block of code

    def pieces(self, text: str) -> Iterator[Piece]:
        """The pieces of the document's next part."""
        self._script = script_of(text[:_TELLING_LENGTH]) or self._script
        for line in _LINE.finditer(text):
            fence_before = self._open_fence
            self._open_fence = _open_fence_after(line[0], fence_before)
            if not fence_before and not self._open_fence:
                yield from self._pieces_of_line(line[0], line.start())

    def _pieces_of_line(self, line: str, line_start: int) -> Iterator[Piece]:
        verbatim = bytearray(len(line))
        for match in _VERBATIM.finditer(line):
            verbatim[match.start() : match.end()] = b"\1" * len(match[0])

        for match in _PIECE.finditer(line):
            text = match[0]
            locked = verbatim[match.start() : match.end()]
            if self._errors != "ocr":
                for offset in _offsets_of_rare_characters(text):
                    locked[offset] = 1
            self._script = script_of(text) or self._script
            yield Piece(
                text=text,
                start=line_start + match.start(),
                whole=_seems_whole(text),
                locked=bytes(locked),
                script=self._script,
            )


def batches(pieces: Iterable[NumberedPiece], size: int) -> Iterator[list[NumberedPiece]]:
    """The pieces in groups, each closed once it has `size` characters."""
    batch = []
    length = 0
    for numbered in pieces:
        batch.append(numbered)
        length += len(numbered.piece.text) + _PAUSES_PER_PIECE
        if length >= size:
            yield batch
            batch = []
            length = 0
    if batch:
        yield batch


def _open_fence_after(line: str, open_fence: str) -> str:
    """The marks of the Markdown code fence that is open after a line, or "" if none is."""
    fence = _FENCE.fullmatch(line)
    if not fence:
        return open_fence
    marks = fence["marks"]
    language = fence["language"].strip()
    if open_fence:
        closes = marks.startswith(open_fence) and not language
        return "" if closes else open_fence
    # A bare row of tildes is more often an ornament than the start of code.
    opens = marks.startswith("`") or language.isalpha()
    return marks if opens else ""


def _seems_whole(text: str) -> bool:
    bare = text.strip()
    return len(bare) < _WRAPPED_FROM or not HAN_CHARACTER.match(bare[-1])


def _offsets_of_rare_characters(text: str) -> Iterator[int]:
    for character in filter(_is_rare, set(text)):
        for match in re.finditer(character, text):
            yield match.start()


@cache
def _is_rare(character: str) -> bool:
    """Nobody types such a character by accident: it is a name's, or an old or foreign form."""
    return bool(HAN_CHARACTER.match(character)) and not is_common(character)
