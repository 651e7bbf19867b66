"""The configs of every glyph-hf model."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedConfig

from .storage import FORMAT_VERSION, check_version


class VersionedConfig(PreTrainedConfig):
    def __init__(self, format_version: int = FORMAT_VERSION, **kwargs: Any) -> None:
        check_version(format_version)
        self.format_version = format_version
        super().__init__(**kwargs)


class GlyphConfig(VersionedConfig):
    """A word or character model.

    `arch` names how it was trained. A glyph's vector is stored as `glyph_size` numbers and a
    shared basis. With `rnn_size`, unknown words are read by a GRU instead of being averaged.
    With `text_feature_count`, it stores the rule for a text's vector; format 1 takes the mean.
    """

    model_type = "glyph"

    def __init__(
        self,
        arch: str = "skipgram",
        vocab_size: int = 2,
        hidden_size: int = 300,
        character_count: int = 0,
        glyph_count: int = 0,
        glyph_size: int = 0,
        rnn_size: int = 0,
        rnn_heads: int = 0,
        quantized: bool = False,
        classifier_dropout: float = 0.1,
        text_feature_count: int = 0,
        text_offset_count: int = 0,
        **kwargs: Any,
    ) -> None:
        self.arch = arch
        self.vocab_size = vocab_size
        self.hidden_size = hidden_size
        self.character_count = character_count
        self.glyph_count = glyph_count
        self.glyph_size = glyph_size
        self.rnn_size = rnn_size
        self.rnn_heads = rnn_heads
        self.quantized = quantized
        self.text_feature_count = text_feature_count
        self.text_offset_count = text_offset_count
        self.classifier_dropout = classifier_dropout
        super().__init__(**kwargs)


class GlyphAutoencoderConfig(VersionedConfig):
    """The convolutional autoencoder. The defaults are Su and Lee's network.

    With `radical_count` and `meaning_size` it also predicts radicals and character vectors,
    and those predictions are its features.
    """

    model_type = "glyph-autoencoder"

    def __init__(
        self,
        kernels: Sequence[int] = (5, 4, 5, 4, 5),
        strides: Sequence[int] = (1, 2, 2, 2, 1),
        channels: Sequence[int] = (16, 64, 64, 128, 512),
        activation: str = "relu6",
        batch_norm: bool = False,
        linear_code: bool = False,
        radical_count: int = 0,
        meaning_size: int = 0,
        **kwargs: Any,
    ) -> None:
        self.kernels = list(kernels)
        self.strides = list(strides)
        self.channels = list(channels)
        self.activation = activation
        self.batch_norm = batch_norm
        self.linear_code = linear_code
        self.radical_count = radical_count
        self.meaning_size = meaning_size
        super().__init__(**kwargs)


class GlyphSegmenterConfig(VersionedConfig):
    """The neural CRF segmenter. Tags 0 to 3 are B, I, E and S."""

    model_type = "glyph-segmenter"

    def __init__(
        self,
        vocab_size: int = 2,
        character_count: int = 2,
        character_size: int = 50,
        kind_count: int = 1,
        kind_size: int = 0,
        bigram_count: int = 0,
        bigram_size: int = 0,
        lexicon_count: int = 0,
        window: int = 3,
        hidden_size: int = 300,
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self.vocab_size = vocab_size
        self.character_count = character_count
        self.character_size = character_size
        self.kind_count = kind_count
        self.kind_size = kind_size
        self.bigram_count = bigram_count
        self.bigram_size = bigram_size
        self.lexicon_count = lexicon_count
        self.window = window
        self.hidden_size = hidden_size
        self.dropout = dropout
        # The pipeline groups tokens by a B- or I- prefix, so S reads as B and E as I.
        kwargs["id2label"] = {0: "B-WORD", 1: "I-WORD", 2: "I-WORD", 3: "B-WORD"}
        kwargs["label2id"] = {"B-WORD": 0, "I-WORD": 1}
        kwargs.setdefault("auto_map", {"AutoModel": "modeling_segmenter.GlyphSegmenterModel"})
        super().__init__(**kwargs)
