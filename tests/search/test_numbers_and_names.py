"""Numbers in either form, the parts of names, and the structure of rules and tables."""

import random

import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import SearchIndex
from glyph_hf.search.folding import numbers_in_digits
from glyph_hf.search.name_parts import each_with_parts, with_parts

ROWS = (CASES / "search.tsv").read_text(encoding="utf-8").splitlines()[1:]
MORE_CASES = [
    ("第四十八條", "第48条　用人单位违法解除合同的，应当支付赔偿金。"),
    ("兩年的試用期", "试用期2年"),
    ("15000元", "月薪1.5万元"),
    ("+86 13900001234", "客户丁 电话 139 0000 1234 待回访"),
    ("retry count", "参数 max_retry_count 控制次数"),
    ("connect_timeout", "设置 connectTimeout 即可"),
    ("👍", "做得好 👍🏽"),
    ("tengxunvip", "腾讯VIP的价格"),
    ("sanshiliuji", "三十六计走为上"),
    ("shuang shi yi", "双十一的优惠"),
    ("wuqian mi", "五千米的纪录"),
    ("shiwu", "食物的保存"),
]
OTHERS = ["试用期3年", "月薪1.8万元", "做得差 👎", "每月15日发薪", "第四条　本法的适用范围。"]
ALL_CASES = [tuple(row.split("\t")) for row in ROWS] + MORE_CASES


def in_numerals(number):
    """For 1 to 9,999, as a law writes it."""
    written = ""
    for digit, unit in zip(f"{number:04}", ["千", "百", "十", ""], strict=True):
        if digit != "0":
            written += "零一二三四五六七八九"[int(digit)] + unit
        elif written and not written.endswith("零"):
            written += "零"
    return written.rstrip("零").removeprefix("一" if 10 <= number < 20 else "")


@pytest.fixture(scope="module")
def cases(bundled):
    documents = list(dict.fromkeys(document for _, document in ALL_CASES))
    return SearchIndex.from_texts(OTHERS + documents, bundled)


@pytest.mark.parametrize(("query", "document"), ALL_CASES)
def test_each_case_comes_first_with_something_to_highlight(cases, query, document):
    hit = cases.search(query)[0]
    assert hit.text == document
    assert cases.spans(query, hit)


@given(st.integers(11, 9999))
def test_numerals_become_their_number(number):
    assert numbers_in_digits(f"第{in_numerals(number)}条") == f"第{number}条"


@pytest.mark.parametrize("text", ["一一回复", "三四个", "两岸", "万一", "千万", "三国", "3.5倍"])
def test_words_of_numerals_stay(text):
    assert numbers_in_digits(text) == text


@pytest.mark.parametrize("text", ["2023-05-17", "1937-1945", "3.14159265", "hello", "123456"])
def test_dates_and_plain_words_have_no_parts(text):
    assert with_parts(text) == text


@given(st.lists(st.lists(st.sampled_from([*"1２aB_ -()甲", "4711", ") "])).map("".join)))
def test_many_texts_get_the_parts_that_each_gets_alone(texts):
    assert list(each_with_parts(texts)) == list(map(with_parts, texts))


def test_an_article_is_found_among_those_that_cite_it(bundled, tmp_path):
    numbers = range(1, 121)
    for name in ("公司法", "票据法"):
        articles = [
            f"第{in_numerals(number)}条　依照本法第{in_numerals(121 - number)}条第二款的规定办理。"
            for number in numbers
        ]
        text = "\n\n".join([f"# 中华人民共和国{name}", *articles])
        (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
    index = SearchIndex.from_documents(tmp_path, bundled)
    for number in numbers[::7]:
        in_digits = f"票据法第{number}条"
        for query in (in_digits, f"{in_digits}第2款", f"票據法第{in_numerals(number)}條"):
            place = index.search(query)[0].metadata
            assert place["heading"] == f"中华人民共和国票据法 > 第{in_numerals(number)}条"


def test_a_clause_is_found_where_clauses_are_numbered(bundled, tmp_path):
    clauses = ["第一款 甲方按月付款。", "第二款 逾期加計利息。", "第三款 乙方開立發票。"]
    text = "\n\n".join(["第一條 總則", *clauses, "第二條 付款", *clauses])
    (tmp_path / "合約.txt").write_text(text, encoding="utf-8")
    hit = SearchIndex.from_documents(tmp_path, bundled).search("第2條第3款")[0]
    assert hit.metadata["heading"] == "第二條 付款 > 第三款"


def test_a_long_passage_with_the_very_code_is_read_among_many_on_its_subject(bundled):
    others = [f"證券交易的規定之{number}" for number in range(200)]
    long_one = "證券 4711。" + "今天的天氣很好，我們去公園散步。" * 20
    assert SearchIndex.from_texts([*others, long_one], bundled).search("證券4711")[0].id == 200


def test_a_row_comes_with_the_names_of_its_columns(bundled, tmp_path):
    chance = random.Random(0)
    rows = [f"| K{number + 100} | {chance.randrange(900)} 元 | 三年 |" for number in range(120)]
    table = "\n".join(["| 型号 | 单价 | 保修期 |", "|---|---|---|", *rows])
    (tmp_path / "prices.md").write_text(table, encoding="utf-8")
    index = SearchIndex.from_documents(tmp_path, bundled)
    assert len(index) > 1
    for model in ("K100", "K160", "K219"):
        passage = index.search(f"{model}的保修期")[0].passage
        assert model in passage
        assert "保修期" in passage


def test_tags_and_aliases_find_their_file(bundled, tmp_path):
    (tmp_path / "a.md").write_text("# 出差\n\n先填申请单。", encoding="utf-8")
    tagged = "---\ntags: [差旅]\naliases: [Reimbursement]\n---\n\n月底前交发票。"
    (tmp_path / "b.md").write_text(tagged, encoding="utf-8")
    index = SearchIndex.from_documents(tmp_path, bundled)
    for query in ("差旅", "reimbursement"):
        assert index.search(query)[0].metadata["source"].endswith("b.md")


def test_a_part_of_a_name_is_not_read_as_pinyin(bundled):
    index = SearchIndex.from_texts(["四则运算", "pool 的大小"], bundled)
    assert [hit.id for hit in index.search("size", threshold=0.5)] == [0]
    assert index.search("pool_size")[0].id == 1
    assert index.search("pool_size")[1].score < 0.2
