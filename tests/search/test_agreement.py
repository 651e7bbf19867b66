"""Of two passages that differ in a negation or a direction, the one that agrees comes first."""

import pytest

from glyph_hf import SearchIndex


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("query", "agreeing", "opposite"),
    [
        ("不含糖的飲料", "无糖饮料清单", "含糖饮料清单"),
        ("不需要预约的门诊", "免预约门诊", "需要预约的门诊"),
        ("未付款的订单", "订单没有付款时的处理", "订单已经付款时的处理"),
        ("可以退款的商品", "可以退款的商品有这些", "不可以退款的商品有这些"),
        ("是不是可以退款的商品", "可以退款的商品有这些", "不可以退款的商品有这些"),
        ("從台北去高雄", "台北到高雄的车次", "高雄到台北的车次"),
        ("美元换人民币", "美元兑人民币的汇率", "人民币兑美元的汇率"),
        ("pdf转word", "把 PDF 转换成 Word", "把 Word 转换成 PDF"),
    ],
)
def test_the_one_that_agrees_comes_first(bundled, query, agreeing, opposite, is_reversed):
    texts = [opposite, agreeing] if is_reversed else [agreeing, opposite]
    index = SearchIndex.from_texts([*texts, "今天的天气"], bundled)
    first, second, _ = index.search(query)
    assert [first.text, second.text] == [agreeing, opposite]
    assert first.score >= second.score
    assert index.search(query, topn=1) == [first]


def test_a_denial_that_answers_keeps_its_place(bundled):
    texts = ["特价商品不得退款。", "退款会在三天内回到原来的账户，请留意银行的通知。"]
    index = SearchIndex.from_texts(texts, bundled)
    assert index.search("特价商品可以退款吗")[0].text == texts[0]
