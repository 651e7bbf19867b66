"""An index that any release stored opens, searches and takes edits."""

import json
import shutil

import pytest
from helpers import FIXTURES

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.search.storage import FORMAT_VERSION

VERSIONS = range(1, FORMAT_VERSION + 1)


def copy_of_index(version, folder):
    return shutil.copytree(FIXTURES / f"index-{version}", folder)


def texts(folder):
    return {hit.text for hit in SearchIndex.load(folder).search("醫生", 99)}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_index_opens_searches_and_takes_edits(version, tmp_path):
    folder = copy_of_index(version, tmp_path / "index")
    index = SearchIndex.load(folder)
    queries = ["医生在医院工作", "池塘里的鯉魚", "如何连上wifi"]
    assert len(index) == (3 if version == 1 else 4)
    assert [index.search(query)[0].id for query in queries] == ["doctor", 7, "net"]

    index.add(["哪裡有賣鋼鐵和錫的工廠"], ["metal"])
    index.remove(7)
    index.save(folder)
    index = SearchIndex.load(folder)
    assert index.search("哪里有卖钢铁和锡的工厂")[0].id == "metal"
    assert index.search(queries[0])[0].text == "醫生在醫院工作"


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_stored_passage_keeps_its_place(version):
    index = SearchIndex.load(FIXTURES / f"index-{version}")
    place = {"source": "school.md", "heading": "學校", "line": 3}
    assert index.search("老師", where={"heading": "學校"})[0].metadata == place


def test_format_1_is_indexed_again_until_it_is_synced(cli, tmp_path):
    folder = copy_of_index(1, tmp_path / "index")
    _, hits, errors = cli("search 醫生 --index", folder)
    assert "indexed again" in errors
    assert cli("index --sync --output-dir", folder)[0] == 0
    assert cli("search 醫生 --index", folder) == (0, hits, "")


@pytest.mark.parametrize(
    "documents",
    [{"ids": [1]}, {"ids": [1, 2], "texts": ["醫生"]}, {"ids": [1], "texts": [5]}, []],
)
def test_damage_to_format_1_is_found_without_checksums(documents, tmp_path):
    folder = copy_of_index(1, tmp_path / "index")
    (folder / "documents.json").write_text(json.dumps(documents))
    with pytest.raises(GlyphError, match=r"damaged: documents\.json"):
        SearchIndex.load(folder)


def test_a_damaged_version_is_not_taken_for_format_1(tmp_path):
    """That would lose the metadata, and one flipped bit turns a 3 into a 1."""
    manifest = copy_of_index(3, tmp_path / "index") / "index.json"
    manifest.write_text(manifest.read_text().replace('_version": 3', '_version": 1'))
    with pytest.raises(GlyphError, match=r"damaged: index\.json"):
        SearchIndex.load(manifest.parent)


def test_a_copy_of_a_project_from_0_3_asks_which_to_follow(tmp_path, cli, refused, monkeypatch):
    for name in ("original", "copy"):
        copy_of_index(2, tmp_path / name / "out")
        (tmp_path / name / "school.md").write_text(name + "的老師", "utf-8")
    monkeypatch.chdir(tmp_path / "original")  # which the fixture takes for its folder
    assert "may have been copied" in refused("index --sync --output-dir ../copy/out")
    assert cli("index --sync --output-dir out")[0] == 0
    assert "original的老師" in texts("out")
    monkeypatch.chdir(tmp_path / "copy")
    assert cli("index --sync --output-dir out --documents school.md")[0] == 0
    assert "copy的老師" in texts("out")


def test_a_sync_reads_the_files_of_format_2_again(cli, tmp_path, monkeypatch):
    """The file has the bytes that it was indexed with, but today's rules may cut it otherwise."""
    monkeypatch.chdir(tmp_path)
    copy_of_index(2, tmp_path / "index")
    (tmp_path / "school.md").write_text("# 學校\n\n老師在教室考試\n", "utf-8")
    _, hits, errors = cli("search 老師 --index index")
    assert "from 0.3.0" in errors
    assert "changed" not in errors
    assert "1 changed" in cli("index --sync --output-dir index")[2]
    _, synced_hits, errors = cli("search 老師 --index index")
    assert (synced_hits.split("\t")[0], errors) == (hits.split("\t")[0], "")
    assert len(SearchIndex.load("index")) == 4
