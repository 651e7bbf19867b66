"""The glyph-only models: a GRU reads a word's pictures, trained as skip-gram or as GloVe."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.hanzi.glyph_features import reduced
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.glyph_reader import GlyphReader
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.support.linear_algebra import row_blocks, unit
from glyph_hf.training.corpus.cooccurrence import cooccurrences
from glyph_hf.training.finishing.whitening import evening_map
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.word2vec.backends.torch_kernel import block_windows, negative_weights
from glyph_hf.training.word2vec.sampling import Draws, Spans, draw, make_sampler
from glyph_hf.vectors.stored import StoredModel, word_table

from .glove_kernel import FULL_WEIGHT_COUNT

_FEATURES = 160  # the principal axes of a glyph's features that the GRU reads
_FEATURE_SIZE = 0.5  # their root mean square
_GRU_SIZE = 192
_TABLE_RATE_FACTOR = 5  # a table's row is in few batches, so it takes longer steps than the GRU
_FEWEST_BATCHES = 300

# Skip-gram's.
_BLOCK = 16  # consecutive words that share their negatives
_WORDS_PER_BATCH = 16_384

# GloVe's.
_ENTRIES_PER_BATCH = 262_144
_SMALLEST_COUNT = 0.5  # an entry below this is left out
_WEIGHT_POWER = 0.75
_ENTRIES_FOR_BIASES = 2**23
_BIAS_ITERATIONS = 8
_TINY = 1e-9  # keeps weights of zero from dividing by zero


class _RnnObjective(DenseObjective):
    largest_gradient = 1.0
    worst_loss = 1e3  # an untrained network is near a hundredth of this

    def __init__(self, data: TrainingInputs, heads: int) -> None:
        """The reader gives `heads` vectors for each word, and the saved vector is their sum."""
        assert data.features is not None
        super().__init__(data.options, data.ranks)
        words = data.corpus.words
        data.check_memory(len(words), copies=6)
        self._data = data
        self._features = data.features

        corpus_characters = data.features.known(dict.fromkeys("".join(words)))
        values = reduced(data.features, _FEATURES, corpus_characters).values
        self._glyphs = unit(values) * np.float32(values.shape[1] ** 0.5 * _FEATURE_SIZE)
        self._glyphs_and_blank = self.tensor(np.pad(self._glyphs, [(0, 1), (0, 0)]))

        # The words' spellings lie end to end.
        spellings = [self._spelling(word) for word in words]
        self._spellings = np.concatenate(spellings)
        self._lengths = np.array([len(spelling) for spelling in spellings])
        self._starts = self._lengths.cumsum() - self._lengths
        self.reader = GlyphReader(self._glyphs.shape[1], _GRU_SIZE, data.options.dim, heads)

    def _spelling(self, word: str) -> list[int]:
        """The rows of a word's glyphs. A word that no font can draw reads as one blank picture."""
        row_of = self._features.index
        blank = len(row_of)
        return [row_of[character] for character in word if character in row_of] or [blank]

    def _start_with(self, table: nn.Embedding, batches: int) -> None:
        """Train the reader together with a table."""
        rate = self._data.options.learning_rate
        groups: Any = [
            {"params": self.reader.parameters()},
            {"params": table.parameters(), "lr": _TABLE_RATE_FACTOR * rate},
        ]
        optimizer = torch.optim.Adam(groups, rate, fused=True)
        self.start(nn.ModuleList([self.reader, table]), optimizer, batches)

    def _read(self, words: np.ndarray) -> Tensor:
        """(heads, words, dim). Words of one length are read together, so nothing is padded."""
        by_length = np.argsort(self._lengths[words], kind="stable")
        sorted_words = words[by_length]
        lengths, group_starts = np.unique(self._lengths[sorted_words], return_index=True)
        groups = np.split(sorted_words, group_starts[1:])
        vectors = []
        for length, group in zip(lengths, groups, strict=True):
            glyph_rows = self._spellings[self._starts[group, None] + np.arange(length)]
            vectors.append(self.reader(self._glyphs_and_blank[torch.from_numpy(glyph_rows)]))
        original_order = self.tensor(np.argsort(by_length))
        return torch.cat(vectors, 1).index_select(1, original_order).float()

    def result(self) -> StoredModel:
        data = self._data
        ids = np.arange(len(data.corpus.words))
        with torch.inference_mode():
            blocks = [self._read(ids[rows]).sum(0).cpu().numpy() for rows in row_blocks(len(ids))]
        words = np.concatenate(blocks)
        centre, projection = evening_map(words, data.options)

        weights = self.reader.state_dict()
        tensors = {f"reader.{name}": tensor.cpu().numpy() for name, tensor in weights.items()}
        tensors |= {
            "reader.centre": centre,
            "reader.projection": projection,
            "words.weight": word_table((words - centre) @ projection),
            "glyph_codes": self._glyphs,
        }
        vocabulary = replace(data.vocabulary(), glyphs=self._features.characters, composition="rnn")
        lexicon = Lexicon(vocabulary, data.segmenter.rules, data.segmenter.crf)
        return StoredModel(lexicon, tensors, data.options.arch)


