"""A document as headings and paragraphs, without its markup: from Markdown or from plain text."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS
from glyph_hf.models.normalization import HAN_CHARACTER

# YAML between lines of ---, or TOML between lines of +++.
FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?=(?:#.*\n)*[\w\"'-]+ *:)(?s:.*?)\n(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\n(?s:.*?)\n\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']? *$""", re.MULTILINE)
# CommonMark does not see bold type that ends in Chinese punctuation, as in **注意：**請.
_UNPARSED_BOLD = re.compile(r"\*\*(?=\S)(.{1,500}?)\*\*")
# What documentation sites add to Markdown: ::: tip, > [!NOTE], [TOC] and a heading's {#anchor}.
_SITE_MARKUP = re.compile(r"^:::+ *[\w-]*|^\[![A-Z]+\]|^\[\[?(?i:toc)\]\]?$|\{#[\w-]+\}$", re.M)
_NUMBERED_HEADING = re.compile(
    rf"第 ?[\d{EVERYDAY_NUMERALS}]+ ?([編编篇部章回節节])(?:\s.{{0,40}}|[^，。；]{{0,20}})"
)
_HTML_MARKUP = re.compile(
    r"<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)|<[/!?a-z][^<>]*>", re.DOTALL | re.IGNORECASE
)
_HASH_HEADING = re.compile(r"(#{1,6}) +(.{1,80})")
_LEVELS = {"編": 1, "编": 1, "篇": 1, "部": 1, "章": 2, "回": 2, "節": 3, "节": 3}
_DEEPEST = 100  # nested lists and quotations; the parser drops more, so that is read as text
_CODE_MARK = "\0"  # stands in for a span of code; the parser leaves none in the text


class Block(NamedTuple):
    """A heading or a paragraph."""

    line: int  # where it starts, from 1
    text: str
    level: int = 0  # a heading's, from 1; a paragraph has 0


class Outline(NamedTuple):
    title: str
    blocks: list[Block]


def text_outline(text: str) -> Outline:
    """A paragraph ends at a blank line. A short line such as 第三章 總則 is a heading."""
    blocks = []
    lines = (_plain_line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    for is_paragraph, group in groupby(lines, _is_line_of_paragraph):
        run = list(group)
        if is_paragraph:
            blocks.append(Block(run[0].line, "\n".join(line.text for line in run)))
        else:
            blocks += [heading for heading in run if heading.text]
    return Outline("", blocks)


def _is_line_of_paragraph(line: Block) -> bool:
    return bool(line.text) and not line.level


def _plain_line(number: int, line: str) -> Block:
    numbered = _NUMBERED_HEADING.fullmatch(line)
    if numbered and line[-1] not in "。，；":
        return Block(number, " ".join(line.split()), level=_LEVELS[numbered[1]])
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


_parser = cache(markdown_parser)


def markdown_outline(text: str) -> Outline:
    """Of any front matter only the title is kept."""
    title = ""
    if front_matter := FRONT_MATTER.match(text):
        if title_line := _TITLE.search(front_matter[0]):
            title = title_line[1]
        blank_lines = "\n" * front_matter[0].count("\n")  # so that line numbers hold
        text = blank_lines + text[front_matter.end() :]
    tokens = _parser().parse(text)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return Outline(title, text_outline(text).blocks)
    blocks = (block._replace(text=block.text.rstrip()) for block in _blocks(tokens))
    return Outline(title, [block for block in blocks if block.text])


def _blocks(tokens: Sequence[Any]) -> Iterator[Block]:
    """A row of a table is one block, with tabs between its cells."""
    line = 0
    cells: list[str] = []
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
            yield Block(line, "\t".join(cells))
            cells = []
        elif token.type == "fence":
            yield Block(line + 1, token.content)
        elif token.type == "code_block":
            yield Block(line, token.content)
        elif token.type == "html_block":
            yield Block(line, _html_text(token.content))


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


def _html_text(block: str) -> str:
    """With its lines where they were. `html.parser` takes quadratic time on an unclosed tag."""
    text = _HTML_MARKUP.sub(lambda markup: "\n" * markup[0].count("\n") or " ", block)
    return "\n".join(" ".join(line.split()) for line in html.unescape(text).split("\n"))
