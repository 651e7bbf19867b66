"""`glyph-hf index`."""

from glyph_hf.jobs.index import IndexOptions, build_index


def run(options: IndexOptions) -> None:
    build_index(options)
