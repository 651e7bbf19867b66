"""Collobert and Weston's ranking model over characters, and Sun et al.'s radical term."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, character_counts, radicals
from glyph_hf.training.corpus.numbering import BREAK
from glyph_hf.training.finishing.characters import assemble, fit_glyph_vectors
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.word2vec.sampling import Spans, keep_chances
from glyph_hf.vectors.stored import StoredModel, word_table

_HIDDEN_SIZE = 100
_VECTOR_STD = 0.1
# The hidden layer starts wide enough to reach HardTanh's corners. A linear score would ignore the
# context.
_HIDDEN_GAIN = 10
_CHARACTERS_PER_BATCH = 4096
_FEWEST_BATCHES = 500
_NO_RADICAL = -100  # the label that `cross_entropy` ignores
# The rate is per n-gram for the vectors, which few n-grams share, and per batch for the layers.
_VECTOR_RATE_FACTOR = 10


class NgramScorer(nn.Module):
    """Scores an n-gram of characters. The row after the last character's is for padding."""

    radical_of: Tensor

    def __init__(self, characters: list[str], dim: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.vectors = nn.Embedding(len(characters) + 1, dim)
        nn.init.normal_(self.vectors.weight, std=_VECTOR_STD)
        self.hidden = nn.Linear((2 * window + 1) * dim, _HIDDEN_SIZE)
        nn.init.normal_(self.hidden.weight, std=_HIDDEN_GAIN / self.hidden.in_features**0.5)
        self.score = nn.Linear(_HIDDEN_SIZE, 1, bias=False)
        self.radical = nn.Linear(dim, RADICAL_COUNT)
        labels = [radicals().get(character, _NO_RADICAL) for character in characters]
        self.register_buffer("radical_of", torch.tensor([*labels, _NO_RADICAL]))

    def forward(self, ngrams: Tensor, wrong_middles: Tensor, alpha: float) -> Tensor:
        """The loss summed over the n-grams. Ranking counts `alpha`, and radicals the rest."""
        ranking_loss = self._ranking_loss(ngrams, wrong_middles)
        if alpha == 1:
            return ranking_loss
        return alpha * ranking_loss + (1 - alpha) * self._radical_loss(ngrams, wrong_middles)

    def _ranking_loss(self, ngrams: Tensor, wrong_middles: Tensor) -> Tensor:
        """A true n-gram should score at least 1 more than it does with a wrong middle."""
        middle = self.window
        dim = self.vectors.embedding_dim
        vectors = self.vectors(ngrams)
        true = self.hidden(vectors.flatten(1))
        # The corrupted n-gram differs in one character, so only that part is computed again.
        middle_weights = self.hidden.weight[:, middle * dim : (middle + 1) * dim]
        corrupted = true + (self.vectors(wrong_middles) - vectors[:, middle]) @ middle_weights.T
        lead = self.score(functional.hardtanh(true) - functional.hardtanh(corrupted))
        return (1 - lead).relu().sum()

    def _radical_loss(self, ngrams: Tensor, wrong_middles: Tensor) -> Tensor:
        """Each character of the true and the corrupted n-grams predicts its radical."""
        corrupted = ngrams.clone()
        corrupted[:, self.window] = wrong_middles
        uses = torch.bincount(torch.cat([ngrams, corrupted]).flatten())
        characters = uses.nonzero()[:, 0]
        logits = self.radical(self.vectors(characters))
        losses = functional.cross_entropy(logits, self.radical_of[characters], reduction="none")
        return (losses * uses[characters]).sum()


class RankingObjective(DenseObjective):
    """The corpus's `words` are characters here."""

    unit = "characters"
    worst_loss = 1e4  # an untrained network is near a hundredth of this

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data.options, data.ranks)
        options = data.options
        corpus = data.corpus
        data.check_memory(len(corpus.words), copies=3)
        self._data = data
        self._padding = len(corpus.words)
        self._keep = np.append(keep_chances(corpus.counts, options.subsample), 0)  # never padding
        self._spans = Spans(corpus.ids, options.epochs, options.seed)
        self._batches = self._spans.batches(_CHARACTERS_PER_BATCH, _FEWEST_BATCHES)

        self.scorer = NgramScorer(corpus.words, options.dim, options.window)
        vectors = self.scorer.vectors.weight
        layers = [parameter for parameter in self.scorer.parameters() if parameter is not vectors]
        groups: Any = [
            {"params": layers},
            {"params": vectors, "lr": _VECTOR_RATE_FACTOR * options.learning_rate},
        ]
        self.items = corpus.size * options.epochs
        self.start(self.scorer, torch.optim.SGD(groups, options.learning_rate), len(self._batches))

    def _draw_ngrams(self, batch: int, random: np.random.Generator) -> np.ndarray:
        """A row for each n-gram, with padding for rare characters and past a paragraph's end."""
        window = self._data.options.window
        ids = np.pad(self._spans.joined(self._batches[batch]), window, constant_values=BREAK)
        paragraphs = (ids == BREAK).cumsum()
        ids = np.where((ids < 0) | (ids > self._padding), self._padding, ids)
        # Subsampling thins out the middles alone: an n-gram is always consecutive text.
        middles = np.flatnonzero(random.random(len(ids)) < self._keep[ids])
        positions = middles[:, None] + np.arange(-window, window + 1)
        in_paragraph = paragraphs[positions] == paragraphs[middles, None]
        return np.where(in_paragraph, ids[positions], self._padding).astype(np.int64)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        options = self._data.options
        ngrams = self._draw_ngrams(batch, random)
        # Drawn from the text itself, since a uniform draw is told apart by its rarity alone.
        wrong_middles = random.permutation(ngrams[:, options.window])
        alpha = 1.0 if options.alpha is None else options.alpha
        total = self.scorer(self.tensor(ngrams), self.tensor(wrong_middles), alpha)
        return total / max(len(ngrams), 1)

    def result(self) -> StoredModel:
        data = self._data
        characters = data.corpus.words
        vectors = self.scorer.vectors.weight.detach().cpu().numpy()[: self._padding]
        trained = CharacterTable("".join(characters), vectors)
        counts = character_counts(characters, data.corpus.counts)
        han_vectors = {
            character: [vector]
            for character, vector in zip(characters, vectors, strict=True)
            if character in radicals()
        }
        return assemble(
            arch=data.options.arch,
            vocabulary=data.vocabulary(),
            segmenter=data.segmenter,
            words=word_table(vectors),
            characters=han_vectors,
            glyphs=fit_glyph_vectors(data.features, trained, counts),
        )
