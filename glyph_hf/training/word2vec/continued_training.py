"""`init_from`: training a finished model further, on new text, in the same vector space."""

import numpy as np

from glyph_hf.hanzi.characters import character_counts
from glyph_hf.support.linear_algebra import ridge, row_blocks
from glyph_hf.training.corpus.encoding import Corpus
from glyph_hf.training.finishing.characters import (
    PositionVectors,
    every_vector,
)
from glyph_hf.training.finishing.merging import merged_model
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.vectors.stored import StoredModel

from .composition import Layout, Network

# A folder holds no output vectors, so for this share of the run the inputs are held still.
_OUTPUTS_ALONE_UNTIL = 0.2
_MOST_ANCHORS = 30_000  # the commonest words of both texts, on which the drift is measured


def _mobility(corpus: Corpus, earlier: StoredModel, layout: Layout) -> np.ndarray:
    """What each row's steps are multiplied by: the new text's share of all the evidence for it."""
    mobility = np.ones(layout.row_count, np.float32)
    earlier_counts = earlier.lexicon.word_counts()
    counts_before = [earlier_counts.get(word, 0) for word in corpus.words]
    mobility[: layout.word_count] = corpus.counts / (corpus.counts + counts_before)

    vocabulary = earlier.lexicon.vocabulary
    old_uses = character_counts(vocabulary.words, vocabulary.counts)
    new_uses = character_counts(corpus.words, corpus.counts)
    for character in layout.characters:
        all_uses = new_uses[character] + old_uses[character]
        mobility[layout.character_rows(character)] = new_uses[character] / all_uses
    return mobility


def _start_from(earlier: StoredModel, corpus: Corpus, layout: Layout, network: Network) -> None:
    """Change the table, so that its characters and words start where the earlier model has them."""
    table = network.table
    for character in layout.characters:
        for position in range(layout.positions):
            subword = earlier.lexicon.character_id(character, position)
            if subword is not None:
                row = layout.character_row(character, position)
                table[row : row + layout.senses, : earlier.dim] += earlier.subword_vector(subword)

    # A word's own row makes up the difference between its characters and its vector.
    inputs = network.inputs
    matrix = inputs.matrix(inputs.forward, layout.row_count)
    word_row_weights = inputs.forward[inputs.start[:-1]]
    for rows in row_blocks(layout.word_count):
        composed_block = (matrix[rows] @ table)[:, : earlier.dim]
        for row, composed in enumerate(composed_block, rows.start):
            # A new Latin word's hash is noise, which training would have to undo.
            vector = earlier.vector(corpus.words[row], hashed=False)
            if vector is not None:
                table[row, : earlier.dim] += (vector - composed) / word_row_weights[row]


class Continuation:
    """Starts a new network from an earlier model, and merges the two when it is trained."""

    def __init__(
        self, data: TrainingInputs, earlier: StoredModel, layout: Layout, network: Network
    ) -> None:
        """Changes the network's table."""
        self._data = data
        self._earlier = earlier
        _start_from(earlier, data.corpus, layout, network)
        mobility = _mobility(data.corpus, earlier, layout)
        self._updates = network.inputs.update * mobility[network.inputs.row]

    def updates(self, progress: float) -> np.ndarray:
        """The input composition's `update` weights, when this share of the run is done."""
        if progress < _OUTPUTS_ALONE_UNTIL:
            return np.zeros_like(self._updates)
        return self._updates

    def merged(self, words: np.ndarray, characters: dict[str, PositionVectors]) -> StoredModel:
        """The new vectors, with every word and character that only the earlier model has."""
        self._undo_drift(words, characters)
        return merged_model(self._data, self._earlier, words, characters)

    def _undo_drift(self, words: np.ndarray, characters: dict[str, PositionVectors]) -> None:
        """Take back, in place, the affine part of how the words of both texts moved.

        Training pulls every vector that it touches towards word2vec's lopsided space, and so
        away from the untouched ones and from the earlier model's whitening.
        """
        spellings = self._data.corpus.words
        earlier_index = self._earlier.lexicon.index
        anchor_rows = [row for row, word in enumerate(spellings) if word in earlier_index]
        anchor_rows = anchor_rows[:_MOST_ANCHORS]
        if len(anchor_rows) < 2:
            return
        anchors = words[anchor_rows]
        earlier_rows = [earlier_index[spellings[row]] for row in anchor_rows]
        way_back = self._earlier.words[earlier_rows] - anchors

        centre = anchors.mean(0)
        shift = way_back.mean(0)
        penalty = words.shape[1] / len(anchors)  # few anchors would be fitted exactly
        matrix = ridge(anchors - centre, way_back - shift, np.ones(len(anchors)), penalty)
        word_blocks = [words[rows] for rows in row_blocks(len(words))]
        for vectors in word_blocks + every_vector(characters):
            vectors += (vectors - centre) @ matrix + shift
