"""Chinese word and character vectors that learn from how characters look."""

import importlib
from typing import TYPE_CHECKING, Any

from ._auto_classes import register_when_imported
from .files import bundled_model
from .models.errors import GlyphError

if TYPE_CHECKING:
    from .api import train
    from .publishing.dataset_repositories import load_dataset, metric_path
    from .word_vectors import WordVectors

__all__ = ["GlyphError", "WordVectors", "bundled_model", "load_dataset", "metric_path", "train"]
__version__ = "0.1.0"

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "WordVectors": "word_vectors",
    "train": "api",
    "load_dataset": "publishing.dataset_repositories",
    "metric_path": "publishing.dataset_repositories",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glyph_hf' has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


register_when_imported()
