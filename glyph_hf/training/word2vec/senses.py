"""The cluster modes' bookkeeping: which of a character's vectors are open, and how often used."""

from collections.abc import Mapping

import numpy as np

from glyph_hf.training.run.loop import copy_state
from glyph_hf.training.run.ranks import Ranks

from .composition import Layout, Network

_CENTRE_SAMPLE = 8192


class SenseTracker:
    def __init__(self, network: Network, layout: Layout, kept: np.ndarray, ranks: Ranks) -> None:
        """`kept` is each word's expected count after subsampling."""
        self._table, self._senses = network.table, network.senses
        self._most, self._ranks = layout.senses, ranks
        quantiles = (np.arange(_CENTRE_SAMPLE) + 0.5) / _CENTRE_SAMPLE * kept.sum()
        self._typical_words = np.searchsorted(kept.cumsum(), quantiles)
        self._agreed = {"picks": self._senses.picks.copy(), "uses": self._senses.uses.copy()}

    def update_centre(self) -> None:
        if self._most > 1:
            self._senses.centre[:] = self._table[self._typical_words].mean(0)

    def synchronize(self) -> None:
        senses = self._senses
        if self._ranks.count == 1 or self._most == 1:
            return
        for name, agreed in self._agreed.items():
            agreed += self._ranks.summed(getattr(senses, name) - agreed)
            getattr(senses, name)[:] = agreed
        for sense in range(1, self._most):  # one that any rank has used is open
            used = (senses.opened[:-sense] == sense) & (senses.uses[sense:] > 0)
            senses.opened[:-sense][used] += 1

    def state(self) -> dict[str, np.ndarray]:
        return {name: getattr(self._senses, name) for name in ("opened", "uses", "picks")}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        has_senses = self._senses.opened > 0
        copy_state(self.state(), state)
        if np.any((state["opened"] < has_senses) | (state["opened"] > has_senses * self._most)):
            raise ValueError("a sense is out of range")
        copy_state(self._agreed, state)
