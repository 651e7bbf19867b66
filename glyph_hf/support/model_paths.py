"""From what a user calls a model to a path: a folder, a file, a Hub id, or the bundled model."""

import re
from pathlib import Path

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.storage import CONFIG_FILE, read_json

from .files import bundled_model
from .writing import current_place

_HUB_ID = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>.+))?", re.ASCII)
_VECTOR_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz")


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

    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            hub_id["repo"],
            revision=revision or hub_id["revision"],
            allow_patterns=["*.json", "*.safetensors", "README.md"],
        )
    except Exception as error:  # the client raises its transport's errors as well as its own
        raise GlyphError(
            f"{name} is not a folder here, and the Hub did not give it ({first_line(error)}); "
            "check the name, or log in with `hf auth login`"
        ) from None
    return Path(folder)
