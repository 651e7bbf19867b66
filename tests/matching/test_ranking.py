"""Which entry a name matches, and with what score."""

import itertools
import random

import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import NameMatcher

FIRMS = [
    f"{name}股份有限公司"
    for name in ("中華電信", "中華航空", "台灣積體電路製造", "長榮海運", "統一企業", "統一超商")
]
OTHERS = [
    "國立臺灣大學",
    "臺北醫學大學",
    "臺北市大安區忠孝東路四段",
    "臺北市大安區忠孝東路三段",
    "臺中市西區大墩十一街",
    "臺中市西區大墩一街",
    "氨氯地平片 5 mg",
    "維生素C咀嚼片",
    "ASUS 華碩",
]
DRUGS = ["阿莫西林膠囊", "阿司匹林腸溶片", "布洛芬緩釋膠囊", "維生素 C 咀嚼片", "Panadol 普拿疼"]
NAMES = st.text("中華電信一十萬0.5 -aAxi'n\n😀\u0301\U000f0001İ", min_size=1, max_size=12)


@pytest.fixture(scope="module")
def matcher_of(bundled):
    return lambda entries: NameMatcher(entries, model=bundled)


@pytest.fixture(scope="module")
def matcher(matcher_of):
    return matcher_of(FIRMS + OTHERS)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("中華電信", FIRMS[0]),
        ("中华电信(股)公司", FIRMS[0]),
        ("中華電信股分有限公司", FIRMS[0]),
        ("zhonghua dianxin", FIRMS[0]),
        ("Zhōnghuá hángkōng", FIRMS[1]),
        ("华航", FIRMS[1]),
        ("台積電", FIRMS[2]),
        ("北医", "臺北醫學大學"),
        ("106台北市大安區忠孝東路4段3號5樓", OTHERS[2]),
        ("忠孝東路３段", OTHERS[3]),
        ("zhongxiao dong lu 4 duan", OTHERS[2]),
        ("台中市西區大墩11街1號", OTHERS[4]),
        ("台中市西區大墩1街11號", OTHERS[5]),
        ("氨氯地平5MG", OTHERS[6]),
        ("ＡＳＵＳ华硕电脑", OTHERS[8]),
    ],
)
def test_all_that_people_do_to_a_name(matcher, name, meant):
    best, second = matcher.candidates(name, topn=2)
    assert best.entry == meant
    assert second.score < 0.5 < best.score < 1


@pytest.mark.parametrize(
    "name",
    [
        "長榮航空",
        "長榮航空股份有限公司",
        "遠傳電信股份有限公司",
        "股份有限公司",
        "統一",
        "臺北市大安區忠孝東路二段",
        "台北市大安區忠孝東路2段4號",
        "臺北市大安區忠孝西路四段",
        "臺北市大安區忠孝東路",
        "氨氯地平片 50 mg",
        "氨氯地平片 2.5 mg",
        "氨氯地平片 5 g",
        "維生素D咀嚼片",
        "!?",
    ],
)
def test_an_absent_or_unclear_name_has_no_match(matcher, name):
    assert matcher.match(name) is None


@pytest.mark.parametrize(
    ("written", "row"),
    [
        ("阿莫西淋胶囊", 0),
        ("阿司匹林腸片", 1),
        ("布洛芬的緩釋膠囊", 2),
        ("維生素C嚼咀片", 3),
        ("panadl普拿疼", 4),
    ],
)
def test_a_name_with_a_typo(matcher_of, written, row):
    drugs = matcher_of(DRUGS)
    match = drugs.match(written)
    assert match.entry == DRUGS[row]
    assert match.score > 0.5
    assert drugs.match("今天下午去公園") is None


def test_the_kind_of_error_decides(matcher_of):
    words = matcher_of(["末端", "味端"])
    assert words.match("未端", threshold=0, errors="ocr").entry == "末端"
    assert words.match("未端", threshold=0, errors="typing").entry == "味端"


def test_the_context_decides(matcher_of):
    words = matcher_of(["公式", "攻勢"])
    assert words.candidates("宮事", context="這是數學的函數與定理")[0].entry == "公式"
    assert words.candidates("宮事", context="軍隊向敵人發動猛烈")[0].entry == "攻勢"


