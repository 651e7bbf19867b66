"""`glyph-hf segment`."""

import sys
from dataclasses import dataclass
from pathlib import Path

from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.options import option

from .shared_options import ModelOptions, encoding_option

_CHARACTERS_AT_ONCE = 1 << 16  # so that a very long line takes little memory


@dataclass(kw_only=True)
class SegmentOptions(ModelOptions):
    model: str | None = option("a segmenter or word model (default: rjieba, as in training)")
    user_dict: Path | None = option("words for the segmenter, one a line", Path)
    encoding: str = encoding_option("standard input and the dictionary")


def run(options: SegmentOptions) -> None:
    from glyph_hf.io.text_files import available_lines
    from glyph_hf.io.word_lists import read_dictionary
    from glyph_hf.support.model_paths import locate
    from glyph_hf.training.corpus.cutting import chunks
    from glyph_hf.vectors.segmenters import cutting_function

    user_words = read_dictionary(options.user_dict, options.encoding) if options.user_dict else {}
    model = locate(options.model, options.revision) if options.model else None
    cut = cutting_function(model, user_words)
    inside_line = False  # a long line is cut in chunks, which need a space between them
    for lines in available_lines(sys.stdin.buffer, options.encoding):
        for chunk in chunks([lines], _CHARACTERS_AT_ONCE):
            spaced = _spaced(cut(chunk))
            if not spaced:
                continue
            if inside_line and not spaced.startswith("\n"):
                spaced = " " + spaced
            sys.stdout.buffer.write(spaced.encode())
            inside_line = not spaced.endswith("\n")
        sys.stdout.buffer.flush()


def _spaced(words: list[str]) -> str:
    """The words with one space between them, and none beside a line's end."""
    lines = " ".join(words).split("\n")
    text = "\n".join(" ".join(line.split()) for line in lines)
    return without_controls(text) if sys.stdout.isatty() else text
