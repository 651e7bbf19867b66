"""The word models' tokenizer, which makes one token of each word.

Beside `input_ids` it gives `char_ids`, from which the unknown words are composed, and `text_ids`,
from which the text's vector is. `word_inputs.py` says how those two are laid out.
"""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

from transformers import BatchEncoding, PreTrainedTokenizer
from transformers.utils import PaddingStrategy

from .lexicon import LEXICON_FILES, Lexicon
from .pushing import PrivateByDefault
from .sentence_modules import write_sentence_modules
from .token_origins import Origin, Span, TokenOrigins
from .truncation import Truncation
from .word_inputs import PADDING, WordInputs, without_parts

# Full-width brackets never survive normalisation, so no word of a corpus is spelled like these.
_PAD_TOKEN = "［PAD］"
_UNKNOWN_TOKEN = "［UNK］"
_SPECIAL_TOKENS = (_PAD_TOKEN, _UNKNOWN_TOKEN)  # their ids follow the words', in this order
_PACKED = ("char_ids", "text_ids")
# With `padding="max_length"`, batches that are made apart must have one shape. So each word gets
# room for this many ids, which is five times what a text needs on average.
_IDS_PER_WORD = 16


class _Row(NamedTuple):
    """One row of the output. It holds a text or a pair, or as much of them as fits."""

    sample: int  # its place in the batch that was given
    texts: Sequence[Any]  # each is a string or a list of words
    kept: Sequence[range]  # the numbers of each text's words that are in the row
    words: list[str]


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


def _sequences(text: Any, pair: Any, is_split_into_words: bool) -> Sequence[Any]:
    """The text alone, or both of a pair, which may have come as one tuple."""
    if not isinstance(text, str) and not is_split_into_words:
        if not hasattr(text, "__len__"):
            raise ValueError(f"a text must be a string, not {text!r}")
        if len(text) != 2:
            raise ValueError("pass is_split_into_words=True with lists of words")
        return text
    return (text,) if pair is None else (text, pair)


def _kept_of(lists: Sequence[list[Any]], kept: Sequence[range]) -> list[Any]:
    """`lists` has an entry for each word of each text. Those of the kept words, end to end."""
    entries = []
    for whole, numbers in zip(lists, kept, strict=True):
        entries += whole[numbers.start : numbers.stop]
    return entries


def _sequence_ids(row: _Row) -> list[int]:
    return [sequence for sequence, numbers in enumerate(row.kept) for _ in numbers]


