"""Reading other tools' vectors: word2vec text and binary, GloVe, fastText, CWE and GWE."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path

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
from glyph_hf.models.storage import CONFIG_FILE, WEIGHTS_FILE, damaged, map_tensors, read_json
from glyph_hf.support.inert_text import with_formula
from glyph_hf.support.progress import logger

from .stored import StoredModel, word_table

IMPORTED = "imported"  # stands for the architecture of another tool's vectors
WORDS_FILE = "words.json"  # of a sentence-transformers export, as people spell them
MAX_WORDS = 100_000_000
MAX_WIDTH = 16_384
_MAX_WORD_BYTES = 4096
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # as `surrogateescape` gives it
_COUNT_LINE = re.compile(r"[ \t]*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t]*")
# Only ASCII separates: U+3000 and U+00A0 are words in published files.
_SEPARATOR = re.compile(r"[ \t]+")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBERS = re.compile(rb"[-+.eE0-9 \t\r]+\n")
_UNDECODABLE = "cut inside a character"
_SNIFFED_BYTES = 1 << 19
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
Row = tuple[str, str, np.ndarray]  # where it is, the word, the vector


def read_vector_file(path: Path, encoding: str = "utf-8") -> StoredModel:
    """Memory grows with the rows that are there, whatever the count line claims."""
    refuse_archive(path)
    words: dict[str, None] = {}
    values, skipped, readable = bytearray(), Counter[str](), 0
    read_rows = _binary_rows if _is_binary(path) else _text_rows
    for place, word, vector in read_rows(path, encoding):
        if not np.isfinite(vector).all():
            raise GlyphError(f"{path}, {place}: the vector of {word!r} is not finite")
        word = "" if word == "\ufeff" else word  # a corpus's byte-order mark, taken for a word
        if not word or word in words or _BAD_BYTE.search(word):
            skipped["repeated" if word in words else _UNDECODABLE if word else "blank"] += 1
            continue
        words[word] = None
        values += vector.tobytes()
        readable += not word.isascii()
    if skipped[_UNDECODABLE] > max(readable, 1) or (skipped[_UNDECODABLE] and not words):
        raise wrong_encoding(path, encoding, f" in {skipped[_UNDECODABLE]:,} words")
    if not words:
        raise GlyphError(f"{path} holds no vectors")
    if skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.items())
        logger.warning("%s: skipped %s of its words (%s)", path.name, f"{skipped.total():,}", kinds)
    values += bytes(SPECIAL_ROWS * len(values) // len(words))
    table = np.frombuffer(values, np.float32).reshape(len(words) + SPECIAL_ROWS, -1)
    return _imported(list(words), table)


def _imported(words: list[str], table: np.ndarray) -> StoredModel:
    # These files list words by frequency and give no counts, so Zipf's law stands in.
    counts = (10 * len(words) // np.arange(1, len(words) + 1)).tolist()
    lexicon = Lexicon(Vocabulary(words, counts), text_rules("whitespace"))
    return StoredModel(lexicon, {"words.weight": table}, IMPORTED)


def read_exported_folder(folder: Path) -> StoredModel | None:
    """The words of a projector or sentence-transformers export; None for any other folder."""
    try:
        if (folder / "vectors.tsv").is_file():
            labels = (folder / "metadata.tsv").read_bytes().decode().split("\n")[:-1]
            words = list(map(with_formula, labels))
            table = np.loadtxt(folder / "vectors.tsv", np.float32, delimiter="\t", ndmin=2)
        elif (folder / "modules.json").is_file() and not (folder / CONFIG_FILE).exists():
            words = _static_embedding_words(folder)
            table = map_tensors(folder / WEIGHTS_FILE)["embedding.weight"][1:]
        else:
            return None
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from None
    if len(words) != len(table):
        raise damaged(folder, "its words and vectors differ in number")
    return _imported(words, word_table(table))


def _static_embedding_words(folder: Path) -> list[str]:
    if (folder / WORDS_FILE).is_file():
        return read_json(folder / WORDS_FILE)["words"]
    # An earlier release's export has only its tokenizer's keys, where _ marks off Latin words.
    tokenizer = read_json(folder / "tokenizer.json")
    marker = "_" if tokenizer["normalizer"]["type"] == "Sequence" else ""
    return [word.replace(marker, "") for word, _ in tokenizer["model"]["vocab"][1:]]


def _is_binary(path: Path) -> bool:
    with open_bytes(path) as file:
        start = file.read(_SNIFFED_BYTES)
    if start.startswith((_FASTTEXT_MAGIC, b"\x80")):
        raise GlyphError(
            f"{path} is a fastText or gensim model; save its vectors in word2vec format"
        )
    header, _, rest = start.partition(b"\n")
    if not (counted := _COUNT_LINE.fullmatch(header.decode("latin-1"))):
        return False
    # What follows the first word is either digits or the bytes of floats.
    vector = rest.lstrip(b"\r\n").replace(b"\t", b" ", 1).partition(b" ")[2][: 4 * int(counted[2])]
    return not _ends_in_numbers(rest, int(counted[2])) and (
        plain_suffix(path) == ".bin"
        or not _NUMBERS.match(vector.partition(b"\n")[0] + b"\n")
        or bool(_CONTROL.search(vector))
    )


def _ends_in_numbers(rows: bytes, dim: int) -> bool:
    cells = rows.lstrip(b"\r\n").partition(b"\n")[0].split()
    return len(cells) >= dim and all(_is_number(cell.decode("latin-1")) for cell in cells[-dim:])


def _check_size(path: Path, count: int, dim: int) -> None:
    if count > MAX_WORDS or not 1 <= dim <= MAX_WIDTH:
        raise GlyphError(
            f"{path}, line 1: {count:,} words of {dim:,} dimensions; the limits are "
            f"{MAX_WORDS:,} words and 1 to {MAX_WIDTH:,} dimensions"
        )


def _wrong_count(path: Path, claimed: int, found: object) -> GlyphError:
    return GlyphError(
        f"{path}, line 1: it claims {claimed:,} words and {found} follow; "
        "correct the count, or fetch the whole file"
    )


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Those that are not empty. Bytes that do not decode are escaped, for the caller to judge."""
    with open_text(path, encoding, errors="surrogateescape") as file:
        for number, line in enumerate(bounded_lines(file, path, MAX_LIST_LINE), 1):
            if number <= 2 and looks_like_utf_16(line):
                raise wrong_encoding(path, encoding, " (it holds zero bytes)")
            if (line := line.replace("\0", "").rstrip(" \t\n")) and not FENCE.match(line):
                yield number, line