class RnnSkipgramObjective(_RnnObjective):
    """What the reader makes of a word predicts its window, through a table of output vectors."""

    unit = "words"

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data, heads=1)
        options = data.options
        corpus = data.corpus
        self._sampler = make_sampler(
            corpus.counts,
            subsample=options.subsample,
            window=options.window,
            negatives=options.negatives,
            block=_BLOCK,
        )
        self._spans = Spans(corpus.ids, options.epochs, options.seed)
        self._batches = self._spans.batches(_WORDS_PER_BATCH, _FEWEST_BATCHES)
        zeros = torch.zeros(len(corpus.words), options.dim)
        self._outputs = nn.Embedding.from_pretrained(zeros, freeze=False)
        self.items = corpus.size * options.epochs
        self._start_with(self._outputs, len(self._batches))

    def _draw(self, batch: int) -> Draws:
        ids = self._spans.joined(self._batches[batch])
        draws = draw(ids, self._sampler, self._spans.seed(batch))
        if not len(draws.words):  # every rank must still take the step, so one word stands alone
            zero = np.zeros(1, np.int32)
            draws = Draws(words=zero, left=zero, right=zero, negatives=zero[None])
        return Draws(*map(self.tensor, draws))

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        draws = self._draw(batch)
        blocks = torch.arange(len(draws.negatives), device=self.device)
        centres, around, positive = block_windows(draws, blocks, _BLOCK, self._sampler.window)
        negative = negative_weights(positive, around, draws.negatives)

        distinct_words, centre_rows = torch.unique(centres, return_inverse=True)
        hidden = functional.embedding(centre_rows, self._read(distinct_words.cpu().numpy())[0])
        outputs = self._outputs(torch.cat([around, draws.negatives], 1))
        # The odds of a true pair are given outright, as the network would take long to learn them.
        scores = (hidden @ outputs.mT).float() - math.log(self._sampler.negatives)
        target_scores, noise_scores = scores.tensor_split([around.shape[1]], dim=2)

        target_loss = (positive * functional.softplus(-target_scores)).sum()
        noise_loss = (negative * functional.softplus(noise_scores)).sum()
        return (target_loss + noise_loss) / positive.sum().clamp(min=1)


def _glove_weights(entries: np.ndarray) -> np.ndarray:
    counts = entries["count"]
    weights = np.minimum(counts / FULL_WEIGHT_COUNT, 1) ** _WEIGHT_POWER
    return np.where(counts >= _SMALLEST_COUNT, weights, 0)


def _fitted_biases(entries: np.ndarray, word_count: int) -> Tensor:
    """What frequency alone explains, so that the network spends itself on meaning."""
    words = entries["word"]
    weights = _glove_weights(entries)
    log_counts = np.log(entries["count"])
    total_weights = np.bincount(words, weights, minlength=word_count) + _TINY
    biases = np.zeros(word_count)
    for _ in range(_BIAS_ITERATIONS):
        errors = log_counts - biases[words] - biases[entries["context"]]
        mean_errors = np.bincount(words, weights * errors, minlength=word_count) / total_weights
        biases += mean_errors / 2  # the context's bias takes the other half
    return torch.from_numpy(biases).float()


class RnnGloveObjective(_RnnObjective):
    """The reader's two heads are GloVe's word and context vectors. The biases are a table."""

    unit = "entries"

    def __init__(self, data: TrainingInputs) -> None:
        super().__init__(data, heads=2)
        options = data.options
        self._entries = cooccurrences(data.corpus, options.window)
        if self._entries["count"].max(initial=0) < _SMALLEST_COUNT:
            raise GlyphError("no two words occur near each other; add text")
        self.items = len(self._entries) * options.epochs
        self._batch_size = min(_ENTRIES_PER_BATCH, math.ceil(self.items / _FEWEST_BATCHES))
        self._batches_per_epoch = math.ceil(len(self._entries) / self._batch_size)

        biases = _fitted_biases(self._entries[:_ENTRIES_FOR_BIASES], len(data.corpus.words))
        as_word_and_context = biases[:, None].repeat(1, 2)
        self._biases = nn.Embedding.from_pretrained(as_word_and_context, freeze=False)
        self._start_with(self._biases, self._batches_per_epoch * options.epochs)

    def _squared_error(self, entries: np.ndarray) -> Tensor:
        """Summed over the entries, with no weights."""
        distinct_words, rows = np.unique([entries["word"], entries["context"]], return_inverse=True)
        word_rows, context_rows = self.tensor(rows.reshape(2, -1))
        vectors = self._read(distinct_words)
        biases = self._biases(self.tensor(distinct_words))

        word_vectors = functional.embedding(word_rows, vectors[0])
        context_vectors = functional.embedding(context_rows, vectors[1])
        predicted = (word_vectors * context_vectors).sum(1)
        predicted = predicted + functional.embedding(word_rows, biases)[:, 0]
        predicted = predicted + functional.embedding(context_rows, biases)[:, 1]
        return (predicted - self.tensor(np.log(entries["count"]))).square().sum()

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        start = batch % self._batches_per_epoch * self._batch_size
        entries = self._entries[start : start + self._batch_size]
        weights = _glove_weights(entries)
        # Drawing entries by their weight keeps the expected loss, with far fewer words to read.
        is_drawn = random.random(len(entries)) < weights
        if not is_drawn.any():  # every rank must still take the step
            return 0 * self._squared_error(entries[:1])
        scale = 1 / max(weights.sum(), _TINY)
        return scale * self._squared_error(entries[is_drawn])
