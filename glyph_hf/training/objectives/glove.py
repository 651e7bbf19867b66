"""GloVe under the run loop. Each rank takes its share of the entries."""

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

_CHUNK = 1 << 14
_CHUNKS_PER_THREAD = 32
_FEWEST_STEPS = 200


class GloveObjective:
    unit = "entries"
    worst_loss = 1e3  # an untrained table stays below log(count) ** 2

    def __init__(self, data: TrainingInputs) -> None:
        self._data = data
        options, corpus, ranks = data.options, data.corpus, data.ranks
        data.check_memory(3 * len(corpus.words), copies=1 + (ranks.count > 1))
        self._entries = cooccurrences(corpus, options.window)
        self._table = aligned_rows(2 * len(corpus.words), options.dim + EXTRA_COLUMNS)
        fill_uniform(self._table[:, : options.dim], options.seed)
        self._chunk = min(_CHUNK, -(-len(self._entries) // _FEWEST_STEPS))
        self._per_epoch = -(-len(self._entries) // self._chunk)
        self.length = self._per_epoch * options.epochs
        self.items = len(self._entries) * options.epochs
        own = min(
            _CHUNKS_PER_THREAD * options.threads, self.length // (_FEWEST_STEPS * ranks.count)
        )
        own = ranks.broadcast(max(own, options.threads))
        self._stride = own * ranks.count
        uses = np.tile(corpus.counts / corpus.size, 2) * own * self._chunk
        self._shared = SharedTable(self._table, ranks, uses)

    def _train(self, position: int) -> tuple[float, int]:
        start = position % self._per_epoch * self._chunk
        entries, options = self._entries[start : start + self._chunk], self._data.options
        return train_entries(self._table, options.dim, entries, options.learning_rate), len(entries)

    def step(self, position: int) -> Step:
        ranks, stop = self._data.ranks, min(position + self._stride, self.length)
        self._shared.begin()
        with ThreadPoolExecutor(self._data.options.threads) as pool:
            done = list(pool.map(self._train, range(position + ranks.index, stop, ranks.count)))
        self._shared.exchange()
        return Step(stop, sum(loss for loss, _ in done), sum(count for _, count in done))

    def synchronize(self) -> None:
        self._shared.exchange(everything=True)

    def state(self) -> dict[str, np.ndarray]:
        return {"table": self._table}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        copy_state(self.state(), state)

    def result(self) -> StoredModel:
        words, contexts = np.split(self._table[:, : self._data.options.dim], 2)
        words += contexts
        return finished_model(self._data, word_table(words), {})
