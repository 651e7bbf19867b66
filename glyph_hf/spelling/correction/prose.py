"""Cuts a text's Chinese prose into pieces to correct."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glyph_hf.hanzi.scripts import script_of
from glyph_hf.io.markdown_prose import CODE, MarkdownProse
from glyph_hf.models.normalization import HAN_CHARACTER

from .verbatim import KANA, rare_spans, verbatim_spans

_BATCH_SIZE = 16_000  # characters
_PAUSES_PER_PIECE = 2  # the symbols that a piece gains at its ends
_TELLING_LENGTH = 5000  # of a text, whose script serves until a piece shows its own
_WRAPPED_FROM = 18  # a line this long that ends in no mark may have been wrapped inside a word
_MOST_KANA = 0.3  # for each Han character. A text with more is Japanese

_LINE = re.compile(r"[^\n]+")
# Up to 400 characters, that end with a line, or else a sentence, or else a clause.
_PIECE = re.compile(r".{1,400}$|.{1,400}[。！？!?]|.{1,400}[，；,;]|.{400}")
_FORMULA = re.compile(r"\$\$?(?![\s$])[^$]{1,500}(?<!\s)\$\$?(?!\d)")  # by Pandoc's rule
_EMPHASIS = re.compile(r"\*+|~~|_+")


class Piece(NamedTuple):
    """A line, or a part of a long one."""

    text: str  # with spaces in place of markup
    text_number: int  # which of several texts it is from
    start: int  # in that text
    whole: bool  # it does not seem to start or end inside a sentence
    locked: bytes  # 1 for each character that must stay as it is
    script: str


class Prose:
    """Reads one document, which may come a line at a time."""

    def __init__(self, script: str, errors: str, is_markdown: bool = False) -> None:
        self._script = script  # the last one that the document showed
        self._errors = errors
        self._markdown = MarkdownProse(is_markdown)

    def pieces(self, text: str, text_number: int = 0) -> Iterator[Piece]:
        """The pieces of the document's next part."""
        prose = self._markdown.of(text)
        if len(KANA.findall(prose)) > _MOST_KANA * len(HAN_CHARACTER.findall(prose)):
            return
        self._script = script_of(prose[:_TELLING_LENGTH]) or self._script
        for line in _LINE.finditer(prose):
            yield from self._pieces_of_line(line[0], text_number, line.start())

    def _pieces_of_line(self, line: str, text_number: int, line_start: int) -> Iterator[Piece]:
        line = _FORMULA.sub(lambda formula: CODE.ljust(len(formula[0])), line)
        locked = bytearray(len(line))
        spans = list(verbatim_spans(line))
        if self._errors != "ocr":
            spans += rare_spans(line)
        for start, end in spans:
            locked[start:end] = b"\1" * (end - start)

        line = _EMPHASIS.sub(lambda marks: " " * len(marks[0]), line)
        for match in _PIECE.finditer(line):
            text = match[0]
            self._script = script_of(text) or self._script
            yield Piece(
                text=text,
                text_number=text_number,
                start=line_start + match.start(),
                whole=_seems_whole(text),
                locked=bytes(locked[match.start() : match.end()]),
                script=self._script,
            )


def in_batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch = []
    length = 0
    for piece in pieces:
        batch.append(piece)
        length += len(piece.text) + _PAUSES_PER_PIECE
        if length >= _BATCH_SIZE:
            yield batch
            batch = []
            length = 0
    if batch:
        yield batch


def _seems_whole(text: str) -> bool:
    bare = text.strip()
    return len(bare) < _WRAPPED_FROM or not HAN_CHARACTER.match(bare[-1])
