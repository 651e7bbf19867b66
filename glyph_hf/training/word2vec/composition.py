"""Architectures as data: which table rows make up each word, and with what weights."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import han_characters
from glyph_hf.models.lexicon import POSITIONS, positions
from glyph_hf.support.linear_algebra import aligned_rows, fill_uniform
from glyph_hf.training.options import CLUSTER_MODES, TrainOptions
from glyph_hf.training.terms import Section, Term, TermInputs

SENSES = 3  # the most that a character has at one position, in the cluster modes
_POSITION_MODES = ("position", "position-cluster")
_DAMPED_FROM_COUNT = 20  # `char_damping` leaves a rarer word all of its characters


class Composition(NamedTuple):
    """Word w is the sum of `forward * table[row]` over entries `start[w]` to `start[w + 1]`.

    Each of those rows then receives `update` times the word's gradient; 0 freezes it.
    The fields are arrays, or tensors on a device.
    """

    start: Any
    row: Any
    forward: Any
    update: Any

    def matrix(self, weights: np.ndarray, row_count: int) -> Any:
        """A sparse matrix of words by table rows. `weights` has a number for each entry."""
        word_count = len(self.start) - 1
        return sparse.csr_array((weights, self.row, self.start), shape=(word_count, row_count))


class Compositions(NamedTuple):
    inputs: Composition
    targets: Composition


class Senses(NamedTuple):
    """A row with senses stands for several adjacent rows, of which one is picked at each use."""

    opened: np.ndarray  # by row, how many senses are in use; 0 for a row without senses
    uses: np.ndarray  # by row, how often it was picked
    picks: np.ndarray  # the same by input entry and sense; empty if no row has senses
    centre: np.ndarray  # the vector of a typical word


class Network(NamedTuple):
    """All that a kernel sees. Word w has its own row at w, and an output row."""

    table: Any
    first_output: int  # word w's output row is `first_output + w`
    inputs: Composition
    targets: Composition  # what the predicted word adds to CBOW's hidden vector
    senses: Senses
    output_rates: Any  # by word, what the steps of its output row are multiplied by


class PlacedTerm(NamedTuple):
    """A term's section, and where it lies in the table."""

    first_row: int
    section: Section

    @property
    def is_frozen(self) -> bool:
        return self.section.frozen is not None


def _place_terms(terms: Sequence[Term], inputs: TermInputs, first_row: int) -> list[PlacedTerm]:
    placed = []
    for term in terms:
        section = term(inputs)
        placed.append(PlacedTerm(first_row, section))
        first_row += section.size
    return placed


def _glyph_scale(options: TrainOptions, features: CharacterTable | None) -> float | None:
    """None where the paper's raw features are wanted, and fit into a row."""
    if options.preset and features and features.values.shape[1] <= options.dim:
        return None
    return options.glyph_scale


