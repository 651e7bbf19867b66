"""Texts that a program already holds: a list, a generator or a pandas column."""

import hashlib
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError

from .sources import Source
from .text_columns import EMPTY_ROWS, Document
from .text_files import BLOCK_SIZE


def is_null(value: object) -> bool:
    """None, or one of the ways that NumPy and pandas mark a missing value."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def each_text(texts: Any, name: str = "texts") -> Iterator[str | Sequence[str]]:
    """Every string or word list, with "" for a null. A whole table would give its column names."""
    if hasattr(texts, "columns") or hasattr(texts, "column_names") or isinstance(texts, Mapping):
        raise GlyphError(f"`{name}` is a whole {type(texts).__name__}; pass its column of text")
    if len(getattr(texts, "shape", ())) > 1:
        raise GlyphError(f"`{name}` is an array of shape {texts.shape}; pass its column of text")
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise GlyphError(f"`{name}` takes a list of texts, not one {type(texts).__name__}")
    for text in texts:
        if isinstance(text, str):
            yield text
        elif isinstance(text, Mapping):
            raise GlyphError(f"`{name}` holds rows, not texts; pass their column of text")
        elif is_null(text):
            yield ""
        elif isinstance(text, Iterable):
            yield list(text)
        else:
            yield text  # such as a number, which each caller treats in its own way


def memory_source(texts: Iterable[Any]) -> Source:
    """Spooled to a temporary file, since a generator can be read only once."""
    spool = tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="")  # noqa: SIM115
    digest = hashlib.sha256()
    skipped = Counter[str]()
    kinds = set()
    lengths = []
    for text in each_text(texts):
        if isinstance(text, list) and not all(isinstance(word, str) for word in text):
            raise GlyphError(f"`texts` holds {text!r:.40}, and a word is a string")
        if not isinstance(text, str | list) or not text:
            skipped[EMPTY_ROWS] += 1
            continue
        kinds.add(str if isinstance(text, str) else list)
        line = (text if isinstance(text, str) else " ".join(text)) + "\n"
        lengths.append(spool.write(line))
        digest.update(line.encode("utf-8", "surrogatepass"))
    if len(kinds) != 1:
        spool.close()
        problem = "mixes strings with word lists; pass one kind" if kinds else "holds no text"
        raise GlyphError(f"`texts` {problem}")

    def blocks() -> Iterator[str]:
        spool.seek(0)
        return iter(lambda: spool.read(BLOCK_SIZE), "")

    def documents() -> Iterator[Document]:
        spool.seek(0)
        return (Document(spool.read(length)[:-1], {}) for length in lengths)

    source = Source(
        name="texts in memory",
        texts=blocks,
        fingerprint=digest.hexdigest,
        documents=documents,
        skipped=dict(skipped),
        segmented=list in kinds,
    )
    weakref.finalize(source, spool.close)
    return source
