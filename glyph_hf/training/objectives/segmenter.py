"""Training the neural CRF segmenter by sentence likelihood."""

import math
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerFast

from glyph_hf.hanzi.characters import RADICAL_COUNT, default_segmenter, radicals
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS, MYRIADS, TWO
from glyph_hf.models import crf
from glyph_hf.models.configuration_glyph import GlyphSegmenterConfig
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import positions
from glyph_hf.models.modeling_segmenter import GlyphSegmenterModel
from glyph_hf.support.linear_algebra import principal_axes, unit
from glyph_hf.training.options import SegmenterOptions
from glyph_hf.training.run.dense import DenseObjective, shuffled_batch
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.stored import StoredModel

# The configuration's defaults are the paper's network.
_BEYOND_THE_PAPER: dict[str, Any] = {
    "kind_size": 12,
    "bigram_size": 32,
    "window": 5,
    "hidden_size": 200,
    "dropout": 0.3,
}
_CHARACTER_SIZE = 50
_LARGEST_BATCH = 32  # examples
_FEWEST_BATCHES = 30  # in an epoch, so a small text gets smaller batches
_LONGEST_EXAMPLE = 200  # characters; it ends with the word that reaches this

# The characters that have a token, beside those of the training text.
_ALWAYS = [
    *range(0x21, 0x250),  # printable ASCII and Latin
    *range(0x2010, 0x2028),  # dashes and quotation marks
    *range(0x3001, 0x3130),  # CJK punctuation, kana and bopomofo
    *range(0x3400, 0xA000),  # Han
    *range(0xFF01, 0xFF5F),  # full-width forms
]
_FIRST_CHARACTER = crf.UNKNOWN + 1  # among the tokens, and among the rows of character vectors
_LARGEST_CODE = 2**16 - 1  # `crf.ngram_keys` has 16 bits for each character

# A character's kind is its radical, or else one of these.
_NUMERALS = EVERYDAY_NUMERALS + MYRIADS + TWO
_NUMERAL_KIND = RADICAL_COUNT
_UNICODE_CATEGORIES = "NLPSZCM"
_FIRST_CATEGORY_KIND = _NUMERAL_KIND + 1
_KIND_COUNT = _FIRST_CATEGORY_KIND + len(_UNICODE_CATEGORIES)
_REPLACEMENT_CHARACTER = "\ufffd"


def _plain_form(character: str) -> str:
    """What the network sees: one spelling, one script, and one digit."""
    normalized = default_segmenter().normalize(character)
    plain = dictionary_key(normalized) if len(normalized) == 1 else character
    return "0" if plain.isdecimal() else plain


def _kind(character: str) -> int:
    """A Han character's radical, which says something even of an unseen one; else its category."""
    if character in _NUMERALS:
        return _NUMERAL_KIND
    if character in radicals():
        return radicals()[character]
    major_category = unicodedata.category(character)[0]
    return _FIRST_CATEGORY_KIND + _UNICODE_CATEGORIES.index(major_category)


def _tags(words: Sequence[str]) -> np.ndarray:
    """The tags B, I, E and S are numbered as a character's positions in a word are."""
    return np.array([tag for word in words for tag in positions(len(word))])


