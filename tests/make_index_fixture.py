"""Writes tests/fixtures/index-N for a new format version. A released version's is never redone."""

import os
import tempfile
from pathlib import Path
from unittest import mock

from glyph_hf import SearchIndex
from glyph_hf.search.storage import FORMAT_VERSION

fixtures = Path(__file__).resolve().parent / "fixtures"
folder = fixtures / f"index-{FORMAT_VERSION}"
folder.mkdir()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    Path("school.md").write_text("# 學校\n\n老師在教室考試\n", encoding="utf-8")
    # So that the fixture names no folder of the machine that made it.
    with (
        mock.patch("os.getcwd", lambda: "."),
        mock.patch("os.path.realpath", lambda p, **_: str(p)),
    ):
        index = SearchIndex.from_documents("school.md", fixtures / "index-1" / "model")
index.add(
    ["醫生在醫院工作", "池塘裡的鯉魚", "如何連上 Wi-Fi"],
    ["doctor", 7, "net"],
    [{"a": 1}, None, None],
)
index.save(folder)
for path in folder.glob("model/*.py"):
    path.unlink()
