"""Traditional and simplified spellings: one row for both, and answers as people write them."""

import json
from collections import defaultdict

import pytest
from helpers import ROOT, TOPICS, plant_corpus
from opencc import OpenCC

import glyph_hf
from glyph_hf import GlyphError, WordVectors
from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.hanzi.spellings import word_keys
from glyph_hf.vectors.loading import open_model

TO_SIMPLIFIED = OpenCC("tw2s").convert
TO_TRADITIONAL = OpenCC("s2tw").convert
# Where the bundled model's simplified form is not OpenCC's, by the reason.
NOT_AS_OPENCC = {
    "著 meaning a work, or eminent, stays 著": (
        "卓著 专著 土著 论著 原著 编著 译著 遗著 土著人 见微知著 拙著"
    ),
    "the mainland writes 份, 象 and 账 where Taiwan writes 分, 像 and 帳": (
        "身份 身份证 想象 想象力 难以想象 账号 账户 账目 账簿 转账 记账 结账 账单 入账 账面 账册"
        " 秋后算账 进账 对账 账务 账本 查账 帐房 报账 呆账 流水账 赊账 交账 记账员 假帐 成分股"
    ),
    "OpenCC keeps or chooses a rarer character": "征调 下颚 钟馗 魏征 钱钟书 钟繇",
    "Taiwan's 么 is the mainland's 幺": "幺并矢 幺麽小丑 幺点 对幺",
}


@pytest.fixture(scope="module")
def stored():
    return open_model(None)


@pytest.fixture(scope="module")
def forms(stored):
    """The bundled model's words in each script."""
    rows = range(len(stored.lexicon.vocabulary.words))
    return {script: [stored.spellings.written(row, script) for row in rows] for script in SCRIPTS}


def test_every_simplified_form_is_openccs_or_has_a_reason(forms):
    pairs = zip(forms["traditional"], forms["simplified"], strict=True)
    differing = {simplified for word, simplified in pairs if simplified != TO_SIMPLIFIED(word)}
    assert differing == set(" ".join(NOT_AS_OPENCC.values()).split())


def test_every_traditional_form_is_openccs_or_has_a_reason(bundled, stored, forms):
    """OpenCC can give only one traditional form of a simplified word, and people use several."""
    simplified = forms["simplified"]
    traditional = forms["traditional"]
    reasons = defaultdict(list)
    for row, (word, simple) in enumerate(zip(traditional, simplified, strict=True)):
        theirs = TO_TRADITIONAL(simple)
        if theirs == word:
            continue
        if "traditional" in stored.spellings.right_in(theirs, row):
            reasons["both are right, as 台灣 and 臺灣 are"].append(word)
        elif len(word) == 1 or theirs in bundled.key_to_index:
            reasons["two words share one simplified form, as 發 and 髮 do"].append(word)
        elif TO_SIMPLIFIED(theirs) == TO_SIMPLIFIED(word):
            reasons["OpenCC lacks the phrase and guesses, as with 餘秋雨 for 余秋雨"].append(word)
        else:
            reasons["none"].append(word)
    assert reasons.pop("none") == ["麼麼小醜"]  # its first 麼 is 么, which is taken for simplified
    assert sum(map(len, reasons.values())) < 0.015 * len(bundled)
    assert "余秋雨" in reasons["OpenCC lacks the phrase and guesses, as with 餘秋雨 for 余秋雨"]


@pytest.mark.slow
def test_every_word_is_found_as_we_and_opencc_write_it(bundled, forms):
    simplified = forms["simplified"]
    traditional = forms["traditional"]
    for word, simple in zip(traditional, simplified, strict=True):
        theirs = TO_SIMPLIFIED(word)
        assert theirs in bundled
        assert TO_TRADITIONAL(theirs) in bundled
        row = bundled.get_index(simple)
        assert simple in (simplified[row], traditional[row])


@pytest.mark.parametrize(
    ("query", "script", "answer"),
    [
        ("嘉庆", None, "乾隆"),
        ("醫生", None, "醫師"),
        ("医生", None, "医师"),
        ("以后", None, "之后"),  # no character shows its script, but the word does
        ("胃炎", None, "腸胃炎"),
        ("台南", None, "臺南市"),
        ("胃炎", "simplified", "肠胃炎"),
        ("医生", "Traditional", "醫師"),
    ],
)
def test_the_script_of_an_answer(bundled, cli, query, script, answer):
    assert answer in dict(bundled.most_similar(query, script=script))
    assert answer in cli("similar", query, f"--script {script}" if script else "")[1].split()


def test_every_query_takes_a_script(bundled, cli):
    assert "医师" in dict(bundled.similar_by_vector(bundled["醫生"], script="simplified"))
    assert "医师" in dict(bundled.similar_by_word("醫生", script="simplified"))
    assert bundled.suggest("醫生", topn=1, script="simplified") == [("医生", 1.0)]
    assert cli("suggest 糖尿并 高血厭 --top 1 --script simplified")[1].split()[1::3] == [
        "糖尿病",
        "高血压",
    ]
    assert "东京" in cli("analogy 法國 巴黎 日本 --script simplified")[1].split()
    with pytest.raises(GlyphError, match="`script`"):
        bundled.most_similar("醫生", script="pinyin")


