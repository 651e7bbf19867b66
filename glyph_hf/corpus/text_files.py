"""Opening users' files: compression, encoding and line endings, in one place."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD = 1 << 28  # characters in one JSON line or CSV field
MAX_LIST_LINE = 1 << 20
_PIPE_BLOCK = 1 << 18
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xlsx", ".xls", ".docx", ".pdf")
SKIP = "glyph-hf-skip"
SKIPPING_ADVICE = ". If a corpus has only a few bad bytes, pass `skip_bad_bytes=True`"
BAD_BYTE = re.compile("[\udc80-\udcff]")  # as `surrogateescape` gives it
FENCE = re.compile(r"```\w*\s*$")  # around a file that was copied from Markdown
_EVERY_OTHER_ZERO = re.compile(r"\A\0[^\0]|[^\0]\0[^\0]\0")  # unlike the zeros that pad a cell


class WrongEncodingError(GlyphError):
    """A file that is not text in the encoding that it was read in."""


class SkippedBytes:
    """The codec error handler for `skip_bad_bytes=True`, which counts what it skips."""

    total = 0

    @classmethod
    def skip(cls, error: Any) -> tuple[str, int]:
        cls.total += error.end - error.start
        return " ", error.end


codecs.register_error(SKIP, SkippedBytes.skip)


def plain_suffix(path: Path) -> str:
    """The suffix that names the format, behind any that names the compression."""
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower()


def refuse_archive(path: Path, advice: str = "extract its text and pass that") -> None:
    if plain_suffix(path) in _ARCHIVES:
        raise GlyphError(f"{path} is an archive or a document, not a text file; {advice}")


def checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise GlyphError(
            f"unknown `encoding` {encoding!r}; try utf-8, cp950 (Big5), big5hkscs, "
            f"gb18030 or utf-16"
        ) from None
    return encoding


def _codec(encoding: str) -> str:
    return "utf-8-sig" if codecs.lookup(checked_encoding(encoding)).name == "utf-8" else encoding


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, decompressed."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except FileNotFoundError:
        raise GlyphError(f"{path} does not exist; check the path") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise GlyphError(f"cannot read {path} ({error}); check that it is a whole file") from None


def create_bytes(path: Path, like: Path) -> IO[bytes]:
    """A new file, compressed as the suffix of `like` says."""
    return _OPENERS.get(like.suffix.lower(), open)(path, "wb")


@contextmanager
def open_text(
    path: Path, encoding: str = "utf-8", errors: str = "strict", advice: str = ""
) -> Iterator[IO[str]]:
    """The file as text without a BOM. Any line ending reads as a newline."""
    codec = _codec(encoding)
    with open_bytes(path) as raw:
        try:
            yield io.TextIOWrapper(raw, codec, errors)
        except UnicodeError as error:
            place = ""
            if isinstance(error, UnicodeDecodeError):
                place = f" at byte {raw.tell() - len(error.object) + error.start:,}"
            raise wrong_encoding(path, encoding, place, advice) from None


def wrong_encoding(path: Path | str, encoding: str, place: str, advice: str = "") -> GlyphError:
    return WrongEncodingError(
        f"{path} is not {encoding} text{place}; save it as UTF-8, or name its encoding with "
        f"`encoding` (cp950 for Big5, big5hkscs for Hong Kong's, gb18030, utf-16){advice}"
    )


def bounded_lines(file: IO[str], path: Path, limit: int) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), 1):
        if len(line) > limit:
            raise GlyphError(f"{path}, line {number}: over {limit:,} characters; split the record")
        yield line


def numbered_lines(
    path: Path, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> Iterator[tuple[int, str]]:
    """Every line with its number, from 1, and without its ending or the zeros that pad it."""
    refuse_archive(path)
    with open_text(path, encoding, SKIP if skip_bad_bytes else "surrogateescape") as file:
        for number, line in enumerate(bounded_lines(file, path, MAX_RECORD), 1):
            if BAD_BYTE.search(line) or (number <= 2 and looks_like_utf_16(line)):
                raise wrong_encoding(path, encoding, f" at line {number}", SKIPPING_ADVICE)
            yield number, line.removesuffix("\n").removeprefix("\ufeff").replace("\0", "")


def looks_like_utf_16(text: str) -> bool:
    """Without a byte-order mark it can pass for UTF-8, but with zero bytes and no Chinese."""
    return "\0" in text and not HAN_CHARACTER.search(text) and bool(_EVERY_OTHER_ZERO.search(text))


def available_lines(stream: Any, encoding: str, verbatim: bool = False) -> Iterator[str]:
    """Whole lines from a pipe, as many as have arrived, each with a newline.

    With `verbatim`, line ends and a UTF-8 BOM stay as they are, and the last line may have no end.
    """
    codec = checked_encoding(encoding) if verbatim else _codec(encoding)
    decoder: Any = codecs.getincrementaldecoder(codec)()
    if not verbatim:
        decoder = io.IncrementalNewlineDecoder(decoder, True)
    waiting: list[str] = []
    done = 0
    while True:
        block = stream.read1(_PIPE_BLOCK)
        try:
            lines, newline, rest = decoder.decode(block, final=not block).rpartition("\n")
        except UnicodeError:
            raise wrong_encoding("standard input", encoding, f" after line {done}") from None
        if newline:
            yield "".join(waiting) + lines + newline
            waiting, done = [], done + lines.count("\n") + 1
        waiting.append(rest)
        if not block:
            break
    if last := "".join(waiting):
        yield last if verbatim else last + "\n"
