"""Central News Agency stories from the LDC's Chinese Gigaword (LDC2003T09), which is SGML."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .sources import expand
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
    opened: re.Match[str] | None = None
    lines: list[str] = []
    for number, line in numbered_lines(path):
        if opened and line.strip() == "</DOC>":
            parts = {name: _paragraphs(markup) for name, markup in _PART.findall("\n".join(lines))}
            yield {
                "id": opened[1],
                "type": opened[2],
                "headline": parts.get("HEADLINE", ""),
                "text": parts.get("TEXT", ""),
            }
            opened, lines = None, []
        elif opened and not _DOC.match(line):
            lines.append(line)
        elif line.strip() and (opened or not (opened := _DOC.match(line))):
            raise GlyphError(
                f"{path}, line {number}: expected one <DOC> after another, as in Gigaword"
            )
    if opened:
        raise GlyphError(f"{path} ends inside {opened[1]}; copy the file again")
