"""Both papers' tables in one command, and several models side by side."""

import csv
import json
import shutil

import numpy as np
import pytest
from helpers import plant_corpus
from markdown_it import MarkdownIt
from scipy import stats

import glyph_hf
from glyph_hf.evaluation.model_names import labels
from glyph_hf.evaluation.sets import SETS
from glyph_hf.papers import reproduce as job
from glyph_hf.papers.seeds import Measured, p_value


def cells(folder):
    with (folder / "tables.csv").open(encoding="utf-8") as file:
        return {(row["model"], row["task"]): row for row in csv.DictReader(file)}


def test_su_and_lee_stopped_and_resumed(cli, refused, upstream, tmp_path, monkeypatch):
    pairs = [list(pair[:2]) for pair in SETS["wordsim240"].items("traditional")[:60]]
    corpus, out = plant_corpus(tmp_path / "<b>50%_&.txt", pairs, 900), tmp_path / "out"
    command = ["reproduce su-lee --seeds 2 --models cbow cbow+cwe --dim 8 --subsample 0"]
    command += ["--segmenter whitespace --corpus", corpus, "--output-dir", out]
    train, trained = job.train, []

    def stop_once(**options):
        trained.append(options["output_dir"].name)
        if len(trained) == 3:
            raise KeyboardInterrupt
        train(**options)

    monkeypatch.setattr(job, "train", stop_once)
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


def test_sun(corpus, upstream, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "fetch", lambda name: corpus)  # a short text for the segmenters
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *arguments: None)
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


def test_any_option_of_train_and_the_papers_budget(cli, upstream, tmp_path, monkeypatch):
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *arguments: None)
    pairs = [list(pair[:2]) for pair in SETS["wordsim240"].items("traditional")[:20]]
    corpus, out = (
        plant_corpus(tmp_path / "a.txt", [["聰明", "伶俐"], *pairs], 200),
        tmp_path / "out",
    )
    command = "reproduce su-lee --models cbow cbow+cwe cbow+cwe+ctxg --arch skipgram+cwe --seeds 1"
    options = "--seed 7 --dim 8 --subsample 0 --formula authors --char-mode single --alpha 0.5"
    status, _, log = cli(
        command, options, "--segmenter whitespace --corpus", corpus, "--output-dir", out
    )
    assert status == 0
    assert "50 epochs of this corpus are about" in log
    assert "--alpha applies to none" in log
    plain, composed = (
        json.loads((out / "models" / f"{name}-seed7" / "training.json").read_text("utf-8"))[
            "settings"
        ]
        for name in ("cbow", "skipgram+cwe")
    )
    assert (plain["epochs"], plain["seed"], "formula" in plain) == (50, 7, False)
    assert (composed["formula"], composed["char_mode"]) == ("authors", "single")
    vectors, found = glyph_hf.WordVectors.from_pretrained(out / "models" / "cbow-seed7"), cells(out)
    cosine = float(found["cbow", "聰明/伶俐"]["mean"])
    assert cosine == pytest.approx(vectors.similarity("聰明", "伶俐"), abs=1e-5)
    assert found["cbow", "山峰/蜂蜜"]["mean"] == ""
    assert sum("/" in task for model, task in found if model == "cbow") > 4


def test_the_paired_test_leaves_out_what_either_lacks():
    a, b = np.random.default_rng(0).random((2, 40))
    first, second = (Measured([0], np.append(x, end)) for x, end in ((a, np.nan), (b, 1)))
    assert p_value(first, second) == pytest.approx(stats.ttest_1samp(a - b, 0).pvalue)
    assert p_value(first, first) == 1


def test_runs_are_told_apart_by_what_differs():
    records = [{"settings": {"dim": 8, "seed": seed}} for seed in (0, 1)]
    assert labels(["a/cwe", "b/cwe"], records) == ["cwe (seed 0)", "cwe (seed 1)"]
    assert labels(["a/cwe", "b/cwe", None], [{}] * 3) == ["cwe (in a)", "cwe (in b)", "bundled"]


def test_any_number_of_models(cli, train, tmp_path):
    (tmp_path / "p.txt").write_text(
        "醫生 護士 9\n醫生 蝦 1\n藥 病人 7\n錫 筆 2\n蝦 鯉魚 8\n", "utf-8"
    )
    models = [shutil.copytree(train(a), tmp_path / a) for a in ("cbow", "skipgram", "cbow+cwe")]
    options = ["--json --pairs", tmp_path / "p.txt"]
    scores = json.loads(cli("evaluate --model", *models, *options)[1])
    changes = json.loads(cli("compare", *models, *options)[1])
    assert list(scores) == ["cbow", *changes]
    for name, change in changes.items():
        expected = [scores[model]["pairs"]["score"] for model in ("cbow", name)]
        assert change["pairs"]["scores"] == pytest.approx(expected)


def test_a_failed_run_can_be_corrected_in_its_folder(cli, refused, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *arguments: None)
    command = ["reproduce su-lee --seeds 1 --models cbow cbow+cwe --dim 8 --subsample 0 --epochs 1"]
    command += ["--corpus", corpus, "--output-dir", tmp_path]
    assert "--min-count" in refused(*command, "--min-count 100000")
    assert "absent.ttf" in refused(*command, "--font absent.ttf")
    assert (tmp_path / "models" / "cbow-seed0").is_dir()
    assert cli(*command)[0] == 0


def test_a_model_added_later_gets_the_papers_budget(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *arguments: None)
    command = ["reproduce su-lee --seeds 1 --dim 8 --corpus", corpus, "--output-dir", tmp_path]
    assert cli(*command, "--models glove")[0] == 0
    assert "took 50 epochs" in cli(*command, "--models glove cbow --subsample 0")[1]


def test_models_are_kept_unless_overwritten(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("glyph_hf.publishing.report.write_report", lambda *arguments: None)
    command = ["reproduce su-lee --seeds 1 --models cbow --dim 8 --subsample 0 --epochs 1"]
    command += ["--corpus", corpus, "--output-dir", tmp_path]
    trained = ["training cbow-seed0" in cli(*command, flag)[2] for flag in ("", "", "--overwrite")]
    assert trained == [True, False, True]