def _text_rows(path: Path, encoding: str) -> Iterator[Row]:
    lines = _lines(path, encoding)
    head = list(islice(lines, 1))
    if not head:
        return
    if counted := _COUNT_LINE.fullmatch(head[0][1]):
        claimed, dim, head = int(counted[1]), int(counted[2]), []
    else:
        cells = _SEPARATOR.split(head[0][1].lstrip(" \t"))[1:]
        claimed, dim = None, len(list(takewhile(_is_number, reversed(cells))))
        if not dim:
            raise GlyphError(f"{path}, line {head[0][0]}: expected a word and its vector")
    _check_size(path, claimed or 0, dim)
    found, start = 0, ""
    for number, line in chain(head, lines):
        cells = line.replace("\t", " ").split(" ")
        if "" in cells:
            cells = [cell for cell in cells if cell]
        if len(cells) == 1 < dim and not start and claimed:  # a word with a line break in it
            start = cells[0] + "_"
            continue
        blank = len(cells) == dim and line[0] in " \t"
        word = cells[:-dim]  # GloVe's files have words with spaces in them
        try:
            if not (word or blank) or (len(word) > 1 and _is_number(word[-1])):
                raise ValueError(f"it has {len(cells) - 1}")
            with np.errstate(over="ignore"):
                vector = np.array(cells[-dim:], np.float32)
        except ValueError as error:
            raise GlyphError(
                f"{path}, line {number}: expected a word and {dim} numbers ({error})"
            ) from None
        found += 1
        yield f"line {number}", start + " ".join(word), vector
        start = ""
    if start:
        raise GlyphError(f"{path}, line {number}: expected a word and {dim} numbers (it has 0)")
    if claimed is not None and claimed != found:
        raise _wrong_count(path, claimed, f"{found:,}")


def _binary_rows(path: Path, encoding: str) -> Iterator[Row]:
    with open_bytes(path) as file:
        claimed, dim = map(int, file.readline().split())
        _check_size(path, claimed, dim)
        for number in range(1, claimed + 1):
            word = bytearray()
            while (byte := file.read(1)) not in (b" ", b"") and len(word) < _MAX_WORD_BYTES:
                word += byte
            vector = file.read(4 * dim)
            if byte != b" " or len(vector) < 4 * dim:
                raise _wrong_count(path, claimed, f"{number - 1:,} whole ones")
            spelling = word.lstrip(b"\n").decode(encoding, "surrogateescape")
            yield f"word {number}", spelling, np.frombuffer(vector, "<f4")
        if file.read(16).strip():
            raise _wrong_count(path, claimed, "more")
