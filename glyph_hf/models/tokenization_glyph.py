"""The word models' tokenizer, which makes one token of each word.

Beside `input_ids` it gives `char_ids`, from which the unknown words are composed, and `text_ids`,
from which the text's vector is.
"""

import math
import warnings
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizer
from transformers.utils import PaddingStrategy

from .lexicon import LEXICON_FILES, Lexicon
from .pooling import TextFeatures
from .pushing import PrivateByDefault
from .subwords import NO_SUBWORD, subwords_of_word
from .token_origins import Span, TokenOrigins

# Full-width brackets never survive normalisation, so no word of a corpus is spelled like these.
_PAD_TOKEN = "［PAD］"
_UNKNOWN_TOKEN = "［UNK］"
_SPECIAL_TOKENS = (_PAD_TOKEN, _UNKNOWN_TOKEN)  # their ids follow the words', in this order
_NO_SPAN = (0, 0)
# What a padding token has in the outputs that the base class does not pad.
_PADDING = {"char_ids": (), "text_ids": (), "offset_mapping": _NO_SPAN}
# A word's list of ids is padded to a multiple of this. Nearly every batch then has the same width,
# so that batches made apart can be stacked.
_SUBWORDS_WIDTH = 16


class _Token(int):
    """An id that carries its subwords and offsets through the base class's truncation."""

    subwords: list[int]
    features: list[int]
    offsets: Span
    sequence: int  # 0, or 1 in the second text of a pair
    word: int  # its number within that text


def _as_lists(values: Any) -> Any:
    """A tensor, or a list that may hold tensors, as plain lists."""
    if hasattr(values, "tolist"):
        return values.tolist()
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def _is_batch(text: Any, is_split_into_words: bool) -> bool:
    if isinstance(text, str):
        return False
    is_nested = len(text) > 0 and not isinstance(text[0], str)
    return is_nested or not is_split_into_words


def _with_equal_widths(texts: list[list[Any]]) -> list[list[list[int]]]:
    """Each word's list of ids, padded to the same length throughout the texts."""
    longest = max((len(ids) for text in texts for ids in text), default=0)
    width = _SUBWORDS_WIDTH * max(1, math.ceil(longest / _SUBWORDS_WIDTH))

    def padded(ids: Any) -> list[int]:
        return list(ids) + [NO_SUBWORD] * (width - len(ids))

    return [list(map(padded, text)) for text in texts]


