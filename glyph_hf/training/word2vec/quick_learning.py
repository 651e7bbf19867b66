"""Reaching word2vec's quality in fewer passes.

With one rate for all, a rare word hardly leaves its starting point, while a frequent one jumps
about with its last few contexts. So each row has a rate of its own, as in Adagrad. That costs
next to nothing here, since the counts tell how often each row will be updated.
"""

import numpy as np

from glyph_hf.training.options import TrainOptions

from .composition import Layout, Network

# word2vec's starting vectors are so short that its first updates to the outputs are nearly zero.
_START_LENGTH = 1.2
# A row's rate is (uses in the whole run / usual uses) ** -power. These were tuned.
# A part is any input row but a word's own: a character or a term.
_USUAL_WORD_USES = 600
_WORD_POWER = 0.5
_FASTEST_WORD = 5
_USUAL_PART_USES = 2000
_PART_POWER = 0.25
# A word overshoots if its rate, times the number of scores that it is in at once, is above this.
_LARGEST_JOINT_RATE = 10


def _word_rates(uses: np.ndarray, options: TrainOptions) -> np.ndarray:
    predictions = 1 if options.architecture.cbow else options.window + 1
    scores_at_once = predictions * (options.negatives + 1)
    safe_rate = _LARGEST_JOINT_RATE / (options.learning_rate * scores_at_once)
    fastest = np.clip(safe_rate, 1, _FASTEST_WORD)
    return np.minimum((uses / _USUAL_WORD_USES) ** -_WORD_POWER, fastest)


def _part_rates(network: Network, uses: np.ndarray) -> np.ndarray:
    """A rate for each input row. A part is slowed, but never sped up."""
    row_uses = sum(
        uses @ composition.matrix(composition.update, network.first_output)
        for composition in (network.inputs, network.targets)
    )
    return np.maximum(row_uses / _USUAL_PART_USES, 1) ** -_PART_POWER


def quicken(network: Network, layout: Layout, uses: np.ndarray, options: TrainOptions) -> None:
    """Change a new network in place. `uses` is how often the run will meet each word."""
    # Values that are uniform within 0.5 / dim of zero have a length of 1 / sqrt(12 dim).
    network.table[: layout.word_count] *= _START_LENGTH * (12 * options.dim) ** 0.5

    word_rates = _word_rates(uses, options)
    network.output_rates[:] = word_rates
    row_rates = _part_rates(network, uses)
    row_rates[: layout.word_count] = word_rates
    for composition in (network.inputs, network.targets):
        composition.update[:] *= row_rates[composition.row]
