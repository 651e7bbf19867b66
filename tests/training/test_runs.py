"""Checkpoints, signals and ranks."""

import signal

import numpy as np
import pytest
import torch
from helpers import ROOT, python, topic_gap, weights, words_of

from glyph_hf import WordVectors
from glyph_hf.training.run import loop
from glyph_hf.training.run.shared_table import combined_change


def interrupt(monkeypatch, at_step, number=signal.SIGINT):
    advance, steps = loop.Progress.advance, iter(range(1, 10**9))

    def advance_and_signal(progress, amount, note=""):
        advance(progress, amount, note)
        if note and next(steps) == at_step:
            signal.raise_signal(number)

    monkeypatch.setattr(loop.Progress, "advance", advance_and_signal)


@pytest.fixture
def commands(corpus, font, model):
    words = ["train", "--corpus", corpus, "--dim", 8, "--no-evaluation", "--epochs", 1, "--arch"]
    glyphs = ["train-glyphs", "--font", font, "--epochs"]
    return {
        "cluster": [*words, "cbow+cwe --subsample 0 --char-mode nonparametric --font", font],
        "torch": [*words, "skipgram", "--subsample", 0, "--backend", "torch"],
        "init-from": ["train", "--corpus", corpus, "--subsample", 0, "--init-from", model],
        "glove": [*words, "glove"],
        "rnn-skipgram": [*words, "rnn-skipgram", "--font", font, "--subsample", 0],
        "rnn-glove": [*words, "rnn-glove", "--font", font],
        "cw": [*words, "cw+radical", "--font", font],
        "meaning": [*glyphs, 8, "--model", model],
        "levels": [*glyphs, 1, "--recipe", "paper"],
        "adapt": ["adapt", "--corpus", corpus, "--model", model, "--epochs", 3],
        "crf": ["train-segmenter", "--train", corpus, "--epochs", 1],
    }


@pytest.mark.parametrize(
    "kind",
    "cluster torch init-from glove rnn-skipgram rnn-glove cw meaning levels crf adapt".split(),
)
def test_a_resumed_run_gives_the_same_bytes(cli, commands, tmp_path, monkeypatch, kind):
    command = [*commands[kind], "--threads", 1, "--output-dir"]
    assert cli(*command, tmp_path / "whole")[0] == 0
    interrupt(monkeypatch, at_step=2)
    assert cli(*command, tmp_path / "broken")[0] == 130
    assert not (tmp_path / "broken").exists()
    status, _, errors = cli(*command, tmp_path / "broken", "--resume")
    assert status == 0
    assert "resuming at" in errors
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_resuming_something_else_is_refused(cli, refused, commands, corpus, tmp_path, monkeypatch):
    command = [*commands["glove"], "--output-dir", tmp_path / "out"]
    interrupt(monkeypatch, 2, signal.SIGTERM)
    with pytest.raises(SystemExit, match="143"):
        cli(*command)
    assert "--resume" in refused(*command)
    assert "--dim was 8 and is now 9" in refused(*command, "--resume", "--dim", 9)
    (tmp_path / "more.txt").write_text("醫生", encoding="utf-8")
    assert "the corpus differs" in refused(*command, "--resume", "--corpus", tmp_path / "more.txt")
    checkpoint = tmp_path / "out.checkpoint"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-4] + b"oops")
    assert "damaged" in refused(*command, "--resume")


def test_kill_9_in_the_middle_of_a_write(cli, corpus, tmp_path):
    command = words_of(
        ["train --arch cbow --subsample 0 --threads 1 --corpus", corpus, "--output-dir"]
    )
    code = """
import os, signal, sys
from glyph_hf.cli import main
from glyph_hf.training.run import checkpoints

save, writes = checkpoints.save_file, iter(range(99))
def save_half(tensors, path, metadata):
    save(tensors, path, metadata)
    if next(writes) == 20:
        os.truncate(path, 1000)
        os.kill(os.getpid(), signal.SIGKILL)
checkpoints.save_file = save_half
main(sys.argv[1:])
"""
    assert (
        python(
            "-c", code, *command, tmp_path / "broken", "--checkpoint-every", 0, check=False
        ).returncode
        == -9
    )
    assert "resuming at" in cli(*command, tmp_path / "broken", "--resume")[2]
    cli(*command, tmp_path / "whole")
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_parallel_changes_are_averaged_and_unrelated_ones_summed():
    first, second = (
        torch.tensor([[2.0, 0], [2, 0], [2, 0]]),
        torch.tensor([[2.0, 0], [0, 3], [0, 0]]),
    )
    combined = combined_change(first + second, first.square().sum(1) + second.square().sum(1))
    assert combined.tolist() == [[2, 0], [2, 3], [2, 0]]


def launch(port, script, *arguments, check=True):
    launcher = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port"
    env = {"ACCELERATE_USE_CPU": "1", "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    return python(*words_of([launcher, port, script, *arguments]), env=env, check=check)


def test_real_ranks_end_with_the_same_tables(corpus, font, tmp_path, free_port):
    runs = {
        "skipgram+cwe+ctxg": {"font": str(font), "subsample": 0, "char_mode": "cluster"},
        "cbow": {"subsample": 0, "backend": "torch", "epochs": 3},
        "glove": {"epochs": 51},
        "rnn-skipgram": {"font": str(font), "subsample": 0},
    }
    (tmp_path / "run.py").write_text(f"""
import os, numpy, glyph_hf
from glyph_hf.cli import main
for arch, options in {runs!r}.items():
    vectors = glyph_hf.train(corpus={str(corpus)!r}, segmenter="whitespace", arch=arch, dim=16,
                             output_dir={str(tmp_path)!r} + "/" + arch, **options)
    numpy.save({str(tmp_path)!r} + f"/{{arch}}-{{os.environ['RANK']}}", vectors.vectors)
os.chdir({str(tmp_path)!r})
once = ["--epochs", "1", "--output-dir"]
assert not main(["train-segmenter", "--train", {str(corpus)!r}, *once, "crf"])
assert not main(["adapt", "--corpus", {str(corpus)!r}, "--model", "cbow", *once, "adapted"])
assert not main(["train-glyphs", "--font", {str(font)!r}, "--recipe", "paper", *once, "glyphs"])
""")
    launch(free_port, tmp_path / "run.py")
    for arch in runs:
        saved = WordVectors.from_pretrained(tmp_path / arch)
        for rank in range(2):
            np.testing.assert_array_equal(np.load(tmp_path / f"{arch}-{rank}.npy"), saved.vectors)
        assert topic_gap(saved) > 0.2


def test_processes_outside_one_group_are_refused(refused, corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "ACCELERATE_USE_CPU=1" in refused(
        "train", "--corpus", corpus, "--arch", "cbow", "--output-dir", tmp_path
    )


def test_a_dead_rank_ends_the_job(corpus, tmp_path, free_port):
    (tmp_path / "run.py").write_text(f"""
import os, runpy
from glyph_hf.training.word2vec.objective import Word2VecObjective
if os.environ["RANK"] == "1":
    Word2VecObjective.step = lambda *_: os._exit(9)
runpy.run_path({str(ROOT / "train.py")!r}, run_name="__main__")
""")
    options = ["--arch cbow --corpus", corpus, "--output_dir", tmp_path / "out"]
    done = launch(free_port, tmp_path / "run.py", *options, check=False)
    assert done.returncode != 0
    assert "backend: cpu" in done.stderr
    assert not (tmp_path / "out").exists()
