"""A glyph encoder's processor: from characters, or from pictures of them, to `pixel_values`."""

from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageFont
from transformers import BatchFeature
from transformers.image_processing_utils import BaseImageProcessor
from transformers.image_transforms import to_pil_image

from .drawing import EM, SIDE, drawn, fitted
from .errors import GlyphError

_TRADITIONAL_FACE = 3  # in Noto Sans CJK's collection
_NOT_A_CHARACTER = "\uffff"  # so a font draws it as the box for a missing glyph


@cache
def _font(path: str | None) -> Any:
    if path is not None:
        return ImageFont.truetype(path, EM)
    try:
        from noto_cjk_sans_otc import FONT_PATH
    except ImportError:
        raise GlyphError("to draw text, pass `font`, or install noto-cjk-sans-otc") from None
    return ImageFont.truetype(str(FONT_PATH), EM, index=_TRADITIONAL_FACE)


class GlyphImageProcessor(BaseImageProcessor):
    model_input_names = ["pixel_values"]  # noqa: RUF012 - transformers' own attribute

    def __call__(self, *args: Any, **kwargs: Any) -> BatchFeature:  # type: ignore[override]
        return self.preprocess(*args, **kwargs)

    def preprocess(
        self, images: Any = None, text: Any = None, font: Any = None, return_tensors: Any = None
    ) -> BatchFeature:
        """Make a row of `pixel_values` for each character or picture.

        Args:
            images: A picture of one character, or a list of them. A string is taken as `text`.
            text: A string, or a list of strings whose characters are taken in turn.
            font: The font file to draw them with; by default Noto Sans CJK.
            return_tensors: "pt" for torch.
        """
        items = images if text is None else text
        if not isinstance(items, list | tuple):
            items = [items]
        bitmaps: list[np.ndarray] = []
        for item in items:
            if isinstance(item, str):
                bitmaps += self._bitmaps(item, font)
            else:
                bitmaps.append(fitted(to_pil_image(item)))
        pixels = np.array(bitmaps, np.float32).reshape(-1, 1, SIDE, SIDE) / 255
        return BatchFeature({"pixel_values": pixels}, tensor_type=return_tensors)

    def draw(self, text: str, font: Any = None) -> list[Image.Image]:
        """A picture of each character, black on white, as a pipeline takes them.

        Args:
            text: The characters.
            font: A font file; by default Noto Sans CJK.
        """
        return [Image.fromarray(255 - bitmap) for bitmap in self._bitmaps(text, font)]

    def _bitmaps(self, text: str, font: Any) -> list[np.ndarray]:
        face = _font(font and str(font))
        missing_glyph = drawn(face, _NOT_A_CHARACTER)
        bitmaps = [drawn(face, character) for character in text]
        for character, bitmap in zip(text, bitmaps, strict=True):
            if not character.isspace() and np.array_equal(bitmap, missing_glyph):
                raise GlyphError(f"the font has no {character!r}; pass a `font` that does")
        return bitmaps
