"""Training is stable over a wide range of options, and a run that blows up is refused."""

import json
from itertools import product

import pytest
from helpers import (
    real_lines,
    topic_gap,
)

import glyph_hf
from glyph_hf import WordVectors

# The window, the negatives and the learning rate.
GRID = [(15, 25, None), *product([2, 30], [2, 60], [0.025, 0.1])]


def last_loss(folder):
    return json.loads((folder / "training.json").read_text(encoding="utf-8"))["loss"][-1][1]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["cpu", "torch"])
@pytest.mark.parametrize("arch", ["skipgram", "cbow", "skipgram+cwe"])
def test_stable_over_windows_negatives_and_rates(train, backend, arch):
    for window, negatives, rate in GRID:
        options = {"window": window, "negatives": negatives, "learning_rate": rate, "epochs": 2}
        # Centred, since a damped output table leaves the words a long common direction.
        folder = train(arch, backend=backend, remove_components=0, **options)
        assert last_loss(folder) < 0.7 * (1 + negatives), options
        assert topic_gap(WordVectors.from_pretrained(folder)) > 0.2, options


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["cpu", "torch"])
def test_stable_on_real_text(backend, tmp_path):
    texts = real_lines("president-press", 4000 if backend == "cpu" else 1500)
    options = {"dim": 32, "epochs": 1, "threads": 1, "window": 15, "negatives": 25}
    glyph_hf.train(texts=texts, backend=backend, output_dir=tmp_path, **options)
    assert last_loss(tmp_path) < 5


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--preset paper --min-count 5 --segmenter rjieba"])
def test_a_run_that_blew_up_is_refused_though_its_loss_fell(refused, tmp_path, options):
    (tmp_path / "a.txt").write_text("\n".join(real_lines("president-press", 3000)), "utf-8")
    command = "train --arch skipgram --dim 32 --learning-rate 1e5", options, "--corpus"
    assert "diverged" in refused(*command, tmp_path / "a.txt", "--output-dir", tmp_path / "out")
