"""`glyph-hf train`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import TrainOptions


def run(options: TrainOptions) -> None:
    glyph_hf.train(**as_keywords(options))
