"""A Markdown text's prose, with every character where it was.

The parser says which lines hold a paragraph, but not where the paragraph's text stands in them. So
its inline rules are wrapped in ones that note what they read.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from glyph_hf.models.normalization import HAN, HAN_CHARACTER

from .front_matter import FRONT_MATTER
from .outlines import markdown_parser

CODE = "c"  # one letter stands for a span of code, a picture or an address

# Each of these is replaced by as many characters, where the parser would change a text's length.
_SAME_LENGTH = {"\r\n": " \n", "\r": "\n", "\0": " ", "\ufeff": " ", "\\|": "  "}
_ORNAMENT = re.compile(r"^~{5,} *$", re.MULTILINE)  # in plain text, this opens no fence
_SIGNS_OF_MARKDOWN = {"fence", "heading_open", "bullet_list_open", "blockquote_open", "table_open"}
_INDENTED_PROSE = re.compile(rf"^[ \t\u3000]*[{HAN}“‘「『（《].*", re.MULTILINE)
_RAW_HTML = re.compile(r"\s*<(?:!--|(?i:pre|script|style|textarea)\b)")
_CODE_TAG = re.compile(r"<(/?)(?:code|pre|kbd|samp|tt|script|style)\b", re.IGNORECASE)
# Some inline rules take time in proportion to all that follows, so they are given parts.
_INLINE_PART = re.compile(r"(?s:.{1,20000}\Z|.{1,20000}\n|.{1,20000}。|.{20000})")

_Rule = Callable[[Any, bool], bool]


class MarkdownProse:
    """Reads one document, which may come a few lines at a time.

    Plain text goes through the same parser, since people put code and links in it too. There, an
    indented line of Chinese is a paragraph, until the text shows that it is Markdown.
    """

    def __init__(self, is_markdown: bool = False) -> None:
        self._is_markdown = is_markdown
        self._open_lines = ""  # those that the next part must be read after
        self._environment: dict[str, Any] = {}  # the parser keeps the links' definitions there

    def of(self, text: str) -> str:
        """The next part, with spaces for its markup and code, and a line for each table cell."""
        for old, new in _SAME_LENGTH.items():
            text = text.replace(old, new)
        if not self._open_lines and (front_matter := FRONT_MATTER.match(text)):
            text = "\n" * front_matter.end() + text[front_matter.end() :]
        if not self._is_markdown:
            text = _ORNAMENT.sub(lambda ornament: " " * len(ornament[0]), text)

        source = self._open_lines + text
        lines = source.split("\n")
        tokens = _block_parser().parse(source, self._environment)
        self._is_markdown |= any(token.type in _SIGNS_OF_MARKDOWN for token in tokens)
        self._open_lines = _open_lines(lines, tokens)

        parts = []
        written_to = 0
        for start, content in self._contents(source, lines, tokens):
            parts.append("\n" * (start - written_to))
            parts += map(self._inline_prose, _INLINE_PART.findall(content))
            written_to = start + len(content)
        prose = "".join(parts).ljust(len(source), "\n")
        return prose[len(source) - len(text) :]

    def _contents(
        self, source: str, lines: list[str], tokens: Sequence[Any]
    ) -> Iterator[tuple[int, str]]:
        """Where each paragraph, heading or cell that has Chinese starts, and its inline source."""
        line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        end = 0
        for token in tokens:
            content = self._inline_source(token)
            if not HAN_CHARACTER.search(content):
                continue
            start = max(end, line_starts[token.map[0]])
            end = start
            parts = []
            for line in filter(None, map(str.strip, content.split("\n"))):
                position = source.find(line, end, line_starts[token.map[1]])
                if position >= 0:  # an admonition's title may be of the parser's making
                    between = source[end:position]  # such as a quotation's next >
                    parts.append(("\n" if "\n" in between else "").ljust(len(between)) + line)
                    end = position + len(line)
            yield start, "".join(parts)

    def _inline_source(self, token: Any) -> str:
        if token.type == "inline":
            return token.content
        if token.type == "html_block" and not _RAW_HTML.match(token.content):
            return token.content
        if token.type == "code_block" and not self._is_markdown:
            return "\n".join(_INDENTED_PROSE.findall(token.content))
        return ""

    def _inline_prose(self, content: str) -> str:
        reading = _InlineReading(content)
        parser = _inline_parser()
        parser.inline.parse(content, parser, self._environment | {"reading": reading}, [])
        return "".join(reading.prose)


def _open_lines(lines: list[str], tokens: Sequence[Any]) -> str:
    """The first line of each block that may go on, and the last line. They restore the parser."""
    last = len(lines) - 1 if lines[-1] else max(len(lines) - 2, 0)
    last_filled = next((number for number in range(last, -1, -1) if lines[number].strip()), last)
    kept = {last_filled, last}
    for token in tokens:
        is_list = token.type.endswith("list_open")  # its last item says all that it would
        if token.map and token.map[0] <= last_filled < token.map[1] and not is_list:
            kept.add(token.map[0])
            if token.type == "table_open":
                kept.add(token.map[0] + 1)
    return "".join(lines[number] + "\n" for number in sorted(kept))


class _InlineReading:
    """What the inline rules have read of some source, as the characters of its prose."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.prose = [" "] * len(source)
        self._in_code_tag = False

    def text(self, start: int, end: int) -> None:
        if not self._in_code_tag:
            self.prose[start:end] = self.source[start:end]

    def code(self, start: int, end: int) -> None:
        self.prose[start:end] = CODE.ljust(end - start)

    def link(self, start: int, end: int) -> None:
        """Where a link's text is also its label, an edit would break the link."""
        link = self.source[start:end]
        if link.endswith("][]") or (link.endswith("]") and "][" not in link):
            self.code(start, end)

    def tag(self, start: int, end: int) -> None:
        if code_tag := _CODE_TAG.match(self.source, start):
            self._in_code_tag = not code_tag[1]
            self.code(start, end)
        elif self.source[start + 1 : start + 3].lower() in ("br", "/t", "/p", "/l", "/h", "/d"):
            self.prose[start] = "\n"  # a break, or the end of a cell, an item or the like


