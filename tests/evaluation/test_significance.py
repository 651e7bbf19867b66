"""Steiger's test."""

import numpy as np
import pytest

from glyph_hf.evaluation.significance import steiger


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_steiger_equals_a_published_example():
    # Steiger (1980), case A: r = .4 and .5 with .1 between, on 103 people, gives Z = -0.89.
    assert steiger(0.4, 0.5, 0.1, 103)[0] == pytest.approx(-0.89, abs=0.005)


def test_steiger_rejects_a_true_null_one_time_in_twenty(random):
    covariance = [[1, 0.5, 0.5], [0.5, 1, 0.7], [0.5, 0.7, 1]]
    samples = map(np.corrcoef, random.multivariate_normal([0] * 3, covariance, (3000, 150)).mT)
    rejected = [steiger(r[0, 1], r[0, 2], r[1, 2], 150)[1] < 0.05 for r in samples]
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.012)
