"""A tree as a SQL expression."""

from collections import defaultdict
from typing import cast

from synth.data.schema import Schema
from synth.export import sql
from synth.export.standalone import likeliest
from synth.families.tree.standalone import Choice, Cut, Tree

_SHARED = -1  # in place of a child: the row goes to several


def write_tree(tree: Tree, schema: Schema) -> str:
    """Every leaf must be a list of probabilities."""
    writer = _Writer(tree, schema)
    lines = writer.decision(0)
    if any(len(test.otherwise) > 1 for test in writer.tests.values()):
        lines = sql.or_else(lines, writer.mixture())
    return "\n".join(lines)


class _Writer:
    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._schema = schema
        self._categories = {column.name: column.categories or () for column in schema.columns}
        self.tests = {number: node for number, node in tree.nodes.items() if isinstance(node, Cut | Choice)}
        self._leaves = {
            number: cast(list[float], node) for number, node in tree.nodes.items() if number not in self.tests
        }
        self._nesting: dict[int, int] = defaultdict(int)
        for number in sorted(self.tests, reverse=True):
            *_, second, first = [0, *sorted(self._nesting[child] for child in self._outcomes(number))]
            self._nesting[number] = max(first, second + 1)

    def decision(self, number: int) -> sql.Lines:
        """The class of a row that reaches one leaf, and NULL for any other.

        A test's deepest branch goes on in the same CASE. So however deep the tree, CASEs nest only as deep as the
        logarithm of its size; parsers allow as few as 10 levels.
        """
        branches = []
        while number in self.tests:
            outcomes = self._outcomes(number)
            number = max(reversed(outcomes), key=self._nesting.__getitem__)
            branches += [(condition, self.decision(child)) for child, condition in outcomes.items() if child != number]
        if number == _SHARED:
            return sql.case(branches, ["NULL"])
        return sql.case(branches, [sql.label(self._schema.classes[likeliest(self._leaves[number])])])

    def mixture(self) -> sql.Lines:
        names = sql.Names.beside(self._schema)
        node, share, _, parent, child = names
        arcs, steps = [], []
        for number, test in self.tests.items():
            known, total = self._known(test), sql.number(sum(test.otherwise.values()))
            for end in sorted({*known, *test.otherwise}):
                arms = [f"WHEN {known[end]} THEN {share}"] if end in known else []
                if end in test.otherwise:
                    arms.append(
                        f"WHEN {self._unknown(test)} THEN {share} * {sql.number(test.otherwise[end])} / {total}"
                    )
                arcs.append((number, end))
                steps.append(f"WHEN {end} THEN CASE {' '.join(arms)} ELSE 0 END")
        walk = [
            *sql.values(f"branches({parent}, {child})", arcs),
            f"reached({node}, {share}) AS (",
            "  SELECT 0, CAST(1 AS DOUBLE PRECISION)",
            "  UNION ALL",
            f"  SELECT {child}, CASE {child}",
            *sql.indented(sql.indented(steps)),
            f"  END FROM reached JOIN branches ON {parent} = {node} WHERE {share} > 0",
            ")",
        ]
        return sql.mixture(walk, self._leaves, names, self._schema)

    def _outcomes(self, number: int) -> dict[int, str]:
        """By child, conditions of which exactly one is true of any row."""
        test = self.tests[number]
        known, unknown = self._known(test), self._unknown(test)
        target = next(iter(test.otherwise)) if len(test.otherwise) == 1 else _SHARED
        if target in known:
            return known | {target: f"{known[target]} OR {unknown}"}
        return {target: unknown} | known

    def _known(self, test: Cut | Choice) -> dict[int, str]:
        if isinstance(test, Cut):
            column, threshold = sql.column(test.column), sql.number(test.threshold)
            return {test.at_most: f"{column} <= {threshold}", test.above: f"{column} > {threshold}"}
        groups = defaultdict(list)
        for category, child in test.branches.items():
            groups[child].append(category)
        return {child: sql.among(test.column, group, self._categories[test.column]) for child, group in groups.items()}

    def _unknown(self, test: Cut | Choice) -> str:
        known = None if isinstance(test, Cut) else test.branches
        return sql.unknown(test.column, known, self._categories[test.column])
