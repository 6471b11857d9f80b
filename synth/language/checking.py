"""Find a grammar's mistakes against the registry before a search meets them."""

import math
from collections.abc import Iterator
from functools import lru_cache

from synth.errors import SynthError
from synth.language.compiling import compile_sentence
from synth.language.components import Component
from synth.language.derivation import Choice, Derivation, Path, derive
from synth.language.grammar import Alternative, Grammar, Rule
from synth.language.sentences import SentenceError
from synth.language.spans import Span


@lru_cache(maxsize=16)
def check(grammar: Grammar, slot: type[Component]) -> tuple[Component, ...]:
    """Compile a short sentence through each alternative, and through the ends and the inside of each range.

    Gives one example of each kind of component that a whole sentence can be.
    """
    examples: dict[type, Component] = {}
    for derivation in witnesses(grammar):
        try:
            example = compile_sentence(derivation.text, slot)
        except SentenceError as error:
            place = _place_of(derivation, error.offset)
            raise SynthError(f"{place}: {error.cause}\n  in the sentence: {derivation.text}") from None
        examples[type(example)] = example
    return tuple(examples.values())


def witnesses(grammar: Grammar) -> Iterator[Derivation]:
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


def _place_of(derivation: Derivation, offset: int) -> str:
    """Where the grammar wrote the character at this offset of the sentence."""
    if not isinstance(derivation.choice, Alternative):
        return derivation.rule.place
    children = iter(derivation.children)
    for symbol in derivation.choice.symbols:
        piece = symbol if isinstance(symbol, str) else next(children)
        length = len(piece if isinstance(piece, str) else piece.text)
        if offset < length:
            return derivation.choice.place if isinstance(piece, str) else _place_of(piece, offset)
        offset -= length
    return derivation.choice.place
