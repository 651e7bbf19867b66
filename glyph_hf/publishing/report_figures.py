"""The data from which the report's script draws its figures."""

import base64
import io
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from glyph_hf.hanzi.characters import character_counts, radicals
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import load_encoder
from glyph_hf.models.drawing import SIDE
from glyph_hf.support.extras import require
from glyph_hf.support.linear_algebra import principal_axes, unit
from glyph_hf.support.quantizing import quantize
from glyph_hf.vectors.stored import StoredModel

# These two keep each model's vectors in the page under 2 MB.
_SEARCHABLE_WORDS = 10_000
_SEARCH_DIM = 128

_MAPPED_CHARACTERS = 700  # at most, spread evenly over the commonest
_COMMONEST_CHARACTERS = 4 * _MAPPED_CHARACTERS
_FEWEST_MAPPED = 4  # t-SNE needs a perplexity of 1, which is a third of the other points
_PERPLEXITY = 20
_MAP_CELLS = (54, 33)  # across and down
_GLYPHS_PER_STRIP = 100  # the page's script counts on this
_RECONSTRUCTED = 16  # glyphs that are shown beside their reconstructions, at most
_FALLBACK_CHARACTERS = "江河湖海松柏杉柳鯉鯊鰻鮭銀銅鐵錫說講談論"
_FULL_INK = 255


def search_data(model: StoredModel) -> dict[str, Any]:
    """The commonest words, with their vectors made small enough to search in the page."""
    vectors = unit(model.words[:_SEARCHABLE_WORDS])
    vectors = unit(vectors @ principal_axes(vectors, _SEARCH_DIM).T)
    return {
        "words": model.lexicon.vocabulary.words[: len(vectors)],
        "vectors": base64.b64encode(quantize(vectors).codes.tobytes()).decode(),
    }


def glyph_figures(
    models: Mapping[str, StoredModel], fonts: FontChain, encoder: Path
) -> dict[str, Any]:
    """Maps of the first model's common characters, and the encoder's reconstructions of a few."""
    import torch

    common = _common_characters(next(iter(models.values())), fonts)
    characters = common[_spread_evenly(len(common), _MAPPED_CHARACTERS)]
    bitmaps = fonts.draw(characters)
    with torch.inference_mode():
        output = load_encoder(encoder)(torch.from_numpy(bitmaps) / _FULL_INK)

    maps = {"glyph features": dict(enumerate(map_layout(output.pooler_output.numpy())))}
    for name, model in models.items():
        if places := _character_map(model, characters):
            maps[f"vectors of {name}"] = places

    sample = _spread_evenly(len(characters), _RECONSTRUCTED)
    rebuilt = (output.reconstruction[sample].clamp(0, 1) * _FULL_INK).byte().numpy()
    strip_starts = range(0, len(bitmaps), _GLYPHS_PER_STRIP)
    return {
        "side": SIDE,
        "characters": characters,
        "sheet": [_png(bitmaps[start : start + _GLYPHS_PER_STRIP]) for start in strip_starts],
        "maps": list(maps.items()),
        "originals": _png(bitmaps[sample]),
        "rebuilt": _png(rebuilt),
    }


def map_layout(vectors: np.ndarray) -> list[list[float]]:
    """t-SNE in the unit square. Each point moves to a cell of its own, so no glyphs overlap."""
    manifold = require("sklearn.manifold", "report")
    perplexity = min(_PERPLEXITY, (len(vectors) - 1) / 3)
    tsne = manifold.TSNE(perplexity=perplexity, init="random", random_state=0)
    points = tsne.fit_transform(unit(vectors)).astype(np.float64)
    points = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)

    cells = np.array(list(np.ndindex(_MAP_CELLS)))
    last_cell = np.array(_MAP_CELLS) - 1
    _, taken = linear_sum_assignment(cdist(points * last_cell, cells, "sqeuclidean"))
    return (cells[taken] / last_cell).round(4).tolist()


def _spread_evenly(count: int, most: int) -> slice:
    return slice(None, None, math.ceil(count / most))


def _common_characters(model: StoredModel, fonts: FontChain) -> list[str]:
    vocabulary = model.lexicon.vocabulary
    counts = character_counts(vocabulary.words, vocabulary.counts)
    drawable = [c for c, _ in counts.most_common() if c in radicals() and c in fonts]
    if len(drawable) < _FEWEST_MAPPED:
        return [c for c in _FALLBACK_CHARACTERS if c in fonts]
    return drawable[:_COMMONEST_CHARACTERS]


def _character_map(model: StoredModel, characters: list[str]) -> dict[int, list[float]]:
    """The place of each character that has a vector, by its position in `characters`."""
    vectors = {}
    for position, character in enumerate(characters):
        vector = model.vector(character)
        if vector is not None:
            vectors[position] = vector
    if len(vectors) < _FEWEST_MAPPED:
        return {}
    places = map_layout(np.array(list(vectors.values())))
    return dict(zip(vectors, places, strict=True))


def _png(bitmaps: np.ndarray) -> str:
    """The bitmaps side by side as black ink on a clear ground, in a data URL."""
    ink = Image.fromarray(np.hstack(list(bitmaps)))
    black = Image.new("L", ink.size)
    file = io.BytesIO()
    Image.merge("LA", [black, ink]).save(file, "png", optimize=True)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
