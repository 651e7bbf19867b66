"""Teaching an encoder that a character stays itself when blurred, broken or in another font."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.models.configuration_glyph import GlyphAutoencoderConfig
from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder
from glyph_hf.training.options import GlyphOptions
from glyph_hf.training.run.dense import DenseObjective, shuffled_batch
from glyph_hf.training.run.ranks import Ranks

from .pictures import Pictures, degraded

_BATCH = 256
_SCALE = 12.0


class AppearanceObjective(DenseObjective):
    """Two spoiled pictures of a character must find each other among the batch's."""

    unit = "glyphs"

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks)
        self._bitmaps = pictures.bitmaps
        self._order = np.argsort(pictures.characters, kind="stable")
        _, self._firsts, self._fonts = np.unique(
            np.array(pictures.characters)[self._order], return_index=True, return_counts=True
        )
        config = GlyphAutoencoderConfig(
            kernels=(6, 3, 3, 3, 3),
            strides=(3, 2, 1, 2, 1),
            channels=(24, 48, 64, 96, 96),
            activation="relu",
            batch_norm=True,
            linear_code=True,
        )
        self.model = GlyphAutoencoder(config)
        optimizer = torch.optim.AdamW(
            self.model.parameters(), options.learning_rate, weight_decay=0.05, fused=True
        )
        self.items = options.epochs * len(self._firsts)
        self.start(self.model, optimizer, options.epochs * -(-len(self._firsts) // _BATCH))

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        chosen = np.tile(shuffled_batch(self._seed, len(self._firsts), _BATCH, batch), 2)
        rows = self._order[self._firsts[chosen] + random.integers(self._fonts[chosen])]
        with torch.autocast(self.device.type, enabled=False):
            pixels = degraded(self.tensor(self._bitmaps[rows]) / 255)
        codes = self.model(pixels, reconstruct=False).code.float()
        first, second = functional.normalize(codes).chunk(2)
        scores, own = _SCALE * first @ second.T, torch.arange(len(first), device=self.device)
        return functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)
