"""Local scores, wrapper scores and tests of independence, against their definitions and SciPy."""

from itertools import combinations
from math import prod

import numpy as np
import pytest
from scipy import stats

from synth.families.bayes.scores import IndependenceTest, NetworkScore
from synth.kernels.bayes.graph import Graph
from synth.kernels.bayes.independence import chi_squared_tail
from synth.kernels.core.budget import Budget
from synth.language.compiling import compile_sentence
from tests.families.bayes.oracle import Discrete, discrete, held_out_shares, local_score, wrapper_score

# Between them they reach the grid and the tallies, with and without a byte for each row.
SHAPES = {
    "dense": discrete(0, [3, 2, 4, 3, 2], 300),
    "sparse": discrete(1, [2, 2, 3, 5, 2], 300, rare=True),
    "weighted": discrete(2, [3, 2, 4, 3, 2], 120, weighted=True),
    "many values": discrete(3, [4, 300, 12, 9, 2], 200),
    "large counts": discrete(4, [2, 2], 5000),
}
LOCAL = [("bayes", None), ("bayes", 3), ("bdeu", None), ("bdeu", 10), ("entropy", None), ("aic", None), ("mdl", None)]


def ints(values):
    return np.array(values, dtype=np.intc)


def families(data):
    """Larger families come first, so that smaller ones can be summed from them."""
    for node in data.nodes:
        others = [other for other in data.nodes if other != node]
        for size in (3, 2, 1, 0):
            for parents in list(combinations(others, size))[::2]:
                yield node, list(parents)[::-1], [other for other in others if other not in parents]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "prior"), LOCAL)
@pytest.mark.crossed
def test_local_scores_follow_their_formulas(name, prior, shape):
    data = SHAPES[shape]
    score, variables = compile_sentence(f"{name}(prior={prior})" if prior else name, NetworkScore), data.variables()
    alone, remembering = score.scorer(variables, Budget()), score.scorer(variables, Budget())
    for node, parents, others in families(data):
        expected = local_score(data, name, node, parents, prior)
        gains = [local_score(data, name, node, [*parents, other], prior) - expected for other in others]
        assert alone.of_family(node, ints(parents)) == pytest.approx(expected, abs=1e-8)
        for scorer in (score.scorer(variables, Budget()), remembering):
            np.testing.assert_allclose(scorer.of_additions(node, ints(parents), ints(others)), gains, 1e-10, 1e-8)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("sentence", "name", "options"),
    [
        ("leave_one_out", "leave_one_out", {}),
        ("leave_one_out(hits=true)", "leave_one_out", {"hits": True}),
        ("k_fold", "k_fold", {}),
        ("k_fold(folds=3, hits=true)", "k_fold", {"folds": 3, "hits": True}),
        ("cumulative", "cumulative", {}),
        ("cumulative(hits=true)", "cumulative", {"hits": True}),
        ("local_criterion", "local_criterion", {}),
    ],
)
def test_wrapper_scores_predict_rows_that_were_not_counted(sentence, name, options, weighted):
    data = discrete(5, [3, 2, 3, 2], 37, weighted)
    for network, node, others in (([[], [0], [0], [0]], 2, [1, 3]), ([[], [], [], []], 0, [1, 2])):
        scorer = compile_sentence(sentence, NetworkScore).scorer(data.variables(), Budget())
        expected = wrapper_score(data, name, network, **options)
        assert Graph(scorer, ints(data.nodes), 3, bool(network[1])).rating() == pytest.approx(expected)
        for other, gain in zip(others, scorer.of_additions(node, ints(network[node]), ints(others)), strict=True):
            changed = [own + [other] * (child == node) for child, own in enumerate(network)]
            assert expected + gain == pytest.approx(wrapper_score(data, name, changed, **options))


@pytest.mark.parametrize("sentence", ["leave_one_out", "k_fold(folds=3)", "cumulative"])
def test_wrapper_scores_leave_out_whole_groups(sentence):
    plain, groups = discrete(5, [3, 2, 3, 2], 36), np.arange(36) % 9
    data, network = Discrete(plain.codes, plain.arities, plain.weights, groups), [[], [0], [0], [0]]
    may_use = {
        "leave_one_out": lambda row: groups != groups[row],
        "k_fold(folds=3)": lambda row: groups // 3 != groups[row] // 3,
        "cumulative": lambda row: groups < groups[row],
    }
    expected = held_out_shares(data, network, may_use[sentence])[np.arange(36), data.codes[:, 0]].sum()
    scorer = compile_sentence(sentence, NetworkScore).scorer(data.variables(), Budget())
    assert Graph(scorer, ints(data.nodes), 3, True).rating() == pytest.approx(expected)


def statistic(data, node, other, given, kind):
    """The sum of SciPy's statistics over the configurations of `given`."""
    strata = {}
    for key, row in data.counts(node, [other, *given]).items():
        strata.setdefault(key[1:], []).append(row)
    tables = [np.array(rows)[:, np.any(rows, axis=0)] for rows in strata.values()]
    return sum(stats.chi2_contingency(table, correction=False, lambda_=kind).statistic for table in tables)


@pytest.mark.parametrize("shape", ["dense", "sparse", "weighted"])
@pytest.mark.parametrize(
    ("node", "other", "given"), [(1, 0, []), (3, 4, []), (2, 4, [0]), (4, 3, [1, 0]), (0, 4, [1, 2, 3])]
)
def test_independence_tests_are_scipys(shape, node, other, given):
    data = SHAPES[shape]
    freedom = (data.arities[node] - 1) * (data.arities[other] - 1) * prod(data.arities[each] for each in given)
    pearson, g = (statistic(data, node, other, given, kind) for kind in ("pearson", "log-likelihood"))
    expected = {
        "chi_squared": stats.chi2.sf(pearson, freedom),
        "g_squared": stats.chi2.sf(g, freedom),
        "mutual_information": g / (2 * data.weights.sum()),
        "score_comparison(score=bdeu)": local_score(data, "bdeu", node, [*given, other])
        - local_score(data, "bdeu", node, given),
    }
    variables = data.variables()
    for sentence, value in expected.items():
        tester = compile_sentence(sentence, IndependenceTest).tester(variables, Budget())
        assert tester.of(node, other, ints(given)) == pytest.approx(value, rel=1e-7, abs=0), sentence


@pytest.mark.parametrize("freedom", [1, 2, 7, 100, 5000, 1e6])
def test_the_chi_squared_tail_is_scipys(freedom):
    for share in (0, 1e-6, 0.3, 0.99, 1, 1.01, 1.5, 20):
        expected = stats.chi2.sf(share * freedom, freedom)
        assert chi_squared_tail(share * freedom, freedom) == pytest.approx(expected, rel=1e-6, abs=1e-300)
