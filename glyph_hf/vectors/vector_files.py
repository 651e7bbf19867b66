"""Reading other tools' vectors: word2vec text and binary, GloVe, fastText, CWE and GWE."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.text_files import (
    FENCE,
    MAX_LIST_LINE,
    bounded_lines,
    looks_like_utf_16,
    open_bytes,
    open_text,
    plain_suffix,
    refuse_archive,
    wrong_encoding,
)
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import SPECIAL_ROWS, Lexicon, Vocabulary
from glyph_hf.support.progress import logger

from .stored import StoredModel

IMPORTED = "imported"  # stands for the architecture of another tool's vectors
MAX_WORDS = 100_000_000
MAX_WIDTH = 16_384
_MAX_WORD_BYTES = 4096
_FLOAT_BYTES = 4
_RAREST_COUNT = 10  # what the last word of a file is taken to have
_BYTE_ORDER_MARK = "\ufeff"
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # as `surrogateescape` gives it
_UNDECODABLE = "cut inside a character"
_COUNT_LINE = re.compile(r"[ \t]*(?P<words>[0-9]{1,30})[ \t]+(?P<dim>[0-9]{1,30})[ \t]*")

# For telling a binary file from a text one.
_SNIFFED_BYTES = 1 << 19
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBERS = re.compile(rb"[-+.eE0-9 \t\r]+")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_PICKLE_MAGIC = b"\x80"  # gensim pickles its models


class _Entry(NamedTuple):
    place: str  # in the file, for a message
    word: str
    vector: np.ndarray


def read_vector_file(path: Path, encoding: str = "utf-8") -> StoredModel:
    """Memory grows with the rows that are there, whatever the count line claims."""
    refuse_archive(path)
    read_entries = _binary_entries if _is_binary(path) else _text_entries
    words: dict[str, None] = {}  # an ordered set
    values = bytearray()
    skipped = Counter[str]()
    for place, word, vector in read_entries(path, encoding):
        if not np.isfinite(vector).all():
            raise GlyphError(f"{path}, {place}: the vector of {word!r} is not finite")
        if word in ("", _BYTE_ORDER_MARK):  # the other tool took a corpus's mark for a word
            skipped["blank"] += 1
        elif word in words:
            skipped["repeated"] += 1
        elif _BAD_BYTE.search(word):
            skipped[_UNDECODABLE] += 1
        else:
            words[word] = None
            values += vector.tobytes()
    _check_words(path, encoding, list(words), skipped)
    row_bytes = len(values) // len(words)
    values += bytes(SPECIAL_ROWS * row_bytes)  # here, so that the table need not be copied
    table = np.frombuffer(values, np.float32).reshape(len(words) + SPECIAL_ROWS, -1)
    return imported_model(list(words), table)


def imported_model(words: list[str], table: np.ndarray) -> StoredModel:
    """A model of words alone. `table` ends with the special rows."""
    # These files list words by frequency and give no counts, so Zipf's law stands in.
    ranks = np.arange(1, len(words) + 1)
    counts = (_RAREST_COUNT * len(words) // ranks).tolist()
    lexicon = Lexicon(Vocabulary(words, counts), text_rules("whitespace"))
    return StoredModel(lexicon, {"words.weight": table}, IMPORTED)


def _check_words(path: Path, encoding: str, words: list[str], skipped: Counter[str]) -> None:
    """If few words do not decode, the other tool cut them short. If many, the encoding is wrong."""
    undecodable = skipped[_UNDECODABLE]
    if undecodable:
        decoded = sum(not word.isascii() for word in words)
        if not words or undecodable > max(decoded, 1):
            raise wrong_encoding(path, encoding, f" in {undecodable:,} words")
    if not words:
        raise GlyphError(f"{path} holds no vectors")
    if skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.items())
        logger.warning("%s: skipped %s of its words (%s)", path.name, f"{skipped.total():,}", kinds)


def _is_binary(path: Path) -> bool:
    with open_bytes(path) as file:
        start = file.read(_SNIFFED_BYTES)
    if start.startswith((_FASTTEXT_MAGIC, _PICKLE_MAGIC)):
        raise GlyphError(
            f"{path} is a fastText or gensim model; save its vectors in word2vec format"
        )
    first_line, _, body = start.partition(b"\n")
    count_line = _COUNT_LINE.fullmatch(first_line.decode("latin-1"))
    if not count_line:
        return False
    dim = int(count_line["dim"])
    body = body.lstrip(b"\r\n")
    if _first_line_ends_in_numbers(body, dim):
        return False
    if plain_suffix(path) == ".bin":
        return True
    # What follows the first word is either digits or the bytes of floats.
    _, _, after_word = body.replace(b"\t", b" ", 1).partition(b" ")
    vector = after_word[: _FLOAT_BYTES * dim]
    looks_like_digits = _NUMBERS.fullmatch(vector.partition(b"\n")[0])
    return not looks_like_digits or _CONTROL_BYTE.search(vector) is not None


def _first_line_ends_in_numbers(body: bytes, dim: int) -> bool:
    cells = body.partition(b"\n")[0].split()
    return len(cells) >= dim and all(_is_number(cell.decode("latin-1")) for cell in cells[-dim:])


def _check_size(path: Path, count: int, dim: int) -> None:
    if count > MAX_WORDS or not 1 <= dim <= MAX_WIDTH:
        raise GlyphError(
            f"{path}, line 1: {count:,} words of {dim:,} dimensions; the limits are "
            f"{MAX_WORDS:,} words and 1 to {MAX_WIDTH:,} dimensions"
        )


def _wrong_count(path: Path, claimed: int, actual: object) -> GlyphError:
    return GlyphError(
        f"{path}, line 1: it claims {claimed:,} words and {actual} follow; "
        "correct the count, or fetch the whole file"
    )


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, numbered. Bytes that do not decode are escaped."""
    with open_text(path, encoding, errors="surrogateescape") as file:
        for number, raw_line in enumerate(bounded_lines(file, path, MAX_LIST_LINE), 1):
            if number <= 2 and looks_like_utf_16(raw_line):
                raise wrong_encoding(path, encoding, " (it holds zero bytes)")
            line = raw_line.replace("\0", "").rstrip(" \t\n")
            if line and not FENCE.match(line):
                yield number, line


