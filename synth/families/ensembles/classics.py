"""Ensembles of our own trees, which grow several times faster than scikit-learn's."""

import synth.families.tree  # noqa: F401  (the sentences name its components)
from synth.contract import Algorithm
from synth.families.ensembles.bagging import Bagging
from synth.families.ensembles.boosting import Boosting
from synth.language.compiling import compile_sentence
from synth.language.components import preset

_RANDOM_TREE = "tree(criterion=gini, branching=binary, stop=min_rows(n=1), attributes=random_share(share=0.3))"
_PRUNED_TREE = "tree(criterion=gini, branching=binary, stop=min_rows(n=2), prune=error_based(confidence=0.25))"

preset("bagged_trees", Bagging(base=compile_sentence(_RANDOM_TREE, Algorithm), n=50), "A forest of 50 of our trees.")
preset("ada_boost", Boosting(base=compile_sentence(_PRUNED_TREE, Algorithm), n=30), "30 boosted, pruned trees.")
