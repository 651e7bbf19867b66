"""The longer start, the rates for each row and the fewer passes of a new model."""

import numpy as np
import pytest
from helpers import weights

from glyph_hf import WordVectors
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec.composition import Layout, make_network
from glyph_hf.training.word2vec.quick_learning import quicken


@pytest.mark.parametrize("arch", ["cbow", "skipgram"])
@pytest.mark.parametrize(("preset", "length"), [(None, 1.2), ("paper", (12 * 48) ** -0.5)])
def test_words_start_longer_than_in_word2vec_unless_the_paper_is_followed(
    train, arch, preset, length
):
    untrained = train(arch, preset=preset, learning_rate=1e-12, epochs=1, dim=48)
    vectors = WordVectors.from_pretrained(untrained).vectors
    assert np.linalg.norm(vectors, axis=1).mean() == pytest.approx(length, rel=0.05)


def test_a_row_learns_more_slowly_the_more_it_is_used():
    words = ["海", "河海", "5G", "鱧"]
    uses = np.array([60_000, 2400, 600, 1])
    options = TrainOptions(output_dir="x", char_damping=0, learning_rate=0.01).resolved()
    layout = Layout(words, options, features=None)
    network = make_network(words, uses, layout, options)
    quicken(network, layout, uses, options)

    rate_of = dict(zip(network.inputs.row.tolist(), network.inputs.update.tolist(), strict=True))
    word_rates = [0.1, 0.5, 1, 5]
    np.testing.assert_allclose([rate_of[row] for row in range(4)], word_rates, rtol=1e-6)
    np.testing.assert_allclose(network.output_rates, word_rates, rtol=1e-6)
    character_rates = [rate_of[layout.first_rows[character]] for character in "海河鱧"]
    np.testing.assert_allclose(character_rates, [31.2**-0.25, 1.2**-0.25, 1], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "epochs"),
    [({}, 2), ({"preset": "paper"}, 5), ({"init_from": "earlier"}, 5), ({"epochs": 7}, 7)],
)
def test_only_a_new_model_outside_the_preset_takes_fewer_passes(options, epochs):
    assert TrainOptions(output_dir="x", arch="skipgram", **options).resolved().epochs == epochs


def test_a_small_corpus_gets_five_passes_unless_told_otherwise(train, monkeypatch, tmp_path):
    five_passes = weights(train("skipgram", epochs=5))
    two_passes = weights(train("skipgram", epochs=2))
    assert weights(train("skipgram")) == five_passes != two_passes
    monkeypatch.setattr("glyph_hf.jobs.train._SMALL_CORPUS", 100)
    assert weights(train("skipgram", output_dir=tmp_path / "out")) == two_passes
