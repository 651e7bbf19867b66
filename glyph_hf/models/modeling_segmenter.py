"""Sun et al.'s neural CRF segmenter, with optional bigram, character-kind and dictionary inputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import TokenClassifierOutput

from .configuration_glyph import WORD_LABELS, GlyphSegmenterConfig
from .crf import (
    FORBIDDEN,
    LEGAL_END,
    LEGAL_START,
    LEGAL_STEP,
    LEXICON_FEATURES,
    PAD,
    context_features,
    marks_alone,
)
from .modeling_base import GlyphPreTrainedModel


class _PathScores(NamedTuple):
    """The score of each tag at a text's start, after each other tag, and at the text's end."""

    start: Tensor
    step: Tensor
    end: Tensor


def _legal_scores(labels: list[str], device: torch.device) -> _PathScores:
    """Zero for what BIO or BIES labels allow, and `FORBIDDEN` for the rest."""

    def as_tensor(scores: np.ndarray) -> Tensor:
        return torch.tensor(scores, device=device)

    if labels == WORD_LABELS:
        return _PathScores(as_tensor(LEGAL_START), as_tensor(LEGAL_STEP), as_tensor(LEGAL_END))
    prefixes = np.array([label[:2] for label in labels])
    names = np.array([label[2:] for label in labels])
    # With I- and O alone, anything may follow anything.
    continues_span = np.isin(prefixes, ["I-", "M-", "E-"]) & ("B-" in prefixes)
    may_be_continued = np.isin(prefixes, ["B-", "I-", "M-"])
    must_be_continued = may_be_continued & ("E-" in prefixes)
    # A row for the tag before, and a column for the tag after.
    is_same_span = may_be_continued[:, None] & (names[:, None] == names)
    may_follow = np.where(continues_span, is_same_span, ~must_be_continued[:, None])
    forbidden = np.float32(FORBIDDEN)
    return _PathScores(
        start=as_tensor(forbidden * continues_span),
        step=as_tensor(forbidden * ~may_follow),
        end=as_tensor(forbidden * must_be_continued),
    )


def _sweep(
    emissions: Tensor, step: Tensor, first: Tensor, mask: Tensor, reduce: Callable[..., Tensor]
) -> Tensor:
    """At each position, the reduced score of the paths that arrive there, before its emission.

    `torch.logsumexp` makes this the forward algorithm, and `torch.amax` makes it Viterbi's.
    """
    arriving = first.expand(len(emissions), -1)
    scores = []
    for emission, in_text in zip(emissions.unbind(1), mask.unbind(1), strict=True):
        scores.append(arriving)
        onward = reduce((arriving + emission)[:, :, None] + step, dim=1)
        arriving = torch.where(in_text[:, None], onward, arriving)
    return torch.stack(scores, dim=1)


def _last_positions(mask: Tensor) -> Tensor:
    return mask.cumsum(1).argmax(1)


def _log_partition(emissions: Tensor, scores: _PathScores, mask: Tensor) -> Tensor:
    """For each sentence, the log of the sum over all paths of the exponential of their scores."""
    paths = _sweep(emissions, scores.step, scores.start, mask, torch.logsumexp) + emissions
    at_end = paths[torch.arange(len(paths)), _last_positions(mask)]
    return (at_end + scores.end).logsumexp(1)


class GlyphSegmenterModel(GlyphPreTrainedModel):
    """`logits` scores the best path through each tag, so their argmax is the Viterbi path."""

    config_class = GlyphSegmenterConfig
    accepts_loss_kwargs = False
    code_points: Tensor
    character_rows: Tensor
    character_kinds: Tensor

    def __init__(self, config: GlyphSegmenterConfig) -> None:
        super().__init__(config)
        for name in ("code_points", "codes", "character_rows", "character_kinds"):
            self.register_buffer(name, torch.zeros(config.vocab_size, dtype=torch.long))
        self.register_buffer("bigram_keys", torch.zeros(config.bigram_count, dtype=torch.long))
        self.register_buffer("lexicon_keys", torch.zeros(config.lexicon_count, dtype=torch.long))
        self.register_buffer("lexicon_weights", torch.zeros(config.lexicon_count))
        self.characters = nn.Embedding(config.character_count, config.character_size)
        self.kinds = nn.Embedding(config.kind_count, config.kind_size)
        self.bigrams = nn.Embedding(config.bigram_count + 1, config.bigram_size)
        width = config.character_size + config.kind_size + config.bigram_size
        if config.lexicon_count:
            width += LEXICON_FEATURES
        self.dropout = nn.Dropout(config.dropout)
        self.hidden = nn.Conv1d(width, config.hidden_size, config.window, padding="same")
        tag_count: Any = config.num_labels
        self.output = nn.Linear(config.hidden_size, tag_count)
        self.transitions = nn.Parameter(torch.zeros(tag_count, tag_count))
        self.post_init()

    def _init_weights(self, module: Any) -> None:
        super()._init_weights(module)
        if module is self:
            nn.init.zeros_(self.transitions)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.characters

    def _context_features(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        """Those of `crf.context_features`, which works in NumPy."""
        tables = {
            name: self.get_buffer(name).cpu().numpy()
            for name in ("codes", "bigram_keys", "lexicon_keys")
        }
        tables["lexicon_weights"] = self.get_buffer("lexicon_weights").cpu().float().numpy()
        context = context_features(input_ids.cpu().numpy(), tables)
        bigrams = torch.from_numpy(context.bigram_rows).to(input_ids.device)
        covering = torch.from_numpy(context.covering_words).to(input_ids.device)
        return bigrams, covering

    def emissions(self, input_ids: Tensor) -> Tensor:
        """The score of each tag at each position."""
        bigrams, covering = self._context_features(input_ids)
        rows = self.character_rows[input_ids]
        if self.training and self.config.dropout:
            # Other text is full of unseen bigrams, so the model must do without them too.
            is_kept = torch.rand_like(covering[..., 0]) > self.config.dropout
            bigrams = bigrams * is_kept
        parts = [self.dropout(self.characters(rows))]
        # The paper's network has neither, and CUDA crashes on an embedding of no width.
        if self.config.kind_size:
            parts.append(self.kinds(self.character_kinds[input_ids]))
        if self.config.bigram_size:
            parts.append(self.dropout(self.bigrams(bigrams)))
        if self.config.lexicon_count:
            parts.append(covering.to(parts[0].dtype))
        inputs = torch.cat(parts, dim=-1) * (input_ids != PAD)[..., None]
        hidden = nn.functional.hardtanh(self.hidden(inputs.mT)).mT
        return self.output(hidden).float()

    def _labels(self) -> list[str]:
        return [label for _, label in sorted((self.config.id2label or {}).items())]

    def _path_scores(self) -> _PathScores:
        # Not `self.device`, which fails in a DataParallel replica.
        legal = _legal_scores(self._labels(), self.transitions.device)
        return legal._replace(step=legal.step + self.transitions.float())

    def negative_log_likelihood(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Of each sentence's tags, by the forward algorithm. A tag of -100 may be any."""
        scores = self._path_scores()
        all_paths = _log_partition(emissions, scores, mask)
        is_known = tags >= 0
        if (mask & ~is_known).any():
            is_other_tag = torch.arange(len(scores.step), device=tags.device) != tags[..., None]
            ruled_out = is_other_tag & is_known[..., None]
            return all_paths - _log_partition(emissions + FORBIDDEN * ruled_out, scores, mask)
        tags = tags.clamp(min=0)  # those of the padding
        emitted = emissions.gather(2, tags[..., None])[..., 0] * mask
        stepped = scores.step[tags[:, :-1], tags[:, 1:]] * mask[:, :-1] * mask[:, 1:]
        gold_path = emitted.sum(1) + stepped.sum(1)
        sentences = torch.arange(len(tags))
        first_tags = tags[sentences, mask.int().argmax(1)]
        last_tags = tags[sentences, _last_positions(mask)]
        return all_paths - gold_path - scores.start[first_tags] - scores.end[last_tags]

    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The score of the best path through each tag at each position, as a log softmax."""
        start, step, end = self._path_scores()
        before = _sweep(emissions, step, start, mask, torch.amax)
        after = _sweep(emissions.flip(1), step.T, end, mask.flip(1), torch.amax).flip(1)
        return (before + emissions + after).log_softmax(-1)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput:
        input_ids = input_ids.long()
        mask = input_ids != PAD if attention_mask is None else attention_mask.bool()
        if not input_ids.numel():
            return TokenClassifierOutput(
                logits=self.transitions.new_zeros(*mask.shape, len(self.transitions))
            )
        input_ids = input_ids.masked_fill(~mask, PAD)
        emissions = self.emissions(input_ids)
        output: dict[str, Any] = {}
        if labels is not None:
            output["loss"] = self.negative_log_likelihood(emissions, labels, mask).mean()
        if labels is None or not self.training:
            if self._labels() == WORD_LABELS:
                code_points = self.code_points[input_ids].cpu().numpy()
                emissions = emissions + emissions.new_tensor(marks_alone(code_points))
            output["logits"] = self.best_paths(emissions, mask)
        return TokenClassifierOutput(**output)
