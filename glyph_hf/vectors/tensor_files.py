"""A word model's `model.safetensors`: which tensors it holds, in what shapes and types."""

from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import SPECIAL_ROWS, Lexicon
from glyph_hf.models.storage import check_finite, damaged, map_tensors
from glyph_hf.support.quantizing import Quantized, quantize

from .tensors import Int8Table, Tensors

Arrays = dict[str, np.ndarray]
DTYPES = ("float32", "float16", "int8")
# The tables that may be stored in a smaller type, and the name of each one's scales in int8.
_SCALES_OF = {
    "words.weight": "words_scale",
    "characters": "characters_scale",
    "glyph_codes": "glyph_codes_scale",
    "text_offsets": "text_offsets_scale",
}
_BASE_MODEL_PREFIX = "glyph."  # before the tensors' names in a fine-tuned classifier or tagger


def read_tensors(path: Path, lexicon: Lexicon, config: dict[str, Any]) -> tuple[Tensors, str]:
    """The word model's tensors, and the name of the type that they were stored in."""
    stored = {
        name.removeprefix(_BASE_MODEL_PREFIX): tensor for name, tensor in map_tensors(path).items()
    }
    tensors = Tensors()
    for name, tensor in stored.items():
        if name.startswith("reader."):
            tensors[name] = np.asarray(tensor, np.float32)
    for name, shape in _shapes(lexicon, config).items():
        # Rows past the vocabulary belong to tokens that were added in transformers.
        stored_rows = config.get("vocab_size") if name == "words.weight" else shape[0]
        table = stored.get(name)
        if table is None or table.shape != (stored_rows, *shape[1:]) or len(table) < shape[0]:
            raise damaged(path, f"{name} does not match the config and vocabulary")
        tensors[name] = _first_rows(stored, name, shape[0], path)
    check_finite(stored, path)
    return tensors, stored["words.weight"].dtype.name


def in_dtype(tensors: Tensors, dtype: str) -> Arrays:
    """The tensors as they are stored, with the large tables in `dtype`."""
    if dtype not in DTYPES:
        raise GlyphError(f"unknown `dtype` {dtype!r}; choose from {', '.join(DTYPES)}")
    stored = {}
    for name in tensors:
        if name not in _SCALES_OF:
            stored[name] = tensors[name]
        elif dtype == "int8":
            stored[name], stored[_SCALES_OF[name]] = tensors.quantized(name) or quantize(
                tensors[name]
            )
        elif dtype == "float16" and np.abs(tensors[name]).max(initial=0) > np.finfo(np.float16).max:
            raise GlyphError("the vectors are too large for float16; use float32 or int8")
        else:
            stored[name] = tensors[name].astype(dtype, copy=False)
    return {name: np.ascontiguousarray(tensor) for name, tensor in stored.items()}


def _shapes(lexicon: Lexicon, config: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    """The tensors that a folder must hold, with their shapes."""
    vocabulary = lexicon.vocabulary
    dim = config.get("hidden_size", 0)
    glyph_size = config.get("glyph_size", 0)
    shapes: dict[str, tuple[int, ...]] = {
        "words.weight": (len(vocabulary.words) + SPECIAL_ROWS, dim),
        "characters": (vocabulary.character_row_count, dim),
        "glyph_codes": (len(vocabulary.glyphs), glyph_size),
    }
    if vocabulary.composition != "rnn":
        shapes["glyph_basis"] = (glyph_size, dim)
    if not vocabulary.plain_mean:
        feature_count = len(vocabulary.offsets) + lexicon.first_word + len(vocabulary.words)
        shapes["text_weights"] = (feature_count,)
        shapes["text_offsets"] = (len(vocabulary.offsets), dim)
        shapes["text_projection"] = (dim, dim)
    return shapes


def _first_rows(stored: Arrays, name: str, count: int, path: Path) -> np.ndarray | Int8Table:
    table = stored[name]
    scales = stored.get(_SCALES_OF[name]) if name in _SCALES_OF else None
    if table.dtype == np.int8 and (scales is None or scales.shape != (len(table), 1)):
        raise damaged(path, f"{name} has no scales")
    if scales is None:
        return np.asarray(table[:count], np.float32)
    return Int8Table(Quantized(table[:count], np.asarray(scales[:count], np.float32)))
