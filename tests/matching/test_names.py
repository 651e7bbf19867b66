"""Matching names to a list."""

import io
import json
import random
import sys
from itertools import combinations, pairwise

import cn2an
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.hanzi.numerals import NUMBER, in_digits
from glyph_hf.matching.alignment import DROP_COST, SKIP_COST, best_alignments
from glyph_hf.matching.query import Query
from glyph_hf.spelling.entries import Entries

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
LISTED = FIRMS + OTHERS


@given(st.integers(0, 10**12 - 1) | st.integers(0, 999).map(lambda n: n * 10**4), st.booleans())
def test_numerals_are_read_as_cn2an_writes_them(number, financial):
    written = cn2an.an2cn(number, "up" if financial and number > 9 else "low")
    assert NUMBER.fullmatch(written)
    assert in_digits(written) == str(number)


@pytest.mark.parametrize(
    ("written", "digits"),
    [
        ("一萬五", "15000"),
        ("一百零五", "105"),
        ("1.5萬", "15000"),
        ("二〇二四", "2024"),
        ("廿五", "25"),
        ("007", "007"),
        ("三四十", None),
        ("萬一", None),
        ("千萬", None),
    ],
)
def test_other_ways_to_write_a_number(written, digits):
    assert in_digits(written) == digits


@given(
    st.text("中華電電信航空a", min_size=1, max_size=5),
    st.text("中华電信信行空b", min_size=1, max_size=6),
)
def test_the_alignment_is_the_cheapest_of_all(written, entry):
    entries = Entries([entry, "中華民國國軍醫院"], str)
    query, letters = (
        Query(written, entries, ERROR_MODELS["any"], 20),
        entries.letters(np.array([0])),
    )

    def cost(pairs):
        places = [-1, *pairs.values(), len(entry)]
        total = SKIP_COST * sum(b > a + 1 for a, b in pairwise(places))
        total += DROP_COST * (len(entry) - len(pairs))
        return total + sum(
            query.costs[u, letters[pairs[u], 0]] if u in pairs else query.extra_costs[u]
            for u in range(len(written))
        )

    least = min(
        cost(dict(zip(units, places, strict=True)))
        for size in range(min(len(written), len(entry)) + 1)
        for units in combinations(range(len(written)), size)
        for places in combinations(range(len(entry)), size)
    )
    found = best_alignments(entries, query, np.arange(2), 2, np.arange(0))
    total, _, partners = next(own for own in found if own[1] == 0)
    traced = cost({unit: at for unit, at in enumerate(partners) if at >= 0})
    assert total == pytest.approx(least, abs=1e-3) == traced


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
def test_all_that_people_do_to_a_name(bundled, name, meant):
    (best, score), (_, second) = bundled.suggest(name, words=LISTED, topn=2)
    assert best == meant
    assert second < 0.5 < score < 1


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
def test_an_absent_or_unclear_name_is_under_the_threshold(bundled, name):
    assert bundled.suggest(name, words=LISTED)[0][1] < 0.5


def test_two_spellings_of_an_entry_are_no_rivals(bundled):
    listed = ["臺北醫學大學", "台北医学大学", *FIRMS]
    assert bundled.suggest("台北医学大学", words=listed, topn=2) == [
        (listed[1], 1),
        (listed[0], 0.99),
    ]
    assert bundled.suggest("北醫", words=listed)[1][1] > 0.5


def test_what_is_shared_is_learned_from_the_list(bundled):
    chance, pool = random.Random(0), "鯉鯽鮭鱈鰻鯊鯨鱸鮪鯖鰱鱒"
    names = sorted({"".join(chance.sample(pool, 3)) for _ in range(40)})
    shared = [name + "咕嚕咕嚕嘩啦" for name in names]
    alone = [shared[0], *names[1:]]
    scores = [bundled.suggest("咕嚕咕嚕嘩啦", words=own)[0][1] for own in (shared, alone)]
    assert scores[0] < 0.1 < 0.5 < scores[1]
    assert bundled.suggest(names[0], words=shared)[0] == (shared[0], pytest.approx(0.85, abs=0.15))


NAMES = st.text("中華電信一十萬0.5 -aAxi'n\n😀\u0301\U000f0001İ", min_size=1, max_size=12).filter(
    str.strip
)


@given(st.lists(NAMES, min_size=1, max_size=5, unique=True), NAMES)
def test_any_list_gives_falling_scores_and_finds_its_own_entries(bundled, listed, name):
    found = bundled.suggest(name, words=listed, topn=9)
    scores = [score for _, score in found]
    assert sorted(dict(found)) == sorted(listed)
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert dict(bundled.suggest(listed[0], words=listed))[listed[0]] == 1


@pytest.fixture
def linked(cli, tmp_path, monkeypatch):
    rows = [f"{n},{firm},台北" for n, firm in enumerate(FIRMS)] + [f"9,{FIRMS[3]},高雄"]
    (tmp_path / "firms.csv").write_text("\n".join(["代號,公司名稱,城市", *rows]), "utf-8-sig")

    def run(names, options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(names.encode())))
        status, output, _ = cli("suggest --words", tmp_path / "firms.csv", options)
        assert status == 0
        return output.splitlines()

    return run


def test_linking_gives_a_row_for_every_row(linked):
    rows = [
        line.split("\t") for line in linked("华航\r\n\r\n今天天氣\r\n統一\r\n長榮海運", "--link")
    ]
    assert {len(row) for row in rows} == {7}
    assert [row[:2] for row in rows] == [
        ["华航", FIRMS[1]], ["", ""], ["今天天氣", ""], ["統一", ""], ["長榮海運", FIRMS[3]]
    ]  # fmt: skip
    assert rows[0][3:] == ["", "", "1", "台北"]
    assert rows[3][3] in FIRMS[4:]
    assert rows[4][1:3] == rows[4][3:5]  # it is listed twice, so the choice of row is in doubt


def test_json_has_a_line_for_every_line(linked):
    lines = map(json.loads, linked("長榮海運\n\n今天天氣\n", "--json --threshold 0.5"))
    found, blank, absent = (line["matches"] for line in lines)
    assert [match["metadata"] for match in found] == [
        {"代號": "3", "城市": "台北"},
        {"代號": "9", "城市": "高雄"},
    ]
    assert blank == absent == []


def test_plain_output_keeps_its_three_columns(linked, refused):
    assert linked("华航\n", "--top 1")[0].split("\t")[:-1] == ["华航", FIRMS[1]]
    assert "--words" in refused("suggest 华航 --link")
