"""Training a finished model further."""

import numpy as np
from helpers import TOPICS, plant_corpus

from glyph_hf import WordVectors
from glyph_hf.support.linear_algebra import unit


def test_init_from_adds_words_and_keeps_old_ones(train, model, tmp_path):
    topics = [[*TOPICS[0], "疫苗", "COVID"], TOPICS[1]]
    corpus = plant_corpus(tmp_path / "new.txt", topics, lines=200)
    old = WordVectors.from_pretrained(model)
    new = WordVectors.from_pretrained(train(None, init_from=model, dim=None, corpus=corpus))
    assert set(new) == {*old, "疫苗", "COVID"}
    assert new.similarity("COVID", "醫生") > new.similarity("COVID", "鯉魚") + 0.2
    for word in old:
        assert old.get_vector(word, norm=True) @ new.get_vector(word, norm=True) > 0.9
    np.testing.assert_array_equal(new["鋼鐵"], old["鋼鐵"])

    # Retrained words must stay comparable with those that the new text lacks.
    retrained = TOPICS[0] + TOPICS[1]
    untouched = TOPICS[2] + TOPICS[3]
    cosines_before = unit(old[retrained]) @ unit(old[untouched]).T
    cosines_after = unit(new[retrained]) @ unit(new[untouched]).T
    assert np.abs(cosines_after - cosines_before).max() < 0.1
    assert np.abs(new[retrained] - old[retrained]).max() > 0.01
