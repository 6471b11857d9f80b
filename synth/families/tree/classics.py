"""The classic tree algorithms, as sentences."""

import synth.families.linear  # noqa: F401  (lmt names its components)
from synth.contract import Algorithm
from synth.families.tree.algorithm import TreeAlgorithm
from synth.language.compiling import compile_sentence
from synth.language.components import preset

_CLASSICS = {
    "j48": (
        "C4.5, as Weka's J48 has it.",
        """criterion=gain_ratio, stop=min_rows(n=2), prune=error_based(confidence=0.25), collapse=true,
        numeric=cuts(penalty=true, scaled_minimum=true, at_value=true, least_gap=1e-5)""",
    ),
    "cart": (
        "CART: binary Gini splits, and cost-complexity pruning on held-out rows.",
        "criterion=gini, branching=binary, stop=min_rows(n=2), prune=cost_complexity(se=0.5, holdout=0.2)",
    ),
    "rep_tree": (
        "An information-gain tree, with reduced-error pruning on a third of the rows.",
        """criterion=information_gain, stop=min_rows(n=2), missing_score=spread,
        prune=reduced_error(holdout=0.333, backfit=true)""",
    ),
    "random_tree": (
        "An unpruned information-gain tree that looks at a few random columns in each node.",
        "criterion=information_gain, stop=min_rows(n=1), attributes=random_log",
    ),
    "decision_stump": (
        "One binary split by entropy, with a third branch for missing values.",
        """criterion=information_gain, branching=one_against_rest, stop=any_of(stops=[min_rows(n=1),
        max_depth(n=1)]), missing_score=own_branch, missing_train=own_branch, missing_predict=halt""",
    ),
    "lmt": (
        "A logistic model tree: a small tree with logistic regression in its leaves, pruned by their errors.",
        """criterion=gain_ratio, branching=binary, stop=min_rows(n=15), prune=cost_complexity(se=1, holdout=0.3),
        leaves=fitted(model=logistic, min_rows=15, max_leaves=8)""",
    ),
}

for _name, (_summary, _arguments) in _CLASSICS.items():
    preset(_name, compile_sentence(f"{TreeAlgorithm.name}({_arguments})", Algorithm), _summary)
