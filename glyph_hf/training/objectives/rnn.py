"""The glyph-only models: a GRU reads a word's pictures, trained as skip-gram or as GloVe."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.hanzi.glyph_features import reduced
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.modeling_glyph import GlyphReader
from glyph_hf.support.linear_algebra import row_blocks, unit
from glyph_hf.training.corpus.cooccurrence import cooccurrences
from glyph_hf.training.finishing.whitening import evening_map
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.word2vec.backends.torch_kernel import block_windows, negative_weights
from glyph_hf.training.word2vec.sampling import Draws, Spans, draw, make_sampler
from glyph_hf.vectors.stored import StoredModel, word_table

from .glove_kernel import FULL_WEIGHT_COUNT

_FEATURES = 160
_GRU_SIZE = 192
_BLOCK = 16
_WORDS_PER_BATCH = 16_384
_ENTRIES_PER_BATCH = 262_144
_ENTRIES_FOR_BIASES = 1 << 23
_FEWEST_BATCHES = 300
_SMALLEST_COUNT = 0.5
_TABLE_RATE_FACTOR = 5


class _RnnObjective(DenseObjective):
    largest_gradient = 1.0
    worst_loss = 1e3  # an untrained network is near a hundredth of this

    def __init__(self, data: TrainingInputs, heads: int) -> None:
        assert data.features is not None
        super().__init__(data.options, data.ranks)
        self._data = data
        words, index = data.corpus.words, data.features.index
        data.check_memory(len(words), copies=6)
        used = data.features.known(dict.fromkeys("".join(words)))
        values = reduced(data.features, _FEATURES, used).values
        self._glyphs = unit(values) * np.float32(values.shape[1] ** 0.5 / 2)
        self._padded_glyphs = self.tensor(np.pad(self._glyphs, [(0, 1), (0, 0)]))
        # A word that no font can draw reads as one blank picture.
        spellings = [[index[c] for c in word if c in index] or [len(index)] for word in words]
        self._lengths = np.array([len(spelling) for spelling in spellings])
        self._starts = self._lengths.cumsum() - self._lengths
        self._spellings = np.concatenate(spellings)
        self.reader = GlyphReader(self._glyphs.shape[1], _GRU_SIZE, data.options.dim, heads)

    def start_with(self, table: nn.Embedding, batches: int) -> None:
        """Train the reader together with a table, which takes longer steps."""
        rate = self._data.options.learning_rate
        own: Any = {"params": table.parameters(), "lr": _TABLE_RATE_FACTOR * rate}
        optimizer = torch.optim.Adam([{"params": self.reader.parameters()}, own], rate, fused=True)
        self.start(nn.ModuleList([self.reader, table]), optimizer, batches)

    def read(self, words: np.ndarray) -> Tensor:
        """(heads, words, dim). Words of one length are read together, so nothing is padded."""
        order = np.argsort(self._lengths[words], kind="stable")
        lengths, firsts = np.unique(self._lengths[words[order]], return_index=True)
        parts = []
        for length, group in zip(lengths, np.split(words[order], firsts[1:]), strict=True):
            rows = self._spellings[self._starts[group, None] + np.arange(length)]
            parts.append(self.reader(self._padded_glyphs[torch.from_numpy(rows)]))
        return torch.cat(parts, 1).index_select(1, self.tensor(np.argsort(order))).float()

    def result(self) -> StoredModel:
        data = self._data
        assert data.features is not None
        ids = np.arange(len(data.corpus.words))
        with torch.inference_mode():
            words = np.concatenate(
                [self.read(ids[rows]).sum(0).cpu().numpy() for rows in row_blocks(len(ids))]
            )
        tensors = {
            f"reader.{name}": t.cpu().numpy() for name, t in self.reader.state_dict().items()
        }
        centre, projection = evening_map(words, data.options)
        tensors |= {
            "reader.centre": centre,
            "reader.projection": projection,
            "words.weight": word_table((words - centre) @ projection),
            "glyph_codes": self._glyphs,
        }
        vocabulary = data.vocabulary()
        vocabulary.glyphs, vocabulary.composition = data.features.characters, "rnn"
        lexicon = Lexicon(vocabulary, data.segmenter.rules, data.segmenter.crf)
        return StoredModel(lexicon, tensors, data.options.arch)


class RnnSkipgramObjective(_RnnObjective):
    unit = "words"

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data, heads=1)
        options, corpus = data.options, data.corpus
        self._sampler = make_sampler(
            corpus.counts, options.subsample, options.window, options.negatives, _BLOCK
        )
        self._spans = Spans(corpus.ids, options.epochs, options.seed)
        self._batches = self._spans.batches(_WORDS_PER_BATCH, _FEWEST_BATCHES)
        self._outputs = nn.Embedding.from_pretrained(
            torch.zeros(len(corpus.words), options.dim), freeze=False
        )
        self.items = corpus.size * options.epochs
        self.start_with(self._outputs, len(self._batches))

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        ids = self._spans.joined(self._batches[batch])
        drawn = draw(ids, self._sampler, self._spans.seed(batch))
        if not len(drawn.words):  # every rank must still take the step
            zero = np.zeros(1, np.int32)
            drawn = Draws(zero, zero, zero, zero[None])
        draws = Draws(*map(self.tensor, drawn))
        blocks = torch.arange(len(drawn.negatives), device=self.device)
        centres, around, positive = block_windows(draws, blocks, _BLOCK, self._sampler.window)
        distinct, which = torch.unique(centres, return_inverse=True)
        hidden = functional.embedding(which, self.read(distinct.cpu().numpy())[0])
        scores = (hidden @ self._outputs(torch.cat([around, draws.negatives], 1)).mT).float()
        # The odds of a true pair, given outright: the network would take long to learn them.
        scores = scores - math.log(self._sampler.negatives)
        targets, noise = scores.tensor_split([around.shape[1]], dim=2)
        loss = (positive * functional.softplus(-targets)).sum()
        weights = negative_weights(positive, around, draws.negatives)
        loss += (weights * functional.softplus(noise)).sum()
        return loss / positive.sum().clamp(min=1)


def _weights(entries: np.ndarray) -> np.ndarray:
    counts = entries["count"]
    return np.minimum(counts / FULL_WEIGHT_COUNT, 1) ** 0.75 * (counts >= _SMALLEST_COUNT)


def _fitted_biases(entries: np.ndarray, word_count: int) -> Tensor:
    """What frequency alone explains, so that the network spends itself on meaning."""
    weights, logs, biases = _weights(entries), np.log(entries["count"]), np.zeros(word_count)
    totals = np.bincount(entries["word"], weights, word_count) + 1e-9
    for _ in range(8):
        errors = logs - biases[entries["word"]] - biases[entries["context"]]
        biases += np.bincount(entries["word"], weights * errors, word_count) / totals / 2
    return torch.from_numpy(biases).float()


class RnnGloveObjective(_RnnObjective):
    unit = "entries"

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data, heads=2)
        options = data.options
        self._entries = cooccurrences(data.corpus, options.window)
        counts = self._entries["count"]
        if not any((counts[rows] >= _SMALLEST_COUNT).any() for rows in row_blocks(len(counts))):
            raise GlyphError("no two words occur near each other; add text")
        self.items = len(self._entries) * options.epochs
        self._per_batch = min(_ENTRIES_PER_BATCH, -(-self.items // _FEWEST_BATCHES))
        self._per_epoch = -(-len(self._entries) // self._per_batch)
        biases = _fitted_biases(self._entries[:_ENTRIES_FOR_BIASES], len(data.corpus.words))
        self._biases = nn.Embedding.from_pretrained(biases[:, None].repeat(1, 2), freeze=False)
        self.start_with(self._biases, self._per_epoch * options.epochs)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        start = batch % self._per_epoch * self._per_batch
        entries = self._entries[start : start + self._per_batch]
        weights = _weights(entries)
        # Drawing entries by their weight keeps the expected loss, with far fewer words to read.
        drawn = random.random(len(entries)) < weights
        scale = drawn.any() / max(weights.sum(), 1e-9)
        entries = entries[drawn] if drawn.any() else entries[:1]
        distinct, which = np.unique([entries["word"], entries["context"]], return_inverse=True)
        words, contexts = self.tensor(which.reshape(2, -1))
        vectors, biases = self.read(distinct), self._biases(self.tensor(distinct))
        rows = functional.embedding
        products = (rows(words, vectors[0]) * rows(contexts, vectors[1])).sum(1)
        predicted = products + rows(words, biases)[:, 0] + rows(contexts, biases)[:, 1]
        return scale * (predicted - self.tensor(np.log(entries["count"]))).square().sum()
