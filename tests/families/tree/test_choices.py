"""Every choice in the tree grammars changes some model, or is declared equivalent to another."""

from itertools import combinations
from random import Random

import numpy as np

from synth.data.dataset import encode
from synth.language.checking import witnesses
from synth.language.derivation import derive, grow, sample
from synth.language.loading import load_grammar
from tests.generated import fit, mixed_data, probabilities

# They are positive multiples of each other within a node, unless columns differ in their missing rows.
EQUIVALENT = [{"information_gain", "mutual_information", "g_statistic"}, {"mantaras", "cair"}]


def samples():
    random = np.random.default_rng(0)
    found = [encode(*mixed_data(seed, 400, n_classes=2 + seed, noise=0.25 * (seed > 0))).sample for seed in range(4)]
    y = random.integers(2, size=60)
    found.append(encode(random.normal(size=(60, 1100)).round(1), y).sample)
    y = np.arange(400) % 2
    nearly_pure = np.column_stack([y ^ (random.random(400) < 0.03), y + random.normal(0, 0.4, 400)])
    return [*found, encode(nearly_pure, y).sample]


def rivals(rule, random):
    """A rule's alternatives, or the ends and the middle of its range."""
    if rule.span:
        return [derive(rule, rule.span.at(position)) for position in (0, 0.5, 1)]
    return [derive(rule, a, tuple(grow(child, 99, random) for child in a.children)) for a in rule.alternatives]


def test_any_two_alternatives_of_a_rule_give_different_models_somewhere():
    grammar, random, data = load_grammar("tree"), Random(0), samples()
    pool = [*witnesses(grammar), *(sample(grammar, random) for _ in range(300))]
    random.shuffle(pool)
    for rule in grammar.rules:
        hosts = [(host, path) for host in pool for path, node in host.walk() if node.rule is rule]
        labels = [option.text for option in rivals(rule, random)]
        alike = {
            (a, b)
            for a, b in combinations(range(len(labels)), 2)
            if not any({labels[a], labels[b]} <= group for group in EQUIVALENT)
        }
        for trial in range(600):
            if not alike:
                break
            (host, path), whole, options = hosts[trial % len(hosts)], random.choice(data), rivals(rule, random)
            shares = {
                at: probabilities(fit(host.replace(path, options[at]).text, whole), whole) for at in set(sum(alike, ()))
            }
            alike = {(a, b) for a, b in alike if np.allclose(shares[a], shares[b])}
        assert not alike, [(rule.name, labels[a], labels[b]) for a, b in alike]


def test_equivalent_criteria_grow_the_same_trees_on_complete_data():
    whole = encode(*mixed_data(0, 300, missing=0)).sample
    for group in EQUIVALENT:
        first, *others = (fit(f"tree(criterion={name})", whole).to_record() for name in group)
        assert all(other == first for other in others)
