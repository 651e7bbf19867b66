"""A PDF's headings and paragraphs, which it shows only by the size and the length of its lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from glyph_hf.models.normalization import HAN_CHARACTER

from .numbering import NUMBERED_LEVEL, with_numbered_headings
from .outlines import Block, Outline
from .passages import FULL_PASSAGE, ends_a_sentence
from .pdf_lines import PdfLine

_FULL_LINE = 20  # characters; a shorter line is taken to end its paragraph
_NEAR_THE_MARGIN = 0.75  # of a page's width
_LARGER_TYPE = 1.1  # times the size of the running text
_LEAST_SHARE_OF_ONE_SIZE = 0.5  # of the running text. OCR gives each line a size of its own.
_PROSE = re.compile(r"[，。]|[a-z]{2}[,.] [A-Za-z]")
_ENDS_LIKE_PROSE = ("。", "，", "；")


def pdf_outline(pages: Sequence[Sequence[PdfLine]]) -> Outline:
    lines = list(chain.from_iterable(pages))
    levels = _heading_levels(lines)
    blocks = [
        Block(number, line.text, level=levels.get(line.size, 0) if _may_be_heading(line) else 0)
        for number, line in enumerate(lines, 1)
    ]
    page_starts = list(accumulate(map(len, pages[:-1]), initial=1))
    wrapped = {
        number
        for first, page in zip(page_starts, pages, strict=False)
        for number in _wrapped_lines(page, first)
    }
    return Outline(_joined(with_numbered_headings(blocks), wrapped), page_starts=page_starts)


def _heading_levels(lines: Sequence[PdfLine]) -> dict[float, int]:
    """For each size above the running text's. Code and tables may outweigh that, in small type."""
    prose = [line for line in lines if _PROSE.search(line.text)] or lines
    amounts = Counter[float]()
    for line in prose:
        amounts[line.size] += len(line.text)
    if not amounts:
        return {}
    ((usual_size, amount),) = amounts.most_common(1)
    if amount < _LEAST_SHARE_OF_ONE_SIZE * amounts.total():
        return {}
    sizes = {line.size for line in lines if line.size > _LARGER_TYPE * usual_size}
    largest_first = sorted(sizes, reverse=True)
    return {size: min(level, NUMBERED_LEVEL - 1) for level, size in enumerate(largest_first, 1)}


def _may_be_heading(line: PdfLine) -> bool:
    has_word = sum(map(str.isalpha, line.text)) > 1  # not a page's number, or a formula's sign
    return has_word and not line.text.endswith(_ENDS_LIKE_PROSE)


def _wrapped_lines(page: Sequence[PdfLine], first_number: int) -> Iterable[int]:
    """The numbers of the lines that go on in the next. A line of code stops short of the margin."""
    for number, line in enumerate(page[:-1], first_number):
        is_prose = HAN_CHARACTER.search(line.text) or line.reach >= _NEAR_THE_MARGIN
        if len(line.text) >= _FULL_LINE and is_prose and not ends_a_sentence(line.text):
            yield number


def _joined(lines: Iterable[Block], wrapped: set[int]) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        goes_on = line.line - 1 in wrapped and line.level == blocks[-1].level < NUMBERED_LEVEL
        if goes_on and len(blocks[-1].text) < FULL_PASSAGE:
            blocks[-1] = _continued(blocks[-1], line.text)
        else:
            blocks.append(line)
    return blocks


def _continued(block: Block, line: str) -> Block:
    is_between_english_words = block.text[-1].isascii() and line[0].isascii()
    gap = " " if is_between_english_words else ""
    return block._replace(text=block.text + gap + line)
