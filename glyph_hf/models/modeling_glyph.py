"""Word vectors as a transformers model: a table for known words, composition for the rest."""

import warnings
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
from .subwords import NO_SUBWORD

_CHARACTER_TABLES = ("characters", "glyph_codes", "glyph_basis")
_SMALLEST_WEIGHT = 1e-30  # so that a text with no word has something to divide by


def _standardized(vectors: Tensor) -> Tensor:
    """Scaled so that the mean square of each vector's numbers is one."""
    return nn.functional.normalize(vectors, dim=-1, eps=1e-6) * vectors.shape[-1] ** 0.5


def _add_rows(totals: Tensor, chosen: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    """`rows` has a row for each place that `chosen` marks. Each is added to its line's total."""
    weighted = rows * weights[chosen][:, None]
    lines = chosen.nonzero()[:, 0]
    return totals.index_add(0, lines, weighted.to(totals.dtype))


def _windows(vectors: Tensor, size: int) -> Tensor:
    """For each word, the vectors of the `size` words around it, joined end to end."""
    length = vectors.shape[1]
    padded = nn.functional.pad(vectors, (0, 0, size // 2, size // 2))
    return torch.cat([padded[:, shift : shift + length] for shift in range(size)], -1)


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
        states, _ = self.gru(glyphs)
        if lengths is None:
            last_states = states[:, -1]
        else:
            last_states = states[torch.arange(len(states)), lengths - 1]
        return torch.stack([head(last_states) for head in self.heads])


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
        if self.config.train_characters:
            self._make_characters_trainable()

    def _make_characters_trainable(self) -> None:
        for name in _CHARACTER_TABLES:
            table = self._buffers.get(name)
            if table is not None and table.numel():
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

        The subwords' ids number the glyphs, then the characters, then the words, so that adding
        tokens moves none of them.
        """
        lengths = (subwords != NO_SUBWORD).sum(1)
        if self.config.rnn_size:
            heads = self.reader(self.glyph_codes[subwords.clamp(min=0)], lengths)
            return (heads.sum(0) - self.reader.centre) @ self.reader.projection
        ones = self.characters.new_ones(subwords.shape)
        return self._weighted_sums(subwords, ones) / lengths[:, None]

    def _weighted_sums(self, subwords: Tensor, weights: Tensor) -> Tensor:
        """One vector for each row of subwords. Negative ids are left out."""
        first_character = len(self.glyph_codes)
        first_word = first_character + len(self.characters)
        totals = self.characters.new_zeros(len(subwords), self.config.hidden_size)
        if not self.config.rnn_size:
            is_glyph = (subwords >= 0) & (subwords < first_character)
            glyphs = self.glyph_codes[subwords[is_glyph]] @ self.glyph_basis
            totals = _add_rows(totals, is_glyph, glyphs, weights)
        is_character = (subwords >= first_character) & (subwords < first_word)
        characters = self.characters[subwords[is_character] - first_character]
        totals = _add_rows(totals, is_character, characters, weights)
        is_word = subwords >= first_word
        words = self.words(subwords[is_word] - first_word)
        return _add_rows(totals, is_word, words, weights)

    def pool(self, hidden: Tensor, mask: Tensor, text_ids: Tensor | None) -> Tensor:
        """The texts' vectors, by the rule in `pooling.py`. `text_ids` has each word's features."""
        if not self.config.text_feature_count:
            shares = mask / mask.sum(1, keepdim=True).clamp(min=1)
            return (hidden * shares[..., None].to(hidden.dtype)).sum(1)
        if text_ids is None or not text_ids.numel():
            text_ids = torch.full((*mask.shape, 1), NO_SUBWORD, device=mask.device)
        text_ids = text_ids.masked_fill(mask[..., None] == 0, NO_SUBWORD)

        # A word that has a vector but no features counts as that vector, with weight one.
        is_featureless = (mask > 0) & (text_ids[..., 0] == NO_SUBWORD) & hidden.any(-1)
        features = text_ids.flatten(1)
        is_feature = features != NO_SUBWORD
        weights = (self.text_weights[features] * is_feature).float()
        total_weights = weights.sum(1) + is_featureless.sum(1)
        total_weights = total_weights.clamp(min=_SMALLEST_WEIGHT)[:, None]
        word_shares = (is_featureless / total_weights).to(hidden.dtype)
        feature_shares = (weights / total_weights).to(hidden.dtype)

        first_subword = len(self.text_offsets)
        pooled = (hidden * word_shares[..., None]).sum(1)
        pooled = pooled + self._weighted_sums(features - first_subword, feature_shares)
        is_offset = is_feature & (features < first_subword)
        offsets = self.text_offsets[features[is_offset]]
        return _add_rows(pooled, is_offset, offsets, feature_shares) @ self.text_projection

    def embed(
        self,
        input_ids: Tensor | None,
        attention_mask: Tensor | None,
        *,
        char_ids: Tensor | None,
        inputs_embeds: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        """Each word's vector, and the mask."""
        if attention_mask is not None and attention_mask.ndim > 2:
            raise ValueError("the second argument is `attention_mask`; pass `char_ids` by name")
        if inputs_embeds is not None:
            hidden = inputs_embeds
        elif input_ids is not None:
            hidden = self.words(input_ids.long())  # an empty batch arrives as floats
        else:
            raise ValueError("pass input_ids or inputs_embeds")
        mask = hidden.new_ones(hidden.shape[:2]) if attention_mask is None else attention_mask
        if char_ids is not None and char_ids.numel():
            is_unknown = (char_ids[..., 0] != NO_SUBWORD) & (mask > 0)
            if is_unknown.any():
                composed = self.compose(char_ids[is_unknown]).to(hidden.dtype)
                hidden = hidden.index_put((is_unknown,), composed)
        elif char_ids is None and input_ids is not None and self._needs_char_ids(input_ids):
            _warn_of_missing("char_ids", "a word outside the vocabulary has no vector")
        return hidden, mask

    def _needs_char_ids(self, input_ids: Tensor) -> bool:
        """Whether there is an unknown word here, and the model could have composed it."""
        can_compose = len(self.characters) or len(self.glyph_codes)
        if not can_compose or self.config.pad_token_id is None:
            return False
        unknown_token_id = self.config.pad_token_id + 1
        return bool((input_ids == unknown_token_id).any())

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        char_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        text_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        hidden, mask = self.embed(
            input_ids, attention_mask, char_ids=char_ids, inputs_embeds=inputs_embeds
        )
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
        attention_mask: Tensor | None = None,
        *,
        char_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
        text_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        pooled = self.glyph(
            input_ids,
            attention_mask,
            char_ids=char_ids,
            inputs_embeds=inputs_embeds,
            text_ids=text_ids,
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
        attention_mask: Tensor | None = None,
        *,
        char_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        hidden, mask = self.glyph.embed(
            input_ids, attention_mask, char_ids=char_ids, inputs_embeds=inputs_embeds
        )
        hidden = _standardized(hidden) * (mask > 0)[..., None]
        logits = self.classifier(_windows(hidden, self.config.tagger_window))
        loss = None if labels is None else self.loss_function(logits, labels, self.config)
        output = TokenClassifierOutput(loss=loss, logits=logits)
        return output.to_tuple() if return_dict is False else output
