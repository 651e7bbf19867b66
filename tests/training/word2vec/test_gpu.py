"""What is checked before a GPU is used, and the arithmetic on one where there is one."""

from types import SimpleNamespace

import pytest
import torch
from helpers import topic_gap
from reference import WORD2VEC, check_device_kernel, make_case
from torch.utils._python_dispatch import TorchDispatchMode

import glyph_hf
from glyph_hf import GlyphError, WordVectors
from glyph_hf.support import devices
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec.backends import choice, torch_kernel

CUDA = SimpleNamespace(type="cuda")
on_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no NVIDIA GPU")
TF32 = 5e-3  # its products keep 10 bits


def too_large(*arguments):
    raise RuntimeError("out of resource: shared memory, Required: 147456, Hardware limit: 101376")


@pytest.mark.parametrize(
    ("target", "value", "reason"),
    [
        ("importlib.metadata.version", lambda name: "3.2.0", "Triton is 3.2.0"),
        ("torch.cuda.get_device_capability", lambda device: (7, 5), "capability is 7.5"),
        ("shutil.which", lambda name: None, "C compiler"),
        (f"{choice.__package__}.triton_kernel.try_launch", too_large, "lower `negatives`"),
    ],
)
def test_triton_is_checked_first(monkeypatch, caplog, target, value, reason):
    pytest.importorskip("triton")
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(choice, "may_have_gpu", lambda: True)
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("torch.cuda.get_device_capability", lambda device: (9, 0))
    monkeypatch.setattr(f"{choice.__package__}.triton_kernel.try_launch", lambda *arguments: None)
    ranks, options = SimpleNamespace(device=CUDA), TrainOptions(output_dir="x").resolved()
    assert choice.choose_backend(options, ranks) == "triton"
    monkeypatch.setattr(target, value)
    assert choice.choose_backend(options, ranks) == "torch"
    assert reason in caplog.text
    options.backend = "triton"
    with pytest.raises(GlyphError, match=reason):
        choice.choose_backend(options, ranks)


def test_a_full_gpu_is_one_line(monkeypatch):
    for name, value in {
        "memory_reserved": 0,
        "memory_allocated": 0,
        "mem_get_info": (2**30, 0),
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda device, value=value: value)
    with pytest.raises(GlyphError, match=r"needs 2\.0 GB on the GPU and 1\.0 GB"):
        devices.check_gpu_memory(CUDA, 2**31)
    with pytest.raises(GlyphError, match="ran out of memory"), devices.reporting_full_gpu():
        raise torch.OutOfMemoryError


def test_apples_gpu_is_used_only_when_asked(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert devices.choose_device().type == "cpu"
    monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", "mps")
    assert devices.choose_device().type == "mps"


def test_a_batch_of_the_torch_backend_is_few_operations_and_no_wait():
    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            calls[-1] += [operation.__name__] * (not operation.is_view)
            return operation(*args, **kwargs or {})

    network, draws, sampler = make_case("skipgram+cwe", 160, 16)
    tensors = [type(arrays)(*map(torch.from_numpy, arrays)) for arrays in (network.inputs, draws)]
    table, rates = map(torch.from_numpy, (network.table, network.output_rates))
    network = network._replace(table=table, inputs=tensors[0], output_rates=rates)
    calls, work = [], (torch.arange(10), sampler, False, 0.01, torch.ones(len(network.table)))
    for at_once in (10, 1):
        calls.append([])
        with Counting():
            torch_kernel.train_blocks(network, tensors[1], *work, at_once)
    assert len(calls[1]) - len(calls[0]) <= 9 * 30
    assert not [name for name in calls[1] if "scalar_dense" in name or "nonzero" in name]


@on_cuda
@pytest.mark.parametrize("arch", WORD2VEC)
def test_kernels_equal_autograd_on_cuda(arch):
    from glyph_hf.training.word2vec.backends import triton_kernel

    for kernel in (torch_kernel.train_blocks, triton_kernel.train_blocks):
        check_device_kernel(kernel, arch, 14, 0.05, TF32, device="cuda", dim=300)
        check_device_kernel(kernel, arch, 14, 0.5, TF32, device="cuda", largest_step=0.5)
        check_device_kernel(kernel, arch, 45, 5e-5, 0.03, device="cuda")


@on_cuda
@pytest.mark.parametrize("backend", ["torch", "triton"])
@pytest.mark.parametrize(("window", "negatives"), [(5, 10), (15, 25)])
def test_backends_learn_on_cuda(train, backend, window, negatives):
    folder = train(None, backend=backend, window=window, negatives=negatives)
    assert topic_gap(WordVectors.from_pretrained(folder)) > 0.2


@on_cuda
def test_torch_models_learn_on_cuda(corpus, model, tmp_path):
    crf = glyph_hf.train_segmenter(train=corpus, preset="paper", output_dir=tmp_path / "crf")
    assert (crf / "model.safetensors").is_file()
    adapted = glyph_hf.adapt(corpus=corpus, model=model, output_dir=tmp_path / "adapted")
    loss = adapted._stored.record["loss"]
    assert loss[-1][1] < loss[0][1]
