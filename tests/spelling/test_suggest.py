"""Reading through typos."""

import json
import random
from functools import cache

import numpy as np
import pytest
from helpers import python
from hypothesis import given
from hypothesis import strategies as st

import glyph_hf
from glyph_hf import GlyphError
from glyph_hf.hanzi.confusions import ERROR_MODELS, shapes
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.readings import BLURRED, OTHER_TONE, SAME, UNLIKE, readings
from glyph_hf.spelling.edit_distance import GAP_COST, SWAP_COST, closest
from glyph_hf.spelling.entries import Entries

DRUGS = ["阿莫西林膠囊", "阿司匹林腸溶片", "布洛芬緩釋膠囊", "維生素 C 咀嚼片", "Panadol 普拿疼"]
strings = st.text("未末味醫生a", min_size=1, max_size=6)


def test_shape_comes_from_the_pictures():
    for alike, unlike in ("未末", "未魚"), ("己已", "己鐵"), ("鱧鱺", "鱧一"):
        assert np.dot(*shapes(alike)) > 0.5 > np.dot(*shapes(unlike))
    assert shapes(FontChain().han_characters[::20]).any(1).all()


def test_readings_of_both_shores_and_of_characters_with_several():
    distances = readings().distances("生", readings().table("聲勝森魚a")).tolist()
    assert distances == [SAME, OTHER_TONE, BLURRED, UNLIKE, UNLIKE]
    assert readings().distances("行", readings().table("形航")).max() <= OTHER_TONE
    assert readings().distances("堤", readings().table("低提")).max() <= OTHER_TONE


@given(strings, st.lists(strings, min_size=1, max_size=6))
def test_edit_costs_equal_the_recursion(written, listed):
    entries, errors = Entries(listed, str), ERROR_MODELS["any"]
    table = entries.alphabet.costs(written, errors)

    def replace(i, meant):
        return 0 if written[i] == meant else table[i, entries.alphabet.characters.index(meant)]

    @cache
    def cost(i, entry):
        if not (i and entry):
            return GAP_COST * (i + len(entry))
        ways = [cost(i - 1, entry) + GAP_COST, cost(i, entry[:-1]) + GAP_COST]
        ways.append(cost(i - 1, entry[:-1]) + replace(i - 1, entry[-1]))
        if i > 1 and len(entry) > 1:
            crossed = replace(i - 1, entry[-2]) + replace(i - 2, entry[-1])
            ways.append(cost(i - 2, entry[:-2]) + SWAP_COST + crossed)
        return min(ways)

    rows, costs = closest(entries, np.zeros(len(listed), np.float32), written, errors, 5)
    assert {n for n, entry in enumerate(listed) if len(entry) == len(written)} <= set(rows)
    np.testing.assert_allclose(costs, [cost(len(written), listed[r]) for r in rows], atol=1e-3)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("高血厭", "高血壓"),
        ("身分正", "身分證"),
        ("糖尿并", "糖尿病"),
        ("医远", "医院"),
        ("末來", "未來"),
    ],
)
def test_a_typo_is_read_in_the_script_it_was_written_in(bundled, written, meant):
    found = bundled.suggest(written)
    assert found[0][0] == meant
    assert 1 > found[0][1] >= found[-1][1] > 0
    assert len(dict(found)) == 5


def test_a_correct_word_is_its_own_first_suggestion(bundled):
    for word in [*bundled.index_to_key[::1500], "医生"]:
        assert bundled.suggest(word, "鯉魚在池塘", topn=1) == [(word, 1.0)]


def test_the_kind_of_error_and_the_context_decide(bundled):
    listed = ["末端", "味端"]
    assert bundled.suggest("未端", errors="ocr", words=listed)[0][0] == "末端"
    assert bundled.suggest("未端", errors="typing", words=listed)[0][0] == "味端"
    for context, meant in ("這是數學的函數與定理", "公式"), ("軍隊向敵人發動猛烈", "攻勢"):
        assert bundled.suggest("宮事", context, words=["公式", "攻勢"])[0][0] == meant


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
def test_a_users_own_list(bundled, written, row):
    best, score = bundled.suggest(written, words=DRUGS)[0]
    assert best == DRUGS[row]
    assert score > 0.5 > bundled.suggest("今天下午去公園", words=DRUGS)[0][1]


def test_a_long_list_of_addresses(bundled):
    chance = random.Random(0)
    roads = ["".join(chance.choices("中山民生光復建國仁愛信義和平忠孝", k=2)) for _ in range(200)]
    listed = [
        f"台北市{road}路{lane}巷{n}號" for road in roads for lane in range(10) for n in range(25)
    ]
    for meant in chance.sample(listed, 20):
        assert bundled.suggest(meant[1:].replace("巷", "港"), words=listed)[0][0] == meant
    listed.append("新的地址")  # a list that has changed is indexed again
    assert bundled.suggest("新的地止", words=listed)[0][0] == "新的地址"


def test_bad_arguments(bundled):
    for arguments in ({"word": " "}, {"word": "醫" * 1001}, {"errors": "voice"}, {"words": []}):
        with pytest.raises(GlyphError, match=f"`{next(iter(arguments))}`"):
            bundled.suggest(**{"word": "醫聲"} | arguments)


def test_the_command_needs_numpy_alone(tmp_path):
    (tmp_path / "drugs.csv").write_text(
        "id,名稱\n" + "\n".join(f"7,{d}" for d in DRUGS), "utf-8-sig"
    )
    code = f"""
import sys
from glyph_hf.cli import main
main(["suggest", "糖尿并", "--context", "醫生說他有", "--topn", "1"])
main(["suggest", "--threshold", "0.5", "--words", {str(tmp_path / "drugs.csv")!r}])
assert not {{"torch", "scipy", "numba", "PIL", "fontTools"}} & set(sys.modules)
"""
    lines = python("-c", code, input="阿莫西淋胶囊\r\n\n今天下午去公園").stdout.splitlines()
    assert [line.split("\t")[:-1] for line in lines] == [["糖尿病"], ["阿莫西淋胶囊", DRUGS[0]]]


def test_evaluate_takes_a_users_own_pairs(cli, tmp_path):
    (tmp_path / "t.txt").write_text(
        "糖尿并\t糖尿病\n他有高血厭。\t他有高血壓。\n鱧鉻\t醫生\n", "utf-8"
    )
    result = json.loads(cli("evaluate --json --typos", tmp_path / "t.txt")[1])["typos"]
    assert (result["score"], result["used"]) == (pytest.approx(2 / 3), 3)


def test_real_errors(bundled, upstream):
    assert glyph_hf.evaluate(bundled, "faspell_ocr", errors="ocr")["faspell_ocr"]["score"] > 0.55
