"""`glyph-hf distill`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import DistillOptions


def run(options: DistillOptions) -> None:
    glyph_hf.distill(**as_keywords(options))
