"""`glyph-hf train-segmenter`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import SegmenterOptions


def run(options: SegmenterOptions) -> None:
    glyph_hf.train_segmenter(**as_keywords(options))
