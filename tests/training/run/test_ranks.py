"""Several processes, their launchers, and Accelerate's global state."""

import numpy as np
import pytest
import torch
from helpers import (
    ROOT,
    python,
    topic_gap,
    words_of,
)

from glyph_hf import WordVectors
from glyph_hf.training.options import RunOptions
from glyph_hf.training.run.ranks import Ranks, own_accelerate_state
from glyph_hf.training.run.shared_table import combined_change, longest_period


def launch(port, script, *arguments, check=True):
    launcher = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port"
    env = {"ACCELERATE_USE_CPU": "1", "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    return python(*words_of([launcher, port, script, *arguments]), env=env, check=check)


def test_parallel_changes_are_averaged_and_unrelated_ones_summed():
    first = torch.tensor([[2.0, 0], [2, 0], [2, 0]])
    second = torch.tensor([[2.0, 0], [0, 3], [0, 0]])
    combined = combined_change(first + second, first.square().sum(1) + second.square().sum(1))
    assert combined.tolist() == [[2, 0], [2, 3], [2, 0]]


def test_every_row_is_exchanged_often_at_first():
    assert [longest_period(steps) for steps in (1, 15, 16, 32, 100, 256)] == [1, 1, 2, 4, 8, 32]


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.parametrize("rank", ["0", "1"])
@pytest.mark.parametrize(
    ("size", "number"),
    [
        ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
        ("PMI_SIZE", "PMI_RANK"),
        ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
    ],
)
def test_mpirun_and_srun_do_not_train_alone(
    cli, refused, corpus, tmp_path, monkeypatch, caplog, size, number, rank
):
    caplog.set_level("INFO", "glyph_hf")  # so that a later rank's silence ends with this test
    monkeypatch.setenv(size, "2")
    monkeypatch.setenv(number, rank)
    command = "train --arch cbow --dim 8 --no-evaluation --corpus", corpus, "--output-dir"
    assert "MASTER_ADDR" in refused(*command, tmp_path / "out")
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("WORLD_SIZE", "1")
    assert cli(*command, tmp_path / "out")[0] == 0
    assert (tmp_path / "out" / "config.json").exists()


@pytest.mark.slow
def test_a_trainers_state_is_neither_taken_nor_spoilt(corpus, tmp_path):
    code = f"""
import glyph_hf, torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

def weights(name):
    out = {str(tmp_path)!r} + "/" + name
    glyph_hf.train(corpus={str(corpus)!r}, arch="cw", threads=1, output_dir=out, no_evaluation=True)
    return open(out + "/model.safetensors", "rb").read()

clean = weights("clean")
assert not AcceleratorState._shared_state
theirs = Accelerator(mixed_precision="bf16", gradient_accumulation_steps=4)
assert weights("after") == clean
assert (theirs.mixed_precision, theirs.gradient_accumulation_steps) == ("bf16", 4)
"""
    assert python("-c", code).returncode == 0


def test_frozen_tables_are_not_sent_at_every_step(tmp_path):
    with own_accelerate_state():
        handler = Ranks(RunOptions(output_dir=tmp_path)).accelerator.ddp_handler
    assert handler.to_kwargs()["broadcast_buffers"] is False
