"""A document as headings and paragraphs, without its markup: from Markdown or from plain text."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS
from glyph_hf.models.normalization import HAN_CHARACTER

_FRONT_MATTER = re.compile(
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
_LEVELS = dict.fromkeys("編编篇部", 1) | dict.fromkeys("章回", 2) | dict.fromkeys("節节", 3)
_DEEPEST = 100  # nested lists and quotations; the parser drops more, so that is read as text


class Block(NamedTuple):
    line: int  # where it starts, from 1
    text: str
    level: int = 0  # a heading's, from 1


class Outline(NamedTuple):
    title: str
    blocks: list[Block]


def text_outline(text: str) -> Outline:
    """A paragraph ends at a blank line. A short line such as 第三章 總則 is a heading."""
    blocks = []
    lines = (_plain_line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    for is_body, group in groupby(lines, lambda block: bool(block.text and not block.level)):
        run = list(group)
        if is_body:
            blocks.append(Block(run[0].line, "\n".join(block.text for block in run)))
        else:
            blocks += [block for block in run if block.text]
    return Outline("", blocks)


def _plain_line(number: int, line: str) -> Block:
    if (found := _NUMBERED_HEADING.fullmatch(line)) and line[-1] not in "。，；":
        return Block(number, " ".join(line.split()), _LEVELS[found[1]])
    if found := _HASH_HEADING.fullmatch(line):
        return Block(number, found[2], len(found[1]))
    return Block(number, line)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # no target is kept
    return parser


def markdown_outline(text: str) -> Outline:
    """Of any front matter only the title is kept."""
    title = ""
    if front := _FRONT_MATTER.match(text):
        title = "".join(_TITLE.findall(front[0])[:1])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tokens = _parser().parse(text)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return Outline(title, text_outline(text).blocks)
    blocks = (block._replace(text=block.text.rstrip()) for block in _blocks(tokens))
    return Outline(title, [block for block in blocks if block.text])


def _blocks(tokens: Sequence[Any]) -> Iterator[Block]:
    line, cells = 0, list[str]()
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.type == "inline":
            text, opening = _inline_text(token.children or []), tokens[at - 1]
            if opening.type == "heading_open":
                yield Block(line, " ".join(text.split()), int(opening.tag[1]))
            elif opening.type in ("td_open", "th_open"):
                cells.append(text)
            else:
                yield Block(line, text)
        elif token.type == "tr_close":
            yield Block(line, "\t".join(cells))
            cells = []
        elif token.type in ("fence", "code_block"):
            yield Block(line + (token.type == "fence"), token.content)
        elif token.type == "html_block":
            yield Block(line, _html_text(token.content))


def _inline_text(tokens: Sequence[Any]) -> str:
    parts, code, in_address = list[str](), list[str](), False
    for token in tokens:
        if token.markup == "autolink":
            in_address = token.type == "link_open"
        elif token.type == "text" and not in_address:
            parts.append(token.content)
        elif token.type == "code_inline":  # set aside, since its asterisks are no markup
            parts.append("\0")
            code.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "html_inline" and token.content.lower().startswith("<br"):
            parts.append(" ")
        elif token.type == "image" and HAN_CHARACTER.search(token.content):
            parts.append(_inline_text(token.children or []))  # others are mostly file names
    pieces = _SITE_MARKUP.sub("", _UNPARSED_BOLD.sub(r"\1", "".join(parts))).split("\0")
    return "".join(piece + span for piece, span in zip(pieces, [*code, ""], strict=True))


def _html_text(block: str) -> str:
    """With its lines where they were. `html.parser` takes quadratic time on an unclosed tag."""
    text = _HTML_MARKUP.sub(lambda found: "\n" * found[0].count("\n") or " ", block)
    return "\n".join(" ".join(line.split()) for line in html.unescape(text).split("\n"))
