"""What a release stored opens whole in every later one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import FIXTURES, TOPICS, topic_gap
from transformers import AutoModel, AutoTokenizer

from glyph_hf import WordVectors
from glyph_hf.models.storage import FORMAT_VERSION

TEXT = "醫生鱧藥"
TEXTS = ["醫生在醫院開藥", "医生 WiFi 鱧魚 5G 學校"]
pytestmark = pytest.mark.parametrize(
    "folder", [FIXTURES / f"format-{n}" for n in range(1, FORMAT_VERSION + 1)], ids=lambda p: p.name
)


def outputs(path):
    model = AutoModel.from_pretrained(path)
    if path.name == "glyphs":
        return model(torch.eye(60)[None]).reconstruction[0, :4, :4].detach()
    output = model(**AutoTokenizer.from_pretrained(path)(TEXT, return_tensors="pt"))
    return (output.logits if path.name == "segmenter" else output.last_hidden_state)[0].detach()


def resumable_command(folder):
    options = "train --arch skipgram --dim 4 --min-count 1 --subsample 0 --segmenter whitespace"
    return [*options.split(), "--epochs", "20", "--corpus", str(folder / "corpus.txt")]


def text_outputs(path):
    batch = AutoTokenizer.from_pretrained(path)(TEXTS, padding=True, return_tensors="pt")
    pooled = AutoModel.from_pretrained(path)(**batch).pooler_output.detach().numpy()
    return np.vstack([WordVectors.from_pretrained(path).encode(TEXTS), pooled])


def default_command():
    """On a text in both scripts, with words whose conversion has changed between releases."""
    options = "train --dim 4 --min-count 1 --subsample 0 --epochs 20 --no-evaluation --corpus"
    return [*options.split(), FIXTURES / "mixed.txt"]


@pytest.mark.parametrize("name", ["words", "int8", "rnn"])
def test_a_stored_model_gives_the_text_vectors_that_it_gave(folder, name):
    expected = json.loads((folder / "texts.json").read_text())[name]
    np.testing.assert_allclose(text_outputs(folder / name), expected, rtol=1e-4, atol=1e-5)


def test_a_run_with_the_defaults_of_its_release_resumes(folder, cli, tmp_path):
    shutil.copy(folder / "default.checkpoint", tmp_path / "out.checkpoint")
    status, _, errors = cli(*default_command(), "--resume --output-dir", tmp_path / "out")
    assert (status, "resuming at" in errors) == (0, True)
    assert topic_gap(WordVectors.from_pretrained(tmp_path / "out"), TOPICS[:2]) > 0.2


@pytest.mark.parametrize("name", ["words", "int8", "rnn", "segmenter", "glyphs"])
def test_a_stored_model_gives_what_it_gave(folder, name):
    expected = json.loads((folder / "expected.json").read_text())[name]
    assert np.any(expected)
    np.testing.assert_allclose(outputs(folder / name), expected, rtol=1e-4, atol=1e-5)
    if name in ("words", "int8", "rnn"):
        vectors = WordVectors.from_pretrained(folder / name)
        np.testing.assert_allclose(vectors[["醫生", "鱧", "藥"]], expected, rtol=1e-4, atol=1e-5)


def test_a_stored_checkpoint_resumes(folder, cli, tmp_path):
    shutil.copy(folder / "stopped.checkpoint", tmp_path / "out.checkpoint")
    *options, corpus = resumable_command(folder)
    status, _, errors = cli(*options, Path(corpus), "--resume --output-dir", tmp_path / "out")
    assert status == 0
    assert "resuming at" in errors
    assert topic_gap(WordVectors.from_pretrained(tmp_path / "out")) > 0.2
