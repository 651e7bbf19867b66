"""Registers the Auto classes, but only in programs that use transformers."""

import importlib
import pkgutil
import sys
from types import ModuleType

import wrapt

from . import models

_USERS_OF_TRANSFORMERS = [
    f"glyph_hf.models.{module.name}"
    for module in pkgutil.iter_modules(models.__path__)
    if module.name.startswith(("configuration_", "image_processing_", "modeling_", "tokenization_"))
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
