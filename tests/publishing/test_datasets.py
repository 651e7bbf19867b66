"""The test sets through `datasets`, from their builders and as parquet."""

import datasets
import pytest

import glyph_hf

ROWS = {
    "wordsim240": 240,
    "wordsim296": 296,
    "simlex999": 999,
    "analogy": 1124,
    "job_place": 600,
    "cos960": 960,
    "ca8": 17813,
    "character_categories": 953,
    "ud_gsd": 500,
}


@pytest.mark.slow
def test_every_set_has_its_published_size_both_ways_in(cli, upstream, tmp_path):
    assert cli("datasets --output-dir", tmp_path)[0] == 0
    for name, count in ROWS.items():
        built = glyph_hf.load_dataset(name)["test"]
        stock = datasets.load_dataset(str(tmp_path / name), cache_dir=tmp_path / "cache")["test"]
        assert len(built) == count
        assert (stock.features, stock.to_list()) == (built.features, built.to_list())
    assert "model-labelled" in (tmp_path / "character_categories/README.md").read_text("utf-8")
    assert "converted by machine" in (tmp_path / "cos960/README.md").read_text("utf-8")


def test_both_scripts():
    traditional, simplified = (
        set(glyph_hf.load_dataset("character_categories", config, split="test")["character"])
        for config in (None, "simplified")
    )
    assert "馬" in traditional - simplified
    assert "马" in simplified - traditional
