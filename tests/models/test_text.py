import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.characters import default_segmenter, radicals, text_rules
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.io.word_lists import read_words
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import MAX_WORD_LENGTH, Segmenter
from glyph_hf.training.corpus.cutting import WordIds
from glyph_hf.vectors.numbering import cut_text, numbered_tokens

TRICKY = "醫生院台臺灣𠮷〇々⼈⺟ＡａB5+.,。 \n\u3000\u200b\ufe0f\u0301\u0323ㄅé😀\ue000㍿¨\ud800"
texts = st.text(st.characters() | st.sampled_from(TRICKY), max_size=40)
SEGMENTERS = [
    default_segmenter(),
    Segmenter(text_rules("jieba", "han")),
    Segmenter(text_rules("whitespace")),
    Segmenter(text_rules("characters")),
    Segmenter(text_rules("rjieba", user_words=["B+", "生院"])),
    Segmenter(text_rules("whitespace"), counts=lambda: {"醫生": 5, "B5": 2}),
]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("醫生在醫院工作。", ["醫生", "在", "醫院", "工作"]),
        ("\u2f08\u2f1d", ["人口"]),
        ("\u2e9f\u89aa", ["母親"]),
        ("\uf90a屬", ["金屬"]),
        ("ＡＢＣ１２３", ["ABC123"]),
        ("醫\ufe00\u200b\u00ad生\U000e0100", ["醫生"]),
        ("𠮷，𩸙，〇，々", ["𠮷", "𩸙", "〇", "々"]),
        ("卡拉OK", ["卡拉", "OK"]),
        ("T恤，5G，iPhone，2024，3.5%", ["T恤", "5G", "iPhone"]),
        ("ㄅㄆㄇ cafe\u0301", ["ㄅㄆㄇ", "café"]),
        ("好😀\ue000嗎", ["好", "嗎"]),
        ("", []),
    ],
)
def test_stated_rules(text, words):
    assert default_segmenter().words(text) == words


def test_keep_han_drops_other_words():
    assert Segmenter(text_rules(keep="han")).words("5G手機和T恤") == ["手機", "和"]


def test_any_space_separates_cut_text():
    assert Segmenter(text_rules("whitespace")).words("醫生\u3000在\t醫院   工作\u00a0。") == [
        "醫生",
        "在",
        "醫院",
        "工作",
    ]


def test_rjieba_cuts_traditional_text_as_it_cuts_simplified():
    assert default_segmenter().words("仁德國小的學生參加發表會") != SEGMENTERS[1].words(
        "仁德國小的學生參加發表會"
    )
    traditional, simplified = map(
        default_segmenter().words, ["我們參加國際會議", "我们参加国际会议"]
    )
    assert list(map(len, traditional)) == list(map(len, simplified))


@given(texts)
def test_normalising_twice_changes_nothing(text):
    normalize = default_segmenter().normalize
    assert normalize(normalize(text)) == normalize(text)


@given(texts, st.sampled_from(SEGMENTERS))
def test_nothing_is_lost_and_offsets_point_into_the_text(text, segmenter):
    assert "".join(segmenter.tokens(segmenter.normalize(text))) == segmenter.normalize(text)
    assert "".join(segmenter.cut_as_given(text)) == text
    found = segmenter.words_with_offsets(text)
    assert [word for word, _ in found] == segmenter.words(text)
    for word, (start, end) in found:
        assert word in segmenter.normalize(text[start:end])


@given(st.lists(texts, max_size=3), st.sampled_from(SEGMENTERS))
def test_the_corpus_reader_cuts_as_everything_else_does(chunks, segmenter):
    ids = WordIds(segmenter)
    for text in chunks * 2:
        cut = cut_text(segmenter, text)
        assert [ids.words[i] for i in ids.of(cut)[cut.numbers] if i >= 0] == segmenter.words(text)
    assert len(set(ids.words)) == len(ids.words)


@given(st.lists(st.tuples(texts, st.integers(1, 150)), max_size=4), st.sampled_from(SEGMENTERS))
def test_tokens_are_numbered_as_a_dictionary_numbers_them(repeated, segmenter):
    text = "".join(part[:9] * times for part, times in repeated)
    tokens, peer = segmenter.tokens(segmenter.normalize(text)), {}
    expected = [peer.setdefault(token, len(peer)) for token in tokens]
    distinct, numbers = numbered_tokens(segmenter, text)
    assert (distinct, numbers.tolist()) == (list(peer), expected)


def test_many_different_tokens_keep_their_numbers_apart():
    words = [f"{n * 7919 % 50_000:x}" for n in range(100_000)]
    distinct, numbers = numbered_tokens(SEGMENTERS[2], " ".join(words))
    assert [distinct[number] for number in numbers[::2]] == words


@given(st.integers(0, 600), st.integers(500, 530))
def test_a_long_run_is_found_wherever_it_starts(start, length):
    parts = default_segmenter()._short_runs("，" * start + "啊" * length + "，")
    assert max(part.count("啊") for part in parts) == min(length, 512)


@pytest.mark.parametrize("segmenter", SEGMENTERS[:3] + SEGMENTERS[4:])
@pytest.mark.parametrize("character", "啊𠮷a7")
def test_a_long_run_reaches_the_cutter_in_short_pieces(segmenter, character):
    pieces = segmenter.tokens(character * 30_000)
    assert sum(map(len, pieces)) == 30_000
    assert max(map(len, pieces)) <= MAX_WORD_LENGTH


def test_a_word_list_from_a_spreadsheet(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("My terms\n詞頻,詞語,備註\n10,虱目魚,魚\n,,\n3,word,\n", encoding="utf-8")
    assert read_words(path) == ["虱目魚", "word"]
    path.write_text("虱目魚,10\nword,3\n", encoding="utf-8")
    assert read_words(path) == ["虱目魚", "word"]


def test_user_dictionary(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("卡拉OK 10 n\r\n\r\nC++\r\n臺南市政府 nz\r\nＡＩ\t3\r\n", encoding="utf-8-sig")
    assert read_words(path) == ["卡拉OK", "C++", "臺南市政府", "AI"]
    segmenter = pickle.loads(
        pickle.dumps(Segmenter(text_rules(keep="han", user_words=read_words(path))))
    )
    assert segmenter.words("臺南市政府唱卡拉OK學C++寄MAIL用AI") == [
        "臺南市政府",
        "唱",
        "卡拉OK",
        "學",
        "C++",
        "寄",
        "用",
        "AI",
    ]


def test_radicals_cover_both_scripts():
    assert len(set(radicals().values())) == 214
    assert {radicals()[c] + 1 for c in "魚鯉鱼鲤"} == {195}
    assert {radicals()[c] + 1 for c in "水河"} == {85}


def test_fonts_draw_only_what_their_cmap_has(font):
    from glyph_hf.hanzi.fonts import default_font

    small, chain = FontChain([font]), FontChain([font, default_font()])
    assert "龜" not in small
    with pytest.raises(GlyphError, match="no font has"):
        small.draw("龜")
    bitmaps = chain.draw("醫龜")
    assert bitmaps.shape == (2, 60, 60)
    assert (bitmaps[0] == small.draw("醫")[0]).all()
    assert bitmaps[1].max() == 255
    assert not bitmaps[:, [0, -1]].any()
