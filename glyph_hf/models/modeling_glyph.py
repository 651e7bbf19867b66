"""Word vectors as a transformers model: a table for known words, composition for the rest."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import (
    BaseModelOutputWithPooling,
    SequenceClassifierOutput,
    TokenClassifierOutput,
)
from transformers.utils import ModelOutput

from .configuration_glyph import GlyphConfig
from .errors import GlyphError
from .glyph_reader import GlyphReader
from .lexicon import SPECIAL_ROWS
from .modeling_base import GlyphPreTrainedModel
from .unpacking import WordIds, counts, sums, unpacked
from .word_inputs import NO_IDS

_CHARACTER_TABLES = ("characters", "glyph_codes", "glyph_basis")
_SMALLEST_WEIGHT = 1e-30  # so that a text with no word has something to divide by


def _standardized(vectors: Tensor) -> Tensor:
    """Scaled so that the mean square of each vector's numbers is one."""
    return nn.functional.normalize(vectors, dim=-1, eps=1e-6) * vectors.shape[-1] ** 0.5


def _windows(vectors: Tensor, size: int) -> Tensor:
    """For each word, the vectors of the `size` words around it, joined end to end."""
    length = vectors.shape[1]
    padded = nn.functional.pad(vectors, (0, 0, size // 2, size // 2))
    return torch.cat([padded[:, shift : shift + length] for shift in range(size)], -1)


def _warn_of_missing(name: str, effect: str) -> None:
    message = f"without `{name}`, {effect}; pass all that the tokenizer gives: model(**inputs)"
    warnings.warn(message, stacklevel=2)


class EmbeddedWords(NamedTuple):
    vectors: Tensor
    mask: Tensor
    is_word: Tensor  # false for padding, and true even for a masked word


@dataclass
class TextVectorOutput(ModelOutput):
    """A text's vector, which is no plain mean of its words' vectors.

    In a folder without `modules.json`, sentence-transformers reads `forward`'s annotation. Finding
    this class there, it asks `get_text_features` and does not take that mean.
    """

    pooler_output: Tensor | None = None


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
        self._pad_id = config.pad_token_id
        if self._pad_id is None:
            self._pad_id = config.vocab_size - SPECIAL_ROWS
        self._unknown_id = self._pad_id + 1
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

    def _composed(self, subwords: WordIds, lengths: Tensor) -> Tensor:
        """A row for each place, made from its `lengths` subwords."""
        if self.config.rnn_size:
            return self.reader.word_vectors(self.glyph_codes[subwords.ids], lengths[:, 0].long())
        weights = 1 / lengths[subwords.words]
        return self._weighted_sums(subwords.ids, weights, subwords.words, lengths.shape[0])

    def _weighted_sums(
        self, subwords: Tensor, weights: Tensor, targets: Tensor, count: int
    ) -> Tensor:
        """`count` totals. Each subword's row, times its weight, goes to its target.

        The subwords' ids number the glyphs, then the characters, then the words, so that adding
        tokens moves none of them. Negative ids are left out.
        """
        first_character = len(self.glyph_codes)
        first_word = first_character + len(self.characters)
        (chosen,) = (subwords >= first_word).nonzero(as_tuple=True)
        words = self.words(subwords[chosen] - first_word)
        totals = sums(words * weights[chosen], targets[chosen], count)
        if len(self.characters):
            is_character = (subwords >= first_character) & (subwords < first_word)
            (chosen,) = is_character.nonzero(as_tuple=True)
            characters = self.characters[subwords[chosen] - first_character]
            totals = totals + sums(characters * weights[chosen], targets[chosen], count)
        if len(self.glyph_codes) and not self.config.rnn_size:
            (chosen,) = ((subwords >= 0) & (subwords < first_character)).nonzero(as_tuple=True)
            glyphs = self.glyph_codes[subwords[chosen]] @ self.glyph_basis
            totals = totals + sums(glyphs * weights[chosen], targets[chosen], count)
        return totals

    def pool(self, words: EmbeddedWords, text_ids: Tensor | None) -> Tensor:
        """The texts' vectors, by the rule in `pooling.py`."""
        hidden, mask, is_word = words
        if not self.config.text_feature_count:
            shares = mask / mask.sum(1, keepdim=True).clamp(min=1)
            return (hidden * shares[..., None].to(hidden.dtype)).sum(1)
        if text_ids is None:
            text_ids = NO_IDS * is_word
        features = unpacked(text_ids, mask, is_word)
        batch_size = mask.shape[0]

        # A word that has a vector but no features counts as that vector, with weight one.
        feature_counts = counts(features.words, mask.numel()).view_as(mask)
        is_featureless = (mask > 0) & (feature_counts == 0) & (hidden != 0).any(-1)
        totals = (hidden * is_featureless[..., None]).sum(1, dtype=torch.float32)
        total_weights = is_featureless.sum(1, keepdim=True)

        weights = self.text_weights[features.ids, None].float()
        total_weights = total_weights + sums(weights, features.texts, batch_size)
        first_subword = len(self.text_offsets)
        subwords = features.ids - first_subword
        totals = totals + self._weighted_sums(subwords, weights, features.texts, batch_size)
        if first_subword:
            (chosen,) = (subwords < 0).nonzero(as_tuple=True)
            offsets = self.text_offsets[features.ids[chosen]]
            totals = totals + sums(offsets * weights[chosen], features.texts[chosen], batch_size)
        means = totals / total_weights.clamp(min=_SMALLEST_WEIGHT)
        return means.to(hidden.dtype) @ self.text_projection

    def embed(
        self,
        input_ids: Tensor | None,
        attention_mask: Tensor | None,
        *,
        char_ids: Tensor | None,
        inputs_embeds: Tensor | None,
    ) -> EmbeddedWords:
        if inputs_embeds is not None:
            hidden = inputs_embeds
        elif input_ids is not None:
            hidden = self.words(input_ids.long())  # an empty batch arrives as floats
        else:
            raise ValueError("pass input_ids or inputs_embeds")
        if attention_mask is not None and attention_mask.shape != hidden.shape[:2]:
            raise ValueError("the second argument is `attention_mask`; pass `char_ids` by name")
        mask = attention_mask
        if mask is None:
            mask = torch.ones_like(hidden[..., 0], dtype=torch.long)
            if input_ids is not None:
                mask = mask * (input_ids != self._pad_id)
        is_word = mask > 0
        if input_ids is not None:  # the caller may have masked some words too
            is_word = is_word | (input_ids < self._pad_id) | (input_ids == self._unknown_id)

        if char_ids is not None:
            subwords = unpacked(char_ids, mask, is_word)
            lengths = counts(subwords.words, mask.numel())
            composed = self._composed(subwords, lengths).view_as(hidden).to(hidden.dtype)
            hidden = torch.where(lengths.view_as(mask)[..., None] > 0, composed, hidden)
        elif input_ids is not None and self._needs_char_ids(input_ids):
            _warn_of_missing("char_ids", "a word outside the vocabulary has no vector")
        return EmbeddedWords(hidden, mask, is_word)

    def _needs_char_ids(self, input_ids: Tensor) -> bool:
        """Whether there may be an unknown word here, which the model could have composed."""
        can_compose = len(self.characters) or len(self.glyph_codes)
        if not can_compose:
            return False
        return torch.compiler.is_compiling() or bool((input_ids == self._unknown_id).any())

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
    ) -> TextVectorOutput | Any:
        words = self.embed(
            input_ids, attention_mask, char_ids=char_ids, inputs_embeds=inputs_embeds
        )
        if text_ids is None and inputs_embeds is None and self.config.text_feature_count:
            _warn_of_missing("text_ids", "`pooler_output` is a plain mean, not the text's vector")
        output: Any = BaseModelOutputWithPooling(
            last_hidden_state=words.vectors,
            pooler_output=self.pool(words, text_ids),
            hidden_states=(words.vectors,) if output_hidden_states else None,
        )
        return output.to_tuple() if return_dict is False else output

    def get_text_features(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        char_ids: Tensor | None = None,
        text_ids: Tensor | None = None,
    ) -> TextVectorOutput:
        """What sentence-transformers calls. `pooler_output` has the vectors that `encode` gives."""
        if not self.config.text_feature_count:
            raise GlyphError(
                "a model of format 1 cannot weigh a text's words here; use `WordVectors.encode`, "
                "or give the model to `glyph-hf adapt`"
            )
        output = self(input_ids, attention_mask, char_ids=char_ids, text_ids=text_ids)
        return TextVectorOutput(pooler_output=output.pooler_output)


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
        text_ids: Tensor | None = None,  # unused, but `torch.export` wants each input named
        **kwargs: Any,
    ) -> Any:
        hidden, mask, _ = self.glyph.embed(
            input_ids, attention_mask, char_ids=char_ids, inputs_embeds=inputs_embeds
        )
        hidden = _standardized(hidden) * (mask > 0)[..., None]
        logits = self.classifier(_windows(hidden, self.config.tagger_window))
        loss = None if labels is None else self.loss_function(logits, labels, self.config)
        output = TokenClassifierOutput(loss=loss, logits=logits)
        return output.to_tuple() if return_dict is False else output
