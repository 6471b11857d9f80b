"""A tree in HTML: a diagram if it fits a page's width, and else an outline whose branches fold."""

import heapq
from collections.abc import Iterator, Sequence
from html import escape

from synth.data.schema import Schema
from synth.export import html
from synth.families import wording
from synth.families.tree.display import conditions, heading
from synth.families.tree.records import Node

_WIDEST_DIAGRAM, _MOST_DRAWN = 1100, 40
_BOX_HEIGHT, _LEVEL_HEIGHT, _GAP = 46, 96, 10

_OPEN_LINES = 30
_MOST_LINES = 10_000
_MOST_LEVELS = 40  # deeper branches start again at the margin; browsers stop nesting at 512 elements
_MOST_IN_LEGEND = 30


def picture_tree(nodes: Sequence[Node], verdicts: Sequence[str], schema: Schema) -> str:
    title = heading(nodes, schema)
    legend = [html.swatch(at, wording.name(label)) for at, label in enumerate(schema.classes[:_MOST_IN_LEGEND])]
    if len(nodes) <= _MOST_DRAWN and (diagram := _Diagram(nodes, verdicts, schema)).width <= _WIDEST_DIAGRAM:
        body = html.svg(title, diagram.width, diagram.height, diagram.shapes())
    else:
        body = _Outline(nodes, verdicts, schema).markup()
    return f"{html.tag('p', title)}<p>{' &#8195;'.join(legend)}</p>{body}"


class _Diagram:
    """Each subtree has a strip of its own, as wide as its root's text or its children's strips together."""

    def __init__(self, nodes: Sequence[Node], verdicts: Sequence[str], schema: Schema) -> None:
        self._nodes, self._texts, self._answers = nodes, [], [""] * len(nodes)
        for node, verdict in zip(nodes, verdicts, strict=True):
            if node.column is None:
                name, _, counts = verdict.rpartition(" (")
                self._texts.append((name, counts.removesuffix(")")))
            else:
                name = wording.name(schema.columns[node.column].name)
                self._texts.append((name, wording.weight(node.weight)))
                for child, condition in zip(node.children, conditions(node, schema), strict=True):
                    self._answers[child] = condition[len(name) + 1 :]
        self._boxes = [max(*map(html.width_of, lines), 30) + 14 for lines in self._texts]
        strips = [
            max(box, html.width_of(answer)) + _GAP for box, answer in zip(self._boxes, self._answers, strict=True)
        ]
        for position in reversed(range(len(nodes))):
            strips[position] = max(strips[position], sum(strips[child] for child in nodes[position].children))
        self._xs, self._ys = [strips[0] / 2] * len(nodes), [1] * len(nodes)
        for position, node in enumerate(nodes):
            left = self._xs[position] - sum(strips[child] for child in node.children) / 2
            for child in node.children:
                self._xs[child], self._ys[child] = left + strips[child] / 2, self._ys[position] + _LEVEL_HEIGHT
                left += strips[child]
        self.width, self.height = strips[0], max(self._ys) + _BOX_HEIGHT + 2

    def shapes(self) -> Iterator[str]:
        for position, node in enumerate(self._nodes):
            x, y, width = self._xs[position], self._ys[position], self._boxes[position]
            for child in node.children:
                start, end = y + _BOX_HEIGHT, self._ys[child] - 19
                middle, to = (start + end) / 2, self._xs[child]
                thickness = 1 + 5 * min(self._nodes[child].weight / (self._nodes[0].weight or 1), 1)
                curve = f"M{x:.0f} {start}C{x:.0f} {middle} {to:.0f} {middle} {to:.0f} {end}"
                yield f'<path d="{curve}" fill="none" stroke="#8888" stroke-width="{thickness:.1f}"/>'
                yield html.svg_text(to, end + 13, self._answers[child], 'text-anchor="middle"')
            left, fill = x - width / 2, "none" if node.children else "#8882"
            box = f'x="{left:.0f}" y="{y}" width="{width:.0f}" height="{_BOX_HEIGHT}" rx="4"'
            yield f'<rect {box} fill="{fill}" stroke="#888"/>'
            name, counts = self._texts[position]
            yield html.svg_text(x, y + 16, name, 'text-anchor="middle" font-weight="bold"')
            yield html.svg_text(x, y + 30, counts, 'text-anchor="middle"')
            for colour, low, high in html.bands(node.counts):
                band = f'x="{left + 5 + low * (width - 10):.1f}" width="{(high - low) * (width - 10):.1f}"'
                yield f'<rect {band} y="{y + 36}" height="6" fill="{colour}"/>'


class _Outline:
    """A line for each branch. The heaviest tests are open at first, and a huge tree's lightest are left out."""

    def __init__(self, nodes: Sequence[Node], verdicts: Sequence[str], schema: Schema) -> None:
        self._nodes, self._verdicts, self._schema = nodes, verdicts, schema
        self._open, self._listed = self._heaviest(_OPEN_LINES), self._heaviest(_MOST_LINES)
        self._leaves = [1] * len(nodes)
        for position in reversed(range(len(nodes))):
            self._leaves[position] = sum(self._leaves[child] for child in nodes[position].children) or 1
        self._parts = [0]

    def markup(self) -> str:
        if not self._nodes[0].children:
            return self._line(0, "always", 0)
        first, *rest = (self._branches(position, 0) for position in self._parts)  # which grows meanwhile
        parts = "".join(html.folded(f"<b>Part {number}</b>", part) for number, part in enumerate(rest, 2))
        return first + (html.folded("The deepest branches", parts) if rest else "")

    def _heaviest(self, most_lines: int) -> set[int]:
        chosen, waiting, lines = set(), [(0.0, 0)], 0
        while waiting and lines < most_lines:
            position = heapq.heappop(waiting)[1]
            chosen.add(position)
            lines += len(self._nodes[position].children)
            for child in self._nodes[position].children:
                heapq.heappush(waiting, (-self._nodes[child].weight, child))
        return chosen

    def _branches(self, position: int, level: int) -> str:
        node = self._nodes[position]
        branches = zip(node.children, conditions(node, self._schema), strict=True)
        return "".join(self._line(child, condition, level) for child, condition in branches)

    def _line(self, position: int, condition: str, level: int) -> str:
        node = self._nodes[position]
        lead = html.tag("code", condition) + html.shares(node.counts)
        if not node.children:
            return f'<div class="leaf">{lead}{escape(self._verdicts[position])}</div>'
        note = f"{wording.weight(node.weight)} rows, {self._leaves[position]:,} leaves"
        if position not in self._listed:
            note += ", which the model's text lists"
        elif level == _MOST_LEVELS:
            self._parts.append(position)
            note += f", in part {len(self._parts)} below"
        else:
            body = self._branches(position, level + 1)
            return html.folded(lead + html.tag("small", note), body, is_open=position in self._open)
        return f'<div class="leaf">{lead}{html.tag("small", note)}</div>'
