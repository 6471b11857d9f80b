from .budget import Budget
from .descent import MissingPredict
from .sample import Sample
from .tree import Tree

def reduced_error(grown: Tree, held: Sample, strategy: MissingPredict, budget: Budget) -> Tree: ...
def backfit(pruned: Tree, held: Sample, strategy: MissingPredict, budget: Budget) -> Tree: ...
def cost_complexity(
    grown: Tree, standard_errors: float, held: Sample, strategy: MissingPredict, budget: Budget
) -> Tree: ...
