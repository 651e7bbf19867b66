"""Other people's test files: downloaded from pinned commits, and checked."""

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import read_json
from glyph_hf.support.files import cache_dir, cached

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 15
_LARGEST_FILE = 1 << 26  # bytes; no more than this is read from the server
# For each repository, a commit and the SHA-256 of each file that is read from it.
PINNED = read_json(Path(__file__).with_name("pinned_files.json"))


class OutOfReachError(GlyphError):
    """A test file that is not here and could not be, or was not to be, downloaded."""


def fetch(name: str, download: bool = True) -> Path:
    """The local copy of `OWNER/REPO/PATH`. `GLYPH_HF_DATA_DIR` stands in for the download."""
    owner, repository, file = name.split("/", 2)
    pinned = PINNED[f"{owner}/{repository}"]
    checksum = pinned["sha256"][file]
    data_dir = os.environ.get("GLYPH_HF_DATA_DIR")
    path = Path(data_dir or cache_dir("upstream"), name)
    if not path.is_file():
        url = f"{HOST}/{owner}/{repository}/{pinned['commit']}/{file}"
        advice = f"save {url} as {path}, or set GLYPH_HF_DATA_DIR to a folder that holds {name}"
        if data_dir or not download or _is_offline():
            raise OutOfReachError(f"a test file is missing: {advice}")
        content = _download(url, advice)
        _verify(content, checksum, origin=url)
        cached(path, lambda draft: draft.write_bytes(content))
    _verify(path.read_bytes(), checksum, origin=path)
    return path


def _is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true")


def _download(url: str, advice: str) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return response.read(_LARGEST_FILE)
    except (OSError, HTTPException) as error:
        raise OutOfReachError(f"a test file could not be downloaded ({error}): {advice}") from None


def _verify(content: bytes, expected: str, origin: str | Path) -> None:
    actual = hashlib.sha256(content).hexdigest()
    if actual != expected:
        raise GlyphError(
            f"{origin} has the wrong checksum (SHA-256 {actual[:12]}..., not "
            f"{expected[:12]}...); replace it with an unchanged copy"
        )
