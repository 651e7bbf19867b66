"""An index follows its own files, and is never emptied by accident."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import CASES

from glyph_hf import GlyphError, SearchIndex

NOTICE = (CASES / "encodings" / "big5.txt").read_text("cp950").strip()


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / "docs").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    Path("docs/a.md").write_text("醫生在醫院", "utf-8")
    Path("docs/b.md").write_text("鯉魚在池塘", "utf-8")
    Path("other").mkdir()
    Path("other/c.md").write_text("鋼鐵工廠", "utf-8")
    return tmp_path / "project"


def texts(folder):
    return {hit.text for hit in SearchIndex.load(folder).search("醫生", 99)}


@pytest.mark.parametrize("beside", ["", "other"])
@pytest.mark.parametrize("paths", ["docs", "docs/*.md", "docs/a.md docs/b.md", "docs/a.md"])
def test_a_path_that_lost_all_its_files_stops_a_sync(project, cli, refused, model, paths, beside):
    cli("index --output-dir out --documents", paths, beside, "--model", model)
    before = texts("out")
    shutil.rmtree("docs")
    Path("docs/lost+found").mkdir(parents=True)
    Path("docs/Thumbs.db").touch()
    for named in ("", f"--documents {paths} {beside}"):
        assert "--allow-empty" in refused("index --sync --output-dir out", named)
    with pytest.raises(GlyphError, match="allow_empty"):
        SearchIndex.load("out").sync()
    assert texts("out") == before
    assert cli("index --sync --allow-empty --output-dir out")[0] == 0
    assert texts("out") == ({"鋼鐵工廠"} if beside else set())
    Path("docs/a.md").write_text("老師", "utf-8")
    assert cli("index --sync --output-dir out")[0] == 0
    assert "老師" in texts("out")


def test_files_that_were_all_emptied_stop_it_too(project, small):
    index = SearchIndex.from_documents("docs", small)
    for path in Path("docs").iterdir():
        path.write_bytes(b"")
    with pytest.raises(GlyphError, match="no text is left"):
        index.sync()
    assert len(index) == 2
    assert index.sync(allow_empty=True)["changed"] == 2
    assert len(index) == 0


@pytest.mark.parametrize(("typed_in", "paths"), [(".", "docs out"), ("docs", ". ../out")])
@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_project_takes_its_paths_along(
    project, cli, model, monkeypatch, typed_in, paths, transfer
):
    monkeypatch.chdir(typed_in)
    cli("index --documents {} --output-dir {}".format(*paths.split()), "--model", model)
    assert str(project) not in (project / "out" / "sources.json").read_text("utf-8")
    monkeypatch.chdir(project.parent)
    transfer("project", "deep/copy")
    Path("deep/copy/docs/a.md").write_text("老師", "utf-8")
    assert "0 new, 1 changed, 0 deleted" in cli("index --sync --output-dir deep/copy/out")[2]
    assert texts("deep/copy/out") == {"老師", "鯉魚在池塘"}


def test_a_full_path_stays_where_it_is(project, cli, refused, model):
    cli("index --output-dir fixed --documents", project / "docs", "--model", model)
    cli("index --output-dir relative --documents docs --model", model)
    for name in ("fixed", "relative"):
        shutil.move(name, "other")
    Path("docs/a.md").write_text("老師", "utf-8")
    assert "1 changed" in cli("index --sync --output-dir other/fixed")[2]
    assert "new place with --documents" in refused("index --sync --output-dir other/relative")
    cli("index --sync --output-dir other/relative --documents docs")
    assert texts("other/relative") == {"老師", "鯉魚在池塘"}


def test_each_path_keeps_its_encoding(project, cli, model):
    shutil.copy(CASES / "encodings" / "big5.txt", "other")
    Path("other/c.md").unlink()
    cli("index --output-dir out --documents docs --model", model)
    cli("index --output-dir out --append --documents other --encoding cp950")
    Path("docs/a.md").write_text("老師", "utf-8")
    Path("other/d.txt").write_text("學校", "cp950")
    for named in ("", "--documents docs other"):
        assert "skipped" not in cli("index --sync --output-dir out", named)[2]
        assert texts("out") == {"老師", "鯉魚在池塘", NOTICE, "學校"}


def test_another_encoding_reads_the_files_again(project, cli, model):
    Path("notes.txt").write_text("醫生", "utf-8")
    cli("index --output-dir out --documents notes.txt --encoding latin-1 --model", model)
    assert texts("out") != {"醫生"}
    assert "1 changed" in cli("index --sync --output-dir out --encoding UTF8")[2]
    assert texts("out") == {"醫生"}
    assert "up to date" in cli("index --sync --output-dir out --encoding utf-8")[2]


@pytest.mark.parametrize(
    ("encoding", "right"),
    [("utf-8", "utf8"), ("cp950", "big5"), ("gb18030", "gbk"), ("utf-16", "utf16")],
)
def test_a_file_in_another_encoding_is_named(project, cli, refused, model, encoding, right):
    shutil.copytree(CASES / "encodings", "mixed")
    Path("mixed/english.txt").write_text("The room is free on Monday.", encoding)
    command = "index --output-dir out --documents mixed --model", model, "--encoding", encoding
    errors = cli(*command)[2]
    for other in {"utf8", "big5", "gbk", "utf16"} - {right}:
        assert f"{other}.txt is not {encoding} text" in errors
        files = [Path("mixed", f"{name}.txt") for name in (right, "english", other)]
        message = refused("train --output-dir model --encoding", encoding, "--corpus", *files)
        assert f"{other}.txt is not {encoding} text" in message
    stored = json.loads(Path("out/documents.json").read_text("utf-8"))["ids"]
    assert sorted(stored) == sorted([f"mixed/{right}.txt#1", "mixed/english.txt#1"])


def test_clutter_stops_no_run(project, cli, model):
    for name in ("Thumbs.db", "desktop.ini", "~$a.docx"):
        Path("docs", name).write_bytes(b"\xff\xfe\xd0\xcf\0")
    Path("docs/loop").symlink_to(project / "docs")
    everything = sorted(Path("docs").glob("*.*"))
    for paths in (["docs"], everything):
        for way in ("--corpus", "--documents"):
            command = "index --overwrite --output-dir out --model", model, way, *paths
            assert "skipped" not in cli(*command)[2]
            assert texts("out") == {"醫生在醫院", "鯉魚在池塘"}
