"""Leaving files out, searching one folder, and noticing that the files have changed."""

import os
import shutil
from pathlib import Path

import pytest

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.search import staleness

FILES = {
    "docs/a.md",
    "docs/hr/leave.md",
    "docs/hr/old/leave.md",
    "docs/hr-notes/b.md",
    "docs/private/pay.md",
}
NOTICE = "files have changed"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in FILES:
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"醫生在醫院 {name}", "utf-8")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(staleness, "TIME_LIMIT", 60)
    return tmp_path / "project"


def files(index, **options):
    return {hit.text.split()[1] for hit in index.search("醫生", 99, **options)}


def saved_files():
    return files(SearchIndex.load("out"))


@pytest.mark.parametrize(
    "glob", ["private", "private/", "docs/private", "./docs/private/", "pay.*"]
)
@pytest.mark.parametrize("paths", ["docs", "docs/**/*.md", "{project}/docs"])
def test_excluded_files_are_left_out(project, small, paths, glob):
    index = SearchIndex.from_documents(paths.format(project=project), small, exclude=glob)
    assert files(index) == FILES - {"docs/private/pay.md"}


@pytest.mark.parametrize("glob", ["private/", "../docs/private", "{project}/docs/private/"])
@pytest.mark.parametrize("paths", ["../docs", "{project}/docs/**/*.md"])
def test_they_are_left_out_from_another_folder(project, small, monkeypatch, paths, glob):
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    exclude = glob.format(project=project)
    index = SearchIndex.from_documents(paths.format(project=project), small, exclude=exclude)
    assert files(index) == FILES - {"docs/private/pay.md"}


@pytest.mark.parametrize("paths", ["docs", "docs/**/*.md"])
def test_installed_packages_are_left_out_unless_they_are_named(small, paths):
    Path("docs/node_modules/x").mkdir(parents=True)
    Path("docs/node_modules/x/README.md").write_text("醫生在醫院 package", "utf-8")
    assert files(SearchIndex.from_documents(paths, small)) == FILES
    named = SearchIndex.from_documents([paths, "docs/node_modules/x"], small)
    assert files(named) == FILES | {"package"}


def test_no_sync_brings_an_excluded_file_back_unasked(cli, model):
    cli("index --documents docs --exclude private/ --output-dir out --model", model)
    Path("docs/private/new.md").write_text("醫生 docs/private/new.md", "utf-8")
    assert "up to date" in cli("index --sync --output-dir out")[2]
    assert "1 deleted" in cli("index --sync --documents . --exclude old/ --output-dir out")[2]
    assert saved_files() == FILES - {"docs/private/pay.md", "docs/hr/old/leave.md"}
    assert b"pay.md" not in b"".join(path.read_bytes() for path in Path("out").glob("*.json"))

    assert "1 new" in cli("index --sync --exclude !old/ --output-dir out")[2]
    assert saved_files() == FILES - {"docs/private/pay.md"}


def test_an_exclusion_that_makes_no_sense_is_refused(refused, model):
    assert "--exclude" in refused("index --documents docs --exclude *.md --output-dir out")
    assert "--exclude" in refused("index --corpus docs/a.md --exclude old --output-dir out")


@pytest.mark.parametrize("folder", ["hr", "hr/", "docs/hr", "./docs/hr/", "{project}/docs/hr"])
def test_a_search_keeps_to_a_folder(project, small, folder):
    index = SearchIndex.from_documents("docs", small)
    found = files(index, folder=folder.format(project=project))
    assert found == {"docs/hr/leave.md", "docs/hr/old/leave.md"}


def test_folders_add_up_and_go_with_where(cli, refused, model, monkeypatch):
    cli("index --documents docs --output-dir out --model", model)
    monkeypatch.chdir("docs/hr")
    search = "search 醫生 --index ../../out"
    rows = cli(search, "--folder old --folder private --where source!=docs/private/pay.md")[1]
    assert [row.split("\t")[0] for row in rows.splitlines()] == ["docs/hr/old/leave.md#1"]
    assert "such as docs/a.md" in refused(search, "--folder nowhere")


def test_a_folder_needs_files(small):
    with pytest.raises(GlyphError, match="no files"):
        SearchIndex.from_texts(["醫生"], small).search("醫生", folder="docs")
    with pytest.raises(GlyphError, match="takes a path"):
        SearchIndex.from_documents("docs", small).search("醫生", folder=5)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", "鯉魚"), ("a.md", "鯉魚在醫院 docs/a.md"), ("a.md", None), ("hr/new.md", "鯉魚")],
)
def test_a_search_says_that_a_file_has_changed(cli, model, name, text):
    cli("index --documents docs --output-dir out --model", model)
    _, hits, _ = cli("search 醫生 --index out")
    if text:
        Path("docs", name).write_text(text, "utf-8")
    else:
        Path("docs", name).unlink()
    status, same_hits, errors = cli("search 醫生 --index out")
    assert (status, same_hits) == (0, hits)
    assert f"{NOTICE} since the index was made, such as docs/{name}" in errors
    cli("index --sync --output-dir out")
    assert cli("search 醫生 --index out")[2] == ""


def test_it_says_nothing_where_a_sync_would_do_nothing(cli, model):
    cli("index --documents docs --exclude private/ --output-dir out --model", model)
    Path("docs/broken.pdf").write_text("not a PDF")
    cli("index --sync --output-dir out")
    os.utime("docs/a.md", (1, 1))
    Path("docs/private/new.md").write_text("鯉魚", "utf-8")
    Path("docs/picture.png").touch()
    assert cli("search 醫生 --index out")[2] == ""
    shutil.rmtree("docs")
    assert cli("search 醫生 --index out")[2] == ""
