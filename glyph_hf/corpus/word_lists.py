"""Lists of words: user dictionaries, non-compositional words, words to distil."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.hanzi.tables import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .columns import WORD_NAME, Row, guess_separator, named_columns, split_cells
from .text_files import numbered_lines

# jieba's format is a word, then perhaps a frequency, then perhaps a lower-case tag.
_EXTRAS = re.compile(r"( +\d+(\.\d+)?)?( +[a-z]{1,4})?$")


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    normalize = default_segmenter().normalize
    for number, line in numbered_lines(path, encoding):
        line = normalize(line).strip()
        separator = guess_separator([line]) or "\t"
        try:
            cells = split_cells(line, separator)
        except csv.Error as error:
            raise GlyphError(f"{path}, line {number}: {error}") from None
        cells = [" ".join(cell.split()) for cell in cells]
        if any(cells) and not line.startswith("# "):
            yield number, cells


def read_words(path: Path, encoding: str = "utf-8") -> list[str]:
    """The first column, or the one headed `word`, normalised. Frequencies and tags are not used."""
    words: dict[str, None] = {}
    for number, cells in named_columns(path, list(_rows(path, encoding)), [WORD_NAME]):
        if not cells:
            continue
        if not all(cell.isascii() for cell in cells[1:]):
            raise GlyphError(f"{path}, line {number}: several words; put one on each line")
        word = _EXTRAS.sub("", cells[0]) if len(cells) == 1 else cells[0]
        if len(word) > MAX_WORD_LENGTH:
            raise GlyphError(
                f"{path}, line {number}: a word has at most {MAX_WORD_LENGTH} characters"
            )
        words[word] = None
    if not words:
        raise GlyphError(f"{path} has no words; put one on each line")
    return list(words)
