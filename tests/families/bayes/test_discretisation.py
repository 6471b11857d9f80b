"""Cut points, against their definitions."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import entr

from synth.data.dataset import encode
from synth.kernels.core.budget import Budget
from synth.kernels.splits.discretisation import Method, cut_points
from tests.generated import mixed_data


def cuts_of(values, method, bins=0):
    sample = encode(np.array(values, dtype=float)[:, None], [0] * len(values)).sample
    return cut_points(sample, method, bins, Budget())[1].tolist()


def fayyad_irani(x, y, w):
    def describe(part):
        counts = np.bincount(y[part], w[part])
        return counts.sum(), np.count_nonzero(counts), entr(counts / counts.sum()).sum() / np.log(2)

    def left_over(cut):
        return round(sum(weight * bits for weight, _, bits in (describe(x <= cut), describe(x > cut))), 8)

    middles = [(low + high) / 2 for low, high in pairwise(np.unique(x))]
    if not middles:
        return []
    cut = min(middles, key=left_over)
    low = x <= cut
    (weight, k, h), (_, k1, h1), (_, k2, h2) = describe(x == x), describe(low), describe(~low)
    if weight * h - left_over(cut) <= np.log2(len(x) - 1) + np.log2(3**k - 2) - (k * h - k1 * h1 - k2 * h2):
        return []
    return [*fayyad_irani(x[low], y[low], w[low]), cut, *fayyad_irani(x[~low], y[~low], w[~low])]


@pytest.mark.parametrize("seed", range(6))
def test_mdl_cuts_follow_fayyad_and_irani(seed):
    X, y = mixed_data(seed, 120, n_classes=2 + seed % 3, noise=0)
    weights = np.random.default_rng(seed).uniform(1, 5, 120) if seed % 2 else None
    sample = encode(X, y, weights).sample.subset(np.arange(100))
    starts, points = cut_points(sample, Method.MDL, 0, Budget())
    assert len(points)
    for j, name in enumerate(X):
        expected = []
        if X[name].dtype == float:
            x = X[name].to_numpy()[:100]
            known = ~np.isnan(x)
            expected = fayyad_irani(x[known], sample.labels[known], sample.weights[known])
        np.testing.assert_allclose(points[starts[j] : starts[j + 1]], expected)


@pytest.mark.parametrize("seed", range(12))
def test_mdl_cuts_hold_on_columns_of_many_blocks(seed):
    """Classes in noisy bands, on values that are distinct, tied, or mostly one value, with some rows left out."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, 600)
    y = np.where(random.random(600) < 0.1 * (seed % 3), random.integers(2, size=600), (5 * x // 1) % (2 + seed % 4))
    x = np.where(random.random(600) < 0.05, np.nan, x.round(1 + seed % 2))
    x = np.where(abs(x - 0.3) < 0.1 * (seed % 5), 0.3, np.where(x < -0.85, -1, x))
    kept = (random.random(600) < 0.8) & ((x != 0.3) | (seed % 4 > 0))
    sample = encode(x[:, None], y, random.uniform(0.2, 4, 600) if seed >= 6 else None).sample.subset(kept)
    known = ~np.isnan(x[kept])
    expected = fayyad_irani(x[kept][known], sample.labels[known], sample.weights[known])
    assert len(expected) > 1
    np.testing.assert_allclose(cut_points(sample, Method.MDL, 0, Budget())[1], expected, atol=1e-12)


def test_equal_frequency_shares_out_what_a_common_value_leaves():
    assert cuts_of(range(12), Method.EQUAL_FREQUENCY, 4) == [2.5, 5.5, 8.5]
    assert cuts_of([0] * 20 + [1, 2, 3, 4, np.nan], Method.EQUAL_FREQUENCY, 3) == [0.5, 2.5]


def test_equal_width_divides_the_range():
    assert cuts_of([2, 3, 10, np.nan], Method.EQUAL_WIDTH, 4) == [4, 6, 8]
    assert cuts_of([-1.5e308, 1.5e308], Method.EQUAL_WIDTH, 2) == [0]


def test_zero_is_set_apart_from_either_sign():
    assert cuts_of([0, 0, 2, 5], Method.NON_ZERO) == [0]
    assert cuts_of([-4, -2, 0, 5], Method.NON_ZERO) == [-1, 0]
    assert cuts_of([1, 2], Method.NON_ZERO) == []


@pytest.mark.parametrize("method", Method)
def test_a_column_of_one_value_or_none_has_no_cut(method):
    assert cuts_of([3, 3, np.nan], method, 5) == cuts_of([np.nan] * 3, method, 5) == []
