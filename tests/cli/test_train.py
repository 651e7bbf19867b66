"""The commands that train: what they say, refuse and leave behind."""

import json
import shutil
import sys
from types import SimpleNamespace

import psutil
import pytest
from helpers import weights, write_font

from glyph_hf import WordVectors


@pytest.fixture
def quick(corpus, tmp_path):
    options = "train --segmenter whitespace --arch skipgram --dim 8"
    return [options, "--corpus", corpus, "--output-dir", tmp_path / "out"]


@pytest.mark.slow
def test_the_sample_trains_and_says_so(cli, font, tmp_path):
    status, output, errors = cli("train", "--output_dir", tmp_path / "out", "--font", font)
    assert (status, output) == (0, "")
    assert "model-written sample" in errors
    assert "words/s, loss" in errors
    lines = cli("similar", "醫生", "--model", tmp_path / "out")[1].splitlines()
    neighbours = {line.split("\t")[0] for line in lines}
    assert len({"醫院", "護士", "病人", "醫師", "診所", "患者", "治療", "看病"} & neighbours) >= 3


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--corpus", "nowhere.txt"], "nowhere.txt"),
        (["--arch", "bert"], "skipgram+cwe+ctxg"),
        (["--dim", 0], "--dim must be"),
        (["--dim", 10**9], "4,096"),
        (["--subsample", "nan"], "--subsample must be"),
        (["--epochs", "many"], "--epochs"),
        (["--min-count", 10**6], "lower --min-count"),
        (["--encoding", "klingon"], "--encoding"),
        (["--segmenter", "magic"], "rjieba"),
        (["--alpha", 0.5], "--alpha does not apply"),
        (["--arch", "glove", "--negatives", 3], "--negatives does not apply"),
        (["--char-mode", "position"], "--char-mode does not apply"),
        (["--arch", "cbow+cwe", "--char-mode", "cluster", "--backend", "torch"], "--backend cpu"),
        (["--dataset", "wikipedia"], "not both"),
        (["--report-to", "abacus"], "abacus"),
        (["--learning-rate", 1e5, "--subsample", 0, "--window", 30, "--negatives", 2], "diverged"),
        (["--license", "CC_BY_4.0"], "such as cc-by-4.0"),
        (["--subsample", 1e-12], "--subsample 0"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(refused, quick, tmp_path, extra, message):
    assert message in refused(*quick, *extra)
    assert not list(tmp_path.iterdir())


def test_bad_fonts(refused, quick, corpus, tmp_path):
    assert "no Chinese" in refused(
        *quick, "--arch", "cbow+cwe", "--font", write_font(tmp_path / "latin.ttf", "abc")
    )
    assert "not a font" in refused(*quick, "--arch", "cbow+cwe", "--font", corpus)


def test_tables_too_large_for_memory(refused, quick, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100))
    assert "lower --dim" in refused(*quick)


def test_overwrite_replaces_only_a_model(cli, refused, quick, model, tmp_path, monkeypatch):
    out = shutil.copytree(model, tmp_path / "out")
    assert "--overwrite" in refused(*quick)
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in refused(*quick, "--overwrite")
    (out / "notes.txt").unlink()

    def full(*arguments):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", full)
        assert "No space left" in refused(*quick, "--overwrite")
    assert weights(out) == weights(model)
    assert cli(*quick, "--overwrite")[0] == 0
    assert WordVectors.from_pretrained(out).vector_size == 8
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.slow
def test_training_scores_the_sets_at_hand(cli, upstream, font, tmp_path):
    assert cli("train", "--output-dir", tmp_path, "--font", font, "--epochs", 1)[0] == 0
    results = json.loads((tmp_path / "training.json").read_text(encoding="utf-8"))["results"]
    assert results["wordsim240"]["total"] == 240
    assert "model-index" in (tmp_path / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_tensorboard(cli, quick, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    assert cli(*quick, "--subsample", 0, "--report-to", "tensorboard")[0] == 0
    logged = EventAccumulator(str(tmp_path / "out.logs" / "glyph-hf")).Reload().Scalars("loss")
    history = json.loads((tmp_path / "out" / "training.json").read_text(encoding="utf-8"))["loss"]
    assert logged[-1].value == pytest.approx(history[-1][1], 1e-3)


def test_a_missing_extra_is_named(refused, model, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "[distill]" in refused(
        "distill", "--teacher", "x", "--dictionary-words", 5, "--output-dir", tmp_path
    )
