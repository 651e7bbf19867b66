"""Lists of words: user dictionaries, non-compositional words, words to distil."""

import csv
import re
from pathlib import Path

from glyph_hf.hanzi.tables import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .text_files import numbered_lines

# jieba's format is a word, then perhaps a frequency, then perhaps a lower-case tag.
_EXTRAS = re.compile(r"( +\d+(\.\d+)?)?( +[a-z]{1,4})?$")


def read_words(path: Path, encoding: str = "utf-8") -> list[str]:
    """The normalised first column. Frequencies and tags are allowed and not used."""
    normalize = default_segmenter().normalize
    words: dict[str, None] = {}
    for number, line in numbered_lines(path, encoding):
        line = normalize(line).strip()
        separator = next((mark for mark in "\t;," if mark in line), "\t")
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise GlyphError(f"{path}, line {number}: {error}") from None
        cells = [" ".join(cell.split()) for cell in cells if cell.strip()]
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
