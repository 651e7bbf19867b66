"""Chinese Wikipedia's articles as plain text, from an XML dump or WikiExtractor's output."""

import html
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.extras import require

from .text_files import numbered_lines, open_bytes

HUB_ID = "wikimedia/wikipedia"
HUB_CONFIG = "20231101.zh"
_ARTICLE_NAMESPACE = "0"
_HIDDEN_RULE_FLAGS = ("H", "T", "-")
_VARIANTS = re.compile(r"-\{(.{0,500}?)\}-", re.DOTALL)
_NOT_PROSE = re.compile(
    r"\s*:?(file|image|category|文件|檔案|档案|图像|圖像|分类|分類)\s*:", re.IGNORECASE
)


def _one_variant(match: re.Match[str]) -> str:
    """`-{zh-cn:软件;zh-tw:軟體}-` shows the first spelling; a hidden rule shows nothing."""
    flags, _, body = match[1].rpartition("|")
    if flags.strip() in _HIDDEN_RULE_FLAGS:
        return ""
    first = body.split(";")[0]
    return re.sub(r"^\s*zh[a-z-]*\s*:", "", first)


def plain_text(wikitext: str) -> str:
    code = require("mwparserfromhell", "wikipedia").parse(wikitext)
    links = code.filter_wikilinks(matches=lambda link: _NOT_PROSE.match(str(link.title)))
    tags = code.filter_tags(matches=lambda tag: str(tag.tag).lower() in ("ref", "table"))
    for node in [*links, *tags]:
        if code.contains(node):  # it may have gone with a node around it
            code.remove(node)
    lines = _VARIANTS.sub(_one_variant, code.strip_code()).splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())


def extracted_pages(path: Path, encoding: str, skip_bad_bytes: bool) -> Iterator[tuple[str, str]]:
    """The id and the text of each `<doc>` element that WikiExtractor wrote."""
    page_id = ""
    lines: list[str] = []
    file_lines = (line for _, line in numbered_lines(path, encoding, skip_bad_bytes))
    for line in chain(file_lines, ["</doc>"]):  # in case the last element is not closed
        if opening := re.match(r'<doc id="([^"]*)"', line):
            page_id = opening[1]
        elif line.strip() != "</doc>":
            lines.append(line)
        elif text := html.unescape("\n".join(lines)).strip():
            yield page_id, text
            lines = []


def articles(path: Path) -> Iterator[dict[str, str]]:
    """Pages of the main namespace that are not redirects."""
    for page in _pages(path):
        is_redirect = page.find("{*}redirect") is not None
        if page.findtext("{*}ns") == _ARTICLE_NAMESPACE and not is_redirect:
            yield {
                "id": page.findtext("{*}id", ""),
                "title": page.findtext("{*}title", ""),
                "text": plain_text(page.findtext("{*}revision/{*}text") or ""),
            }


def _pages(path: Path) -> Iterator[ElementTree.Element]:
    """A dump's `<page>` elements, with only one in memory at a time."""
    with open_bytes(path) as file:
        try:
            events = ElementTree.iterparse(file, ("start", "end"))
            _, root = next(events)
            if not root.tag.endswith("mediawiki"):
                raise GlyphError(
                    f"{path} is not a MediaWiki dump; use zhwiki-*-pages-articles.xml.bz2"
                )
            for event, element in events:
                if event == "end" and element.tag.rpartition("}")[2] == "page":
                    yield element
                    root.clear()
        except ElementTree.ParseError as error:
            raise GlyphError(
                f"{path} is not a whole XML dump ({error}); download it again"
            ) from None
