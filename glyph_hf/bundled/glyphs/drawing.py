"""The pictures that a glyph encoder reads: 60 pixels a side, with the ink centred."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

SIDE, EM = 60, 54
_INK_SIDE = 50  # about that of a printed character at `EM`
_FAINTEST_INK = 64


def drawn(font: Any, character: str) -> np.ndarray:
    """Bytes from 0 (paper) to 255 (ink). `font` is Pillow's, of size `EM`."""
    image = Image.new("L", (SIDE, SIDE))
    left, top, right, bottom = font.getbbox(character)
    corner = ((SIDE - left - right) // 2, (SIDE - top - bottom) // 2)
    ImageDraw.Draw(image).text(corner, character, fill=255, font=font)
    return np.asarray(image)


def fitted(picture: Image.Image) -> np.ndarray:
    """A picture of one character, dark on light or light on dark, as `drawn` would give it."""
    white = Image.new("RGBA", picture.size, "white")
    grey = np.asarray(Image.alpha_composite(white, picture.convert("RGBA")).convert("L"), float)
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    ink = np.abs(grey - paper)
    ink = Image.fromarray((255 * ink / max(ink.max(), 1)).round().astype(np.uint8))
    if picture.size == (SIDE, SIDE):
        return np.asarray(ink)
    image = Image.new("L", (SIDE, SIDE))
    if box := ink.point(lambda value: 255 * (value >= _FAINTEST_INK)).getbbox():
        ink = ink.crop(box)
        width, height = (max(round(side * _INK_SIDE / max(ink.size)), 1) for side in ink.size)
        corner = (SIDE - width) // 2, (SIDE - height) // 2
        image.paste(ink.resize((width, height), Image.Resampling.LANCZOS), corner)
    return np.asarray(image)
