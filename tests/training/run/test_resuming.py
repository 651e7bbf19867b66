"""Stopping a run and resuming it."""

import signal

import pytest
from helpers import (
    python,
    weights,
    words_of,
)
from stopping import stopping_at

QUICK_KINDS = ["cluster", "init-from"]
SLOW_KINDS = "torch glove rnn-skipgram rnn-glove cw meaning levels crf adapt".split()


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
    "kind", [*QUICK_KINDS, *(pytest.param(kind, marks=pytest.mark.slow) for kind in SLOW_KINDS)]
)
def test_a_resumed_run_gives_the_same_bytes(cli, commands, tmp_path, kind):
    command = [*commands[kind], "--threads", 1, "--output-dir"]
    assert cli(*command, tmp_path / "whole")[0] == 0
    with stopping_at(2):
        assert cli(*command, tmp_path / "broken")[0] == 130
    assert not (tmp_path / "broken").exists()
    status, _, errors = cli(*command, tmp_path / "broken", "--resume")
    assert status == 0
    assert "resuming at" in errors
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_resuming_something_else_is_refused(cli, refused, commands, corpus, tmp_path):
    command = [*commands["cluster"], "--output-dir", tmp_path / "out"]
    with stopping_at(2, signal.SIGTERM), pytest.raises(SystemExit, match="143"):
        cli(*command)
    assert "--resume" in refused(*command)
    assert "--dim was 8 and is now 9" in refused(*command, "--resume", "--dim", 9)
    (tmp_path / "more.txt").write_text("醫生", encoding="utf-8")
    assert "the corpus differs" in refused(*command, "--resume", "--corpus", tmp_path / "more.txt")
    checkpoint = tmp_path / "out.checkpoint"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-4] + b"oops")
    assert "damaged" in refused(*command, "--resume")
    checkpoint.write_bytes(b"oops")
    assert "damaged" in refused(*command, "--resume")


@pytest.mark.slow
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
    killed = python("-c", code, *command, tmp_path / "broken", "--checkpoint-every", 0, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert "resuming at" in cli(*command, tmp_path / "broken", "--resume")[2]
    cli(*command, tmp_path / "whole")
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
