"""A stopped run keeps its word ids, its rules and its defaults, whatever a later release does."""

import errno
import os
import shutil
import stat
from dataclasses import replace

import pytest
from helpers import FIXTURES, weights
from stopping import stopping_at

from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.jobs import train as train_job
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training import options as training_options

RAW = FIXTURES / "raw.txt"  # in both scripts, with new words
KEPT = ".out.checkpoint.glyph-hf-corpus"
QUICK = "train --arch cbow --dim 4 --subsample 0 --no-evaluation --threads 1"


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """A cache of the test's own, so that it can be deleted."""
    folder = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setattr("glyph_hf.training.corpus.encoding.cache_dir", lambda kind: folder / kind)
    return folder


@pytest.fixture
def stop(cli, tmp_path):
    def stopped(*command):
        with stopping_at(2):
            status, _, errors = cli(*command, "--output-dir", tmp_path / "out")
        assert status == 130, errors
        return errors

    return stopped


@pytest.fixture
def resume(cli, tmp_path):
    def resumed(*command):
        status, _, errors = cli(*command, "--resume --output-dir", tmp_path / "out")
        assert (status, "resuming at" in errors) == (0, True), errors
        return errors

    return resumed


@pytest.fixture
def command(corpus):
    return [QUICK, "--segmenter whitespace --corpus", corpus]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def cut_into_characters(monkeypatch):
    """Stands for a later release, which cuts text in another way."""
    monkeypatch.setattr(CompiledSegmenter, "frees_the_interpreter", False)
    monkeypatch.setattr(Segmenter, "tokens", lambda _, text: list(text))


def assert_same_model(first, second):
    for name in ("model.safetensors", "vocab.json", "text.json"):
        assert (first / name).read_bytes() == (second / name).read_bytes(), name


@pytest.mark.parametrize(
    "job",
    [
        "train",
        pytest.param("continue", marks=pytest.mark.slow),
        pytest.param("adapt", marks=pytest.mark.slow),
    ],
)
def test_a_run_goes_on_though_cutting_has_changed(
    job, cli, stop, resume, refused, cache, font, train, tmp_path, monkeypatch
):
    small = "train --subsample 0 --no-evaluation --epochs 2"
    if job == "train":
        command = [small, "--dim 4 --font", font, "--user-dict", FIXTURES / "terms.txt"]
    else:
        earlier = train(None, segmenter="rjieba")
        command = [small, "--init-from", earlier]
    if job == "adapt":
        pairs = tmp_path / "pairs.tsv"
        pairs.write_text("醫生開藥\t電腦和銀行\n池塘的蝦\t飛機的歷史\n", encoding="utf-8")
        command = ["adapt --epochs 6 --model", earlier, "--pairs", pairs]
    command += ["--threads 1 --corpus", RAW]
    assert cli(*command, "--output-dir", tmp_path / "whole")[0] == 0
    stop(*command)
    shutil.copy(tmp_path / "out.checkpoint", tmp_path / "alone.checkpoint")

    shutil.rmtree(cache)
    cut_into_characters(monkeypatch)
    text_rules = train_job.text_rules
    monkeypatch.setattr(
        train_job, "text_rules", lambda *given: replace(text_rules(*given), variants=["", ""])
    )
    assert "resuming at" in stop(*command, "--resume")
    resume(*command)
    assert_same_model(tmp_path / "out", tmp_path / "whole")
    assert not cache.exists()
    # The change is real: without its word ids, the same checkpoint cannot go on.
    assert "differs" in refused(*command, "--resume --output-dir", tmp_path / "alone")


def test_a_run_goes_on_though_a_default_has_changed(
    cli, stop, resume, command, tmp_path, monkeypatch
):
    cli(*command, "--output-dir", tmp_path / "whole")
    stop(*command)
    monkeypatch.setitem(training_options._DEFAULTS, "window", 2)
    stop(*command, "--resume")
    resume(*command)
    assert weights(tmp_path / "out") == weights(tmp_path / "whole")


def test_an_option_that_is_dropped_is_refused(stop, refused, command, tmp_path):
    stop(*command, "--window 3")
    message = refused(*command, "--resume --output-dir", tmp_path / "out")
    assert "--window was 3 and is now 5" in message


@pytest.mark.parametrize("changed", ["text.txt", "terms.txt"])
def test_another_text_or_dictionary_is_refused(changed, stop, refused, tmp_path):
    for name, content in (("text.txt", "醫生在醫院開藥\n" * 50), ("terms.txt", "醫院\n")):
        (tmp_path / name).write_text(content, encoding="utf-8")
    command = [QUICK, "--corpus", tmp_path / "text.txt", "--user-dict", tmp_path / "terms.txt"]
    stop(*command)
    with (tmp_path / changed).open("a", encoding="utf-8") as file:
        file.write("醫生在醫院\n")
    assert "the corpus differs" in refused(*command, "--resume --output-dir", tmp_path / "out")


@pytest.mark.parametrize("lost", ["the folder", "kept.json", "ids.bin"])
def test_without_its_word_ids_a_run_reads_its_text_again(
    lost, cli, stop, resume, cache, command, tmp_path
):
    cli(*command, "--output-dir", tmp_path / "whole")
    stop(*command)
    shutil.rmtree(cache)
    if lost == "the folder":
        shutil.rmtree(tmp_path / KEPT)
    else:
        os.truncate(tmp_path / KEPT / lost, 8)
    stop(*command, "--resume")
    assert (tmp_path / KEPT / "ids.bin").stat().st_size > 8
    resume(*command)
    assert weights(tmp_path / "out") == weights(tmp_path / "whole")
    assert names_in(tmp_path) == ["out", "whole"]


def test_the_ids_are_private_and_written_once(cli, cache, command, tmp_path, monkeypatch):
    links = []

    def another_file_system(source, target):
        links.append(target.name)
        raise OSError(errno.EXDEV, "cross-device link")

    monkeypatch.setattr(os, "link", another_file_system)
    command += ["--checkpoint-every 0 --output-dir", tmp_path / "out"]
    with stopping_at(4):
        cli(*command)
    assert stat.S_IMODE((tmp_path / KEPT).stat().st_mode) == 0o700
    shutil.rmtree(cache)
    assert cli(*command, "--resume")[0] == 0
    assert links.count("ids.bin") == 1
    assert not cache.exists()


def test_a_checkpoint_is_written_even_if_the_ids_cannot_be_kept(
    stop, resume, command, tmp_path, monkeypatch
):
    def full_disk(source, target):
        raise OSError(errno.ENOSPC, "no space left")

    with monkeypatch.context() as patch:
        patch.setattr(os, "link", full_disk)
        patch.setattr(shutil, "copyfile", full_disk)
        assert "resuming will read the text again" in stop(*command)
    assert names_in(tmp_path) == ["out.checkpoint"]
    resume(*command)


def test_overwriting_a_run_replaces_its_ids(stop, resume, cache, command, tmp_path):
    stop(*command)
    other = [QUICK, "--segmenter whitespace --corpus", FIXTURES / "format-3" / "corpus.txt"]
    stop(*other, "--overwrite")
    shutil.rmtree(cache)
    resume(*other)
    assert not cache.exists()
    assert names_in(tmp_path) == ["out"]


def test_ids_whose_checkpoint_was_deleted_go_with_the_next_run(stop, refused, command, tmp_path):
    stop(*command)
    (tmp_path / "out.checkpoint").unlink()
    refused(QUICK, "--corpus", tmp_path / "missing.txt", "--output-dir", tmp_path / "out")
    assert names_in(tmp_path) == []
