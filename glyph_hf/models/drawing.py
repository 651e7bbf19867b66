"""The pictures that a glyph encoder reads: 60 pixels a side, with the ink centred."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

SIDE = 60  # of a picture, in pixels
EM = 54  # the font's size, in pixels
_INK_SIDE = 50  # about that of a printed character at `EM`
_FULL_INK = 255
_FAINTEST_INK = 64  # anything fainter does not count when a picture is cropped


def drawn(font: Any, character: str) -> np.ndarray:
    """Bytes from 0 (paper) to 255 (ink). `font` is Pillow's, of size `EM`."""
    image = Image.new("L", (SIDE, SIDE))
    left, top, right, bottom = font.getbbox(character)
    corner = ((SIDE - left - right) // 2, (SIDE - top - bottom) // 2)
    ImageDraw.Draw(image).text(corner, character, fill=_FULL_INK, font=font)
    return np.asarray(image)


def fitted(picture: Image.Image) -> np.ndarray:
    """A picture of one character, dark on light or light on dark, as `drawn` would give it."""
    ink = _ink_of(picture)
    return np.asarray(ink if ink.size == (SIDE, SIDE) else _centred(ink))


def _ink_of(picture: Image.Image) -> Image.Image:
    """How far each pixel is from the colour of the paper, which is taken from the border."""
    white = Image.new("RGBA", picture.size, "white")
    opaque = Image.alpha_composite(white, picture.convert("RGBA"))
    grey = np.asarray(opaque.convert("L"), float)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    contrast = np.abs(grey - np.median(border))
    ink = _FULL_INK * contrast / max(contrast.max(), 1)
    return Image.fromarray(ink.round().astype(np.uint8))


def _centred(ink: Image.Image) -> Image.Image:
    """The ink cropped, scaled to `_INK_SIDE` and put in the middle of a picture."""
    image = Image.new("L", (SIDE, SIDE))
    box = ink.point(lambda value: _FULL_INK if value >= _FAINTEST_INK else 0).getbbox()
    if box is None:
        return image
    cropped = ink.crop(box)
    longest_side = max(cropped.size)
    width = max(round(cropped.width * _INK_SIDE / longest_side), 1)
    height = max(round(cropped.height * _INK_SIDE / longest_side), 1)
    corner = ((SIDE - width) // 2, (SIDE - height) // 2)
    image.paste(cropped.resize((width, height), Image.Resampling.LANCZOS), corner)
    return image
