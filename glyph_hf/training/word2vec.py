"""The CBOW and skip-gram family: sets up the table, steps a backend, and composes the result."""

from collections.abc import Mapping

import numpy as np
import torch

from glyph_hf.models.lexicon import SPECIAL_ROWS
from glyph_hf.progress import logger
from glyph_hf.vectors.queries import unit
from glyph_hf.vectors.stored import StoredModel

from .backends import Task, choose_backend, make_backend
from .characters import (
    GlyphVectors,
    Placed,
    assemble,
    character_counts,
    fit_glyph_vectors,
    mean_vector,
)
from .composition import Network, compose, make_layout, make_senses
from .continuing import Continuation
from .finishing import blend, even_out
from .job import Job
from .kernels.simd import TILE, aligned_rows
from .linear import fill_uniform, row_blocks
from .loop import Step, copy_state
from .ranks import SharedTable
from .sampling import Spans, make_sampler, noise_chances

BLOCK = 16
# A shared negative takes one large step for all of a block's pairs. In skip-gram, which has six
# pairs a word, that noise shrinks frequent words' vectors, so more are drawn and each counts less.
SKIPGRAM_BLOCK, SKIPGRAM_SPREAD = 4, 2
# With fewer words, the same few rows take every shared negative's step.
_FEWEST_WORDS_FOR_LONG_BLOCKS = 5000
_FEWEST_STEPS = 200
_CENTRE_SAMPLE = 8192
# A trained character's row grows to many times the length of its frozen glyph term.
_BLENDED_GLYPH_EMPHASIS = 8


