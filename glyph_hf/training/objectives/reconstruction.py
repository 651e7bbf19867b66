"""Training the paper's glyph autoencoder to reconstruct its pictures."""

import math

import numpy as np
import torch
from torch import Tensor

from glyph_hf.models.configuration_glyph import GlyphAutoencoderConfig
from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder
from glyph_hf.training.options import GlyphOptions
from glyph_hf.training.run.dense import DenseObjective, shuffled_batch
from glyph_hf.training.run.ranks import Ranks

from .pictures import Pictures

# These are the paper's.
_PICTURES_PER_BATCH = 20
_SPARSITY_WEIGHTS = (0.002, 0.001, 0.01, 0.1, 0.1)  # of the L1 penalty on each level's output


class _ReconstructionObjective(DenseObjective):
    unit = "glyphs"

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks)
        self._pictures = pictures
        self._batches_per_epoch = math.ceil(len(pictures) / _PICTURES_PER_BATCH)

    def _pixels(self, batch: int) -> Tensor:
        rows = shuffled_batch(self.seed, len(self._pictures), _PICTURES_PER_BATCH, batch)
        return self._pictures.pixels(rows, self.device)


class EndToEndObjective(_ReconstructionObjective):
    """All the levels at once, with Adam."""

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks, pictures)
        self.model = GlyphAutoencoder(GlyphAutoencoderConfig(activation="elu", linear_code=True))
        optimizer = torch.optim.Adam(self.model.parameters(), options.learning_rate, fused=True)
        self.items = options.epochs * len(pictures)
        self.start(self.model, optimizer, options.epochs * self._batches_per_epoch)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        pixels = self._pixels(batch)
        return (self.model(pixels).reconstruction - pixels).square().sum() / len(pixels)


class LevelByLevelObjective(_ReconstructionObjective):
    """As in the paper: each level in turn gets all the epochs, with Adagrad at a constant rate."""

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks, pictures)
        self.model = GlyphAutoencoder(GlyphAutoencoderConfig())
        optimizer = torch.optim.Adagrad(
            self.model.parameters(), options.learning_rate, initial_accumulator_value=0.1
        )
        level_count = len(self.model.levels)
        self._batches_per_level = options.epochs * self._batches_per_epoch
        self.items = level_count * options.epochs * len(pictures)
        self.start(self.model, optimizer, level_count * self._batches_per_level)

    def rate_share(self, progress: float) -> float:
        return 1.0

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        pixels = self._pixels(batch)
        trained_level = batch // self._batches_per_level
        for level, convolution in enumerate(self.model.levels):
            convolution.requires_grad_(level == trained_level)
            self.model.decoder_biases[level].requires_grad_(level == trained_level)
        depth = trained_level + 1
        hidden = self.model.encode(pixels, depth)
        error = (self.model.decode(hidden, depth) - pixels).square().sum()
        return error + _SPARSITY_WEIGHTS[trained_level] * hidden.abs().sum()
