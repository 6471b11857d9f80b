from .budget import Budget
from .cell_index import CellIndex
from .rulebook import RuleBook
from .sample import Sample

def learn(sample: Sample, index: CellIndex, least_weight: float, budget: Budget) -> RuleBook: ...
