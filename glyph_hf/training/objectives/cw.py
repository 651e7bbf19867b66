"""Collobert and Weston's ranking model over characters, and Sun et al.'s radical term."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, character_counts, radicals
from glyph_hf.training.corpus.cutting import BREAK
from glyph_hf.training.finishing.characters import assemble, fit_glyph_vectors
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.word2vec.sampling import Spans, keep_chances
from glyph_hf.vectors.stored import StoredModel, word_table

_HIDDEN = 100
_HIDDEN_GAIN = 10
_CHARACTERS_PER_BATCH = 4096
_FEWEST_BATCHES = 500
_NO_RADICAL = -100
# The rate is per n-gram for the vectors, which few n-grams share, and per batch for the layers.
_VECTOR_RATE_FACTOR = 10


class NgramScorer(nn.Module):
    """Scores an n-gram of characters. The row after the last character's is for padding."""

    radical_of: Tensor

    def __init__(self, characters: list[str], dim: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.vectors = nn.Embedding(len(characters) + 1, dim)
        nn.init.normal_(self.vectors.weight, std=0.1)
        self.hidden = nn.Linear((2 * window + 1) * dim, _HIDDEN)
        # Wide enough to reach HardTanh's corners: a linear score ignores the context.
        nn.init.normal_(self.hidden.weight, std=_HIDDEN_GAIN / self.hidden.in_features**0.5)
        self.score = nn.Linear(_HIDDEN, 1, bias=False)
        self.radical = nn.Linear(dim, RADICAL_COUNT)
        self.register_buffer(
            "radical_of", torch.tensor([radicals().get(c, _NO_RADICAL) for c in [*characters, ""]])
        )

    def forward(self, ngrams: Tensor, wrong_middles: Tensor, alpha: float) -> Tensor:
        """The loss summed over the n-grams."""
        vectors, dim = self.vectors(ngrams), self.vectors.embedding_dim
        true = self.hidden(vectors.flatten(1))
        # The corrupted n-gram differs in one character, so only that part is computed again.
        middle = self.hidden.weight[:, self.window * dim : (self.window + 1) * dim]
        corrupt = true + (self.vectors(wrong_middles) - vectors[:, self.window]) @ middle.T
        margins = 1 - self.score(functional.hardtanh(true) - functional.hardtanh(corrupt))
        ranking = margins.relu().sum()
        if alpha == 1:
            return ranking
        corrupted = torch.cat(
            [ngrams[:, : self.window], wrong_middles[:, None], ngrams[:, self.window + 1 :]], 1
        )
        uses = torch.bincount(torch.cat([ngrams, corrupted]).flatten())
        distinct = uses.nonzero()[:, 0]
        errors = functional.cross_entropy(
            self.radical(self.vectors(distinct)), self.radical_of[distinct], reduction="none"
        )
        return alpha * ranking + (1 - alpha) * (errors * uses[distinct]).sum()


class RankingObjective(DenseObjective):
    unit = "characters"
    worst_loss = 1e4  # an untrained network is near a hundredth of this

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data.options, data.ranks)
        self._data = data
        options, corpus = data.options, data.corpus
        data.check_memory(len(corpus.words), copies=3)
        self._keep = np.append(keep_chances(corpus.counts, options.subsample), 0)
        self._spans = Spans(corpus.ids, options.epochs, options.seed)
        self._batches = self._spans.batches(_CHARACTERS_PER_BATCH, _FEWEST_BATCHES)
        self.scorer = NgramScorer(corpus.words, options.dim, options.window)
        layers = [p for name, p in self.scorer.named_parameters() if not name.startswith("vectors")]
        vector_rate = _VECTOR_RATE_FACTOR * options.learning_rate
        groups: Any = [
            {"params": layers},
            {"params": self.scorer.vectors.weight, "lr": vector_rate},
        ]
        self.items = corpus.size * options.epochs
        self.start(self.scorer, torch.optim.SGD(groups, options.learning_rate), len(self._batches))

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        options, padding = self._data.options, len(self._data.corpus.words)
        text = self._spans.joined(self._batches[batch])
        ids = np.pad(text, options.window, constant_values=BREAK)
        paragraph = (ids == BREAK).cumsum()
        ids = np.where((ids < 0) | (ids > padding), padding, ids)
        # Subsampling thins out the middles alone: an n-gram is always consecutive text.
        middles = np.flatnonzero(random.random(len(ids)) < self._keep[ids])
        places = middles[:, None] + np.arange(-options.window, options.window + 1)
        ngrams = np.where(paragraph[places] == paragraph[middles, None], ids[places], padding)
        # Drawn from the text itself, since a uniform draw is told apart by its rarity alone.
        wrong = random.permutation(ids[middles]).astype(np.int64)
        alpha = 1.0 if options.alpha is None else options.alpha
        total = self.scorer(self.tensor(ngrams).long(), self.tensor(wrong), alpha)
        return total / max(len(middles), 1)

    def result(self) -> StoredModel:
        data = self._data
        vectors = self.scorer.vectors.weight.detach().cpu().numpy()[:-1]
        words, arch = data.corpus.words, data.options.arch
        trained = CharacterTable("".join(words), vectors)
        counts = character_counts(words, data.corpus.counts)
        glyphs = fit_glyph_vectors(data.features, trained, counts)
        characters = {c: [v] for c, v in zip(words, vectors, strict=True) if c in radicals()}
        table = word_table(vectors)
        return assemble(arch, data.vocabulary(), data.segmenter, table, characters, glyphs)