class Layout:
    """The table's sections: words, characters, each term's rows, then output vectors.

    A character has a row for each of its senses at each of its positions.
    """

    def __init__(
        self,
        words: Sequence[str],
        options: TrainOptions,
        features: CharacterTable | None,
        fold: bool = False,
    ) -> None:
        """With `fold`, frozen input terms are added to the characters' rows once, at the start."""
        architecture = options.architecture
        self.word_count = len(words)

        self.characters = han_characters(words) if architecture.characters else ""
        self.positions = POSITIONS if options.char_mode in _POSITION_MODES else 1
        self.senses = SENSES if options.char_mode in CLUSTER_MODES else 1
        self.rows_per_character = self.positions * self.senses
        self.first_rows = {
            character: self.word_count + index * self.rows_per_character
            for index, character in enumerate(self.characters)
        }

        self.first_term = self.word_count + len(self.characters) * self.rows_per_character
        term_inputs = TermInputs(
            characters=self.characters,
            features=features,
            dim=options.dim,
            glyph_scale=_glyph_scale(options, features),
        )
        all_terms = architecture.input_terms + architecture.target_terms
        terms = _place_terms(all_terms, term_inputs, self.first_term)
        self.input_terms = terms[: len(architecture.input_terms)]
        self.target_terms = terms[len(architecture.input_terms) :]
        folds = fold and self.senses == 1 and options.formula != "authors"
        self.folded_terms = [term for term in self.input_terms if folds and term.is_frozen]
        self.unfolded_terms = [term for term in self.input_terms if not (folds and term.is_frozen)]

        self.first_output = self.first_term + sum(term.section.size for term in terms)
        self.row_count = self.first_output + self.word_count

    def character_rows(self, character: str) -> slice:
        first_row = self.first_rows[character]
        return slice(first_row, first_row + self.rows_per_character)

    def character_row(self, character: str, position: int) -> int:
        """The row of the character's first sense at a position in a word."""
        return self.first_rows[character] + position % self.positions * self.senses

    def frozen(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The rows that are never trained, and their values."""
        for first_row, section in self.input_terms + self.target_terms:
            if section.frozen is not None:
                yield slice(first_row, first_row + section.size), section.frozen


class _CompositionBuilder:
    def __init__(self) -> None:
        self._start = [0]
        self._rows: list[int] = []
        self._forward: list[float] = []
        self._update: list[float] = []

    def add(self, row: int, forward: float, update: float) -> None:
        self._rows.append(row)
        self._forward.append(forward)
        self._update.append(update)

    def add_terms(
        self, terms: Sequence[PlacedTerm], characters: Sequence[str], forward: float, update: float
    ) -> None:
        for term in terms:
            row_of = term.section.row_of
            term_update = 0.0 if term.is_frozen else update
            for character in characters:
                if character in row_of:
                    self.add(term.first_row + row_of[character], forward, term_update)

    def end_word(self) -> None:
        self._start.append(len(self._rows))

    def finish(self) -> Composition:
        return Composition(
            start=np.array(self._start, np.int64),
            row=np.array(self._rows, np.int32),
            forward=np.array(self._forward, np.float32),
            update=np.array(self._update, np.float32),
        )


def _character_dampings(counts: np.ndarray, char_damping: float | None) -> list[float]:
    """What each word's characters count for. A frequent word relies less on them."""
    return (np.maximum(counts / _DAMPED_FROM_COUNT, 1) ** -(char_damping or 0.0)).tolist()


def compose(
    words: Sequence[str],
    counts: np.ndarray,
    layout: Layout,
    options: TrainOptions,
    non_compositional: Collection[str] = (),
) -> Compositions:
    """A word is its own row, plus the mean of its characters and their terms.

    Words in `non_compositional` use their own row alone.
    """
    dampings = _character_dampings(counts, options.char_damping)
    scale = 0.5 if options.formula == "authors" else 1.0
    inputs = _CompositionBuilder()
    targets = _CompositionBuilder()
    for word_row, (word, damping) in enumerate(zip(words, dampings, strict=True)):
        characters = [character for character in word if character in layout.first_rows]
        if not characters or word in non_compositional:
            inputs.add(word_row, forward=1.0, update=1.0)
        else:
            share = scale / len(characters)
            inputs.add(word_row, forward=scale, update=1.0)
            for character, position in zip(word, positions(len(word)), strict=True):
                if character in layout.first_rows:
                    row = layout.character_row(character, position)
                    inputs.add(row, forward=damping * share, update=damping)
            inputs.add_terms(
                layout.unfolded_terms, characters, forward=damping * share, update=damping
            )
            targets.add_terms(layout.target_terms, characters, forward=share, update=1.0)
        inputs.end_word()
        targets.end_word()
    return Compositions(inputs.finish(), targets.finish())


def make_senses(layout: Layout, inputs: Composition, width: int, growing: bool) -> Senses:
    """`growing` starts each character with one sense, for the non-parametric mode."""
    opened = np.zeros(layout.first_output, np.int32)
    entry_count = 0
    if layout.senses > 1:
        first_senses = slice(layout.word_count, layout.first_term, layout.senses)
        opened[first_senses] = 1 if growing else layout.senses
        entry_count = len(inputs.row)
    return Senses(
        opened=opened,
        uses=np.zeros(layout.first_output, np.int64),
        picks=np.zeros((entry_count, SENSES), np.int64),
        centre=np.zeros(width, np.float32),
    )


def _starting_table(layout: Layout, options: TrainOptions) -> np.ndarray:
    """Random input rows, the frozen terms' values, and output rows of zeros."""
    table = aligned_rows(layout.row_count, options.dim)
    fill_uniform(table[: layout.first_output, : options.dim], options.seed)
    for rows, values in layout.frozen():
        table[rows] = 0
        table[rows, : values.shape[1]] = values
    for term in layout.folded_terms:
        for character, row in term.section.row_of.items():
            table[layout.character_rows(character)] += table[term.first_row + row]
    return table


def make_network(
    words: Sequence[str],
    counts: np.ndarray,
    layout: Layout,
    options: TrainOptions,
    non_compositional: Collection[str] = (),
) -> Network:
    """The table at its starting values, and how each word is composed from it."""
    table = _starting_table(layout, options)
    inputs, targets = compose(words, counts, layout, options, non_compositional)
    growing = options.char_mode == "nonparametric"
    return Network(
        table=table,
        first_output=layout.first_output,
        inputs=inputs,
        targets=targets,
        senses=make_senses(layout, inputs, width=table.shape[1], growing=growing),
        output_rates=np.ones(len(words), np.float32),
    )