class Word2VecObjective:
    unit = "words"

    def __init__(self, job: Job) -> None:
        self._job = job
        options, corpus, ranks = job.options, job.corpus, job.ranks
        backend = choose_backend(options, ranks.device)
        drawable = job.features.index if job.features else {}
        self.layout = layout = make_layout(corpus.words, options, drawable)
        job.check_memory(layout.row_count, copies=1 + (ranks.count > 1))
        inputs, targets = compose(corpus.words, corpus.counts, layout, options, job.opaque)
        table = self._initial_table()
        senses = make_senses(layout, inputs, table.shape[1], options.char_mode == "nonparametric")
        self.network = Network(table, layout.first_output, inputs, targets, senses)
        self._continuation = job.earlier and Continuation(job, job.earlier, layout, self.network)

        cbow = options.arch.startswith("cbow")
        block, spread = (BLOCK, 1) if cbow else (SKIPGRAM_BLOCK, SKIPGRAM_SPREAD)
        block = block if len(corpus.words) >= _FEWEST_WORDS_FOR_LONG_BLOCKS else TILE
        sampler = make_sampler(
            corpus.counts, options.subsample, options.window, options.negatives, block, spread
        )
        self._kept = corpus.counts * sampler.keep.astype(np.float64)
        spans = Spans(corpus.ids, options.epochs, options.seed)
        task = Task(
            self.network, sampler, spans, cbow, options.learning_rate, self._expected_uses(cbow)
        )
        self._backend = make_backend(backend, task, options.threads, ranks.device)
        self.length, self.items = spans.total, corpus.size * options.epochs
        own_spans = min(
            self._backend.words_per_step // spans.size, spans.total // (_FEWEST_STEPS * ranks.count)
        )
        own_spans = ranks.of_main(max(own_spans, options.threads))
        self._stride = own_spans * ranks.count
        kept_per_step = self._kept.sum() * own_spans / spans.per_epoch
        self._shared = SharedTable(
            self._backend.table, ranks, task.uses * kept_per_step / (options.window + 1)
        )
        self._counted = {"picks": senses.picks.copy(), "uses": senses.uses.copy()}

    def _initial_table(self) -> np.ndarray:
        options, layout, features = self._job.options, self.layout, self._job.features
        table = aligned_rows(layout.row_count, options.dim)
        fill_uniform(table[: layout.first_glyph, : options.dim], options.seed)
        if features and layout.glyphs:
            raw = options.preset == "paper" and features.values.shape[1] <= options.dim
            if raw:
                glyphs = features.of(layout.glyphs)
            else:
                glyphs = options.glyph_scale * unit(
                    features.reduced(options.dim, layout.glyphs).of(layout.glyphs)
                )
            if options.preset == "paper" and not options.glyph_model:
                logger.warning(
                    "for the paper's glyph features, "
                    "pass --glyph-model from train-glyphs --recipe paper"
                )
            table[layout.first_glyph : layout.first_output, : glyphs.shape[1]] = glyphs
        return table

    def _expected_uses(self, cbow: bool) -> np.ndarray:
        options, network, rows = self._job.options, self.network, self.layout.row_count
        shares, pairs = self._kept / self._kept.sum(), options.window + 1
        uses = pairs * shares @ network.inputs.matrix(network.inputs.update, rows)
        uses += shares @ network.targets.matrix(network.targets.update, rows)
        noise = options.negatives * noise_chances(self._job.corpus.counts)
        uses[network.first_output :] = (shares + noise) * (1 if cbow else pairs)
        senses = uses[self.layout.word_count : self.layout.first_radical].reshape(
            -1, self.layout.senses
        )
        senses[:] = senses[:, :1]
        return uses

    def step(self, position: int) -> Step:
        ranks, senses = self._job.ranks, self.network.senses
        self._shared.begin()
        if self._continuation:
            self._backend.set_input_updates(self._continuation.updates(position / self.length))
        if len(senses.picks):
            quantiles = (np.arange(_CENTRE_SAMPLE) + 0.5) / _CENTRE_SAMPLE * self._kept.sum()
            senses.centre[:] = self.network.table[
                np.searchsorted(self._kept.cumsum(), quantiles)
            ].mean(0)
        stop = min(position + self._stride, self.length)
        loss, predictions = self._backend.train(range(position + ranks.index, stop, ranks.count))
        self._shared.exchange()
        return Step(stop, loss, predictions)

    def synchronize(self) -> None:
        ranks, senses = self._job.ranks, self.network.senses
        self._shared.exchange(everything=True)
        if ranks.count > 1 and len(senses.picks):
            for name, agreed in self._counted.items():
                agreed += ranks.summed(torch.from_numpy(getattr(senses, name) - agreed)).numpy()
                getattr(senses, name)[:] = agreed
            for sense in range(1, self.layout.senses):  # one that any rank has used is open
                senses.opened[:-sense][
                    (senses.opened[:-sense] == sense) & (senses.uses[sense:] > 0)
                ] += 1
        if not self._backend.table.is_cpu:
            torch.from_numpy(self.network.table).copy_(self._backend.table)

    def state(self) -> dict[str, np.ndarray]:
        senses = self.network.senses
        return {
            "table": self.network.table,
            "opened": senses.opened,
            "uses": senses.uses,
            "picks": senses.picks,
        }

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        has_senses = self.network.senses.opened > 0
        copy_state(self.state(), state)
        if np.any(
            (state["opened"] < has_senses) | (state["opened"] > has_senses * self.layout.senses)
        ):
            raise ValueError("a sense is out of range")
        copy_state(self._counted, state)
        self._backend.table.copy_(torch.from_numpy(self.network.table))

    def result(self) -> StoredModel:
        """Consumes the table."""
        job, options = self._job, self._job.options
        if options.formula == "authors":
            self.network.table[self.layout.first_glyph : self.layout.first_output] = 0
        characters = self._trained_characters()
        words = self._word_vectors()
        if self._continuation:
            return self._continuation.merged(words[:-SPECIAL_ROWS], characters)
        counts = character_counts(job.corpus.words, job.corpus.counts)
        known, corpus = words[:-SPECIAL_ROWS], job.corpus
        even_out(known, characters, options)
        if options.char_blend:
            blend(known, corpus.words, corpus.counts, characters, options.char_blend, job.opaque)
        glyphs = GlyphVectors()
        if job.features:
            glyphs = fit_glyph_vectors(
                job.features, {c: mean_vector(p) for c, p in characters.items()}, counts
            )
        return assemble(options.arch, job.vocabulary(), job.segmenter, words, characters, glyphs)

    def _trained_characters(self) -> dict[str, Placed]:
        layout, network, dim = self.layout, self.network, self._job.options.dim
        used = np.zeros(layout.first_output, bool)
        used[network.inputs.row] = True
        glyph_rows = {c: layout.first_glyph + i for i, c in enumerate(layout.glyphs)}
        emphasis = _BLENDED_GLYPH_EMPHASIS if self._job.options.char_blend else 1
        characters: dict[str, Placed] = {}
        for i, character in enumerate(layout.characters):
            glyph = 0
            if character in glyph_rows and used[glyph_rows[character]]:
                glyph = emphasis * network.table[glyph_rows[character], :dim]
            first = layout.word_count + i * layout.rows_per_character
            rows = range(first, first + layout.rows_per_character, layout.senses)
            if used[rows].any():
                commonest = [
                    row + network.senses.uses[row : row + layout.senses].argmax() for row in rows
                ]
                characters[character] = [
                    network.table[sense, :dim] + glyph if used[row] else None
                    for row, sense in zip(rows, commonest, strict=True)
                ]
        return characters

    def _word_vectors(self) -> np.ndarray:
        """Composed over the words' own rows, which come first, to spare a second table."""
        options, network, count = self._job.options, self.network, self.layout.word_count
        inputs, table = network.inputs, network.table
        if len(network.senses.picks):
            inputs = inputs._replace(row=inputs.row + network.senses.picks.argmax(1))
        matrix = inputs.matrix(inputs.forward, len(table))
        shape = (count + SPECIAL_ROWS, options.dim)
        fits = shape[0] * shape[1] <= table.size
        words = (
            table.reshape(-1)[: shape[0] * shape[1]].reshape(shape)
            if fits
            else np.empty(shape, np.float32)
        )
        for rows in row_blocks(count):
            composed = (
                matrix[rows] @ table + options.output_weight * table[network.first_output :][rows]
            )
            words[rows] = composed[:, : options.dim]
        words[count:] = 0
        return words
