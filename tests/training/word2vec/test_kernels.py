import numpy as np
import pytest
import torch
from helpers import ROOT, python
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import WORD2VEC, check_against_reference, check_device_kernel
from scipy import stats

from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.corpus.cooccurrence import ENTRY
from glyph_hf.training.objectives import glove_kernel
from glyph_hf.training.word2vec.backends import cpu_kernel, torch_kernel
from glyph_hf.training.word2vec.backends.cpu_scratch import make_scratch
from glyph_hf.training.word2vec.sampling import Spans, draw, make_sampler


def check_cpu(arch, length, block, rate, tolerance, window=3, negatives=5, **options):
    def train(network, draws, sampler, cbow):
        kernel = cpu_kernel.train_cbow if cbow else cpu_kernel.train_skipgram
        return kernel(network, draws, window, block, rate, make_scratch(network, sampler))

    check_against_reference(
        train, arch, length, block, rate, tolerance, window=window, negatives=negatives, **options
    )


@pytest.mark.parametrize("arch", WORD2VEC)
def test_cpu_tile_equals_autograd(arch):
    check_cpu(arch, length=4, block=4, rate=0.1, tolerance=2e-4)


@pytest.mark.parametrize(
    "options", [{"char_mode": "position"}, {"formula": "authors"}, {"char_damping": 0.5}]
)
def test_cpu_weights_equal_autograd(options):
    check_cpu("cbow+cwe+mge", length=4, block=4, rate=0.1, tolerance=2e-4, **options)


@settings(max_examples=25)
@given(
    arch=st.sampled_from(WORD2VEC),
    length=st.integers(2, 60),
    block=st.sampled_from([4, 8, 16]),
    dim=st.sampled_from([3, 16, 70, 130]),
    window=st.integers(1, 9),
    negatives=st.integers(1, 14),
)
def test_cpu_stream_equals_autograd_to_first_order(arch, length, block, dim, window, negatives):
    # Later tiles see earlier ones' updates, which at this rate is a small second-order effect.
    check_cpu(arch, length, block, 5e-5, 0.03, window, negatives, dim=dim)


@pytest.mark.parametrize("arch", WORD2VEC)
def test_torch_equals_autograd(arch):
    check_device_kernel(torch_kernel.train_blocks, arch, length=45, rate=0.05, tolerance=1e-4)


def test_torch_in_batches_equals_autograd_to_first_order():
    for arch in ("skipgram+cwe", "cbow+cwe+mge"):
        check_device_kernel(torch_kernel.train_blocks, arch, 100, 5e-5, 0.03, at_once=2)


@pytest.mark.parametrize("arch", ["skipgram+cwe", "cbow+cwe+targ"])
def test_a_step_that_is_too_long_is_shortened(arch):
    check_cpu(arch, length=4, block=4, rate=0.5, tolerance=2e-4, largest_step=0.5)
    check_device_kernel(torch_kernel.train_blocks, arch, 45, 0.5, 1e-4, largest_step=0.5)


@pytest.mark.parametrize("count", [0.5, 7, 400])
def test_glove_equals_autograd(count):
    dim, rate = 13, 0.05
    table = aligned_rows(6, dim + glove_kernel.EXTRA_COLUMNS)
    table[:, : dim + 1] = np.random.default_rng(0).normal(0, 0.4, (6, dim + 1))
    table[:, dim + 1 : dim + 3] = 3
    rows = torch.tensor(table[[1, 5], : dim + 1], requires_grad=True)
    loss = (
        min(1, (count / 100) ** 0.75)
        * (rows[0, :dim] @ rows[1, :dim] + rows[:, dim].sum() - np.log(count)) ** 2
    )
    (loss / 2).backward()
    assert glove_kernel.train_entries(
        table, dim, np.array([(1, 2, count)], ENTRY), rate
    ) == pytest.approx(loss.item(), 1e-4)
    np.testing.assert_allclose(
        table[[1, 5], : dim + 1], rows.detach() - rate * rows.grad / (1 + 3) ** 0.5, atol=1e-6
    )
    squares = rows.grad.square()
    np.testing.assert_allclose(table[[1, 5], dim + 1] - 3, squares[:, :dim].mean(1), atol=1e-5)
    np.testing.assert_allclose(table[[1, 5], dim + 2] - 3, squares[:, dim], atol=1e-5)