def _equally_long(rows: list[list[int]], least: int) -> list[list[int]]:
    length = max(least, *map(len, rows))
    return [row + [PADDING] * (length - len(row)) for row in rows]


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
        self._unknown_id = len(self.lexicon.index) + _SPECIAL_TOKENS.index(_UNKNOWN_TOKEN)
        self._word_inputs = WordInputs(self.lexicon, self._unknown_id)
        if not self.lexicon.vocabulary.plain_mean:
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
        return *self.lexicon.save(save_directory), *write_sentence_modules(save_directory)

    def tokenize(self, text: str, **kwargs: Any) -> list[str]:  # type: ignore[override]
        words = []
        for part in self._parts(text):
            is_added = part in self._added_tokens_encoder
            words += [part] if is_added else self.lexicon.segmenter.words(part)
        return words

    def _words_of_each(self, texts: list[Any]) -> list[list[str]]:
        """The tokens of each string. A list of words stays as it is."""
        if all(isinstance(text, str) for text in texts) and not self._has_added("\0".join(texts)):
            return self.lexicon.segmenter.words_of_each(texts)
        return [self.tokenize(text) if isinstance(text, str) else list(text) for text in texts]

    def _spans(self, text: Any) -> list[Span]:
        """Where each of the text's tokens starts and ends."""
        if not isinstance(text, str):
            return [(0, len(word)) for word in text]
        spans = []
        part_start = 0
        for part in self._parts(text):
            if part in self._added_tokens_encoder:
                spans.append((part_start, part_start + len(part)))
            else:
                for _, (start, end) in self.lexicon.segmenter.words_with_offsets(part):
                    spans.append((part_start + start, part_start + end))
            part_start += len(part)
        return spans

    def _has_added(self, text: str) -> bool:
        return any(token in text for token in self._added_tokens_encoder)

    def _parts(self, text: str) -> list[str]:
        """The added tokens and the text between them. The trie is slow, so it is asked last."""
        return self.tokens_trie.split(text) if self._has_added(text) else [text]

    def _convert_token_to_id(self, token: str) -> int:
        row = self.lexicon.read(token)
        return self._unknown_id if row is None else row

    def _convert_id_to_token(self, index: int) -> str:
        words = self.lexicon.vocabulary.words
        return words[index] if index < len(words) else _SPECIAL_TOKENS[index - len(words)]

    def _encode_plus(  # type: ignore[override]
        self, text: Any, text_pair: Any = None, is_split_into_words: bool = False, **options: Any
    ) -> BatchEncoding:
        is_batch = _is_batch(text, is_split_into_words)
        if is_batch:
            pairs = [None] * len(text) if text_pair is None else text_pair
            samples = list(zip(text, pairs, strict=True))
        else:
            samples = [(text, text_pair)]
        rows = self._rows([_sequences(*sample, is_split_into_words) for sample in samples], options)
        columns = self._padded(self._columns(rows, options), options)

        trace = partial(self._origins, rows, columns["input_ids"], options.get("padding_side"))
        origins: Any = [TokenOrigins(trace, number) for number in range(len(rows))]
        tensor_type = options.get("return_tensors")
        if not (is_batch or tensor_type or options.get("return_overflowing_tokens")):
            columns = {key: column[0] for key, column in columns.items()}
        n_sequences = len(rows[0].texts) if rows else 1
        return BatchEncoding(columns, origins, tensor_type, n_sequences=n_sequences)

    def _rows(self, samples: list[Sequence[Any]], options: dict[str, Any]) -> list[_Row]:
        truncation = Truncation(
            strategy=options["truncation_strategy"].value,
            max_length=options.get("max_length"),
            side=self.truncation_side,
            overflows=bool(options.get("return_overflowing_tokens")),
            stride=options.get("stride") or 0,
        )
        word_lists = iter(self._words_of_each(list(chain.from_iterable(samples))))
        rows = []
        for number, texts in enumerate(samples):
            sample_words = [next(word_lists) for _ in texts]
            for kept in truncation.rows(list(map(len, sample_words))):
                rows.append(_Row(number, texts, kept, _kept_of(sample_words, kept)))
        return rows

    def _columns(self, rows: list[_Row], options: dict[str, Any]) -> dict[str, list[Any]]:
        """The outputs that were asked for, before any padding."""
        columns = self._model_inputs([row.words for row in rows])
        lengths = list(map(len, columns["input_ids"]))
        if options.get("return_attention_mask") is not False:
            columns["attention_mask"] = [[1] * length for length in lengths]
        if options.get("return_token_type_ids"):
            columns["token_type_ids"] = [_sequence_ids(row) for row in rows]
        if options.get("return_special_tokens_mask"):
            columns["special_tokens_mask"] = [[0] * length for length in lengths]
        if options.get("return_offsets_mapping"):
            columns["offset_mapping"] = [self._offsets(row) for row in rows]
        if options.get("return_length"):
            columns["length"] = lengths
        if options.get("return_overflowing_tokens"):
            columns["overflow_to_sample_mapping"] = [row.sample for row in rows]
        return columns

    def _model_inputs(self, word_lists: list[list[str]]) -> dict[str, list[Any]]:
        distinct_words = set(chain.from_iterable(word_lists))
        inputs = self._word_inputs.of(distinct_words)
        for token in distinct_words.intersection(self._added_tokens_encoder):
            if token not in self.lexicon.index:
                inputs[token] = without_parts(self._added_tokens_encoder[token])

        without_vector = without_parts(self._unknown_id)
        columns: dict[str, list[Any]] = {"input_ids": [], "char_ids": [], "text_ids": []}
        for words in word_lists:
            row = [inputs[word] for word in words]
            if row.count(without_vector) == len(row):
                warnings.warn(
                    "a text has no word with a vector, so its output is zero", stacklevel=2
                )
            columns["input_ids"].append([input_id for input_id, _, _ in row])
            columns["char_ids"].append([entry for _, entries, _ in row for entry in entries])
            columns["text_ids"].append([entry for _, _, entries in row for entry in entries])
        if "text_ids" not in self.model_input_names:
            del columns["text_ids"]
        return columns

    def _padded(self, columns: dict[str, list[Any]], options: dict[str, Any]) -> dict[str, Any]:
        strategy = options["padding_strategy"]
        if strategy == PaddingStrategy.DO_NOT_PAD and not options.get("return_tensors"):
            return columns
        return self.pad(
            columns,
            padding=strategy.value,
            max_length=options.get("max_length"),
            pad_to_multiple_of=options.get("pad_to_multiple_of"),
            padding_side=options.get("padding_side"),
            return_attention_mask=options.get("return_attention_mask"),
            verbose=False,
        ).data

    def _offsets(self, row: _Row) -> list[Span]:
        return _kept_of(list(map(self._spans, row.texts)), row.kept)

    def _origins(
        self, rows: list[_Row], padded_ids: list[list[int]], side: str | None, number: int
    ) -> list[Origin]:
        row = rows[number]
        places = zip(_sequence_ids(row), chain(*row.kept), self._offsets(row), strict=True)
        tokens = self.convert_ids_to_tokens(padded_ids[number])
        filled = self._filled(list(places), (), len(tokens) - len(row.words), side)
        return [Origin(token, *place) for token, place in zip(tokens, filled, strict=True)]

    def _filled(self, values: list[Any], blank: Any, count: int, side: str | None) -> list[Any]:
        """The values, with `count` blanks on the side where padding goes."""
        blanks = [blank] * count
        if (side or self.padding_side) == "left":
            return [*blanks, *values]
        return [*values, *blanks]

    def pad(
        self, encoded_inputs: Any, padding: Any = True, *args: Any, **kwargs: Any
    ) -> BatchEncoding:
        """As in transformers, and gives a batch's `char_ids` and `text_ids` one length each."""
        tensor_type = kwargs.pop("return_tensors", None)
        if not isinstance(encoded_inputs, Mapping):
            rows = encoded_inputs
            encoded_inputs = {key: [row[key] for row in rows] for key in rows[0]}
        columns = {key: _as_lists(values) for key, values in encoded_inputs.items()}
        padded = dict(super().pad(columns, padding, *args, **kwargs))
        input_ids = padded["input_ids"]
        if input_ids and isinstance(input_ids[0], list):
            length = len(input_ids[0])
            # Never the words' own length, or sentence-transformers would trim them with the words.
            least = _IDS_PER_WORD * length if padding == "max_length" else length + 1
            for key in padded.keys() & _PACKED:
                padded[key] = _equally_long(padded[key], least)
        return BatchEncoding(padded, tensor_type=tensor_type)

    def _pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        length = len(encoded_inputs["input_ids"])
        padded = super()._pad(encoded_inputs, *args, **kwargs)
        if "offset_mapping" in padded:
            added = len(padded["input_ids"]) - length
            side = kwargs.get("padding_side")
            padded["offset_mapping"] = self._filled(padded["offset_mapping"], (0, 0), added, side)
        return padded
