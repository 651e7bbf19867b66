"""Where things live on disk: the package's own files, and the cache."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .writing import drafted_names, remove_drafts, writing

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """A top-level folder of the repository, which the wheel holds inside the package."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def bundled_model() -> str:
    """Find the word model that comes with the package.

    Returns:
        Its folder, for any `from_pretrained`.
    """
    return str(_PACKAGE / "bundled" / "words")


def bundled_glyph_model() -> str:
    return str(_PACKAGE / "bundled" / "glyphs")


def bundled_corrector() -> str:
    return str(_PACKAGE / "bundled" / "corrector")


def cache_dir(kind: str) -> Path:
    """A folder of the cache, which may not exist yet."""
    if chosen := os.environ.get("GLYPH_HF_CACHE"):
        return Path(chosen, kind)
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hugging_face_home = os.environ.get("HF_HOME") or user_cache / "huggingface"
    return Path(hugging_face_home, "glyph-hf", kind)


def _sweep(cache: Path) -> None:
    """Remove the drafts that killed processes left. A draft is abandoned if its lock is free."""
    from filelock import FileLock

    for name in drafted_names(cache):
        with suppress(OSError), FileLock(cache / f"{name}.lock", blocking=False):
            remove_drafts(cache / name)


def cached(target: Path, make: Callable[[Path], object]) -> Path:
    """A cache entry. If no process has made it yet, `make` is given a path to write it at."""
    from filelock import FileLock

    if target.exists():
        return target
    advice = "free some space or set GLYPH_HF_CACHE to a writable folder"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{target}.lock").acquire()
    except OSError as error:
        raise GlyphError(f"cannot write {target} ({error}); {advice}") from error
    with lock:
        if not target.exists():
            remove_drafts(target)
            _sweep(target.parent)
            with writing(target, advice) as draft:
                make(draft)
    return target
