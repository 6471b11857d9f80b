from random import Random

import pytest

import synth.families  # noqa: F401
from synth.contract import Algorithm
from synth.errors import SynthError
from synth.families.rules.formula import RuleMerit
from synth.families.rules.heuristics import RuleHeuristic
from synth.families.tree.criteria import Criterion
from synth.language.compiling import abridge, compile_sentence, spell
from synth.language.expressions import spell_expression
from synth.language.formula_reading import formula
from synth.language.loading import load_grammar
from synth.language.matching import match
from synth.language.simplifying import simplified
from synth.search.trials import candidate_for
from tests.formulas import random_expression
from tests.generated import sampled_sentences


def heuristic(text):
    return compile_sentence(f"formula(merit={text})", RuleHeuristic)


def rules(text):
    return compile_sentence(
        f"rules(induce=covering(loop=repeat(find=beam(heuristic=formula(merit={text})))))", Algorithm
    )


@pytest.mark.parametrize(
    ("written", "spelt"),
    [
        ("p-1", "p - 1"),
        ("((p))+(n*P)", "p + n * P"),
        ("p-(n-P)", "p - (n - P)"),
        ("p+(n+P)", "p + (n + P)"),
        ("(p^n)^P - p^(n^P)", "(p^n)^P - p^n^P"),
        ("-2^2 + (-2)^2 * +1e-3", "-2^2 + (-2)^2 * 0.001"),
        ("p^-n*P", "p^-n * P"),
        ("min(p,-(n*P),)", "min(p, -(n * P))"),
    ],
)
def test_a_formula_is_spelt_with_the_brackets_that_it_needs(written, spelt):
    assert spell(heuristic(written)) == f"formula(merit={spelt})"
    assert heuristic(spelt) == heuristic(written)


def test_spelling_and_parsing_round_trip():
    random = Random(0)
    for _ in range(1000):
        read = formula(RuleMerit, spell_expression(random_expression(random, ["p", "n"], 5)))
        assert formula(RuleMerit, spell(read)) == read


@pytest.mark.parametrize(
    ("written", "simple"),
    [
        ("(n + p) * 1 - 0", "p + n"),
        ("1 + (n + p)", "p + n + 1"),
        ("p * (1 + 2)", "3 * p"),
        ("p * p / (n - n + 1)", "p^2"),
        ("p + -n - -P", "p - n + P"),
        ("-(n - p) + P / 0", "p - n"),
        ("abs(-sqrt(p)) * log2(3)", "log2(3) * sqrt(p)"),
        ("max(p, p) / p", "p / p"),
    ],
)
def test_simplifying(written, simple):
    assert abridge(simplified(heuristic(written))) == f"formula(merit={simple})"


def test_two_spellings_are_one_candidate():
    for frame, first, second in [
        ("tree(criterion=formula(impurity={}))", "1 + -sum(share * share)", "1 - sum(share^2)"),
        ("rules(induce=covering(post_process=each_rule(prune=drop_last(by=formula(merit={})))))", "n + p", "p + n"),
    ]:
        assert candidate_for(frame.format(first)) == candidate_for(frame.format(second))


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("formula(merit=gian)", "column 15: unknown variable 'gian'. Did you mean 'gain'"),
        ("formula(merit=ln(gain))", "column 15: unknown function 'ln'. The choices are: abs, exp, log, log2, max"),
        ("formula(merit=sum(gain))", "unknown function 'sum'"),
        ("formula(merit=min(gain))", "min takes two operands"),
        ("formula(merit=sqrt)", "sqrt is a function"),
        ("formula(merit=gain**2)", "A power is written with ^"),
        ("formula(merit=2 gain)", "column 17: expected ',' or ')'"),
        ("formula(merit=(gain)", "the sentence ends"),
        ("formula(merit=gain +)", "but found ')'"),
        ('formula(merit="gain")', "expected a formula"),
        ("formula(merit=gain * 1e101)", "too large"),
        ("formula(impurity=1 - share)", "column 22: 'share' has a value only inside sum"),
        ("formula(impurity=sum(sum(share)))", "a sum cannot be inside another"),
        ("1 - sum(share^2)", "A formula goes inside formula(impurity=...) or formula(merit=...)"),
        ("formula(gain)", "column 9: expected an argument's name"),
        ("formula(merit=" + "gain + " * 5000 + "1)", "a formula chains more than 60 operations"),
        ("formula(merit=" + "gain^" * 5000 + "1)", "nests more than 60 deep"),
        ("formula(merit=" + "-" * 5000 + "1)", "nests more than 60 deep"),
        ("formula(merit=" + "(" * 5000, "nests more than 60 deep"),
        ("formula(merit=" + " + ".join(["gain" + " * 2" * 20] * 20) + ")", "a formula has more than 500 numbers"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_formula_gets_its_cause_and_place(sentence, message):
    with pytest.raises(SynthError) as caught:
        compile_sentence(sentence, Criterion)
    assert message in str(caught.value)


@pytest.mark.parametrize("name", ["tree_formula", "rule_formula"])
def test_a_drawn_formula_and_its_simplified_form_match_their_grammar(name):
    grammar = load_grammar(name)
    for sentence in sampled_sentences(name, 15):
        algorithm = compile_sentence(sentence, Algorithm)
        for wanted in {algorithm, simplified(algorithm)}:
            derivation = match(grammar, wanted)
            assert derivation and compile_sentence(derivation.text, Algorithm) == wanted, spell(wanted)


@pytest.mark.parametrize(
    ("body", "matched", "refused"),
    [
        ('"p" | "n" | "(" e "+" e ")" | "(" e ")^2"', ["p + n + p", "p + (n + p)", "(p + n)^2"], ["p - n", "p^3"]),
        ('"p" | "n" | e ("*" | "-") e', ["p - n * p - n"], ["(p - n) * p", "p - (n - p)"]),
        ('("sqrt(" | "-(") e ")" | "min(" e "," e ")" | "p"', ["sqrt(min(-p, p))"], ["max(p, p)"]),
        ('"p+" int{"-3","3"} | int{"-3","3"} "^p"', ["p + 2", "p + -2", "-3^p"], ["p + 4", "p + 0.5", "(-3)^p"]),
        ('"(p+n)*P" | "(" e', ["(p + n) * P"], ["p + n * P", "p + n"]),
    ],
)
def test_a_grammar_matches_what_it_can_spell_whatever_its_brackets(grammar_file, body, matched, refused):
    start = '"rules(induce=covering(loop=repeat(find=beam(heuristic=formula(merit=" e ")))))"'
    grammar = load_grammar(grammar_file(f"%import prelude (int)\nstart: {start}\ne: {body}"))
    for text in matched:
        assert compile_sentence(match(grammar, rules(text)).text, Algorithm) == rules(text)
    assert [text for text in refused if match(grammar, rules(text))] == []


def test_a_deep_formula_is_matched_without_trying_every_bracketing():
    text = "p"
    for _ in range(12):
        text = f"n - (({text}) * P + 1)"
    assert compile_sentence(match(load_grammar("rule_formula"), rules(text)).text, Algorithm) == rules(text)
