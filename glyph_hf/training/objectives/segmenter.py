"""Training the neural CRF segmenter by sentence likelihood."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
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

PRESET_DEFAULTS: dict[str | None, dict[str, Any]] = {
    None: {"epochs": 12, "learning_rate": 0.004},
    "paper": {"epochs": 12, "learning_rate": 0.1},
}
_BEYOND_THE_PAPER = {
    "kind_size": 12,
    "bigram_size": 32,
    "window": 5,
    "hidden_size": 200,
    "dropout": 0.3,
}
_CHARACTER_SIZE = 50
_BATCH = 32
_LONGEST_EXAMPLE = 200
_NUMERALS = EVERYDAY_NUMERALS + MYRIADS + TWO
_OTHER_KINDS = "NLPSZCM"  # Unicode's major categories
# Beside the training text's: printable ASCII, Latin, punctuation, kana and full-width forms.
_ALWAYS = [
    *range(0x21, 0x250),
    *range(0x2010, 0x2028),
    *range(0x3001, 0x3130),
    *range(0x3400, 0xA000),
    *range(0xFF01, 0xFF5F),
]
_MOST_CODES = 2**16 - 1


def tags_of(words: Sequence[str]) -> list[int]:
    """The tags B, I, E and S are numbered as a character's positions in a word are."""
    return [tag for word in words for tag in positions(len(word))]


def _plain(character: str) -> str:
    """What the network sees: one spelling, one script, and one digit."""
    plain = default_segmenter().normalize(character)
    plain = dictionary_key(plain) if len(plain) == 1 else character
    return "0" if plain.isdecimal() else plain


def _kind(character: str) -> int:
    """A Han character's radical, which says something even of an unseen one; else its category."""
    if character in _NUMERALS:
        return RADICAL_COUNT
    other = RADICAL_COUNT + 1 + _OTHER_KINDS.index(unicodedata.category(character)[0])
    return radicals().get(character, other)


