"""No false model, no lost run, and no real file misread."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import psutil
import pytest
from helpers import CASES, TOPICS, python, real_lines, topic_gap, weights, write_font

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.hanzi.fonts import FontChain, default_font
from glyph_hf.io.word_lists import read_dictionary
from glyph_hf.jobs import train as job
from glyph_hf.support import writing
from glyph_hf.support.writing import exclusive

T = "train --arch skipgram --dim 16 --epochs 1 --min-count 1 --subsample 0 --no-evaluation"
GRID = [(15, 25, None), *product([2, 30], [2, 60], [0.025, 0.1])]


def last_loss(folder):
    return json.loads((folder / "training.json").read_text(encoding="utf-8"))["loss"][-1][1]


@pytest.mark.parametrize("backend", ["cpu", "torch"])
@pytest.mark.parametrize("arch", ["skipgram", "cbow", "skipgram+cwe"])
def test_stable_over_windows_negatives_and_rates(train, backend, arch):
    for window, negatives, rate in GRID:
        options = {"window": window, "negatives": negatives, "learning_rate": rate, "epochs": 2}
        # Centred, since a damped output table leaves the words a long common direction.
        folder = train(arch, backend=backend, remove_components=0, **options)
        assert last_loss(folder) < 0.7 * (1 + negatives), options
        assert topic_gap(WordVectors.from_pretrained(folder)) > 0.2, options


@pytest.mark.parametrize("backend", ["cpu", "torch"])
def test_stable_on_real_text(backend, tmp_path):
    texts = real_lines("president-press", 4000 if backend == "cpu" else 1500)
    options = {"dim": 32, "epochs": 1, "threads": 1, "window": 15, "negatives": 25}
    glyph_hf.train(texts=texts, backend=backend, output_dir=tmp_path, **options)
    assert last_loss(tmp_path) < 5


def test_a_diverged_run_replaces_nothing(refused, model, corpus, tmp_path):
    out = shutil.copytree(model, tmp_path / "out")
    command = [T, "--learning-rate 1e5 --overwrite --corpus", corpus, "--output-dir", out]
    assert "diverged" in refused(*command)
    assert weights(out) == weights(model)


def test_a_file_that_appears_meanwhile_loses_neither(refused, corpus, tmp_path, monkeypatch):
    run, out = job.run, tmp_path / "out"

    def run_and_intrude(*arguments):
        out.mkdir()
        (out / "notes.txt").write_text("mine")
        return run(*arguments)

    monkeypatch.setattr(job, "run", run_and_intrude)
    kept = refused(T, "--corpus", corpus, "--output-dir", out).rpartition("kept in ")[2]
    assert "醫生" in WordVectors.from_pretrained(kept)
    assert (out / "notes.txt").read_text() == "mine"


def test_ctrl_c_between_the_renames_leaves_a_model(cli, model, corpus, tmp_path, monkeypatch):
    out, rename = shutil.copytree(model, tmp_path / "out"), Path.rename

    def interrupted(path, target):
        moved = rename(path, target)
        if path == out:
            raise KeyboardInterrupt
        return moved

    monkeypatch.setattr(writing, "_exchange", lambda *folders: False)
    monkeypatch.setattr(Path, "rename", interrupted)
    assert cli(T, "--overwrite --corpus", corpus, "--output-dir", out)[0] == 130
    assert weights(out) == weights(model)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_model_continued_in_place_is_not_mapped(cli, model, corpus, tmp_path, monkeypatch):
    out, rename, mapped = shutil.copytree(model, tmp_path / "out"), Path.rename, []

    def watched(path, target):
        mapped.extend(m.path for m in psutil.Process().memory_maps() if str(out) in m.path)
        return rename(path, target)

    monkeypatch.setattr(writing, "_exchange", lambda *folders: False)
    monkeypatch.setattr(Path, "rename", watched)
    assert (
        cli("train --overwrite --corpus", corpus, "--init-from", out, "--output-dir", out)[0] == 0
    )
    assert not mapped


def test_a_second_run_on_one_output_is_refused(refused, corpus, tmp_path):
    with exclusive(tmp_path / "out"):
        assert "another run" in refused(T, "--corpus", corpus, "--output-dir", tmp_path / "out")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_reading_workers_end_with_their_parent(tmp_path, number):
    (tmp_path / "a.txt").write_text("醫生在醫院工作，護士也是。\n" * 3_000_000, encoding="utf-8")
    command = [sys.executable, "-m", "glyph_hf", *T.split(), "--threads=2", "--corpus=a.txt"]
    streams = {"stderr": subprocess.PIPE, "start_new_session": True, "cwd": tmp_path}
    with psutil.Popen([*command, "--output-dir=out"], **streams) as parent:
        while sum(child.cpu_times().user > 1 for child in parent.children()) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        # A terminal sends Ctrl-C to the whole group. The pipe ends when its last holder does.
        (os.killpg if number == signal.SIGINT else os.kill)(parent.pid, number)
        assert b"Traceback" not in parent.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    ("name", "extra", "words"),
    [
        ("wiki-json", "", {"数学", "医院"}),
        ("wiki-doc", "", {"数学", "学科"}),
        ("c-pretty.json", "", {"医生", "医院"}),
        ("c-quote3.tsv", "", {"鲤鱼", "医生", "护士"}),
        ("c-big5.txt", "--encoding cp950", set()),
        ("c-hk.txt", "--encoding big5hkscs", set()),
    ],
)
def test_real_layouts_are_read(cli, tmp_path, name, extra, words):
    assert cli(T, extra, "--corpus", CASES / name, "--output-dir", tmp_path)[0] == 0
    found = set(WordVectors.from_pretrained(tmp_path))
    assert words <= found
    assert not any(word.isascii() for word in found)


@pytest.mark.parametrize(
    ("name", "extra"), [("c-big5.txt", "--encoding gb18030"), ("c-gbk.txt", "--skip-bad-bytes")]
)
def test_a_misread_corpus_is_refused(refused, tmp_path, name, extra):
    for command in (T, "index"):
        message = refused(command, extra, "--corpus", CASES / name, "--output-dir", tmp_path)
        assert "does not look like Chinese" in message
        assert "--any-text" in message


def test_the_encoding_message_names_hong_kongs(refused, tmp_path):
    command = [T, "--encoding cp950 --corpus", CASES / "c-hk.txt", "--output-dir", tmp_path]
    assert "big5hkscs" in refused(*command)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ((CASES / "d-upper.txt").read_text("utf-8"), {"甲乙丙鸡排": 100}),
        ((CASES / "d-comma.txt").read_text("utf-8"), {"1,2-二氯乙烷": 0}),
        ("雞排 nz 12\n珍奶 n 3 v 1\n", {"雞排": 12, "珍奶": 3}),
        ("雞排/n\n珍奶/nz\n", {"雞排": 0, "珍奶": 0}),
        ("hip hop\nWindows 10\n雞排\n", {"hip hop": 0, "Windows 10": 0, "雞排": 0}),
    ],
)
def test_dictionaries_as_they_are_published(tmp_path, content, words):
    (tmp_path / "d.txt").write_text(content, encoding="utf-8")
    assert read_dictionary(tmp_path / "d.txt") == words


def test_the_encoding_reaches_the_dictionary(cli, tmp_path):
    (word,) = read_dictionary(CASES / "d-gbk.txt", "gb18030")
    (tmp_path / "a.txt").write_text(f"我们去吃{word}。", encoding="gb18030")
    files = ["--corpus", tmp_path / "a.txt", "--user-dict", CASES / "d-gbk.txt"]
    assert cli(T, "--encoding gb18030", *files, "--output-dir", tmp_path / "out")[0] == 0
    assert word in WordVectors.from_pretrained(tmp_path / "out")


def test_an_empty_outline_falls_to_the_next_font(tmp_path):
    from fontTools.ttLib import TTFont

    with TTFont(write_font(tmp_path / "full.ttf", "醫 ")) as font:
        for table in font["cmap"].tables:
            table.cmap[ord("魚")] = table.cmap[ord(" ")]
        font.save(tmp_path / "blank.ttf")
    assert FontChain([tmp_path / "blank.ttf", default_font()]).draw("魚").any()


def test_a_fork_during_another_threads_first_look_up(model):
    code = f"""
