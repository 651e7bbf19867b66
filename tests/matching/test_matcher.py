"""What `NameMatcher` takes, and what it gives."""

import pickle

import numpy as np
import pandas as pd
import pytest

from glyph_hf import GlyphError, Match, NameMatcher

TELECOM = "中華電信股份有限公司"
AIRLINE = "中華航空股份有限公司"
FOUNDRY = "台灣積體電路製造股份有限公司"
FIRMS = [TELECOM, AIRLINE, FOUNDRY]
TABLE = f"""\
代號,公司名稱,城市
2412,{TELECOM},台北
2610,{AIRLINE},桃園
2610,{AIRLINE},桃園
2330,{FOUNDRY},新竹
2330,{FOUNDRY},台南
"""


@pytest.fixture(scope="module")
def firms():
    return NameMatcher(FIRMS)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "firms.csv"
    path.write_text(TABLE, "utf-8")
    return path


def test_a_name_gives_a_match_or_none(firms):
    match = firms.match("台积电")
    assert isinstance(match, Match)
    assert match.entry == FOUNDRY
    assert 0.5 < match.score < 1
    assert match.metadata == {}
    assert firms.match("長榮海運") is None
    assert firms.columns == []


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series])
def test_any_iterable_serves_as_entries_and_as_names(bundled, firms, container):
    matcher = NameMatcher(container(FIRMS), model=bundled)
    matches = matcher.match(container(["华航", "長榮海運", TELECOM]))
    assert matches == [firms.match("华航"), None, Match(TELECOM, 1, {})]


def test_a_list_of_any_length_gives_a_list(firms):
    assert firms.match([]) == []
    assert firms.match([TELECOM]) == [Match(TELECOM, 1, {})]


def test_the_threshold_is_the_least_score_of_a_match(firms):
    (nearest,) = firms.candidates("長榮航空", topn=1)
    assert firms.match("長榮航空", threshold=nearest.score) == nearest
    assert firms.match("長榮航空", threshold=nearest.score + 1e-6) is None


def test_candidates_come_whatever_their_score(firms):
    candidates = firms.candidates("今天天氣")
    assert sorted(match.entry for match in candidates) == sorted(FIRMS)
    assert all(match.score < 0.5 for match in candidates)
    assert len(firms.candidates("今天天氣", topn=2)) == 2
    assert firms.candidates("今天天氣", topn=0) == []


def test_a_blank_or_null_name_has_no_match(firms):
    assert firms.match(" \u3000") is None
    assert firms.candidates("") == []
    assert firms.match(["", None, float("nan"), pd.NA], threshold=0) == [None] * 4


def test_blank_null_and_repeated_entries_are_left_out(bundled):
    matcher = NameMatcher([None, TELECOM, " ", float("nan"), TELECOM, pd.NA], model=bundled)
    assert [match.entry for match in matcher.candidates("中華")] == [TELECOM]


@pytest.mark.parametrize("encoding", ["utf-8", "cp950"])
def test_a_file_has_an_entry_on_each_line(bundled, firms, tmp_path, encoding):
    path = tmp_path / "firms.txt"
    path.write_text("\n".join(FIRMS), encoding)
    matcher = NameMatcher(str(path), encoding=encoding, model=bundled)
    assert matcher.candidates("台积电") == firms.candidates("台积电")


def test_a_tables_other_columns_are_the_metadata(bundled, table):
    matcher = NameMatcher(table, model=bundled)
    assert matcher.columns == ["代號", "城市"]
    match = matcher.match("中华电信")
    assert match.metadata == {"代號": "2412", "城市": "台北"}
    match.metadata.clear()  # it is the caller's own
    assert matcher.match("中华电信").metadata == {"代號": "2412", "城市": "台北"}


def test_an_entry_gives_a_candidate_for_each_of_its_different_rows(bundled, table):
    matcher = NameMatcher(table, model=bundled)
    cities = [match.metadata["城市"] for match in matcher.candidates("台积电", topn=9)]
    assert cities[:2] == ["新竹", "台南"]
    assert sorted(cities[2:]) == ["台北", "桃園"]
    assert len(matcher.candidates("台积电", topn=1)) == 1


@pytest.mark.parametrize("column", ["城市", 3])
def test_a_column_is_chosen_by_its_name_or_number(bundled, table, column):
    match = NameMatcher(table, column=column, model=bundled).match("臺南")
    assert match.entry == "台南"
    assert match.metadata == {"代號": "2330", "公司名稱": FOUNDRY}


def test_a_pickle_needs_no_file_and_does_not_change_with_use(bundled, table):
    matcher = NameMatcher(table, model=bundled)
    unused = pickle.dumps(matcher)
    candidates = matcher.candidates("台积电", context="醫生在醫院")
    assert pickle.dumps(matcher) == unused
    table.unlink()
    assert pickle.loads(unused).candidates("台积电", context="醫生在醫院") == candidates


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("entries", []),
        ("entries", [" ", None]),
        ("entries", None),
        ("entries", 7),
        ("entries", b"bytes"),
        ("entries", [TELECOM, 7]),
        ("entries", [[TELECOM]]),
        ("entries", {TELECOM: 2412}),
        ("entries", pd.DataFrame({"name": FIRMS})),
        ("column", "name"),
        ("encoding", 8),
    ],
)
def test_a_bad_argument_of_the_matcher_is_named(name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        NameMatcher(**{"entries": FIRMS, name: value})


def test_a_missing_file_or_column_is_named(table):
    with pytest.raises(GlyphError, match=r"absent\.txt"):
        NameMatcher(table.with_name("absent.txt"))
    with pytest.raises(GlyphError, match="地址"):
        NameMatcher(table, column="地址")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("names", None),
        ("names", 7),
        ("names", ["华航", 7]),
        ("names", [["华航"]]),
        pytest.param("names", "醫" * 1001, id="too long"),
        ("threshold", "0.5"),
        ("threshold", 50),
        ("errors", "voice"),
    ],
)
def test_a_bad_argument_of_match_is_named(firms, name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        firms.match(**{"names": "华航", name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("name", None),
        ("name", ["华航"]),
        pytest.param("name", "醫" * 1001, id="too long"),
        ("topn", -1),
        ("topn", 1.5),
        ("context", 0),
        ("errors", None),
    ],
)
def test_a_bad_argument_of_candidates_is_named(firms, name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        firms.candidates(**{"name": "华航", name: value})
