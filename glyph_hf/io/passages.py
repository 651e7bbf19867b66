"""Where a sentence ends, how long a passage is, and the two ways to cut a text into passages.

A document with paragraphs is packed into passages that a search shows (`packed`). One long text
that has to stay whole is scored through overlapping windows (`passage_spans`).
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .outlines import Block

# Lengths are in characters.
LONGEST_PASSAGE = 600
FULL_PASSAGE = 250  # a passage takes paragraphs until it is this long
LONGEST_WHOLE = 1000  # a text up to this long is not worth several windows
_SHORTEST_REST = FULL_PASSAGE // 3  # no more than this, at a section's end, joins the last passage
_OVERLAP = 100  # between two windows
_REACH = _OVERLAP // 2  # how far a window's edge moves to meet the end of a sentence

_SENTENCE_MARKS = "。！？!?；;"
_CLOSING_QUOTES = "」』”"
_COLONS = ("：", ":")
_ENGLISH_FULL_STOP = r"\.\s"  # without the space, it may be a decimal point
_SENTENCE_OR_LINE_END = re.compile(rf"[{_SENTENCE_MARKS}\n]+|{_ENGLISH_FULL_STOP}")
# A sentence with its closing quotes and brackets, or else as much as a passage holds.
_SENTENCE = re.compile(
    rf".{{1,{LONGEST_PASSAGE}}}?(?:[{_SENTENCE_MARKS}]+[{_CLOSING_QUOTES}）)]*|{_ENGLISH_FULL_STOP}|$)"
    rf"|.{{1,{LONGEST_PASSAGE}}}"
)
_LAST_CHARACTERS = (*_SENTENCE_MARKS, *_CLOSING_QUOTES, *_COLONS, ".")


def ends_a_sentence(line: str) -> bool:
    return line.endswith(_LAST_CHARACTERS)


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Overlapping windows on a text. They start and end with sentences where those are near."""
    if len(text) <= LONGEST_WHOLE:
        return [(0, len(text))]

    def edge_near(position: int) -> int:
        sentence_end = _SENTENCE_OR_LINE_END.search(text, position, position + _REACH)
        return sentence_end.end() if sentence_end else position

    stride = LONGEST_PASSAGE - _OVERLAP
    start_limit = len(text) - 2 * _OVERLAP  # a later window would hold little that is new
    later_starts = [edge_near(start) for start in range(stride, start_limit, stride)]
    earlier_ends = [edge_near(start + _OVERLAP) for start in later_starts]
    return list(zip([0, *later_starts], [*earlier_ends, len(text)], strict=True))


class _Piece(NamedTuple):
    """A paragraph, a line or a sentence, which no passage splits."""

    line: int
    text: str
    joiner: str  # what stands between it and the piece before
    header: str  # of the table that it is in


def _pieces(paragraph: Block) -> Iterator[_Piece]:
    if len(paragraph.text) <= LONGEST_PASSAGE:
        text = paragraph.text.lstrip("\n")
        blank_lines = len(paragraph.text) - len(text)
        yield _Piece(paragraph.line + blank_lines, text, "\n", paragraph.header)
        return
    for number, line in enumerate(paragraph.text.split("\n"), paragraph.line):
        if not line.strip():
            continue
        first, *others = [line] if len(line) <= LONGEST_PASSAGE else _SENTENCE.findall(line)
        yield _Piece(number, first, "\n", paragraph.header)
        for sentence in others:
            yield _Piece(number, sentence, "", paragraph.header)


def packed(paragraphs: Sequence[Block], page_starts: Sequence[int]) -> Iterator[Block]:
    """A section's paragraphs as passages. None runs on past a line in `page_starts`."""
    pieces = [piece for paragraph in paragraphs for piece in _pieces(paragraph)]
    if not pieces:
        return
    remaining = sum(len(piece.text) for piece in pieces)
    first = pieces[0]
    text = ""
    for piece in pieces:
        is_full = len(text) >= FULL_PASSAGE and remaining > _SHORTEST_REST
        overflows = len(text) + len(piece.text) > LONGEST_PASSAGE
        turns_page = bisect_right(page_starts, piece.line) > bisect_right(page_starts, first.line)
        if text and ((is_full and not _introduces(text, piece)) or overflows or turns_page):
            yield _passage(first, text)
            text = ""
        if text:
            text += piece.joiner + piece.text
        else:
            first = piece
            text = piece.text
        remaining -= len(piece.text)
    if text.strip():
        yield _passage(first, text)


def _introduces(text: str, piece: _Piece) -> bool:
    """A line that ends in a colon stays with what follows it, and so does a table's header."""
    return text.endswith(_COLONS) or (bool(piece.header) and text.endswith(piece.header))


def _passage(first: _Piece, text: str) -> Block:
    """One that starts inside a table gets the header, or as much of it as a passage holds."""
    header = first.header[:LONGEST_PASSAGE]
    if header and not first.header.startswith(first.text):
        text = f"{header}\n{text}"
    return Block(first.line, text.strip())
