"""The convolutional autoencoder that turns a 60x60 bitmap into glyph features."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.utils import ModelOutput

from .configuration_glyph import GlyphAutoencoderConfig
from .modeling_base import GlyphPreTrainedModel

_ACTIVATIONS = {"relu6": functional.relu6, "elu": functional.elu}  # any other name means ReLU


@dataclass
class GlyphAutoencoderOutput(ModelOutput):
    pooler_output: Tensor | None = None  # the glyph features
    code: Tensor | None = None
    reconstruction: Tensor | None = None
    radical_logits: Tensor | None = None
    meaning: Tensor | None = None


class GlyphAutoencoder(GlyphPreTrainedModel):
    """Unpadded convolutions down to one pixel; the decoder uses the same kernels, transposed."""

    config_class = GlyphAutoencoderConfig
    main_input_name = "pixel_values"

    def __init__(self, config: GlyphAutoencoderConfig) -> None:
        super().__init__(config)
        input_widths = [1, *config.channels[:-1]]
        shapes = zip(input_widths, config.channels, config.kernels, config.strides, strict=True)
        self.levels: Any = nn.ModuleList(nn.Conv2d(*shape) for shape in shapes)
        norm = nn.BatchNorm2d if config.batch_norm else nn.Identity
        self.norms = nn.ModuleList(norm(width) for width in config.channels)
        self.decoder_biases = nn.ParameterList(torch.zeros(width) for width in input_widths)
        self.decoder_norms = nn.ModuleList(norm(width) for width in input_widths)
        self.activation: Any = _ACTIVATIONS.get(config.activation, functional.relu)
        if config.radical_count:
            self.radical_head = nn.Linear(config.channels[-1], config.radical_count)
            self.meaning_head = nn.Linear(config.channels[-1], config.meaning_size)
        self.post_init()

    def _init_weights(self, module: Any) -> None:
        if isinstance(module, nn.Conv2d):
            nn.init.xavier_uniform_(module.weight)
            nn.init.zeros_(module.bias)  # type: ignore[arg-type]
        else:
            super()._init_weights(module)

    def encode(self, pixel_values: Tensor, depth: int | None = None) -> Tensor:
        """The activations after `depth` levels, of pixels from 0 (paper) to 1 (ink)."""
        dtype = self.levels[0].weight.dtype  # `self.dtype` fails in a DataParallel replica
        hidden = pixel_values.reshape(-1, 1, *pixel_values.shape[-2:]).to(dtype)
        for level, convolution in enumerate(self.levels[:depth]):
            hidden = self.norms[level](convolution(hidden))
            is_code = level == len(self.levels) - 1
            if not (is_code and self.config.linear_code):
                hidden = self.activation(hidden)
        return hidden

    def decode(self, hidden: Tensor, depth: int | None = None) -> Tensor:
        for level, convolution in reversed(list(enumerate(self.levels[:depth]))):
            hidden = functional.conv_transpose2d(
                hidden, convolution.weight, self.decoder_biases[level], convolution.stride
            )
            hidden = self.decoder_norms[level](hidden)
            is_picture = level == 0
            if not (is_picture and self.config.linear_code):
                hidden = self.activation(hidden)
        return hidden[:, 0]

    def forward(self, pixel_values: Tensor, reconstruct: bool = True) -> GlyphAutoencoderOutput:
        hidden = self.encode(pixel_values)
        code = hidden.flatten(1)
        reconstruction = self.decode(hidden) if reconstruct else None
        if not self.config.radical_count:
            return GlyphAutoencoderOutput(
                pooler_output=code, code=code, reconstruction=reconstruction
            )
        logits = self.radical_head(self.activation(code))
        meaning = self.meaning_head(self.activation(code))
        # The square root of a distribution has unit length; the meaning is shorter when unsure.
        features = torch.cat([logits.softmax(1).sqrt(), meaning], dim=1)
        return GlyphAutoencoderOutput(
            pooler_output=features,
            code=code,
            reconstruction=reconstruction,
            radical_logits=logits,
            meaning=meaning,
        )