import os, signal, threading, glyph_hf
vectors = glyph_hf.WordVectors.from_pretrained({str(model)!r})
segmenter, inside, parent = vectors._lexicon.segmenter, threading.Event(), os.getpid()
fold = segmenter.fold
def slow(text):
    if "\\n" in text and os.getpid() == parent:
        inside.set()
        threading.Event().wait()
    return fold(text)
segmenter.fold = slow
threading.Thread(target=vectors.get_vector, args=["医生"], daemon=True).start()
assert inside.wait(30)
if not os.fork():
    signal.alarm(30)
    os._exit(not vectors["医生"].any())
print(os.wait()[1])
"""
    assert python("-c", code).stdout == "0\n"


def test_segment_holds_little_of_a_long_line():
    code = """
import sys, tracemalloc
from glyph_hf.cli import main
tracemalloc.start()
main(["segment"])
print(tracemalloc.get_traced_memory()[1], file=sys.stderr)
"""
    done = python("-c", code, input="，".join(TOPICS[0] * 60_000))
    assert len(done.stdout.split()) == 2 * 7 * 60_000 - 1
    assert int(done.stderr) < 60e6


@pytest.mark.parametrize("options", ["", "--preset paper --min-count 5 --segmenter rjieba"])
def test_a_run_that_blew_up_is_refused_though_its_loss_fell(refused, tmp_path, options):
    (tmp_path / "a.txt").write_text("\n".join(real_lines("president-press", 3000)), "utf-8")
    command = "train --arch skipgram --dim 32 --learning-rate 1e5", options, "--corpus"
    assert "diverged" in refused(*command, tmp_path / "a.txt", "--output-dir", tmp_path / "out")
