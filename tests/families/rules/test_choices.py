"""Each choice in the grammar changes some model, or is declared equivalent to another."""

from collections import defaultdict
from functools import cache
from itertools import combinations
from random import Random

import numpy as np

from synth.data.dataset import encode
from synth.language.derivation import derive, grow, sample
from synth.language.loading import load_grammar
from tests.families.rules import oracle
from tests.generated import fit

# One is the logarithm of the other.
EQUIVALENT = {frozenset({"confidence", "information_content"})}


def test_any_two_alternatives_of_a_rule_give_different_models():
    grammar, random = load_grammar("rules"), Random(0)
    samples = [oracle.data(seed, 150).sample for seed in (1, 2, 3, 4)]
    noise = np.random.default_rng(0)
    samples.append(encode(noise.normal(size=(24, 1100)), noise.integers(2, size=24)).sample)
    flags = noise.random((300, 10)) < 0.9  # their conjunction needs a long rule
    samples.append(encode(flags.astype(float), flags.all(axis=1)).sample)
    hosts = defaultdict(list)
    for _ in range(1500):
        host = sample(grammar, random)
        for path, node in host.walk():
            hosts[node.rule].append((host, path))

    @cache
    def model(sentence, number):
        book = fit(sentence, samples[number % len(samples)]).book
        return book.votes, book.export()

    def subtree(rule, choice, number):
        if rule.span:
            return derive(rule, choice)
        children = (grow(child, grammar.most_depth, Random(number)) for child in choice.children)
        return derive(rule, choice, tuple(children))

    def differ(rule, pair):
        return any(
            model(host.replace(path, subtree(rule, pair[0], number)).text, number)
            != model(host.replace(path, subtree(rule, pair[1], number)).text, number)
            for number, (host, path) in enumerate(hosts[rule][:300])
        )

    same = {
        frozenset(subtree(rule, choice, 0).text for choice in pair)
        for rule in grammar.rules
        for pair in combinations([rule.span.at(0), rule.span.at(1)] if rule.span else rule.alternatives, 2)
        if not differ(rule, pair)
    }
    assert same == EQUIVALENT
