"""Trees grown from histograms, against the same trees grown from sorted entries: the same tests, for the same work."""

import numpy as np
import pytest

from synth.contract import Algorithm, Context
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence

pytestmark = pytest.mark.usefixtures("each_instruction_set")
N_ROWS = 12_000
LARGEST = np.finfo(float).max


def with_a_spike(random):
    """The commonest value lies inside a coarse bin. One column is mostly that value."""
    return random.normal(size=(N_ROWS, 4)) * (random.random((N_ROWS, 4)) < [0.9, 0.7, 0.3, 1])


def with_extremes(random):
    X = random.normal(size=(N_ROWS, 3)).round(3)
    return np.where(np.abs(X) > 2, np.copysign(random.choice([LARGEST, np.inf], X.shape), X), X)


SHAPES = {
    "few values": lambda random: random.binomial([1, 4, 9, 30, 2], 0.5, (N_ROWS, 5)) - 2.0,
    "twins": lambda random: np.repeat(random.integers(0, 30, (N_ROWS, 2)), 2, axis=1) * [1.0, 1, 1, -1],
    "distinct": lambda random: random.normal(size=(N_ROWS, 3)),
    "a spike": with_a_spike,
    "ties and extremes": with_extremes,
}
TREES = [
    "tree(criterion=gini, stop=max_leaves(n=10))",
    "tree(criterion=information_gain, stop=max_leaves(n=10))",
    "tree(criterion=information_gain, stop=any_of(stops=[max_depth(n=3), min_rows(n=700)]))",
    "tree(criterion=gini, stop=min_rows(n=1))",
    "tree(criterion=information_gain, stop=min_rows(n=3))",
    "j48",
]


def grown(sentence, X, y, rows, unused_cell):
    """A missing value anywhere in the table rules histograms out, even in a column that the sample lacks."""
    unused = np.zeros(len(y))
    unused[0] = unused_cell
    sample = encode(np.column_stack([X, unused]), y).sample.subset(rows)
    context = Context()
    algorithm = compile_sentence(sentence, Algorithm)
    tree = algorithm._grow(sample.with_columns(np.arange(X.shape[1], dtype=np.intc)), context).tree
    return tree.export(), context.budget.work


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n_classes", "share"), [(2, 1), (4, 0.95), (9, 0.6)])
@pytest.mark.crossed
def test_histograms_change_neither_the_tree_nor_its_work(shape, n_classes, share):
    random = np.random.default_rng(n_classes)
    X = SHAPES[shape](random)
    signal = X.clip(-20, 20) @ random.normal(size=X.shape[1])
    signal += random.normal(scale=signal.std() / 4, size=N_ROWS)
    y = np.searchsorted(np.quantile(signal, np.linspace(0, 1, n_classes + 1)[1:-1] ** 2), signal)
    rows = random.permutation(N_ROWS)[: int(share * N_ROWS)]
    for sentence in TREES:
        assert grown(sentence, X, y, rows, 1) == grown(sentence, X, y, rows, np.nan), sentence
