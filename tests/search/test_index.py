"""`SearchIndex`: adding, removing and looking up documents, and the checks of its arguments."""

import copy
import pickle
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex, WordVectors
from glyph_hf.search import bm25, segments


def scores_by_id(index, query):
    return {hit.id: hit.score for hit in index.search(query, topn=99)}


def test_documents_are_listed_and_looked_up(small):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small, ["b", 1], [{"tags": ["a"]}, None])
    index.add(["鋼鐵"], ["a"])
    assert index.ids == ["b", 1, "a"]
    documents = index.get(["a", "unknown", "1", "b"])
    assert [(d.id, d.text, d.metadata) for d in documents] == [
        ("a", "鋼鐵", {}),
        (1, "鯉魚", {}),
        ("b", "醫生", {"tags": ["a"]}),
    ]
    documents[-1].metadata["tags"].clear()
    assert index.get("b")[0].metadata == {"tags": ["a"]}


def test_an_unknown_id_may_be_passed_over(small):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small)
    index.remove([0, "unknown"], missing_ok=True)
    assert index.ids == [1]
    assert [1] not in index


def test_the_model_is_the_one_that_it_was_given(saved, small):
    vectors = WordVectors(SearchIndex.load(saved).model)
    np.testing.assert_allclose(vectors.encode("醫生"), small.encode("醫生"))


def test_replacing_and_ids_that_look_alike(small):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small, [1, "02"], [{"old": True}, None])
    for ids in (["1"], [7, "7"]):
        with pytest.raises(GlyphError, match="used twice"):
            index.add(["鋼鐵"] * len(ids), ids)
    index.add(["鋼鐵", "老師"], ["1", 2], replace=True)
    hits = {hit.id: (hit.text, hit.metadata) for hit in index.search("醫生")}
    assert hits == {"1": ("鋼鐵", {}), "02": ("鯉魚", {}), 2: ("老師", {})}
    index.remove(1)
    assert len(index) == 2
    assert "1" not in index
    assert "2" in index


MISTAKES = [
    (lambda index: index.add(["藥", "蝦"], [1, 9]), "id 9 is used twice"),
    (lambda index: index.add(["藥"], [1, 2]), "1 texts and 2 `ids`"),
    (lambda index: index.add(["藥"], "a"), "`ids` takes a list"),
    (lambda index: index.add(["藥", 5]), "position 1"),
    (lambda index: index.add("藥"), "list of texts"),
    (lambda index: index.add(["藥"], metadata=[{}, {}]), "1 texts and 2 `metadata`"),
    (lambda index: index.add(["藥"], metadata=[{"a": object()}]), "`metadata` holds"),
    (lambda index: index.add(["藥"], metadata={"a": 1}), "`metadata` takes"),
    (lambda index: index.add(["藥"], replace=True), "needs `ids`"),
    (lambda index: index.remove([5, 6]), "id 6"),
    (lambda index: index.remove(None), "`ids` takes a list"),
    (lambda index: index.get([1.5]), "`ids` holds 1.5"),
    (lambda index: index.search("藥" * 100_001), "at most 100,000"),
    (lambda index: index.search(5), "`query`"),
    (lambda index: index.search("藥", topn=-1), "`topn`"),
    (lambda index: index.search("藥", topn="3"), "`topn`"),
    (lambda index: index.search("藥", threshold=50), "`threshold`"),
    (lambda index: index.search("藥", threshold="0.5"), "`threshold`"),
    (lambda index: index.count("kind"), "`where`"),
    (lambda index: index.spans(5, index.search("藥")[0]), "`query`"),
    (lambda index: index.spans("藥", "醫生"), "`hit`"),
    (lambda index: index.sync(), "follows no files"),
    (lambda index: index.duplicates(0.1), "`threshold`"),
    (lambda index: index.save(5), "`folder`"),
    (lambda index: index.load(None), "`folder`"),
    (lambda index: index.from_documents(".", encoding=5), "`encoding`"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[text for _, text in MISTAKES])
def test_a_mistake_is_named_and_changes_nothing(small, mistake, message):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small, np.array([5, 9]))
    with pytest.raises(GlyphError, match=message):
        mistake(index)
    assert [hit.id for hit in index.search("鯉魚")] == [9, 5]


def test_adding_a_document_copies_nothing_of_a_large_index(small, made_up):
    index = SearchIndex.from_texts(made_up(20_000), small)
    peaks = []
    for _ in range(5):
        tracemalloc.start()
        index.add(["醫生"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The median, since a Python list moves now and then. A copy of one would take 8 bytes an id.
    assert np.median(peaks) < len(index)


@pytest.mark.parametrize("copied", [copy.copy, lambda index: pickle.loads(pickle.dumps(index))])
def test_a_copy_is_an_index_of_its_own(small, copied):
    original = SearchIndex.from_texts(["醫生"], small)
    other = copied(original)
    other.add(["鯉魚"], ["other"])
    original.add(["鋼鐵"], ["original"])
    assert original.ids == [0, "original"]
    assert other.ids == [0, "other"]
    assert "other" not in original
    assert other.search("鯉魚")[0].id == "other"


@settings(max_examples=25)
@given(
    history=st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6)), max_size=5),
    many_segments=st.booleans(),
)
def test_any_history_finds_what_a_fresh_index_finds(
    small, made_up, tmp_path_factory, history, many_segments
):
    chance = random.Random(0)
    folder = tmp_path_factory.mktemp("index")
    with pytest.MonkeyPatch.context() as patch:
        if many_segments:
            patch.setattr(segments, "SMALL_SEGMENT", 50)
            patch.setattr(segments, "LARGEST_SEGMENT", 130)
            patch.setattr(bm25, "B", 0)  # so that the segments' mean lengths do not count
        index = SearchIndex.from_texts([], small)
        held = {}
        for turn, (add_count, remove_count) in enumerate(history):
            texts = [*made_up(add_count, seed=turn), ""]
            added = {f"{turn}-{number}": text for number, text in enumerate(texts)}
            index.add(added.values(), ids=added)
            held |= added
            index.search("醫生")
            removed = chance.sample(list(held), min(remove_count, len(held)))
            index.remove(removed)
            held = {id: text for id, text in held.items() if id not in removed}
        index.save(folder)
        loaded = SearchIndex.load(folder)
        fresh = SearchIndex.from_texts(held.values(), small, ids=held)
        expected = scores_by_id(fresh, "醫院鯉魚")
        assert scores_by_id(loaded, "醫院鯉魚") == pytest.approx(expected, abs=1e-5)
    assert len(loaded) == len(held)
    assert loaded.ids == list(held)
