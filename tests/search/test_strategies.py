from random import Random

import pytest

import synth.families  # noqa: F401
from synth.contract import Algorithm
from synth.language.compiling import compile_sentence
from synth.language.grammar import Alternative
from synth.language.loading import load_grammar
from synth.language.matching import match
from synth.search.strategies import Strategy
from synth.search.strategies.base import Individual
from synth.search.strategies.nsga2 import crowded_order
from tests.search.runs import STRATEGIES
from tests.toy import RECURSIVE, Shape

every_strategy = pytest.mark.parametrize("name", STRATEGIES)


def start(sentence, grammar, seed=0):
    return compile_sentence(sentence, Strategy).start(grammar, Random(seed))


def evolve(name, grammar, fitness, count, seed=0, size=lambda text: 0):
    strategy, proposed = start(name, grammar, seed), []
    while len(proposed) < count:
        batch = [proposal.derivation for proposal in strategy.propose(100)]
        strategy.tell([Individual(d, fitness(d.text), size(d.text), at) for at, d in enumerate(batch, len(proposed))])
        proposed += batch
    return proposed


def assert_derived_by(grammar, derivation):
    assert derivation.rule is grammar.start and derivation.depth <= grammar.most_depth
    for _, node in derivation.walk():
        if isinstance(node.choice, Alternative):
            assert node.choice in node.rule.alternatives
            assert tuple(child.rule for child in node.children) == node.choice.children
        else:
            assert node.choice in node.rule.span


@every_strategy
@pytest.mark.parametrize(("source", "slot"), [("tree", Algorithm), (RECURSIVE, Shape)], ids=["tree", "recursive"])
@pytest.mark.crossed
def test_proposals_belong_to_their_grammar_even_when_size_is_rewarded(name, source, slot, grammar_file):
    grammar = load_grammar(source if source == "tree" else grammar_file(source))
    proposed = evolve(name, grammar, lambda text: min(len(text), 400), 600)
    for derivation in proposed:
        assert_derived_by(grammar, derivation)
    for derivation in proposed[::15]:
        assert match(grammar, compile_sentence(derivation.text, slot))


@every_strategy
def test_operators_work_at_the_least_depth(name, grammar_file):
    grammar = load_grammar(grammar_file(RECURSIVE))
    grammar.most_depth = grammar.start.least_depth
    assert {derivation.text for derivation in evolve(name, grammar, len, 300)} == {"dot"}


@every_strategy
def test_a_seed_repeats_the_proposals(name):
    grammar = load_grammar("head_dt")
    first, again, other = ([d.text for d in evolve(name, grammar, len, 300, seed)] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["ga", "ggp", "ageing", "nsga2"])
def test_evolution_solves_what_random_search_cannot(name, grammar_file):
    grammar = load_grammar(grammar_file('start: digit~12\ndigit: "0" | "1" | "2" | "3"'))

    def best(strategy):
        return max(d.text.count("3") for d in evolve(strategy, grammar, lambda text: text.count("3"), 3000))

    assert best(name) >= 11 > best("random")


@pytest.mark.parametrize("name", ["ga", "ggp"])
def test_the_best_five_survive_a_generation(name):
    proposed = [derivation.text for derivation in evolve(name, load_grammar("tree"), len, 200)]
    assert proposed[100:105] == sorted(proposed[:100], key=len, reverse=True)[:5]


def test_in_ageing_the_best_dies_in_its_turn():
    strategy, born = start("ageing(population=5)", load_grammar("tree")), 0
    while born < 11:
        batch = list(strategy.propose(100))
        assert all(born - 5 <= parent < born for proposal in batch for parent in proposal.parents)
        strategy.tell([Individual(each.derivation, -at, 0, at) for at, each in enumerate(batch, born)])
        born += len(batch)
    assert [each.id for each in strategy.living] == [6, 7, 8, 9, 10]


def test_nsga2_orders_by_fronts_as_peeling_them_off_does_and_then_by_room():
    random = Random(0)
    points = [Individual(None, random.random(), random.randrange(20), at) for at in range(60)]
    order, left = crowded_order(points), set(points)
    while left:
        front = {a for a in left if not any(b.score > a.score and b.size <= a.size for b in left)}
        assert set(order[: len(front)]) == front
        assert {min(front, key=lambda each: each.size), max(front, key=lambda each: each.size)} <= set(order[:2])
        order, left = order[len(front) :], left - front


def test_nsga2_keeps_the_small_beside_the_good(grammar_file):
    def threes(text):
        return text.count("3")

    grammar = load_grammar(grammar_file('start: digit~8\ndigit: "0" | "1" | "2" | "3"'))
    last = evolve("nsga2(population=20)", grammar, threes, 1500, size=threes)[-40:]
    assert {threes(each.text) for each in last} == set(range(9))
