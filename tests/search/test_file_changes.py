"""Indexing a folder of documents, and reading again only what has changed."""

import os
import shutil
from pathlib import Path

import pytest

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.io.documents import NeedsExtraError, read_document
from glyph_hf.search import file_changes
from glyph_hf.search.encoders import Encoders
from glyph_hf.search.open_index import OpenIndex

GUIDE = """---
title: 員工手冊
---

歡迎新同事。

# 請假

## 病假

要附證明

## 婚假

本人八日

# 附錄
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs/sub").mkdir(parents=True)
    Path("docs/guide.md").write_text(GUIDE, encoding="utf-8")
    Path("docs/sub/fish.TXT").write_text("第一章 池塘\n\n鯉魚很多。\n", encoding="utf-8")
    Path("docs/logo.png").write_bytes(b"\x89PNG\xff")
    return Path("docs")


def test_headings_and_titles_count(folder, bundled):
    index = SearchIndex.from_documents(folder, bundled)
    place = {"source": "docs/guide.md", "heading": "請假 > 婚假", "line": 15}
    assert index.search("婚假")[0].metadata == place
    assert index.search("池塘")[0].text == "鯉魚很多。"
    assert {hit.metadata["source"] for hit in index.search("員工手冊", 4)} == {"docs/guide.md"}


def test_other_files_are_counted_in_one_line(folder, small, caplog, monkeypatch):
    def read_without_the_extra(path, *arguments):
        if path.suffix == ".pdf":
            raise NeedsExtraError("HTML, PDF and Word need markitdown")
        return read_document(path, *arguments)

    monkeypatch.setattr(file_changes, "read_document", read_without_the_extra)
    (folder / "a.pdf").write_bytes(b"%PDF")
    (folder / "big5.txt").write_text("醫生", encoding="big5")
    (folder / "empty.md").touch()
    (folder / "sub" / "loop").symlink_to(folder.resolve())
    SearchIndex.from_documents(folder, small)
    named, counted = [r.message for r in caplog.records if r.levelname == "WARNING"]
    assert "big5.txt is not utf-8" in named
    assert counted == (
        "skipped 4 files: 1 .pdf, 1 unreadable, 1 with no text, 1 .png; "
        "HTML, PDF and Word need markitdown"
    )


@pytest.mark.parametrize(
    ("paths", "message"),
    [("nowhere", "no file or folder"), ("docs/*.png", "holds no text"), (5, "takes files")],
)
def test_paths_with_nothing_to_read_are_refused(folder, small, paths, message):
    with pytest.raises(GlyphError, match=message):
        SearchIndex.from_documents(paths, small)


def test_sync_reads_only_what_changed(folder, small, tmp_path, monkeypatch):
    (folder / "gone.md").write_text("老師", encoding="utf-8")
    index = SearchIndex.from_documents([folder], small)
    index.add(["白銀"], ["own"])
    index.save(folder / "index")
    fish = folder / "sub" / "fish.TXT"
    times = fish.stat().st_atime_ns, fish.stat().st_mtime_ns
    fish.write_text("第一章 池塘\n\n鯊魚很多。\n", encoding="utf-8")
    os.utime(fish, ns=times)
    (folder / "gone.md").rename(folder / "new.md")
    (folder / "guide.md").touch()
    monkeypatch.chdir(folder / "sub")
    index = SearchIndex.load("../index")
    encoded = []
    encode = Encoders.segments

    def recorded(encoders, documents):
        encoded.extend(document.text for document in documents)
        return encode(encoders, documents)

    monkeypatch.setattr(Encoders, "segments", recorded)
    assert index.sync() == {"new": 1, "changed": 1, "deleted": 1}
    assert not any(index.sync().values())
    assert encoded == ["老師", "鯊魚很多。"]
    monkeypatch.chdir(tmp_path)
    fresh = SearchIndex.from_documents(folder, small)
    fresh.add(["白銀"], ["own"])
    scores = {hit.id: hit.score for hit in index.search("鯊魚老師", 99)}
    expected = {hit.id: hit.score for hit in fresh.search("鯊魚老師", 99)}
    assert scores == pytest.approx(expected, abs=1e-5)
    fish.write_bytes(b"\xff")
    assert index.sync()["changed"] == 0
    assert index.search("鯊魚")[0].text == "鯊魚很多。"
    shutil.rmtree(folder)
    with pytest.raises(GlyphError, match="docs is gone"):
        index.sync()


def test_the_command(folder, cli, refused, model, monkeypatch):
    command = "index --output-dir out"
    assert "2 new" in cli(command, "--documents docs --model", model)[2]
    assert "--sync" in refused(command, "--documents docs")
    assert "whole files" in refused(command, "--sync --corpus docs")
    with monkeypatch.context() as patch:
        patch.delattr(OpenIndex, "load")
        assert "up to date" in cli(command, "--sync --documents", folder.resolve())[2]
    Path("extra.txt").write_text("鋼鐵", encoding="utf-8")
    assert "1 new, 0 changed, 0 deleted" in cli(command, "--append --documents extra.txt")[2]
    Path("extra.txt").unlink()
    assert "0 new, 0 changed, 1 deleted" in cli(command, "--sync")[2]
    assert "0 new, 0 changed, 1 deleted" in cli(command, "--sync --documents docs/sub")[2]
    id, _, text = cli("search 鯉魚 --index out")[1].split("\t")
    assert (id, text) == ("docs/sub/fish.TXT#1", "鯉魚很多。\n")
