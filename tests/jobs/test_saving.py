"""Whatever happens during a run, no model and no file of the user's is lost."""

import shutil
from pathlib import Path

import psutil
from helpers import (
    weights,
)

from glyph_hf import WordVectors
from glyph_hf.jobs import train as job
from glyph_hf.support import writing
from glyph_hf.support.writing import exclusive

TRAIN = "train --arch skipgram --dim 16 --epochs 1 --min-count 1 --subsample 0 --no-evaluation"


def test_a_diverged_run_replaces_nothing(refused, model, corpus, tmp_path):
    out = shutil.copytree(model, tmp_path / "out")
    command = [TRAIN, "--learning-rate 1e5 --overwrite --corpus", corpus, "--output-dir", out]
    assert "diverged" in refused(*command)
    assert weights(out) == weights(model)


def test_a_file_that_appears_meanwhile_loses_neither(refused, corpus, tmp_path, monkeypatch):
    run = job.run
    out = tmp_path / "out"

    def run_and_intrude(*arguments):
        out.mkdir()
        (out / "notes.txt").write_text("mine")
        return run(*arguments)

    monkeypatch.setattr(job, "run", run_and_intrude)
    kept = refused(TRAIN, "--corpus", corpus, "--output-dir", out).rpartition("kept in ")[2]
    assert "醫生" in WordVectors.from_pretrained(kept)
    assert (out / "notes.txt").read_text() == "mine"


def test_ctrl_c_between_the_renames_leaves_a_model(cli, model, corpus, tmp_path, monkeypatch):
    out = shutil.copytree(model, tmp_path / "out")
    rename = Path.rename

    def interrupted(path, target):
        moved = rename(path, target)
        if path == out:
            raise KeyboardInterrupt
        return moved

    monkeypatch.setattr(writing, "_exchange", lambda *folders: False)
    monkeypatch.setattr(Path, "rename", interrupted)
    assert cli(TRAIN, "--overwrite --corpus", corpus, "--output-dir", out)[0] == 130
    assert weights(out) == weights(model)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_model_continued_in_place_is_not_mapped(cli, model, corpus, tmp_path, monkeypatch):
    out = shutil.copytree(model, tmp_path / "out")
    rename = Path.rename
    mapped = []

    def watched(path, target):
        mapped.extend(m.path for m in psutil.Process().memory_maps() if str(out) in m.path)
        return rename(path, target)

    monkeypatch.setattr(writing, "_exchange", lambda *folders: False)
    monkeypatch.setattr(Path, "rename", watched)
    command = ["train --no-evaluation --overwrite --corpus", corpus, "--init-from", out]
    assert cli(*command, "--output-dir", out)[0] == 0
    assert not mapped


def test_a_second_run_on_one_output_is_refused(refused, corpus, tmp_path):
    with exclusive(tmp_path / "out"):
        assert "another run" in refused(TRAIN, "--corpus", corpus, "--output-dir", tmp_path / "out")