def test_two_spellings_of_an_entry_are_no_rivals(matcher_of):
    schools = matcher_of(["臺北醫學大學", "台北医学大学", *FIRMS])
    assert schools.candidates("台北医学大学", topn=2) == [
        ("台北医学大学", 1, {}),
        ("臺北醫學大學", 0.99, {}),
    ]
    assert schools.candidates("北醫")[1].score > 0.5


def test_what_is_shared_is_learned_from_the_list(matcher_of):
    chance = random.Random(0)
    names = sorted({"".join(chance.sample("鯉鯽鮭鱈鰻鯊鯨鱸鮪鯖鰱鱒", 3)) for _ in range(40)})
    ending = "咕嚕咕嚕嘩啦"
    all_have_it = matcher_of([name + ending for name in names])
    one_has_it = matcher_of([names[0] + ending, *names[1:]])

    assert all_have_it.candidates(ending)[0].score < 0.1
    assert one_has_it.candidates(ending)[0].score > 0.5
    match = all_have_it.match(names[0])
    assert match.entry == names[0] + ending
    assert match.score == pytest.approx(0.85, abs=0.15)


def test_a_long_list_of_addresses(matcher_of):
    chance = random.Random(0)
    roads = ["".join(chance.choices("中山民生光復建國仁愛信義和平忠孝", k=2)) for _ in range(200)]
    listed = [
        f"台北市{road}路{lane}巷{n}號" for road in roads for lane in range(10) for n in range(25)
    ]
    addresses = matcher_of(listed)
    for meant in chance.sample(listed, 20):
        assert addresses.candidates(meant[1:].replace("巷", "港"))[0].entry == meant


@pytest.mark.slow
@given(
    st.lists(NAMES.filter(str.strip), min_size=1, max_size=5, unique=True), NAMES.filter(str.strip)
)
def test_any_list_gives_falling_scores_and_finds_its_own_entries(matcher_of, listed, name):
    matcher = matcher_of(listed)
    matches = matcher.candidates(name, topn=9)
    scores = [match.score for match in matches]
    assert sorted(match.entry for match in matches) == sorted(listed)
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert (listed[0], 1, {}) in matcher.candidates(listed[0])


CASE_ROWS = [line.split("\t") for line in (CASES / "match.tsv").read_text("utf-8").splitlines()[1:]]


@pytest.mark.parametrize(("same", "name", "entry"), CASE_ROWS)
def test_the_reported_cases(matcher_of, same, name, entry):
    match = matcher_of([*FIRMS, *OTHERS, *DRUGS, entry]).match(name)
    assert (match and match.entry) == (entry if same == "yes" else None)


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("台灣銀行", "臺灣中小企業銀行股份有限公司"),
        ("晟太股份有限公司", "晟鈦股份有限公司"),
        ("非洛地平片", "非洛地平缓释片"),
        ("甲氨蝶呤片", "甲氨蝶呤注射液"),
        ("哌拉西林", "注射用哌拉西林钠他唑巴坦钠"),
        ("左氧氟沙星片", "氧氟沙星片"),
    ],
)
def test_a_name_of_its_own_is_no_short_form(matcher_of, name, entry):
    assert matcher_of([*FIRMS, *DRUGS, entry]).match(name) is None


def test_only_the_start_of_an_address_counts_against_districts(matcher_of):
    districts = ["浙江省杭州市濱江區", "廣東省廣州市天河區", "北京市朝陽區", "吉林省長春市朝陽區"]
    names = ["滨江区广州路天河区大厦1号", "长春朝阳区北京路8号", "朝阳区中山路8号"]
    found = [match and match.entry for match in matcher_of(districts).match(names)]
    assert found == [districts[0], districts[3], None]


def test_a_column_shows_how_many_of_its_names_are_listed(matcher_of):
    brands = list(map("".join, itertools.permutations("鯉鯽鮭鱈鰻", 3)))
    matcher = matcher_of([*FIRMS, *brands])
    strangers = list(map("".join, itertools.permutations("松柏楓槐榆", 3)))

    def score(others):
        return matcher.match(["北華航", *others], threshold=0)[0].score

    assert score(strangers) < score([]) < score(brands)
