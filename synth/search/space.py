"""What a protocol searches: a grammar, a strategy, and sentences to start from."""

import warnings
from collections.abc import Collection, Iterable

import attrs

from synth.contract import Algorithm
from synth.errors import SynthError, SynthWarning
from synth.language.compiling import abridge, compile_sentence, spell
from synth.language.derivation import Derivation, derive
from synth.language.excluding import names_in
from synth.language.grammar import Alternative, Grammar, Rule
from synth.language.matching import match
from synth.language.sentences import tokenise
from synth.search.strategies.base import Strategy


@attrs.frozen
class Space:
    grammar: Grammar
    strategy: Strategy
    starters: tuple[Derivation, ...] = ()
    """They are scored first. One that the grammar cannot make has a rule of its own."""


def derivation_of(sentence: str, grammar: Grammar) -> Derivation:
    algorithm = compile_sentence(sentence, Algorithm)
    normal = algorithm.normalised()
    if found := match(grammar, algorithm) or match(grammar, normal):
        return found
    found = match(grammar, normal, any_order=True)  # a winner is saved with some of its lists sorted
    if found and compile_sentence(found.text, Algorithm).normalised() == normal:
        return found
    option = Alternative((spell(algorithm),), "")
    return derive(Rule("start", "", [option]), option)


def users_starters(sentences: Iterable[str], grammar: Grammar, excluded: Collection[str]) -> tuple[Derivation, ...]:
    starters = tuple(derivation_of(sentence, grammar) for sentence in sentences)
    for starter in starters:
        if starter.rule is not grammar.start:
            shown = abridge(compile_sentence(starter.text, Algorithm))
            if clash := names_in(tokenise(starter.text)).intersection(excluded):
                raise SynthError(f"{min(clash)!r} is excluded, and yet it is part of {shown}, to start from.")
            message = f"The grammar cannot make {shown}. It competes as it is, and nothing is bred from it."
            warnings.warn(message, SynthWarning, stacklevel=1)
    return starters
