"""A saved sentence is one that its grammar can go on from."""

import pytest

from synth.contract import Algorithm
from synth.language.checking import load_checked
from synth.search.space import derivation_of
from synth.search.trials import candidate_for


@pytest.mark.parametrize("others", ["differences, products, ratios", "formula(value=x1 / x2)"])
def test_derived_columns_are_found_in_the_grammar_although_they_were_saved_sorted(others):
    grammar = load_checked("composed", Algorithm)
    saved = candidate_for(f"with_columns(new=[linear_scores, {others}], then=cart)")
    found = derivation_of(saved.sentence, grammar)
    assert found.rule is grammar.start and candidate_for(found.text) == saved


def test_a_list_whose_order_matters_is_not_found_in_another_order(grammar_file):
    grammar = load_checked(grammar_file('start: "stacking(members=[j48, naive_bayes], meta=j48)"'), Algorithm)
    assert derivation_of("stacking(members=[naive_bayes, j48], meta=j48)", grammar).rule is not grammar.start
