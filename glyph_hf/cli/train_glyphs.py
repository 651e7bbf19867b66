"""`glyph-hf train-glyphs`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import GlyphOptions


def run(options: GlyphOptions) -> None:
    glyph_hf.train_glyphs(**as_keywords(options))
