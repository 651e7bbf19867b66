"""Several models side by side."""

import json
import shutil

import pytest

from glyph_hf.evaluation.model_names import labels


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
