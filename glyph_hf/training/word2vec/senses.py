"""The cluster modes' bookkeeping: which of a character's vectors are open, and how often used."""

from collections.abc import Mapping

import numpy as np

from glyph_hf.training.run.loop import copy_state
from glyph_hf.training.run.ranks import Ranks

from .composition import Layout, Network

_CENTRE_SAMPLE = 8192  # words, taken in proportion to their counts


class SenseTracker:
    def __init__(self, network: Network, layout: Layout, kept: np.ndarray, ranks: Ranks) -> None:
        """`kept` is each word's expected count after subsampling."""
        self._table = network.table
        self._senses = network.senses
        self._most_senses = layout.senses
        self._ranks = ranks
        quantiles = (np.arange(_CENTRE_SAMPLE) + 0.5) / _CENTRE_SAMPLE * kept.sum()
        self._typical_words = np.searchsorted(kept.cumsum(), quantiles)
        self._counts = {"picks": network.senses.picks, "uses": network.senses.uses}
        # What the counts were when the ranks last added them up.
        self._agreed_counts = {name: counts.copy() for name, counts in self._counts.items()}

    def update_centre(self) -> None:
        if self._most_senses > 1:
            self._senses.centre[:] = self._table[self._typical_words].mean(0)

    def synchronize(self) -> None:
        """Add up the ranks' counts, and open each sense that any rank has used."""
        if self._ranks.count == 1 or self._most_senses == 1:
            return
        for name, counts in self._counts.items():
            agreed = self._agreed_counts[name]
            agreed += self._ranks.summed(counts - agreed)
            counts[:] = agreed
        opened = self._senses.opened
        for sense in range(1, self._most_senses):
            is_next_to_open = opened[:-sense] == sense
            was_used = self._senses.uses[sense:] > 0
            opened[:-sense][is_next_to_open & was_used] += 1

    def state(self) -> dict[str, np.ndarray]:
        senses = self._senses
        return {"opened": senses.opened, "uses": senses.uses, "picks": senses.picks}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        has_senses = self._senses.opened > 0
        fewest = np.where(has_senses, 1, 0)
        most = np.where(has_senses, self._most_senses, 0)
        copy_state(self.state(), state)
        # The kernel does not check its indices.
        if np.any((state["opened"] < fewest) | (state["opened"] > most)):
            raise ValueError("a sense is out of range")
        copy_state(self._agreed_counts, state)