@pytest.mark.parametrize(
    "pair",
    "頭發/頭髮 皇後/皇后 長徵/長征 關系/關係 麵子/面子 医療/醫療 干隆/乾隆 随著/随着".split(),
)
def test_a_wrong_conversion_is_a_typo(bundled, pair):
    wrong, right = pair.split("/")
    (first, score), *others = bundled.suggest(wrong)
    assert first == right
    assert 0.9 < score < 1
    assert wrong not in dict(others)


def test_spellings_that_people_use_are_right(bundled):
    for word in "了解 瞭解 仿佛 台灣 臺灣 裏面 爲什麼 身份證 身分证 公佈 長征 乾隆 坐标".split():
        assert bundled.suggest(word, topn=1) == [(word, 1.0)]
    assert bundled.get_index("了解") == bundled.key_to_index["瞭解"]
    assert bundled.suggest("随者")[0][0] == "随着"


def test_a_lone_character_finds_its_commonest_form(bundled):
    assert [bundled.index_to_key[bundled.get_index(c)] for c in "钟签发"] == list("鐘簽發")


def test_which_spellings_are_one_word():
    for group in ("治疗 治療", "身分證 身份證 身份证", "臺灣 台湾", "GOOGLE Google", "了解 瞭解"):
        assert len(set(word_keys(group.split()))) == 1, group
    assert len(set(word_keys(list("乾幹干鐘鍾")))) == 5


def test_mixed_scripts_train_one_row(train, tmp_path):
    topics = [[*TOPICS[0], "治療", "治疗", "医院", "乾隆", "隨著"], *TOPICS[1:]]
    corpus = plant_corpus(tmp_path / "a.txt", topics)
    folder = train(None, corpus=corpus)
    vectors = WordVectors.from_pretrained(folder)
    assert vectors.get_index("治疗") == vectors.key_to_index["治療"]
    assert {"医院", "乾隆", "随着"} <= set(dict(vectors.most_similar("治疗")))
    assert "醫院" in dict(vectors.most_similar("治療"))
    stored = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
    assert stored["written_forms"]["simplified"][vectors.get_index("隨著")] == "随着"
    apart = WordVectors.from_pretrained(train(None, corpus=corpus, separate_scripts=True))
    assert len(apart) == len(vectors) + 2


def test_a_simplified_model_answers_in_its_own_script(train, tmp_path):
    words = ["胃炎", "长征", "头发", "皇后", "医生", "隨著", "了解"]
    corpus = plant_corpus(tmp_path / "a.txt", [words])
    vectors = WordVectors.from_pretrained(train(None, corpus=corpus))
    assert set(dict(vectors.most_similar("胃炎"))) == {*words[1:5], "随着", "了解"}
    assert set(dict(vectors.most_similar("醫生"))) == set("胃炎 長征 頭髮 皇后 隨著 瞭解".split())


def test_a_model_that_stores_no_forms_converts_its_answers(model):
    old = WordVectors.from_pretrained(ROOT / "tests" / "fixtures" / "format-2" / "words")
    assert "医院" in dict(old.most_similar("医生", topn=99))
    plain = WordVectors.from_pretrained(model)
    assert "醫院" in dict(plain.most_similar("医生"))
    assert "医院" in dict(plain.most_similar("医生", script="simplified"))


@pytest.mark.slow
def test_an_export_lists_the_right_spellings(bundled, tmp_path):
    bundled.export(tmp_path / "v.bin", "word2vec-binary", max_words=6000)
    bundled.export(tmp_path / "static", "sentence-transformers", max_words=6000)
    words = set(WordVectors.from_pretrained(tmp_path / "v.bin"))
    assert {"隨著", "随着", "了解", "乾隆"} <= words
    assert not {"随著", "干隆"} & words
    assert {"乾隆", "了解"} <= set(WordVectors.from_pretrained(tmp_path / "static"))


@pytest.mark.slow
def test_continuing_on_the_other_script_keeps_the_rows(stored, tmp_path):
    texts = [TO_SIMPLIFIED("".join(topic) + "治療關係") for topic in TOPICS] * 20
    small = WordVectors(stored.pruned(20_000))
    more = glyph_hf.train(texts=texts, init_from=small, output_dir=tmp_path, no_evaluation=True)
    assert more.get_index("治疗") == more.get_index("治療")
    assert more.get_index("了解") == more.get_index("瞭解")
    assert not [word for word in set(more) - set(small) if word in small]


@pytest.mark.slow
def test_no_word_is_its_own_neighbour(bundled):
    for word in [*map(TO_SIMPLIFIED, bundled.index_to_key[200:300]), "关系"]:
        nearest = [other for other, _ in bundled.most_similar(word)]
        assert len({word, *nearest}) == 11, word
