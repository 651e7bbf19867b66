"""Glyph features for every character that a chain of fonts covers, cached."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import WEIGHTS_FILE, check_present, read_config
from glyph_hf.support.checks import checked_string
from glyph_hf.support.files import bundled_glyph_model, cache_dir, cached
from glyph_hf.support.linear_algebra import principal_axes
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import PathName, Paths
from glyph_hf.support.progress import Progress, logger

from .character_table import CharacterTable
from .characters import DATA_FOLDER, default_segmenter

if TYPE_CHECKING:
    from .fonts import FontChain

_PRINTABLE_ASCII = range(0x21, 0x7F)
_BOPOMOFO = range(0x3105, 0x312A)
# These get features too, so that the RNN models can read any word.
_BESIDE_HAN = "".join(map(chr, [*_PRINTABLE_ASCII, *_BOPOMOFO]))
_GLYPHS_AT_ONCE = 256
_MISSING_SHOWN = 10  # characters in a warning
SHIPPED_FEATURES = DATA_FOLDER / "glyph-features.npz"


def reduced(features: CharacterTable, size: int, characters: str) -> CharacterTable:
    """The features centred on those of `characters`, and cut to `size` principal components."""
    sample = features.of(characters) if len(characters) > 1 else features.values
    centred = features.values - sample.mean(0)
    width = features.values.shape[1]
    if size < width:
        # Too few characters would not span every axis.
        spanning = sample if len(sample) > width else features.values
        centred = centred @ principal_axes(spanning - spanning.mean(0), size).T
    return CharacterTable(features.characters, centred)


def _missing(features: CharacterTable, characters: Iterable[str]) -> list[str]:
    return [character for character in characters if character not in features.index]


def report_missing(features: CharacterTable, characters: str) -> None:
    missing = _missing(features, characters)
    if missing:
        message = "%d characters have no glyph in the fonts (%s); `font` adds fonts"
        logger.warning(message, len(missing), " ".join(missing[:_MISSING_SHOWN]))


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
        for start in range(0, len(characters), _GLYPHS_AT_ONCE):
            bitmaps = fonts.draw(characters[start : start + _GLYPHS_AT_ONCE])
            pixels = torch.from_numpy(bitmaps) / 255
            output = encoder(pixels.to(encoder.device), reconstruct=False)
            rows.append(output.pooler_output.cpu().numpy())
            progress.advance(len(pixels))
    return np.concatenate(rows)


def features_of_fonts(fonts: "FontChain", encoder: Path) -> CharacterTable:
    """Cached on disk, by the encoder's weights and the fonts."""
    characters = fonts.han_characters + "".join(c for c in _BESIDE_HAN if c in fonts)
    content = (encoder / WEIGHTS_FILE).read_bytes() + (fonts.digest() + characters).encode()
    path = cache_dir("glyphs") / f"{hashlib.sha256(content).hexdigest()[:32]}.npy"

    def encode(draft: Path) -> None:
        values = encode_glyphs(load_encoder(encoder), fonts, characters)
        np.save(draft, values.astype(np.float16))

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
    characters = "".join(map(_normalized, checked_string(text, "text")))
    if not isinstance(glyph_model, str | os.PathLike | None):
        raise GlyphError(f"`glyph_model` is a folder or a Hub id, not {type(glyph_model).__name__}")

    distinct = "".join(dict.fromkeys(characters))
    if font or glyph_model:
        table = _drawn_and_encoded(distinct, _checked_fonts(font), glyph_model)
    else:
        table = _shipped()
    missing = _missing(table, distinct)
    if missing:
        message = f"{missing[:_MISSING_SHOWN]} have no glyph, so their rows are zeros"
        warnings.warn(message, stacklevel=2)
    return table.of(characters)


def _normalized(character: str) -> str:
    """One that would become several, or none, stays as it is and keeps its one row."""
    normalized = default_segmenter().normalize(character)
    return normalized if len(normalized) == 1 else character


def _checked_fonts(font: Any) -> list[Any]:
    if not font:
        return []
    is_list = isinstance(font, Iterable) and not isinstance(font, str | bytes)
    names = list(font) if is_list else [font]
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise GlyphError(f"`font` takes font files, not {type(name).__name__}")
    return names


def _drawn_and_encoded(
    characters: str, font_files: Sequence[PathName], glyph_model: PathName | None
) -> CharacterTable:
    from .fonts import FontChain

    fonts = FontChain(font_files)
    encoder = load_encoder(locate_encoder(glyph_model))
    drawable = "".join(character for character in characters if character in fonts)
    if not drawable:
        drawable = fonts.han_characters[0]  # the table needs a row, to have a width
    return CharacterTable(drawable, encode_glyphs(encoder, fonts, drawable))
