"""Queries, from the command line or from standard input."""

import sys
from collections.abc import Iterator, Sequence


def each_query(typed: Sequence[str], encoding: str, keep_blanks: bool = False) -> Iterator[str]:
    """Those on the command line, or else standard input's lines, each answered as it comes."""
    from glyph_hf.io.sources import lines_of
    from glyph_hf.io.text_files import available_lines

    if typed:
        yield from typed
        return
    for line in lines_of(available_lines(sys.stdin.buffer, encoding)):
        if line.strip() or keep_blanks:
            yield line.strip()
            sys.stdout.flush()
