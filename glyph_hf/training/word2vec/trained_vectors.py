"""From the trained table to a vector for each word and character."""

import numpy as np

from glyph_hf.models.lexicon import SPECIAL_ROWS
from glyph_hf.support.linear_algebra import row_blocks
from glyph_hf.training.finishing.characters import PositionVectors
from glyph_hf.training.options import TrainOptions

from .composition import Layout, Network

# A character's trained row grows far longer than its frozen glyph term, which would be lost in it.
_BLENDED_FROZEN_EMPHASIS = 8


def trained_vectors(
    network: Network, layout: Layout, options: TrainOptions
) -> tuple[np.ndarray, dict[str, PositionVectors]]:
    """The word table, with its special rows, and the characters. Consumes the network."""
    if options.formula == "authors":
        for rows, _ in layout.frozen():
            network.table[rows] = 0
    characters = _character_vectors(network, layout, options)
    return _word_vectors(network, layout.word_count, options), characters


def _character_vectors(
    network: Network, layout: Layout, options: TrainOptions
) -> dict[str, PositionVectors]:
    """Each character's row in its commonest sense, plus its radical or glyph terms."""
    table, uses = network.table[:, : options.dim], network.senses.uses
    used = np.zeros(layout.first_output, bool)
    used[network.inputs.row] = True
    emphasis = _BLENDED_FROZEN_EMPHASIS if options.char_blend else 1
    if layout.folded_terms:  # the characters' rows hold them once already
        emphasis -= 1
    characters: dict[str, PositionVectors] = {}
    for character, first in layout.first_rows.items():
        rows = range(first, first + layout.rows_per_character, layout.senses)
        if not used[rows].any():
            continue
        terms = sum(
            (1 if section.frozen is None else emphasis) * table[start + section.row_of[character]]
            for start, section in layout.input_terms
            if character in section.row_of
        )
        characters[character] = [
            table[row + uses[row : row + layout.senses].argmax()] + terms if used[row] else None
            for row in rows
        ]
    return characters


def _word_vectors(network: Network, count: int, options: TrainOptions) -> np.ndarray:
    """Each word's finished vector overwrites its own row, so no second table is needed."""
    inputs, table = network.inputs, network.table
    if len(network.senses.picks):
        inputs = inputs._replace(row=inputs.row + network.senses.picks.argmax(1))
    matrix = inputs.matrix(inputs.forward, len(table))
    shape = (count + SPECIAL_ROWS, options.dim)
    size = shape[0] * shape[1]
    memory = table.reshape(-1)[:size] if size <= table.size else np.empty(size, np.float32)
    words = memory.reshape(shape)
    for rows in row_blocks(count):
        outputs = table[network.first_output :][rows]
        composed = matrix[rows] @ table + options.output_weight * outputs
        words[rows] = composed[:, : options.dim]
    words[count:] = 0
    return words
