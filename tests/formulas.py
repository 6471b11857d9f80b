"""Random formulas, and a slow, obvious way to compute one from its text."""

import ast
import math

import numpy as np

from synth.language.expressions import FUNCTIONS, NEGATE, apply

NUMBERS = [0.0, 1.0, 1.0, 2.0, 2.0, 0.5, 3.0, 0.1, 1e-20, 1e90]


def random_expression(random, variables, depth, numbers=NUMBERS):
    if depth == 0 or random.random() < 0.2:
        return random.choice(variables if random.random() < 0.7 else numbers)
    operator = random.choice([*"++--**//^", NEGATE, NEGATE, *sorted(FUNCTIONS.keys() - {"sum"})])
    count = FUNCTIONS.get(operator, 1 if operator == NEGATE else 2)
    return apply(operator, *[random_expression(random, variables, depth - 1, numbers) for _ in range(count)])


def evaluate(text, values, cells=()):
    """Python parses it, since its ** binds as ^ does. `cells` has the further values for each term of a sum."""

    def visit(node, names):
        match node:
            case ast.Constant(value):
                return float(value)
            case ast.Name(name):
                return float(names[name])
            case ast.UnaryOp(_, operand):
                return -visit(operand, names)
            case ast.Call(ast.Name("sum"), [term]):
                return sum(visit(term, names | cell) for cell in cells)
            case ast.Call(ast.Name(name), operands):
                return protected(name, *(visit(operand, names) for operand in operands))
        return protected(type(node.op).__name__, visit(node.left, names), visit(node.right, names))

    return visit(ast.parse(text.replace("^", "**"), mode="eval").body, values)


def protected(name, x, y=None):
    if name in ("log", "log2", "sqrt") and x <= 1e-12:
        return 0.0
    if (name == "Div" and abs(y) <= 1e-12) or (name == "Pow" and y < 0 and abs(x) <= 1e-12):
        return 0.0
    functions = {"Add": np.add, "Sub": np.subtract, "Mult": np.multiply, "Div": np.divide, "Pow": np.power}
    function = (functions | {"min": min, "max": max}).get(name) or getattr(np, name)
    with np.errstate(all="ignore"):
        result = float(function(x) if y is None else function(x, y))
    return 0.0 if math.isnan(result) else min(max(result, -1e100), 1e100)


def split_merit(impurity, merit, table):
    table = table[:, table.sum(0) > 0]
    node = {"total": table.sum(), "classes": table.shape[1]}

    def of_branch(row):
        cells = [
            {"count": count, "share": count / row.sum(), "class_total": whole}
            for count, whole in zip(row, table.sum(0), strict=True)
            if count > 0
        ]
        return evaluate(impurity, node | {"size": row.sum()}, cells)

    shares = table.sum(1) / table.sum()
    before, after = of_branch(table.sum(0)), shares @ [of_branch(row) for row in table]
    split = {"gain": before - after, "before": before, "after": after, "branches": len(table)}
    return evaluate(merit, node | split | {"split_entropy": -shares @ np.log2(shares), "smallest": shares.min()})
