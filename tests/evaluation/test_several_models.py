"""Several models side by side."""

import json

import numpy as np
import pytest

from glyph_hf.evaluation.model_names import labels


def test_runs_are_told_apart_by_what_differs():
    records = [{"settings": {"dim": 8, "seed": seed}} for seed in (0, 1)]
    assert labels(["a/cwe", "b/cwe"], records) == ["cwe (seed 0)", "cwe (seed 1)"]
    assert labels(["a/cwe", "b/cwe", None], [{}] * 3) == ["cwe (in a)", "cwe (in b)", "bundled"]


def random_vectors(path, seed):
    random = np.random.default_rng(seed)
    words = "醫生 護士 蝦 藥 病人 錫 筆 鯉魚".split()
    rows = [" ".join([word, *map(str, random.normal(size=4))]) for word in words]
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def test_any_number_of_models(cli, tmp_path):
    (tmp_path / "p.txt").write_text(
        "醫生 護士 9\n醫生 蝦 1\n藥 病人 7\n錫 筆 2\n蝦 鯉魚 8\n", "utf-8"
    )
    models = [random_vectors(tmp_path / f"{seed}.txt", seed) for seed in range(3)]
    options = ["--json --pairs", tmp_path / "p.txt"]
    scores = json.loads(cli("evaluate --model", *models, *options)[1])
    changes = json.loads(cli("compare", *models, *options)[1])
    assert list(scores) == ["0.txt", *changes]
    for name, change in changes.items():
        expected = [scores[model]["pairs"]["score"] for model in ("0.txt", name)]
        assert change["pairs"]["scores"] == pytest.approx(expected)