def draw_with_torch(ids, sampler, seed):
    tables = {
        name: torch.from_numpy(getattr(sampler, name)) for name in ("keep", "accept", "alias")
    }
    draws = torch_kernel.draw_on_device(
        torch.from_numpy(ids), sampler._replace(**tables), torch.Generator().manual_seed(seed)
    )
    return type(draws)(*(tensor.numpy() for tensor in draws))


@pytest.mark.parametrize("drawer", [draw, draw_with_torch])
class TestDraws:
    counts = np.array([50_000, 9000, 3000, 700, 200, 40, 5])

    def test_follow_word2vec_distributions(self, drawer):
        ids = np.tile(np.arange(7, dtype=np.int32), 30_000)
        draws = drawer(ids, make_sampler(self.counts, 1e-3, 5, 10, 4), 1)
        share = self.counts / self.counts.sum()
        expected = np.minimum((np.sqrt(share / 1e-3) + 1) * 1e-3 / share, 1)
        np.testing.assert_allclose(np.bincount(draws.words) / 30_000, expected, atol=0.01)
        noise = self.counts**0.75 / (self.counts**0.75).sum()
        assert (
            stats.chisquare(
                np.bincount(draws.negatives.ravel()), noise * draws.negatives.size
            ).pvalue
            > 1e-3
        )
        assert stats.chisquare(np.bincount(draws.left[8:-5:4])[1:]).pvalue > 1e-3
        assert (draws.left == draws.right)[5:-5].all()

    def test_stay_inside_paragraphs_and_skip_bad_ids(self, drawer):
        ids = np.array(
            [0, 0, 99, 0, -1, -1, 1, -7, 1, -1, 2, -1, 2**31 - 1, 3, 3, 3] * 20, np.int32
        )
        draws = drawer(ids, make_sampler(self.counts, 0, 5, 2, 4), 0)
        assert draws.words[:9].tolist() == [0, 0, 0, 1, 1, 2, 3, 3, 3]
        for at in np.flatnonzero(np.isin(draws.words, [1, 2])):
            assert set(draws.words[at - draws.left[at] : at + draws.right[at] + 1]) == {
                draws.words[at]
            }


@given(length=st.integers(1, 40_000), paragraph=st.integers(2, 3000))
def test_each_epoch_covers_the_corpus_once(length, paragraph):
    ids = np.arange(length, dtype=np.int32)
    ids[paragraph::paragraph] = -1
    spans = Spans(ids, epochs=2, seed=0)
    epochs = [spans.joined(range(e * spans.per_epoch, (e + 1) * spans.per_epoch)) for e in range(2)]
    for seen in epochs:
        assert np.array_equal(np.sort(seen[seen >= 0]), ids[ids >= 0])
    assert length < 2000 or not np.array_equal(*epochs)


def test_counts_and_offsets_past_2_to_the_31():
    spans = Spans(np.broadcast_to(np.int32(0), 2**32 + 5), epochs=1, seed=0)
    assert len(spans.joined(range(spans.total - 100, spans.total))) > 99 * spans.size
    sampler = make_sampler(np.array([2**40, 2**33]), 1e-4, 5, 10, 4)
    assert 0 < sampler.keep[0] < sampler.keep[1] < 1


@pytest.mark.parametrize(
    "env",
    [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}],
    ids=["bounds-checked", "narrow-vectors"],
)
def test_kernels_compiled_another_way(env, tmp_path):
    chosen = "cpu_ or glove_equals or TestDraws or senses or brute_force_count"
    files = ["training/word2vec/test_kernels.py"]
    if "NUMBA_BOUNDSCHECK" in env:
        files += ["io/test_corpus.py", "training/test_training.py"]
    arguments = ["-m", "pytest", "-q", "--basetemp", tmp_path / "run", "-k", chosen, *files]
    python(
        *arguments,
        env=env | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTEST_XDIST_WORKER": ""},
        cwd=ROOT / "tests",
    )
    assert list(tmp_path.glob("*/*.nbi")), "the compiled kernels are cached outside the package"
