"""Test files come from pinned commits, and are checked."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import glyph_hf
from glyph_hf.evaluation import downloads

WORDSIM = "ray1007/GWE/data/240_trad.txt"


def test_a_missing_or_changed_file_is_named(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("GLYPH_HF_DATA_DIR", str(tmp_path))
    with pytest.raises(glyph_hf.GlyphError, match=f"save https://.* as .*{WORDSIM}"):
        glyph_hf.load_dataset("wordsim240")
    (tmp_path / WORDSIM).parent.mkdir(parents=True)
    (tmp_path / WORDSIM).write_bytes((upstream / WORDSIM).read_bytes() + b"\n")
    with pytest.raises(glyph_hf.GlyphError, match="wrong checksum"):
        glyph_hf.load_dataset("wordsim240")


def test_a_download_comes_from_the_pinned_commit_once(upstream, tmp_path, monkeypatch):
    commit = downloads.PINNED["ray1007/GWE"]["commit"]
    shutil.copytree(upstream / "ray1007/GWE", tmp_path / "ray1007/GWE" / commit)
    monkeypatch.delenv("GLYPH_HF_DATA_DIR")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("GLYPH_HF_CACHE", str(tmp_path / "cache"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        assert downloads.fetch(WORDSIM).read_bytes() == (upstream / WORDSIM).read_bytes()
        server.shutdown()
    assert len(glyph_hf.load_dataset("wordsim240", split="test")) == 240
    with pytest.raises(glyph_hf.GlyphError, match="could not be downloaded"):
        glyph_hf.load_dataset("simlex999")
