"""Other people's test files: downloaded from pinned commits, and checked."""

# ruff: noqa: E501 - a checksum reads best beside its file

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from glyph_hf.files import cache_dir, cache_entry
from glyph_hf.models.errors import GlyphError

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 15
_LARGEST_FILE = 1 << 26
COMMITS = {
    "ray1007/GWE": "b5c62fcd98a0d9886c7c684733795621c31b35ef",
    "Leonard-Xu/CWE": "bc55e88a4be9480d585f009e36ce169ec041ae15",
    "thunlp/COS960": "037bb9ab0e116f1e1a3ead50d97e971bd277f2df",
    "Embedding/Chinese-Word-Vectors": "3096a475f79f218dde7b413dcc6b507d302b7f46",
    "UniversalDependencies/UD_Chinese-GSD": "1daf680fe41f39e71cfe83311121cbd13f954d2e",
}
SHA256 = {
    "ray1007/GWE/data/240_trad.txt": "b3389adf4b46fd52a5a4e99230b8ef113e583f3eaf82190ec01d757e49a1de6b",
    "ray1007/GWE/data/297_trad.txt": "2aeafc60675510e40b9db2fcb830d5a7602aabd84cec9c9b652819708a8d3363",
    "ray1007/GWE/data/SimLex-999_translated.txt": "9fd22bf0ec199e00aa66d407eec6c81eb582b0c9ff2ccbf9838a83787092eba9",
    "ray1007/GWE/data/analogy_trad.txt": "15600ad28dd7b8c68315119b2b2322c7688bb9cca986974eed282d99c04437a1",
    "ray1007/GWE/data/job_place_analogy_multi.txt": "e8c1a42a8209e9f159e11c30e1cb4c4fdcf6fdc5a3ed228f24f5a8bca0ee82f4",
    "Leonard-Xu/CWE/data/240.txt": "822b25ceba0f6b916355e20a6611704de4b65933898196ee19de95f9c0203483",
    "Leonard-Xu/CWE/data/297.txt": "d2e7a4b162e79ef619b0c57c3019adf3d1ae1d12fe3ca11e9a86e4e0df879664",
    "Leonard-Xu/CWE/data/analogy.txt": "aa90024695f5a82411940804e03ee1512df2a3be0a5aa44da404423ae34d9247",
    "thunlp/COS960/COS960_all.txt": "54b91c51723dba2cd9fb7ec1f2643230fc58311442b8c5408cb991d2e6a421a7",
    "Embedding/Chinese-Word-Vectors/testsets/CA8/morphological.txt": "ed47740c28d5ce052f205e7ffff8e28dfefe451fcd39867bbe98ef710cc6bf4f",
    "Embedding/Chinese-Word-Vectors/testsets/CA8/semantic.txt": "aed64568e6350ce08f7b9e4af2bd8aadd7ff0498b812cd94c660638ed8ad1f4a",
    "UniversalDependencies/UD_Chinese-GSD/zh-ud-train.conllu": "94c1ad7f8f7d545169bafbef367852b965ec5eada13d614d8e8b6b9297ee6d0d",
    "UniversalDependencies/UD_Chinese-GSD/zh-ud-dev.conllu": "574a2c826fc4207530be65b9cd9d8d9611a9749716ab1e3349ec681b93c7a42f",
    "UniversalDependencies/UD_Chinese-GSD/zh-ud-test.conllu": "c5fe2733ca4a118725fc06d6a7dbce9952254a4a174f3bd75e13ab4d504e9970",
}


class OutOfReachError(GlyphError):
    """A test file that is not here and could not be, or was not to be, downloaded."""


def _check(name: str, content: bytes, origin: object) -> None:
    if (found := hashlib.sha256(content).hexdigest()) != SHA256[name]:
        raise GlyphError(
            f"{origin} has the wrong checksum (SHA-256 {found[:12]}..., not "
            f"{SHA256[name][:12]}...); replace it with an unchanged copy"
        )


def fetch(name: str, download: bool = True) -> Path:
    """The local copy of `OWNER/REPO/PATH`. `GLYPH_HF_DATA_DIR` stands in for the download."""
    owner, repository, inside = name.split("/", 2)
    url = f"{HOST}/{owner}/{repository}/{COMMITS[f'{owner}/{repository}']}/{inside}"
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
        _check(name, content, url)
        with cache_entry(path) as draft:
            if draft is not None:
                draft.write_bytes(content)
    _check(name, path.read_bytes(), path)
    return path
