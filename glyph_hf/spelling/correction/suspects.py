"""The places of a batch where the models look for errors."""

import numpy as np

from .batch import Batch

# Of a symbol and the next. Leaving out the places that are less surprising halves the work.
_LEAST_SURPRISE = 7.5


class Suspects:
    """The editable places that surprise the n-grams, and what each symbol would mean there.

    Attributes:
        is_suspect: For each place of the batch, whether it is one of them.
        places: Those places in order. Each table has a row for each, and a column for each symbol
            of the model's alphabet.
        costs: A table of what it costs to suppose that the symbol was meant.
        network_gains: A table of how much likelier the network finds the symbol than the one that
            is written, as a log. It is None if the model has no network.
    """

    def __init__(self, batch: Batch, editable: np.ndarray) -> None:
        self.batch = batch
        next_surprises = np.append(batch.surprises[1:], 0)
        self.is_suspect = editable & (batch.surprises + next_surprises > _LEAST_SURPRISE)
        self.places = np.flatnonzero(self.is_suspect)

        model = batch.model
        width = len(model.alphabet)
        written = map(batch.written, self.places.tolist())
        costs = [model.channel.costs(character, batch.errors) for character in written]
        self.costs = np.array(costs, np.float32).reshape(-1, width)

        self.network_gains: np.ndarray | None = None
        if model.network:
            self.network_gains = model.network.gains(batch.points, self.places, width)

    def rows_of(self, places: np.ndarray | range) -> np.ndarray:
        """Where some of the places are in the tables."""
        return np.searchsorted(self.places, places)
