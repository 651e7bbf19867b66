"""The text that comes out of a PDF, whose lines end where the page does."""

import re

from glyph_hf.hanzi.characters import default_segmenter

from .outlines import Block, text_outline
from .passages import FULL_PASSAGE, ends_a_sentence

_RADICAL = re.compile("[\u2e80-\u2fdf]")  # which a PDF's fonts often give for characters
_FULL_LINE = 20  # characters; a shorter line is taken to end its paragraph


def pdf_blocks(text: str) -> list[Block]:
    """Its headings and paragraphs, with the lines of a sentence joined again."""
    normalize = default_segmenter().normalize
    text = _RADICAL.sub(lambda radical: normalize(radical[0]), text)
    blocks: list[Block] = []
    sentence_goes_on = False
    for block in text_outline(text).blocks:
        is_heading = block.level > 0
        for number, line in enumerate(block.text.split("\n"), block.line):
            if sentence_goes_on and not is_heading and len(blocks[-1].text) < FULL_PASSAGE:
                blocks[-1] = _continued(blocks[-1], line)
            elif line.strip("|-: "):  # not the rule under a table's header
                blocks.append(Block(number, line, block.level))
            sentence_goes_on = bool(blocks) and not is_heading and _is_wrapped(line)
    return blocks


def _is_wrapped(line: str) -> bool:
    is_table_row = line.startswith("|")
    return len(line) >= _FULL_LINE and not is_table_row and not ends_a_sentence(line)


def _continued(block: Block, line: str) -> Block:
    is_between_english_words = block.text[-1].isascii() and line[0].isascii()
    gap = " " if is_between_english_words else ""
    return block._replace(text=block.text + gap + line)


def page_starts(text: str) -> list[int]:
    """The line that each page after the first starts in. A form feed marks it."""
    starts = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        starts += [number] * line.count("\f")
    return starts
