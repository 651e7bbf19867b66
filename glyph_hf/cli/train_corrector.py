"""`glyph-hf train-corrector`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import CorrectorOptions


def run(options: CorrectorOptions) -> None:
    glyph_hf.train_corrector(**as_keywords(options))
