"""An index loses nothing to threads or to other processes."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.search import loading, segments
from glyph_hf.search.encoders import Encoders
from glyph_hf.support.writing import exclusive


@pytest.fixture
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.slow
def test_threads_see_whole_edits_and_lose_none(saved, switching_often, monkeypatch):
    monkeypatch.setattr(segments, "SMALL_SEGMENT", 200)
    index = SearchIndex.load(saved)
    done = threading.Event()
    index.add(["鋼鐵0"] * 2, ["a", "b"])

    def add():
        for _ in range(25):
            index.add(["老師", "學校"])

    def update():
        for turn in range(25):
            index.add([f"鋼鐵{turn}"] * 2, ["a", "b"], replace=True)

    def search():
        while not done.is_set():
            texts = {hit.id: hit.text for hit in index.search("老師", 999)}
            assert len(texts) % 2 == 0
            assert texts["a"] == texts["b"]

    def save():
        while not done.is_set():
            index.save(saved)
            assert len(SearchIndex.load(saved)) % 2 == 0

    with ThreadPoolExecutor(7) as pool:
        readers = [pool.submit(work) for work in (search, search, save)]
        writers = [pool.submit(work) for work in (add, add, add, update)]
        failures = [writer.exception() for writer in writers]
        done.set()
    assert failures + [reader.exception() for reader in readers] == [None] * 7
    index.save(saved)
    assert len(SearchIndex.load(saved).search("老師", 999)) == len(index) == 154


def test_a_search_does_not_wait_for_an_addition(saved, monkeypatch):
    index = SearchIndex.load(saved)
    seen = []
    encode = Encoders.segments

    def searched_meanwhile(encoders, documents):
        with ThreadPoolExecutor(1) as pool:
            seen.extend(pool.submit(index.search, "鋼鐵").result(60))
        return encode(encoders, documents)

    monkeypatch.setattr(Encoders, "segments", searched_meanwhile)
    index.add(["鋼鐵"])
    assert len(seen) == 2
    assert len(index.search("鋼鐵")) == 3


def test_a_writer_that_would_undo_anothers_work_is_refused(saved):
    first = SearchIndex.load(saved)
    second = SearchIndex.load(saved)
    first.add(["鋼鐵"], ["first"])
    second.add(["老師"], ["second"])
    with exclusive(saved), pytest.raises(GlyphError, match="another run is writing"):
        first.save(saved)
    with pytest.raises(GlyphError, match="cannot write"):
        first.save(saved / "index.json" / "inside")
    first.save(saved)
    with pytest.raises(GlyphError, match="another writer has changed"):
        second.save(saved / ".." / saved.name)
    assert "first" in SearchIndex.load(saved)
    second.save(saved, overwrite=True)
    assert "second" in SearchIndex.load(saved)


WRITER = """
import sys
from glyph_hf import GlyphError, SearchIndex
folder, name = sys.argv[1:]
for turn in range(6):
    while True:
        index = SearchIndex.load(folder)
        index.add(["鋼鐵"], [f"{name}{turn}"])
        try:
            index.save(folder)
            break
        except GlyphError as error:
            assert "another" in str(error), error
"""


@pytest.mark.slow
def test_processes_that_try_again_lose_nothing(saved):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, saved, name]) for name in "abc"]
    sizes = [2]
    while any(writer.poll() is None for writer in writers):
        sizes.append(len(SearchIndex.load(saved)))
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert sizes == sorted(sizes)
    assert len(SearchIndex.load(saved)) == 20


def test_a_folder_that_is_replaced_while_it_is_read(saved, small, monkeypatch):
    mapped = loading.map_tensors

    def replaced_meanwhile(path):
        monkeypatch.setattr(loading, "map_tensors", mapped)
        tensors = mapped(path)
        SearchIndex.from_texts(["鋼鐵", "老師"], small).save(saved, overwrite=True)
        return tensors

    monkeypatch.setattr(loading, "map_tensors", replaced_meanwhile)
    assert SearchIndex.load(saved).search("鋼鐵")[0].text == "鋼鐵"
