"""Reading a model folder's JSON and safetensors files, with errors that say what is wrong."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from .errors import GlyphError

FORMAT_VERSION = 4
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
_DTYPES = {"F32": "<f4", "F16": "<f2", "F64": "<f8", "I8": "i1", "I32": "<i4", "I64": "<i8"}
# Windows cannot replace a folder while a file in it is mapped, so there files are read whole.
MAPS_FILES = os.name != "nt"
_LFS_POINTER_START = b"version https://git-lfs"
_HEADER_LENGTH_BYTES = 8  # a safetensors file starts with the length of its JSON header


def damaged(path: str | Path, problem: object) -> GlyphError:
    return GlyphError(f"{path} is truncated or damaged ({problem}); copy or download it again")


def check_present(path: Path) -> None:
    if not path.is_file():
        raise GlyphError(f"{path} is missing; copy or download the whole model folder again")
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER_START)) == _LFS_POINTER_START:
            raise GlyphError(f"{path} is a Git LFS pointer, not the file; run `git lfs pull`")


def check_version(version: object, kind: str = "model", latest: int = FORMAT_VERSION) -> None:
    if not isinstance(version, int) or version > latest:
        raise GlyphError(
            f"this {kind} has format_version {version!r}, and this glyph-hf reads up to "
            f"{latest}; upgrade glyph-hf"
        )


def read_json(path: str | Path) -> dict[str, Any]:
    check_present(Path(path))
    try:
        content = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise damaged(path, error) from None
    if not isinstance(content, dict):
        raise damaged(path, "not a JSON object")
    return content


def write_json(path: str | Path, content: object, indent: int | None = None) -> None:
    separators = None if indent else (",", ":")
    text = json.dumps(content, ensure_ascii=False, indent=indent, separators=separators)
    Path(path).write_text(text + "\n", encoding="utf-8")


def check_finite(tensors: Mapping[str, np.ndarray], path: str | Path) -> None:
    for name, tensor in tensors.items():
        # The extremes show a NaN or an infinity without a second table of flags.
        extremes = [tensor.min(initial=0), tensor.max(initial=0)]
        if tensor.dtype.kind == "f" and not np.isfinite(extremes).all():
            raise damaged(path, f"{name} holds NaN or infinity")


def file_bytes(path: str | Path) -> np.ndarray:
    """Read-only, and memory-mapped if that is safe."""
    if MAPS_FILES:
        return np.asarray(np.memmap(path, mode="r"))
    return np.frombuffer(Path(path).read_bytes(), np.uint8)


def map_tensors(path: str | Path) -> dict[str, np.ndarray]:
    """Memory-map every tensor, read-only. The library validates the file but only makes copies."""
    check_present(Path(path))
    try:
        safe_open(path, "np")
    except SafetensorError as error:
        raise damaged(path, error) from None
    data = file_bytes(path)
    header_end = _HEADER_LENGTH_BYTES + int(data[:_HEADER_LENGTH_BYTES].view("<u8")[0])
    header = json.loads(data[_HEADER_LENGTH_BYTES:header_end].tobytes())
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        raw = data[header_end + start : header_end + end]
        if entry["dtype"] == "BF16":
            values = _from_bfloat16(raw)
        elif entry["dtype"] in _DTYPES:
            values = raw.view(_DTYPES[entry["dtype"]])
        else:
            raise damaged(path, f"{name} has the type {entry['dtype']}")
        tensors[name] = values.reshape(entry["shape"])
    return tensors


def _from_bfloat16(raw: np.ndarray) -> np.ndarray:
    """NumPy lacks the type, which is the high half of a float32."""
    return (raw.view("<u2").astype("<u4") << 16).view("<f4")


def read_config(
    folder: Path, model_type: str, kind: str, latest: int = FORMAT_VERSION
) -> dict[str, Any]:
    config = read_json(folder / CONFIG_FILE)
    if config.get("model_type") != model_type:
        raise GlyphError(
            f"{folder} is not a glyph-hf {kind}: its type is {config.get('model_type')!r}"
        )
    check_version(config.get("format_version"), latest=latest)
    return config
