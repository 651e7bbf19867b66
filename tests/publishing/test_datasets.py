"""The test sets through `datasets`, from their builders and as parquet."""

import inspect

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


def test_the_arguments_of_datasets_own_function(tmp_path):
    whole = glyph_hf.load_dataset("character_categories", "simplified")["test"].to_list()
    arguments = {"path": "character_categories", "name": "simplified", "split": "test"}
    streamed = glyph_hf.load_dataset(**arguments, streaming=True)
    assert isinstance(streamed, datasets.IterableDataset)
    assert list(streamed) == whole
    parameters = inspect.signature(datasets.load_dataset).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    assert glyph_hf.load_dataset(**defaults | arguments).to_list() == whole
    others = {"split": "test[:5]", "cache_dir": tmp_path, "download_mode": "force_redownload"}
    assert glyph_hf.load_dataset(**arguments | others).to_list() == whole[:5]
    for name, value in {"data_files": "a.txt", "data_dir": ".", "revision": "v2"}.items():
        with pytest.raises(glyph_hf.GlyphError, match=f"`{name}`"):
            glyph_hf.load_dataset("character_categories", **{name: value})


@pytest.mark.parametrize("streaming", [False, True])
def test_data_files_make_splits_and_a_change_is_seen(tmp_path, streaming):
    files = {"train": tmp_path / "a[1].txt", "test": [tmp_path / "b.txt"]}
    files["test"][0].write_text("鯉魚\n", encoding="utf-8")
    for text in ("醫生", "護士"):
        files["train"].write_text(text, encoding="utf-8")
        splits = glyph_hf.load_dataset("user_files", data_files=files, streaming=streaming)
        found = {name: [row["text"] for row in rows] for name, rows in splits.items()}
        assert found == {"train": [text], "test": ["鯉魚"]}
