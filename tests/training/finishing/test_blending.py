"""Moving words and their characters towards each other."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.jieba_dictionary import general_dictionary, tagged_as_names
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.finishing.blending import blend, explained_shares, name_likelihoods
from glyph_hf.training.finishing.characters import character_shares


def explained_by_brute_force(words, spellings, evidence):
    explained = []
    for row, word in enumerate(spellings):
        by_character = []
        for character in word:
            weights = [other.count(character) / len(other) for other in spellings] * evidence
            weights[row] = 0
            cosine = words[row] @ unit(weights @ words)
            by_character.append(np.clip((cosine - 0.1) / 0.3, 0, 1))
        explained.append(np.mean(by_character))
    return np.array(explained)


@given(st.lists(st.text("河海山水", min_size=1, max_size=4), min_size=1, max_size=12, unique=True))
def test_what_characters_explain_equals_brute_force(spellings):
    random = np.random.default_rng(len(spellings))
    words = unit(random.normal(0.3, size=(len(spellings), 6)))
    evidence = random.uniform(1, 5, len(spellings))
    explained = explained_shares(words, character_shares(spellings, "河海山水"), evidence)
    np.testing.assert_allclose(
        explained, explained_by_brute_force(words, spellings, evidence), atol=1e-4
    )


def test_blending_equals_its_formula():
    random = np.random.default_rng(0)
    words = random.normal(0.5, size=(5, 5))
    river_before, sea_before = random.normal(size=(2, 5))
    before = unit(words)
    characters = {"河": [river_before.copy()], "海": [sea_before.copy()]}
    counts = np.array([3, 700, 40, 9, 999_248])  # a million in all
    spellings = ["河海", "海", "河", "海河", "5G"]
    blend(words, spellings, counts, characters, weight=2.0, non_compositional={"海河"})

    evidence = np.log1p(counts[:3])
    river = unit(unit(river_before) + unit([0.5, 0, 1] * evidence @ before[:3]))
    sea = unit(unit(sea_before) + unit([0.5, 1, 0] * evidence @ before[:3]))
    np.testing.assert_allclose([characters["河"][0], characters["海"][0]], [river, sea], 1e-5)

    explained = explained_by_brute_force(before[:3], spellings[:3], evidence)
    assert explained.any()
    counts = counts[:3]
    explained[1:] *= counts[1:] / (counts[1:] + 500)  # the words of one character
    borrowed = 2 * explained * (0.4 + 0.5 * counts / (counts + 300) + 1 / (1 + counts))
    expected = before[:3] + borrowed[:, None] * [(river + sea) / 2, sea, river]
    np.testing.assert_allclose(words[:3], expected, 1e-4)
    np.testing.assert_allclose(words[3:], before[3:], 1e-5)


def test_a_word_that_its_characters_do_not_explain_stays():
    sea, firm = np.eye(2)
    words = np.array([sea, sea, sea + 0.2 * firm, firm])
    characters = {character: [sea.copy()] for character in "海洋水鴻"}
    blend(words, ["海", "海洋", "海水", "鴻海"], np.full(4, 50), characters, 1.0, ())
    np.testing.assert_array_equal(words[3], firm)
    assert unit(words[2]) @ sea > unit(sea + 0.2 * firm) @ sea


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
