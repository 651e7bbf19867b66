"""Packages that few users need."""

import importlib
from typing import Any

from glyph_hf.models.errors import GlyphError


def require(module: str, extra: str) -> Any:
    """Import a module, or say which extra of this package brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise GlyphError(
            f"this needs {error.name or module}, from the extra {extra!r}: "
            f'run pip install ".[{extra}]" in the glyph-hf checkout'
        ) from None
