"""`where`, against plain Python."""

import operator
import pickle
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex

ROWS = [{"n": n, "kind": kind} for n in (2, 9, 10, 30) for kind in "ab"] + [{"kind": "c"}]
COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
numbers = st.sampled_from([2, 9, 10, 11])
tests = st.one_of(
    st.builds(
        lambda name, n: {"n": {name: n}}, st.sampled_from([*COMPARISONS, "$eq", "$ne"]), numbers
    ),
    st.builds(
        lambda name, ns: {"n": {name: ns}}, st.sampled_from(["$in", "$nin"]), st.lists(numbers)
    ),
    st.builds(lambda there: {"n": {"$exists": there}}, st.booleans()),
    st.builds(lambda kind: {"kind": kind}, st.sampled_from("abc")),
)
conditions = st.recursive(
    tests,
    lambda inner: (
        st.builds(lambda one: {"$not": one}, inner)
        | st.dictionaries(st.sampled_from(["$and", "$or"]), st.lists(inner, min_size=1), min_size=1)
    ),
    max_leaves=6,
)


def meets(row, where):
    def clause(key, value):
        if key == "$not":
            return not meets(row, value)
        if key in ("$and", "$or"):
            return (all if key == "$and" else any)(meets(row, part) for part in value)
        if key == "kind":
            return row[key] == value
        ((name, operand),) = value.items()
        if name in COMPARISONS:
            return key in row and COMPARISONS[name](row[key], operand)
        if name == "$exists":
            return (key in row) == operand
        allowed = operand if isinstance(operand, list) else [operand]
        return (row.get(key) in allowed) == (name in ("$eq", "$in"))

    return all(clause(*item) for item in where.items())


@pytest.fixture(scope="module", params=[int, str], ids=["numbers", "cells"])
def index(small, request):
    rows = [{k: request.param(v) if k == "n" else v for k, v in row.items()} for row in ROWS]
    return SearchIndex.from_texts(["醫生"] * len(rows), small, metadata=rows)


@given(where=conditions)
def test_it_finds_what_python_finds(index, where):
    expected = [number for number, row in enumerate(ROWS) if meets(row, where)]
    assert sorted(hit.id for hit in index.search("醫生", 99, where)) == expected
    assert index.count(where) == len(expected)


def test_counting_with_no_condition_or_no_document(index, small):
    assert index.count() == len(ROWS)
    assert SearchIndex.from_texts([], small).count({"kind": "a"}) == 0
    with pytest.raises(GlyphError, match="'colour', which no document has"):
        index.count({"colour": "red"})


def test_where_filters_before_the_best_are_chosen(small, tmp_path):
    texts = ["醫生"] * 300 + ["鋼鐵", "鯉魚"]
    metadata = [{"agency": "甲局", "year": 2023}] * 300 + [
        {"agency": "乙局", "year": np.int64(2024), "tags": ("a", "b"), "on": date(2024, 1, 2)},
        None,
    ]
    SearchIndex.from_texts(texts, small, metadata=metadata).save(tmp_path / "index")
    index = SearchIndex.load(tmp_path / "index")
    for where in ({"agency": "乙局"}, {"year": "2024"}, {"tags": "b", "year": [2024.0, 1]}):
        (hit,) = index.search("醫生", where=where)
        assert (hit.id, hit.text, hit.metadata["on"]) == (300, "鋼鐵", "2024-01-02")
        assert pickle.loads(pickle.dumps(hit)).metadata == hit._replace(id=1).metadata
        hit.metadata["tags"].clear()
    assert index.search("醫生", where={"agency": "乙局", "year": 2023}) == []
    assert index.search("鯉魚")[0].metadata == {}
    with pytest.raises(GlyphError, match="'agent', which no document has; choose from agency"):
        index.search("醫生", where={"agent": "乙局"})


def test_dates_and_amounts_as_tables_write_them(small):
    cells = ["2024/1/5", "2024-01-10T08:00:00", "2024年10月1日", "1,200", "900", "N/A", None]
    index = SearchIndex.from_texts(["醫生"] * 7, small, metadata=[{"x": cell} for cell in cells])
    for test, expected in [
        ({"$gte": "2024-01-06", "$lt": "2024-09-01"}, [1]),
        ({"$gt": "2024-09-01"}, [2]),
        ({"$gt": 1000}, [3]),
        ({"$lt": "1000"}, [4]),
    ]:
        assert [hit.id for hit in index.search("醫生", where={"x": test})] == expected


@pytest.mark.parametrize(
    "where", [{"$xor": []}, {"$or": []}, {"$and": [3]}, {"n": {"$like": 1}}, {"n": {"$gt": [1]}}]
)
def test_what_it_cannot_do_is_refused_in_the_store_too(index, where):
    store = pytest.importorskip("glyph_hf.langchain").GlyphVectorStore(index=index)
    with pytest.raises(GlyphError, match="`where`"):
        store.similarity_search("醫生", filter=where)


def test_the_store_takes_a_key_that_no_document_has(index):
    store = pytest.importorskip("glyph_hf.langchain").GlyphVectorStore(index=index)
    where = {"$or": [{"colour": "red"}, {"kind": "c"}]}
    assert [found.id for found in store.similarity_search("醫生", filter=where)] == ["8"]
    assert len(store.similarity_search("醫生", 99, filter={"$not": {"colour": "red"}})) == len(ROWS)
    with pytest.raises(GlyphError, match="'colour', which no document has"):
        index.search("醫生", where=where)


def test_the_command_compares(index, cli, tmp_path):
    index.save(tmp_path / "index")
    conditions = "--where n>=9 --where n<30 --where kind!=a"
    output = cli("search 醫生", conditions, "--index", tmp_path / "index")[1]
    assert sorted(line.split("\t")[0] for line in output.splitlines()) == ["3", "5"]
