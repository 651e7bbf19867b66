"""A user's document, cut at its headings and paragraphs into passages of a size to search."""

import logging
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.extras import require

from .outlines import Block, markdown_outline, text_outline
from .passages import packed
from .pdf_text import page_starts, pdf_blocks
from .text_files import check_not_misread, plain_suffix, text_blocks

MAX_DOCUMENT = 50_000_000  # characters
TEXT_SUFFIXES = (".txt", ".text")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_CONVERTED_SUFFIXES = (".html", ".htm", ".pdf", ".docx")
_LONGEST_HEADING = 200  # a longer one is a paragraph that happens to stand above a rule


class NeedsExtraError(GlyphError):
    """A kind of file that only the `documents` extra reads."""


class Passage(NamedTuple):
    text: str
    place: dict[str, Any]  # its heading and its line, and in a PDF its page
    context: str  # the document's title and the headings above it


class _Content(NamedTuple):
    title: str
    blocks: list[Block]
    page_starts: Sequence[int] = ()


class _Section(NamedTuple):
    headings: list[str]  # all that are above it, the outermost first
    paragraphs: list[Block]


def is_document(name: Path) -> bool:
    is_text = plain_suffix(name) in TEXT_SUFFIXES + MARKDOWN_SUFFIXES
    return is_text or name.suffix.lower() in _CONVERTED_SUFFIXES


def read_document(
    path: Path, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> list[Passage]:
    """In a file that has to be converted, lines are those of the text that comes out."""
    content = _content(path, encoding, skip_bad_bytes)
    title = content.title or path.name.removesuffix(path.suffix).removesuffix(plain_suffix(path))
    passages = []
    for section in _sections(content.blocks):
        context_lines = (line[:_LONGEST_HEADING] for line in [title, *section.headings])
        context = "\n".join(dict.fromkeys(context_lines))
        for block in packed(section.paragraphs, content.page_starts):
            place = {"heading": " > ".join(section.headings), "line": block.line}
            if content.page_starts:
                place["page"] = bisect_right(content.page_starts, block.line) + 1
            passages.append(Passage(block.text, place, context))
    return passages


def _content(path: Path, encoding: str, skip_bad_bytes: bool) -> _Content:
    suffix = plain_suffix(path)
    if suffix in TEXT_SUFFIXES + MARKDOWN_SUFFIXES:
        text = _whole_text(path, encoding, skip_bad_bytes)
        outline = markdown_outline(text) if suffix in MARKDOWN_SUFFIXES else text_outline(text)
        return _Content(outline.title, outline.blocks)
    title, text = _converted(path)
    if suffix == ".pdf":
        return _Content("", pdf_blocks(text), page_starts(text))
    return _Content(title, markdown_outline(text).blocks)


def _whole_text(path: Path, encoding: str, skip_bad_bytes: bool) -> str:
    check_not_misread(path, encoding)
    text = ""
    for text in text_blocks(path, encoding, skip_bad_bytes, size=MAX_DOCUMENT + 1):
        if len(text) > MAX_DOCUMENT:
            raise GlyphError(f"{path} has over {MAX_DOCUMENT:,} characters; split it")
    return text


@cache
def _converter() -> Any:
    try:
        markitdown = require("markitdown", "documents")
    except GlyphError as error:
        raise NeedsExtraError(str(error).replace("this needs", "HTML, PDF and Word need")) from None
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of fonts, a line for each use
    converter = markitdown.MarkItDown(enable_builtins=False)
    converter.register_converter(markitdown.converters.HtmlConverter())
    converter.register_converter(markitdown.converters.PdfConverter())
    converter.register_converter(markitdown.converters.DocxConverter())
    return converter


def _converted(path: Path) -> tuple[str, str]:
    """Its title, if it has one, and its text."""
    converter = _converter()
    try:
        result = converter.convert_local(path)
    except Exception as error:  # it passes on the errors of each format's own library
        cause = str(error).strip().rpartition("message: ")[2] or type(error).__name__
        raise GlyphError(f"cannot read {path} ({first_line(Exception(cause))})") from None
    return (result.title or "").strip(), result.markdown


def _sections(blocks: Sequence[Block]) -> Iterator[_Section]:
    """Each run of paragraphs. A heading with nothing under it is its own paragraph."""
    above: list[Block] = []
    paragraphs: list[Block] = []
    closing_heading = Block(line=0, text="", level=-1)  # it outranks all, and so ends the last
    for block in [*blocks, closing_heading]:
        if not block.level or len(block.text) > _LONGEST_HEADING:
            paragraphs.append(block)
            continue
        headings = [heading.text for heading in above]
        if paragraphs:
            yield _Section(headings, paragraphs)
        elif above and above[-1].level >= block.level:
            yield _Section(headings, [above[-1]])
        above = [heading for heading in above if heading.level < block.level]
        above.append(block)
        paragraphs = []
