"""Finding the words that the segmenter lacks."""

import random

import pytest
from helpers import TOPICS, real_lines

import glyph_hf
from glyph_hf.io.word_lists import read_dictionary


@pytest.mark.slow
def test_new_words_are_found_and_kept(cli, tmp_path):
    from transformers import AutoTokenizer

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
    chance = random.Random(0)
    every = [word for topic in TOPICS for word in topic if len(word) > 1]
    texts = ["".join(chance.choices([*every, "鮭鋼筆"], k=12)) for _ in range(1500)]
    assert [word for word, _ in glyph_hf.discover(texts=texts)] == ["鮭鋼筆"]