def _examples(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Long lines are cut between words, so that no batch is mostly padding."""
    examples = []
    for words in sentences:
        example: list[str] = []
        length = 0
        for word in words:
            example.append(word)
            length += len(word)
            if length >= _LONGEST_EXAMPLE:
                examples.append(example)
                example = []
                length = 0
        if example:
            examples.append(example)
    return examples


def _batches_by_length(examples: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The examples' numbers, so that those of like length share a batch."""
    by_length = np.argsort([len(example) for example in examples], kind="stable")
    batch_size = min(_LARGEST_BATCH, max(1, len(examples) // _FEWEST_BATCHES))
    return np.array_split(by_length, math.ceil(len(examples) / batch_size))


def _starting_vectors(model: StoredModel, seen: Collection[str]) -> dict[str, np.ndarray]:
    """By plain form, a word model's vectors for characters, reduced to `_CHARACTER_SIZE`."""
    vocabulary = model.lexicon.vocabulary
    single_words = [word for word in vocabulary.words if len(word) == 1]
    by_form: dict[str, np.ndarray] = {}
    for character in [*single_words, *vocabulary.characters, *seen]:
        form = _plain_form(character)
        if form in by_form:
            continue
        vector = model.vector(character)
        if vector is not None:
            by_form[form] = vector
    if not by_form:
        raise GlyphError("`init_from` has no vector for any single character; choose another model")

    vectors = np.array(list(by_form.values()))
    centred = vectors - vectors.mean(0)
    reduced = unit(centred @ principal_axes(centred, _CHARACTER_SIZE).T)
    padded = np.pad(reduced, [(0, 0), (0, _CHARACTER_SIZE - reduced.shape[1])])
    return dict(zip(by_form, padded, strict=True))


def _vector_rows(counts: Mapping[str, int], pretrained: Collection[str]) -> dict[str, int]:
    """The plain forms that get a vector. Those seen once share the unknown row, and so teach it."""
    form_counts: Counter[str] = Counter()
    for character, count in counts.items():
        form_counts[_plain_form(character)] += count
    repeated = {form for form, count in form_counts.items() if count > 1}
    forms = sorted(repeated.union(pretrained))
    return {form: row for row, form in enumerate(forms, _FIRST_CHARACTER)}


def _repeated_bigrams(examples: Sequence[np.ndarray], token_codes: np.ndarray) -> np.ndarray:
    keys_by_example = [crf.ngram_keys(token_codes[ids][None], 2)[0] for ids in examples]
    keys, counts = np.unique(np.concatenate(keys_by_example), return_counts=True)
    return keys[counts > 1]


def _dictionary_weights(counts: Sequence[int]) -> np.ndarray:
    """The feature that a dictionary word gives to its characters. The numbers were tuned."""
    return 0.3 + np.log(counts) / 6


def _lexicon_buffers(codes: Mapping[str, int]) -> dict[str, np.ndarray]:
    """The general dictionary, which carries the model over to text unlike its training set."""
    dictionary = general_dictionary()
    weight_of: dict[int, float] = {}
    for length in crf.LEXICON_LENGTHS:
        of_length = (word for word in dictionary if len(word) == length)
        words = [word for word in of_length if all(character in codes for character in word)]
        word_codes = np.array([[codes[character] for character in word] for word in words])
        keys = crf.ngram_keys(word_codes, length)[:, 0].tolist()
        weights = _dictionary_weights([dictionary[word] for word in words])
        weight_of.update(zip(keys, weights, strict=True))
    sorted_keys = sorted(weight_of)
    return {
        "lexicon_keys": np.array(sorted_keys),
        "lexicon_weights": np.array([weight_of[key] for key in sorted_keys]),
    }


def _buffers(
    characters: Sequence[str],
    vector_rows: Mapping[str, int],
    examples: Sequence[np.ndarray],
    paper: bool,
) -> dict[str, np.ndarray]:
    """The model's fixed tables. Those by token start with padding and the unknown token."""
    forms = [_plain_form(character) for character in characters]
    codes = {form: min(code, _LARGEST_CODE) for code, form in enumerate(sorted(set(forms)), 1)}
    rows = [vector_rows.get(form, crf.UNKNOWN) for form in forms]
    buffers = {
        "code_points": np.array([0, 0, *map(ord, characters)]),
        "codes": np.array([0, 0, *(codes[form] for form in forms)]),
        "character_rows": np.array([crf.PAD, crf.UNKNOWN, *rows]),
        "character_kinds": np.array([0, _kind(_REPLACEMENT_CHARACTER), *map(_kind, forms)]),
    }
    if not paper:
        buffers["bigram_keys"] = _repeated_bigrams(examples, buffers["codes"])
        buffers |= _lexicon_buffers(codes)
    return buffers


def _new_model(
    buffers: Mapping[str, np.ndarray],
    vector_rows: Mapping[str, int],
    starting_vectors: Mapping[str, np.ndarray],
    paper: bool,
) -> GlyphSegmenterModel:
    sizes = {} if paper else _BEYOND_THE_PAPER
    config = GlyphSegmenterConfig(
        vocab_size=len(buffers["codes"]),
        character_count=_FIRST_CHARACTER + len(vector_rows),
        character_size=_CHARACTER_SIZE,
        kind_count=_KIND_COUNT,
        bigram_count=len(buffers.get("bigram_keys", ())),
        lexicon_count=len(buffers.get("lexicon_keys", ())),
        **sizes,
    )
    model = GlyphSegmenterModel(config)
    with torch.no_grad():
        for name, values in buffers.items():
            model.get_buffer(name).copy_(torch.from_numpy(values))
        model.hidden.reset_parameters()
        model.output.reset_parameters()
        model.characters.weight.normal_(std=_CHARACTER_SIZE**-0.5)
        for form, vector in starting_vectors.items():
            model.characters.weight[vector_rows[form]] = torch.from_numpy(vector)
    return model


class SegmenterObjective(DenseObjective):
    unit = "sentences"
    largest_gradient = 5.0
    worst_loss = 1e3  # guessing costs under 300 for the longest example

    def __init__(
        self,
        options: SegmenterOptions,
        ranks: Ranks,
        sentences: Sequence[Sequence[str]],
        word_model: StoredModel | None,
    ) -> None:
        """The characters' vectors start from those of `word_model`, if there is one."""
        super().__init__(options, ranks)
        examples = _examples(sentences)
        texts = ["".join(words) for words in examples]
        counts = Counter("".join(texts))
        characters = sorted({*counts, *map(chr, _ALWAYS)})
        self._token_ids = {c: token_id for token_id, c in enumerate(characters, _FIRST_CHARACTER)}
        self._example_ids = [np.array([self._token_ids[c] for c in text]) for text in texts]
        self._example_tags = [_tags(words) for words in examples]
        self._batches = _batches_by_length(self._example_ids)

        paper = options.preset == "paper"
        starting_vectors = _starting_vectors(word_model, seen=counts) if word_model else {}
        vector_rows = _vector_rows(counts, pretrained=starting_vectors)
        buffers = _buffers(characters, vector_rows, self._example_ids, paper)
        self.model = _new_model(buffers, vector_rows, starting_vectors, paper)

        parameters = [parameter for parameter in self.model.parameters() if parameter.numel()]
        optimizer_class = torch.optim.SGD if paper else torch.optim.Adam
        optimizer = optimizer_class(parameters, options.learning_rate)
        self.items = len(examples) * options.epochs
        self.start(self.model, optimizer, len(self._batches) * options.epochs)

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        # The batches stay as they are, and each epoch takes them in a new order.
        [batch_index] = shuffled_batch(self.seed, count=len(self._batches), size=1, batch=batch)
        examples = self._batches[batch_index]
        ids = [self.tensor(self._example_ids[example]) for example in examples]
        tags = [self.tensor(self._example_tags[example]) for example in examples]
        padded_ids = pad_sequence(ids, batch_first=True)
        return self.model(padded_ids, labels=pad_sequence(tags, batch_first=True)).loss

    def tokenizer(self) -> PreTrainedTokenizerFast:
        """A stock tokenizer with a token for each character, and one for a run of whitespace."""
        vocabulary = {"[PAD]": crf.PAD, "[UNK]": crf.UNKNOWN} | self._token_ids
        # Without WordPiece's prefix, the pipeline would take all the text up to a space for a word.
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        spaces = normalizers.Replace(Regex(r"\s+"), crf.SPACE)
        tokenizer.normalizer = normalizers.Sequence([normalizers.Strip(), spaces])
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
        tokenizer.decoder = decoders.Sequence([decoders.Replace(crf.SPACE, " "), decoders.Fuse()])
        return PreTrainedTokenizerFast(
            tokenizer_object=tokenizer,
            pad_token="[PAD]",
            unk_token="[UNK]",
            model_input_names=["input_ids", "attention_mask"],
        )
