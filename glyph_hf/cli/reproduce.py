"""`glyph-hf reproduce`."""

import glyph_hf
from glyph_hf.papers.options import ReproduceOptions
from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.options import as_keywords


def run(options: ReproduceOptions) -> None:
    folder = glyph_hf.reproduce(**as_keywords(options))
    tables = (folder / "tables.md").read_text(encoding="utf-8")
    print(without_controls(tables), end="")
