"""Architectures as data: which table rows make up each word, and with what weights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.tables import RADICAL_COUNT, radicals
from glyph_hf.models.lexicon import POSITIONS, positions
from glyph_hf.models.normalization import HAN_CHARACTER

from .options import CLUSTER_MODES, TrainOptions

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


@dataclass
class Layout:
    """The table's sections: words, characters, radicals, frozen glyphs, output vectors."""

    word_count: int
    characters: str
    positions: int
    senses: int
    radical_count: int
    glyphs: str

    def __post_init__(self) -> None:
        self.rows_per_character = self.positions * self.senses
        self.first_radical = self.word_count + len(self.characters) * self.rows_per_character
        self.first_glyph = self.first_radical + self.radical_count
        self.first_output = self.first_glyph + len(self.glyphs)
        self.row_count = self.first_output + self.word_count


def han_characters(words: Sequence[str]) -> str:
    """In the order met, so the commonest come first."""
    return "".join(filter(HAN_CHARACTER.match, dict.fromkeys("".join(words))))


def make_layout(words: Sequence[str], options: TrainOptions, drawable: Collection[str]) -> Layout:
    characters = han_characters(words) if "+cwe" in options.arch else ""
    with_glyphs = options.arch.endswith(("ctxg", "targ"))
    return Layout(
        len(words),
        characters,
        POSITIONS if options.char_mode in ("position", "position-cluster") else 1,
        SENSES if options.char_mode in CLUSTER_MODES else 1,
        RADICAL_COUNT if options.arch.endswith("mge") else 0,
        "".join(c for c in characters if c in drawable) if with_glyphs else "",
    )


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
    opaque: Collection[str] = (),
) -> tuple[Composition, Composition]:
    """The input and target compositions. Words in `opaque` use their own row alone."""
    first_rows = {
        c: layout.word_count + i * layout.rows_per_character
        for i, c in enumerate(layout.characters)
    }
    glyph_rows = {c: layout.first_glyph + i for i, c in enumerate(layout.glyphs)}
    radical_of = radicals() if layout.radical_count else {}
    fades = np.maximum(counts / _DAMPED_FROM_COUNT, 1) ** -(options.char_damping or 0.0)
    scale = 0.5 if options.formula == "authors" else 1.0
    inputs, targets = _Entries(), _Entries()
    for row, (word, fade) in enumerate(zip(words, fades.tolist(), strict=True)):
        placed = zip(word, positions(len(word)), strict=True) if word not in opaque else ()
        parts = [(c, position) for c, position in placed if c in first_rows]
        inputs.add([row], scale if parts else 1.0, 1.0)
        if parts:
            share = scale / len(parts)
            inputs.add(
                [first_rows[c] + at % layout.positions * layout.senses for c, at in parts],
                fade * share,
                fade,
            )
            glyphs = [glyph_rows[c] for c, _ in parts if c in glyph_rows]
            if options.arch.endswith("ctxg"):
                inputs.add(glyphs, fade * share, 0.0)
            else:
                targets.add(glyphs, share, 0.0)
            targets.add(
                [layout.first_radical + radical_of[c] for c, _ in parts if c in radical_of],
                share,
                1.0,
            )
        inputs.end_word()
        targets.end_word()
    return inputs.finish(), targets.finish()


def make_senses(layout: Layout, inputs: Composition, width: int, growing: bool) -> Senses:
    """`growing` starts each character with one sense, for the non-parametric mode."""
    opened = np.zeros(layout.first_output, np.int32)
    if layout.senses > 1:
        opened[layout.word_count : layout.first_radical : layout.senses] = (
            1 if growing else layout.senses
        )
    picks = np.zeros((len(inputs.row) if layout.senses > 1 else 0, SENSES), np.int64)
    return Senses(
        opened, np.zeros(layout.first_output, np.int64), picks, np.zeros(width, np.float32)
    )
