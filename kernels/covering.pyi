from enum import IntEnum
from typing import TypedDict

from .assembly import _AssemblyOptions
from .beam import Action, _BeamOptions
from .budget import Budget
from .cell_index import CellIndex
from .formulas import Calculator
from .rule_pruning import _Pruning
from .rulebook import RuleBook
from .sample import Sample

class ClassOrder(IntEnum):
    DECLARED = ...
    RAREST_FIRST = ...
    COMMONEST_FIRST = ...

class _LoopOptions(TypedDict):
    weight_left: float
    share_covered: float
    least_accuracy: float

class _ClassOptions(TypedDict):
    order: ClassOrder
    surplus_bits: float
    revisions: int
    decay: float

class _CoveringOptions(TypedDict):
    search: _BeamOptions
    pruning: _Pruning
    held_share: float
    hold_per_rule: bool
    loop: _LoopOptions
    classes: _ClassOptions
    assembly: _AssemblyOptions

def cover(
    sample: Sample,
    index: CellIndex,
    options: _CoveringOptions,
    steps: list[tuple[Action, float, int]],
    calculators: tuple[Calculator | None, Calculator | None, Calculator | None],
    seed: int,
    budget: Budget,
) -> RuleBook: ...