def _noting(rule: _Rule, note: Callable[[_InlineReading, int, int], None]) -> _Rule:
    def noting_rule(state: Any, silent: bool) -> bool:
        start = state.pos
        has_read = rule(state, silent)
        reading = state.env["reading"]
        if has_read and not silent and state.src is reading.source:  # and not a picture's text
            note(reading, start, min(state.pos, state.posMax))
        return has_read

    return noting_rule


def _any_character(state: Any, silent: bool) -> bool:
    state.pos += 1
    return True


@cache
def _block_parser() -> Any:
    from mdit_py_plugins.admon import admon_plugin

    return markdown_parser().use(admon_plugin).disable(["inline", "text_join"])


@cache
def _inline_parser() -> Any:
    from markdown_it import rules_inline

    # An underscore may be part of a file's name, and a line's end must stay.
    parser = markdown_parser().disable(["emphasis", "strikethrough", "newline"])
    rules = parser.inline.ruler
    rules.at("text", _noting(rules_inline.text, _InlineReading.text))
    rules.at("escape", _noting(rules_inline.escape, _InlineReading.text))
    rules.at("backticks", _noting(rules_inline.backtick, _InlineReading.code))
    rules.at("link", _noting(rules_inline.link, _InlineReading.link))
    rules.at("image", _noting(rules_inline.image, _InlineReading.code))
    rules.at("autolink", _noting(rules_inline.autolink, _InlineReading.code))
    rules.at("html_inline", _noting(rules_inline.html_inline, _InlineReading.tag))
    rules.push("any_character", _noting(_any_character, _InlineReading.text))
    return parser
