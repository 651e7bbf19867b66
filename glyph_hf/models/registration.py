"""Makes the Auto classes use the installed package rather than a model folder's code."""

from typing import Any

from transformers import (
    AutoConfig,
    AutoImageProcessor,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from .configuration_glyph import GlyphAutoencoderConfig, GlyphConfig, GlyphSegmenterConfig
from .image_processing_glyph import GlyphImageProcessor
from .modeling_autoencoder import GlyphAutoencoder
from .modeling_glyph import GlyphForSequenceClassification, GlyphForTokenClassification, GlyphModel
from .modeling_segmenter import GlyphSegmenterModel
from .tokenization_glyph import GlyphTokenizer

_MODELS: list[tuple[Any, Any]] = [
    (AutoModel, GlyphModel),
    (AutoModel, GlyphAutoencoder),
    (AutoModel, GlyphSegmenterModel),
    (AutoModelForSequenceClassification, GlyphForSequenceClassification),
    (AutoModelForTokenClassification, GlyphForTokenClassification),
    (AutoModelForTokenClassification, GlyphSegmenterModel),
]

# `register_for_auto_class` makes `save_pretrained` copy the code, for those without the package.
for _config in (GlyphConfig, GlyphAutoencoderConfig, GlyphSegmenterConfig):
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    _config.register_for_auto_class()
for _auto, _model in _MODELS:
    _auto.register(_model.config_class, _model, exist_ok=True)
    _model.register_for_auto_class(_auto.__name__)
AutoTokenizer.register(GlyphConfig, GlyphTokenizer, exist_ok=True)
GlyphTokenizer.register_for_auto_class()
AutoImageProcessor.register(
    GlyphAutoencoderConfig, image_processor_classes={"pil": GlyphImageProcessor}, exist_ok=True
)
GlyphImageProcessor.register_for_auto_class("AutoImageProcessor")
