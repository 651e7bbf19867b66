"""Counting which words occur near each other."""

import errno
from collections import Counter

import pytest

from glyph_hf import GlyphError
from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training.corpus import cooccurrence
from glyph_hf.training.corpus.encoding import encode_corpus


def encode(path, min_count=1):
    segmenter = Segmenter(text_rules("whitespace"))
    return encode_corpus(FileReader().source([path]), segmenter, min_count, threads=1)


@pytest.mark.parametrize("capacity", [64, 1 << 14])
def test_brute_force_count(corpus, tmp_path, monkeypatch, capacity):
    monkeypatch.setenv("GLYPH_HF_CACHE", str(tmp_path))
    path = tmp_path / "a.txt"
    path.write_text("\n".join(corpus.read_text("utf-8").splitlines()[:40]), "utf-8")
    encoded = encode(path, min_count=12)
    expected = Counter()
    for line in path.read_text(encoding="utf-8").splitlines():
        ids = [encoded.words.index(word) for word in line.split() if word in encoded.words]
        for i, word in enumerate(ids):
            for j, other in enumerate(ids):
                if 0 < abs(i - j) <= 3:
                    expected[word, other] += 1 / abs(i - j)
    entries = cooccurrence.cooccurrences(encoded, 3, capacity).tolist()
    assert len(entries) == len(expected)
    assert {(word, other): count for word, other, count in entries} == pytest.approx(expected)


def test_a_full_disk_while_counting_leaves_nothing(corpus, tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setenv("GLYPH_HF_CACHE", str(tmp_path))
    monkeypatch.setattr(cooccurrence, "_shuffled_entries", full)
    encoded = encode(corpus)
    with pytest.raises(GlyphError, match="No space left"):
        cooccurrence.cooccurrences(encoded, 3, 256)
    assert not [path for path in encoded.folder.iterdir() if path.is_dir()]
