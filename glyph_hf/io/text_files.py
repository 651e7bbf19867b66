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

from glyph_hf.hanzi.characters import is_everyday
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD = 1 << 28  # characters in one JSON line or CSV field
MAX_LIST_LINE = 1 << 20  # characters in one line of a vector file
BLOCK_SIZE = 1 << 18  # how much is read at once
# Han characters, and the Cyrillic, kana and private characters that a misreading also gives.
_TELLING = re.compile(f"[{HAN}\u0400-\u04ff\u3041-\u30fa\ue000-\uf8ff]+")
_TELLING_SAMPLE = 5000
# Under .05 of real text's characters are rare, and .15 of a list of drugs. Misread, it is over .4.
_MOST_RARE_SHARE = 0.2
_FEWEST_RARE = 3  # fewer show nothing, however short the file is
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xlsx", ".xls", ".docx", ".pdf")
# Two handlers of bytes that do not decode, as they are registered with `codecs`.
_SKIP = "glyph-hf-skip"
_MARK = "glyph-hf-mark"
_BAD_BYTES = "\udcff"  # what `_MARK` puts in their place; no valid text has it
_SKIPPING_ADVICE = ". If a corpus has only a few bad bytes, pass `skip_bad_bytes=True`"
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


codecs.register_error(_SKIP, SkippedBytes.skip)
codecs.register_error(_MARK, lambda error: (_BAD_BYTES, error.end))


def plain_suffix(path: Path) -> str:
    """The suffix that names the format, behind any that names the compression."""
    if path.suffix.lower() in _OPENERS:
        path = Path(path.stem)
    return path.suffix.lower()


def refuse_archive(path: Path, advice: str = "extract its text and pass that") -> None:
    if plain_suffix(path) == ".xls":
        advice = "save it as .xlsx or CSV"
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


def codec_name(encoding: str) -> str:
    """One name for each encoding, however it was typed."""
    return codecs.lookup(checked_encoding(encoding)).name


def _codec(encoding: str) -> str:
    """The codec that reads this encoding and drops a byte-order mark."""
    return "utf-8-sig" if codec_name(encoding) == "utf-8" else encoding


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
            if isinstance(error, UnicodeDecodeError) and errors == "strict" and path.is_file():
                byte = raw.tell() - len(error.object) + error.start
                place = f" at byte {byte:,}, in line {_first_bad_line(path, encoding):,}"
            raise wrong_encoding(path, encoding, place, advice) from None


def text_blocks(
    path: Path, encoding: str, skip_bad_bytes: bool, size: int = BLOCK_SIZE
) -> Iterator[str]:
    """A plain text file, `size` characters at a time."""
    errors = _SKIP if skip_bad_bytes else "strict"
    with open_text(path, encoding, errors, _SKIPPING_ADVICE) as file:
        while block := file.read(size):
            if looks_like_utf_16(block):
                raise wrong_encoding(path, encoding, " (it holds zero bytes)")
            yield block


def _first_bad_line(path: Path, encoding: str) -> int:
    line = 1
    with open_text(path, encoding, _MARK) as file:
        while block := file.read(BLOCK_SIZE):
            good, bad, _ = block.partition(_BAD_BYTES)
            line += good.count("\n")
            if bad:
                break
    return line


def check_not_misread(path: Path, encoding: str, advice: str = "") -> None:
    """Refuse a file that decodes to rare characters, as Big5 does when it is read as GB18030.

    UTF-8 needs no such test, since text in another encoding does not decode as that.
    """
    if codec_name(encoding).startswith("utf-8") or not path.is_file():
        return
    sample = _telling_characters(path, encoding)
    rare = len(sample) - sum(map(is_everyday, sample))
    if rare >= _FEWEST_RARE and rare > _MOST_RARE_SHARE * len(sample):
        sign = f" (read so, it does not look like Chinese: {sample[:12]!r})"
        raise wrong_encoding(path, encoding, sign, advice)


def _telling_characters(path: Path, encoding: str) -> str:
    sample = ""
    with open_text(path, encoding, "ignore") as file:
        while block := file.read(BLOCK_SIZE):
            sample += "".join(_TELLING.findall(block))
            if len(sample) >= _TELLING_SAMPLE:
                break
    return sample[:_TELLING_SAMPLE]


def wrong_encoding(path: Path | str, encoding: str, place: str, advice: str = "") -> GlyphError:
    return WrongEncodingError(
        f"{path} is not {encoding} text{place}; save it as UTF-8, or name its encoding with "
        f"`encoding` (cp950 for Big5, big5hkscs for Hong Kong's, gb18030, utf-16){advice}"
    )


def bounded_lines(file: IO[str], path: Path, limit: int) -> Iterator[str]:
    """The file's lines. One of over `limit` characters is refused before all of it is read."""
    for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), 1):
        if len(line) > limit:
            raise GlyphError(f"{path}, line {number}: over {limit:,} characters; split the record")
        yield line


def numbered_lines(
    path: Path, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> Iterator[tuple[int, str]]:
    """Every line with its number, from 1, and without its ending or the zeros that pad it."""
    refuse_archive(path)
    with open_text(path, encoding, _SKIP if skip_bad_bytes else _MARK) as file:
        for number, line in enumerate(bounded_lines(file, path, MAX_RECORD), 1):
            if _BAD_BYTES in line or (number <= 2 and looks_like_utf_16(line)):
                raise wrong_encoding(path, encoding, f" at line {number}", _SKIPPING_ADVICE)
            yield number, line.removesuffix("\n").removeprefix("\ufeff").replace("\0", "")


def looks_like_utf_16(text: str) -> bool:
    """Without a byte-order mark it can pass for UTF-8, but with zero bytes and no Chinese."""
    return "\0" in text and not HAN_CHARACTER.search(text) and bool(_EVERY_OTHER_ZERO.search(text))


def available_lines(
    stream: Any, encoding: str, verbatim: bool = False, name: Path | str = "standard input"
) -> Iterator[str]:
    """Whole lines from a pipe, as many as have arrived, each with a newline.

    With `verbatim`, line ends and a UTF-8 BOM stay as they are, and the last line may have no end.
    """
    unfinished: list[str] = []
    lines_given = 0
    for text in _available_text(stream, encoding, verbatim):
        good, bad, _ = text.partition(_BAD_BYTES)
        if bad:
            line = lines_given + good.count("\n") + 1
            raise wrong_encoding(name, encoding, f" at line {line}")
        lines, newline, rest = text.rpartition("\n")
        if newline:
            yield "".join(unfinished) + lines + newline
            unfinished = []
            lines_given += lines.count("\n") + 1
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last if verbatim else last + "\n"


def _available_text(stream: Any, encoding: str, verbatim: bool) -> Iterator[str]:
    """Whatever has arrived, decoded, with `_BAD_BYTES` for what does not decode."""
    codec = checked_encoding(encoding) if verbatim else _codec(encoding)
    decoder: Any = codecs.getincrementaldecoder(codec)(_MARK)
    if not verbatim:
        decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
    has_ended = False
    while not has_ended:
        block = stream.read1(BLOCK_SIZE)
        has_ended = not block
        try:
            text = decoder.decode(block, final=has_ended)
        except UnicodeError:  # UTF-16 with no byte-order mark
            text = _BAD_BYTES
        yield text
