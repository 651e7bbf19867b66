"""`init_from`: training a finished model further, on new text, in the same vector space."""

from itertools import chain

import numpy as np

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import character_counts
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.support.linear_algebra import ridge, row_blocks
from glyph_hf.training.finishing.characters import GlyphVectors, PositionVectors, assemble
from glyph_hf.training.finishing.extending import with_text_rule_of
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.vectors.stored import StoredModel, word_table

from .composition import Layout, Network

# A folder holds no output vectors, so they are learned first, with the inputs held still.
_OUTPUTS_ALONE_UNTIL = 0.2
_MOST_ANCHORS = 30_000


class Continuation:
    def __init__(
        self, data: TrainingInputs, earlier: StoredModel, layout: Layout, network: Network
    ) -> None:
        self._data, self._earlier = data, earlier
        corpus, lexicon, table = data.corpus, earlier.lexicon, network.table
        old = lexicon.vocabulary
        self._old_counts = dict(zip(old.words, old.counts, strict=True))
        # A row moves by the new text's share of all the evidence for it.
        mobility = np.ones(layout.row_count, np.float32)
        before = character_counts(old.words, old.counts)
        now = character_counts(corpus.words, corpus.counts)
        for i, character in enumerate(layout.characters):
            first = layout.word_count + i * layout.rows_per_character
            share = now[character] / (now[character] + before[character])
            mobility[first : first + layout.rows_per_character] = share
            for position in range(layout.positions):
                if (subword := lexicon.character_id(character, position)) is not None:
                    row = first + position * layout.senses
                    start = earlier.subword_vector(subword)
                    table[row : row + layout.senses, : earlier.dim] += start
        old_counts = [self._old_counts.get(word, 0) for word in corpus.words]
        mobility[: layout.word_count] = corpus.counts / (corpus.counts + old_counts)

        # A word's own row makes up the difference between its characters and its vector. A new
        # Latin word does not start from its hash, which is noise that training would have to undo.
        matrix = network.inputs.matrix(network.inputs.forward, layout.row_count)
        own_weight = network.inputs.forward[network.inputs.start[:-1]]
        for rows in row_blocks(layout.word_count):
            for row, composed in enumerate((matrix[rows] @ table)[:, : earlier.dim], rows.start):
                if (vector := earlier.vector(corpus.words[row], hashed=False)) is not None:
                    table[row, : earlier.dim] += (vector - composed) / own_weight[row]
        self._updates = network.inputs.update * mobility[network.inputs.row]

    def updates(self, progress: float) -> np.ndarray:
        return self._updates * (progress >= _OUTPUTS_ALONE_UNTIL)

    def _undo_drift(self, words: np.ndarray, characters: dict[str, PositionVectors]) -> None:
        """Take back, in place, the affine part of how the words of both texts moved.

        Training pulls every vector that it touches towards word2vec's lopsided space, and so
        away from the untouched ones and from the earlier model's whitening.
        """
        index = self._earlier.lexicon.index
        shared = [(row, index[w]) for row, w in enumerate(self._data.corpus.words) if w in index]
        if len(shared) < 2:
            return
        rows, earlier_rows = np.array(shared[:_MOST_ANCHORS]).T
        anchors = words[rows]
        back = self._earlier.words[earlier_rows] - anchors
        centre, shift = anchors.mean(0), back.mean(0)
        penalty = words.shape[1] / len(anchors)  # few anchors would be fitted exactly
        matrix = ridge(anchors - centre, back - shift, np.ones(len(anchors)), penalty)
        by_position = (
            vector for each in characters.values() for vector in each if vector is not None
        )
        for vectors in chain((words[block] for block in row_blocks(len(words))), by_position):
            vectors += (vectors - centre) @ matrix + shift

    def merged(self, words: np.ndarray, characters: dict[str, PositionVectors]) -> StoredModel:
        """The new vectors, with every word and character that only the earlier model has."""
        self._undo_drift(words, characters)
        data, earlier, old = self._data, self._earlier, self._earlier.lexicon.vocabulary
        counts = dict(self._old_counts)
        for word, count in zip(data.corpus.words, data.corpus.counts.tolist(), strict=True):
            counts[word] = counts.get(word, 0) + count
        vectors = dict(zip(old.words, earlier.words, strict=True))
        vectors.update(zip(data.corpus.words, words, strict=True))
        order = sorted(counts, key=counts.__getitem__, reverse=True)
        kept: dict[str, PositionVectors] = {
            character: list(earlier.tensors["characters"][rows])
            for character, rows in zip(old.characters, old.character_rows, strict=True)
        }
        codes = CharacterTable(old.glyphs, earlier.tensors["glyph_codes"])
        glyphs = GlyphVectors(codes, earlier.tensors["glyph_basis"])
        vocabulary = Vocabulary(order, [counts[word] for word in order])
        vocabulary.composition, vocabulary.both_scripts = old.composition, old.both_scripts
        hashed = earlier.tensors["characters"][-old.hashed_rows :] if old.hashed_rows else None
        arch, table = data.options.arch, word_table(np.array([vectors[word] for word in order]))
        model = assemble(arch, vocabulary, data.segmenter, table, kept | characters, glyphs, hashed)
        return with_text_rule_of(earlier, model)
