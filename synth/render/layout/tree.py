"""A tree in words."""

from collections.abc import Callable, Iterator, Sequence

import attrs

from synth.data import wording
from synth.models import Condition, Model, Node, TreeModel
from synth.render.layout.base import Layout, LayoutContext, Part, Use, if_missing, with_remarks
from synth.render.layout.conditions import or_missing, predicate, subject
from synth.render.layout.outcomes import ShownPrediction, as_printed, probabilities_remark


@attrs.define
class ShownNode:
    """A node, and the branch that leads to it."""

    by_class: Sequence[float]
    """Its training rows, or the fit's weights if rows were not counted."""
    support: str
    column: str = ""
    """The name of the column that it tests."""
    children: list[int] = attrs.Factory(list)
    outcome: ShownPrediction | None = None
    """None for a test."""
    condition: str = "always"
    """What sends a row here, in full."""
    answer: str = ""
    """The same, without the column's name."""
    if_missing: str = ""

    @property
    def remarks(self) -> str:
        return with_remarks(self.outcome.probabilities if self.outcome else "", self.if_missing)


@attrs.frozen
class TreeLayout(Layout):
    nodes: dict[int, ShownNode]
    """By position in the model, parents first. A row that stops at a test goes to an added leaf: see `stop_at`."""
    classes: list[str]


def stop_at(position: int) -> int:
    """The number of the leaf that stands for stopping at a test."""
    return -1 - position


def depth_first(children_of: Callable[[int], Sequence[int]]) -> Iterator[tuple[int, int]]:
    """Each node's position and depth, in the order that they are printed."""
    stack = [(0, 0)]
    while stack:
        position, depth = stack.pop()
        yield position, depth
        stack += [(child, depth + 1) for child in reversed(children_of(position))]


def lay_out_tree(
    model: TreeModel, context: LayoutContext, lay_out: Callable[[Model, LayoutContext], Layout]
) -> TreeLayout:
    """`lay_out` is for the models in its leaves."""
    nodes = model.nodes
    order = [at for at, _ in depth_first(lambda at: [branch.child for branch in nodes[at].branches])]
    if shares_rows := any(_is_shared(nodes[position], context) for position in order):
        context = context.used_for(max(context.use, Use.PROBABILITIES))
    shown, parts = dict[int, ShownNode](), list[Part]()
    for position in order:
        node = nodes[position]
        shown[position] = own = ShownNode(node.rows or node.weights, _rows_of(node))
        if node.model is not None:
            parts.append(Part(f"Model {len(parts) + 1}", lay_out(node.model, context)))
            own.outcome = ShownPrediction(parts[-1].title, own.support)
        elif not node.branches:
            own.outcome = _outcome(node, context)
    rows_below = {position: as_printed(sum(own.by_class)) for position, own in shown.items()}
    for position in reversed(order):
        if (node := nodes[position]).branches:
            by_branch = [rows_below[branch.child] for branch in node.branches]
            rows_below[position] = sum(by_branch)
            _add_branches(position, node, by_branch, shown, context)
    if shares_rows:
        context.note_ties()
    leaves = wording.counted(sum(not nodes[position].branches for position in order), "leaf", "leaves")
    classes = list(map(context.label, range(len(context.schema.classes))))
    return TreeLayout(f"Decision tree for {context.target}, with {leaves}", shown, classes, parts=parts)


def _is_shared(node: Node, context: LayoutContext) -> bool:
    """Whether a row without a value goes down several of its branches."""
    return any(0 < context.as_shown(branch.condition).missing_share < 1 for branch in node.branches)


def _rows_of(node: Node) -> str:
    return f"weight {wording.weight(sum(node.weights))}" if node.rows is None else wording.weight(sum(node.rows))


def _outcome(node: Node, context: LayoutContext) -> ShownPrediction:
    label, support, right = context.chosen(node.probabilities, node.label), _rows_of(node), 1.0
    if node.rows is not None and (wrong := as_printed(max(sum(node.rows) - node.rows[label], 0))):
        support, right = f"{support}, {wording.weight(wrong)} wrong", 1 - wrong / as_printed(sum(node.rows))
    remark = probabilities_remark(node.probabilities, label, right, node.rows, context)
    return ShownPrediction(context.label(label), support, remark)


def _add_branches(
    position: int, node: Node, rows: list[float], shown: dict[int, ShownNode], context: LayoutContext
) -> None:
    """`rows` has, for each branch, the sum of what its leaves print."""
    own = shown[position]
    conditions = [context.as_shown(_with_unrouted(branch.condition, node)) for branch in node.branches]
    total = sum(rows) or 1
    own.column, own.children = subject(conditions[0], context), [branch.child for branch in node.branches]
    shares = [condition.missing_share for condition in conditions]
    is_implied = all(abs(count / total - share) <= context.tolerance for count, share in zip(rows, shares, strict=True))
    is_shared = _is_shared(node, context)
    for child, condition, count in zip(map(shown.__getitem__, own.children), conditions, rows, strict=True):
        child.answer = predicate(condition, context) + or_missing(condition)
        child.condition = f"{own.column} {child.answer}"
        if is_shared and not is_implied and (count or condition.missing_share):
            child.if_missing = if_missing([context.share(condition.missing_share)])
    if node.unrouted and not any(map(or_missing, conditions)):
        context.note("A category that passes no branch of a test counts as missing.")
    if is_shared:
        context.note(
            "In a tree, a row with a missing value is shared between the test's branches, in proportion to their rows"
            '\nor as "if missing" says. It gets the weighted mean of its leaves\' probabilities.'
        )
    elif not any(shares) and not context.is_word(conditions[0].column):
        context.note('In a tree, "otherwise" takes a missing value, and predicts as all the rows of its test do.')
        stop = ShownNode(own.by_class, own.support, outcome=_outcome(node, context))
        stop.condition = stop.answer = "otherwise"
        shown[stop_at(position)] = stop
        own.children.append(stop_at(position))


def _with_unrouted(condition: Condition, node: Node) -> Condition:
    """The branch that takes a missing value whole also takes the categories that have none. That may shorten it."""
    if condition.categories and condition.missing_share == 1:
        return attrs.evolve(condition, categories=tuple(sorted(condition.categories + node.unrouted)))
    return condition
