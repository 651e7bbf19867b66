import pytest
from helpers import ROOT, python

from glyph_hf.training.word2vec.backends import triton_kernel

pytestmark = pytest.mark.slow  # each compiles the kernel, or runs it in another process


def test_triton_equals_autograd_in_its_interpreter():
    pytest.importorskip("triton")
    code = """
from reference import check_device_kernel
from glyph_hf.training.word2vec.backends.triton_kernel import train_blocks, try_launch
from reference import WORD2VEC
for arch in WORD2VEC:
    check_device_kernel(train_blocks, arch, 14, 0.05, 1e-4, dim=70)
    check_device_kernel(train_blocks, arch, 45, 5e-5, 0.03)
for arch in ("skipgram+cwe", "cbow+cwe+targ"):
    check_device_kernel(train_blocks, arch, 14, 0.5, 1e-4, largest_step=0.5)
check_device_kernel(train_blocks, "glyphvec", 14, 0.05, 1e-4, negatives=28)  # as in a default run
try_launch("cpu", False, 5, 40)
"""
    python("-c", code, env={"TRITON_INTERPRET": "1"}, cwd=ROOT / "tests")


@pytest.mark.parametrize("cbow", [False, True])
def test_triton_compiles_for_sm_90(cbow, tmp_path, monkeypatch):
    triton = pytest.importorskip("triton")
    from triton.backends.compiler import GPUTarget

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    constants = triton_kernel.constants(cbow, window=5, negatives=56, block=16)
    composition = ["*i64", "*i32", "*fp32", "*fp32"]
    kinds = ["*fp32"] * 3 + composition * 2 + ["*i32"] * 4 + ["*i64", "*fp32"]
    kinds += ["i32"] * 3 + ["fp32"] * 3
    signature = dict(
        zip(
            triton_kernel.train_block.arg_names, kinds + ["constexpr"] * len(constants), strict=True
        )
    )
    source = triton.compiler.ASTSource(triton_kernel.train_block, signature, constants)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": triton_kernel.WARPS})
    assert "sm_90" in compiled.asm["ptx"]
    assert compiled.asm["cubin"]