def _cells(line: str) -> list[str]:
    """Only ASCII separates them: U+3000 and U+00A0 are words in published files."""
    cells = line.replace("\t", " ").split(" ")
    return [cell for cell in cells if cell] if "" in cells else cells


def _text_entries(path: Path, encoding: str) -> Iterator[_Entry]:
    lines = _lines(path, encoding)
    first = next(lines, None)
    if first is None:
        return
    number, line = first
    if count_line := _COUNT_LINE.fullmatch(line):
        claimed = int(count_line["words"])
        dim = int(count_line["dim"])
    else:  # GloVe's files have no count line
        claimed = None
        dim = len(list(takewhile(_is_number, reversed(_cells(line)[1:]))))
        if not dim:
            raise GlyphError(f"{path}, line {number}: expected a word and its vector")
        lines = chain([first], lines)
    _check_size(path, claimed or 0, dim)

    count = 0
    word_start = ""  # of a word that has a line break in it
    for number, line in lines:
        cells = _cells(line)
        if len(cells) == 1 and dim > 1 and claimed and not word_start:
            word_start = cells[0] + "_"
            continue
        try:
            word, vector = _word_and_vector(cells, dim, is_indented=line[0] in " \t")
        except ValueError as error:
            raise _bad_line(path, number, dim, error) from None
        yield _Entry(f"line {number}", word_start + word, vector)
        count += 1
        word_start = ""
    if word_start:
        raise _bad_line(path, number, dim, "it has 0")
    if claimed is not None and claimed != count:
        raise _wrong_count(path, claimed, f"{count:,}")


def _word_and_vector(cells: list[str], dim: int, is_indented: bool) -> tuple[str, np.ndarray]:
    """Raises ValueError if the cells are not a word and `dim` numbers."""
    word_parts = cells[:-dim]  # GloVe's files have words with spaces in them
    is_blank_word = is_indented and len(cells) == dim
    too_few = not word_parts and not is_blank_word
    too_many = len(word_parts) > 1 and _is_number(word_parts[-1])
    if too_few or too_many:
        raise ValueError(f"it has {len(cells) - 1}")
    with np.errstate(over="ignore"):
        return " ".join(word_parts), np.array(cells[-dim:], np.float32)


def _bad_line(path: Path, number: int, dim: int, problem: object) -> GlyphError:
    return GlyphError(f"{path}, line {number}: expected a word and {dim} numbers ({problem})")


def _binary_entries(path: Path, encoding: str) -> Iterator[_Entry]:
    with open_bytes(path) as file:
        claimed, dim = map(int, file.readline().split())
        _check_size(path, claimed, dim)
        vector_bytes = _FLOAT_BYTES * dim
        for number in range(1, claimed + 1):
            word = bytearray()
            byte = file.read(1)
            while byte not in (b" ", b"") and len(word) < _MAX_WORD_BYTES:
                word += byte
                byte = file.read(1)
            vector = file.read(vector_bytes)
            if byte != b" " or len(vector) < vector_bytes:
                raise _wrong_count(path, claimed, f"{number - 1:,} whole ones")
            spelling = word.lstrip(b"\n").decode(encoding, "surrogateescape")
            yield _Entry(f"word {number}", spelling, np.frombuffer(vector, "<f4"))
        if file.read(16).strip():  # more than a final line break or two
            raise _wrong_count(path, claimed, "more")
