"""Writing a file or a folder whole or not at all, with the permissions that it had."""

import ctypes
import glob
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glyph_hf.models.errors import GlyphError

# A draft's folder is `.NAME.glyph-hf-draft-RANDOM`, a name that nobody gives a folder of their own.
_DRAFT = ".glyph-hf-draft-"
_NEW = "new"  # its subfolder for what is being written
_OLD = "old"  # and the one for the folder that is being replaced
_AT_FDCWD = -100  # tells Linux that a path starts from the working folder
_RENAME_EXCHANGE = 2  # macOS calls the same flag RENAME_SWAP
_READ_AND_WRITE = 0o666
_GROUP_AND_OTHERS = 0o077


def _draft_folders(target: Path) -> list[Path]:
    return list(target.parent.glob(f".{glob.escape(target.name)}{_DRAFT}*"))


def drafted_names(folder: Path) -> set[str]:
    """The names in a folder that are being written, or were when a process was killed."""
    return {draft.name[1:].rpartition(_DRAFT)[0] for draft in folder.glob(f".*{_DRAFT}*")}


def current_place(target: Path) -> Path:
    """`target`, or where it was set aside, if it is being replaced or that was cut short."""
    if target.exists():
        return target
    real = target.resolve()
    set_aside = (folder / _OLD for folder in _draft_folders(real))
    return next(filter(Path.exists, set_aside), target)


def remove_drafts(target: Path) -> None:
    """Undo what a killed process left while it was writing `target`."""
    place = current_place(target)
    if place != target:
        place.rename(target)
    for folder in _draft_folders(target):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Be the one process that writes `target`. The lock ends with the process, however it ends."""
    from filelock import FileLock, Timeout

    target = target.resolve()
    try:
        lock = FileLock(target.parent / f".{target.name}.glyph-hf-lock")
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
    scratch = target.parent / f".{target.name}{_DRAFT}{uuid.uuid4().hex[:8]}"
    draft = scratch / _NEW / target.name
    try:
        scratch.mkdir(stat.S_IRWXU, parents=True)  # the draft may be as private as its target
        draft.parent.mkdir()
        yield draft
        _put_in_place(draft, target, aside=scratch / _OLD)
    except (OSError, SafetensorError) as error:
        raise GlyphError(f"cannot write {target} ({error}); {advice}") from error
    finally:
        holds_only_copy = (scratch / _OLD).exists() and not target.exists()
        if not holds_only_copy:
            shutil.rmtree(scratch, ignore_errors=True)


def _put_in_place(draft: Path, target: Path, aside: Path) -> None:
    for weights in draft.glob("**/*.safetensors"):  # the library makes them private
        weights.chmod(draft.stat().st_mode & _READ_AND_WRITE)
    if target.exists():
        _keep_permissions(target, draft)
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
    elif not _exchange(draft, target):
        _swap_by_renaming(draft, target, aside)


def copy_permissions(source: Path, target: Path) -> None:
    """The mode, and the group and the owner as far as this user may set them."""
    status = source.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # the group first, since more users may set that
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    mode = stat.S_IMODE(status.st_mode)
    if target.is_dir():
        # A folder that its owner cannot write could be neither moved into place nor cleared.
        mode |= stat.S_IRWXU
    with suppress(PermissionError):  # FAT and some network drives have no modes
        target.chmod(mode)


def _rights_of_others(path: Path) -> int:
    return path.stat().st_mode & _GROUP_AND_OTHERS


def _keep_permissions(old: Path, new: Path) -> None:
    """Give `new` those of `old`. A file that `old` lacks gets those of its most private file."""
    if new.is_dir() and old.is_dir():
        files = [path for path in old.iterdir() if path.is_file()]
        most_private = min(files, key=_rights_of_others, default=None)
        for child in new.iterdir():
            if (old / child.name).exists():
                _keep_permissions(old / child.name, child)
            elif child.is_dir():
                _keep_permissions(old, child)
            elif most_private:
                copy_permissions(most_private, child)
    if new.is_dir() == old.is_dir():
        copy_permissions(old, new)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, if the system and the file system can."""
    if sys.platform == "win32":
        return False
    system = ctypes.CDLL(None)
    first_path = os.fsencode(first)
    second_path = os.fsencode(second)
    if hasattr(system, "renameat2"):  # Linux
        status = system.renameat2(_AT_FDCWD, first_path, _AT_FDCWD, second_path, _RENAME_EXCHANGE)
        return status == 0
    if hasattr(system, "renamex_np"):  # macOS
        return system.renamex_np(first_path, second_path, _RENAME_EXCHANGE) == 0
    return False


def _swap_by_renaming(draft: Path, target: Path, aside: Path) -> None:
    """If the process is killed between the two renames, `current_place` finds the old folder."""
    try:
        target.rename(aside)
        draft.rename(target)
    finally:  # Ctrl-C too
        if not target.exists():
            aside.rename(target)
