"""An index's folder is written whole, and damage to it is found."""

import re
import shutil

import pytest

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.search import saving


def test_an_index_holds_its_model_and_is_replaced_whole(model, tmp_path, monkeypatch):
    index = SearchIndex.from_texts(["醫生\ud800", "鯉魚"], shutil.copytree(model, tmp_path / "m"))
    index.save(tmp_path / "index")
    shutil.rmtree(tmp_path / "m")
    expected = index.search("蝦")
    index.add(["蝦"])

    def full(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(saving, "save_file", full)
    with pytest.raises(GlyphError, match="No space"):
        index.save(tmp_path / "index")
    assert SearchIndex.load(tmp_path / "index").search("蝦") == expected
    with pytest.raises(GlyphError, match="not part of an index"):
        index.save(tmp_path)


@pytest.mark.parametrize(("version", "message"), [(9, "upgrade"), (1, "damaged")])
def test_a_manifest_that_has_only_a_version(saved, version, message):
    (saved / "index.json").write_text(f'{{"format_version": {version}}}')
    with pytest.raises(GlyphError, match=message):
        SearchIndex.load(saved)


def test_what_a_killed_run_left_is_cleared(saved):
    draft = saved.with_name(".index.glyph-hf-draft-1234")
    (draft / "new").mkdir(parents=True)
    saved.rename(draft / "old")
    SearchIndex.load(saved).save(saved)
    assert [path.name for path in saved.parent.iterdir()] == ["index"]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:40])


def delete(path):
    path.unlink()


@pytest.mark.parametrize("harm", [flip_a_bit, cut_short, delete])
@pytest.mark.parametrize(
    "name", ["index.json", "documents.json", "index.safetensors", "model/model.safetensors"]
)
def test_damage_is_named_with_its_file(saved, small, name, harm):
    harm(saved / name)
    with pytest.raises(GlyphError, match=f"index .* is damaged: .*{re.escape(name)}"):
        SearchIndex.load(saved)
    SearchIndex.from_texts(["鋼鐵"], small).save(saved, overwrite=True)
    assert len(SearchIndex.load(saved)) == 1
