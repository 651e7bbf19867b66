"""The configs of every glyph-hf model. transformers makes each subclass a dataclass."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedConfig

from .storage import FORMAT_VERSION, check_version
from .upgrade import has_earlier_word_labels

# The names of the tags B, I, E and S. transformers' pipeline starts a group at each B-, and goes on
# while the rest of the name is the same, so these names make each word one group.
WORD_LABELS = ["B-WORD", "I-WORD", "WORD", "B-CHARACTER"]


class VersionedConfig(PreTrainedConfig):
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_version(self.format_version)
        self.format_version = FORMAT_VERSION  # an old folder is saved again in today's form
        super().__post_init__(**kwargs)


class GlyphConfig(VersionedConfig):
    """A word or character model."""

    model_type = "glyph"

    arch: str = "skipgram"  # how it was trained
    vocab_size: int = 2
    hidden_size: int = 300
    character_count: int = 0
    glyph_count: int = 0
    glyph_size: int = 0  # a glyph's vector is stored as so many numbers, times a shared basis
    rnn_size: int = 0  # above 0, a GRU reads an unknown word's glyphs
    rnn_heads: int = 0
    quantized: bool = False
    classifier_dropout: float = 0.1
    text_feature_count: int = 0  # with none, `pooler_output` is the plain mean of the words
    text_offset_count: int = 0
    train_characters: bool = False  # whether the character and glyph tables are parameters
    tagger_window: int = 3  # words, an odd number
    tagger_size: int = 256


class GlyphAutoencoderConfig(VersionedConfig):
    """The convolutional autoencoder. The defaults are Su and Lee's network.

    With `radical_count` and `meaning_size` it also predicts radicals and character vectors,
    and those predictions are its features.
    """

    model_type = "glyph-autoencoder"

    kernels: Sequence[int] = (5, 4, 5, 4, 5)
    strides: Sequence[int] = (1, 2, 2, 2, 1)
    channels: Sequence[int] = (16, 64, 64, 128, 512)
    activation: str = "relu6"
    batch_norm: bool = False
    linear_code: bool = False
    radical_count: int = 0
    meaning_size: int = 0


class GlyphSegmenterConfig(VersionedConfig):
    """The neural CRF segmenter. With other labels, it is a tagger of characters."""

    model_type = "glyph-segmenter"

    vocab_size: int = 2
    character_count: int = 2
    character_size: int = 50
    kind_count: int = 1
    kind_size: int = 0
    bigram_count: int = 0
    bigram_size: int = 0
    lexicon_count: int = 0
    window: int = 3
    hidden_size: int = 300
    dropout: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        labels = list((self.id2label or {}).values())
        cuts_words = not labels or has_earlier_word_labels(labels)
        if cuts_words and "num_labels" not in kwargs:
            self.id2label = dict(enumerate(WORD_LABELS))
            self.label2id = {label: tag for tag, label in enumerate(WORD_LABELS)}
        kwargs.setdefault("auto_map", {"AutoModel": "modeling_segmenter.GlyphSegmenterModel"})
        super().__post_init__(**kwargs)
