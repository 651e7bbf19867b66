"""Opening a trained segmenter's folder, without torch."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from glyph_hf.hanzi.characters import text_rules
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import WEIGHTS_FILE, damaged, map_tensors, read_config
from glyph_hf.support.model_paths import model_type_of

from .loading import open_model

SEGMENTER_TYPE = "glyph-segmenter"
_TRIAL_LENGTH = 64  # characters


def open_cutter(folder: Path) -> CrfCutter:
    config = read_config(folder, SEGMENTER_TYPE, "segmenter")
    labels = list(config.get("id2label", {}).values())
    # The start of `WORD_LABELS`, whose module imports transformers, which is slow to load.
    if labels and labels[:2] != ["B-WORD", "I-WORD"]:
        raise GlyphError(f"{folder} was fine-tuned to other labels, and no longer cuts words")
    tensors = {
        name: tensor.astype(np.float32) if tensor.dtype.kind == "f" else tensor.copy()
        for name, tensor in map_tensors(folder / WEIGHTS_FILE).items()
    }
    try:
        cutter = CrfCutter(tensors)
        # A trial, which fails if a tensor is missing or has the wrong shape.
        cutter.emissions(np.arange(len(tensors["codes"]))[None, :_TRIAL_LENGTH])
    except (KeyError, IndexError, ValueError) as error:
        raise damaged(folder / WEIGHTS_FILE, error) from None
    return cutter


def is_segmenter(path: Path) -> bool:
    return model_type_of(path) == SEGMENTER_TYPE


def cutting_function(path: Path | None, words: Mapping[str, int]) -> Callable[[str], list[str]]:
    """A segmenter's cut, a word model's or the default one, with these words in its dictionary."""
    if path is None:
        return Segmenter(text_rules(user_words=words)).cut_as_given
    if is_segmenter(path):
        cutter = open_cutter(path)
        segmenter = Segmenter(text_rules("crf", user_words=words), cutter)
        return segmenter.cut_as_given if words else cutter.cut
    lexicon = open_model(path).lexicon
    if words:
        rules = replace(lexicon.rules, dictionary_overrules=False)
        lexicon = Lexicon(lexicon.vocabulary, rules.with_words(words), lexicon.crf)
    return lexicon.segmenter.cut_as_given
