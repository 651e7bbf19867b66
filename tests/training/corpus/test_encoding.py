"""A corpus as a cached stream of word ids."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest

from glyph_hf import GlyphError
from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.io import sources, text_files
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training.corpus import building, cutting, encoding

LINES = ["醫生在醫院工作，護士也是。", "null", '學生說："老師好", NA']
TEXT = "\n".join(LINES) + "\n"
EXPECTED = [word for line in LINES for word in [*default_segmenter().words(line), "|"]]
CUT = Segmenter(text_rules("whitespace"))


def encode(*paths, segmenter=None, threads=1, min_count=1, **reading):
    return encoding.encode_corpus(
        FileReader(**reading).source(paths), segmenter or default_segmenter(), min_count, threads
    )


def spelled(corpus):
    return [corpus.words[i] if i >= 0 else "|" for i in corpus.ids]


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_words_keep_their_order_with_one_break_between_paragraphs(tmp_path):
    path = write(tmp_path / "a.txt", "\n" + TEXT.replace("\n", "\n\n"))
    assert spelled(encode(path)) == EXPECTED


def test_rows_without_text_are_counted_even_from_the_cache(tmp_path, caplog):
    rows = [{"text": None}, {"text": ""}, {"text": 5}, {"id": 1}, {"text": "醫生"}]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))
    assert encode(path).words == encode(path).words == ["醫生"]
    assert caplog.text.count("numeric text: 4") == 2


def test_uncut_text_gets_a_warning(tmp_path, caplog):
    encode(write(tmp_path / "a.txt", TEXT), segmenter=CUT)
    assert "segmenter='whitespace'" in caplog.text


def test_the_cache_follows_content_and_is_shared_safely(tmp_path, monkeypatch):
    path = write(tmp_path / "a.txt", "醫生")
    with ThreadPoolExecutor(3) as pool:
        assert [c.words for c in pool.map(encode, [path] * 3)] == [["醫生"]] * 3
    changed = encode(write(path, "護士"))
    monkeypatch.setattr(building, "cut_texts", lambda *_: pytest.fail("the text was cut again"))
    assert changed.words == encode(write(tmp_path / "b.txt", "護士")).words == ["護士"]
    (changed.folder / "ids.bin").write_bytes(b"\0" * 400)
    with pytest.raises(GlyphError, match="damaged"):
        encode(path)


def test_an_unwritable_cache_names_the_fix(tmp_path, monkeypatch):
    path = write(tmp_path / "a.txt", TEXT)
    monkeypatch.setenv("GLYPH_HF_CACHE", str(path / "cache"))
    with pytest.raises(GlyphError, match="GLYPH_HF_CACHE"):
        encode(path)


@pytest.mark.slow
def test_one_long_line_is_read_whole_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "_CHUNK", 1 << 13)
    monkeypatch.setattr(building, "IDS_AT_ONCE", 1 << 13)
    # The cutter's tables are the same for any text, so the first run makes them for both.
    monkeypatch.setattr(cutting, "CompiledSegmenter", cache(cutting.CompiledSegmenter))
    monkeypatch.setattr(sources, "text_blocks", partial(text_files.text_blocks, size=1 << 13))
    path = write(tmp_path / "a.txt", "醫生在醫院工作，" * 150_000)
    encode(write(tmp_path / "warm.txt", TEXT))
    tracemalloc.start()
    corpus = encode(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.counts.tolist() == [150_000] * 4
    assert np.count_nonzero(corpus.ids < 0) == 1
    assert peak < path.stat().st_size


@pytest.mark.slow
def test_workers_give_the_same_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "_CHUNK", 500)
    assert spelled(encode(write(tmp_path / "a.txt", TEXT * 200), threads=2)) == EXPECTED * 200
