"""GloVe under the run loop. Each rank takes its share of the entries."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from glyph_hf.support.linear_algebra import aligned_rows, fill_uniform
from glyph_hf.training.corpus.cooccurrence import cooccurrences
from glyph_hf.training.finishing.model import finished_model
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.loop import Step, copy_state
from glyph_hf.training.run.shared_table import SharedTable
from glyph_hf.vectors.stored import StoredModel, word_table

from .glove_kernel import EXTRA_COLUMNS, train_entries

_LARGEST_CHUNK = 2**14  # entries
_MOST_CHUNKS_PER_THREAD = 32  # in a step
_FEWEST_STEPS = 200  # ranks exchange their rows between steps


class GloveObjective:
    """A position in the run is a chunk of co-occurrence entries, which one thread trains."""

    unit = "entries"
    worst_loss = 1e3  # an untrained table stays below log(count) ** 2

    def __init__(self, data: TrainingInputs) -> None:
        options = data.options
        corpus = data.corpus
        ranks = data.ranks
        # Each word has two rows for training, and one in the result.
        data.check_memory(3 * len(corpus.words), copies=2 if ranks.count > 1 else 1)
        self._data = data
        self._entries = cooccurrences(corpus, options.window)
        self._table = aligned_rows(2 * len(corpus.words), options.dim + EXTRA_COLUMNS)
        fill_uniform(self._table[:, : options.dim], options.seed)

        self._chunk_size = min(_LARGEST_CHUNK, math.ceil(len(self._entries) / _FEWEST_STEPS))
        self._chunks_per_epoch = math.ceil(len(self._entries) / self._chunk_size)
        self.length = self._chunks_per_epoch * options.epochs
        self.items = len(self._entries) * options.epochs

        chunks_per_rank = min(
            _MOST_CHUNKS_PER_THREAD * options.threads,
            self.length // (_FEWEST_STEPS * ranks.count),
        )
        chunks_per_rank = ranks.broadcast(max(chunks_per_rank, options.threads))
        self._chunks_per_step = chunks_per_rank * ranks.count
        row_shares = np.tile(corpus.counts / corpus.size, 2)
        uses_per_step = row_shares * chunks_per_rank * self._chunk_size
        self._shared = SharedTable(self._table, ranks, uses_per_step)

    def _chunk(self, position: int) -> np.ndarray:
        start = position % self._chunks_per_epoch * self._chunk_size
        return self._entries[start : start + self._chunk_size]

    def _train(self, chunk: np.ndarray) -> float:
        options = self._data.options
        return train_entries(self._table, options.dim, chunk, options.learning_rate)

    def step(self, position: int) -> Step:
        ranks = self._data.ranks
        stop = min(position + self._chunks_per_step, self.length)
        chunks = list(map(self._chunk, range(position + ranks.index, stop, ranks.count)))
        self._shared.begin()
        with ThreadPoolExecutor(self._data.options.threads) as pool:
            loss = sum(pool.map(self._train, chunks))
        self._shared.exchange()
        return Step(position=stop, loss=loss, examples=sum(map(len, chunks)))

    def synchronize(self) -> None:
        self._shared.exchange(everything=True)

    def state(self) -> dict[str, np.ndarray]:
        return {"table": self._table}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        copy_state(self.state(), state)

    def result(self) -> StoredModel:
        """A word's vector is the sum of its two rows. The table cannot be trained afterwards."""
        words, contexts = np.split(self._table[:, : self._data.options.dim], 2)
        words += contexts
        return finished_model(self._data, word_table(words), characters={})
