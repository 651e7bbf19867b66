"""A document as headings and paragraphs, without its markup: from Markdown or from plain text."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from glyph_hf.models.normalization import HAN_CHARACTER

from .front_matter import read_front_matter

# CommonMark does not see bold type that ends in Chinese punctuation, as in **注意：**請.
_UNPARSED_BOLD = re.compile(r"\*\*(?=\S)(.{1,500}?)\*\*")
_NO_MARKUP = r"[^\\`*_~\[<&\n]"
_PLAIN_LINE = re.compile(rf"(?:{_NO_MARKUP}++|\*\*(?=\S){_NO_MARKUP}{{1,500}}\*\*(?!\*))*+")
# What documentation sites add to Markdown: ::: tip, > [!NOTE], [TOC] and a heading's {#anchor}.
_SITE_MARKUP = re.compile(r"^:::+ *[\w-]*|^\[![A-Z]+\]|^\[\[?(?i:toc)\]\]?$|\{#[\w-]+\}$", re.M)
_HTML_UNSEEN = re.compile(
    r"<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)", re.DOTALL | re.IGNORECASE
)
_HTML_TAG = re.compile(r"<[/!?a-z][^<>]*>", re.IGNORECASE)
_HTML_TABLE = re.compile(r"(<table\b.*?(?:</table>|$))", re.DOTALL | re.IGNORECASE)
_HTML_ROW_END = re.compile(r"</tr>", re.IGNORECASE)
_HTML_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)
_HASH_HEADING = re.compile(r"(#{1,6}) +(.{1,80})")
_DEEPEST = 100  # nested lists and quotations; the parser drops more, so that is read as text
_CODE_MARK = "\0"  # stands in for a span of code; the parser leaves none in the text


class Block(NamedTuple):
    """A heading, a paragraph, a code sample or a row of a table."""

    line: int  # where it starts, from 1
    text: str
    level: int = 0  # a heading's, from 1; any other has 0
    is_code: bool = False
    header: str = ""  # for a row, its table's first row


class Outline(NamedTuple):
    blocks: list[Block]
    title: str = ""
    tags: str = ""
    page_starts: Sequence[int] = ()  # in a PDF, the first line of each page


def text_outline(text: str) -> Outline:
    """A paragraph ends at a blank line. A short line that starts with # is a heading."""
    blocks = []
    lines = (_plain_line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    for is_paragraph, group in groupby(lines, _is_line_of_paragraph):
        run = list(group)
        if is_paragraph:
            blocks.append(Block(run[0].line, "\n".join(line.text for line in run)))
        else:
            blocks += [heading for heading in run if heading.text]
    return Outline(blocks)


def _is_line_of_paragraph(line: Block) -> bool:
    return bool(line.text) and not line.level


def _plain_line(number: int, line: str) -> Block:
    if hashed := _HASH_HEADING.fullmatch(line):
        hashes, text = hashed.groups()
        return Block(number, text, level=len(hashes))
    return Block(number, line)


def markdown_parser() -> Any:
    """A new one, which the caller may add rules to."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # no target is kept
    return parser


@cache
def _parser() -> Any:
    parser = markdown_parser()
    parser.core.ruler.at("inline", _parse_inlines)
    return parser


def _parse_inlines(state: Any) -> None:
    """Most lines have no markup but bold type, and parsing them would be most of the work."""
    from markdown_it.token import Token

    for token in state.tokens:
        if token.type != "inline":
            continue
        if _PLAIN_LINE.fullmatch(token.content):
            token.children = [Token("text", tag="", nesting=0, content=token.content)]
        else:
            token.children = []
            state.md.inline.parse(token.content, state.md, state.env, token.children)


def markdown_outline(text: str) -> Outline:
    title, tags, body = read_front_matter(text)
    tokens = _parser().parse(body)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return Outline(text_outline(body).blocks, title, tags)
    blocks = (block._replace(text=block.text.rstrip()) for block in _blocks(tokens))
    return Outline([block for block in blocks if block.text], title, tags)


def _blocks(tokens: Sequence[Any]) -> Iterator[Block]:
    """A row of a table is one block, with tabs between its cells."""
    line = 0
    cells: list[str] = []
    rows: list[Block] = []
    for position, token in enumerate(tokens):
        if token.map:
            line = token.map[0] + 1
        if token.type == "inline":
            text = _inline_text(token.children or [])
            opening = tokens[position - 1]
            if opening.type == "heading_open":
                yield Block(line, " ".join(text.split()), level=int(opening.tag.removeprefix("h")))
            elif opening.type in ("td_open", "th_open"):
                cells.append(text)
            else:
                yield Block(line, text)
        elif token.type == "tr_close":
            rows.append(Block(line, "\t".join(cells)))
            cells = []
        elif token.type == "table_close":
            yield from _under_their_header(rows)
            rows = []
        elif token.type == "fence":
            yield Block(line + 1, token.content, is_code=True)
        elif token.type == "code_block":
            yield Block(line, token.content, is_code=True)
        elif token.type == "html_block":
            yield from _html_blocks(line, token.content)


def _under_their_header(rows: list[Block]) -> list[Block]:
    """That is the first row with any text, since a table from Word starts with an empty one."""
    header = next((row.text.rstrip() for row in rows if row.text.strip()), "")
    return [row._replace(header=header) for row in rows]


def _inline_text(tokens: Sequence[Any]) -> str:
    parts: list[str] = []
    code_spans: list[str] = []  # set aside, since their asterisks are no markup
    in_address = False
    for token in tokens:
        if token.markup == "autolink":
            in_address = token.type == "link_open"
        elif token.type == "text" and not in_address:
            parts.append(token.content)
        elif token.type == "code_inline":
            parts.append(_CODE_MARK)
            code_spans.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "html_inline" and token.content.lower().startswith("<br"):
            parts.append(" ")
        elif token.type == "image" and HAN_CHARACTER.search(token.content):
            parts.append(_inline_text(token.children or []))  # others are mostly file names
    text = _UNPARSED_BOLD.sub(r"\1", "".join(parts))
    around_code = _SITE_MARKUP.sub("", text).split(_CODE_MARK)
    return "".join(prose + code for prose, code in zip(around_code, [*code_spans, ""], strict=True))


def _html_blocks(line: int, markup: str) -> Iterator[Block]:
    for number, part in enumerate(_HTML_TABLE.split(_HTML_UNSEEN.sub(_line_breaks, markup))):
        is_table = number % 2
        if is_table:
            yield from _under_their_header(list(_html_rows(line, part)))
        else:
            yield Block(line, _html_text(part))
        line += part.count("\n")


def _html_rows(line: int, table: str) -> Iterator[Block]:
    for row in _HTML_ROW_END.split(table):
        cells = [" ".join(_html_text(cell).split()) for cell in _HTML_CELL_END.split(row)]
        text = _html_text(row)
        blank_lines = len(text) - len(text.lstrip("\n"))
        yield Block(line + blank_lines, "\t".join(cells))
        line += row.count("\n")


def _html_text(markup: str) -> str:
    """With its lines where they were. `html.parser` takes quadratic time on an unclosed tag."""
    text = html.unescape(_HTML_TAG.sub(_line_breaks, markup))
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _line_breaks(markup: re.Match[str]) -> str:
    return "\n" * markup[0].count("\n") or " "