def _examples(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Long lines in parts, between words, so that no batch is mostly padding."""
    examples: list[list[str]] = []
    for words in sentences:
        length = _LONGEST_EXAMPLE
        for word in words:
            if length >= _LONGEST_EXAMPLE:
                examples.append([])
                length = 0
            examples[-1].append(word)
            length += len(word)
    return examples


def _starting_vectors(model: StoredModel, seen: Sequence[str]) -> dict[str, np.ndarray]:
    vocabulary = model.lexicon.vocabulary
    wanted = [*(w for w in vocabulary.words if len(w) == 1), *vocabulary.characters, *seen]
    found: dict[str, np.ndarray] = {}
    for character in wanted:
        if _plain(character) not in found and (vector := model.vector(character)) is not None:
            found[_plain(character)] = vector
    if not found:
        raise GlyphError("`init_from` has no vector for any single character; choose another model")
    vectors = np.array(list(found.values()))
    vectors = vectors - vectors.mean(0)
    vectors = unit(vectors @ principal_axes(vectors, _CHARACTER_SIZE).T)
    padded = np.pad(vectors, [(0, 0), (0, _CHARACTER_SIZE - vectors.shape[1])])
    return dict(zip(found, padded, strict=True))


class SegmenterObjective(DenseObjective):
    unit = "sentences"
    largest_gradient = 5.0
    worst_loss = 1e3  # guessing costs under 300 for the longest example

    def __init__(
        self,
        options: SegmenterOptions,
        ranks: Ranks,
        sentences: Sequence[Sequence[str]],
        start: StoredModel | None,
    ) -> None:
        super().__init__(options, ranks)
        paper = options.preset == "paper"
        examples = _examples(sentences)
        counts = Counter(c for words in examples for word in words for c in word)
        self.characters = sorted({*counts, *map(chr, _ALWAYS)})
        self._index = {c: i for i, c in enumerate(self.characters, crf.UNKNOWN + 1)}
        self._ids = [
            np.array([self._index[c] for word in words for c in word]) for words in examples
        ]
        self._tags = [np.array(tags_of(words)) for words in examples]
        starting = _starting_vectors(start, list(counts)) if start else {}

        plain = [_plain(c) for c in self.characters]
        plain_counts: Counter[str] = Counter()
        for character, count in counts.items():
            plain_counts[_plain(character)] += count
        # Characters seen once share the unknown row, and so teach it.
        trained = sorted({c for c, count in plain_counts.items() if count > 1} | set(starting))
        rows = {c: row for row, c in enumerate(trained, crf.UNKNOWN + 1)}
        codes = {c: min(code, _MOST_CODES) for code, c in enumerate(sorted(set(plain)), 1)}
        buffers = {
            "code_points": np.array([0, 0, *map(ord, self.characters)]),
            "codes": np.array([0, 0, *(codes[c] for c in plain)]),
            "character_rows": np.array(
                [crf.PAD, crf.UNKNOWN, *(rows.get(c, crf.UNKNOWN) for c in plain)]
            ),
            "character_kinds": np.array([0, _kind("\ufffd"), *map(_kind, plain)]),
        }
        extras: dict[str, Any] = {}
        if not paper:
            buffers |= self._bigrams(buffers["codes"]) | _lexicon(codes)
            extras = _BEYOND_THE_PAPER
        config = GlyphSegmenterConfig(
            vocab_size=len(buffers["codes"]),
            character_count=len(rows) + 2,
            character_size=_CHARACTER_SIZE,
            kind_count=RADICAL_COUNT + 1 + len(_OTHER_KINDS),
            bigram_count=len(buffers.get("bigram_keys", ())),
            lexicon_count=len(buffers.get("lexicon_keys", ())),
            **extras,
        )
        self.model = GlyphSegmenterModel(config)
        with torch.no_grad():
            for name, values in buffers.items():
                self.model.get_buffer(name).copy_(torch.from_numpy(values))
            self.model.hidden.reset_parameters()
            self.model.output.reset_parameters()
            self.model.characters.weight.normal_(std=_CHARACTER_SIZE**-0.5)
            for character, vector in starting.items():
                self.model.characters.weight[rows[character]] = torch.from_numpy(vector)

        parameters = [p for p in self.model.parameters() if p.numel()]
        method = torch.optim.SGD if paper else torch.optim.Adam
        optimizer = method(parameters, options.learning_rate)
        # Sentences of like length share a batch, and each epoch takes the batches in a new order.
        by_length = np.argsort([len(ids) for ids in self._ids], kind="stable")
        batch_size = min(_BATCH, max(1, len(examples) // 30))
        self._batches = np.array_split(by_length, -(-len(examples) // batch_size))
        self.items = len(examples) * options.epochs
        self.start(self.model, optimizer, len(self._batches) * options.epochs)

    def _bigrams(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        every = np.concatenate([crf.ngram_keys(codes[ids][None], 2)[0] for ids in self._ids])
        keys, counts = np.unique(every, return_counts=True)
        return {"bigram_keys": keys[counts > 1]}

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        chosen = self._batches[shuffled_batch(self._seed, len(self._batches), 1, batch)[0]]
        ids = pad_sequence([self.tensor(self._ids[i]) for i in chosen], batch_first=True)
        tags = pad_sequence([self.tensor(self._tags[i]) for i in chosen], batch_first=True)
        return self.model(ids, labels=tags).loss

    def tokenizer(self) -> PreTrainedTokenizerFast:
        """A stock tokenizer with a token for each character, and one for a run of whitespace."""
        # Without WordPiece's prefix, the pipeline would take all the text up to a space for a word.
        vocabulary = {"[PAD]": crf.PAD, "[UNK]": crf.UNKNOWN} | self._index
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


def _lexicon(codes: dict[str, int]) -> dict[str, np.ndarray]:
    """The general dictionary, which carries the model over to text unlike its training set."""
    weights: dict[int, float] = {}
    dictionary = general_dictionary()
    for length in crf.LEXICON_LENGTHS:
        words = [w for w in dictionary if len(w) == length and all(c in codes for c in w)]
        keys = crf.ngram_keys(np.array([[codes[c] for c in w] for w in words]), length)[:, 0]
        by_frequency = 0.3 + np.log([dictionary[w] for w in words]) / 6
        weights |= dict(zip(keys.tolist(), by_frequency, strict=True))
    order = sorted(weights)
    return {
        "lexicon_keys": np.array(order),
        "lexicon_weights": np.array([*map(weights.get, order)]),
    }
