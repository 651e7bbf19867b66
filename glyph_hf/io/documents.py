"""A user's document, cut at its headings and paragraphs into passages of a size to search."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.extras import require

from .outlines import Block, Outline, markdown_outline, text_outline
from .text_files import (
    SKIP,
    SKIPPING_ADVICE,
    check_not_misread,
    looks_like_utf_16,
    open_text,
    plain_suffix,
    wrong_encoding,
)

MAX_DOCUMENT = 50_000_000  # characters
_TEXT, _MARKDOWN = (".txt", ".text"), (".md", ".markdown", ".mdx")
_CONVERTED = (".html", ".htm", ".pdf", ".docx")
# In characters. A passage takes paragraphs until it has the first, and never passes the second.
_ENOUGH, _MOST = 250, 600
_LONGEST_HEADING = 200
_SENTENCE = re.compile(rf".{{1,{_MOST}}}?(?:[。！？!?；;]+[」』”）)]*|\.\s|$)|.{{1,{_MOST}}}")
_RADICAL = re.compile("[\u2e80-\u2fdf]")
_ENDS_A_SENTENCE = tuple("。！？!?.：:；;」』”")
_FULL_LINE = 20  # characters; a PDF's shorter line is taken to end its paragraph


class NeedsExtraError(GlyphError):
    """A kind of file that only the `documents` extra reads."""


class Passage(NamedTuple):
    text: str
    place: dict[str, Any]  # its heading and its line, and in a PDF its page
    context: str  # the document's title and the headings above it


def is_document(name: Path) -> bool:
    return plain_suffix(name) in (*_TEXT, *_MARKDOWN) or name.suffix.lower() in _CONVERTED


def read_document(
    path: Path, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> list[Passage]:
    """In a file that has to be converted, lines are those of the text that comes out."""
    suffix, page_starts = plain_suffix(path), list[int]()
    if suffix in (*_TEXT, *_MARKDOWN):
        text = _text(path, encoding, skip_bad_bytes)
        title, blocks = markdown_outline(text) if suffix in _MARKDOWN else text_outline(text)
    elif suffix == ".pdf":
        text = _converted(path)[1]
        title, blocks = _pdf_outline(text)
        lines = enumerate(text.rstrip().split("\n"), 1)
        page_starts = [number for number, line in lines for _ in range(line.count("\f"))]
    else:
        title, text = _converted(path)
        blocks = markdown_outline(text).blocks
    title = title or path.name.removesuffix(path.suffix).removesuffix(suffix)
    passages = []
    for headings, body in _sections(blocks):
        context = "\n".join(dict.fromkeys(part[:_LONGEST_HEADING] for part in [title, *headings]))
        for line, text, _ in _packed(body, page_starts):
            page = {"page": bisect_right(page_starts, line) + 1} if page_starts else {}
            place = {"heading": " > ".join(headings), "line": line, **page}
            passages.append(Passage(text, place, context))
    return passages


def _text(path: Path, encoding: str, skip_bad_bytes: bool) -> str:
    check_not_misread(path, encoding)
    with open_text(path, encoding, SKIP if skip_bad_bytes else "strict", SKIPPING_ADVICE) as file:
        text = file.read(MAX_DOCUMENT + 1)
    if looks_like_utf_16(text):
        raise wrong_encoding(path, encoding, " (it holds zero bytes)")
    if len(text) > MAX_DOCUMENT:
        raise GlyphError(f"{path} has over {MAX_DOCUMENT:,} characters; split it")
    return text


@cache
def _converter() -> Any:
    try:
        library = require("markitdown", "documents")
    except GlyphError as error:
        raise NeedsExtraError(str(error).replace("this needs", "HTML, PDF and Word need")) from None
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of fonts, a line for each use
    converter, kinds = library.MarkItDown(enable_builtins=False), library.converters
    for kind in (kinds.HtmlConverter, kinds.PdfConverter, kinds.DocxConverter):
        converter.register_converter(kind())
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


def _pdf_outline(text: str) -> Outline:
    """A PDF's lines end where its page does, and its fonts often give radicals for characters."""
    normalize = default_segmenter().normalize
    blocks, goes_on = list[Block](), False
    for block in text_outline(_RADICAL.sub(lambda found: normalize(found[0]), text)).blocks:
        for number, line in enumerate(block.text.split("\n"), block.line):
            if goes_on and not block.level and len(blocks[-1].text) < _ENOUGH:
                space = " " * (blocks[-1].text[-1] + line[0]).isascii()
                blocks[-1] = blocks[-1]._replace(text=blocks[-1].text + space + line)
            elif line.strip("|-: "):  # not the rule under a table's header
                blocks.append(Block(number, line, block.level))
            is_full = len(line) >= _FULL_LINE and not line.startswith("|")
            goes_on = (
                is_full and not (block.level or line.endswith(_ENDS_A_SENTENCE)) and bool(blocks)
            )
    return Outline("", blocks)


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """The headings above each run of paragraphs. One with nothing under it is its own text."""
    above, body = list[Block](), list[Block]()
    for block in [*blocks, Block(0, "", -1)]:
        if not block.level or len(block.text) > _LONGEST_HEADING:  # a paragraph above a rule
            body.append(block)
            continue
        is_bare = bool(above) and above[-1].level >= block.level
        if body or is_bare:
            yield [heading.text for heading in above], body or above[-1:]
        above, body = [*(heading for heading in above if heading.level < block.level), block], []


def _pieces(block: Block) -> Iterator[tuple[Block, str]]:
    """A paragraph whole, or a long one by lines and sentences; each with what goes before it."""
    if len(block.text) <= _MOST:
        text = block.text.lstrip("\n")
        yield Block(block.line + len(block.text) - len(text), text), "\n"
        return
    for number, line in enumerate(block.text.split("\n"), block.line):
        sentences = [line] if len(line) <= _MOST else _SENTENCE.findall(line)
        for at, sentence in enumerate(sentences if line.strip() else []):
            yield Block(number, sentence), "" if at else "\n"


def _packed(body: Sequence[Block], page_starts: Sequence[int]) -> Iterator[Block]:
    pieces = [piece for block in body for piece in _pieces(block)]
    left, line, text = sum(len(piece.text) for piece, _ in pieces), 0, ""
    for piece, joiner in pieces:
        # A line that introduces what follows stays with it, and a short last one with the rest.
        is_done = len(text) >= _ENOUGH and not text.endswith((":", "：")) and left > _ENOUGH // 3
        turns_page = bisect_right(page_starts, piece.line) > bisect_right(page_starts, line)
        if text and (is_done or turns_page or len(text) + len(piece.text) > _MOST):
            yield Block(line, text.strip())
            text = ""
        line, text = (line, text + joiner + piece.text) if text else (piece.line, piece.text)
        left -= len(piece.text)
    if text.strip():
        yield Block(line, text.strip())
