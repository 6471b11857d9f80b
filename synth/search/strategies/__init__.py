"""The search strategies, by name. Each works on any grammar."""

from collections.abc import Callable
from random import Random

from synth.language.grammar import Grammar
from synth.search.strategies.base import Strategy
from synth.search.strategies.ga import GeneticAlgorithm
from synth.search.strategies.ggp import GeneticProgramming
from synth.search.strategies.random_search import RandomSearch
from synth.search.strategies.smbo import ModelBasedSearch

STRATEGIES: dict[str, Callable[[Grammar, Random], Strategy]] = {
    "auto": GeneticAlgorithm,
    "ga": GeneticAlgorithm,
    "ggp": GeneticProgramming,
    "random": RandomSearch,
    "smbo": ModelBasedSearch,
}
