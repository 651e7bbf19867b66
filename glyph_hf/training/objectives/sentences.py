"""Training a model's text vectors: a span must find its paragraph, and a query its answer.

The words' own vectors stay. What is learned is the rule of `models/pooling.py`: each feature's
weight, the offsets and the projection.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.evaluation.metrics import ndcg_of_one_answer
from glyph_hf.support.linear_algebra import unit, whitening
from glyph_hf.training.options import AdaptOptions
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.run.loop import Step
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from .spans import TokenRanges, TrainingTexts
from .sparse_sums import weighted_sums

_PARAGRAPHS_PER_BATCH = 512
_SPANS_PER_PARAGRAPH = 4
_PAIRS_PER_BATCH = 256
_SCALE = 20.0
_CUT_OUT = 0.4  # how often a span is missing from its own paragraph
_PROJECTION_RATE = 0.03
_FEWEST_BATCHES = 100
# Held-out paragraphs are scored here and then join the rest, since users search those too.
_HELD_OUT_UNTIL = 0.6
_TEACHER_WEIGHT = 10.0
_WHITENING, _WHITENED_SPANS = 0.7, 10_000
_CHARACTER_LENGTH = 1.5  # of a new offset, in lengths of a word's vector


def _sample(count: int, most: int, random: np.random.Generator) -> np.ndarray:
    return random.choice(count, min(count, most), replace=False)


class TextRule(nn.Module):
    """The rule of `models/pooling.py`, with gradients for the features that the texts have."""

    rows: Tensor
    weights: Tensor
    offset_weights: Tensor

    def __init__(self, encoder: TextEncoder, used: np.ndarray) -> None:
        """`used` are the features that the texts have, in order."""
        super().__init__()
        rule, first = encoder.rule, encoder.features.first_subword
        self.offset_ids, self.subword_ids = used[used < first], used[used >= first]
        every = sparse.eye_array(len(rule["text_weights"]), dtype=np.float32, format="csr")
        chosen = every[self.subword_ids]
        self.register_buffer("rows", torch.from_numpy(encoder.sums(chosen)), persistent=False)
        for name, ids in (("weights", self.subword_ids), ("offset_weights", self.offset_ids)):
            weights = torch.from_numpy(rule["text_weights"][ids])
            self.register_buffer(name, weights, persistent=False)
        self.gains = nn.Parameter(torch.zeros(len(self.subword_ids)))
        self.offsets = nn.Parameter(torch.from_numpy(rule["text_offsets"][self.offset_ids]))
        self.projection = nn.Parameter(torch.tensor(rule["text_projection"]))

    def forward(self, offsets: Any, subwords: Any) -> Tensor:
        """Texts' vectors, up to their length, from sparse counts of both kinds of feature."""
        sums = weighted_sums(offsets, self.offset_weights, self.offsets)
        sums = sums + weighted_sums(subwords, self.weights * self.gains.exp(), self.rows)
        return sums @ self.projection


