"""What `Corrector` mends, and what it leaves. The sentences are model-written."""

import pickle
from pathlib import Path

import pytest
from helpers import CASES, ROOT, python
from hypothesis import given, settings
from hypothesis import strategies as st
from spelling.sentences import RIGHT, WRONG

from glyph_hf import Corrector, GlyphError
from glyph_hf.evaluation.correction_scoring import score_corrections
from glyph_hf.evaluation.lists import Typo
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.spelling.correction.edits import Correction
from glyph_hf.support.files import bundled_corrector


@pytest.fixture(scope="module")
def corrector():
    return Corrector.from_pretrained()


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (WRONG, RIGHT),
        ("今天天汽很好，我们去公圆玩吧。", "今天天气很好，我们去公园玩吧。"),
        ("今天天汽很好，我們去公圓玩吧。", "今天天氣很好，我們去公園玩吧。"),
        ("希望大家再接再勵。", "希望大家再接再厲。"),
        ("他们总是默守成规。", "他们总是墨守成规。"),
        ("祝你身體建慷，萬事如意。", "祝你身體健康，萬事如意。"),
        ("我们我们明天一起去学校。", "我们明天一起去学校。"),
        ("这个问题的的答案很简单。", "这个问题的答案很简单。"),
        ("我们要认真的学习。", "我们要认真地学习。"),
        ("他跑的很快。", "他跑得很快。"),
        ("她的頭發很長。", "她的頭髮很長。"),
        ("她是皇後", "她是皇后"),
        ("國王和皇後住在宮殿裡。", "國王和皇后住在宮殿裡。"),
        ("吃完飯后，他走了三公裡。", "吃完飯後，他走了三公里。"),
        ("他 们 因 该 回 家 了", "他 们 应 该 回 家 了"),
        ("祝 你 身 體 建 慷 ，萬事如意。", "祝 你 身 體 健 康 ，萬事如意。"),
        ("😀𠮷\r\n\t我因該早點睡。 OK\n", "😀𠮷\r\n\t我應該早點睡。 OK\n"),
    ],
)
def test_it_mends_in_the_texts_own_script(corrector, wrong, right):
    assert corrector.correct(wrong).text == right


@pytest.mark.parametrize(
    "text",
    [
        "",
        "plain English, 3.14",
        "學而時習之，不亦說乎？有朋自遠方來，不亦樂乎？",
        "落霞与孤鹜齐飞，秋水共长天一色。",
        "游錫堃和陳彥霈昨天到后里拜訪里長范振宗。",
        "导演克里斯帝安·哥伦部罗也来了。",
        "我搭捷運去買滑鼠和隨身碟。",
        "我坐地铁去买鼠标和U盘。",
        "這部份的計畫甚麼時候開始？",
        "生活多采多姿，商品琳瑯滿目。",
        "以后我也去",
        "她们以后再来，头发也干了。",
        "這本書的书名是什麼？",
        "佢哋今日唔返工，我哋一齊去飲茶啦。",
        "東京大学の研究者は新しい方法を発見した。",
        "请访问 https://example.com/我因该早点睡 或运行 `print('我因该早点睡')`。",
        "例子：\n```python\n# 我因该早点睡。\n```\n",
        "[說明](docs/我因該早點睡.md)",
        "2O19年共有1OO人",
        "秘中关系发展顺利。",
        "大家一排一排坐好，慢慢来。",
        "对对对，谢谢谢谢。",
        "他利慾薰心。",
    ],
)
def test_it_leaves_what_is_not_an_error(corrector, text):
    assert corrector.correct(text) == Correction(text, [])


def test_the_reported_cases(corrector):
    _, *rows = (CASES / "correct-mend.tsv").read_text(encoding="utf-8").splitlines()
    right = (CASES / "correct-leave-alone.txt").read_text(encoding="utf-8").splitlines()
    expected = dict(row.split("\t") for row in rows) | dict(zip(right, right, strict=True))
    assert {text: corrector.correct(text).text for text in expected} == expected


