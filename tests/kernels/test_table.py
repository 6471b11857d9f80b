import numpy as np
import pytest
from scipy import sparse

from synth.data.dataset import encode
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table
from tests.generated import mixed_data


def columns(random, n_rows):
    yield random.normal(size=n_rows)
    yield random.poisson(0.2, n_rows)
    yield 7 - random.poisson(0.3, n_rows)
    yield random.choice([-1e300, -2.5, -0.0, 0.0, 5e-324, 1e15, 1e15 + 1], n_rows)
    yield np.where(random.random(n_rows) < 0.7, np.nan, random.integers(-1, 2, n_rows))
    yield np.full(n_rows, np.nan)
    yield np.zeros(n_rows)
    yield random.choice([-1, 1], n_rows) * np.exp(random.normal(0, 100, n_rows))
    yield 1 + 0.5 ** random.integers(1, 53, n_rows) + 2.0**-52 * random.integers(0, 99, n_rows)
    yield random.permutation(n_rows) - n_rows // 2
    yield np.arange(n_rows) % 2 * -3
    yield np.where(random.random(n_rows) < 0.2, np.nan, random.integers(-5, 5, n_rows))
    yield np.append(random.integers(0, 9, n_rows - 1), 0.5)
    yield random.choice([-999_999_999, 999_999_999], n_rows)
    for edge in (-(10**9), 10**9, 2**31, 2**53):
        yield edge + random.integers(-3, 3, n_rows)
    yield random.choice([-1, 1], n_rows) * random.uniform(1e308, 1.7e308, n_rows)
    yield 5e-324 * random.integers(1, 99, n_rows)


def numeric_table(cells):
    n_rows, n_columns = cells.shape
    return Table(Matrix(cells), np.full(n_columns, -1, dtype=np.intc), np.zeros(n_rows, dtype=np.intc), 1)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_rows", [1, 2, 40, 700, 3000])
def test_a_column_is_its_commonest_value_and_its_other_entries_in_order(layout, n_rows):
    cells = np.column_stack(list(columns(np.random.default_rng(n_rows), n_rows)))
    table = numeric_table(layout(cells))
    for j, column in enumerate(cells.T):
        common, entries = table.decode(j)
        assert (column == common).sum() == np.unique(column[~np.isnan(column)], return_counts=True)[1].max(initial=0)
        others = [(row, None if np.isnan(value) else value) for row, value in enumerate(column) if value != common]
        assert entries == sorted(others, key=lambda entry: np.inf if entry[1] is None else entry[1])


@pytest.mark.parametrize("n_columns", [15, 17, 63, 64, 77])
def test_dense_and_sparse_tables_of_any_width_are_encoded_alike(n_columns):
    random = np.random.default_rng(n_columns)
    cells = np.column_stack([column for _ in range(4) for column in columns(random, 50)][:n_columns])
    dense, thin = (numeric_table(layout(cells)) for layout in (np.asarray, sparse.csr_array))
    assert [dense.decode(j) for j in range(n_columns)] == [thin.decode(j) for j in range(n_columns)]


def tall_cells(n_rows=2**15 + 1):
    random = np.random.default_rng(0)
    plain = random.normal(size=n_rows)
    special = [np.nan, np.inf, -np.inf, np.finfo(float).max, -0.0, 0.0]
    is_probed = np.arange(n_rows) % 61 == 0
    return np.column_stack(
        [
            plain,
            plain.round(3),
            1.7e12 + random.integers(0, 10**4, n_rows) / 7,  # which differ only in their last bits
            1 + 2.0**-52 * random.integers(0, 10**4, n_rows),
            np.where(random.random(n_rows) < 0.3, random.choice(special, n_rows), plain),
            *(np.where(is_probed, plain, common) for common in (0, np.nan, 9)),
        ]
    )


def test_tall_columns_of_many_values_are_encoded_as_sparse_ones_are():
    cells = tall_cells()
    dense, thin = (numeric_table(layout(cells)) for layout in (np.asarray, sparse.csr_array))
    for j in range(cells.shape[1]):
        assert dense.decode(j) == thin.decode(j)
    assert (dense.n_entries, dense.has_missing) == (thin.n_entries, True)


def test_a_huge_sparse_matrix_stays_sparse():
    cells = sparse.csr_array((np.ones(3), ([0, 1, 299_999], [5, 5, 199_999])), shape=(300_000, 200_000))
    assert encode(cells, np.arange(300_000) % 2).sample.table.n_entries == 3


@pytest.mark.parametrize("share", [0.1, 0.333, 0.5])
def test_a_holdout_takes_its_share_of_each_class_and_leaves_each_a_row(share):
    X, y = mixed_data(0, 200, n_classes=4)
    sample = encode(X, ["single", *y[1:]]).sample
    kept, held = sample.hold_out(share, 1)
    assert sorted([*kept.rows, *held.rows]) == list(range(200)) and 0 in kept.rows
    assert np.abs(np.bincount(held.labels, minlength=5) - share * np.bincount(sample.labels)).max() <= 1
    assert list(held.rows) == list(sample.hold_out(share, 1)[1].rows) != list(sample.hold_out(share, 2)[1].rows)


def test_a_sample_knows_its_weight_and_whether_it_is_pure():
    sample = encode(np.zeros((4, 1)), ["a", "b", "a", "a"], [1, 1, 1, 2.5]).sample
    parts = [sample.subset(np.array(rows, dtype=np.intp)) for rows in ([0, 1], [0, 2], [2, 3, 1], [])]
    assert [(part.total_weight, part.is_pure) for part in parts] == [(2, False), (2, True), (4.5, False), (0, True)]


def test_arrays_may_start_at_any_byte():
    def unaligned(array):
        return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)

    whole = encode(np.array([[1.0], [2.0], [4.0]]), ["a", "b", "a"]).sample
    table = Table(
        Matrix(unaligned(whole.table.matrix.source)), *map(unaligned, (whole.table.categories, whole.labels)), 2
    )
    sample = Sample(table, *map(unaligned, (whole.rows, whole.weights, whole.columns)))
    assert table.decode(0) == whole.table.decode(0)
    assert sample.labels.tolist() == [0, 1, 0]
    assert sample.weights.flags.aligned
