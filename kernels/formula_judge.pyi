from collections.abc import Sequence

from .formulas import Machine
from .judge import Judge

CELL_INPUTS: tuple[str, ...]
BRANCH_INPUTS: tuple[str, ...]
SPLIT_INPUTS: tuple[str, ...]

class FormulaJudge(Judge):
    def __init__(self, cells: Machine, impurity: Machine, splits: Machine, by_class: Sequence[bool] | None) -> None: ...
