"""Reading other tools' vectors: word2vec text and binary, GloVe, fastText, CWE and GWE."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from glyph_hf.corpus.text_files import numbered_lines, open_bytes, plain_suffix
from glyph_hf.hanzi.tables import text_rules
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import SPECIAL_ROWS, Lexicon, Vocabulary

from .stored import StoredModel

IMPORTED = "imported"  # stands for the architecture of another tool's vectors
MAX_WORDS = 100_000_000
MAX_WIDTH = 16_384
_MAX_WORD_BYTES = 4096
_COUNT_LINE = re.compile(r"[ \t]*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t]*")
# Only ASCII separates: U+3000 and U+00A0 are words in published files.
_SEPARATOR = re.compile(r"[ \t]+")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
Row = tuple[str, str, np.ndarray]  # where it is, the word, the vector


def read_vector_file(path: Path, encoding: str = "utf-8") -> StoredModel:
    """Memory grows with the rows that are there, whatever the count line claims."""
    places: dict[str, str] = {}
    values = bytearray()
    for place, word, vector in (
        _binary_rows(path, encoding) if _is_binary(path) else _text_rows(path, encoding)
    ):
        if word in places:
            raise GlyphError(
                f"{path}, {place}: {word!r} is also at {places[word]}; remove one of them"
            )
        if not np.isfinite(vector).all():
            raise GlyphError(f"{path}, {place}: the vector of {word!r} is not finite")
        places[word] = place
        values += vector.tobytes()
    if not places:
        raise GlyphError(f"{path} holds no vectors")
    values += bytes(SPECIAL_ROWS * len(values) // len(places))
    table = np.frombuffer(values, np.float32).reshape(len(places) + SPECIAL_ROWS, -1)
    # These files list words by frequency and give no counts, so Zipf's law stands in.
    counts = (10 * len(places) // np.arange(1, len(places) + 1)).tolist()
    lexicon = Lexicon(Vocabulary(list(places), counts, offsets=[]), text_rules("whitespace"))
    return StoredModel(lexicon, {"words.weight": table}, IMPORTED)


def _is_binary(path: Path) -> bool:
    with open_bytes(path) as file:
        start = file.read(4096)
    if start.startswith((_FASTTEXT_MAGIC, b"\x80")):
        raise GlyphError(
            f"{path} is a fastText or gensim model; save its vectors in word2vec format"
        )
    header, _, rest = start.partition(b"\n")
    counted = _COUNT_LINE.fullmatch(header.decode("latin-1"))
    return bool(
        counted and (_CONTROL.search(rest) or (plain_suffix(path) == ".bin" and not _is_text(rest)))
    )


def _is_text(rows: bytes) -> bool:
    return bool(re.match(rb"[^ \t]*[-+.eE0-9 \t]{2,}(\r?\n|$)", rows))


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


def _text_rows(path: Path, encoding: str) -> Iterator[Row]:
    lines = (
        (n, line.strip(" \t")) for n, line in numbered_lines(path, encoding) if line.strip(" \t")
    )
    head = list(islice(lines, 1))
    if not head:
        return
    if counted := _COUNT_LINE.fullmatch(head[0][1]):
        claimed, dim, head = int(counted[1]), int(counted[2]), []
    else:
        cells = _SEPARATOR.split(head[0][1])[1:]
        claimed, dim = (
            None,
            next((i for i, c in enumerate(reversed(cells)) if not _is_number(c)), len(cells)),
        )
        if not dim:
            raise GlyphError(f"{path}, line {head[0][0]}: expected a word and its vector")
    _check_size(path, claimed or 0, dim)
    found = 0
    for number, line in chain(head, lines):
        cells = line.replace("\t", " ").split(" ")
        if "" in cells:
            cells = [cell for cell in cells if cell]
        word = cells[:-dim]  # GloVe's files have words with spaces in them
        try:
            if not word or (len(word) > 1 and _is_number(word[-1])):
                raise ValueError(f"it has {len(cells) - 1}")
            with np.errstate(over="ignore"):
                vector = np.array(cells[-dim:], np.float32)
        except ValueError as error:
            raise GlyphError(
                f"{path}, line {number}: expected a word and {dim} numbers ({error})"
            ) from None
        found += 1
        yield f"line {number}", " ".join(word), vector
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
            try:
                yield (
                    f"word {number}",
                    word.lstrip(b"\n").decode(encoding),
                    np.frombuffer(vector, "<f4"),
                )
            except UnicodeDecodeError:
                raise GlyphError(
                    f"{path}, word {number}: {bytes(word)!r} is not {encoding} text; it may be cut "
                    "in the middle of a character"
                ) from None
        if file.read(16).strip():
            raise _wrong_count(path, claimed, "more")
