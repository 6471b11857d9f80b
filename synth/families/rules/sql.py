"""Rules as a SQL expression."""

from collections.abc import Sequence

from synth.data.schema import Schema
from synth.export import sql
from synth.export.standalone import likeliest
from synth.families.rules.standalone import Condition, Rule, Rules


def write_rules(model: Rules, schema: Schema) -> str:
    writer = _Writer(schema)
    if model.vote and len(model.rules) > 1:
        return "\n".join(writer.mixture(model))
    # A row that only partly passes a condition is shared between rules.
    shared = {each.column: each for rule in model.rules for each in rule.conditions if 0 < each.if_missing < 1}
    branches = [(writer.unknown(condition), ["NULL"]) for condition in shared.values()]
    branches += [(writer.test(rule.conditions), writer.label(rule)) for rule in model.rules[:-1]]
    lines = sql.case(branches, writer.label(model.rules[-1]))
    return "\n".join(sql.or_else(lines, writer.mixture(model)) if shared else lines)


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._categories = {column.name: column.categories for column in schema.columns}

    def label(self, rule: Rule) -> sql.Lines:
        return [sql.label(self._schema.classes[likeliest(rule.probabilities)])]

    def unknown(self, condition: Condition) -> str:
        categories = self._categories[condition.column]
        return sql.unknown(condition.column, categories, categories or ())

    def test(self, conditions: Sequence[Condition]) -> str:
        """True if the whole of a row passes."""
        return " AND ".join(map(self._passes, conditions))

    def mixture(self, model: Rules) -> sql.Lines:
        """Rule by rule, with the share that each takes, and the sum of those before it."""
        names = sql.Names.beside(self._schema)
        node, share, taken, *_ = names
        left = "1" if model.vote else f"(1 - ({taken} + {share}))"
        shares = [" * ".join([left, *self._factors(rule.conditions)]) for rule in model.rules[:-1]]
        shares.append(f"CASE WHEN {taken} + {share} > 0 THEN 0 ELSE 1 END" if model.vote else left)
        goes_on = f"{node} < {len(shares)}" + ("" if model.vote else f" AND {taken} + {share} < 1")
        walk = [
            f"reached({node}, {share}, {taken}) AS (",
            "  SELECT 0, CAST(0 AS DOUBLE PRECISION), CAST(0 AS DOUBLE PRECISION)",
            "  UNION ALL",
            f"  SELECT {node} + 1, CASE {node} + 1",
            *(f"    WHEN {number} THEN {product}" for number, product in enumerate(shares, 1)),
            f"  END, {taken} + {share} FROM reached WHERE {goes_on}",
            ")",
        ]
        leaves = {number: rule.probabilities for number, rule in enumerate(model.rules, 1)}
        return sql.mixture(walk, leaves, names, self._schema)

    def _factors(self, conditions: Sequence[Condition]) -> list[str]:
        whole = [each for each in conditions if each.if_missing in (0, 1)]
        factors = [f"CASE WHEN {self.test(whole)} THEN 1 ELSE 0 END"] if whole else []
        for each in conditions:
            if each not in whole:
                partly = f"WHEN {self.unknown(each)} THEN {sql.number(each.if_missing)}"
                factors.append(f"CASE WHEN {self._holds(each)} THEN 1 {partly} ELSE 0 END")
        return factors

    def _passes(self, condition: Condition) -> str:
        if condition.if_missing < 1:
            return self._holds(condition)
        unknown = self.unknown(condition)
        return unknown if condition.value is None else f"({self._holds(condition)} OR {unknown})"

    def _holds(self, condition: Condition) -> str:
        """Of a known value."""
        if condition.value is None:
            return "1 = 0"
        if isinstance(condition.value, str):
            return sql.among(condition.column, [condition.value], self._categories[condition.column] or ())
        return f"{sql.column(condition.column)} {condition.sign} {sql.number(condition.value)}"
