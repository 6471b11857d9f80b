"""Derivation trees: how a grammar made a sentence."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from synth.language.grammar import Alternative, Grammar, Rule
from synth.language.sentences import spell_literal

Choice = Alternative | float
Path = tuple[int, ...]


class Derivation(NamedTuple):
    rule: Rule
    choice: Choice
    children: tuple["Derivation", ...]
    text: str
    depth: int

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Derivation"]]:
        """Every subtree, parents first, with the child positions that lead to it."""
        yield path, self
        for position, child in enumerate(self.children):
            yield from child.walk((*path, position))

    def replace(self, path: Path, subtree: "Derivation") -> "Derivation":
        if not path:
            return subtree
        children = list(self.children)
        children[path[0]] = children[path[0]].replace(path[1:], subtree)
        return derive(self.rule, self.choice, tuple(children))


def derive(rule: Rule, choice: Choice, children: tuple[Derivation, ...] = ()) -> Derivation:
    if not isinstance(choice, Alternative):
        return Derivation(rule, choice, (), spell_literal(choice), 1)
    if not children:
        return Derivation(rule, choice, (), choice.template.format(), 1)
    text = choice.template.format(*[child.text for child in children])
    return Derivation(rule, choice, children, text, 1 + max([child.depth for child in children]))


def choose(rule: Rule, depth: int, random: Random) -> Choice:
    """A number, or one of the alternatives that can end within the depth."""
    if rule.span:
        return rule.span.at(random.random())
    options = [option for option in rule.alternatives if option.least_depth <= depth]
    left = random.random() * sum([option.weight for option in options])
    for option in options:
        left -= option.weight
        if left < 0:
            break
    return option


def grow(rule: Rule, depth: int, random: Random) -> Derivation:
    choice = choose(rule, depth, random)
    if isinstance(choice, Alternative):
        return derive(rule, choice, tuple([grow(child, depth - 1, random) for child in choice.children]))
    return derive(rule, choice)


def sample(grammar: Grammar, random: Random) -> Derivation:
    return grow(grammar.start, grammar.most_depth, random)
