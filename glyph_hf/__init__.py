"""Chinese word and character vectors that learn from how characters look."""

import importlib
from typing import TYPE_CHECKING, Any

from ._auto_classes import register_when_imported
from .models.errors import GlyphError
from .support.files import bundled_model

if TYPE_CHECKING:
    from .correction.sentences.corrector import Corrector
    from .hanzi.glyph_features import glyph_features
    from .jobs.adapt import adapt
    from .jobs.discover import discover
    from .jobs.distill import distill
    from .jobs.evaluate import compare, evaluate
    from .jobs.reproduce import reproduce
    from .jobs.train import train
    from .jobs.train_corrector import train_corrector
    from .jobs.train_glyphs import train_glyphs
    from .jobs.train_segmenter import train_segmenter
    from .publishing.dataset_repositories import load_dataset, metric_path
    from .search.index import SearchIndex
    from .word_vectors import WordVectors

__all__ = [
    "Corrector",
    "GlyphError",
    "SearchIndex",
    "WordVectors",
    "adapt",
    "bundled_model",
    "compare",
    "discover",
    "distill",
    "evaluate",
    "glyph_features",
    "load_dataset",
    "metric_path",
    "reproduce",
    "train",
    "train_corrector",
    "train_glyphs",
    "train_segmenter",
]
__version__ = "0.4.0"

# Imported on first use, so that a command pays only for what it needs. Any name that is
# not listed here is in the module of the same name in `jobs`.
_HOMES = {
    "Corrector": "correction.sentences.corrector",
    "SearchIndex": "search.index",
    "WordVectors": "word_vectors",
    "compare": "jobs.evaluate",
    "glyph_features": "hanzi.glyph_features",
    "load_dataset": "publishing.dataset_repositories",
    "metric_path": "publishing.dataset_repositories",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'glyph_hf' has no attribute {name!r}")
    home = _HOMES.get(name, f"jobs.{name}")
    return getattr(importlib.import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


register_when_imported()
