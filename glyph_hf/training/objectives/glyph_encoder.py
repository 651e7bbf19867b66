"""Training the glyph encoder: to reconstruct pictures, and by default to know what they mean."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, character_counts, radicals
from glyph_hf.models.configuration_glyph import GlyphAutoencoderConfig
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder
from glyph_hf.support.linear_algebra import principal_axes, unit
from glyph_hf.training.options import GlyphOptions
from glyph_hf.training.run.dense import DenseObjective, shuffled_batch
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.stored import StoredModel

from .pictures import Pictures, distorted

RECIPE_DEFAULTS: dict[str, dict[str, Any]] = {
    "meaning": {"epochs": 4, "learning_rate": 0.003},
    "autoencoder": {"epochs": 2, "learning_rate": 0.0005},
    "appearance": {"epochs": 12, "learning_rate": 0.004},
    "paper": {"epochs": 100, "learning_rate": 0.001},
}
_PAPER_L1 = (0.002, 0.001, 0.01, 0.1, 0.1)
_PAPER_BATCH = 20
_MEANING_SIZE = 96
_FEWEST_USES_FOR_MEANING = 20
_MEANING_WEIGHT = 4.0
_RECONSTRUCTED_PER_BATCH = 12


class ReconstructionObjective(DenseObjective):
    """The paper's network: end to end with Adam, or a level at a time as the paper has it."""

    unit = "glyphs"

    def __init__(self, options: GlyphOptions, ranks: Ranks, pictures: Pictures) -> None:
        super().__init__(options, ranks)
        self._bitmaps = pictures.bitmaps
        self._paper = options.recipe == "paper"
        optimizer: torch.optim.Optimizer
        if self._paper:
            self.model = GlyphAutoencoder(GlyphAutoencoderConfig())
            optimizer = torch.optim.Adagrad(
                self.model.parameters(), options.learning_rate, initial_accumulator_value=0.1
            )
        else:
            self.model = GlyphAutoencoder(
                GlyphAutoencoderConfig(activation="elu", linear_code=True)
            )
            optimizer = torch.optim.Adam(self.model.parameters(), options.learning_rate, fused=True)
        stages = len(self.model.levels) if self._paper else 1
        self._stage_batches = options.epochs * -(-len(self._bitmaps) // _PAPER_BATCH)
        self.items = stages * options.epochs * len(self._bitmaps)
        self.start(self.model, optimizer, stages * self._stage_batches)

    def rate_share(self, progress: float) -> float:
        return 1.0 if self._paper else super().rate_share(progress)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        chosen = shuffled_batch(self._seed, len(self._bitmaps), _PAPER_BATCH, batch)
        pixels = self.tensor(self._bitmaps[chosen]) / 255
        if not self._paper:
            return (self.model(pixels).reconstruction - pixels).square().sum() / len(pixels)
        level = batch // self._stage_batches
        for index, convolution in enumerate(self.model.levels):
            convolution.requires_grad_(index == level)
            self.model.decoder_biases[index].requires_grad_(index == level)
        hidden = self.model.encode(pixels, level + 1)
        error = (self.model.decode(hidden, level + 1) - pixels).square().sum()
        return error + _PAPER_L1[level] * hidden.abs().sum()


def character_meanings(model: StoredModel) -> CharacterTable:
    """Unit vectors for the characters that the word model has seen often."""
    vocabulary = model.lexicon.vocabulary
    counts = character_counts(vocabulary.words, vocabulary.counts)
    frequent = [c for c in vocabulary.characters if counts[c] >= _FEWEST_USES_FOR_MEANING]
    if len(frequent) < 2:
        raise GlyphError(
            "`model` has no vectors for frequent characters; "
            "give a +cwe model, or use `recipe='autoencoder'`"
        )
    vectors = unit(np.array([model.vector(c) for c in frequent]))
    vectors -= vectors.mean(0)
    reduced = unit(vectors @ principal_axes(vectors, _MEANING_SIZE).T)
    return CharacterTable("".join(frequent), reduced)


class MeaningObjective(DenseObjective):
    """Predicts each picture's radical and, for frequent characters, its trained vector."""

    unit = "glyphs"
    batch_size = 96

    def __init__(
        self, options: GlyphOptions, ranks: Ranks, pictures: Pictures, meanings: CharacterTable
    ) -> None:
        super().__init__(options, ranks)
        self._bitmaps = pictures.bitmaps
        self._radicals = np.array([radicals()[c] for c in pictures.characters])
        self._meanings, self._characters = meanings, np.array(pictures.characters)
        has_meaning = np.array([c in meanings.index for c in pictures.characters])
        # Rare radicals and characters with a meaning to learn come up more often than their share.
        chances = np.bincount(self._radicals)[self._radicals] ** -0.25 * (1 + has_meaning)
        self._cumulative = chances.cumsum() / chances.sum()
        config = GlyphAutoencoderConfig(
            kernels=(6, 4, 3, 3, 3, 4),
            strides=(2, 2, 1, 1, 2, 1),
            channels=(32, 64, 96, 128, 192, 384),
            activation="relu",
            batch_norm=True,
            linear_code=True,
            radical_count=RADICAL_COUNT,
            meaning_size=meanings.values.shape[1],
        )
        self.model: Any = GlyphAutoencoder(config)
        if self.device.type != "mps":  # whose BatchNorm crashes on this layout
            self.model.to(memory_format=torch.channels_last)
        optimizer = torch.optim.AdamW(
            self.model.parameters(), options.learning_rate, weight_decay=0.05, fused=True
        )
        batches = -(-options.epochs * len(self._bitmaps) // self.batch_size)
        self.items = batches * self.batch_size
        self.start(self.model, optimizer, batches)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        chosen = np.searchsorted(self._cumulative[:-1], random.random(self.batch_size))
        with torch.autocast(self.device.type, enabled=False):
            pixels = distorted(self.tensor(self._bitmaps[chosen]) / 255)
        output = self.model(pixels, reconstruct=False)
        radical = functional.cross_entropy(
            output.radical_logits.float(), self.tensor(self._radicals[chosen])
        )
        wanted = self._meanings.of(self._characters[chosen].tolist())
        errors = (output.meaning.float() - self.tensor(wanted)).square().sum(1)
        meaning = (errors * self.tensor(wanted.any(1))).sum() / max(int(wanted.any(1).sum()), 1)
        # The decoder costs as much as the encoder, so only a few pictures go through it.
        rebuilt = self.model.decode(output.code[:_RECONSTRUCTED_PER_BATCH, :, None, None])
        picture = functional.mse_loss(rebuilt.float(), pixels[:_RECONSTRUCTED_PER_BATCH])
        return radical + _MEANING_WEIGHT * meaning + 5 * picture
