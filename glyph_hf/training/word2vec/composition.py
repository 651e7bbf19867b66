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
from glyph_hf.training.terms import Section, TermInputs

SENSES = 3
_DAMPED_FROM_COUNT = 20


class Composition(NamedTuple):
    """Word w is the sum of `forward * table[row]` over entries `start[w]` to `start[w + 1]`.

    Each of those rows then receives `update` times the word's gradient; 0 freezes it.
    """

    start: Any
    row: Any
    forward: Any
    update: Any

    def matrix(self, weights: np.ndarray, row_count: int) -> Any:
        return sparse.csr_array((weights, self.row, self.start), (len(self.start) - 1, row_count))


class Senses(NamedTuple):
    """A row with `opened[row]` senses stands for that many adjacent rows, one picked each time."""

    opened: np.ndarray
    uses: np.ndarray
    picks: np.ndarray  # by entry of the input composition; empty if no row has senses
    centre: np.ndarray


class Network(NamedTuple):
    """All that a kernel sees. A word's own row is its id, and its output row follows the rest."""

    table: Any
    first_output: int
    inputs: Composition
    targets: Composition  # what the predicted word adds to CBOW's hidden vector
    senses: Senses
    output_rates: Any  # by word, what the steps of its output row are multiplied by


class Layout:
    """The table's sections: words, characters, each term's rows, then output vectors."""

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
        self.positions = POSITIONS if options.char_mode in ("position", "position-cluster") else 1
        self.senses = SENSES if options.char_mode in CLUSTER_MODES else 1
        self.rows_per_character = self.positions * self.senses
        self.first_term = self.word_count + len(self.characters) * self.rows_per_character
        self.first_rows = {
            c: self.word_count + i * self.rows_per_character for i, c in enumerate(self.characters)
        }
        raw = options.preset and features and features.values.shape[1] <= options.dim
        inputs = TermInputs(
            self.characters, features, options.dim, None if raw else options.glyph_scale
        )
        self.first_output = self.first_term
        self.input_terms = [self._place(term(inputs)) for term in architecture.input_terms]
        self.target_terms = [self._place(term(inputs)) for term in architecture.target_terms]
        self.row_count = self.first_output + self.word_count
        fold = fold and self.senses == 1 and options.formula != "authors"
        self.folded_terms = {
            first: section
            for first, section in self.input_terms
            if fold and section.frozen is not None
        }

    def _place(self, section: Section) -> tuple[int, Section]:
        first = self.first_output
        self.first_output += section.size
        return first, section

    def frozen(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The rows that are never trained, and their values."""
        for first, section in (*self.input_terms, *self.target_terms):
            if section.frozen is not None:
                yield slice(first, first + section.size), section.frozen


class _Entries:
    def __init__(self) -> None:
        self.start = [0]
        self.rows: list[int] = []
        self.forward: list[float] = []
        self.update: list[float] = []

    def add(self, rows: list[int], forward: float, update: float) -> None:
        self.rows += rows
        self.forward += [forward] * len(rows)
        self.update += [update] * len(rows)

    def add_terms(
        self,
        terms: Sequence[tuple[int, Section]],
        characters: Sequence[str],
        forward: float,
        update: float,
    ) -> None:
        for first, section in terms:
            rows = [first + section.row_of[c] for c in characters if c in section.row_of]
            self.add(rows, forward, update * (section.frozen is None))

    def end_word(self) -> None:
        self.start.append(len(self.rows))

    def finish(self) -> Composition:
        weights = (np.array(values, np.float32) for values in (self.forward, self.update))
        return Composition(np.array(self.start, np.int64), np.array(self.rows, np.int32), *weights)


def compose(
    words: Sequence[str],
    counts: np.ndarray,
    layout: Layout,
    options: TrainOptions,
    non_compositional: Collection[str] = (),
) -> tuple[Composition, Composition]:
    """The input and target compositions. Words in `non_compositional` use their own row alone."""
    first_rows = layout.first_rows
    fades = np.maximum(counts / _DAMPED_FROM_COUNT, 1) ** -(options.char_damping or 0.0)
    scale = 0.5 if options.formula == "authors" else 1.0
    inputs, targets = _Entries(), _Entries()
    terms = [
        (first, term) for first, term in layout.input_terms if first not in layout.folded_terms
    ]
    for row, (word, fade) in enumerate(zip(words, fades.tolist(), strict=True)):
        spelled = zip(word, positions(len(word)), strict=True)
        parts = [(c, at) for c, at in spelled if c in first_rows and word not in non_compositional]
        inputs.add([row], scale if parts else 1.0, 1.0)
        if parts:
            share = scale / len(parts)
            rows = [first_rows[c] + at % layout.positions * layout.senses for c, at in parts]
            inputs.add(rows, fade * share, fade)
            characters = [c for c, _ in parts]
            inputs.add_terms(terms, characters, fade * share, fade)
            targets.add_terms(layout.target_terms, characters, share, 1.0)
        inputs.end_word()
        targets.end_word()
    return inputs.finish(), targets.finish()


def make_senses(layout: Layout, inputs: Composition, width: int, growing: bool) -> Senses:
    """`growing` starts each character with one sense, for the non-parametric mode."""
    opened = np.zeros(layout.first_output, np.int32)
    if layout.senses > 1:
        firsts = slice(layout.word_count, layout.first_term, layout.senses)
        opened[firsts] = 1 if growing else layout.senses
    picks = np.zeros((len(inputs.row) if layout.senses > 1 else 0, SENSES), np.int64)
    return Senses(
        opened, np.zeros(layout.first_output, np.int64), picks, np.zeros(width, np.float32)
    )


def make_network(
    words: Sequence[str],
    counts: np.ndarray,
    layout: Layout,
    options: TrainOptions,
    non_compositional: Collection[str] = (),
) -> Network:
    """The table at its starting values, and how each word is composed from it."""
    table = aligned_rows(layout.row_count, options.dim)
    fill_uniform(table[: layout.first_output, : options.dim], options.seed)
    for rows, values in layout.frozen():
        table[rows] = 0
        table[rows, : values.shape[1]] = values
    for first, section in layout.folded_terms.items():
        for character, row in section.row_of.items():
            own = layout.first_rows[character]
            table[own : own + layout.rows_per_character] += table[first + row]
    inputs, targets = compose(words, counts, layout, options, non_compositional)
    senses = make_senses(layout, inputs, table.shape[1], options.char_mode == "nonparametric")
    rates = np.ones(len(words), np.float32)
    return Network(table, layout.first_output, inputs, targets, senses, rates)
