"""Chinese word and character vectors that learn from how characters look."""

import importlib
from typing import TYPE_CHECKING, Any

from ._auto_classes import register_when_imported
from .models.errors import GlyphError
from .support.files import bundled_model

if TYPE_CHECKING:
    from .duplicates.groups import find_duplicates
    from .hanzi.glyph_features import glyph_features
    from .jobs.adapt import adapt
    from .jobs.discover import discover
    from .jobs.distill import distill
    from .jobs.evaluate import compare, evaluate
    from .jobs.train import train
    from .jobs.train_corrector import train_corrector
    from .jobs.train_glyphs import train_glyphs
    from .jobs.train_segmenter import train_segmenter
    from .matching.matcher import Match, NameMatcher
    from .papers.reproduce import reproduce
    from .publishing.dataset_loading import load_dataset, metric_path
    from .search.entries import Hit
    from .search.index import SearchIndex
    from .spelling.correction.corrector import Corrector
    from .spelling.correction.edits import Correction, Edit
    from .spelling.correction.findings import Finding
    from .word_vectors import WordVectors

__version__ = "0.4.0"
__all__ = [
    "Correction",
    "Corrector",
    "Edit",
    "Finding",
    "GlyphError",
    "Hit",
    "Match",
    "NameMatcher",
    "SearchIndex",
    "WordVectors",
    "adapt",
    "bundled_model",
    "compare",
    "discover",
    "distill",
    "evaluate",
    "find_duplicates",
    "glyph_features",
    "load_dataset",
    "metric_path",
    "reproduce",
    "train",
    "train_corrector",
    "train_glyphs",
    "train_segmenter",
]

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Correction": "spelling.correction.edits",
    "Corrector": "spelling.correction.corrector",
    "Edit": "spelling.correction.edits",
    "Finding": "spelling.correction.findings",
    "Hit": "search.entries",
    "Match": "matching.matcher",
    "NameMatcher": "matching.matcher",
    "SearchIndex": "search.index",
    "WordVectors": "word_vectors",
    "adapt": "jobs.adapt",
    "compare": "jobs.evaluate",
    "discover": "jobs.discover",
    "distill": "jobs.distill",
    "evaluate": "jobs.evaluate",
    "find_duplicates": "duplicates.groups",
    "glyph_features": "hanzi.glyph_features",
    "load_dataset": "publishing.dataset_loading",
    "metric_path": "publishing.dataset_loading",
    "reproduce": "papers.reproduce",
    "train": "jobs.train",
    "train_corrector": "jobs.train_corrector",
    "train_glyphs": "jobs.train_glyphs",
    "train_segmenter": "jobs.train_segmenter",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glyph_hf' has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


register_when_imported()
