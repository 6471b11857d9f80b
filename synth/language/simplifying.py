"""Shorten formulas, so that a search knows more of them to be the same, and a reader has less to read.

No step changes a result by even a rounding. So nothing is regrouped, and x / x stays, being 0 where x is.
"""

from typing import Any, TypeVar, cast

from synth.language.components import Component, parameters
from synth.language.expressions import (
    BINDING,
    NEGATE,
    SUM,
    Expression,
    Formula,
    Operation,
    apply,
    binding,
    calculate,
    number,
    value_of,
    walk,
)

T = TypeVar("T")

_SYMMETRIC = ("+", "*", "min", "max")


def simplified(value: T) -> T:
    """A component, with every formula in it simplified. If none changes, it is the same object."""
    return cast(T, _simplified(value))


def _simplified(value: Any) -> Any:
    if isinstance(value, Component):
        changes = {
            key: simpler
            for key in parameters(type(value))
            if (simpler := _simplified(old := getattr(value, key))) is not old
        }
        return value.changed(**changes) if changes else value
    if isinstance(value, Formula):
        simpler = type(value)(simplify(value.expression, (*value.summed, *value.variables)))
    elif isinstance(value, tuple):
        simpler = tuple(map(_simplified, value))
    else:
        return value
    return value if simpler == value else simpler


def simplify(expression: Expression, variables: tuple[str, ...]) -> Expression:
    """Operands that can change places are put in the order of `variables`."""
    if not isinstance(expression, Operation):
        return expression
    operation = apply(expression.operator, *[simplify(operand, variables) for operand in expression.operands])
    if operation.operator in _SYMMETRIC:
        ordered = sorted(operation.operands, key=lambda operand: _rank(operand, operation.operator, variables))
        operation = apply(operation.operator, *ordered)
    shorter = _folded(operation)
    shorter = _rewritten(operation) if shorter is None else shorter
    return operation if shorter is None else simplify(shorter, variables)


def _rank(operand: Expression, operator: str, variables: tuple[str, ...]) -> tuple[object, ...]:
    """A chain stays on the left, where it needs no brackets. Numbers lead a product, and end a sum."""
    parts = [
        (0, variables.index(part)) if isinstance(part, str) else (1, part) if isinstance(part, float) else (2, part[0])
        for part in walk(operand)
    ]
    is_number = value_of(operand) is not None
    return binding(operand) != BINDING.get(operator), is_number != (operator == "*"), len(parts), parts


def _folded(operation: Operation) -> Expression | None:
    """Arithmetic on numbers alone, where the result is short: log2(3) says more than its 17 digits."""
    values = [value for operand in operation.operands if (value := value_of(operand)) is not None]
    if len(values) < len(operation.operands) or operation.operator == SUM:
        return None
    result = calculate(operation.operator, *values)
    return number(result) if float(f"{result:.6g}") == result and number(result) != operation else None


def _rewritten(operation: Operation) -> Expression | None:
    match operation.operator, *operation.operands:
        case ("+" | "-", kept, 0.0) | ("+", 0.0, kept) | ("*" | "/" | "^", kept, 1.0) | ("*", 1.0, kept):
            return kept
        case ("*" | "/", _, 0.0) | ("*" | "/", 0.0, _) | ("sum", 0.0):
            return 0.0
        case ("^", _, 0.0) | ("^", 1.0, _):
            return 1.0
        case "-", 0.0, right:
            return apply(NEGATE, right)
        case "-", left, right if left == right:
            return 0.0
        case "*", left, right if left == right and value_of(left) is None:
            return apply("^", left, 2.0)
        case "min" | "max", left, right if left == right:
            return left
        case "unary -", Operation("unary -", (inner,)):
            return inner
        case "unary -", Operation("-", (left, right)):
            return apply("-", right, left)
        case ("+", left, Operation("unary -", (right,))) | ("+", Operation("unary -", (right,)), left):
            return apply("-", left, right)
        case "-", left, Operation("unary -", (right,)):
            return apply("+", left, right)
        case "*" | "/", Operation("unary -", (left,)), Operation("unary -", (right,)):
            return apply(operation.operator, left, right)
        case "abs", Operation("unary -", (inner,)):
            return apply("abs", inner)
        case "abs", (Operation("abs" | "exp" | "sqrt", _) | Operation("^", (_, 2.0))) as kept:
            return kept
        case "^", Operation("unary -" | "abs", (inner,)), 2.0:
            return apply("^", inner, 2.0)
    return None
