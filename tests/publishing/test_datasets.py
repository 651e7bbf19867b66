import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import datasets
import pytest
from helpers import python

import glyph_hf
from glyph_hf.evaluation import downloads as files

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
WORDSIM = "ray1007/GWE/data/240_trad.txt"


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


def test_a_missing_or_changed_file_is_named(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("GLYPH_HF_DATA_DIR", str(tmp_path))
    with pytest.raises(glyph_hf.GlyphError, match=f"save https://.* as .*{WORDSIM}"):
        glyph_hf.load_dataset("wordsim240")
    (tmp_path / WORDSIM).parent.mkdir(parents=True)
    (tmp_path / WORDSIM).write_bytes((upstream / WORDSIM).read_bytes() + b"\n")
    with pytest.raises(glyph_hf.GlyphError, match="wrong checksum"):
        glyph_hf.load_dataset("wordsim240")


def test_a_download_comes_from_the_pinned_commit_once(upstream, tmp_path, monkeypatch):
    shutil.copytree(
        upstream / "ray1007/GWE", tmp_path / "ray1007/GWE" / files.PINNED["ray1007/GWE"]["commit"]
    )
    monkeypatch.delenv("GLYPH_HF_DATA_DIR")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("GLYPH_HF_CACHE", str(tmp_path / "cache"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(files, "HOST", f"http://127.0.0.1:{server.server_port}")
        assert files.fetch(WORDSIM).read_bytes() == (upstream / WORDSIM).read_bytes()
        server.shutdown()
    assert len(glyph_hf.load_dataset("wordsim240", split="test")) == 240
    with pytest.raises(glyph_hf.GlyphError, match="could not be downloaded"):
        glyph_hf.load_dataset("simlex999")


def test_metrics_load_in_evaluate(tmp_path):
    code = """
import evaluate, glyph_hf
def score(name, key, predictions, references, **options):
    metric = evaluate.load(glyph_hf.metric_path(name))
    print(round(metric.compute(predictions=predictions, references=references, **options)[key], 3))
score("word_similarity", "spearman", [0.1, 0.3, 0.2], [1, 2, 3])
score("analogy", "accuracy", list("甲乙丙丁"), list("甲一二三"))
score("job_place", "accuracy", ["醫院", "學校"], [["診所", "醫院"], ["法院"]])
score("category_precision", "precision", [[1, 0], [1, .1], [0, 1]], list("aab"), k=1)
score("segmentation_f1", "f1", [["a", "b", "cd"]], [["ab", "cd"]])
"""
    offline = {"HF_HOME": str(tmp_path), "HF_EVALUATE_OFFLINE": "1", "HF_HUB_OFFLINE": "1"}
    assert python("-c", code, env=offline).stdout.split() == ["0.5", "0.25", "0.5", "0.667", "0.4"]
