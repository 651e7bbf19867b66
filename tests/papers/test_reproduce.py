"""Both papers' tables in one command."""

import csv

import numpy as np
import pytest
from helpers import plant_corpus
from markdown_it import MarkdownIt
from scipy import stats

import glyph_hf
from glyph_hf.evaluation.sets import SETS
from glyph_hf.papers import reproduce as job
from glyph_hf.papers import runs
from glyph_hf.vectors.records import read_record


@pytest.fixture
def no_report(monkeypatch):
    """The report takes longer than these small models do."""
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *_, **__: None)


def cells(folder):
    with (folder / "tables.csv").open(encoding="utf-8") as file:
        return {(row["model"], row["task"]): row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_su_and_lee_stopped_and_resumed(cli, refused, upstream, tmp_path, monkeypatch):
    pairs = [list(pair[:2]) for pair in SETS["wordsim240"].items("traditional")[:60]]
    corpus = plant_corpus(tmp_path / "<b>50%_&.txt", pairs, 900)
    out = tmp_path / "out"
    command = ["reproduce su-lee --seeds 2 --models cbow cbow+cwe --dim 8 --subsample 0"]
    command += ["--segmenter whitespace --corpus", corpus, "--output-dir", out]
    trained = []

    def stop_once(**options):
        trained.append(options["output_dir"].name)
        if len(trained) == 3:
            raise KeyboardInterrupt
        glyph_hf.train(**options)

    monkeypatch.setattr(runs, "train", stop_once)
    assert cli(*command)[0] == 130
    status, output, _ = cli(*command)
    assert (status, len(trained), len(set(trained))) == (0, 5, 4)
    assert "another --dim" in refused(*command, "--dim 9")

    models = [out / "models" / f"cbow+cwe-seed{seed}" for seed in range(2)]
    scores = [
        run["wordsim240"]["score"] for run in glyph_hf.evaluate(models, "wordsim240").values()
    ]
    cell = cells(out)["cbow+cwe", "wordsim240"]
    assert [float(cell[key]) for key in ("mean", "deviation", "published")] == pytest.approx(
        [np.mean(scores), np.std(scores, ddof=1), 0.4914]
    )
    assert cell["baseline"] == "cbow"
    assert 0 < float(cell["p"]) <= 1
    page = MarkdownIt().enable("table").render(output)
    assert (page.count("<table>"), "<b>" in page) == (3, False)
    assert "50%" not in (out / "tables.tex").read_text(encoding="utf-8")
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "arch cbow+cwe" in report
    assert "b&gt;50%" not in report  # it names no corpus file


@pytest.mark.slow
def test_sun(corpus, upstream, tmp_path, monkeypatch, no_report):
    monkeypatch.setattr(job, "fetch", lambda name: corpus)  # a short text for the segmenters
    options = {"models": ["cw", "cw+radical"], "seeds": 1, "epochs": 1, "oov": "compose"}
    found = cells(glyph_hf.reproduce(paper="sun", corpus=corpus, output_dir=tmp_path, **options))
    assert found["cw+radical", "character_categories"]["used"] == "953"
    baselines = {model: row["baseline"] for (model, task), row in found.items() if task == "ud_gsd"}
    assert baselines == {"random": "", "cw": "random", "cw+radical": "cw"}
    options |= {"gold_train": corpus, "gold_test": corpus}
    found = cells(glyph_hf.reproduce(paper="sun", corpus=corpus, output_dir=tmp_path, **options))
    f1, precision, recall = (
        float(found["cw", n]["mean"]) for n in ("your_gold", "precision", "recall")
    )
    assert f1 == pytest.approx(stats.hmean([precision, recall]))
    assert found["cw", "recall"]["total"] == str(len(corpus.read_text("utf-8").splitlines()))


@pytest.mark.slow
def test_any_option_of_train_and_the_papers_budget(cli, upstream, tmp_path, no_report):
    pairs = [list(pair[:2]) for pair in SETS["wordsim240"].items("traditional")[:20]]
    corpus = plant_corpus(tmp_path / "a.txt", [["聰明", "伶俐"], *pairs], 200)
    out = tmp_path / "out"
    command = "reproduce su-lee --models cbow cbow+cwe cbow+cwe+ctxg --arch skipgram+cwe --seeds 1"
    options = "--seed 7 --dim 8 --subsample 0 --formula authors --char-mode single --alpha 0.5"
    status, _, log = cli(
        command, options, "--segmenter whitespace --corpus", corpus, "--output-dir", out
    )
    assert status == 0
    assert "50 epochs of this corpus are about" in log
    assert "--alpha applies to none" in log
    plain = read_record(out / "models" / "cbow-seed7")["settings"]
    composed = read_record(out / "models" / "skipgram+cwe-seed7")["settings"]
    assert (plain["epochs"], plain["seed"], "formula" in plain) == (50, 7, False)
    assert (composed["formula"], composed["char_mode"]) == ("authors", "single")
    vectors = glyph_hf.WordVectors.from_pretrained(out / "models" / "cbow-seed7")
    found = cells(out)
    cosine = float(found["cbow", "聰明/伶俐"]["mean"])
    assert cosine == pytest.approx(vectors.similarity("聰明", "伶俐"), abs=1e-5)
    assert found["cbow", "山峰/蜂蜜"]["mean"] == ""
    assert sum("/" in task for model, task in found if model == "cbow") > 4


def test_a_failed_run_can_be_corrected_in_its_folder(cli, refused, corpus, tmp_path, no_report):
    command = ["reproduce su-lee --seeds 1 --models cbow cbow+cwe --dim 8 --subsample 0 --epochs 1"]
    command += ["--corpus", corpus, "--output-dir", tmp_path]
    assert "--min-count" in refused(*command, "--min-count 100000")
    assert "absent.ttf" in refused(*command, "--font absent.ttf")
    assert (tmp_path / "models" / "cbow-seed0").is_dir()
    assert cli(*command)[0] == 0


@pytest.mark.slow
def test_a_model_added_later_gets_the_papers_budget(cli, corpus, tmp_path, no_report):
    command = ["reproduce su-lee --seeds 1 --dim 8 --corpus", corpus, "--output-dir", tmp_path]
    assert cli(*command, "--models glove")[0] == 0
    assert "took 50 epochs" in cli(*command, "--models glove cbow --subsample 0")[1]


def test_models_are_kept_unless_overwritten(cli, corpus, tmp_path, no_report):
    command = ["reproduce su-lee --seeds 1 --models cbow --dim 8 --subsample 0 --epochs 1"]
    command += ["--corpus", corpus, "--output-dir", tmp_path]
    trained = ["training cbow-seed0" in cli(*command, flag)[2] for flag in ("", "", "--overwrite")]
    assert trained == [True, False, True]
