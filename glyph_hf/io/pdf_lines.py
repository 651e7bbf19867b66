"""The lines of text on a PDF's pages, as PDFium reads them."""

import math
import re
import statistics
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.hanzi.characters import default_segmenter

_PDFIUM_LOCK = threading.Lock()  # no two threads may be in it, even with two files
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_RADICAL = re.compile("[\u2e80-\u2fdf]")  # which a PDF's fonts often give for characters
_NO_TEXT = re.compile("[\0-\x08\ufffe]")  # a glyph with no character, or a hyphen at a line's end
_SIZES_SAMPLED = 5  # in a line, which may have a few words of code in a smaller font


class PdfLine(NamedTuple):
    text: str
    size: float  # of its type, to half a point
    reach: float  # where it ends, as a share of the page's width


def pdf_pages(path: Path, pdfium: Any) -> list[list[PdfLine]]:
    """`pdfium` is the module pypdfium2."""
    with _PDFIUM_LOCK:
        document = pdfium.PdfDocument(path)
        try:
            return [_page_lines(page, pdfium.raw) for page in document]
        finally:
            document.close()


def _page_lines(page: Any, raw: Any) -> list[PdfLine]:
    lines = list(_lines(page, raw))
    page.close()
    return lines


def _lines(page: Any, raw: Any) -> Iterator[PdfLine]:
    text_page = page.get_textpage()
    # A character at a time, since the positions in a whole page's text are not PDFium's own.
    handle = text_page.raw
    points = [raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars())]
    for line in _LINE.finditer("".join(map(chr, points))):
        inked = [index for index in range(*line.span()) if not chr(points[index]).isspace()]
        sample = inked[:: math.ceil(len(inked) / _SIZES_SAMPLED)]
        size = statistics.median_low(_type_size(handle, index, raw) for index in sample)
        _, _, right, _ = text_page.get_charbox(inked[-1])
        if text := _readable(line[0]):
            yield PdfLine(text, round(2 * size) / 2, reach=right / page.get_width())


def _type_size(handle: Any, index: int, raw: Any) -> float:
    """As it is printed. Many programs set all type at one size, and scale it."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)


def _readable(line: str) -> str:
    """A rare character comes as the two halves of its UTF-16."""
    line = line.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    line = _RADICAL.sub(lambda radical: default_segmenter().normalize(radical[0]), line)
    return _NO_TEXT.sub("", line).strip()
