import pandas as pd
import pytest

from synth import Learner
from synth.contract import Algorithm
from synth.errors import SynthError
from synth.kernels.rulebook import Operator, RuleBook
from synth.language.compiling import compile_sentence, spell
from tests.families.rules import oracle
from tests.generated import fit, sampled_sentences


def test_rules_print_in_the_names_of_the_data():
    X = pd.DataFrame({"age": [1, 2, 3, 4, 5, 6, 7, 8, 9], "coat": [*"aaaaaa", "fur", "fur", "fur"]})
    y = pd.Series(["young"] * 4 + ["old"] * 2 + ["cat"] * 3, name="kind")
    assert Learner("rules").fit(X[["coat", "age"]], y).describe().splitlines() == [
        "3 rules for kind; the first that matches decides",
        "",
        "IF age <= 4.5 THEN young (covers 4, 100.0% right)",
        "IF coat = fur THEN cat (covers 3, 100.0% right)",
        "OTHERWISE old (covers 2, 100.0% right)",
    ]
    assert Learner("zero_r").fit(X, y).describe().endswith("ALWAYS young (covers 9, 44.4% right)")


def test_redundant_conditions_are_merged():
    book = RuleBook(2)
    upper = [(0, Operator.AT_MOST, 5, 0.5), (0, Operator.BELOW, 3, 0.5), (0, Operator.AT_MOST, 3, 1)]
    lower = [(0, Operator.AT_LEAST, 1, 0), (0, Operator.ABOVE, 1, 0), (0, Operator.ABOVE, 0, 0)]
    book.append([*upper, *lower, *[(1, Operator.EQUALS, 2, 0)] * 2], 0, [1, 0])
    assert book.export()[0][0] == [(0, Operator.BELOW, 3, 0.25), (0, Operator.ABOVE, 1, 0), (1, Operator.EQUALS, 2, 0)]


def test_caps_hold_after_every_phase():
    sample, capped = oracle.data(0, 150).sample, 0
    for sentence in ["jrip", "part", *sampled_sentences("rules", 150)]:
        algorithm = compile_sentence(sentence, Algorithm)
        if algorithm.induce.name in ("covering", "partial_trees"):
            algorithm = algorithm.changed(induce=algorithm.induce.changed(max_rules=3, max_conditions=2))
            rules = fit(spell(algorithm), sample).rules
            assert len(rules) <= 4 and max(len(rule.conditions) for rule in rules) <= 2, sentence
            capped += len(rules) == 4
    assert capped > 30


@pytest.mark.parametrize(
    "damage",
    [
        lambda rules: rules.clear(),
        lambda rules: rules.pop(),
        lambda rules: rules[0].update(label=2),
        lambda rules: rules[0].update(label=-1),
        lambda rules: rules[0].update(counts=[1]),
        lambda rules: rules[0].update(counts=[1, -1]),
        lambda rules: rules[0].update(counts=[1, float("nan")]),
        lambda rules: rules[0]["conditions"][0].update(column=7),
        lambda rules: rules[0]["conditions"][0].update(column=-1),
        lambda rules: rules[0]["conditions"][0].update(operator="~"),
        lambda rules: rules[0]["conditions"][0].update(missing_share=2),
        lambda rules: rules[0]["conditions"][0].update(column=0, operator="="),
        lambda rules: rules[0]["conditions"][0].update(column=3, operator="<="),
        lambda rules: rules[0]["conditions"][0].update(column=3, operator="=", value=2),
    ],
)
def test_a_damaged_record_is_refused(damage):
    data = oracle.data(0)
    record = fit("part", data.sample).to_record()
    damage(record["rules"])
    with pytest.raises(SynthError):
        compile_sentence("part", Algorithm).restore(record, data.schema)
