"""A word list that came from a spreadsheet."""

from glyph_hf.io.word_lists import read_words


def test_a_word_list_from_a_spreadsheet(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("My terms\n詞頻,詞語,備註\n10,虱目魚,魚\n,,\n3,word,\n", encoding="utf-8")
    assert read_words(path) == ["虱目魚", "word"]
    path.write_text("虱目魚,10\nword,3\n", encoding="utf-8")
    assert read_words(path) == ["虱目魚", "word"]
