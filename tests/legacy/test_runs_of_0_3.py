"""Fine-tuned models and unfinished runs, as 0.3.0 stored them."""

import json
import shutil

import numpy as np
import pytest
from helpers import FIXTURES
from stored_runs import HEADS, PHONE, TEXTS, logits, run_commands

from glyph_hf import WordVectors
from glyph_hf.training.finishing import blending

FOLDER = FIXTURES / "format-3"
EXPECTED = json.loads((FOLDER / "runs.json").read_text("utf-8"))


@pytest.mark.parametrize("name", HEADS)
def test_a_fine_tuned_model_gives_what_it_gave(name):
    np.testing.assert_allclose(logits(FOLDER / name), EXPECTED[name], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", run_commands(FOLDER))
def test_a_run_ends_as_it_would_have(name, cli, tmp_path, monkeypatch):
    """Its training does. The last step is today's, so 0.3.0's is put back to compare them."""
    monkeypatch.setattr(blending, "_borrowed_shares", lambda _, counts: 0.4 + 160 / (100 + counts))
    shutil.copy(FOLDER / f"{name}.checkpoint", tmp_path / "out.checkpoint")
    status, _, errors = cli(*run_commands(FOLDER)[name], "--resume --output-dir", tmp_path / "out")
    assert (status, "resuming at" in errors) == (0, True)
    vectors = WordVectors.from_pretrained(tmp_path / "out")
    words = EXPECTED[name]["words"]
    assert list(vectors) == [word for word in words if word != PHONE]
    # Another processor adds in another order, and a long run makes more of that.
    np.testing.assert_allclose(vectors.vectors, [words[word] for word in vectors], atol=0.02)
    np.testing.assert_allclose(vectors.encode(TEXTS), EXPECTED[name]["texts"], atol=0.02)
