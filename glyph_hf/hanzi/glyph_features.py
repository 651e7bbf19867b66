"""Glyph features for every character that a chain of fonts covers, cached."""

import hashlib
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import WEIGHTS_FILE, check_present, read_config
from glyph_hf.support.files import bundled_glyph_model, cache_dir, cached
from glyph_hf.support.linear_algebra import principal_axes
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import PathName, Paths, paths
from glyph_hf.support.progress import Progress, logger

from .character_table import CharacterTable
from .characters import default_segmenter

if TYPE_CHECKING:
    from .fonts import FontChain

# Letters, digits and Bopomofo, so that the RNN models can read any word.
_BESIDE_HAN = "".join(map(chr, [*range(0x21, 0x7F), *range(0x3105, 0x312A)]))
_BATCH = 256
SHIPPED_FEATURES = Path(__file__).parent / "data" / "glyph-features.npz"


def reduced(features: CharacterTable, size: int, characters: str) -> CharacterTable:
    """The features centred on those of `characters`, and cut to `size` principal components."""
    sample = features.of(characters) if len(characters) > 1 else features.values
    centred = features.values - sample.mean(0)
    if size < features.values.shape[1]:
        spanning = sample if len(sample) > features.values.shape[1] else features.values
        centred = centred @ principal_axes(spanning - spanning.mean(0), size).T
    return CharacterTable(features.characters, centred)


def report_missing(features: CharacterTable, characters: str) -> None:
    if missing := [c for c in characters if c not in features.index]:
        message = "%d characters have no glyph in the fonts (%s); `font` adds fonts"
        logger.warning(message, len(missing), " ".join(missing[:10]))


def locate_encoder(name: str | Path | None) -> Path:
    folder = locate(name or bundled_glyph_model())
    read_config(folder, "glyph-autoencoder", "glyph encoder")
    check_present(folder / WEIGHTS_FILE)
    return folder


def load_encoder(folder: Path) -> Any:
    from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder

    return GlyphAutoencoder.from_pretrained(folder, dtype="float32").eval()


def encode_glyphs(encoder: Any, fonts: "FontChain", characters: str) -> np.ndarray:
    import torch

    rows = []
    with torch.inference_mode(), Progress("glyphs", len(characters), "characters") as progress:
        for start in range(0, len(characters), _BATCH):
            pixels = torch.from_numpy(fonts.draw(characters[start : start + _BATCH])) / 255
            output = encoder(pixels.to(encoder.device), reconstruct=False)
            rows.append(output.pooler_output.cpu().numpy())
            progress.advance(len(pixels))
    return np.concatenate(rows)


def features_of_fonts(fonts: "FontChain", encoder: Path) -> CharacterTable:
    characters = fonts.han_characters + "".join(c for c in _BESIDE_HAN if c in fonts)
    content = (encoder / WEIGHTS_FILE).read_bytes() + (fonts.digest() + characters).encode()
    path = cache_dir("glyphs") / f"{hashlib.sha256(content).hexdigest()[:32]}.npy"

    def encode(draft: Path) -> None:
        np.save(draft, encode_glyphs(load_encoder(encoder), fonts, characters).astype(np.float16))

    cached(path, encode)
    try:
        values = np.load(path).astype(np.float32).reshape(len(characters), -1)
    except (ValueError, EOFError):
        raise GlyphError(f"the cached glyph features {path} are damaged; delete the file") from None
    return CharacterTable(characters, values)


class GlyphSource:
    """Where glyph features come from. Fonts are checked at once, but drawn only when needed."""

    def __init__(self, fonts: Sequence[str | Path] = (), encoder: str | Path | None = None) -> None:
        self._custom = None
        if fonts or encoder:
            from .fonts import FontChain  # Pillow and fontTools take a while to import

            self._custom = FontChain(fonts), locate_encoder(encoder)

    def features(self) -> CharacterTable:
        if self._custom:
            return features_of_fonts(*self._custom)
        return CharacterTable.load(SHIPPED_FEATURES)


@cache
def _shipped() -> CharacterTable:
    return GlyphSource().features()


def glyph_features(
    text: str, font: Paths | None = None, glyph_model: PathName | None = None
) -> np.ndarray:
    """What a glyph encoder makes of each character's picture: the `g` of Su and Lee.

    By default the features are looked up, for Noto Sans CJK and the bundled encoder, without torch.

    Args:
        text: The characters.
        font: Font files to draw them with, tried in order.
        glyph_model: A folder or Hub id that `train_glyphs` wrote.

    Returns:
        A float32 row for each character. One that has no glyph, such as a space, gets zeros and a
        warning. By default only Han characters, ASCII and Bopomofo have one.

    Raises:
        GlyphError: `text` is not a string, or a font or the model is not usable.
    """
    if not isinstance(text, str):
        raise GlyphError(f"`text` is one string of characters, not {type(text).__name__}")
    normalize = default_segmenter().normalize
    plain = "".join(own if len(own := normalize(c)) == 1 else c for c in text)
    if font or glyph_model:
        from .fonts import FontChain

        fonts, encoder = FontChain(paths(font)), load_encoder(locate_encoder(glyph_model))
        known = "".join(c for c in dict.fromkeys(plain) if c in fonts) or fonts.han_characters[0]
        table = CharacterTable(known, encode_glyphs(encoder, fonts, known))
    else:
        table = _shipped()
    if missing := [c for c in dict.fromkeys(plain) if c not in table.index]:
        warnings.warn(f"{missing[:10]} have no glyph, so their rows are zeros", stacklevel=2)
    return table.of(plain).astype(np.float32)
