"""Lists of words, and dictionaries as jieba, HanLP, pkuseg, LTP and others write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.hanzi.tables import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.options import PathName

from .columns import WORD_NAME, Row, guess_separator, named_columns, split_cells
from .pairs import text_rows
from .text_files import WrongEncodingError, numbered_lines, plain_suffix

_NUMBER = r"\d+(?:\.\d+)?"
_TAG = r"[A-Za-z][A-Za-z_]{0,15}\d{0,2}"
# After a word: any run of frequencies and tags, or a tag behind a slash.
_EXTRAS = re.compile(rf"(?: (?:{_NUMBER}|{_TAG}))+$|(?<=[{HAN}])/[a-z]{{1,4}}$")
# What jieba itself reads: a frequency, a short lower-case tag, or both.
_JIEBA_EXTRAS = re.compile(rf"(?: {_NUMBER})?(?: [a-z]{{1,4}})?$")
_FULL_EXTRAS = re.compile(rf" {_NUMBER} [a-z]{{1,4}}$")
_COUNTED_WORD = re.compile(rf"\S+ \d+(?: {_TAG})?")
_ENTRY_NAME = f"{WORD_NAME}|name|名[稱称]|品名"
_LOCANTS = re.compile(r"(?:[A-Za-z0-9]'?,)+[A-Za-z0-9]'?-")  # as in 1,2-二氯乙烷


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    normalize = default_segmenter().normalize
    for number, line in numbered_lines(path, encoding):
        line = normalize(line).strip()
        separator = guess_separator([_LOCANTS.sub("", line)]) or "\t"
        try:
            cells = [" ".join(cell.split()) for cell in split_cells(line, separator)]
        except csv.Error as error:
            raise GlyphError(f"{path}, line {number}: {error}") from None
        if any(cells) and not line.startswith("# "):
            yield number, cells


def _split_extras(line: str, usual: int) -> tuple[str, str]:
    """A line's word and the rest. `usual` is how many extras most of the Chinese words have."""
    extras = _EXTRAS.search(line)
    if not extras:
        return line, ""
    chinese = HAN_CHARACTER.search(line)
    if usual:  # a dictionary, whose Latin words may have spaces in them
        surplus = 0 if chinese else max(0, len(extras[0].split()) - usual)
        start = extras.start() + sum(len(part) + 1 for part in extras[0].split()[:surplus])
        if not chinese and not re.search(rf" {_NUMBER}\b| [a-z]{{1,2}}$| eng$", line[start:]):
            return line, ""
    else:  # a plain list, which may hold hip hop, Windows 10 and 維生素 C
        found = _FULL_EXTRAS.search(line) or (chinese and _JIEBA_EXTRAS.search(line))
        start = found.start() if found else len(line)
        if chinese and re.match(rf" {_NUMBER} {_TAG}$", extras[0]):
            start = extras.start()
    return line[:start], line[start:]


def read_dictionary(path: PathName, encoding: str = "utf-8") -> dict[str, int]:
    """The first column, or the one headed `word`, normalised, and each word's frequency or 0."""
    path = Path(path)
    rows = [row for row in named_columns(path, list(_rows(path, encoding)), [WORD_NAME]) if row[1]]
    lines = [cells[0] for _, cells in rows if len(cells) == 1 and HAN_CHARACTER.search(cells[0])]
    widths = Counter(
        len(found[0].split()) if (found := _EXTRAS.search(line)) else 0 for line in lines
    )
    usual = max(sorted(widths), key=widths.__getitem__) if 2 * widths[0] < len(lines) else 0
    words: dict[str, int] = {}
    for number, cells in rows:
        word, extras = (
            _split_extras(cells[0], usual) if len(cells) == 1 else (cells[0], " ".join(cells[1:]))
        )
        if not extras.isascii() or re.search(f"[{HAN}] +[{HAN}]", word):
            raise GlyphError(f"{path}, line {number}: several words; put one on each line")
        if len(cells) == 1 and re.search(rf"[{HAN}] {_NUMBER} ", word):
            raise GlyphError(
                f"{path}, line {number}: cannot tell where the word ends; put a tab after it"
            )
        if len(word) > MAX_WORD_LENGTH:
            raise GlyphError(
                f"{path}, line {number}: a word has at most {MAX_WORD_LENGTH} characters"
            )
        count = re.search(r"(?<!\S)\d{1,12}(?!\S)", extras)
        words[word] = max(words.get(word, 0), int(count[0]) if count else 0)
    if not words:
        raise GlyphError(f"{path} has no words; put one on each line")
    return words


def read_words(path: PathName, encoding: str = "utf-8") -> list[str]:
    return list(read_dictionary(path, encoding))


def read_entries(path: Path, encoding: str = "utf-8") -> list[str]:
    """Names of any length, as written: each line, or a table's first or `word` column."""
    entries = [line.strip() for _, line in numbered_lines(path, encoding) if line.strip()]
    if plain_suffix(path) in (".csv", ".tsv", ".jsonl") or any("\t" in e for e in entries):
        entries = [cells[0] for _, cells in text_rows(path, encoding, [_ENTRY_NAME])]
    elif all(map(_COUNTED_WORD.fullmatch, entries)):  # a segmenter's dictionary
        entries = [entry.split()[0] for entry in entries]
    if not entries:
        raise GlyphError(f"{path} has no entries; put one on each line")
    return entries


def listed_words(path: PathName | None, encoding: str) -> dict[str, int]:
    """A list beside a corpus. It may be in UTF-8 whatever the corpus's `encoding` is."""
    if path is None:
        return {}
    try:
        return read_dictionary(path)
    except WrongEncodingError:
        return read_dictionary(path, encoding)
