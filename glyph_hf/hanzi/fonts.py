"""Bitmaps of characters from a chain of fonts."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTCollection, TTFont, TTLibError
from PIL import ImageFont

from glyph_hf.models.drawing import EM, SIDE, drawn
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import HAN_CHARACTER

from .characters import default_segmenter

_COLLECTION_SIGNATURE = b"ttcf"  # the first bytes of a file with several faces
_TRADITIONAL_SUFFIXES = (" TC", " TW")  # of a face's family name


def default_font() -> str:
    from noto_cjk_sans_otc import FONT_PATH

    return str(FONT_PATH)


class Font:
    """`PATH`, or `PATH#N` for one face of a collection; otherwise its traditional Chinese face."""

    def __init__(self, name: str) -> None:
        path, _, face = name.rpartition("#")
        names_a_face = face.isdecimal() and not Path(name).is_file()
        self.path = Path(path if names_a_face else name)
        if not self.path.is_file():
            raise GlyphError(f"the font {self.path} does not exist; `font` takes a font file")
        try:
            self.face = int(face) if names_a_face else self._traditional_face()
            with TTFont(self.path, fontNumber=self.face, lazy=True) as font:
                self.points = frozenset(font.getBestCmap() or ())
            self._drawable = ImageFont.truetype(self.path, EM, index=self.face)
        except (TTLibError, OSError, KeyError, AssertionError) as error:
            raise GlyphError(f"{self.path} is not a font that can be read ({error})") from None
        if not any(HAN_CHARACTER.match(chr(point)) for point in self.points):
            raise GlyphError(
                f"the font {self.path} has no Chinese characters; choose another `font`"
            )

    def _traditional_face(self) -> int:
        with self.path.open("rb") as file:
            if file.read(len(_COLLECTION_SIGNATURE)) != _COLLECTION_SIGNATURE:
                return 0
        with TTCollection(self.path, lazy=True) as collection:
            names = [font["name"].getBestFamilyName() or "" for font in collection.fonts]
        for face, name in enumerate(names):
            if name.endswith(_TRADITIONAL_SUFFIXES):
                return face
        return 0

    def __contains__(self, character: str) -> bool:
        """Some fonts map characters that they lack to an empty outline."""
        if ord(character) not in self.points:
            return False
        _, top, _, bottom = self._drawable.getbbox(character)
        return bottom > top

    def draw(self, character: str) -> np.ndarray:
        return drawn(self._drawable, character)


class FontChain:
    """A character is drawn by the first font that has it, and never as a box or a blank."""

    def __init__(self, names: Sequence[str | Path] = ()) -> None:
        self.fonts = [Font(str(name)) for name in names or [default_font()]]

    def __contains__(self, character: str) -> bool:
        return any(character in font for font in self.fonts)

    @lazy
    def han_characters(self) -> str:
        """Those that normalised text can hold, in code point order."""
        points = sorted(frozenset().union(*(font.points for font in self.fonts)))
        normalize = default_segmenter().normalize
        han = filter(HAN_CHARACTER.match, map(chr, points))
        normalized = (character for character in han if normalize(character) == character)
        return "".join(character for character in normalized if character in self)

    def draw(self, characters: Iterable[str]) -> np.ndarray:
        bitmaps = [self._font_for(character).draw(character) for character in characters]
        return np.array(bitmaps, np.uint8).reshape(-1, SIDE, SIDE)

    def _font_for(self, character: str) -> Font:
        for font in self.fonts:
            if character in font:
                return font
        raise GlyphError(f"no font has {character!r}; add one that does with `font`")

    def digest(self) -> str:
        digest = hashlib.sha256()
        for font in self.fonts:
            digest.update(font.path.read_bytes() + str(font.face).encode())
        return digest.hexdigest()
