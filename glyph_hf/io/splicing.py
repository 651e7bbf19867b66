"""Changing some characters of an encoded text, and no other byte.

Encoding the whole text again would not do. Big5 has two codes for some characters, and UTF-16 would
come back in this machine's byte order.
"""

import codecs
from collections.abc import Iterable
from typing import Any

from glyph_hf.models.errors import GlyphError

from .text_files import codec_name

Change = tuple[int, int, str]  # a start and an end in characters, and what goes between them
# For each codec that reads a byte-order mark: each mark, and the codec of what follows it.
_MARKED_CODECS = {
    "utf-8-sig": {codecs.BOM_UTF8: "utf-8", b"": "utf-8"},
    "utf-16": {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"},
    "utf-32": {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"},
}


def can_encode(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text


class Splicer:
    """Stands between a binary stream and its decoder, and keeps the bytes until they are used."""

    def __init__(self, stream: Any, encoding: str) -> None:
        self._stream = stream
        self._codec = codec_name(encoding)
        self._unused = bytearray()

    def read1(self, size: int) -> bytes:
        block = self._stream.read1(size)
        self._unused += block
        return block

    def changed(self, text: str, changes: Iterable[Change]) -> bytes:
        """The bytes of the next text that was decoded, with some changes that are in its order."""
        parts = [self._byte_order_mark()]
        done = 0
        for start, end, replacement in changes:
            parts.append(self._bytes_of(text[done:start]))
            self._bytes_of(text[start:end])
            parts.append(replacement.encode(self._codec))
            done = end
        return b"".join([*parts, self._bytes_of(text[done:])])

    def _byte_order_mark(self) -> bytes:
        for mark, codec in _MARKED_CODECS.get(self._codec, {}).items():
            if self._unused.startswith(mark):
                self._codec = codec
                return self._taken(len(mark))
        return b""

    def _bytes_of(self, text: str) -> bytes:
        taken = self._taken(len(text.encode(self._codec, "replace")))
        if taken.decode(self._codec, "replace") != text:
            raise GlyphError(f"{self._codec} text cannot be changed in place; save it as UTF-8")
        return taken

    def _taken(self, count: int) -> bytes:
        taken = bytes(self._unused[:count])
        del self._unused[:count]
        return taken
