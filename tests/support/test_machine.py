"""A container's limits, and a GPU that torch cannot use."""

import sys

import numpy as np
import pytest
import torch
from helpers import topic_gap

import glyph_hf
from glyph_hf.spelling.correction import masked_lm
from glyph_hf.support import devices, machine
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec.backends import choice

MB = 1 << 20
VERSION_2 = {
    "job/memory.max": 300 * MB,
    "job/memory.current": 250 * MB,
    "job/memory.stat": f"anon 1\ninactive_file {30 * MB}\nactive_file {20 * MB}",
    "job/step/memory.max": "max",
}
VERSION_1 = {
    "memory/memory.limit_in_bytes": 300 * MB,
    "memory/memory.usage_in_bytes": 250 * MB,
    "memory/memory.stat": f"total_inactive_file {50 * MB}",
}


@pytest.mark.parametrize(
    ("groups", "files"), [("0::/job/step", VERSION_2), ("3:cpu:/a\n2:memory:/docker/a", VERSION_1)]
)
def test_the_memory_is_the_containers(groups, files, refused, tmp_path, monkeypatch):
    for name, content in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_CONTROL_GROUPS", tmp_path)
    assert machine.available_memory() == 100 * MB
    corpus = tmp_path / "a.txt"
    corpus.write_text(" ".join(f"醫{n}" for n in range(5000)), "utf-8")
    command = "train --dim 4096 --min-count 1 --segmenter whitespace --corpus", corpus
    assert "0.1 GB is free" in refused(*command, "--output-dir", tmp_path / "out")


def test_the_cores_are_the_containers(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: set(range(64)), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 3)
    assert TrainOptions(output_dir="unused").threads == 3


@pytest.fixture
def old_gpu(monkeypatch):
    """Two cards that torch lists and has no code for. Gives those that were made current."""
    current = []
    ones = torch.ones

    def failing(*shape, device=None, **options):
        if str(device).startswith("cuda"):
            raise RuntimeError("CUDA error: no kernel image is available for execution")
        return ones(*shape, device=device, **options)

    monkeypatch.setattr(torch, "ones", failing)
    monkeypatch.setattr(choice, "may_have_gpu", lambda: True)
    facts = {"is_available": True, "device_count": 2, "current_device": 0}
    for name, value in facts.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    return current


@pytest.mark.parametrize("asked", [None, "cuda:1"])
def test_training_falls_back_to_the_cpu(old_gpu, asked, corpus, tmp_path, monkeypatch, caplog):
    if asked:
        monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", asked)
    options = {"segmenter": "whitespace", "subsample": 0, "dim": 16, "arch": "skipgram"}
    assert topic_gap(glyph_hf.train(corpus=corpus, output_dir=tmp_path, **options)) > 0.2
    assert "using the CPU, because torch cannot run on the GPU: CUDA error: no" in caplog.text
    assert old_gpu == [torch.device(asked or "cuda:0")]


def test_so_does_a_masked_language_model(old_gpu, caplog):
    assert masked_lm.on_best_device(torch.nn.Linear(1, 1)).weight.device.type == "cpu"
    assert "using the CPU" in caplog.text


def test_each_rank_tries_its_own_gpu(old_gpu, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "3")
    devices.choose_device()
    assert old_gpu == [torch.device("cuda:1")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked to take pages back")
@pytest.mark.parametrize("start", [0, 1, 1023, 5000])
def test_releasing_a_part_of_an_array_keeps_the_rest(start):
    values = np.ones(100_000, np.float32)
    machine.release_memory(values[start:90_001])
    assert values[:start].all()
    assert values[90_001:].all()
    assert not values[30_000:60_000].any()
