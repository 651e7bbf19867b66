"""Looking words up and comparing them."""

import numpy as np
import pytest
from helpers import TOPICS, plant_corpus

from glyph_hf import GlyphError, WordVectors


def test_queries_equal_gensims(small):
    pytest.importorskip("gensim")
    peer = small.to_gensim()
    for arguments in [("醫生",), (["醫生", "鯉魚"], ["老師"], 5), ([("藥", 2.0), ("蝦", -1.0)],)]:
        ours, theirs = dict(small.most_similar(*arguments)), dict(peer.most_similar(*arguments))
        assert list(ours) == list(theirs)
        assert ours == pytest.approx(theirs, abs=1e-5)
    for method, arguments in [
        ("similarity", ["醫生", "藥"]),
        ("distance", ["醫生", "蝦"]),
        ("n_similarity", [TOPICS[0], TOPICS[1]]),
    ]:
        expected = getattr(peer, method)(*arguments)
        assert getattr(small, method)(*arguments) == pytest.approx(expected, abs=1e-5)
    assert small.doesnt_match([*TOPICS[0], "蝦"]) == peer.doesnt_match([*TOPICS[0], "蝦"]) == "蝦"
    np.testing.assert_array_equal(small[TOPICS[2]], peer[TOPICS[2]])
    assert small.similar_by_vector(small["藥"], 1)[0][0] == "藥"


def test_other_spellings_are_found_and_stored_ones_stay_apart(train, tmp_path):
    topics = [["台灣", "臺灣", "裡面", "醫生", "人口"], ["臺北", "ABC", "鯉魚"]]
    vectors = WordVectors.from_pretrained(train(corpus=plant_corpus(tmp_path / "a.txt", topics)))
    spellings = {
        "裏面": "裡面",
        "医生": "醫生",
        "台北": "臺北",
    }
    for asked, stored in spellings.items():
        assert asked not in vectors
        np.testing.assert_array_equal(vectors[asked], vectors[stored])
    for asked, stored in {"⼈⼝": "人口", "ａｂｃ": "ABC"}.items():
        assert vectors.get_index(asked) == vectors.key_to_index[stored]
    assert not np.array_equal(vectors["台灣"], vectors["臺灣"])


def test_a_word_with_nothing_known_is_a_key_error(small, train):
    for model, word in [
        (small, "?!"),
        (small, ""),
        (WordVectors.from_pretrained(train("skipgram")), "醫學"),
    ]:
        with pytest.raises(KeyError, match="not in the vocabulary"):
            model[word]


def test_the_ends_of_each_range(small):
    assert len(small.most_similar("醫生", topn=10**6)) == len(small) - 1
    assert small.most_similar("醫生", topn=0) == []
    assert small.most_similar("醫生", topn=None).shape == (len(small),)
    assert small.most_similar("醫生", topn=None, restrict_vocab=np.int64(3)).shape == (3,)
    assert small.encode([]).shape == small[[]].shape == (0, 24)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("__getitem__", [None], "`key`"),
        ("__getitem__", [["醫生", 5]], "`key`"),
        ("__getitem__", ["醫" * 1000], "at most"),
        ("get_index", [5], "`key`"),
        ("get_vector", [["醫生"]], "`key`"),
        ("similarity", [["醫生"], "藥"], "`w1`"),
        ("distance", ["藥", None], "`w2`"),
        ("n_similarity", [5, ["藥"]], "`ws1`"),
        ("n_similarity", [["藥"], []], "`ws2`"),
        ("doesnt_match", ["醫生"], "`words`"),
        ("doesnt_match", [["醫生", 5]], "`words`"),
        ("most_similar", [[]], "at least one"),
        ("most_similar", [np.zeros(24)], "no cosine"),
        ("most_similar", [np.ones(3)], "24 numbers"),
        ("most_similar", [5], "`positive`"),
        ("most_similar", [[("醫生", "much")]], "`positive`"),
        ("most_similar", [[("醫生",)]], "`positive`"),
        ("most_similar", ["醫生", [5]], "`negative`"),
        ("most_similar", ["醫生", None, -1], "`topn`"),
        ("most_similar", ["醫生", None, "3"], "`topn`"),
        ("most_similar", ["醫生", None, 3, -1], "`restrict_vocab`"),
        ("similar_by_word", [5], "`word`"),
        ("similar_by_word", ["醫生", -1], "`topn`"),
        ("similar_by_vector", ["醫生"], "`vector`"),
        ("similar_by_vector", [[[1], [1, 2]]], "`vector`"),
        ("encode", [5], "`texts`"),
        ("encode", [[5]], "`texts`"),
        ("encode", [[["醫生", 5]]], "`texts`"),
        ("suggest", [5], "`word`"),
        ("suggest", ["醫聲", 5], "`context`"),
        ("suggest", ["醫聲", None, ["ocr"]], "`errors`"),
        ("suggest", ["醫聲", None, "any", None, -1], "`topn`"),
        ("from_pretrained", [5], "`model`"),
        ("save_pretrained", [None], "`folder`"),
        ("export", [None, "word2vec"], "`path`"),
        ("export", ["unwritten", ["word2vec"]], "`format`"),
        ("save_word2vec_format", [5], "`fname`"),
        ("push_to_hub", [None], "`repo_id`"),
    ],
)
def test_a_wrong_argument_is_named(small, method, arguments, message):
    with pytest.raises(GlyphError, match=message):
        getattr(small, method)(*arguments)
