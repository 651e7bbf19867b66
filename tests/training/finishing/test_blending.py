"""Moving words and their characters towards each other."""

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import general_dictionary, tagged_as_names
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.finishing.blending import blend, name_likelihoods


def test_blending_equals_its_formula():
    random = np.random.default_rng(0)
    words = random.normal(size=(4, 5))
    river_before, sea_before = random.normal(size=(2, 5))
    before = unit(words)
    characters = {"河": [river_before.copy()], "海": [sea_before.copy()]}
    blend(
        words,
        spellings=["河海", "海", "海河", "5G"],
        counts=np.array([3, 7, 9, 9]),
        characters=characters,
        weight=2.0,
        non_compositional={"海河"},
    )

    river = unit(unit(river_before) + before[0])
    sea = unit(unit(sea_before) + unit(np.log(4) / 2 * before[0] + np.log(8) * before[1]))
    np.testing.assert_allclose([characters["河"][0], characters["海"][0]], [river, sea], 1e-5)

    def borrowed(count):
        return 2 * (0.4 + 160 / (100 + count))

    np.testing.assert_allclose(words[0], before[0] + borrowed(3) * (river + sea) / 2, 1e-5)
    np.testing.assert_allclose(words[1], before[1] + borrowed(7) * sea, 1e-5)
    np.testing.assert_allclose(words[2:], before[2:], 1e-5)


def test_a_word_among_names_is_a_name_whatever_the_dictionary_says():
    words = [word for word in general_dictionary() if len(word) > 1][:8000]
    tags = tagged_as_names(set(words))
    is_name = np.array([*map(tags.get, words), True, False])
    words += ["鴻海鴻", "硬碟硬"]  # in no dictionary
    vectors = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32) / 20
    vectors[is_name, 1] += 1
    vectors[~is_name, 0] += 1
    likelihoods = name_likelihoods(vectors, words, counts=np.full(len(words), 50))
    np.testing.assert_array_equal(likelihoods, is_name)
