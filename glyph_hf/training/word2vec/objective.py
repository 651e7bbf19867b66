"""The CBOW and skip-gram family: steps a backend over the corpus."""

import math
from collections.abc import Mapping

import numpy as np

from glyph_hf.legacy.checkpoints import BegunRun
from glyph_hf.models.lexicon import SPECIAL_ROWS
from glyph_hf.training.finishing.model import finished_model
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.loop import Step, copy_state
from glyph_hf.training.run.shared_table import SharedTable
from glyph_hf.vectors.stored import StoredModel

from .backends.base import Task
from .backends.choice import make_backend
from .backends.emitter import TILE
from .composition import Layout, make_network
from .continued_training import Continuation
from .quick_learning import quicken
from .sampling import Spans, make_sampler, noise_chances
from .senses import SenseTracker
from .trained_vectors import trained_vectors

# How many consecutive words share their negatives in CBOW. Skip-gram shares them among fewer,
# because it has six pairs for each word where CBOW has one.
_CBOW_BLOCK, _QUICK_CBOW_BLOCK = 16, 8
# In a smaller vocabulary the same few rows would be in every block, and take all those steps.
_FEWEST_WORDS_FOR_LONG_BLOCKS = 5000
# In a larger one a row seldom repeats, so a step may be as long as the logistic loss can bear.
_LONG_BLOCK_STEP = 8.0
_FEWEST_STEPS, _FEWEST_STEPS_ALONE = 200, 50  # ranks exchange their rows between steps


class Word2VecObjective:
    unit = "words"

    def __init__(self, data: TrainingInputs) -> None:
        self._data = data
        options, corpus, ranks = data.options, data.corpus, data.ranks
        quick = BegunRun(options).learns_quickly(options)
        self.layout = layout = Layout(corpus.words, options, data.features, fold=quick)
        data.check_memory(layout.row_count, copies=1 + (ranks.count > 1))
        self.network = make_network(
            corpus.words, corpus.counts, layout, options, data.non_compositional
        )
        self._continuation = data.earlier and Continuation(data, data.earlier, layout, self.network)

        cbow = options.architecture.cbow
        long = cbow and len(corpus.words) >= _FEWEST_WORDS_FOR_LONG_BLOCKS
        block = (_QUICK_CBOW_BLOCK if quick else _CBOW_BLOCK) if long else TILE
        spread = options.architecture.negative_spread
        sampler = make_sampler(
            corpus.counts, options.subsample, options.window, options.negatives, block, spread
        )
        if long:
            sampler = sampler._replace(largest_step=_LONG_BLOCK_STEP)
        self._kept = corpus.counts * sampler.keep.astype(np.float64)
        if quick:
            quicken(self.network, layout, self._kept * options.epochs, options)
        spans = Spans(corpus.ids, options.epochs, options.seed)
        uses = self._expected_uses(cbow)
        self.task = task = Task(self.network, sampler, spans, cbow, options.learning_rate, uses)
        self._backend = make_backend(data.backend or "cpu", task, ranks)
        # Vectors of zeros score log(2) on the target and on each negative.
        self.worst_loss = 1.05 * (1 + options.negatives) * math.log(2)
        self.length, self.items = spans.total, corpus.size * options.epochs
        steps = _FEWEST_STEPS * ranks.count if ranks.count > 1 else _FEWEST_STEPS_ALONE
        own_spans = min(self._backend.words_per_step // spans.size, spans.total // steps)
        own_spans = ranks.broadcast(max(own_spans, options.threads))
        self._stride = own_spans * ranks.count
        kept_per_step = self._kept.sum() * own_spans / spans.per_epoch
        self._shared = SharedTable(
            self._backend.table, ranks, task.uses * kept_per_step / (options.window + 1)
        )
        self._senses = SenseTracker(self.network, layout, self._kept, ranks)

    def _expected_uses(self, cbow: bool) -> np.ndarray:
        options, network, rows = self._data.options, self.network, self.layout.row_count
        shares, pairs = self._kept / self._kept.sum(), options.window + 1
        uses = pairs * shares @ network.inputs.matrix(network.inputs.update, rows)
        uses += shares @ network.targets.matrix(network.targets.update, rows)
        noise = options.negatives * noise_chances(self._data.corpus.counts)
        outputs = (shares + noise) * network.output_rates
        uses[network.first_output :] = outputs * (1 if cbow else pairs)
        layout = self.layout
        senses = uses[layout.word_count : layout.first_term].reshape(-1, layout.senses)
        senses[:] = senses[:, :1]
        return uses

    def step(self, position: int) -> Step:
        ranks = self._data.ranks
        self._shared.begin()
        if self._continuation:
            self._backend.set_input_updates(self._continuation.updates(position / self.length))
        self._senses.update_centre()
        stop = min(position + self._stride, self.length)
        loss, predictions = self._backend.train(range(position + ranks.index, stop, ranks.count))
        self._shared.exchange()
        return Step(stop, loss, predictions)

    def synchronize(self) -> None:
        self._shared.exchange(everything=True)
        self._senses.synchronize()
        self._backend.fetch_table()

    def state(self) -> dict[str, np.ndarray]:
        return {"table": self.network.table, **self._senses.state()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        copy_state({"table": self.network.table}, state)
        self._senses.restore(state)
        self._backend.send_table()

    def result(self) -> StoredModel:
        """Consumes the table."""
        words, characters = trained_vectors(self.network, self.layout, self._data.options)
        if self._continuation:
            return self._continuation.merged(words[:-SPECIAL_ROWS], characters)
        return finished_model(self._data, words, characters)
