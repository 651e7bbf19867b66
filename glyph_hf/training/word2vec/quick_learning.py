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
# The number of uses in the whole run at which a row takes the learning rate as it is given.
_USUAL_WORD_USES, _USUAL_PART_USES = 600, 2000
_WORD_POWER, _PART_POWER = 0.5, 0.25
_FASTEST_WORD = 5
# A word overshoots if its rate, times the number of scores that it is in at once, is above this.
_LARGEST_JOINT_RATE = 10


def quicken(network: Network, layout: Layout, uses: np.ndarray, options: TrainOptions) -> None:
    """Change a new network in place. `uses` is how often the run will meet each word."""
    network.table[: layout.word_count] *= _START_LENGTH * (12 * options.dim) ** 0.5
    parts = network.inputs, network.targets
    row_uses = sum(uses @ part.matrix(part.update, layout.first_output) for part in parts)
    rates = np.maximum(row_uses / _USUAL_PART_USES, 1) ** -_PART_POWER
    scores = (options.negatives + 1) * (1 if options.architecture.cbow else options.window + 1)
    fastest = np.clip(_LARGEST_JOINT_RATE / (options.learning_rate * scores), 1, _FASTEST_WORD)
    word_rates = np.minimum((uses / _USUAL_WORD_USES) ** -_WORD_POWER, fastest)
    rates[: layout.word_count] = network.output_rates[:] = word_rates
    for part in parts:
        part.update[:] *= rates[part.row]
