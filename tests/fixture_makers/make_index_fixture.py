"""Writes tests/fixtures/index-N for a new format version. A released version's is never redone."""

import os
from pathlib import Path

from glyph_hf import SearchIndex
from glyph_hf.search.storage import FORMAT_VERSION

os.chdir(Path(__file__).resolve().parent.parent / "fixtures")
folder = Path(f"index-{FORMAT_VERSION}")
folder.mkdir()  # fails if this version has its fixture

document = Path("school.md")
document.write_text("# 學校\n\n老師在教室考試\n", encoding="utf-8")
index = SearchIndex.from_documents(document, model="index-1/model")
document.unlink()
index.add(
    ["醫生在醫院工作", "池塘裡的鯉魚", "如何連上 Wi-Fi"],
    ids=["doctor", 7, "net"],
    metadata=[{"a": 1}, None, None],
)
index.save(folder)
for path in folder.glob("model/*.py"):
    path.unlink()
