"""Central News Agency stories from the LDC's Chinese Gigaword (LDC2003T09), which is SGML."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .file_patterns import expand
from .text_files import numbered_lines

_DOC = re.compile(r'<DOC id="([^"]*)" type="([^"]*)"\s*>', re.IGNORECASE)
_PART = re.compile(r"<(HEADLINE|TEXT)>(.*?)</\1>", re.DOTALL)
_PARAGRAPH_TAG = re.compile(r"</?P>")


def agency_files(folder: Path) -> list[Path]:
    files = [path for path in expand([folder]) if path.name.lower().startswith("cna")]
    if not files:
        raise GlyphError(
            f"{folder} has no cna* files; give the Chinese Gigaword folder as `data_dir`"
        )
    return files


def _paragraphs(markup: str) -> str:
    """Lines are wrapped in the middle of words, so those of a paragraph are joined."""
    paragraphs = (
        html.unescape(part.replace("\n", "")).strip() for part in _PARAGRAPH_TAG.split(markup)
    )
    return "\n".join(filter(None, paragraphs))


def documents(path: Path) -> Iterator[dict[str, str]]:
    opening: re.Match[str] | None = None  # the tag of the <DOC> that is being read
    lines: list[str] = []
    for number, line in numbered_lines(path):
        tag = _DOC.match(line)
        if opening is None and tag:
            opening = tag
        elif opening and line.strip() == "</DOC>":
            yield _story(opening, "\n".join(lines))
            opening = None
            lines = []
        elif opening and not tag:
            lines.append(line)
        elif line.strip():
            raise GlyphError(
                f"{path}, line {number}: expected one <DOC> after another, as in Gigaword"
            )
    if opening:
        raise GlyphError(f"{path} ends inside {opening[1]}; copy the file again")


def _story(opening: re.Match[str], body: str) -> dict[str, str]:
    parts = {name: _paragraphs(markup) for name, markup in _PART.findall(body)}
    return {
        "id": opening[1],
        "type": opening[2],
        "headline": parts.get("HEADLINE", ""),
        "text": parts.get("TEXT", ""),
    }
