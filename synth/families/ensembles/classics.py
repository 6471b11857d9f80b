"""Ensembles of our own trees, which need neither a worker process nor skops."""

import synth.families.tree  # noqa: F401  (the sentences name its components)
from synth.contract import Algorithm
from synth.families.ensembles.bagging import Bagging
from synth.families.ensembles.boosting import Boosting
from synth.language.compiling import compile_sentence
from synth.language.components import preset

# Both keep 50 columns, since a node partitions every column, whether or not it looks at it.
_FOREST = f"""{Bagging.name}(n=50, select=best(k=50),
    base=tree(criterion=gini, branching=binary, stop=min_rows(n=1), attributes=random_share(share=0.3)))"""
_BOOSTED = f"""{Boosting.name}(n=30, select=best(k=50),
    base=tree(criterion=gini, branching=binary, stop=min_rows(n=2), prune=error_based(confidence=0.25)))"""

preset("bagged_trees", compile_sentence(_FOREST, Algorithm), "A random forest of 50 of our trees.")
preset("ada_boost", compile_sentence(_BOOSTED, Algorithm), "30 rounds of AdaBoost with pruned trees.")
