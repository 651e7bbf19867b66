"""Glyph features for every character that a chain of fonts covers, cached."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.files import bundled_glyph_model, cache_dir, cache_entry
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.linear_algebra import principal_axes
from glyph_hf.locating import locate
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.models.storage import WEIGHTS_FILE, check_present, read_config
from glyph_hf.progress import Progress, logger

# Letters, digits and Bopomofo, so that the RNN models can read any word.
_BESIDE_HAN = "".join(map(chr, [*range(0x21, 0x7F), *range(0x3105, 0x312A)]))
_BATCH = 256
SHIPPED_FEATURES = Path(__file__).parent / "data" / "glyph-features.npz"


@dataclass
class GlyphFeatures:
    characters: str
    values: np.ndarray

    @lazy
    def index(self) -> dict[str, int]:
        return {character: row for row, character in enumerate(self.characters)}

    def of(self, characters: str) -> np.ndarray:
        return self.values[[self.index[c] for c in characters]]

    def reduced(self, size: int, characters: str) -> "GlyphFeatures":
        """Centred on `characters`, and with at most `size` columns."""
        sample = self.of(characters) if len(characters) > 1 else self.values
        centred = self.values - sample.mean(0)
        if size < self.values.shape[1]:
            spanning = sample if len(sample) > self.values.shape[1] else self.values
            centred = centred @ principal_axes(spanning - spanning.mean(0), size).T
        return GlyphFeatures(self.characters, centred)

    def report_missing(self, characters: str) -> None:
        if missing := [c for c in characters if c not in self.index]:
            logger.warning(
                "%d characters have no glyph in the fonts (%s); `font` adds fonts",
                len(missing),
                " ".join(missing[:10]),
            )


def locate_encoder(name: str | Path | None) -> Path:
    folder = locate(name or bundled_glyph_model())
    read_config(folder, "glyph-autoencoder", "glyph encoder")
    check_present(folder / WEIGHTS_FILE)
    return folder


def load_encoder(folder: Path) -> Any:
    from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder

    return GlyphAutoencoder.from_pretrained(folder, dtype="float32").eval()


def encode_glyphs(encoder: Any, fonts: FontChain, characters: str) -> np.ndarray:
    import torch

    rows = []
    with torch.inference_mode(), Progress("glyphs", len(characters), "characters") as progress:
        for start in range(0, len(characters), _BATCH):
            pixels = torch.from_numpy(fonts.draw(characters[start : start + _BATCH])) / 255
            rows.append(
                encoder(pixels.to(encoder.device), reconstruct=False).pooler_output.cpu().numpy()
            )
            progress.advance(len(pixels))
    return np.concatenate(rows)


def glyph_features(fonts: FontChain, encoder: Path) -> GlyphFeatures:
    characters = fonts.han_characters + "".join(c for c in _BESIDE_HAN if c in fonts)
    key = hashlib.sha256(
        (encoder / WEIGHTS_FILE).read_bytes() + (fonts.digest() + characters).encode()
    )
    path = cache_dir("glyphs") / f"{key.hexdigest()[:32]}.npy"
    with cache_entry(path) as draft:
        if draft is not None:
            values = encode_glyphs(load_encoder(encoder), fonts, characters)
            with draft.open("wb") as file:
                np.save(file, values.astype(np.float16))
    try:
        return GlyphFeatures(
            characters, np.load(path).astype(np.float32).reshape(len(characters), -1)
        )
    except (ValueError, EOFError):
        raise GlyphError(f"the cached glyph features {path} are damaged; delete the file") from None


def write_shipped_features(features: GlyphFeatures) -> None:
    """In int8, with a scale for each column."""
    scales = np.abs(features.values).max(0) / 127
    codes = np.rint(features.values / scales).astype(np.int8)
    points = np.array(list(map(ord, features.characters)), np.int32)
    np.savez_compressed(SHIPPED_FEATURES, points=points, codes=codes, scales=scales)


class GlyphSource:
    """Fonts and an encoder: checked at once, and run only when their features are wanted."""

    def __init__(self, fonts: Sequence[str | Path] = (), encoder: str | Path | None = None) -> None:
        self._custom = (FontChain(fonts), locate_encoder(encoder)) if fonts or encoder else None

    def features(self) -> GlyphFeatures:
        if self._custom:
            return glyph_features(*self._custom)
        with np.load(SHIPPED_FEATURES) as stored:
            return GlyphFeatures(
                "".join(map(chr, stored["points"])), stored["codes"] * stored["scales"]
            )
