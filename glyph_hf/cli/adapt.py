"""`glyph-hf adapt`."""

import glyph_hf
from glyph_hf.support.options import as_keywords
from glyph_hf.training.options import AdaptOptions
from glyph_hf.vectors.records import read_record


def run(options: AdaptOptions) -> None:
    from glyph_hf.training.run.ranks import launched_rank

    glyph_hf.adapt(**as_keywords(options))
    if not launched_rank():  # only the first rank prints
        check = read_record(options.folder)["check"]
        print("nDCG@10 on {count} {on}: before {before:.3f}, after {after:.3f}".format(**check))