class GlyphTokenizer(PrivateByDefault, PreTrainedTokenizer):
    vocab_files_names = LEXICON_FILES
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
            vocab_file or LEXICON_FILES["vocab_file"],
            text_file or LEXICON_FILES["text_file"],
            crf_file,
        )
        self._features = None
        if not self.lexicon.vocabulary.plain_mean:
            self._features = TextFeatures(self.lexicon)
            self.model_input_names = [*self.model_input_names, "text_ids"]
        kwargs.setdefault("pad_token", _PAD_TOKEN)
        kwargs.setdefault("unk_token", _UNKNOWN_TOKEN)
        kwargs.setdefault("special_tokens_pattern", "none")
        super().__init__(**kwargs)

    @property
    def is_fast(self) -> bool:
        """To transformers this means that it gives offsets and `word_ids`."""
        return True

    @property
    def vocab_size(self) -> int:
        return len(self.lexicon.index) + len(_SPECIAL_TOKENS)

    def get_vocab(self) -> dict[str, int]:
        numbered = enumerate(_SPECIAL_TOKENS, start=len(self.lexicon.index))
        specials = {token: token_id for token_id, token in numbered}
        return self.lexicon.index | specials | self._added_tokens_encoder

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        return self.lexicon.save(save_directory)

    def tokenize(self, text: str, **kwargs: Any) -> list[str]:  # type: ignore[override]
        return [word for word, _ in self._words(text, with_offsets=False)]

    def _words(self, text: str, with_offsets: bool) -> list[tuple[str, Span]]:
        """The text's words and added tokens. Finding the words' offsets takes time."""
        segmenter = self.lexicon.segmenter
        words = []
        part_start = 0
        for part in self.tokens_trie.split(text):
            if part in self._added_tokens_encoder:
                words.append((part, (part_start, part_start + len(part))))
            elif with_offsets:
                for word, (start, end) in segmenter.words_with_offsets(part):
                    words.append((word, (part_start + start, part_start + end)))
            else:
                words += [(word, _NO_SPAN) for word in segmenter.words(part)]
            part_start += len(part)
        return words

    def _convert_token_to_id(self, token: str) -> int:
        row = self.lexicon.read(token)
        if row is None:
            return len(self.lexicon.index) + _SPECIAL_TOKENS.index(_UNKNOWN_TOKEN)
        return row

    def _convert_id_to_token(self, index: int) -> str:
        words = self.lexicon.vocabulary.words
        return words[index] if index < len(words) else _SPECIAL_TOKENS[index - len(words)]

    def _tokens(self, text: Any, sequence: int) -> list[_Token]:
        """`text` is a string or a list of words."""
        if isinstance(text, str):
            words = self._words(text, with_offsets=True)
        else:
            words = [(word, (0, len(word))) for word in text]
        unknown_id = self.unk_token_id
        tokens = []
        for number, (word, span) in enumerate(words):
            token = _Token(self._convert_token_to_id_with_added_voc(word))
            is_composed = token == unknown_id and word not in self._added_tokens_encoder
            token.subwords = subwords_of_word(self.lexicon, word) if is_composed else []
            token.features = self._features_of(word)
            token.offsets = span
            token.sequence = sequence
            token.word = number
            tokens.append(token)
        if all(token == unknown_id and not token.subwords for token in tokens):
            warnings.warn("a text has no word with a vector, so its output is zero", stacklevel=2)
        return tokens

    def _features_of(self, word: str) -> list[int]:
        is_added = word in self._added_tokens_encoder and word not in self.lexicon.index
        if self._features is None or is_added:
            return []
        return self._features.of(word)

    def _encode_plus(  # type: ignore[override]
        self, text: Any, text_pair: Any = None, is_split_into_words: bool = False, **kwargs: Any
    ) -> BatchEncoding:
        if kwargs.get("return_overflowing_tokens"):
            raise NotImplementedError("this model has no length limit: leave truncation off")
        is_batch = _is_batch(text, is_split_into_words)
        if is_batch:
            pairs = list(zip(text, text_pair or [None] * len(text), strict=True))
        else:
            pairs = [(text, text_pair)]

        columns: dict[str, list[Any]] = {"input_ids": [], "char_ids": []}
        token_rows: list[list[_Token]] = []
        for first, second in pairs:
            if not isinstance(first, str) and not is_split_into_words:
                if len(first) != 2:
                    raise ValueError("pass is_split_into_words=True with lists of words")
                first, second = first
            row = self._truncated_row(first, second, kwargs)
            tokens = row["input_ids"]
            token_rows.append(tokens)
            row.update(self._outputs_of(tokens, bool(kwargs.get("return_offsets_mapping"))))
            for key, value in row.items():
                columns.setdefault(key, []).append(value)

        padded = self.pad(
            columns,
            padding=kwargs.get("padding_strategy", PaddingStrategy.DO_NOT_PAD).value,
            max_length=kwargs.get("max_length"),
            pad_to_multiple_of=kwargs.get("pad_to_multiple_of"),
            padding_side=kwargs.get("padding_side"),
            return_attention_mask=kwargs.get("return_attention_mask"),
            verbose=False,
        )
        origins: Any = [
            self._origins(tokens, ids, kwargs.get("padding_side"))
            for tokens, ids in zip(token_rows, padded["input_ids"], strict=True)
        ]
        if is_batch or kwargs.get("return_tensors"):
            return BatchEncoding(padded.data, origins, kwargs.get("return_tensors"))
        return BatchEncoding({key: column[0] for key, column in padded.items()}, origins)

    def _truncated_row(self, first: Any, second: Any, options: dict[str, Any]) -> BatchEncoding:
        """What the base class makes of a text or a pair. Its `input_ids` are still `_Token`s."""
        first_tokens: list[int] = [*self._tokens(first, sequence=0)]
        second_tokens: list[int] | None = None
        if second is not None:
            second_tokens = [*self._tokens(second, sequence=1)]
        truncation = options.get("truncation_strategy")
        return self.prepare_for_model(
            first_tokens,
            second_tokens,
            add_special_tokens=False,
            truncation=truncation.value if truncation else False,
            max_length=options.get("max_length"),
            return_attention_mask=False,
            return_token_type_ids=options.get("return_token_type_ids"),
            return_special_tokens_mask=options.get("return_special_tokens_mask", False),
            return_length=options.get("return_length", False),
            verbose=False,
        )

    def _outputs_of(self, tokens: list[_Token], with_offsets: bool) -> dict[str, list[Any]]:
        outputs: dict[str, list[Any]] = {
            "input_ids": [int(token) for token in tokens],
            "char_ids": [token.subwords for token in tokens],
        }
        if self._features is not None:
            outputs["text_ids"] = [token.features for token in tokens]
        if with_offsets:
            outputs["offset_mapping"] = [token.offsets for token in tokens]
        return outputs

    def _origins(
        self, tokens: list[_Token], padded_ids: list[int], side: str | None
    ) -> TokenOrigins:
        places = self._filled(tokens, None, len(padded_ids) - len(tokens), side)
        return TokenOrigins(
            tokens=self.convert_ids_to_tokens(padded_ids),
            sequence_ids=[None if token is None else token.sequence for token in places],
            word_ids=[None if token is None else token.word for token in places],
            offsets=[_NO_SPAN if token is None else token.offsets for token in places],
        )

    def _filled(self, values: list[Any], blank: Any, count: int, side: str | None) -> list[Any]:
        """The values, with `count` blanks on the side where padding goes."""
        blanks = [blank] * count
        if (side or self.padding_side) == "left":
            return [*blanks, *values]
        return [*values, *blanks]

    def pad(
        self, encoded_inputs: Any, *args: Any, return_tensors: Any = None, **kwargs: Any
    ) -> BatchEncoding:
        """As in transformers, and gives every word's lists of ids the same width."""
        if not isinstance(encoded_inputs, Mapping):
            rows = encoded_inputs
            encoded_inputs = {key: [row[key] for row in rows] for key in rows[0]}
        columns = {key: _as_lists(values) for key, values in encoded_inputs.items()}
        padded = super().pad(columns, *args, **kwargs).data
        for key in ("char_ids", "text_ids"):
            if not padded.get(key):
                continue
            is_batch = isinstance(padded["input_ids"][0], list)
            if is_batch:
                padded[key] = _with_equal_widths(padded[key])
            else:
                padded[key] = _with_equal_widths([padded[key]])[0]
        return BatchEncoding(padded, tensor_type=return_tensors)

    def _pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        length = len(encoded_inputs["input_ids"])
        padded = super()._pad(encoded_inputs, *args, **kwargs)
        added = len(padded["input_ids"]) - length
        for key, blank in _PADDING.items():
            if key in padded:
                padded[key] = self._filled(padded[key], blank, added, kwargs.get("padding_side"))
        return padded
