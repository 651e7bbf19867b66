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
_LARGEST_FILE = 1 << 26
# For each repository, a commit and the SHA-256 of each file that is read from it.
PINNED = read_json(Path(__file__).with_name("pinned_files.json"))


class OutOfReachError(GlyphError):
    """A test file that is not here and could not be, or was not to be, downloaded."""


def _check(expected: str, content: bytes, origin: object) -> None:
    if (found := hashlib.sha256(content).hexdigest()) != expected:
        raise GlyphError(
            f"{origin} has the wrong checksum (SHA-256 {found[:12]}..., not "
            f"{expected[:12]}...); replace it with an unchanged copy"
        )


def fetch(name: str, download: bool = True) -> Path:
    """The local copy of `OWNER/REPO/PATH`. `GLYPH_HF_DATA_DIR` stands in for the download."""
    owner, repository, inside = name.split("/", 2)
    pinned = PINNED[f"{owner}/{repository}"]
    url = f"{HOST}/{owner}/{repository}/{pinned['commit']}/{inside}"
    chosen = os.environ.get("GLYPH_HF_DATA_DIR")
    path = Path(chosen or cache_dir("upstream"), name)
    if not path.is_file():
        advice = f"save {url} as {path}, or set GLYPH_HF_DATA_DIR to a folder that holds {name}"
        if chosen or not download or os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true"):
            raise OutOfReachError(f"a test file is missing: {advice}")
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content = response.read(_LARGEST_FILE)
        except (OSError, HTTPException) as error:
            raise OutOfReachError(
                f"a test file could not be downloaded ({error}): {advice}"
            ) from None
        _check(pinned["sha256"][inside], content, url)
        cached(path, lambda draft: draft.write_bytes(content))
    _check(pinned["sha256"][inside], path.read_bytes(), path)
    return path
