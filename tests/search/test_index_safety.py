"""An index loses nothing to threads, other processes, killed runs or damaged files."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.search import segments, storage
from glyph_hf.support.writing import exclusive


@pytest.fixture
def saved(small, tmp_path):
    SearchIndex.from_texts(["醫生", "鯉魚"], small).save(tmp_path / "index")
    return tmp_path / "index"


@pytest.fixture
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_threads_see_whole_edits_and_lose_none(saved, switching_often, monkeypatch):
    monkeypatch.setattr(segments, "_SMALL", 200)
    index, done = SearchIndex.load(saved), threading.Event()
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
            assert (len(texts) % 2, texts["a"]) == (0, texts["b"])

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
    index, seen = SearchIndex.load(saved), []
    encode = segments.Encoders.segments

    def searched_meanwhile(encoders, entries):
        with ThreadPoolExecutor(1) as pool:
            seen.extend(pool.submit(index.search, "鋼鐵").result(60))
        return encode(encoders, entries)

    monkeypatch.setattr(segments.Encoders, "segments", searched_meanwhile)
    index.add(["鋼鐵"])
    assert (len(seen), len(index.search("鋼鐵"))) == (2, 3)


def test_a_writer_that_would_undo_anothers_work_is_refused(saved):
    first, second = SearchIndex.load(saved), SearchIndex.load(saved)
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


def test_processes_that_try_again_lose_nothing(saved):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, saved, name]) for name in "abc"]
    sizes = [2]
    while any(writer.poll() is None for writer in writers):
        sizes.append(len(SearchIndex.load(saved)))
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert (sizes, len(SearchIndex.load(saved))) == (sorted(sizes), 20)


def test_a_folder_that_is_replaced_while_it_is_read(saved, small, monkeypatch):
    mapped = storage.map_tensors

    def replaced_meanwhile(path):
        monkeypatch.setattr(storage, "map_tensors", mapped)
        tensors = mapped(path)
        SearchIndex.from_texts(["鋼鐵", "老師"], small).save(saved, overwrite=True)
        return tensors

    monkeypatch.setattr(storage, "map_tensors", replaced_meanwhile)
    assert SearchIndex.load(saved).search("鋼鐵")[0].text == "鋼鐵"


def test_what_a_killed_run_left_is_cleared(saved):
    (draft := saved.with_name(".index.glyph-hf-draft-1234")).joinpath("new").mkdir(parents=True)
    saved.rename(draft / "old")
    SearchIndex.load(saved).save(saved)
    assert [path.name for path in saved.parent.iterdir()] == ["index"]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "harm", [flip_a_bit, lambda p: p.write_bytes(p.read_bytes()[:40]), lambda p: p.unlink()]
)
@pytest.mark.parametrize(
    "name", ["index.json", "documents.json", "index.safetensors", "model/model.safetensors"]
)
def test_damage_is_named_with_its_file(saved, small, name, harm):
    harm(saved / name)
    with pytest.raises(GlyphError, match=f"index .* is damaged: .*{re.escape(name)}"):
        SearchIndex.load(saved)
    SearchIndex.from_texts(["鋼鐵"], small).save(saved, overwrite=True)
    assert len(SearchIndex.load(saved)) == 1
