"""A genetic algorithm on a linear genome, with genes for the grammar's choice points.

A rule has a gene for each time that it is used. Genes out of use are silent, and are still inherited. A gene is
drawn when it is first needed, which is the same as drawing all of them at the start.
"""

from collections import defaultdict
from functools import lru_cache
from random import Random

import attrs

from synth.language.components import component
from synth.language.derivation import Choice, Derivation, choose, derive
from synth.language.grammar import Alternative, Grammar, Rule
from synth.search.strategies.base import Proposer, Strategy
from synth.search.strategies.evolution import Evolution, Generational

Locus = tuple[int, int]
"""A rule's position in the grammar, and which use of it. Loci sort in the genome's order."""


@attrs.define
class Genome:
    genes: dict[Locus, Choice]
    derivation: Derivation | None = None
    active: list[Locus] = attrs.Factory(list)


@component
class Ga(Generational):
    """A genetic algorithm on a linear genome. `mutation` is each gene's chance, and `elite` a share. A `population`
    of 0 is the protocol's own, and 0 `generations` is no limit."""

    def start(self, grammar: Grammar, random: Random) -> Proposer:
        return GeneticAlgorithm(grammar, random, self)


@component
class Auto(Strategy):
    """The default strategy, which is `ga`."""

    def start(self, grammar: Grammar, random: Random) -> Proposer:
        return Ga().start(grammar, random)


class GeneticAlgorithm(Evolution[Genome]):
    def __init__(self, grammar: Grammar, random: Random, settings: Generational) -> None:
        super().__init__(grammar, random, settings)
        self._positions = {rule: position for position, rule in enumerate(grammar.rules)}
        self._encoded = lru_cache(maxsize=64)(self._encode)  # a race offers its best again after every batch

    def create(self) -> Genome:
        return Genome({})

    def decode(self, genome: Genome) -> Derivation:
        if genome.derivation is None:
            genome.derivation = self._derive(genome, self.grammar.start, self.grammar.most_depth, defaultdict(int))
        return genome.derivation

    def encode(self, derivation: Derivation) -> Genome:
        return self._encoded(derivation)

    def _encode(self, derivation: Derivation) -> Genome:
        genes: dict[Locus, Choice] = {}
        uses: dict[Rule, int] = defaultdict(int)
        for _, node in derivation.walk():
            if len(node.rule.alternatives) != 1:
                genes[self._positions[node.rule], uses[node.rule]] = node.choice
                uses[node.rule] += 1
        return Genome(genes, derivation, list(genes))

    def _derive(self, genome: Genome, rule: Rule, depth: int, uses: dict[Rule, int]) -> Derivation:
        choice: Choice | None
        if len(rule.alternatives) == 1:
            choice = rule.alternatives[0]
        else:
            locus = self._positions[rule], uses[rule]
            uses[rule] += 1
            genome.active.append(locus)
            choice = genome.genes.get(locus)
            if choice is None or (isinstance(choice, Alternative) and choice.least_depth > depth):
                choice = genome.genes[locus] = choose(rule, depth, self.random)
        if not isinstance(choice, Alternative) or not choice.children:
            return derive(rule, choice)
        return derive(rule, choice, tuple([self._derive(genome, child, depth - 1, uses) for child in choice.children]))

    def cross(self, first: Genome, second: Genome) -> Genome:
        """One-point crossover. The cut falls among the genes in use, since any other copies a parent."""
        loci = sorted({*first.active, *second.active})
        if len(loci) < 2:
            return first
        cut = self.random.choice(loci[1:])
        head = {locus: gene for locus, gene in first.genes.items() if locus < cut}
        return Genome(head | {locus: gene for locus, gene in second.genes.items() if locus >= cut})

    def mutate(self, genome: Genome) -> Genome:
        """A gene that is left out is drawn anew."""
        self.decode(genome)
        genes = genome.genes.copy()
        if genome.active:
            del genes[self.random.choice(genome.active)]
        return Genome(genes)

    def mutate_at_rate(self, genome: Genome) -> tuple[Genome, bool]:
        draw, rate = self.random.random, self.settings.mutation
        mutant = Genome({locus: gene for locus, gene in genome.genes.items() if draw() >= rate})
        if len(mutant.genes) == len(genome.genes):
            return mutant, False
        lost = genome.genes.keys() - mutant.genes.keys()
        self.decode(mutant)
        return mutant, not lost.isdisjoint(mutant.active)
