"""Every architecture, trained from start to end on a planted corpus."""

import json

import numpy as np
import pytest
from helpers import plant_corpus, topic_gap, weights
from transformers import AutoModel, AutoTokenizer

from glyph_hf import WordVectors
from glyph_hf.training.architectures import ARCHITECTURES


def trained_long_enough(train, arch, tmp_path):
    if arch == "glove":
        return train(arch, epochs=100)
    if arch == "rnn-glove":  # GloVe learns nothing from pairs that never meet
        return train(arch, epochs=10, corpus=plant_corpus(tmp_path / "a.txt", strays=3))
    return train(arch)


def slow_unless_among(*quick):
    return [
        arch if arch in quick else pytest.param(arch, marks=pytest.mark.slow)
        for arch in ARCHITECTURES
    ]


@pytest.mark.parametrize("arch", slow_unless_among("glyphvec", "cbow", "skipgram+cwe", "glove"))
def test_every_architecture_learns_and_agrees_with_transformers(train, arch, tmp_path):
    folder = trained_long_enough(train, arch, tmp_path)
    vectors = WordVectors.from_pretrained(folder)
    # A term that shows the model its answer leaves the context less to learn.
    learns_little = arch.endswith(("mge", "targ")) or arch.startswith("cw")
    assert topic_gap(vectors) > (0.03 if learns_little else 0.2)
    record = json.loads((folder / "training.json").read_text(encoding="utf-8"))
    losses = [loss for _, loss in record["loss"]]
    assert np.mean(losses[-10:]) < losses[0]

    AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    words = ["醫生", "藥"]
    if arch not in ("cbow", "skipgram", "glove"):
        words += ["醫學", "鱧魚鉻", "鱈"]
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    inputs = tokenizer([words], is_split_into_words=True, return_tensors="pt")
    hidden = AutoModel.from_pretrained(tmp_path)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, vectors[words], atol=1e-5)
    np.testing.assert_array_equal(WordVectors.from_pretrained(tmp_path)[words], vectors[words])


def test_one_thread_gives_the_same_bytes(train, model, corpus, tmp_path):
    again = train(char_mode="position", output_dir=tmp_path / "out")
    for path in model.iterdir():
        assert (again / path.name).read_bytes() == path.read_bytes()
    assert weights(train(char_mode="position", seed=1)) != weights(model)

    text = corpus.read_text(encoding="utf-8")
    messy = tmp_path / "messy.txt"
    messy.write_bytes(text.replace("\n", "\r\n\r\n").replace(" ", "\u3000").encode("cp950"))
    assert weights(train(char_mode="position", corpus=messy, encoding="cp950")) == weights(model)


@pytest.mark.parametrize(
    ("arch", "options"),
    [
        ("skipgram+cwe", {"threads": 2}),
        pytest.param("skipgram+cwe", {"backend": "torch"}, marks=pytest.mark.slow),
        pytest.param("cbow+cwe", {"backend": "torch"}, marks=pytest.mark.slow),
        pytest.param(None, {}, marks=pytest.mark.slow),
    ],
)
def test_other_ways_to_run_learn_too(train, arch, options):
    assert topic_gap(WordVectors.from_pretrained(train(arch, **options))) > 0.2


@pytest.mark.slow
def test_paper_preset(train):
    folder = train(None, preset="paper", dim=None, min_count=None, segmenter=None, subsample=None)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    paper = {
        "keep": "han",
        "segmenter": "jieba",
        "min_count": 26,
        "dim": 512,
        "subsample": 1e-5,
        "char_mode": "position",
    }
    assert paper.items() <= config["training_options"].items()