def test_code_in_a_list_stays_and_the_prose_after_it_is_mended(corrector):
    page = "1. ```sh\n   echo " + WRONG + "\n   ```\n\n"
    assert corrector.correct(page + WRONG).text == page + RIGHT


def test_an_edit_says_what_it_changed_and_how_surely(corrector):
    (edit,) = corrector.correct(WRONG).edits
    assert edit[:4] == (1, 2, "因", "應")
    assert corrector.correct(WRONG, threshold=edit.confidence).edits == [edit]
    assert corrector.correct(WRONG, threshold=edit.confidence + 0.0005).edits == []


def test_prose_goes_on_after_code_and_ornaments(corrector):
    text = f"~~~~~~\n{WRONG}\n````\n```\n{WRONG}\n````\n{WRONG}"
    assert [edit.start for edit in corrector.correct(text).edits] == [8, len(text) - 6]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("2O19年l2月5日", "2019年12月5日"),
        ("共1OO元，約3.l4公里，重5Okg", "共100元，約3.14公里，重50kg"),
        ("電話l38OO138OOO", "電話13800138000"),
        ("２Ｏ１９年", "２０１９年"),
        *(
            (text, text)
            for text in ["O2O平台", "10l水", "H2O和CO2", "GPT-4o", "`1O1`", "I2C", "Ol"]
        ),
    ],
)
def test_ocr_reads_letters_for_digits(corrector, wrong, right):
    assert corrector.correct(wrong, errors="OCR").text == right


FRAGMENTS = [
    WRONG,
    "天汽",
    "頭發",
    "建慷",
    "1O0",
    "，",
    "。",
    " ",
    "\n",
    "\r\n",
    "`",
    "```",
    "我们",
]


TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(), max_size=3), max_size=12)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(TEXTS.map("".join), max_size=3), st.sampled_from(["any", "ocr"]))
def test_only_the_edits_change_a_text_and_texts_do_not_affect_each_other(corrector, texts, errors):
    for text, result in zip(texts, corrector.correct(texts, errors, threshold=0.1), strict=True):
        rebuilt = ""
        done = 0
        for start, end, original, replacement, confidence in result.edits:
            assert done <= start <= end
            assert text[start:end] == original != replacement
            assert 0.1 <= confidence < 1
            assert not any(map(str.isascii, original + replacement)) or errors == "ocr"
            rebuilt += text[done:start] + replacement
            done = end
        assert rebuilt + text[done:] == result.text
        alone = corrector.correct(text, errors, threshold=0.1)
        assert alone.text == result.text
        surer = corrector.correct(text, errors, threshold=0.8).edits
        assert surer == [edit for edit in alone.edits if edit.confidence >= 0.8]


def test_a_long_line_is_corrected_to_its_end(corrector):
    text = "".join(f"第{n}天，我們都很累。" for n in range(150)) + "今天天汽很好。"
    assert corrector.correct(text).text == text.replace("天汽", "天氣")


def test_many_texts_keep_their_order(corrector):
    texts = [f"{n}：{WRONG if n % 7 else RIGHT}" for n in range(200)]
    assert [r.text for r in corrector.correct(texts)] == [f"{n}：{RIGHT}" for n in range(200)]


