"""Trees that come from other trees in the cache are those of a cold fit, at the same work."""

from itertools import product

import pytest

from synth.contract import Algorithm, Cache, Context
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence
from tests.generated import mixed_data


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
