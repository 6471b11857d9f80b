"""Trees that come from other trees in the cache are those of a cold fit, at the same work."""

from itertools import product
from random import Random

import pytest

from synth.contract import Algorithm, Cache, Context
from synth.data.dataset import encode
from synth.families.tree.algorithm import TreeAlgorithm
from synth.families.tree.pruning import NoPruning
from synth.families.tree.stops import Stop
from synth.language.compiling import compile_sentence, spell
from tests.generated import mixed_data, sampled_sentences


def fitted(sentence, sample, cache):
    context = Context(cache=cache)
    model = compile_sentence(sentence, Algorithm).fit(sample, context)
    return model.to_record(), context.budget.work


@pytest.mark.parametrize("dropped", [[], ["colour", "shape"]])
@pytest.mark.parametrize("missing", [0, 0.15])
def test_raised_trees_are_shared_only_among_fits_that_would_raise_alike(missing, dropped):
    X, y = mixed_data(3, 300, missing=missing, noise=0.3)
    sample, cache = encode(X.drop(columns=dropped), y).sample, Cache()
    choices = ("spread", "drop", "copy", "own_branch"), ("binary", "multiway"), ("true", "false"), (0.1, 0.5)
    for parts in product(*choices):
        sentence = "tree(missing_train={}, branching={}, collapse={}, prune=error_based(confidence={}))".format(*parts)
        assert fitted(sentence, sample, cache) == fitted(sentence, sample, Cache(0))


STOPS = [
    *("pure", "min_rows(n=2)", "min_rows(n=5)", "max_leaves(n=6)"),
    *(f"max_depth(n={n})" for n in (1, 3, 6)),
    *(f"min_share(share={share})" for share in (0.02, 0.1, 1)),
    *(f"majority(share={share})" for share in (0.01, 0.7, 0.9)),
    *(f"any_of(stops=[{stop}, max_depth(n=3)])" for stop in ("min_rows(n=5)", "max_leaves(n=6)", "majority")),
]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("grammar", ["head_dt", "tree_formula"])
def test_a_tree_cut_back_is_the_one_that_would_have_grown(grammar, seed):
    sample = encode(*mixed_data(seed, 250, 2 + seed % 3, missing=0.15 * (seed % 2))).sample
    algorithm, cache = compile_sentence(*sampled_sentences(grammar, 1, seed), Algorithm), Cache()
    for stop in Random(seed).choices(STOPS, k=25):
        varied = spell(algorithm.changed(stop=compile_sentence(stop, Stop), prune=NoPruning()))
        assert fitted(varied, sample, cache) == fitted(varied, sample, Cache(0))


def test_earlier_stops_need_no_growth_of_their_own(monkeypatch):
    sample, cache = encode(*mixed_data(0)).sample, Cache()
    whole, _ = fitted("tree", sample, cache)
    monkeypatch.delattr(TreeAlgorithm, "_grow")
    for stop in ("max_depth(n=2)", "min_share(share=0.3)", "majority(share=0.7)"):
        assert len(fitted(f"tree(stop={stop})", sample, cache)[0]["nodes"]) < len(whole["nodes"])


def test_prunings_on_one_fold_hold_out_the_same_rows_and_share_their_growth(monkeypatch):
    sample, cache = encode(*mixed_data(0, 250)).sample, Cache()

    def record(prune, context):
        return compile_sentence(f"tree(prune={prune})", Algorithm).fit(sample, context).to_record()

    alone = record("cost_complexity(se=0, holdout=0.3)", Context(5))
    assert alone != record("cost_complexity(se=0, holdout=0.3)", Context(6, cache=cache))
    record("reduced_error(holdout=0.3)", Context(1, cache=cache, common_seed=5))
    monkeypatch.delattr(TreeAlgorithm, "_grow")
    assert record("cost_complexity(se=0, holdout=0.3)", Context(2, cache=cache, common_seed=5)) == alone
