"""Where things live on disk, and how they are written whole or not at all."""

import glob
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glyph_hf.models.errors import GlyphError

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
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HF_HOME") or home / "huggingface", "glyph-hf", kind)


def check_replaceable(folder: Path, own: Collection[str], kind: str, overwrite: bool) -> None:
    """Refuse to write `folder` if that would remove anything but the files named in `own`."""
    if folder.exists() and not folder.is_dir():
        raise GlyphError(f"{folder} is a file; choose a folder")
    held = {path.name for path in folder.iterdir()} - {".DS_Store"} if folder.exists() else set()
    if held and not overwrite:
        raise GlyphError(f"{folder} is not empty; choose another folder, or pass `overwrite=True`")
    if others := sorted(held.difference(own)):
        advice = "move it, or choose another folder"
        raise GlyphError(f"{folder} holds {others[0]}, which is not part of {kind}; {advice}")


def _sibling(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name}.{purpose}-{uuid.uuid4().hex[:8]}")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()


def set_aside(target: Path) -> list[Path]:
    """The earlier folder, while `target` is being replaced or if that was cut short."""
    return list(target.parent.glob(f".{glob.escape(target.name)}.old-*"))


def remove_drafts(target: Path) -> None:
    """Remove what a killed process left while it was writing `target`."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.partial-*"):
        _remove(draft)
    for old in set_aside(target):
        if target.exists():
            _remove(old)
        else:  # it was killed between the two renames of a swap
            old.rename(target)


@contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Be the one process that writes `target`. The lock ends with the process, however it ends."""
    from filelock import FileLock, Timeout

    target = target.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise GlyphError(
            f"another run is writing {target}; wait for it, or choose another folder"
        ) from None
    except OSError as error:
        raise GlyphError(f"cannot write {target} ({error}); choose another path") from error
    try:
        remove_drafts(target)
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            os.unlink(lock.lock_file)
        lock.release()


@contextmanager
def writing(target: Path, advice: str = "free some space or choose another path") -> Iterator[Path]:
    """Gives a draft path to write a file or folder at, which replaces `target` if all goes well."""
    from safetensors import SafetensorError

    target = target.resolve()
    # In a folder of its own, since safetensors makes a hidden file beside the one that it writes.
    draft = _sibling(target, "partial") / target.name
    try:
        draft.parent.mkdir(parents=True)
        yield draft
        for weights in draft.glob("**/*.safetensors"):  # the library makes them private
            weights.chmod(draft.stat().st_mode & 0o666)
        if draft.is_dir() and target.is_dir():
            _swap_folders(draft, target)
        else:
            draft.replace(target)
    except (OSError, SafetensorError) as error:
        raise GlyphError(f"cannot write {target} ({error}); {advice}") from error
    finally:
        _remove(draft.parent)


def _swap_folders(draft: Path, target: Path) -> None:
    old = _sibling(target, "old")
    try:
        target.rename(old)
        draft.rename(target)
    finally:  # Ctrl-C too
        if not target.exists():
            old.rename(target)
        _remove(old)


def _sweep(cache: Path) -> None:
    """Remove the drafts that killed processes left. A draft is abandoned if its lock is free."""
    from filelock import FileLock

    for draft in cache.glob(".*.partial-*"):
        name = draft.name[1:].rpartition(".partial-")[0]
        with suppress(OSError), FileLock(cache / f"{name}.lock", blocking=False):
            _remove(draft)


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