def test_listed_words_are_kept_and_preferred(corrector, tmp_path):
    assert corrector.correct(WRONG, words=["因该"]).text == WRONG
    assert corrector.correct("她的頭發很長。", words=["頭發", "頭髮"]).edits == []
    assert corrector.correct("型號是1O5。", "ocr", ["1O5"]).edits == []
    assert corrector.correct(WRONG, words=[]).text == RIGHT
    terms = ["張智強", "阿莫西林胶囊", "T恤", "中山路一段", "《髮如雪》"]
    for wrong, right in [
        ("請聯絡張志強。", "請聯絡張智強。"),
        ("他每天吃阿莫西淋膠囊。", "他每天吃阿莫西林膠囊。"),
        ("這首發如雪", "這首髮如雪"),
        *((text, text) for text in ["他吃阿莫西林颗粒。", "他是A血型。", "我住中山路二段。"]),
    ]:
        assert corrector.correct(wrong, words=terms).text == right
    assert corrector.correct("請聯絡張志強。").edits == []
    assert corrector.correct("我們去中山公圓玩。", words=["中山公源"]).text == "我們去中山公源玩。"
    (tmp_path / "terms.csv").write_text("編號,名稱\r\n1,張智強\r\n", encoding="utf-8-sig")
    assert (
        corrector.correct("請聯絡張志強。", words=tmp_path / "terms.csv").text == "請聯絡張智強。"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": [1]}, "`texts` holds 1"),
        ({"texts": b"x"}, "`texts` takes"),
        ({"errors": "speech"}, "unknown `errors`"),
        ({"threshold": 2}, "`threshold` must"),
        ({"threshold": -0.1}, "`threshold` must"),
        ({"threshold": "0.5"}, "`threshold` must"),
        ({"threshold": True}, "`threshold` must"),
        ({"threshold": float("nan")}, "`threshold` must"),
        ({"texts": None}, "`texts` takes"),
        ({"errors": ["ocr"]}, "`errors` takes"),
        ({"words": 1}, "`words` takes"),
        ({"words": [1]}, "`words` holds"),
    ],
)
def test_a_mistake_names_its_argument(corrector, arguments, message):
    with pytest.raises(GlyphError, match=message):
        corrector.correct(**{"texts": WRONG} | arguments)


@pytest.mark.parametrize("argument", ["name", "masked_lm", "revision"])
def test_a_wrong_type_is_refused_on_opening(argument):
    with pytest.raises(GlyphError, match=f"`{argument}`"):
        Corrector.from_pretrained(**{argument: 1})


def test_it_pickles_and_takes_a_column_with_gaps(corrector):
    results = pickle.loads(pickle.dumps(corrector)).correct(iter([WRONG, None]))
    assert [result.text for result in results] == [RIGHT, ""]


def test_the_bundled_corrector_is_small_and_credited():
    folder = Path(bundled_corrector())
    assert sum(path.stat().st_size for path in folder.iterdir()) < 30e6
    card = (ROOT / "model_cards" / "bundled-corrector.md").read_bytes()
    assert (folder / "README.md").read_bytes() == card


@pytest.mark.slow
def test_the_bundled_corrector_needs_no_torch():
    code = f"""
import sys, glyph_hf
print(glyph_hf.Corrector.from_pretrained().correct({WRONG!r}).text)
print(sorted({{"torch", "transformers", "numba", "huggingface_hub"}} & set(sys.modules)))
"""
    assert python("-c", code).stdout.split() == [RIGHT, "[]"]


@pytest.mark.slow
def test_real_errors_are_mended_and_confidence_means_what_it_says(corrector, upstream):
    law = TUNING_SPLITS["ecspell"].items()
    learners = TUNING_SPLITS["sighan2015"].items()[::4]
    passages = dict.fromkeys(row.passage for row in TUNING_SPLITS["cmrc2018"].items())
    # Confidence is for a mixture of faulty sentences and right text, as it was fitted.
    clean = [*(typo.right for typo in learners), *list(passages)[-40:]]
    typos = [*law, *learners, *(Typo(text, text) for text in clean)]
    results = corrector.correct([typo.wrong for typo in typos], threshold=0.2)
    edits = [
        (edit.confidence, typo.right[edit.start : edit.end] == edit.replacement)
        for typo, result in zip(typos, results, strict=True)
        for edit in result.edits
    ]
    for low, high in (0.2, 0.7), (0.7, 1):
        chances, right = zip(*(edit for edit in edits if low <= edit[0] < high), strict=True)
        assert abs(sum(chances) - sum(right)) < 0.15 * len(right)
    scores = score_corrections(corrector.correct, law)
    assert scores["score"] > 0.65
    assert scores["left_alone"] > 0.93  # some of these "right" sentences have errors too
