"""Saving over a folder keeps its permissions, its owner's files, and a model at all times."""

import shutil
import stat
from pathlib import Path

import pytest
from helpers import python, weights

from glyph_hf import GlyphError, SearchIndex, WordVectors
from glyph_hf.support import writing

EXPORT = "export --overwrite --model model --format"
WRITERS = {
    "index": "index --sync --documents docs --model model --output-dir out",
    "model": f"{EXPORT} glyph-hf --output out",
    "static": f"{EXPORT} sentence-transformers --output out",
    "projector": f"{EXPORT} projector --output out",
    "file": f"{EXPORT} word2vec --output out",
    "dataset": "datasets character_categories --overwrite --output-dir out",
}


@pytest.fixture(autouse=True)
def project(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "model")
    Path("docs").mkdir()
    Path("docs/a.md").write_text("醫生", "utf-8")


def modes(path):
    return {entry: stat.S_IMODE(entry.stat().st_mode) for entry in [path, *path.rglob("*")]}


@pytest.mark.parametrize("kind", WRITERS)
def test_permissions_are_kept(cli, kind):
    assert cli(WRITERS[kind])[0] == 0
    for path in modes(Path("out")):
        path.chmod(0o700 if path.is_dir() else 0o600)
    before = modes(Path("out"))
    Path("docs/a.md").write_text("鯉魚在池塘", "utf-8")
    assert cli(WRITERS[kind])[0] == 0
    assert modes(Path("out")) == before


def test_a_new_file_is_as_private_as_the_others(cli):
    cli("index --corpus docs --model model --output-dir out")
    for path in Path("out").glob("*.*"):
        path.chmod(0o640)
    assert cli("index --append --documents docs --output-dir out")[0] == 0
    assert stat.S_IMODE(Path("out/sources.json").stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        ("index", "out"),
        ("index", "out/model"),
        ("index", "out/encoder"),
        ("model", "out/notes"),
        ("static", "out"),
        ("dataset", "out/character_categories/traditional"),
    ],
)
def test_a_users_file_inside_is_never_removed(cli, refused, kind, place):
    cli(WRITERS[kind])
    Path(place).mkdir(exist_ok=True)
    Path(place, "mine.txt").write_text("mine")
    Path("docs/a.md").write_text("鯉魚在池塘", "utf-8")
    assert "mine.txt, which is not part of" in refused(WRITERS[kind])
    assert Path(place, "mine.txt").read_text() == "mine"


def test_a_folder_named_like_a_draft_is_left(cli):
    names = [".out.old-20240101", ".out.partial-notes", ".out.old-1", ".out.lock"]
    for name in names:
        Path(name).mkdir()
        Path(name, "mine.txt").write_text("mine")
    for text in ("醫生", "鯉魚在池塘"):
        Path("docs/a.md").write_text(text, "utf-8")
        assert cli(WRITERS["index"])[0] == 0
    assert [Path(name, "mine.txt").read_text() for name in names] == ["mine"] * 4


def test_an_unrelated_index_is_not_replaced(small):
    SearchIndex.from_texts(["醫生"], small).save("out")
    other = SearchIndex.from_texts(["鯉魚", "鋼鐵"], small)
    with pytest.raises(GlyphError, match="holds another index"):
        other.save("out")
    assert len(SearchIndex.load("out")) == 1
    other.save("out", overwrite=True)
    other.add(["老師"])
    other.save("out")
    assert len(SearchIndex.load("out")) == 3


def test_an_export_replaces_no_part_of_a_model(cli, refused, model):
    Path("link.txt").symlink_to("model/vocab.json")
    for path in ("model/model.safetensors", "model/vocab.json", "link.txt"):
        assert "part of a model" in refused(EXPORT, "word2vec-binary --output", path)
    assert "the model to export" in refused(EXPORT, "sentence-transformers --output model")
    assert cli(EXPORT, "word2vec --output model/vectors.txt")[0] == 0
    again = "export --overwrite --format word2vec --max-words 2 --model model/vectors.txt"
    assert "the model to export" in refused(again, "--output model/vectors.txt")
    assert weights(Path("model")) == weights(model)


KILLED = """
import os, sys
from glyph_hf.cli import main
from glyph_hf.support import writing

if sys.argv[2] == "renames":
    writing._exchange = lambda *folders: False
steps = iter(range(int(sys.argv[1]), -1, -1))

def kill_at_a_step(event, arguments):
    if event in ("os.rename", "shutil.rmtree") and "glyph-hf-draft" in str(arguments):
        if not next(steps):
            os._exit(9)

sys.addaudithook(kill_at_a_step)
main("export --overwrite --model model --format glyph-hf --dtype int8 --output model".split())
"""


@pytest.mark.parametrize(
    ("step", "way"),
    [(0, "exchange"), *(pytest.param(n, "renames", marks=pytest.mark.slow) for n in range(3))],
)
def test_a_killed_export_in_place_leaves_a_model(cli, small, step, way):
    assert python("-c", KILLED, step, way, check=False).returncode == 9
    assert list(WordVectors.from_pretrained("model")) == list(small)
    assert cli(EXPORT, "glyph-hf --output model")[0] == 0
    assert sorted(path.name for path in Path().iterdir()) == ["docs", "model"]


def test_the_path_is_never_empty_where_folders_can_be_exchanged(cli, monkeypatch):
    if not writing._exchange(Path("docs"), Path("docs")):
        pytest.skip("this file system cannot exchange two folders")
    monkeypatch.delattr(Path, "rename")
    assert cli(EXPORT, "glyph-hf --dtype int8 --output model")[0] == 0
    assert b"words_scale" in weights(Path("model"))
