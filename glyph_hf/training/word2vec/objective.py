"""The CBOW and skip-gram family: steps a backend over the corpus."""

import math
from collections.abc import Mapping

import numpy as np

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
from .sampling import Sampler, Spans, make_sampler, noise_chances
from .senses import SenseTracker
from .trained_vectors import trained_vectors

# How many consecutive words share their negatives in CBOW. Skip-gram shares them among fewer,
# because it has six pairs for each word where CBOW has one.
_CBOW_BLOCK = 16
_QUICK_BLOCK = 8  # for a model that learns quickly
# In a smaller vocabulary the same few rows would be in every block, and take all those steps.
_FEWEST_WORDS_FOR_LONG_BLOCKS = 5000
# In a larger one a row seldom repeats, so a step may be as long as the logistic loss can bear.
_LONG_BLOCK_STEP = 8.0
# The fewest steps in a run. Several ranks need more, since they exchange their rows between steps.
_FEWEST_STEPS_ALONE = 50
_FEWEST_STEPS_TOGETHER = 200
_STEPS_PER_RANK = 50
# Many ranks train a short run worse. Beyond the first few, a rank trains only if it gets so many
# words. Such a run takes seconds, so the ranks that wait are not missed.
_RANKS_THAT_ALWAYS_TRAIN = 8
_FEWEST_WORDS_PER_RANK = 2_000_000
_LOSS_MARGIN = 1.05  # a run has diverged if its loss is this many times that of knowing nothing


def _sampler(data: TrainingInputs) -> Sampler:
    options = data.options
    architecture = options.architecture
    is_large = len(data.corpus.words) >= _FEWEST_WORDS_FOR_LONG_BLOCKS
    long_blocks = architecture.cbow and is_large
    block = TILE
    spread: float = architecture.negative_spread
    if long_blocks:
        block = _QUICK_BLOCK if data.learns_quickly else _CBOW_BLOCK
    if is_large and data.learns_quickly and data.backend in (None, "cpu"):
        block = _QUICK_BLOCK
        spread = architecture.quick_spread
    sampler = make_sampler(
        data.corpus.counts,
        subsample=options.subsample,
        window=options.window,
        negatives=options.negatives,
        block=block,
        spread=spread,
    )
    return sampler._replace(largest_step=_LONG_BLOCK_STEP) if long_blocks else sampler


class Word2VecObjective:
    """A position is the number of a span of the corpus. The ranks take the spans in turn."""

    unit = "words"

    def __init__(self, data: TrainingInputs) -> None:
        self._data = data
        options = data.options
        corpus = data.corpus
        ranks = data.ranks

        self.layout = Layout(corpus.words, options, data.features, fold=data.learns_quickly)
        # Each of several ranks also holds the table as they last agreed on it.
        data.check_memory(self.layout.row_count, copies=2 if ranks.count > 1 else 1)
        self.network = make_network(
            corpus.words, corpus.counts, self.layout, options, data.non_compositional
        )
        self._continuation = None
        if data.earlier and not data.fuses:
            self._continuation = Continuation(data, data.earlier, self.layout, self.network)

        sampler = _sampler(data)
        # How often each word is met in an epoch, after subsampling.
        kept_counts = corpus.counts * sampler.keep.astype(np.float64)
        if data.learns_quickly:
            quicken(self.network, self.layout, kept_counts * options.epochs, options)
        spans = Spans(corpus.ids, options.epochs, options.seed)
        self.task = Task(
            network=self.network,
            sampler=sampler,
            spans=spans,
            cbow=options.architecture.cbow,
            learning_rate=options.learning_rate,
            uses=self._expected_uses(kept_counts),
        )
        self._backend = make_backend(data.backend or "cpu", self.task, ranks)

        self.length = spans.total
        self.items = corpus.size * options.epochs
        # Vectors of zeros score log(2) on the target and on each negative.
        self.worst_loss = _LOSS_MARGIN * (1 + options.negatives) * math.log(2)

        most_ranks = max(_RANKS_THAT_ALWAYS_TRAIN, self.items // _FEWEST_WORDS_PER_RANK)
        self._training_ranks = min(ranks.count, most_ranks)
        spans_per_rank = self._spans_per_rank(spans)
        self._spans_per_step = spans_per_rank * self._training_ranks
        kept_per_step = kept_counts.sum() * spans_per_rank / spans.per_epoch
        uses_per_step = self.task.uses * kept_per_step / (options.window + 1)
        self._shared = SharedTable(self._backend.table, ranks, uses_per_step)
        self._senses = SenseTracker(self.network, self.layout, kept_counts, ranks)

    def _spans_per_rank(self, spans: Spans) -> int:
        """How many spans each rank trains on in a step. Every thread gets one at least."""
        ranks = self._data.ranks
        fewest_steps = _FEWEST_STEPS_ALONE
        if ranks.count > 1:
            fewest_steps = max(_FEWEST_STEPS_TOGETHER, _STEPS_PER_RANK * self._training_ranks)
        most_spans = spans.total // (fewest_steps * self._training_ranks)
        count = min(self._backend.words_per_step // spans.size, most_spans)
        return ranks.broadcast(max(count, self._data.options.threads))

    def _expected_uses(self, kept_counts: np.ndarray) -> np.ndarray:
        """How many updates each row of the table expects, for each word that is kept."""
        options = self._data.options
        network = self.network
        layout = self.layout
        shares = kept_counts / kept_counts.sum()
        pairs_per_word = options.window + 1  # on average, since each window's width is drawn

        input_updates = network.inputs.matrix(network.inputs.update, layout.row_count)
        target_updates = network.targets.matrix(network.targets.update, layout.row_count)
        uses = pairs_per_word * shares @ input_updates
        uses += shares @ target_updates

        as_negative = options.negatives * noise_chances(self._data.corpus.counts)
        uses_per_prediction = (shares + as_negative) * network.output_rates
        predictions_per_word = 1 if options.architecture.cbow else pairs_per_word
        uses[network.first_output :] = uses_per_prediction * predictions_per_word

        # The uses above all go to a character's first sense, but any of its senses may get them.
        by_sense = uses[layout.word_count : layout.first_term].reshape(-1, layout.senses)
        by_sense[:] = by_sense[:, :1]
        return uses

    def step(self, position: int) -> Step:
        ranks = self._data.ranks
        self._shared.begin()
        if self._continuation:
            self._backend.set_input_updates(self._continuation.updates(position / self.length))
        self._senses.update_centre()
        stop = min(position + self._spans_per_step, self.length)
        positions = range(position + ranks.index, stop, self._training_ranks)
        loss = 0.0
        predictions = 0.0
        if positions and ranks.index < self._training_ranks:
            loss, predictions = self._backend.train(positions)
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
        """The finished model. Making it uses up the table, so training cannot go on."""
        words, characters = trained_vectors(self.network, self.layout, self._data.options)
        if self._continuation:
            return self._continuation.merged(words[:-SPECIAL_ROWS], characters)
        return finished_model(self._data, words, characters)
