"""The word models' tokenizer: a token per word, `char_ids` to compose the unknown ones, and
`text_ids` for the text's vector."""

import math
import warnings
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizer
from transformers.utils import PaddingStrategy

from .lexicon import FILES, Lexicon
from .pooling import TextFeatures
from .pushing import PrivateByDefault
from .subwords import subwords_of_word
from .token_origins import TokenOrigins

NO_SUBWORD = -1
# Nearly every batch gets this width, so that batches made apart can be stacked.
_SUBWORDS_WIDTH = 16


class _Token(int):
    """An id that carries its subwords and offsets through the base class's truncation."""

    subwords: list[int]
    features: list[int]
    offsets: tuple[int, int]
    sequence: int
    word: int


def _as_lists(values: Any) -> Any:
    if hasattr(values, "tolist"):
        return values.tolist()
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


class GlyphTokenizer(PrivateByDefault, PreTrainedTokenizer):
    vocab_files_names = FILES
    model_input_names = ["input_ids", "char_ids", "attention_mask"]  # noqa: RUF012
    # The token-classification pipeline looks here. Without a prefix, it would join all the words
    # that have no space between them.
    _tokenizer = SimpleNamespace(model=SimpleNamespace(continuing_subword_prefix="##"))

    def __init__(
        self,
        vocab_file: str | None = None,
        text_file: str | None = None,
        crf_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.lexicon = Lexicon.load(
            vocab_file or FILES["vocab_file"], text_file or FILES["text_file"], crf_file
        )
        self._features = None
        if not self.lexicon.vocabulary.plain_mean:
            self._features = TextFeatures(self.lexicon)
            self.model_input_names = [*self.model_input_names, "text_ids"]
        # Full-width brackets never survive normalisation, so no word of a corpus is spelled so.
        self._specials = ["［PAD］", "［UNK］"]
        kwargs.setdefault("pad_token", self._specials[0])
        kwargs.setdefault("unk_token", self._specials[1])
        kwargs.setdefault("special_tokens_pattern", "none")
        super().__init__(**kwargs)

    @property
    def is_fast(self) -> bool:
        """To transformers this means that it gives offsets and `word_ids`."""
        return True

    @property
    def vocab_size(self) -> int:
        return len(self.lexicon.index) + len(self._specials)

    def get_vocab(self) -> dict[str, int]:
        specials = {token: len(self.lexicon.index) + i for i, token in enumerate(self._specials)}
        return self.lexicon.index | specials | self._added_tokens_encoder

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        return self.lexicon.save(save_directory)

    def tokenize(self, text: str, **kwargs: Any) -> list[str]:  # type: ignore[override]
        return [word for word, _ in self._words(text, offsets=False)]

    def _words(self, text: str, offsets: bool) -> list[tuple[str, tuple[int, int]]]:
        segmenter, start = self.lexicon.segmenter, 0
        words = []
        for part in self.tokens_trie.split(text):
            if part in self._added_tokens_encoder:
                words.append((part, (start, start + len(part))))
            elif offsets:
                found = segmenter.words_with_offsets(part)
                words += [(word, (start + a, start + b)) for word, (a, b) in found]
            else:
                words += [(word, (0, 0)) for word in segmenter.words(part)]
            start += len(part)
        return words

    def _convert_token_to_id(self, token: str) -> int:
        row = self.lexicon.find(token)
        return len(self.lexicon.index) + 1 if row is None else row

    def _convert_id_to_token(self, index: int) -> str:
        words = self.lexicon.vocabulary.words
        return words[index] if index < len(words) else self._specials[index - len(words)]

    def _tokens(self, text: Any, sequence: int) -> list[_Token]:
        if isinstance(text, str):
            words = self._words(text, offsets=True)
        else:
            words = [(word, (0, len(word))) for word in text]
        tokens, unknown = [], self.unk_token_id
        for number, (word, span) in enumerate(words):
            token = _Token(self._convert_token_to_id_with_added_voc(word))
            composed = token == unknown and word not in self._added_tokens_encoder
            token.subwords = subwords_of_word(self.lexicon, word) if composed else []
            added = word in self._added_tokens_encoder and word not in self.lexicon.index
            token.features = self._features.of(word) if self._features and not added else []
            token.offsets, token.sequence, token.word = span, sequence, number
            tokens.append(token)
        if not any(token != unknown or token.subwords for token in tokens):
            warnings.warn("a text has no word with a vector, so its output is zero", stacklevel=2)
        return tokens

    def _encode_plus(  # type: ignore[override]
        self, text: Any, text_pair: Any = None, is_split_into_words: bool = False, **kwargs: Any
    ) -> BatchEncoding:
        offsets = bool(kwargs.get("return_offsets_mapping"))
        nested = not isinstance(text, str) and len(text) > 0 and not isinstance(text[0], str)
        batched = nested or not (isinstance(text, str) or is_split_into_words)
        firsts = text if batched else [text]
        seconds = (text_pair or [None] * len(firsts)) if batched else [text_pair]
        truncation = kwargs.get("truncation_strategy")
        rows: dict[str, list[Any]] = {"input_ids": [], "char_ids": []}
        kept: list[list[_Token]] = []
        for first, second in zip(firsts, seconds, strict=True):
            if not isinstance(first, str) and not is_split_into_words:
                if len(first) != 2:
                    raise ValueError("pass is_split_into_words=True with lists of words")
                first, second = first
            row = self.prepare_for_model(
                list(self._tokens(first, 0)),
                None if second is None else list(self._tokens(second, 1)),
                add_special_tokens=False,
                truncation=truncation.value if truncation else False,
                max_length=kwargs.get("max_length"),
                return_attention_mask=False,
                return_token_type_ids=kwargs.get("return_token_type_ids"),
                return_special_tokens_mask=kwargs.get("return_special_tokens_mask", False),
                return_length=kwargs.get("return_length", False),
                verbose=False,
            )
            if kwargs.get("return_overflowing_tokens"):
                raise NotImplementedError("this model has no length limit: leave truncation off")
            kept.append(tokens := row["input_ids"])
            row["input_ids"] = [int(token) for token in tokens]
            row["char_ids"] = [token.subwords for token in tokens]
            if self._features:
                row["text_ids"] = [token.features for token in tokens]
            if offsets:
                row["offset_mapping"] = [token.offsets for token in tokens]
            for key, value in row.items():
                rows.setdefault(key, []).append(value)
        padded = self.pad(
            rows,
            padding=kwargs.get("padding_strategy", PaddingStrategy.DO_NOT_PAD).value,
            max_length=kwargs.get("max_length"),
            pad_to_multiple_of=kwargs.get("pad_to_multiple_of"),
            padding_side=kwargs.get("padding_side"),
            return_attention_mask=kwargs.get("return_attention_mask"),
            verbose=False,
        )
        left = (kwargs.get("padding_side") or self.padding_side) == "left"
        origins: Any = [
            self._origins(tokens, ids, left)
            for tokens, ids in zip(kept, padded["input_ids"], strict=True)
        ]
        if batched or kwargs.get("return_tensors"):
            return BatchEncoding(padded.data, origins, kwargs.get("return_tensors"))
        return BatchEncoding({key: value[0] for key, value in padded.items()}, origins)

    def _origins(self, tokens: list[_Token], ids: list[int], padded_left: bool) -> TokenOrigins:
        padding = [None] * (len(ids) - len(tokens))
        places = [*padding, *tokens] if padded_left else [*tokens, *padding]
        return TokenOrigins(
            self.convert_ids_to_tokens(ids),
            [None if token is None else token.sequence for token in places],
            [None if token is None else token.word for token in places],
            [(0, 0) if token is None else token.offsets for token in places],
        )

    def pad(
        self, encoded_inputs: Any, *args: Any, return_tensors: Any = None, **kwargs: Any
    ) -> BatchEncoding:
        """As in transformers, and gives every word's lists of ids the same width."""
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {
                key: [row[key] for row in encoded_inputs] for key in encoded_inputs[0]
            }
        lists = {key: _as_lists(values) for key, values in encoded_inputs.items()}
        padded = super().pad(lists, *args, **kwargs).data
        for key in filter(padded.get, ("char_ids", "text_ids")):
            texts = padded[key]
            batched = isinstance(padded["input_ids"][0], list)
            texts = texts if batched else [texts]
            longest = max((len(word) for text in texts for word in text), default=0)
            width = _SUBWORDS_WIDTH * max(1, math.ceil(longest / _SUBWORDS_WIDTH))
            texts = [[[*word, *[NO_SUBWORD] * (width - len(word))] for word in t] for t in texts]
            padded[key] = texts if batched else texts[0]
        return BatchEncoding(padded, tensor_type=return_tensors)

    def _pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        before = len(encoded_inputs["input_ids"])
        padded = super()._pad(encoded_inputs, *args, **kwargs)
        left = (kwargs.get("padding_side") or self.padding_side) == "left"
        for key, blank in (("char_ids", ()), ("text_ids", ()), ("offset_mapping", (0, 0))):
            if key in padded:
                filler = [blank] * (len(padded["input_ids"]) - before)
                padded[key] = [*filler, *padded[key]] if left else [*padded[key], *filler]
        return padded
