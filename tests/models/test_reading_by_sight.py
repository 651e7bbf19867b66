"""A word in Japanese forms, rare variants or look-alikes gets the vector of the word that it is."""

import numpy as np
import pytest
from helpers import FIXTURES
from opencc import OpenCC
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import SearchIndex, WordVectors

MEANT = {
    "啟発": "啟發",
    "経理人": "經理人",
    "溦信": "微信",
    "ロ罩": "口罩",
    "ﾛ罩": "口罩",
    "芸術": "藝術",
    "旅舘": "旅館",
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, font):
    folder = tmp_path_factory.mktemp("sight") / "out"
    words = [*MEANT.values(), "木棧", "鐵路", "醫生"]
    options = {"dim": 8, "subsample": 0, "font": font, "no_evaluation": True}
    glyph_hf.train(texts=[words] * 30, **options, output_dir=folder)
    return folder


@pytest.fixture(params=["trained", "bundled"])
def folder(request):
    return (
        glyph_hf.bundled_model()
        if request.param == "bundled"
        else request.getfixturevalue("trained")
    )


def test_a_word_that_is_looked_up_gets_the_vector_of_the_word_meant(folder):
    vectors = WordVectors.from_pretrained(folder)
    expected = vectors[MEANT.values()]
    np.testing.assert_array_equal(vectors[MEANT], expected)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer([list(MEANT)], is_split_into_words=True, return_tensors="pt")
    output = AutoModel.from_pretrained(folder)(**inputs)
    np.testing.assert_allclose(output.last_hidden_state[0].detach(), expected, atol=1e-6)
    as_a_text = vectors.encode([list(MEANT.values())])
    np.testing.assert_allclose(vectors.encode([list(MEANT)]), as_a_text, atol=1e-6)
    np.testing.assert_allclose(output.pooler_output.detach(), as_a_text, atol=1e-5)


def test_a_real_rare_word_and_a_lone_sign_are_not_taken_for_another(trained):
    lexicon = WordVectors.from_pretrained(trained)._stored.lexicon
    assert "槿" in lexicon.vocabulary.look_alikes[lexicon.fold("棧")]
    assert [lexicon.read(word) for word in ("木槿", "ロ", "ロロ", "溦" * 64)] == [None] * 4


def test_a_text_in_japanese_forms_is_read(bundled):
    text = "經濟發展與鐵路的關係，啟發了圖書館的經理人"
    japanese = OpenCC("t2jp").convert(text)
    assert sum(a != b for a, b in zip(text, japanese, strict=True)) > 5
    np.testing.assert_allclose(bundled.encode(japanese), bundled.encode(text), atol=1e-6)
    index = SearchIndex.from_texts([text, "今天天氣很好"])
    assert index.search("鉄路 経済")[0].score == pytest.approx(index.search("鐵路 經濟")[0].score)


def test_most_words_in_japanese_forms_find_their_row(bundled):
    words = [word for word in bundled.index_to_key[:20_000] if len(word) > 1]
    forms = OpenCC("t2jp").convert("\n".join(words)).split("\n")
    read = bundled._stored.lexicon.read
    found = [
        read(form) == read(word) for form, word in zip(forms, words, strict=True) if form != word
    ]
    assert np.mean(found) > 0.9


def test_suggest_still_mends_a_japanese_form(bundled):
    word, score = bundled.suggest("啟発")[0]
    assert word == "啟發"
    assert score < 1


def test_an_older_folder_composes_such_words_as_it_did():
    lexicon = WordVectors.from_pretrained(FIXTURES / "format-3" / "words")._stored.lexicon
    assert lexicon.read("鋼鐵") is not None
    assert lexicon.read("鋼鉄") is None
