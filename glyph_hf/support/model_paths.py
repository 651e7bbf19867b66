"""From what a user calls a model to a path: a folder, a file, a Hub id, or the bundled model."""

import re
from pathlib import Path

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.storage import CONFIG_FILE, read_json

from .files import bundled_model
from .writing import current_place

_HUB_ID = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>.+))?", re.ASCII)
_VECTOR_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz")
_DATA_FILES = ["*.json", "*.safetensors", "README.md"]


def hub_repository(name: object) -> str | None:
    """The Hub id that `locate` would download for this name, without any revision."""
    hub_id = _HUB_ID.fullmatch(name) if isinstance(name, str) else None
    return hub_id["repo"] if hub_id and not Path(hub_id[0]).exists() else None


def model_type_of(path: Path) -> str | None:
    """What a folder's config says that it holds."""
    config = path / CONFIG_FILE
    return read_json(config).get("model_type") if config.is_file() else None


def locate(name: str | Path | None, revision: str | None = None) -> Path:
    """A Hub id may end in `@REVISION`. Only data is downloaded, never code."""
    if name is None or name == "bundled":
        name = bundled_model()
    path = current_place(Path(name).expanduser())
    if path.exists():
        return path
    hub_id = _HUB_ID.fullmatch(str(name))
    is_missing_file = path.parent.is_dir() and path.suffix in _VECTOR_FILE_SUFFIXES
    if not hub_id or is_missing_file:
        raise GlyphError(f"no model is at {path}; give a model folder, a vector file or a Hub id")

    if revision and hub_id["revision"] not in (None, revision):
        raise GlyphError(f"{name} names one revision and `revision` another; name one")
    return _download(hub_id["repo"], revision or hub_id["revision"])


def _download(repository: str, revision: str | None) -> Path:
    """From the cache alone if the Hub is out of reach, or HF_HUB_OFFLINE is set."""
    from huggingface_hub import is_offline_mode, snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RevisionNotFoundError

    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=_DATA_FILES))
    except RevisionNotFoundError:
        raise GlyphError(
            f"{repository} has no revision {revision}; give a branch, a tag or a commit's hash"
        ) from None
    except Exception as error:  # the client raises its transport's errors as well as its own
        name = f"{repository}@{revision}" if revision else repository
        if is_offline_mode():
            raise GlyphError(
                f"{name} is not a folder here and is not in the cache; "
                "unset HF_HUB_OFFLINE to download it"
            ) from None
        advice = "check the name, or log in with `hf auth login`"
        if isinstance(error, LocalEntryNotFoundError):
            advice = "check the name and the connection"
        raise GlyphError(
            f"{name} is not a folder here, and the Hub did not give it ({first_line(error)}); "
            + advice
        ) from None
