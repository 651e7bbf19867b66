"""Files are memory-mapped, except where that would keep their folder from being replaced."""

import shutil
import sys
from pathlib import Path

import pytest

from glyph_hf import SearchIndex, WordVectors
from glyph_hf.models import storage

TEXTS = ["醫生手術", "鯉魚", "池塘的蝦"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("on_windows", [False, True])
def test_on_windows_no_file_stays_mapped(model, tmp_path, monkeypatch, on_windows):
    monkeypatch.setattr(storage, "MAPS_FILES", not on_windows)
    vectors = WordVectors.from_pretrained(shutil.copytree(model, tmp_path / "model"))
    SearchIndex.from_texts(TEXTS, vectors).save(tmp_path / "index")
    index = SearchIndex.load(tmp_path / "index")
    assert index.search("鯉魚")[0].text == "鯉魚"
    assert (str(tmp_path) in Path("/proc/self/maps").read_text()) != on_windows
