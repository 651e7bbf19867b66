"""Vectors for characters that the corpus lacks, from their glyphs."""

from helpers import TOPICS, plant_corpus, write_font

from glyph_hf import WordVectors


def test_an_unseen_character_lands_beside_its_kind(train, tmp_path):
    kinds = {
        "鱧": "鯉鯊鮭鮪鱸鯽鰍鱔鮑魷",
        "鉻": "銀銅鐵錫鉛鋁鋅鋼鈣鈉",
        "癬": "病疾症疫癌瘤瘡痘痰癱",
    }
    font = write_font(tmp_path / "kinds.ttf", "".join(kinds.values()) + "".join(kinds))
    corpus = plant_corpus(tmp_path / "a.txt", [list(kind) for kind in kinds.values()])
    vectors = WordVectors.from_pretrained(train(corpus=corpus, font=font))
    for unseen, kind in kinds.items():
        assert vectors.most_similar(unseen, topn=1)[0][0] in list(kind)


def test_characters_without_a_glyph_are_counted(train, tmp_path, caplog):
    train(corpus=plant_corpus(tmp_path / "a.txt", [[*TOPICS[0], "𠮷", "𩸙"]], 20))
    assert "2 characters have no glyph" in caplog.text
