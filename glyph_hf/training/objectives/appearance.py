"""Teaching an encoder that a character stays itself when blurred, broken or in another font."""

import math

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

_CHARACTERS_PER_BATCH = 256
_INVERSE_TEMPERATURE = 12.0  # what cosines are multiplied by before the softmax
_WEIGHT_DECAY = 0.05


class AppearanceObjective(DenseObjective):
    """Two spoiled pictures of a character must find each other among the batch's."""

    unit = "glyphs"

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks)
        self._pictures = pictures
        # Sorted by character, a character's pictures stand together: one for each of its fonts.
        self._sorted_rows = np.argsort(pictures.characters, kind="stable")
        sorted_characters = np.array(pictures.characters)[self._sorted_rows]
        characters, self._first_pictures, self._font_counts = np.unique(
            sorted_characters, return_index=True, return_counts=True
        )
        self._character_count = len(characters)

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
            self.model.parameters(), options.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True
        )
        self.items = options.epochs * self._character_count
        batches_per_epoch = math.ceil(self._character_count / _CHARACTERS_PER_BATCH)
        self.start(self.model, optimizer, options.epochs * batches_per_epoch)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        characters = shuffled_batch(self.seed, self._character_count, _CHARACTERS_PER_BATCH, batch)
        each_twice = np.tile(characters, 2)
        fonts = random.integers(self._font_counts[each_twice])
        rows = self._sorted_rows[self._first_pictures[each_twice] + fonts]
        with torch.autocast(self.device.type, enabled=False):
            pixels = degraded(self._pictures.pixels(rows, self.device))

        codes = self.model(pixels, reconstruct=False).code.float()
        first, second = functional.normalize(codes).chunk(2)
        scores = _INVERSE_TEMPERATURE * first @ second.T
        partners = torch.arange(len(first), device=self.device)
        first_finds_second = functional.cross_entropy(scores, partners)
        second_finds_first = functional.cross_entropy(scores.T, partners)
        return first_finds_second + second_finds_first
