"""Training the CRF segmenter, and training words with it."""

import json

import pytest
from helpers import topic_gap
from transformers import AutoTokenizer

from glyph_hf import WordVectors
from glyph_hf.vectors.segmenters import open_cutter


def conllu_rows(words):
    return [f"{number}\t{word}" + "\t_" * 8 for number, word in enumerate(words, 1)]


def test_it_learns(segmenter):
    record = json.loads((segmenter / "training.json").read_text(encoding="utf-8"))
    assert record["results"]["dev"]["score"] > 0.98
    assert open_cutter(segmenter).cut("醫生圖書館藥鋁合金𩸙鯉魚")[:3] == ["醫生", "圖書館", "藥"]


def test_a_corpus_is_cut_with_it_and_the_model_keeps_it(train, segmenter, corpus, tmp_path):
    (tmp_path / "raw.txt").write_bytes(corpus.read_bytes().replace(b" ", b""))
    folder = train("skipgram", corpus=tmp_path / "raw.txt", segmenter=str(segmenter))
    assert topic_gap(WordVectors.from_pretrained(folder)) > 0.2
    assert AutoTokenizer.from_pretrained(folder).tokenize("藥藥鋁合金") == ["藥", "藥", "鋁合金"]


@pytest.mark.slow
def test_the_papers_network_from_conllu_and_trained_vectors(cli, train, corpus, tmp_path):
    rows = []
    for line in corpus.read_text(encoding="utf-8").splitlines():
        rows += conllu_rows(line.split())
    gold = tmp_path / "gold.conllu"
    gold.write_text("\n".join(rows), encoding="utf-8")
    folder = tmp_path / "out"
    files = ["--train", gold, "--init-from", train("cw+radical"), "--output-dir", folder]
    assert cli("train-segmenter --preset paper --epochs 3", *files)[0] == 0
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    assert (config["window"], config["hidden_size"], config["lexicon_count"]) == (3, 300, 0)
    assert open_cutter(folder).cut("醫生圖書館藥") == ["醫生", "圖書館", "藥"]


def test_a_broken_line_of_conllu_is_named(refused, tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_text("\n".join([*conllu_rows(["醫生", "護士"]), "3\t壞"]), encoding="utf-8")
    message = refused("train-segmenter --train", gold, "--output-dir", tmp_path / "out")
    assert "gold.conllu, line 3" in message


@pytest.mark.parametrize(("gap", "cause"), [("", "hardly any spaces"), (" ", "every character")])
def test_text_that_shows_no_words_is_not_gold(refused, tmp_path, gap, cause):
    (tmp_path / "a.txt").write_text(f"{gap.join('醫生在醫院工作')} iPhone 16 。\n" * 9, "utf-8")
    command = "train-segmenter --train", tmp_path / "a.txt", "--output-dir", tmp_path / "out"
    assert cause in refused(*command)
