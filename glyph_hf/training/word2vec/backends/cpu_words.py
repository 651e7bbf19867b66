"""How the CPU kernel sums a word's rows into a vector, and sends a gradient back to them.

Vectors are passed by address. A word's `slot` is where `scratch.picked_senses` has its senses.
Here and in the other kernels, an index is cast to `uint64` to spare Numba's test for a negative.
"""

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_scratch import HotRows, Scratch
from .cpu_senses import pick_senses
from .emitter import address
from .simd import add_row, set_row

NO_SENSES = -1  # the slot of a word whose rows have no senses


@kernel
def row_address(table: np.ndarray, row: int, hot: HotRows) -> int:
    """Where this thread reads and writes a row: in its private copy, if it has one."""
    copy = hot.slots[uint64(row)]
    if copy < 0:
        return address(table, row)
    return address(hot.copies, np.int64(copy))


@kernel
def _entry_address(
    table: np.ndarray, parts: Composition, word: int, entry: int, slot: int, scratch: Scratch
) -> int:
    sense = scratch.picked_senses[slot, entry - parts.start[word]] if slot >= 0 else 0
    return row_address(table, parts.row[entry] + sense, scratch.hot)


@kernel
def compose_input(
    network: Network, draws: Draws, position: int, slot: int, vector: int, scratch: Scratch
) -> None:
    """Write the input vector of the word at `position`."""
    table = network.table
    inputs = network.inputs
    width = table.shape[1]
    word = draws.words[position]
    if len(network.senses.picks):
        pick_senses(network, draws, position, slot, scratch)
    # A word's first entry is its own row.
    first_entry = inputs.start[word]
    set_row(vector, inputs.forward[first_entry], row_address(table, word, scratch.hot), width)
    for entry in range(first_entry + 1, inputs.start[word + 1]):
        row = _entry_address(table, inputs, word, entry, slot, scratch)
        add_row(vector, inputs.forward[entry], row, width)


@kernel
def add_target_terms(network: Network, word: int, vector: int, scratch: Scratch) -> None:
    """Add what a predicted word gives to CBOW's hidden vector."""
    targets = network.targets
    for entry in range(targets.start[word], targets.start[word + 1]):
        row = row_address(network.table, targets.row[entry], scratch.hot)
        add_row(vector, targets.forward[entry], row, network.table.shape[1])


@kernel
def update_rows(
    table: np.ndarray,
    parts: Composition,
    word: int,
    slot: int,
    gradient: int,
    share: float,
    scratch: Scratch,
) -> None:
    """Add a share of the word's gradient to each of its rows that is not frozen."""
    for entry in range(parts.start[word], parts.start[word + 1]):
        if parts.update[entry] != 0:
            row = _entry_address(table, parts, word, entry, slot, scratch)
            add_row(row, share * parts.update[entry], gradient, table.shape[1])
