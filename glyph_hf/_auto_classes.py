"""Registers the Auto classes, but only in programs that use transformers."""

import importlib
import pkgutil
import sys
from types import ModuleType

import wrapt

from . import models

# transformers' convention for the names of the files that define its classes.
_CLASS_FILE_PREFIXES = ("configuration_", "image_processing_", "modeling_", "tokenization_")
_USERS_OF_TRANSFORMERS = [
    f"glyph_hf.models.{module.name}"
    for module in pkgutil.iter_modules(models.__path__)
    if module.name.startswith(_CLASS_FILE_PREFIXES)
]


def register_when_imported() -> None:
    """Register as soon as transformers has been imported, which may have happened already."""
    finished = set()

    def register(module: ModuleType) -> None:
        finished.add(module.__name__)
        begun = sys.modules.keys() & _USERS_OF_TRANSFORMERS
        # If one of our modules is what imports transformers, its classes do not exist yet.
        if finished.issuperset(begun):
            importlib.import_module("glyph_hf.models.registration")

    for name in ("transformers", *_USERS_OF_TRANSFORMERS):
        wrapt.register_post_import_hook(register, name)
