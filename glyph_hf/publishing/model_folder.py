"""Writing a model folder whole or not at all, and never over anything but a model."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import CONFIG_FILE
from glyph_hf.support.folders import check_replaceable
from glyph_hf.support.writing import writing
from glyph_hf.vectors.stored import WRITTEN_FILES

from .cards import write_card

MODEL_FILES = (*WRITTEN_FILES, "README.md", "preprocessor_config.json", "tokenizer.json")


def is_model(folder: Path) -> bool:
    try:
        return json.loads((folder / CONFIG_FILE).read_bytes())["model_type"].startswith("glyph")
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False


def check_output(folder: Path, overwrite: bool) -> None:
    folder = folder.resolve()
    ancestor = next(parent for parent in folder.parents if parent.exists())
    is_writable = ancestor.is_dir() and os.access(ancestor, os.W_OK)
    if not is_writable or os.path.ismount(folder):  # a draft cannot be renamed onto a mount point
        raise GlyphError(f"cannot make {folder}; choose a folder inside one that you can write to")
    replaceable = MODEL_FILES if is_model(folder) else ()
    check_replaceable(folder, replaceable, "a model", overwrite)


@contextmanager
def model_folder(folder: Path, overwrite: bool) -> Iterator[Path]:
    """An empty folder to write a model in. It gets a card, then takes the place of `folder`."""
    with writing(folder) as draft:
        draft.mkdir()
        yield draft
        write_card(draft, folder.resolve().name)
        try:
            check_output(folder, overwrite)  # something may have been put there during a long run
        except GlyphError as error:
            kept = draft.rename(_free_path_beside(folder))
            raise GlyphError(f"{error}. The finished model is kept in {kept}") from None


def _free_path_beside(folder: Path) -> Path:
    numbered = (Path(f"{folder.resolve()}-{number}") for number in itertools.count(2))
    return next(path for path in numbered if not path.exists())
