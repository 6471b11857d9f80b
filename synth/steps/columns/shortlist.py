"""The few columns, of perhaps thousands, that derived columns are made from."""

import numpy as np

from synth.contract import Context
from synth.kernels.data.sample import Sample
from synth.kernels.splits.criteria import Criterion
from synth.kernels.splits.relevance import split_merits
from synth.models.arrays import Floats, Ints
from synth.models.formulas import tamed
from synth.models.widened import dense_columns

_SCREENED_ROWS = 1000
_MOST_PARTNERS = 4096  # columns that are tried as partners
_LEAST_FILLED = 0.2  # of a partner's cells that are not 0. It keeps the search from making sparse data dense.
_WORK_PER_CELL = 30


def gains(sample: Sample, context: Context) -> Floats:
    """The information gain of each of the table's columns, at its best cut. It is rounded, so that equals tie."""
    return split_merits(sample, Criterion.INFORMATION_GAIN, context.budget).round(10)


def ranked_columns(sample: Sample, context: Context) -> Ints:
    """The sample's numeric columns but for its dates, by falling information gain."""
    ranking, instants = _ranked_with_dates(sample, context), context.dates.instants
    return ranking[~np.isin(ranking, instants)] if instants else ranking


def ranked_dates(sample: Sample, context: Context) -> Ints:
    """The sample's dates and periods, by falling information gain."""
    instants = context.dates.instants
    ranking = _ranked_with_dates(sample, context) if instants else sample.columns[:0]
    return ranking[np.isin(ranking, instants)]


def _ranked_with_dates(sample: Sample, context: Context) -> Ints:
    def rank() -> Ints:
        numeric: Ints = sample.columns[sample.table.categories[sample.columns] < 0]
        return numeric[np.argsort(-gains(sample, context)[numeric], kind="stable")] if len(numeric) else numeric

    return context.shared((ranked_columns, sample.key), rank)


def cells_of(sample: Sample, columns: Ints) -> Floats:
    """A row for each of some columns, with its values in the sample as formulas read them."""
    source = sample.table.matrix.source
    if isinstance(source, np.ndarray):
        return tamed(source[np.ix_(sample.rows, columns)].T.astype(np.float64, order="C"))
    return tamed(dense_columns(source[sample.rows], columns))


def shortlist(sample: Sample, count: int, context: Context) -> Ints:
    """The numeric columns of highest gain, but with the last quarter of the places given to partners of the best.

    An income may say nothing alone, and much as the divisor of a debt. So a column's partner is the one that is most
    correlated with it once the class is known.
    """
    ranking, n_partners = ranked_columns(sample, context), count // 4
    if count >= len(ranking) or not n_partners:
        return ranking[:count]

    def choose() -> Ints:
        part, others = thinned(sample), ranking[count - n_partners :]
        filled = np.asarray(part.table.matrix.source[part.rows].astype(np.bool_).sum(axis=0)).ravel()
        others = others[filled[others] >= _LEAST_FILLED * len(part.rows)][:_MOST_PARTNERS]
        if len(others) < n_partners:
            return ranking[:count]
        context.budget.charge((_WORK_PER_CELL + n_partners) * len(part.rows) * len(others))
        shares, leaders = part.weights / part.total_weight, standardised(part, ranking[:n_partners])[0]
        for label in np.unique(part.labels):
            own = part.labels == label
            leaders[:, own] -= np.average(leaders[:, own], axis=1, weights=shares[own], keepdims=True)
        likeness = np.abs((leaders * shares) @ standardised(part, others)[0].T).round(10)
        partners: list[int] = []
        for row in likeness:
            row[partners] = -1
            partners.append(int(row.argmax()))
        return np.concatenate([ranking[: count - n_partners], others[partners]])

    return context.shared((shortlist, count, sample.key), choose)


def standardised(sample: Sample, columns: Ints) -> tuple[Floats, Floats]:
    """As `cells_of`, with a mean of 0 and a variance of 1, and what each was divided by. A missing value becomes 0."""
    cells, shares = cells_of(sample, columns), sample.weights / sample.total_weight
    is_missing = np.isnan(cells)
    cells -= np.fmin.reduce(cells, axis=1, keepdims=True)  # a constant becomes exactly 0
    cells[is_missing] = 0
    known_shares = ~is_missing @ shares
    cells -= (cells @ shares / np.where(known_shares > 0, known_shares, 1))[:, None]
    cells[is_missing] = 0
    deviations = np.sqrt(np.square(cells) @ shares)
    deviations[deviations == 0] = 1
    cells /= deviations[:, None]
    return cells, deviations


def thinned(sample: Sample, most_rows: int = _SCREENED_ROWS) -> Sample:
    """At most about `most_rows` rows. Only the larger classes lose any, and every class keeps its total weight."""
    if len(sample.rows) <= most_rows:
        return sample
    labels, random = sample.labels, np.random.default_rng(0)
    counts = np.bincount(labels)
    quota = max(np.flatnonzero(np.minimum.outer(np.arange(most_rows + 1), counts).sum(axis=1) <= most_rows)[-1], 1)
    drawn = [random.permutation(np.flatnonzero(labels == label))[:quota] for label in np.flatnonzero(counts)]
    kept = sample.subset(np.sort(np.concatenate(drawn)))
    before, after = np.bincount(labels, sample.weights), np.bincount(kept.labels, kept.weights)
    return kept.with_weights(kept.weights * before[kept.labels] / after[kept.labels])
