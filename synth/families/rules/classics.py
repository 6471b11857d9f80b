"""The classic rule algorithms, as sentences."""

from synth.contract import Algorithm
from synth.families.rules.algorithm import RuleAlgorithm
from synth.language.compiling import compile_sentence
from synth.language.components import preset

_CLASSICS = {
    "jrip": (
        "RIPPER, as Weka's JRip has it.",
        """covering(model=class_by_class(order=rarest_first, description_length=true, optimise=2), resplit=true,
        loop=repeat(find=beam(until=no_negatives, heuristic=smoothed_gain, admit=min_covered(n=2), at_value=true),
        prune=drop_final_run(by=laplace, or_all=true)))""",
    ),
    "part": ("PART: a list of rules from partial C4.5 trees.", "partial_trees(least_gap=1e-5)"),
    "cn2": (
        "CN2: an ordered list, by beam search on Laplace confidence with a significance test.",
        "covering(loop=repeat(find=beam(heuristic=laplace, admit=significant(level=0.01), width=5)))",
    ),
    "one_r": ("OneR: rules on the single best column.", "one_attribute(min_rows=6)"),
    "decision_table": ("The majority of each cell of a few discretised columns.", "lookup_table(min_rows=2)"),
    "zero_r": ("The majority class.", "default_only"),
}

for _name, (_summary, _induction) in _CLASSICS.items():
    preset(_name, compile_sentence(f"{RuleAlgorithm.name}(induce={_induction})", Algorithm), _summary)
