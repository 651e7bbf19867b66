"""Sun et al.'s neural CRF segmenter, with optional bigram, character-kind and dictionary inputs."""

from collections.abc import Callable
from typing import Any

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

_LOOKUPS = ("codes", "bigram_keys", "lexicon_keys", "lexicon_weights")


def _legal(labels: list[str]) -> tuple[np.ndarray, ...]:
    """The scores of starting, of each step and of ending, as BIO or BIES labels allow."""
    if labels == WORD_LABELS:
        return LEGAL_START, LEGAL_STEP, LEGAL_END
    prefixes, names = np.array([(own[:2], own[2:]) for own in labels]).T
    goes_on, is_open = np.isin(prefixes, ["I-", "M-", "E-"]), np.isin(prefixes, ["B-", "I-", "M-"])
    goes_on &= "B-" in prefixes  # with I- and O alone, anything may follow anything
    must_go_on = is_open & ("E-" in prefixes)
    step = np.where(goes_on, is_open[:, None] & (names[:, None] == names), ~must_go_on[:, None])
    return tuple(np.float32(FORBIDDEN) * wrong for wrong in (goes_on, ~step, must_go_on))


def _sweep(
    emissions: Tensor, step: Tensor, first: Tensor, mask: Tensor, reduce: Callable[..., Tensor]
) -> Tensor:
    """At each position, the reduced score of the paths that arrive there, before its emission."""
    arriving = first.expand(len(emissions), -1)
    scores = []
    for emission, real in zip(emissions.unbind(1), mask.unbind(1), strict=True):
        scores.append(arriving)
        onward = reduce((arriving + emission)[:, :, None] + step, dim=1)
        arriving = torch.where(real[:, None], onward, arriving)
    return torch.stack(scores, dim=1)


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
        width += LEXICON_FEATURES if config.lexicon_count else 0
        self.dropout = nn.Dropout(config.dropout)
        self.hidden = nn.Conv1d(width, config.hidden_size, config.window, padding="same")
        labels: Any = config.num_labels
        self.output = nn.Linear(config.hidden_size, labels)
        self.transitions = nn.Parameter(torch.zeros(labels, labels))
        self.post_init()

    def _init_weights(self, module: Any) -> None:
        super()._init_weights(module)
        if module is self:
            nn.init.zeros_(self.transitions)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.characters

    def emissions(self, input_ids: Tensor) -> Tensor:
        lookups = {name: self.get_buffer(name).cpu() for name in _LOOKUPS}
        lookups["lexicon_weights"] = lookups["lexicon_weights"].float()
        tables = {name: tensor.numpy() for name, tensor in lookups.items()}
        found = context_features(input_ids.cpu().numpy(), tables)
        bigrams, covering = (torch.from_numpy(array).to(input_ids.device) for array in found)
        rows = self.character_rows[input_ids]
        if self.training and self.config.dropout:
            # Other text is full of unseen bigrams, so the model must do without them too.
            bigrams = bigrams * (torch.rand_like(covering[..., 0]) > self.config.dropout)
        parts = [self.dropout(self.characters(rows))]
        # The paper's network has neither, and CUDA crashes on an embedding of no width.
        if self.config.kind_size:
            parts.append(self.kinds(self.character_kinds[input_ids]))
        if self.config.bigram_size:
            parts.append(self.dropout(self.bigrams(bigrams)))
        if self.config.lexicon_count:
            parts.append(covering.to(self.dtype))
        inputs = torch.cat(parts, dim=-1) * (input_ids != PAD)[..., None]
        hidden = nn.functional.hardtanh(self.hidden(inputs.mT)).mT
        return self.output(hidden).float()

    def _labels(self) -> list[str]:
        return [label for _, label in sorted((self.config.id2label or {}).items())]

    def _constraints(self) -> tuple[Tensor, Tensor, Tensor]:
        legal = _legal(self._labels())
        start, step, end = (torch.tensor(array, device=self.device) for array in legal)
        return start, step + self.transitions.float(), end

    def negative_log_likelihood(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Of each sentence's tags, by the forward algorithm. A tag of -100 may be any."""
        start, step, end = self._constraints()
        last = mask.cumsum(1).argmax(1)

        def of_all_paths(scores: Tensor) -> Tensor:
            paths = _sweep(scores, step, start, mask, torch.logsumexp) + scores
            return (paths[torch.arange(len(paths)), last] + end).logsumexp(1)

        total = of_all_paths(emissions)
        if (mask & (tags < 0)).any():
            others = torch.arange(len(step), device=tags.device) != tags[..., None]
            return total - of_all_paths(emissions + FORBIDDEN * (others & (tags >= 0)[..., None]))
        tags = tags.clamp(min=0)
        gold = (emissions.gather(2, tags[..., None])[..., 0] * mask).sum(1)
        gold = gold + (step[tags[:, :-1], tags[:, 1:]] * mask[:, :-1] * mask[:, 1:]).sum(1)
        edges = tags.gather(1, torch.stack([mask.int().argmax(1), last], 1))
        return total - gold - start[edges[:, 0]] - end[edges[:, 1]]

    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        start, step, end = self._constraints()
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
        emissions = self.emissions(input_ids * mask)
        output: dict[str, Any] = {}
        if labels is not None:
            output["loss"] = self.negative_log_likelihood(emissions, labels, mask).mean()
        if labels is None or not self.training:
            if self._labels() == WORD_LABELS:
                code_points = self.code_points[input_ids * mask].cpu().numpy()
                emissions = emissions + emissions.new_tensor(marks_alone(code_points))
            output["logits"] = self.best_paths(emissions, mask)
        return TokenClassifierOutput(**output)
