"""Training a model's text vectors: a span must find its paragraph, and a query its answer.

The words' own vectors stay. What is learned is the rule of `models/pooling.py`: each feature's
weight, the offsets and the projection.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from glyph_hf.evaluation.metrics import ndcg_of_one_answer
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.support.linear_algebra import unit, whitening
from glyph_hf.training.options import AdaptOptions
from glyph_hf.training.run.dense import DenseObjective
from glyph_hf.training.run.loop import Step
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.stored import StoredModel

from .mobility import mobility_by_rarity
from .spans import HeldOutScores, TokenRanges, TrainingTexts
from .sparse_sums import weighted_sums

# The sizes, rates and weights here were tuned.
_PARAGRAPHS_PER_BATCH = 512
_SPANS_PER_PARAGRAPH = 4
_SPANS_FOR_RARE_WORDS = 10  # where only those learn, each must be met more often
_PAIRS_PER_BATCH = 256
_SENTENCES_PER_BATCH = 1024
_FEWEST_BATCHES = 100  # in a run, unless the user gives `epochs`
_COSINE_SCALE = 20.0  # turns cosines into logits
_CUT_OUT_SHARE = 0.4  # how often a span is missing from its own paragraph
_PROJECTION_RATE = 0.03  # as a share of the learning rate
_TEACHER_WEIGHT = 10.0  # of its loss, beside that of the spans
_WHITENING = 0.7  # 1 would make the principal axes equal
_WHITENED_SPANS = 10_000  # from which the axes are found
_CHARACTER_LENGTH = 1.5  # of a new offset, in lengths of a word's vector

# Held-out texts are scored at this share of the run. Then they join the rest, since users search
# those too.
_HELD_OUT_UNTIL = 0.6
_HELD_OUT_BRIEFLY_UNTIL = 0.15  # where a text gains only through its own rare words
_SCORED_SPANS = 1000
_DISTRACTORS = 2000  # the other texts, among which held-out ones must be found


def _sample(count: int, most: int, random: np.random.Generator) -> np.ndarray:
    return random.choice(count, min(count, most), replace=False)


def feature_counts(model: StoredModel, words: Sequence[str]) -> Any:
    """A sparse matrix: how often each word has each feature."""
    lists = [features for _, features in TextFeatures(model.lexicon).of(words)]
    columns = np.fromiter(chain.from_iterable(lists), np.int64)
    starts = np.cumsum([0, *map(len, lists)])
    shape = (len(words), len(model.tensors["text_weights"]))
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
    counts.sum_duplicates()
    return counts


class TextRule(nn.Module):
    """The rule of `models/pooling.py`, with gradients for the features that the texts have."""

    rows: Tensor
    weights: Tensor
    offset_weights: Tensor
    mobility: Tensor

    def __init__(self, model: StoredModel, used: np.ndarray, mobility: np.ndarray) -> None:
        """`used` are the features that the texts have, in order.

        `mobility` has, for each of the model's offsets, what its steps are multiplied by.
        """
        super().__init__()
        rule = model.text_rule()
        first_subword = len(rule["text_offsets"])
        is_subword = used >= first_subword
        self.offset_ids = used[~is_subword]
        self.subword_ids = used[is_subword]

        weights = rule["text_weights"]
        rows = list(map(model.subword_vector, (self.subword_ids - first_subword).tolist()))
        self._freeze("rows", np.array(rows, np.float32).reshape(-1, model.dim))
        self._freeze("weights", weights[self.subword_ids])
        # Adam's steps are all of one size, so an offset is slowed by being held in larger units.
        mobility = mobility[self.offset_ids]
        self._freeze("mobility", mobility[:, None])
        self._freeze("offset_weights", weights[self.offset_ids] * mobility)

        # A subword's weight is multiplied by the exponential of its gain, so it keeps its sign.
        self.gains = nn.Parameter(torch.zeros(len(self.subword_ids)))
        offsets = rule["text_offsets"][self.offset_ids] / mobility[:, None]
        self.offsets = nn.Parameter(torch.from_numpy(offsets))
        self.projection = nn.Parameter(torch.tensor(rule["text_projection"]))

    def _freeze(self, name: str, values: np.ndarray) -> None:
        self.register_buffer(name, torch.from_numpy(values), persistent=False)

    def forward(self, offsets: Any, subwords: Any) -> Tensor:
        """Texts' vectors, up to their length, from sparse counts of both kinds of feature."""
        sums = weighted_sums(offsets, self.offset_weights, self.offsets)
        sums = sums + weighted_sums(subwords, self.weights * self.gains.exp(), self.rows)
        return sums @ self.projection


