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

# How far `distorted` goes. Each noise is a standard deviation, and a picture is 2 wide.
_ZOOM_NOISE = 0.06
_AFFINE_NOISE = 0.035
_WARP_NOISE = 0.025
_WARP_GRID = 5
_MEAN_INK = 1.15
_INK_NOISE = 0.25
_FAINTEST_INK = 0.6

# How far `degraded` goes. A grid is how many random values there are along a side.
_BLUR_WIDTH = 5  # in pixels
_MOST_BLUR = 1.4  # above 1, so that some pictures are wholly blurred
# Ink is wiped out or spilt where normal noise passes a level. Each picture raises that level.
_GAP_GRID = 5
_GAP_LEVEL = 0.7
_BLOT_GRID = 8
_BLOT_LEVEL = 1.2
_MOST_LEVEL_RISE = 2
_GRAIN_GRID = 20
_MOST_GRAIN = 0.15


def _chosen_characters(
    fonts: Sequence[FontChain], excluded: Collection[str], wanted: Collection[str]
) -> set[str]:
    if wanted:
        return set(wanted).difference(excluded)
    drawable = {character for font in fonts for character in font.han_characters}
    common = set(filter(is_common, drawable))
    return (common or drawable).difference(excluded)


class Pictures:
    """Every font's picture of each wanted character. By default those are the common ones."""

    def __init__(
        self, fonts: Sequence[FontChain], excluded: Collection[str], wanted: Collection[str] = ()
    ) -> None:
        chosen = _chosen_characters(fonts, excluded, wanted)
        by_font = [[c for c in font.han_characters if c in chosen] for font in fonts]
        self.characters = [character for characters in by_font for character in characters]
        if len(self) < 2:
            raise GlyphError("the fonts have too few characters to train on; choose another `font`")
        self._bitmaps = np.empty((len(self), SIDE, SIDE), np.uint8)
        drawn = 0
        with Progress("drawing", len(self), "glyphs") as progress:
            for font, characters in zip(fonts, by_font, strict=True):
                self._bitmaps[drawn : drawn + len(characters)] = font.draw(characters)
                drawn += len(characters)
                progress.advance(len(characters))

    def __len__(self) -> int:
        return len(self.characters)

    def pixels(self, rows: np.ndarray, device: torch.device) -> Tensor:
        """(rows, side, side), from 0 for paper to 1 for ink."""
        return torch.as_tensor(self._bitmaps[rows], device=device) / 255


def _enlarged(images: Tensor) -> Tensor:
    return functional.interpolate(images, size=SIDE, mode="bilinear")


def distorted(pixels: Tensor) -> Tensor:
    """Moved, stretched, slanted and inked a little differently, as another font would be."""
    count = len(pixels)

    def noise(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=pixels.device)

    zoom = 1 + _ZOOM_NOISE * noise(1, 1)
    affine = torch.eye(2, 3, device=pixels.device) * zoom + _AFFINE_NOISE * noise(2, 3)
    grid = functional.affine_grid(affine, [count, 1, SIDE, SIDE], align_corners=False)
    warp = _enlarged(_WARP_NOISE * noise(2, _WARP_GRID, _WARP_GRID)).permute(0, 2, 3, 1)
    moved = functional.grid_sample(pixels[:, None], grid + warp, align_corners=False)[:, 0]
    ink = (_MEAN_INK + _INK_NOISE * noise(1, 1)).clamp(min=_FAINTEST_INK)
    return (moved * ink).clamp(max=1)


def degraded(pixels: Tensor) -> Tensor:
    """Distorted, and also blurred, broken and speckled, as a scan or a video frame would be."""
    count = len(pixels)

    def smooth_noise(grid: int) -> Tensor:
        return _enlarged(torch.randn(count, 1, grid, grid, device=pixels.device))

    def up_to(most: float) -> Tensor:
        """A uniform number for each picture."""
        return most * torch.rand(count, 1, 1, 1, device=pixels.device)

    images = distorted(pixels)[:, None]
    blurred = _enlarged(functional.avg_pool2d(images, _BLUR_WIDTH))
    images = images.lerp(blurred, up_to(_MOST_BLUR).clamp(max=1))
    intact = smooth_noise(_GAP_GRID) < _GAP_LEVEL + up_to(_MOST_LEVEL_RISE)
    blots = smooth_noise(_BLOT_GRID) > _BLOT_LEVEL + up_to(_MOST_LEVEL_RISE)
    grain = up_to(_MOST_GRAIN) * smooth_noise(_GRAIN_GRID)
    return (images * intact + blots + grain).clamp(0, 1)[:, 0]
