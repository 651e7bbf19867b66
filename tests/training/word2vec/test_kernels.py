"""The CPU's and torch's kernels, against autograd."""

import pytest
from helpers import ROOT, python
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import (
    WORD2VEC,
    check_against_reference,
    check_device_kernel,
)

from glyph_hf.training.word2vec.backends import cpu_kernel, torch_kernel
from glyph_hf.training.word2vec.backends.cpu_scratch import make_scratch

# By file, the tests to run again, as `-k` takes them.
VECTOR_CODE_TESTS = {
    "tests/training/word2vec/test_kernels.py": "test_cpu_",
    "tests/training/word2vec/test_sampling.py": "TestDraws",
    "tests/training/objectives/test_glove.py": "glove_equals",
}
OTHER_KERNEL_TESTS = {
    "tests/training/word2vec/test_senses.py": "two_senses",
    "tests/training/corpus/test_cooccurrence.py": "brute_force_count",
}


def check_cpu(arch, *, length, block, rate, tolerance, **options):
    def train(network, draws, sampler, cbow):
        kernel = cpu_kernel.train_cbow if cbow else cpu_kernel.train_skipgram
        return kernel(network, draws, sampler.window, block, rate, make_scratch(network, sampler))

    check_against_reference(train, arch, length, block, rate, tolerance, **options)


def check_torch(arch, **options):
    check_device_kernel(torch_kernel.train_blocks, arch, **options)


@pytest.mark.parametrize("arch", WORD2VEC)
def test_cpu_tile_equals_autograd(arch):
    check_cpu(arch, length=4, block=4, rate=0.1, tolerance=2e-4)


@pytest.mark.parametrize(
    "options", [{"char_mode": "position"}, {"formula": "authors"}, {"char_damping": 0.5}]
)
def test_cpu_weights_equal_autograd(options):
    check_cpu("cbow+cwe+mge", length=4, block=4, rate=0.1, tolerance=2e-4, **options)


@pytest.mark.parametrize("arch", ["skipgram+cwe", "cbow+cwe+mge"])
def test_cpu_stream_equals_autograd_to_first_order(arch):
    # Later tiles see earlier ones' updates, which at this rate is a small second-order effect.
    check_cpu(arch, length=30, block=8, rate=5e-5, tolerance=0.03)


@pytest.mark.slow
@settings(max_examples=25)
@given(
    arch=st.sampled_from(WORD2VEC),
    length=st.integers(2, 60),
    block=st.sampled_from([4, 8, 16]),
    dim=st.sampled_from([3, 16, 70, 130]),
    window=st.integers(1, 9),
    negatives=st.integers(1, 14),
)
def test_cpu_stream_equals_autograd_at_any_size(arch, length, block, dim, window, negatives):
    sizes = {"length": length, "block": block, "dim": dim, "window": window, "negatives": negatives}
    check_cpu(arch, rate=5e-5, tolerance=0.03, **sizes)


@pytest.mark.parametrize("arch", WORD2VEC)
def test_torch_equals_autograd(arch):
    check_torch(arch, length=45, rate=0.05, tolerance=1e-4)


@pytest.mark.parametrize("arch", ["skipgram+cwe", "cbow+cwe+mge"])
def test_torch_in_batches_equals_autograd_to_first_order(arch):
    check_torch(arch, length=100, rate=5e-5, tolerance=0.03, at_once=2)


@pytest.mark.parametrize("arch", ["skipgram+cwe", "cbow+cwe+targ"])
def test_a_step_that_is_too_long_is_shortened(arch):
    check_cpu(arch, length=4, block=4, rate=0.5, tolerance=2e-4, largest_step=0.5)
    check_torch(arch, length=45, rate=0.5, tolerance=1e-4, largest_step=0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env", "tests"),
    [
        ({"NUMBA_BOUNDSCHECK": "1"}, VECTOR_CODE_TESTS | OTHER_KERNEL_TESTS),
        ({"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}, VECTOR_CODE_TESTS),
    ],
    ids=["bounds-checked", "narrow-vectors"],
)
def test_kernels_compiled_another_way(env, tests, tmp_path):
    selection = ["-m", "", "-k", " or ".join(tests.values()), *tests]
    options = ["-q", "-rpfE", "--color=no", "--basetemp", tmp_path / "run"]
    env = env | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTEST_XDIST_WORKER": ""}
    done = python("-m", "pytest", *options, *selection, env=env, cwd=ROOT, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    for path in tests:
        assert f"PASSED {path}::" in done.stdout, f"no test of {path} was selected"
    assert list(tmp_path.glob("*/*.nbi")), "the compiled kernels are cached outside the package"