class SentenceObjective(DenseObjective):
    unit = "texts"

    def __init__(
        self, options: AdaptOptions, ranks: Ranks, model: StoredModel, texts: TrainingTexts
    ) -> None:
        super().__init__(options, ranks)
        self._model, self._texts = model, texts
        encoder = TextEncoder(model)
        counts = encoder.feature_counts(texts.words)
        self.rule = TextRule(encoder, np.unique(counts.indices))
        self._features = counts[:, self.rule.offset_ids], counts[:, self.rule.subword_ids]
        paragraphs, queries = len(texts.paragraphs), len(texts.pairs.queries)
        batches = max(paragraphs / _PARAGRAPHS_PER_BATCH, queries / _PAIRS_PER_BATCH)
        self._per_epoch = math.ceil(batches)
        epochs = options.epochs or -(-_FEWEST_BATCHES // self._per_epoch)
        self.items = epochs * max(paragraphs, queries)
        rate = options.learning_rate
        groups: list[dict[str, Any]] = [
            {"params": [self.rule.offsets], "lr": rate if options.offsets else 0.0},
            {"params": [self.rule.gains]},
            {"params": [self.rule.projection], "lr": _PROJECTION_RATE * rate},
        ]
        self.start(self.rule, torch.optim.Adam(groups, rate, fused=True), epochs * self._per_epoch)
        self._held_out_until = math.ceil(_HELD_OUT_UNTIL * self.length)
        self.held_out = np.array([self._score_held_out(), np.nan])  # before and after
        self.held_out_pairs = np.array([self._score_held_out_pairs(), np.nan])
        if options.offsets:
            self._tell_characters_apart()
        self._whiten()
        if len(texts.sentences):
            self._taught = self._in_own_space(texts.taught)

    def _tell_characters_apart(self) -> None:
        """Start each new character's offset at random, so that texts sharing it are alike."""
        keys, offsets = self._model.lexicon.vocabulary.offsets, self.rule.offsets.detach()
        single = self.tensor([len(keys[row]) == 1 for row in self.rule.offset_ids.tolist()]).bool()
        new = single & ~offsets.any(1)
        shape = int(new.sum()), self._model.dim
        directions = unit(np.random.default_rng(0).standard_normal(shape, np.float32))
        length = _CHARACTER_LENGTH * self.rule.rows.norm(dim=1).median()
        offsets[new] = length * self.tensor(directions)

    def _whiten(self) -> None:
        """A corpus's texts crowd into a few directions, which gradient steps are slow to undo."""
        texts, random = self._texts, np.random.default_rng(0)
        chosen = random.integers(texts.held_out, len(texts.paragraphs), _WHITENED_SPANS)
        matrix = whitening(self._encoded(texts.paragraphs.spans(chosen, random)[0]), _WHITENING)
        with torch.no_grad():
            self.rule.projection.copy_(self.rule.projection @ self.tensor(matrix))

    def _in_own_space(self, taught: np.ndarray) -> np.ndarray:
        """The teacher's vectors, turned to lie nearest to ours (orthogonal Procrustes)."""
        taught = unit(taught @ whitening(taught, _WHITENING))
        ours = self._encoded(self._texts.sentences)
        left, _, right = np.linalg.svd(taught.T @ ours, full_matrices=False)
        return unit(taught @ left @ right)

    def _encoded(self, runs: TokenRanges) -> np.ndarray:
        with torch.no_grad():
            return unit(self._vectors(runs.counts(len(self._texts.words)))[0].cpu().numpy())

    def _vectors(self, *counts: Any) -> tuple[Tensor, ...]:
        """For sparse counts of words, a row for each text."""
        stacked = sparse.vstack(counts, "csr")
        vectors = self.rule(*(stacked @ features for features in self._features))
        return vectors.float().split([part.shape[0] for part in counts])

    def _span_scores(
        self, chosen: np.ndarray, asking: np.ndarray, random: np.random.Generator
    ) -> Tensor:
        """The cosine of a span from each of `chosen[asking]` with each chosen paragraph."""
        paragraphs = self._texts.paragraphs.windows(chosen, random)
        parts = paragraphs, *paragraphs.spans(asking, random)
        width = len(self._texts.words)
        whole, spans, queries = self._vectors(*(part.counts(width) for part in parts))
        own = self.tensor(asking)
        rest = whole[own] - spans * self.tensor(random.random((len(asking), 1)) < _CUT_OUT)
        queries = functional.normalize(queries)
        scores = queries @ functional.normalize(whole).T
        with_own = (queries * functional.normalize(rest)).sum(1, True).to(scores.dtype)
        return scores.scatter(1, own[:, None], with_own).float()

    def _score_held_out(self) -> float:
        """nDCG@10 when spans look for their held-out paragraphs among those and some others."""
        held, random = self._texts.held_out, np.random.default_rng(0)
        others = random.permutation(np.arange(held, len(self._texts.paragraphs)))[:2000]
        asking = np.resize(np.arange(held), 1000)
        chosen = np.append(np.arange(held), others)
        with torch.no_grad():
            scores = self._span_scores(chosen, asking, random).cpu().numpy()
        return ndcg_of_one_answer(scores, asking)

    def _score_held_out_pairs(self) -> float:
        """nDCG@10 when held-out queries look for their answers among those and some others."""
        pairs, random = self._texts.pairs, np.random.default_rng(0)
        if not len(held := np.flatnonzero(pairs.held_out)):
            return np.nan
        others = _sample(len(pairs.queries), 2000, random)
        candidates, own, also_right = pairs.batch(np.append(held, others), random)
        sides = pairs.queries.windows(held, random), pairs.candidates.windows(candidates, random)
        queries, found = map(self._encoded, sides)
        scores = np.where(also_right[: len(held)], -np.inf, queries @ found.T)
        return ndcg_of_one_answer(scores, own[: len(held)])

    def step(self, position: int) -> Step:
        step = super().step(position)
        if position < self._held_out_until <= step.position:
            self.held_out[1] = self._score_held_out()
            self.held_out_pairs[1] = self._score_held_out_pairs()
        return step

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        texts, width = self._texts, len(self._texts.words)
        first = texts.held_out * bool(np.isnan(self.held_out[1]))
        count = len(texts.paragraphs) - first
        chosen = first + _sample(count, _PARAGRAPHS_PER_BATCH, random)
        asking = np.tile(np.arange(len(chosen)), _SPANS_PER_PARAGRAPH)
        scores = self._span_scores(chosen, asking, random)
        loss = functional.cross_entropy(_SCALE * scores, self.tensor(asking))
        if len(texts.pairs.queries):
            loss += self._pair_loss(random)
        if len(texts.sentences):
            chosen = _sample(len(texts.sentences), 2 * _PARAGRAPHS_PER_BATCH, random)
            (ours,) = self._vectors(texts.sentences.windows(chosen, random).counts(width))
            cosines = functional.cosine_similarity(ours, self.tensor(self._taught[chosen]))
            loss += _TEACHER_WEIGHT * (1 - cosines.mean())
        return loss

    def _pair_loss(self, random: np.random.Generator) -> Tensor:
        """A query must pick its answer from the batch's answers and hard negatives."""
        pairs, width = self._texts.pairs, len(self._texts.words)
        usable = np.flatnonzero(~(pairs.held_out & np.isnan(self.held_out[1])))
        chosen = usable[_sample(len(usable), _PAIRS_PER_BATCH, random)]
        candidates, own, also_right = pairs.batch(chosen, random)
        sides = pairs.queries.windows(chosen, random), pairs.candidates.windows(candidates, random)
        queries, found = map(functional.normalize, self._vectors(*(s.counts(width) for s in sides)))
        scores = (queries @ found.T).float().masked_fill(self.tensor(also_right), -math.inf)
        return functional.cross_entropy(_SCALE * scores, self.tensor(own))

    def state(self) -> dict[str, np.ndarray]:
        scores = {"held_out": self.held_out, "held_out_pairs": self.held_out_pairs}
        return super().state() | {name: np.nan_to_num(own, nan=-1) for name, own in scores.items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        super().restore(state)
        self.held_out = np.where(state["held_out"] < 0, np.nan, state["held_out"])
        pairs = state.get("held_out_pairs", np.full(2, -1))  # format 2 held none out
        self.held_out_pairs = np.where(pairs < 0, np.nan, pairs)

    def result(self) -> StoredModel:
        rule, learned = self.rule.cpu(), {n: t.copy() for n, t in self._model.text_rule().items()}
        learned["text_weights"][rule.subword_ids] *= rule.gains.detach().exp().numpy()
        learned["text_offsets"][rule.offset_ids] = rule.offsets.detach().numpy()
        learned["text_projection"] = rule.projection.detach().numpy()
        return replace(self._model, tensors=self._model.tensors | learned)
