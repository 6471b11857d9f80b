from enum import IntEnum
from typing import TypedDict

from .heuristics import _Heuristic
from .rule_pruning import _Pruning

class Layout(IntEnum):
    APPENDED = ...
    PREPENDED = ...
    CLASS_BY_CLASS = ...
    RULE_SET = ...

class _AssemblyOptions(TypedDict):
    layout: Layout
    strength: _Heuristic
    votes: bool
    pruning: _Pruning
    drop_rules: bool
    most_rules: int
