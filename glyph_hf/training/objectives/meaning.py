"""Teaching a glyph encoder what a picture means: its radical, and its character's vector."""

import math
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
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.stored import StoredModel

from .pictures import Pictures, distorted

_MEANING_SIZE = 96  # the principal axes of the characters' vectors that are predicted
_FEWEST_USES_FOR_MEANING = 20
_PICTURES_PER_BATCH = 96
# The decoder costs as much as the encoder, so only a few pictures go through it.
_RECONSTRUCTED_PER_BATCH = 12
_WEIGHT_DECAY = 0.05
# What each loss counts for, beside the radical's.
_MEANING_WEIGHT = 4.0
_RECONSTRUCTION_WEIGHT = 5
# Rare radicals, and characters with a meaning to learn, come up more often than their share.
_RADICAL_SIZE_POWER = -0.25
_MEANING_BOOST = 2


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
    vectors = unit(np.array([model.vector(character) for character in frequent]))
    vectors -= vectors.mean(0)
    reduced = unit(vectors @ principal_axes(vectors, _MEANING_SIZE).T)
    return CharacterTable("".join(frequent), reduced)


def _cumulative_chances(picture_radicals: np.ndarray, has_meaning: np.ndarray) -> np.ndarray:
    radical_sizes = np.bincount(picture_radicals)[picture_radicals]
    chances = radical_sizes**_RADICAL_SIZE_POWER * np.where(has_meaning, _MEANING_BOOST, 1)
    return chances.cumsum() / chances.sum()


class MeaningObjective(DenseObjective):
    """Predicts each picture's radical and, for frequent characters, its trained vector."""

    unit = "glyphs"

    def __init__(
        self, options: GlyphOptions, ranks: Ranks, pictures: Pictures, meanings: CharacterTable
    ) -> None:
        super().__init__(options, ranks)
        self._pictures = pictures
        self._meanings = meanings
        self._radicals = np.array([radicals()[character] for character in pictures.characters])
        has_meaning = np.array([character in meanings.index for character in pictures.characters])
        self._cumulative_chances = _cumulative_chances(self._radicals, has_meaning)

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
            self.model.parameters(), options.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True
        )
        batches = math.ceil(options.epochs * len(pictures) / _PICTURES_PER_BATCH)
        self.items = batches * _PICTURES_PER_BATCH
        self.start(self.model, optimizer, batches)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        rows = np.searchsorted(self._cumulative_chances[:-1], random.random(_PICTURES_PER_BATCH))
        with torch.autocast(self.device.type, enabled=False):
            pixels = distorted(self._pictures.pixels(rows, self.device))
        output = self.model(pixels, reconstruct=False)

        true_radicals = self.tensor(self._radicals[rows])
        radical_loss = functional.cross_entropy(output.radical_logits.float(), true_radicals)
        meaning_loss = self._meaning_loss(output.meaning.float(), rows)
        rebuilt = self.model.decode(output.code[:_RECONSTRUCTED_PER_BATCH, :, None, None])
        picture_loss = functional.mse_loss(rebuilt.float(), pixels[:_RECONSTRUCTED_PER_BATCH])
        return radical_loss + _MEANING_WEIGHT * meaning_loss + _RECONSTRUCTION_WEIGHT * picture_loss

    def _meaning_loss(self, predicted: Tensor, rows: np.ndarray) -> Tensor:
        """The mean squared distance, over the pictures whose characters have a meaning."""
        meanings = self._meanings.of(self._pictures.characters[row] for row in rows)
        has_meaning = meanings.any(1)
        errors = (predicted - self.tensor(meanings)).square().sum(1)
        return (errors * self.tensor(has_meaning)).sum() / max(int(has_meaning.sum()), 1)
