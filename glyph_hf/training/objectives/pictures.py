"""The pictures that glyph encoders learn from, and the ways to spoil them."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.hanzi.characters import is_common
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.models.drawing import SIDE
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import Progress


class Pictures:
    """Every font's picture of each wanted character. By default those are the common ones."""

    def __init__(
        self, fonts: Sequence[FontChain], excluded: Collection[str], wanted: Collection[str] = ()
    ) -> None:
        drawable = {c for font in fonts for c in font.han_characters}
        chosen = set(wanted or filter(is_common, drawable)) or drawable
        chosen.difference_update(excluded)
        per_font = [[c for c in font.han_characters if c in chosen] for font in fonts]
        self.characters = [c for characters in per_font for c in characters]
        if len(self.characters) < 2:
            raise GlyphError("the fonts have too few characters to train on; choose another `font`")
        self.bitmaps = np.empty((len(self.characters), SIDE, SIDE), np.uint8)
        done = 0
        with Progress("drawing", len(self.characters), "glyphs") as progress:
            for font, characters in zip(fonts, per_font, strict=True):
                self.bitmaps[done : done + len(characters)] = font.draw(characters)
                done += len(characters)
                progress.advance(len(characters))


def distorted(pixels: Tensor) -> Tensor:
    """Moved, stretched, slanted and inked a little differently, as another font would be."""
    count = len(pixels)

    def noise(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=pixels.device)

    affine = torch.eye(2, 3, device=pixels.device) * (1 + 0.06 * noise(1, 1)) + 0.035 * noise(2, 3)
    grid = functional.affine_grid(affine, [count, 1, SIDE, SIDE], align_corners=False)
    warp = functional.interpolate(0.025 * noise(2, 5, 5), size=SIDE, mode="bilinear")
    moved = functional.grid_sample(
        pixels[:, None], grid + warp.permute(0, 2, 3, 1), align_corners=False
    )
    return (moved[:, 0] * (1.15 + 0.25 * noise(1, 1)).clamp(min=0.6)).clamp(max=1)


def degraded(pixels: Tensor) -> Tensor:
    """Also coarse, broken and speckled, as a scan or a video frame would be."""
    count, device = len(pixels), pixels.device

    def field(side: int) -> Tensor:
        noise = torch.randn(count, 1, side, side, device=device)
        return functional.interpolate(noise, size=SIDE, mode="bilinear")

    def amount() -> Tensor:
        return torch.rand(count, 1, 1, 1, device=device)

    images = distorted(pixels)[:, None]
    coarse = functional.interpolate(functional.avg_pool2d(images, 5), size=SIDE, mode="bilinear")
    images = images.lerp(coarse, (1.4 * amount()).clamp(max=1))
    images = images * (field(5) < 0.7 + 2 * amount()) + (field(8) > 1.2 + 2 * amount())
    return (images + 0.15 * amount() * field(20)).clamp(0, 1)[:, 0]
