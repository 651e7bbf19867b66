"""Other people's test files: downloaded from pinned commits, and checked."""

# ruff: noqa: E501 - a checksum reads best beside its file

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cache_dir, cache_entry

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 15
_LARGEST_FILE = 1 << 26
COMMITS = {
    "ray1007/GWE": "b5c62fcd98a0d9886c7c684733795621c31b35ef",
    "Leonard-Xu/CWE": "bc55e88a4be9480d585f009e36ce169ec041ae15",
    "thunlp/COS960": "037bb9ab0e116f1e1a3ead50d97e971bd277f2df",
    "Embedding/Chinese-Word-Vectors": "3096a475f79f218dde7b413dcc6b507d302b7f46",
    "UniversalDependencies/UD_Chinese-GSD": "1daf680fe41f39e71cfe83311121cbd13f954d2e",
    "ymcui/cmrc2018": "c0eb1b6ba219847457e6af3180da722bbeb656af",
    "DRCKnowledgeTeam/DRCD": "b944790de5af02c5fbb7cd9cb1473d27d169eebf",
    "chiahsuan156/ODSQA": "3b15100de14205b2f446307a75fe84cc081d65b0",
    "lxucs/CapRetrieval": "e055902366800635a6836ee0d6e870da67d4c4fc",
    "zejunwang1/CSTS": "2e7eeedf505c78bf39d34f836773081cfc98af0c",
    "onebula/sighan_raw": "ed8d5260ae68af47572474867f97064297b8985f",
    "aopolin-lv/ECSpell": "025bf43f1ea5d84a3f0163d1eb79c79e00ff0a74",
    "iqiyi/FASPell": "5060b220423181f7bcc66a2a1830cf60f4835da7",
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
    "ymcui/cmrc2018/squad-style-data/cmrc2018_dev.json": "e9ff74231f05c230c6fa88b84441ee334d97234cbb610991cd94b82db00c7f1f",
    "ymcui/cmrc2018/squad-style-data/cmrc2018_trial.json": "f3fae95b57da8e03afb2b57467dd221417060ef4d82db13bf22fc88589f3a6f3",
    "DRCKnowledgeTeam/DRCD/DRCD_dev.json": "e236df03861ba241bd7b29628cd48b3b8e339c60137e041a4358b5320ed61928",
    "chiahsuan156/ODSQA/ODSQA_spokenq_test-v1.1.json": "d2f93f14c70b271198c1238ed6f9076cb49949b1be4ddc555d53c7f9ab7c1429",
    "lxucs/CapRetrieval/dataset/CapRetrieval/queries.jsonl": "9ba33034d311547dd10e54beb88ec3ab1db9d93fdd7e22220a04071c70b65289",
    "lxucs/CapRetrieval/dataset/CapRetrieval/candidates.jsonl": "9c92b51c2b01f3033f8a668d58a9a8300e827ccffec9f03525d847dfa96a412c",
    "zejunwang1/CSTS/Chinese-STS-B/sts-b-dev.txt": "5d3297cb522b763970631790508c567a141be4d3b729669ae2a19743383340c6",
    "zejunwang1/CSTS/Chinese-STS-B/sts-b-test.txt": "a22c0e4dba5d589b8f68feca2c11329031fdaee084c37c30ebea7feea12a3545",
    "onebula/sighan_raw/pair_data/traditional/train15_error.txt": "9572e61ea9771669b2f6e5dd906629d7a34ab0aa4c505d515b0ecb656c2c90fa",
    "onebula/sighan_raw/pair_data/traditional/train15_correct.txt": "38897bb4f12a0d0dd9e71753fd95dfbe6fbb44a509172f5a3abef2b4b7d28807",
    "onebula/sighan_raw/pair_data/traditional/test15_error.txt": "0c652f80d8becb95fa7d8115d325962bcf88276ca295348abb197b21d61bcd6e",
    "onebula/sighan_raw/pair_data/traditional/test15_correct.txt": "68987d636e83a29185e5cc6e78b26f03a07aeefbe44985e9cea7f8e0ce19b529",
    "aopolin-lv/ECSpell/Data/domains_data/law.test": "2b8309bd0681b9d3f2f95425c5b5694d0bb5fbe5580f1d7ad3ef9376c54c312a",
    "aopolin-lv/ECSpell/Data/domains_data/med.test": "27e3ebb576a078439d999ba64d34209a62b6962d9954a8e0c6c48061190600a6",
    "iqiyi/FASPell/data/ocr_train_3575.txt": "82107acad0a9fe8edfae4b391b6d81fe754355a2bdb87a7fc5c56619853bdb2b",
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
