"""Short sentences that together go through every part of a grammar."""

import math
from collections.abc import Iterator

from synth.language.derivation import Choice, Derivation, Path, derive
from synth.language.grammar import Alternative, Grammar, Rule
from synth.language.spans import Span


def witnesses(grammar: Grammar) -> Iterator[Derivation]:
    """One through each alternative, and through the ends and the inside of each range."""
    shortest: dict[Rule, Derivation] = {}

    def finish(rule: Rule, choice: Choice) -> Derivation:
        children = choice.children if isinstance(choice, Alternative) else ()
        return derive(rule, choice, tuple(shortest[child] for child in children))

    for rule in sorted(grammar.rules, key=lambda rule: rule.least_depth):
        first = rule.span.at(0) if rule.span else min(rule.alternatives, key=lambda option: option.least_depth)
        shortest[rule] = finish(rule, first)

    hosts: list[tuple[Rule, Derivation, Path]] = [(grammar.start, shortest[grammar.start], ())]
    hosted = {grammar.start}
    for rule, host, path in hosts:
        choices: list[Choice] = [*_probes(rule.span)] if rule.span else [*rule.alternatives]
        for choice in choices:
            subtree = finish(rule, choice)
            yield (witness := host.replace(path, subtree))
            for position, child in enumerate(subtree.children):
                if child.rule not in hosted:
                    hosted.add(child.rule)
                    hosts.append((child.rule, witness, (*path, position)))


def _probes(span: Span) -> list[float]:
    """The ends, the second step, and a point that no round fraction hits: one of them is not whole, if any is."""
    return list(dict.fromkeys(span.at(position) for position in (0, 1, min(1.5 / span.count, 1), 1 / math.pi)))
