"""What a backend is given to train, and what it must offer."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.sampling import Sampler, Spans

_LOWEST_RATE_SHARE = 1e-4  # as in word2vec


@dataclass
class Task:
    """What a backend is given to train."""

    network: Network
    sampler: Sampler
    spans: Spans
    cbow: bool
    learning_rate: float
    uses: np.ndarray  # how many updates each row expects for each word that is kept

    def rate(self, position: int) -> float:
        """The learning rate falls in a straight line through the run."""
        share_left = 1 - position / self.spans.total
        return self.learning_rate * max(share_left, _LOWEST_RATE_SHARE)


class Backend(Protocol):
    table: Any  # an array, or a tensor on the device
    words_per_step: int  # how many it would best be given at a time

    def train(self, positions: range) -> tuple[float, float]:
        """Train on these spans. Returns the summed loss and the number of predictions."""

    def set_input_updates(self, update: np.ndarray) -> None:
        """Replace the `update` weights of the input composition."""

    def fetch_table(self) -> None:
        """Bring the network's table up to date with the backend's."""

    def send_table(self) -> None:
        """Bring the backend's table up to date with the network's."""
