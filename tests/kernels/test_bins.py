"""The binned view of a sample, and its histograms, against plain NumPy."""

import numpy as np
import pytest
from scipy import sparse

from synth.kernels.core.budget import Budget
from synth.kernels.data.bin_sums import histogram_of
from synth.kernels.data.bins import Bins
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table

pytestmark = pytest.mark.usefixtures("each_instruction_set")
CATEGORIES = np.array([-1, -1, -1, -1, -1, -1, -1, 5], dtype=np.intc)


def awkward_cells(seed, n_rows=200):
    random = np.random.default_rng(seed)
    cells = np.column_stack(
        [
            random.normal(size=n_rows),
            random.poisson(0.3, n_rows),
            np.where(random.random(n_rows) < 0.4, 7, random.uniform(0, 10, n_rows)),
            random.choice([-np.inf, -1e308, 0, 5e-324, 1, 1e308, np.inf], n_rows),
            np.where(random.random(n_rows) < 0.8, np.nan, random.integers(3, size=n_rows)),
            np.full(n_rows, np.nan),
            np.arange(n_rows) >= 90,  # commonest in the table, but not in its first rows
            random.choice(4, n_rows, p=[0.1, 0.6, 0.2, 0.1]),
        ]
    )
    return np.where(random.random(cells.shape) < 0.05 * (seed % 2), np.nan, cells)


def bins_of(cells, rows, max_bins, categories=CATEGORIES):
    table = Table(Matrix(cells), categories, np.zeros(cells.shape[0], dtype=np.intc), 1)
    return Bins(Sample(table, np.asarray(rows, dtype=np.intc), np.ones(len(rows))), max_bins, Budget())


@pytest.mark.parametrize("max_bins", [2, 5, 32])
@pytest.mark.parametrize("seed", range(4))
def test_each_row_is_in_the_bin_that_the_cuts_give(seed, max_bins):
    cells, rows = awkward_cells(seed), np.random.default_rng(seed).permutation(130)
    bins, first = bins_of(cells, rows, max_bins), 0
    for column, values in enumerate(cells[rows].T):
        if CATEGORIES[column] >= 0:
            places, n_known = values, CATEGORIES[column]
        else:
            cuts = bins.cuts(column)
            places, n_known = np.searchsorted(cuts, values), len(cuts) + (not np.isnan(values).all())
            assert np.isfinite(cuts).all()
            assert len(set(places[~np.isnan(values)])) == n_known <= max_bins + 2 * np.isinf(values).any()
        np.testing.assert_array_equal(bins.by_row()[:, column], first + np.where(np.isnan(values), n_known, places))
        first += n_known + np.isnan(values).any()
    assert bins.n_bins == first


def test_bins_are_even_but_a_common_value_has_its_own_and_cuts_are_short():
    cells = awkward_cells(0, 1600)
    bins = bins_of(cells, range(1600), 16)
    assert np.bincount(bins.by_row()[:, 0]).tolist() == [100] * 16
    assert bins.cuts(1) == [count + 0.5 for count in range(int(cells[:, 1].max()))]
    own = bins.by_row()[:, 2]
    assert set(cells[own == own[cells[:, 2] == 7][0], 2]) == {7}
    assert all(len(repr(cut)) <= 9 for cut in bins.cuts(0))


def test_neither_other_rows_nor_sparse_storage_change_the_bins():
    cells = awkward_cells(1)
    expected = bins_of(cells[:120], range(120), 8)
    for stored in (cells, sparse.csr_array(cells)):
        bins = bins_of(stored, range(120), 8)
        np.testing.assert_array_equal(bins.by_row(), expected.by_row())
        assert [bins.cuts(column) for column in range(7)] == [expected.cuts(column) for column in range(7)]


def test_sparse_data_stays_sparse():
    cells = sparse.random_array((4000, 500), density=0.002, format="csr", rng=0).ceil()
    assert bins_of(cells, range(4000), 32, np.full(500, -1, dtype=np.intc)).nbytes < 4000 * 500 / 8


@pytest.mark.parametrize("width", [1, 2, 4, 6, 8, 11])
def test_a_histogram_and_its_sibling_hold_the_sums_by_bin(width):
    random = np.random.default_rng(width)
    bins = bins_of(awkward_cells(width, 400), random.permutation(400)[:300], 6)
    values, order = random.normal(size=(300, width)), random.permutation(300).astype(np.intc)

    def expected(positions):
        sums = np.zeros((bins.n_bins + 1, width))
        for position, own in zip(positions, bins.by_row()[positions], strict=True):
            sums[[*own, -1]] += values[position]
        return sums

    parent = histogram_of(bins, order[:280], values, Budget())
    np.testing.assert_allclose(parent, expected(order[:280]), atol=1e-11)
    np.testing.assert_allclose(
        histogram_of(bins, order[:70], values, Budget(), parent), expected(order[70:280]), atol=1e-11
    )
    assert not histogram_of(bins, order[:0], values, Budget()).any()
