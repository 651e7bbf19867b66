"""Opening a trained segmenter's folder, without torch."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.storage import (
    CONFIG_FILE,
    WEIGHTS_FILE,
    damaged,
    map_tensors,
    read_config,
    read_json,
)

from .opening import open_model

SEGMENTER_TYPE = "glyph-segmenter"


def open_cutter(folder: Path) -> CrfCutter:
    read_config(folder, SEGMENTER_TYPE, "segmenter")
    stored = map_tensors(folder / WEIGHTS_FILE)
    try:
        cutter = CrfCutter(
            {n: t.astype(np.float32 if t.dtype.kind == "f" else t.dtype) for n, t in stored.items()}
        )
        cutter.emissions(np.arange(len(stored["codes"]))[None, :64])
    except (KeyError, IndexError, ValueError) as error:
        raise damaged(folder / WEIGHTS_FILE, error) from None
    return cutter


def is_segmenter(path: Path) -> bool:
    return path.is_dir() and read_json(path / CONFIG_FILE).get("model_type") == SEGMENTER_TYPE


def cutting_function(path: Path) -> Callable[[str], list[str]]:
    """A segmenter's cut, or a word model's. Either way the tokens join to the text."""
    return (
        open_cutter(path).cut
        if is_segmenter(path)
        else open_model(path).lexicon.segmenter.cut_as_given
    )
