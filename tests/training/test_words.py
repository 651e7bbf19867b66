"""Every word counts: numbers, Latin words, new words and both scripts."""

import json
import random

import numpy as np
import pytest
from helpers import CASES, TOPICS, python, real_lines
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.word_lists import read_dictionary
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.subwords import subwords_of_word


@pytest.mark.parametrize(
    "pair", [("如何安裝 Python", "如何安裝 Docker"), ("307 公車路線", "262 公車路線")]
)
def test_nothing_vanishes(bundled, model, pair):
    for vectors in (bundled, WordVectors.from_pretrained(model)):
        first, second = vectors.encode(pair, normalize=True)
        assert first @ second < 0.98


def test_an_unknown_latin_word_has_one_vector_everywhere(model):
    vectors = WordVectors.from_pretrained(model)
    np.testing.assert_array_equal(vectors["WiFi"], vectors["WIFI"])
    opened = f"glyph_hf.WordVectors.from_pretrained({str(model)!r})"
    code = f"import glyph_hf; print({opened}['WiFi'].tolist())"
    np.testing.assert_array_equal(json.loads(python("-c", code).stdout), vectors["WiFi"])
    inputs = AutoTokenizer.from_pretrained(model)("WiFi 262", return_tensors="pt")
    hidden = AutoModel.from_pretrained(model)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, vectors[["WiFi", "262"]], atol=1e-6)


def test_plain_and_han_models_have_no_such_vectors(train):
    for folder in (train("skipgram"), train(keep="han")):
        with pytest.raises(KeyError):
            WordVectors.from_pretrained(folder)["WiFi"]


def test_a_word_is_composed_from_the_known_words_in_it(bundled):
    lexicon = bundled._lexicon
    parts = subwords_of_word(lexicon, "醫院鋼鐵")
    assert {lexicon.first_word + bundled.get_index(w) for w in ("醫院", "鋼鐵")} <= set(parts)
    characters = sum(map(bundled._stored.subword_vector, parts[:4]))
    expected = (characters + 2 * bundled["醫院"] + 2 * bundled["鋼鐵"]) / 8
    np.testing.assert_allclose(bundled["醫院鋼鐵"], expected, atol=1e-6)


def test_new_words_are_found_and_kept(cli, tmp_path):
    texts = real_lines("president-press")[-12_000:] + real_lines("taiwan-md", 6000)
    (tmp_path / "a.txt").write_text("\n".join(texts), encoding="utf-8")
    status, output, _ = cli("discover --corpus", tmp_path / "a.txt")
    (tmp_path / "d.txt").write_text(output, encoding="utf-8")
    found = read_dictionary(tmp_path / "d.txt")
    assert status == 0
    assert "台積電" in found
    assert not {"總統表示", "的發展"} & set(found)
    assert glyph_hf.discover(texts=texts, top=20) == list(found.items())[:20]
    small = {"corpus": tmp_path / "a.txt", "dim": 8, "epochs": 1, "no_evaluation": True}
    glyph_hf.train(**small, output_dir=tmp_path / "new")
    assert "台積電" in AutoTokenizer.from_pretrained(tmp_path / "new").tokenize("他在台積電工作")
    assert "台積電" not in glyph_hf.train(**small, no_discover=True, output_dir=tmp_path / "old")


def test_a_planted_word_is_found_without_real_text():
    chance, every = random.Random(0), [word for topic in TOPICS for word in topic if len(word) > 1]
    texts = ["".join(chance.choices([*every, "鮭鋼筆"], k=12)) for _ in range(1500)]
    assert [word for word, _ in glyph_hf.discover(texts=texts)] == ["鮭鋼筆"]


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_a_dictionary_competes_in_the_lattice(segmenter):
    words = read_dictionary(CASES / "d-kimono.txt") | {"大学": 0, "C++": 0, "甲乙丙鸡排": 0}
    cut = Segmenter(text_rules(segmenter, user_words=words)).words
    assert cut("产品和服务") == ["产品", "和", "服务"]
    assert cut("大学生穿和服学C++吃甲乙丙鸡排") == "大学生 穿 和服 学 C++ 吃 甲乙丙鸡排".split()


def test_segment_takes_a_dictionary():
    command = ["-m", "glyph_hf", "segment", "--user-dict", CASES / "d-upper.txt"]
    assert "甲乙丙鸡排" in python(*command, input="我们去吃甲乙丙鸡排。").stdout.split()


def test_composed_words_are_counted(model, tmp_path):
    (tmp_path / "p.txt").write_text("醫生 護士 9\n醫學 鯉魚 1\n醫學 藥 7\n", encoding="utf-8")
    result = glyph_hf.evaluate(model, pairs=tmp_path / "p.txt", oov="compose")["pairs"]
    assert (result["words"], result["composed"], result["missing"]) == (5, 1, 0)


def test_synonym_lists(cli, tmp_path):
    (tmp_path / "v.txt").write_text("甲 1 0\na,b 1 .1\n乙 0 1\n丙 .1 1\n", encoding="utf-8")
    (tmp_path / "w.txt").write_text("乙\n", encoding="utf-8")
    command = [
        "similar 甲 --threshold 0.9 --model",
        tmp_path / "v.txt",
        "--words",
        tmp_path / "w.txt",
    ]
    assert cli(*command, "--format tsv")[1] == "甲\ta,b\t0.9950\n乙\t丙\t0.9950\n"
    assert cli(*command, "--format solr")[1] == "甲 => 甲, a\\,b\n乙 => 乙, 丙\n"
    status, output, log = cli(*command, "--format solr --threshold 0.999")
    assert (status, output) == (0, "")
    assert "no neighbour reaches --threshold for: 甲, 乙" in log


def test_a_synonym_file_has_only_close_words_by_default(cli, tmp_path):
    (tmp_path / "v.txt").write_text("3 2\n甲 1 0\n乙 1 0.1\n丙 1 1\n", encoding="utf-8")
    command = "similar 甲 --format solr --model", tmp_path / "v.txt"
    assert cli(*command)[1] == "甲 => 甲, 乙\n"
    assert cli(*command, "--threshold 0.5")[1] == "甲 => 甲, 乙, 丙\n"
