from enum import IntEnum
from typing import TypedDict

from .heuristics import _Heuristic
from .refinement import _Screen
from .seeding import Origin

class Action(IntEnum):
    ADD = ...
    REMOVE = ...
    IF_SHORTER = ...
    IF_COVERED_ABOVE = ...
    IF_COVERED_BELOW = ...

class _BeamOptions(TypedDict):
    origin: Origin
    start_length: int
    heuristic: _Heuristic
    screen: _Screen
    width: int
    until_pure: bool
    at_value: bool
    longest: int
