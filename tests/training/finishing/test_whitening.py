"""Evening out trained vectors."""

import numpy as np
import pytest
from transformers import AutoModel, AutoTokenizer

from glyph_hf.training.finishing.whitening import even_out
from glyph_hf.training.options import TrainOptions
from glyph_hf.vectors.glyph_rnn import read_glyphs
from glyph_hf.vectors.stored import StoredModel


def test_whitening_evens_out_the_axes():
    stretched = np.random.default_rng(0).normal(3, np.linspace(1, 4, 40), (6000, 40))
    ratios = []
    for strength in (1e-9, 0.5, 1):
        words = stretched.astype(np.float32)
        even_out(words, {}, TrainOptions(output_dir="x", whiten=strength))
        assert np.abs(words.mean(0)).max() < 0.01
        ratios.append(np.linalg.cond(words))
    assert ratios == pytest.approx([4, 2, 1], rel=0.1)


def test_an_rnn_reads_unknown_words_into_the_evened_out_space(train, monkeypatch):
    monkeypatch.setattr("glyph_hf.support.linear_algebra.FEWEST_WORDS_FOR_REMOVAL", 0)
    folder = train("rnn-glove", dim=6, whiten=0.9)
    stored = StoredModel.load(folder)
    assert np.linalg.matrix_rank(stored.words, tol=1e-3 * np.abs(stored.words).max()) == 5
    rows = [stored.lexicon.vocabulary.glyphs.index(c) for c in "醫生"]
    read = read_glyphs(stored.tensors["glyph_codes"][rows], stored.tensors)
    np.testing.assert_allclose(read, stored.vector("醫生"), atol=1e-4)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(["醫鱧"], is_split_into_words=True, return_tensors="pt")
    composed = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0, 0].detach()
    np.testing.assert_allclose(composed, stored.vector("醫鱧"), atol=1e-4)
