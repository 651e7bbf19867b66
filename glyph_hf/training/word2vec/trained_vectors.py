"""From the trained table to a vector for each word and character."""

from typing import NamedTuple

import numpy as np

from glyph_hf.models.lexicon import SPECIAL_ROWS
from glyph_hf.support.linear_algebra import row_blocks
from glyph_hf.support.machine import release_memory
from glyph_hf.training.finishing.characters import PositionVectors
from glyph_hf.training.options import TrainOptions

from .composition import Layout, Network

# A character's trained row grows far longer than its frozen glyph term, which would be lost in it.
_BLENDED_FROZEN_EMPHASIS = 8


class TrainedVectors(NamedTuple):
    words: np.ndarray  # with the special rows
    characters: dict[str, PositionVectors]


def trained_vectors(network: Network, layout: Layout, options: TrainOptions) -> TrainedVectors:
    """The words' vectors overwrite the network's table, which cannot be trained afterwards."""
    if options.formula == "authors":  # their saved vectors leave the glyphs out
        for rows, _ in layout.frozen():
            network.table[rows] = 0
    characters = _character_vectors(network, layout, options)
    words = _word_vectors(network, layout.word_count, options)
    return TrainedVectors(words, characters)


def _sum_of_terms(
    character: str, table: np.ndarray, layout: Layout, frozen_weight: int
) -> np.ndarray:
    total = np.zeros(table.shape[1], np.float32)
    for term in layout.input_terms:
        if character in term.section.row_of:
            weight = frozen_weight if term.is_frozen else 1
            total += weight * table[term.first_row + term.section.row_of[character]]
    return total


def _character_vectors(
    network: Network, layout: Layout, options: TrainOptions
) -> dict[str, PositionVectors]:
    """Each character's row in its commonest sense, plus its radical or glyph terms."""
    table = network.table[:, : options.dim]
    was_trained = np.zeros(layout.first_output, bool)
    was_trained[network.inputs.row] = True
    frozen_weight = _BLENDED_FROZEN_EMPHASIS if options.char_blend else 1
    if layout.folded_terms:  # the characters' rows hold them once already
        frozen_weight -= 1

    def commonest_sense(row: int) -> np.ndarray:
        return table[row + network.senses.uses[row : row + layout.senses].argmax()]

    characters: dict[str, PositionVectors] = {}
    for character in layout.characters:
        rows = [layout.character_row(character, position) for position in range(layout.positions)]
        if was_trained[rows].any():
            terms = _sum_of_terms(character, table, layout, frozen_weight)
            characters[character] = [
                commonest_sense(row) + terms if was_trained[row] else None for row in rows
            ]
    return characters


def _in_memory_of(table: np.ndarray, row_count: int, dim: int) -> np.ndarray:
    """Unpadded rows at the start of the table's memory, or in new memory if they do not fit."""
    if row_count * dim > table.size:
        return np.empty((row_count, dim), np.float32)
    return table.reshape(-1)[: row_count * dim].reshape(row_count, dim)


def _word_vectors(network: Network, word_count: int, options: TrainOptions) -> np.ndarray:
    """A word's vector overwrites only rows that have been read, so no second table is needed."""
    table = network.table
    inputs = network.inputs
    if len(network.senses.picks):
        commonest_senses = network.senses.picks.argmax(1)
        inputs = inputs._replace(row=inputs.row + commonest_senses)
    matrix = inputs.matrix(inputs.forward, len(table))
    outputs = table[network.first_output :]
    words = _in_memory_of(table, word_count + SPECIAL_ROWS, options.dim)
    for rows in row_blocks(word_count):
        composed = matrix[rows] @ table + options.output_weight * outputs[rows]
        words[rows] = composed[:, : options.dim]
    words[word_count:] = 0
    release_memory(table.reshape(-1)[words.size :])
    return words
