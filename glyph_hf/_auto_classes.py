"""Registers the Auto classes, but only in programs that use transformers."""

import importlib
import sys
from types import ModuleType

import wrapt

_USERS_OF_TRANSFORMERS = [
    f"glyph_hf.models.{name}"
    for name in (
        "configuration_glyph",
        "modeling_autoencoder",
        "modeling_base",
        "modeling_glyph",
        "modeling_segmenter",
        "tokenization_glyph",
    )
]


def register_when_imported() -> None:
    finished = set()

    def register(module: ModuleType) -> None:
        finished.add(module.__name__)
        # If one of our modules is what imports transformers, its classes do not exist yet.
        if finished.issuperset(sys.modules.keys() & _USERS_OF_TRANSFORMERS):
            importlib.import_module("glyph_hf.models.registration")

    for name in ("transformers", *_USERS_OF_TRANSFORMERS):
        wrapt.register_post_import_hook(register, name)
