"""The words, windows and negatives that are drawn, and the order of the spans."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from glyph_hf.training.corpus.numbering import BREAK
from glyph_hf.training.word2vec.backends import torch_kernel
from glyph_hf.training.word2vec.sampling import Draws, Spans, draw, make_sampler


def draw_with_torch(ids, sampler, seed):
    sampler = sampler._replace(
        keep=torch.from_numpy(sampler.keep),
        accept=torch.from_numpy(sampler.accept),
        alias=torch.from_numpy(sampler.alias),
    )
    generator = torch.Generator().manual_seed(seed)
    draws = torch_kernel.draw_on_device(torch.from_numpy(ids), sampler, generator)
    return Draws(*(tensor.numpy() for tensor in draws))


@pytest.mark.parametrize("drawer", [draw, draw_with_torch])
class TestDraws:
    counts = np.array([50_000, 9000, 3000, 700, 200, 40, 5])

    def test_follow_word2vec_distributions(self, drawer):
        repeats = 30_000
        ids = np.tile(np.arange(len(self.counts), dtype=np.int32), repeats)
        sampler = make_sampler(self.counts, subsample=1e-3, window=5, negatives=10, block=4)
        draws = drawer(ids, sampler, seed=1)

        share = self.counts / self.counts.sum()
        kept = np.minimum((np.sqrt(share / 1e-3) + 1) * 1e-3 / share, 1)
        np.testing.assert_allclose(np.bincount(draws.words) / repeats, kept, atol=0.01)

        negatives = draws.negatives.ravel()
        noise = self.counts**0.75 / (self.counts**0.75).sum()
        assert stats.chisquare(np.bincount(negatives), noise * len(negatives)).pvalue > 1e-3

        # Away from the ends, a window's sizes are equally likely. Four words may share one.
        assert stats.chisquare(np.bincount(draws.left[8:-5:4])[1:]).pvalue > 1e-3
        assert (draws.left == draws.right)[5:-5].all()

    def test_stay_inside_paragraphs_and_skip_bad_ids(self, drawer):
        ids = [0, 0, 99, 0, BREAK, BREAK, 1, -7, 1, BREAK, 2, BREAK, 2**31 - 1, 3, 3, 3] * 20
        sampler = make_sampler(self.counts, subsample=0, window=5, negatives=2, block=4)
        draws = drawer(np.array(ids, np.int32), sampler, seed=0)
        assert draws.words[:9].tolist() == [0, 0, 0, 1, 1, 2, 3, 3, 3]
        for i in np.flatnonzero(np.isin(draws.words, [1, 2])):
            window = draws.words[i - draws.left[i] : i + draws.right[i] + 1]
            assert set(window) == {draws.words[i]}


@given(length=st.integers(1, 40_000), paragraph=st.integers(2, 3000))
def test_each_epoch_covers_the_corpus_once(length, paragraph):
    ids = np.arange(length, dtype=np.int32)
    ids[paragraph::paragraph] = BREAK
    spans = Spans(ids, epochs=2, seed=0)
    first_epoch = spans.joined(range(spans.per_epoch))
    second_epoch = spans.joined(range(spans.per_epoch, 2 * spans.per_epoch))
    for seen in (first_epoch, second_epoch):
        assert np.array_equal(np.sort(seen[seen != BREAK]), ids[ids != BREAK])
    if length >= 2000:
        assert not np.array_equal(first_epoch, second_epoch)


def test_counts_and_offsets_past_2_to_the_31():
    spans = Spans(np.broadcast_to(np.int32(0), 2**32 + 5), epochs=1, seed=0)
    assert len(spans.joined(range(spans.total - 100, spans.total))) > 99 * spans.size
    counts = np.array([2**40, 2**33])
    sampler = make_sampler(counts, subsample=1e-4, window=5, negatives=10, block=4)
    assert 0 < sampler.keep[0] < sampler.keep[1] < 1


def test_a_longer_block_gives_each_negative_the_same_step():
    sampler = make_sampler(np.arange(1, 9), subsample=0, window=5, negatives=7, block=4, spread=2)
    longer = sampler.in_blocks_of(16)
    assert longer.negatives * longer.negative_share == 7
    assert longer.block * longer.negative_share == sampler.block * sampler.negative_share
    assert longer.in_blocks_of(8).negatives == longer.negatives