class SentenceObjective(DenseObjective):
    """Trains a model's `TextRule`.

    Attributes:
        span_scores: How well spans find their held-out paragraphs.
        pair_scores: How well held-out queries find their answers, if any are held out.
    """

    unit = "texts"

    def __init__(
        self,
        options: AdaptOptions,
        ranks: Ranks,
        model: StoredModel,
        texts: TrainingTexts,
        keeps_everyday_words: bool = False,
    ) -> None:
        """With `keeps_everyday_words`, only the offsets of rarer words and characters move."""
        super().__init__(options, ranks)
        self._keeps_everyday_words = keeps_everyday_words
        self._model = model
        self._texts = texts
        features = feature_counts(model, texts.words)
        mobility = np.ones(len(model.lexicon.vocabulary.offsets), np.float32)
        if keeps_everyday_words:
            mobility = mobility_by_rarity(model)
        self.rule = TextRule(model, np.unique(features.indices), mobility)
        self._offsets_of_words = features[:, self.rule.offset_ids]
        self._subwords_of_words = features[:, self.rule.subword_ids]

        paragraphs = len(texts.paragraphs)
        queries = len(texts.pairs.queries)
        per_epoch = math.ceil(max(paragraphs / _PARAGRAPHS_PER_BATCH, queries / _PAIRS_PER_BATCH))
        epochs = options.epochs or math.ceil(_FEWEST_BATCHES / per_epoch)
        self.items = epochs * max(paragraphs, queries)
        self.start(self.rule, self._adam(options), epochs * per_epoch)
        held_out_share = _HELD_OUT_BRIEFLY_UNTIL if keeps_everyday_words else _HELD_OUT_UNTIL
        self._held_out_until = math.ceil(held_out_share * self.length)

        # The model is scored as it came, before the rule gets its starting values.
        self.span_scores = HeldOutScores(before=self._score_held_out_spans())
        self.pair_scores = HeldOutScores(before=self._score_held_out_pairs())
        if not keeps_everyday_words:
            if options.offsets:
                self._tell_characters_apart()
            self._whiten()
        if len(texts.sentences):
            self._teacher_vectors = self._in_our_space(texts.teacher_vectors)

    def _adam(self, options: AdaptOptions) -> torch.optim.Adam:
        rate = options.learning_rate
        shared_rate = 0.0 if self._keeps_everyday_words else rate  # these move every text
        groups: list[dict[str, Any]] = [
            {"params": [self.rule.offsets], "lr": rate if options.offsets else 0.0},
            {"params": [self.rule.gains], "lr": shared_rate},
            {"params": [self.rule.projection], "lr": _PROJECTION_RATE * shared_rate},
        ]
        return torch.optim.Adam(groups, rate, fused=True)

    def _tell_characters_apart(self) -> None:
        """Start each new character's offset at random, so that texts sharing it are alike."""
        keys = self._model.lexicon.vocabulary.offsets
        offsets = self.rule.offsets.detach()
        is_character = [len(keys[row]) == 1 for row in self.rule.offset_ids.tolist()]
        is_new = self.tensor(is_character).bool() & ~offsets.any(1)
        shape = (int(is_new.sum()), self._model.dim)
        directions = unit(np.random.default_rng(0).standard_normal(shape, np.float32))
        length = _CHARACTER_LENGTH * self.rule.rows.norm(dim=1).median()
        offsets[is_new] = length * self.tensor(directions)

    def _whiten(self) -> None:
        """A corpus's texts crowd into a few directions, which gradient steps are slow to undo."""
        random = np.random.default_rng(0)
        paragraphs = self._texts.paragraphs
        chosen = random.integers(self._texts.held_out, len(paragraphs), _WHITENED_SPANS)
        matrix = whitening(self._unit_vectors(paragraphs.spans(chosen, random)), _WHITENING)
        with torch.no_grad():
            self.rule.projection.copy_(self.rule.projection @ self.tensor(matrix))

    def _in_our_space(self, teacher_vectors: np.ndarray) -> np.ndarray:
        """The teacher's vectors, turned to lie nearest to ours (orthogonal Procrustes)."""
        theirs = unit(teacher_vectors @ whitening(teacher_vectors, _WHITENING))
        ours = self._unit_vectors(self._texts.sentences)
        left, _, right = np.linalg.svd(theirs.T @ ours, full_matrices=False)
        return unit(theirs @ left @ right)

    def _vectors(self, *groups: TokenRanges) -> tuple[Tensor, ...]:
        """A table of vectors for each group of texts, from one pass through the rule."""
        word_count = len(self._texts.words)
        counts = sparse.vstack([texts.counts(word_count) for texts in groups], "csr")
        vectors = self.rule(counts @ self._offsets_of_words, counts @ self._subwords_of_words)
        return vectors.float().split([len(texts) for texts in groups])

    def _unit_vectors(self, texts: TokenRanges) -> np.ndarray:
        with torch.no_grad():
            (vectors,) = self._vectors(texts)
        return unit(vectors.cpu().numpy())

    def _span_cosines(
        self, chosen: np.ndarray, sources: np.ndarray, random: np.random.Generator
    ) -> Tensor:
        """The cosine of each span with each chosen paragraph.

        `sources` has, for each span, the position in `chosen` of the paragraph to take it from.
        """
        paragraphs = self._texts.paragraphs.windows(chosen, random)
        spans = paragraphs.spans(sources, random)
        paragraph_vectors, span_vectors, queries = self._vectors(
            paragraphs, spans, spans.thinned(random)
        )
        source_rows = self.tensor(sources)
        # A vector is a sum over words, so subtracting a span's vector cuts the span out.
        is_cut_out = self.tensor(random.random((len(sources), 1)) < _CUT_OUT_SHARE)
        source_vectors = paragraph_vectors[source_rows] - span_vectors * is_cut_out
        queries = functional.normalize(queries)
        cosines = queries @ functional.normalize(paragraph_vectors).T
        with_source = (queries * functional.normalize(source_vectors)).sum(dim=1, keepdim=True)
        return cosines.scatter(1, source_rows[:, None], with_source.to(cosines.dtype)).float()

    def _score_held_out_spans(self) -> float:
        """nDCG@10 when spans look for their held-out paragraphs among those and some others."""
        random = np.random.default_rng(0)
        held_out = np.arange(self._texts.held_out)
        trained_on = np.arange(self._texts.held_out, len(self._texts.paragraphs))
        chosen = np.append(held_out, random.permutation(trained_on)[:_DISTRACTORS])
        sources = np.resize(held_out, _SCORED_SPANS)
        with torch.no_grad():
            cosines = self._span_cosines(chosen, sources, random).cpu().numpy()
        return float(ndcg_of_one_answer(cosines, sources))

    def _score_held_out_pairs(self) -> float:
        """nDCG@10 when held-out queries look for their answers among those and some others."""
        pairs = self._texts.pairs
        held_out = np.flatnonzero(pairs.held_out)
        if not len(held_out):
            return np.nan
        random = np.random.default_rng(0)
        others = _sample(len(pairs.queries), _DISTRACTORS, random)
        choices = pairs.choices(np.append(held_out, others), random)
        queries = self._unit_vectors(pairs.queries.windows(held_out, random))
        candidates = self._unit_vectors(pairs.candidates.windows(choices.candidates, random))
        cosines = np.where(choices.also_right[: len(held_out)], -np.inf, queries @ candidates.T)
        return float(ndcg_of_one_answer(cosines, choices.answers[: len(held_out)]))

    @property
    def _is_holding_out(self) -> bool:
        return math.isnan(self.span_scores.after)

    def step(self, position: int) -> Step:
        step = super().step(position)
        if position < self._held_out_until <= step.position:
            self.span_scores = self.span_scores._replace(after=self._score_held_out_spans())
            self.pair_scores = self.pair_scores._replace(after=self._score_held_out_pairs())
        return step

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        loss = self._span_loss(random)
        if len(self._texts.pairs.queries):
            loss += self._pair_loss(random)
        if len(self._texts.sentences):
            loss += _TEACHER_WEIGHT * self._teacher_loss(random)
        return loss

    def _span_loss(self, random: np.random.Generator) -> Tensor:
        """A span must pick its paragraph from those of the batch."""
        first = self._texts.held_out if self._is_holding_out else 0
        chosen = first + _sample(len(self._texts.paragraphs) - first, _PARAGRAPHS_PER_BATCH, random)
        spans = _SPANS_FOR_RARE_WORDS if self._keeps_everyday_words else _SPANS_PER_PARAGRAPH
        sources = np.tile(np.arange(len(chosen)), spans)
        cosines = self._span_cosines(chosen, sources, random)
        return functional.cross_entropy(_COSINE_SCALE * cosines, self.tensor(sources))

    def _pair_loss(self, random: np.random.Generator) -> Tensor:
        """A query must pick its answer from the batch's answers and hard negatives."""
        pairs = self._texts.pairs
        usable = np.arange(len(pairs.queries))
        if self._is_holding_out:
            usable = usable[~pairs.held_out]
        chosen = usable[_sample(len(usable), _PAIRS_PER_BATCH, random)]
        choices = pairs.choices(chosen, random)
        queries, candidates = self._vectors(
            pairs.queries.windows(chosen, random),
            pairs.candidates.windows(choices.candidates, random),
        )
        cosines = functional.normalize(queries) @ functional.normalize(candidates).T
        cosines = cosines.float().masked_fill(self.tensor(choices.also_right), -math.inf)
        return functional.cross_entropy(_COSINE_SCALE * cosines, self.tensor(choices.answers))

    def _teacher_loss(self, random: np.random.Generator) -> Tensor:
        """A sentence's vector must point where the teacher's does."""
        sentences = self._texts.sentences
        chosen = _sample(len(sentences), _SENTENCES_PER_BATCH, random)
        (ours,) = self._vectors(sentences.windows(chosen, random))
        theirs = self.tensor(self._teacher_vectors[chosen])
        return 1 - functional.cosine_similarity(ours, theirs).mean()

    def state(self) -> dict[str, np.ndarray]:
        return {
            **super().state(),
            "held_out": self.span_scores.stored(),
            "held_out_pairs": self.pair_scores.stored(),
        }

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        super().restore(state)
        self.span_scores = HeldOutScores.restored(state["held_out"])
        self.pair_scores = HeldOutScores.restored(state["held_out_pairs"])

    def result(self) -> StoredModel:
        rule = self.rule.cpu()
        learned = {name: array.copy() for name, array in self._model.text_rule().items()}
        learned["text_weights"][rule.subword_ids] *= rule.gains.detach().exp().numpy()
        learned["text_offsets"][rule.offset_ids] = (rule.offsets.detach() * rule.mobility).numpy()
        learned["text_projection"] = rule.projection.detach().numpy()
        return replace(self._model, tensors=self._model.tensors | learned)
