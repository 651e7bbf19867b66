"""Word vectors as a transformers model: a table for known words, composition for the rest."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import (
    BaseModelOutputWithPooling,
    SequenceClassifierOutput,
    TokenClassifierOutput,
)

from .configuration_glyph import GlyphConfig
from .modeling_base import GlyphPreTrainedModel

NO_SUBWORD = -1


def _in_order(char_ids: Any, attention_mask: Any) -> tuple[Tensor | None, Tensor | None]:
    """Most models take the mask second. It has one dimension fewer than `char_ids`."""
    is_mask = attention_mask is None and char_ids is not None and char_ids.ndim == 2
    return (None, char_ids) if is_mask else (char_ids, attention_mask)


def _standardized(vectors: Tensor) -> Tensor:
    return nn.functional.normalize(vectors, dim=-1, eps=1e-6) * vectors.shape[-1] ** 0.5


def _warn_of_missing(name: str, effect: str) -> None:
    message = f"without `{name}`, {effect}; pass all that the tokenizer gives: model(**inputs)"
    warnings.warn(message, stacklevel=2)


class GlyphReader(nn.Module):
    """Reads a word's glyph features with a 2-layer GRU. Each head is two dense ELU layers."""

    centre: Tensor  # the vocabulary's mean vector, which would swamp every cosine
    projection: Tensor  # evens out the principal axes of the centred vectors

    def __init__(self, features: int, size: int, dim: int, heads: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(dim))
        self.register_buffer("projection", torch.eye(dim))
        self.gru = nn.GRU(features, size, num_layers=2, batch_first=True)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(size, size), nn.ELU(), nn.Linear(size, dim), nn.ELU())
            for _ in range(heads)
        )

    def forward(self, glyphs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(words, characters, features) to (heads, words, dim). `lengths` excludes padding."""
        states = self.gru(glyphs)[0]
        state = states[:, -1] if lengths is None else states[torch.arange(len(states)), lengths - 1]
        return torch.stack([head(state) for head in self.heads])


class GlyphModel(GlyphPreTrainedModel):
    """`last_hidden_state` has a row per word; `pooler_output` is the text's vector."""

    config_class = GlyphConfig
    base_model_prefix = "glyph"
    _no_split_modules = ["GlyphModel"]  # noqa: RUF012 - transformers' own attribute
    characters: Tensor
    glyph_codes: Tensor
    glyph_basis: Tensor
    text_weights: Tensor
    text_offsets: Tensor
    text_projection: Tensor

    def __init__(self, config: GlyphConfig) -> None:
        super().__init__(config)
        dim = config.hidden_size
        self.words = nn.Embedding(config.vocab_size, dim)
        self.register_buffer("characters", torch.zeros(config.character_count, dim))
        self.register_buffer("glyph_codes", torch.zeros(config.glyph_count, config.glyph_size))
        if config.rnn_size:
            self.reader = GlyphReader(config.glyph_size, config.rnn_size, dim, config.rnn_heads)
        else:
            self.register_buffer("glyph_basis", torch.zeros(config.glyph_size, dim))
        if config.text_feature_count:
            self.register_buffer("text_weights", torch.ones(config.text_feature_count))
            self.register_buffer("text_offsets", torch.zeros(config.text_offset_count, dim))
            self.register_buffer("text_projection", torch.eye(dim))
        if config.quantized:
            for name, table in self._quantizable().items():
                self.register_buffer(f"{name}_scale", torch.ones(len(table), 1))
        self.post_init()

    def _quantizable(self) -> dict[str, Tensor]:
        buffers = ["characters", "glyph_codes"]
        if self.config.text_feature_count:
            buffers.append("text_offsets")
        return {"words": self.words.weight} | {name: self.get_buffer(name) for name in buffers}

    def after_loading(self) -> None:
        if self.config.quantized:
            self._dequantize()
        for name in ("characters", "glyph_codes", "glyph_basis") * self.config.train_characters:
            if (table := self._buffers.get(name)) is not None and table.numel():
                setattr(self, name, nn.Parameter(table))

    def _dequantize(self) -> None:
        """Turn int8 rows into ordinary floats, so that they can be fine-tuned and saved."""
        dtype = self.get_buffer("words_scale").dtype
        for name, table in self._quantizable().items():
            table.data = table.data.to(dtype) * self.get_buffer(f"{name}_scale")
            delattr(self, f"{name}_scale")
        self.words.weight.requires_grad_()
        self.config.quantized = False

    def get_input_embeddings(self) -> nn.Embedding:
        return self.words

    def set_input_embeddings(self, value: Any) -> None:
        self.words = value

    def compose(self, subwords: Tensor) -> Tensor:
        """The vectors of unknown words, from rows of subwords that are padded with `NO_SUBWORD`.

        Subwords count the glyphs, then the characters, then the words, so that adding tokens
        moves none of them.
        """
        present = subwords != NO_SUBWORD
        lengths = present.sum(1)
        if self.config.rnn_size:
            heads = self.reader(self.glyph_codes[subwords.clamp(min=0)], lengths)
            return (heads.sum(0) - self.reader.centre) @ self.reader.projection
        ones = self.characters.new_ones(subwords.shape)
        return self._weighted_sums(subwords, ones) / lengths[:, None]

    def _weighted_sums(self, subwords: Tensor, weights: Tensor) -> Tensor:
        """One vector for each row of subwords. Negative ones are left out."""
        first_character = len(self.glyph_codes)
        first_word = first_character + len(self.characters)
        total = self.characters.new_zeros(len(subwords), self.config.hidden_size)
        tables: list[tuple[int, float, Callable[[Tensor], Tensor]]] = [
            (first_character, first_word, self.characters.__getitem__),
            (first_word, math.inf, self.words),
        ]
        if not self.config.rnn_size:
            tables.insert(
                0, (0, first_character, lambda rows: self.glyph_codes[rows] @ self.glyph_basis)
            )
        for first, end, look_up in tables:
            chosen = (subwords >= first) & (subwords < end)
            rows = look_up(subwords[chosen] - first) * weights[chosen][:, None]
            total = total.index_add(0, chosen.nonzero()[:, 0], rows.to(total.dtype))
        return total

    def pool(self, hidden: Tensor, mask: Tensor, text_ids: Tensor | None) -> Tensor:
        """The texts' vectors, by the rule in `pooling.py`. `text_ids` has each word's features."""
        if not self.config.text_feature_count:
            shares = mask / mask.sum(1, keepdim=True).clamp(min=1)
            return (hidden * shares[..., None].to(hidden.dtype)).sum(1)
        if text_ids is None or not text_ids.numel():
            text_ids = torch.full((*mask.shape, 1), NO_SUBWORD, device=mask.device)
        text_ids = text_ids.masked_fill(mask[..., None] == 0, NO_SUBWORD)
        plain = (mask > 0) & (text_ids[..., 0] == NO_SUBWORD) & hidden.any(-1)
        features = text_ids.flatten(1)
        weights = (self.text_weights[features] * (features != NO_SUBWORD)).float()
        totals = (weights.sum(1) + plain.sum(1)).clamp(min=1e-30)[:, None]
        shares = (weights / totals).to(hidden.dtype)
        pooled = (hidden * (plain / totals)[..., None].to(hidden.dtype)).sum(1)
        pooled = pooled + self._weighted_sums(features - len(self.text_offsets), shares)
        offset = (features != NO_SUBWORD) & (features < len(self.text_offsets))
        rows = self.text_offsets[features[offset]] * shares[offset][:, None]
        return pooled.index_add(0, offset.nonzero()[:, 0], rows) @ self.text_projection

    def embed(
        self,
        input_ids: Tensor | None,
        char_ids: Tensor | None,
        attention_mask: Tensor | None,
        inputs_embeds: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        """Each word's vector, and the mask."""
        char_ids, attention_mask = _in_order(char_ids, attention_mask)
        if inputs_embeds is not None:
            hidden = inputs_embeds
        elif input_ids is not None:
            hidden = self.words(input_ids.long())  # an empty batch arrives as floats
        else:
            raise ValueError("pass input_ids or inputs_embeds")
        mask = hidden.new_ones(hidden.shape[:2]) if attention_mask is None else attention_mask
        if char_ids is not None and char_ids.numel():
            unknown = (char_ids[..., 0] != NO_SUBWORD) & (mask > 0)
            if unknown.any():
                composed = self.compose(char_ids[unknown]).to(hidden.dtype)
                hidden = hidden.index_put((unknown,), composed)
        elif char_ids is None and input_ids is not None and self._lacks_subwords(input_ids):
            _warn_of_missing("char_ids", "a word outside the vocabulary has no vector")
        return hidden, mask

    def _lacks_subwords(self, input_ids: Tensor) -> bool:
        composes, padding = len(self.characters) + len(self.glyph_codes), self.config.pad_token_id
        return bool(composes and padding is not None and (input_ids == padding + 1).any())

    def forward(
        self,
        input_ids: Tensor | None = None,
        char_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        text_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        hidden, mask = self.embed(input_ids, char_ids, attention_mask, inputs_embeds)
        if text_ids is None and inputs_embeds is None and self.config.text_feature_count:
            _warn_of_missing("text_ids", "`pooler_output` is a plain mean, not the text's vector")
        output: Any = BaseModelOutputWithPooling(
            last_hidden_state=hidden,
            pooler_output=self.pool(hidden, mask, text_ids),
            hidden_states=(hidden,) if output_hidden_states else None,
        )
        return output.to_tuple() if return_dict is False else output


class GlyphForSequenceClassification(GlyphPreTrainedModel):
    """A linear classifier over the text's vector, as in fastText."""

    config_class = GlyphConfig
    base_model_prefix = "glyph"
    accepts_loss_kwargs = False

    def __init__(self, config: GlyphConfig) -> None:
        super().__init__(config)
        self.glyph = GlyphModel(config)
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.classifier = nn.Linear(config.hidden_size, config.num_labels)  # type: ignore[arg-type]
        self.loss_type = "ForSequenceClassification"
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        char_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
        text_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        pooled = self.glyph(
            input_ids, char_ids, attention_mask, inputs_embeds, text_ids=text_ids
        ).pooler_output
        if self.config.text_feature_count:
            # A mean of many words is so short that a head would learn little from it.
            pooled = _standardized(pooled)
        logits = self.classifier(self.dropout(pooled))
        loss = None
        if labels is not None:
            loss = self.loss_function(labels=labels, pooled_logits=logits, config=self.config)
        output = SequenceClassifierOutput(loss=loss, logits=logits)
        return output.to_tuple() if return_dict is False else output


class GlyphForTokenClassification(GlyphPreTrainedModel):
    """Tags each word from a window of words, since its own vector knows nothing of its context."""

    config_class = GlyphConfig
    base_model_prefix = "glyph"
    accepts_loss_kwargs = False

    def __init__(self, config: GlyphConfig) -> None:
        super().__init__(config)
        self.glyph = GlyphModel(config)
        size = config.tagger_size
        self.classifier = nn.Sequential(
            nn.Dropout(config.classifier_dropout),
            nn.Linear(config.tagger_window * config.hidden_size, size),
            nn.ReLU(),
            nn.Dropout(config.classifier_dropout),
            nn.Linear(size, config.num_labels),  # type: ignore[arg-type]
        )
        self.loss_type = "ForTokenClassification"
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        char_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        hidden, mask = self.glyph.embed(input_ids, char_ids, attention_mask, inputs_embeds)
        hidden = _standardized(hidden) * (mask > 0)[..., None]
        window, length = self.config.tagger_window, hidden.shape[1]
        padded = nn.functional.pad(hidden, (0, 0, window // 2, window // 2))
        logits = self.classifier(
            torch.cat([padded[:, at : at + length] for at in range(window)], -1)
        )
        loss = None if labels is None else self.loss_function(logits, labels, self.config)
        output = TokenClassifierOutput(loss=loss, logits=logits)
        return output.to_tuple() if return_dict is False else output
