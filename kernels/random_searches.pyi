from .graph import Graph

def anneal(graph: Graph, temperature: float, cooling: float, steps: int, seed: int) -> None: ...
def evolve(
    graph: Graph,
    generations: int,
    population: int,
    offspring: int,
    crossover: bool,
    mutation: bool,
    tournament: bool,
    seed: int,
) -> None: ...
