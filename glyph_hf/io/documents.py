"""A user's document, cut at its headings and paragraphs into passages of a size to search."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.extras import require

from .numbering import with_numbered_headings
from .outlines import Block, Outline, markdown_outline, text_outline
from .passages import packed
from .pdf_lines import pdf_pages
from .pdf_outline import pdf_outline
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
    context: str  # the document's title and tags, and the headings above it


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
    outline = _outline(path, encoding, skip_bad_bytes)
    title = outline.title or path.name.removesuffix(path.suffix).removesuffix(plain_suffix(path))
    tags = outline.tags
    passages = []
    for section in _sections(outline.blocks):
        headings = [line[:_LONGEST_HEADING] for line in [title, *section.headings]]
        for block in packed(section.paragraphs, outline.page_starts):
            place = {"heading": " > ".join(section.headings), "line": block.line}
            if outline.page_starts:
                place["page"] = bisect_right(outline.page_starts, block.line)
            context = "\n".join(dict.fromkeys(filter(None, [tags, *headings])))
            passages.append(Passage(block.text, place, context))
            tags = tags[:_LONGEST_HEADING]  # only the first passage has all of a very long list
    return passages


def _outline(path: Path, encoding: str, skip_bad_bytes: bool) -> Outline:
    suffix = plain_suffix(path)
    if suffix == ".pdf":
        pdfium = _required("pypdfium2")
        with _reading(path):
            return pdf_outline(pdf_pages(path, pdfium))
    if suffix in TEXT_SUFFIXES:
        outline = text_outline(_whole_text(path, encoding, skip_bad_bytes))
    elif suffix in MARKDOWN_SUFFIXES:
        outline = markdown_outline(_whole_text(path, encoding, skip_bad_bytes))
    else:
        outline = _converted(path)
    blocks = with_numbered_headings(outline.blocks, marks_chapters=suffix not in TEXT_SUFFIXES)
    return outline._replace(blocks=blocks)


def _whole_text(path: Path, encoding: str, skip_bad_bytes: bool) -> str:
    check_not_misread(path, encoding)
    text = ""
    for text in text_blocks(path, encoding, skip_bad_bytes, size=MAX_DOCUMENT + 1):
        if len(text) > MAX_DOCUMENT:
            raise GlyphError(f"{path} has over {MAX_DOCUMENT:,} characters; split it")
    return text


def _required(module: str) -> Any:
    try:
        return require(module, "documents")
    except GlyphError as error:
        raise NeedsExtraError(str(error).replace("this needs", "HTML, PDF and Word need")) from None


@cache
def _converter() -> Any:
    markitdown = _required("markitdown")
    converter = markitdown.MarkItDown(enable_builtins=False)
    converter.register_converter(markitdown.converters.HtmlConverter())
    converter.register_converter(markitdown.converters.DocxConverter())
    return converter


def _converted(path: Path) -> Outline:
    converter = _converter()
    with _reading(path):
        result = converter.convert_local(path)
    return Outline(markdown_outline(result.markdown).blocks, title=(result.title or "").strip())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each format's library has errors of its own
        cause = str(error).strip().rpartition("message: ")[2] or type(error).__name__
        raise GlyphError(f"cannot read {path} ({first_line(Exception(cause))})") from None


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
