"""Applies a model's printed text to a row, as a person would who had only that text. It imports nothing of synth.

It knows the names of the classes, and expects plain names. A row maps a column's name to a number, a category, a
pandas Timestamp, Timedelta or Period, or None.
"""

import ast
import math
import operator
import re
from collections import Counter, defaultdict
from functools import cache

import pandas as pd

SIGNS = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}
UNITS = {"days": "D", "hours": "h", "minutes": "min", "seconds": "s", "milliseconds": "ms"}
ARITHMETIC = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "Pow": operator.pow,
    "abs": abs,
    "min": min,
    "max": max,
    "exp": math.exp,
    "log": math.log,
    "log2": math.log2,
    "sqrt": math.sqrt,
    "milliseconds": lambda value: count(value, "milliseconds"),
}
REMARKS = re.compile(r"(.*?)(?:  \[(.*)\])?(?:  \(if missing: (.*)\))?")

fullmatch = cache(re.fullmatch)  # the same lines are read for every row


def read(text, classes):
    """A function from a row to its class, and each class's probability."""
    body, _, notes = text.partition("\n\nHow to read it:\n")
    orders = {name: levels.split(", ") for name, levels in re.findall(r"The order of (\w+) is: (.*)\.", notes)}
    ties = re.search(r"A tie goes to the first of: (.*)\.", notes)
    reader = Reader(ties[1].split(", ") if ties else list(classes), orders)
    lines, seen = body.split("\n"), named_categories(body, notes) | orders

    def as_read(row):
        unseen = [name for name, value in row.items() if isinstance(value, str) and value not in seen.get(name, ())]
        return Row(row | dict.fromkeys(unseen), orders)

    if cut_off := next((line for line in lines if line.startswith("Cut-off: ")), None):
        model, factors = reader.model([line for line in lines if line != cut_off]), read_factors(cut_off)

        def decide(row):
            shares = normalised(model(as_read(row)))
            return max(reader.classes, key=lambda label: shares[label] * factors[label]), shares

        return decide
    model = reader.model(lines)
    return lambda row: (reader.likeliest(shares := model(as_read(row))), normalised(shares))


def named_categories(body, notes):
    """By column. For all that a reader can tell, training saw no other."""
    named = defaultdict(set)
    for name, one, several in re.findall(r"(\w+) (?:!?= ([^\s:\])]+)|(?:not )?in \{(.*?)\})", body):
        named[name].update([one] if one else several.split(", "))
    for names, categories in re.findall(r"The categories of (.*) are: (.*)\.", notes):
        named |= dict.fromkeys(names.split(", "), categories.split(", "))
    return named


def read_factors(line):
    if two := re.search(r"predict (.*) if its probability is above (\S+), and else (.*)\.", line):
        return {two[1]: 1 - float(two[2]), two[3]: float(two[2])}
    listed = re.search(r"factor:? \(?([^)]*)[).]", line)[1]
    return {label: float(number) for label, number in map(str.split, listed.split(", "))}


class Row(dict):
    """It works out any formula of its columns that it is asked for."""

    def __init__(self, cells, orders):
        super().__init__(cells)
        self.orders = orders

    def __missing__(self, text):
        source = re.sub(r'"?(P\(\w+\) by model \d+)"?', r'"\1"', text).replace("^", "**")
        try:
            value = self.value(ast.parse(source, mode="eval").body)
        except (Missing, ZeroDivisionError, ValueError):
            return None
        return None if isinstance(value, complex) else value

    def value(self, node):
        match node:
            case ast.Name(name) | ast.Constant(str() as name):
                if self[name] is None:
                    raise Missing
                return self[name]
            case ast.Constant(number):
                return number
            case ast.UnaryOp(_, operand):
                return -self.value(operand)
            case ast.BinOp(left, sign, right):
                return ARITHMETIC[type(sign).__name__](self.value(left), self.value(right))
            case ast.Call(ast.Name("month" | "weekday" | "hour" as part), [column]):
                date = self.value(column)
                return {"month": date.month_name()[:3], "weekday": date.day_name()[:3], "hour": date.hour}[part]
            case ast.Call(ast.Name("position"), [column]):
                return self.orders[column.id].index(self.value(column))
        return ARITHMETIC[node.func.id](*map(self.value, node.args))


def count(value, unit):
    value = value.start_time if isinstance(value, pd.Period) else value
    return (value - pd.Timestamp(0) if isinstance(value, pd.Timestamp) else value) / pd.Timedelta(1, UNITS[unit])


@cache
def factors_of(text):
    """The parts of a product. A sign inside brackets belongs to a formula."""
    parts = []
    for part in text.split(" * "):
        is_open = parts and sum(map(parts[-1].count, "([")) > sum(map(parts[-1].count, ")]"))
        parts.append(f"{parts.pop()} * {part}" if is_open else part)
    return tuple(parts)


def normalised(weights):
    total = sum(weights.values())
    return Counter({label: weight / total for label, weight in weights.items()})


class Named(dict):
    """The probabilities of one leaf or rule, with the class that it names."""

    def __init__(self, label, shares):
        super().__init__(shares)
        self.label = label


def blend(parts):
    total, parts = Counter(), [part for part in parts if part[0]]
    if len(parts) == 1:
        return parts[0][1]
    for weight, shares in parts:
        total.update({label: weight * share for label, share in normalised(shares).items()})
    return total


def exponentials(scores):
    return {label: math.exp(score - max(scores.values())) for label, score in scores.items()}


def split_parts(lines):
    """The lines before the first titled part, and each part's lines by its title."""
    own, parts = [], {}
    current = own
    for line in lines:
        if fullmatch(r"(Model \d+.*|Round \d+.*|Network \d+|From their probabilities):", line):
            current = parts[line[:-1]] = []
        else:
            current.append(line if current is own else line[2:])
    return own, parts


class Reader:
    def __init__(self, classes, orders):
        self.classes, self.orders = classes, orders

    def likeliest(self, shares):
        return shares.label if isinstance(shares, Named) else max(self.classes, key=lambda label: shares.get(label, 0))

    def model(self, lines):
        (heading, *body), parts = split_parts([line for line in lines if line.strip()])
        if body and body[0].startswith("Calibration: "):
            return self.calibrated(body[0], self.model([line for line in lines if line != body[0]]))
        if always := re.search(r": always (.*)", heading):
            return lambda row: {always[1]: 1}
        if heading.startswith("Bayesian network"):
            return self.network(body, parts)
        if heading.startswith("Scorecard") and heading.endswith(("item", "items")):
            return self.scorecard(body)
        members = {title: self.model(own) for title, own in parts.items()}
        if heading.startswith("Decision tree"):
            return self.tree(body, members)
        if re.match(r"[\d,]+ rules? for", heading):
            return self.rules(body, votes=heading.endswith("vote"))
        return self.ensemble(heading, members) if members else self.sums(body)

    def calibrated(self, line, model):
        floor, power = re.search(r"becomes (?:p|\(p \+ (\S+)\)) \^ ([^,]+),", line).groups("0")
        factors = read_factors(line) if "factor" in line else dict.fromkeys(self.classes, 1)

        def apply(row):
            shares = normalised(model(row))
            return {label: (shares[label] + float(floor)) ** float(power) * factors[label] for label in self.classes}

        return apply

    def ensemble(self, heading, members):
        if heading.startswith("A stack"):
            top = members.pop("From their probabilities")

            def stacked(row):
                below = {title.lower(): normalised(member(row)) for title, member in members.items()}
                cells = {f"P({label}) by {title}": below[title][label] for title in below for label in self.classes}
                return top(Row(cells, {}))

            return stacked
        weighted = [(float(re.search(r"with (?:weight )?(\S+)", title)[1]), each) for title, each in members.items()]
        if heading.startswith("The average"):
            return lambda row: blend((weight, member(row)) for weight, member in weighted)
        return lambda row: blend((weight, {self.likeliest(member(row)): 1}) for weight, member in weighted)

    def comparable(self, name, value, text):
        if name in self.orders:
            return self.orders[name].index(value), self.orders[name].index(text)
        if isinstance(value, pd.Period):
            return value, pd.Period(text, value.freq)
        return value, type(value)(text) if isinstance(value, pd.Timestamp | pd.Timedelta) else float(text)

    def holds(self, condition, row):
        """True or False, or None if the value is missing and the condition does not provide for that."""
        plain = condition.removesuffix(" or missing")
        if between := fullmatch(r"(.*) < (.*) <= (.*)", plain):
            above, below = f"{between[2]} > {between[1]}", f"{between[2]} <= {between[3]}"
            return all(self.holds(each + condition[len(plain) :], row) for each in (above, below))
        name, sign, text = fullmatch(r"(.*?) (<=|<|>=|>|!=|=|not in|in|is) (.*)", plain).groups()
        if (value := row[name]) is None:
            return True if plain != condition or (sign, text) == ("is", "missing") else None
        if sign in SIGNS:
            return SIGNS[sign](*self.comparable(name, value, text))
        if sign == "is":
            return text == "known"
        return (value in (text[1:-1].split(", ") if "in" in sign else [text])) == (sign in ("=", "in"))

    def outcome(self, label, right, brackets):
        if brackets is None:
            others = [other for other in self.classes if other != label]
            return Named(label, {label: right, others[0]: 1 - right} if len(others) == 1 else {label: 1})
        listed, _, rest = brackets.partition("; others ")
        shares = {name: float(number) for name, number in (entry.rsplit(" ", 1) for entry in listed.split(", "))}
        return Named(label, dict.fromkeys(self.classes, float(rest.removesuffix(" each") or 0)) | shares)

    def tree(self, lines, models):
        path = [root := {"children": []}]
        for line in lines:
            depth = re.match(r"(\|   )*", line).end() // 4
            text, brackets, share = REMARKS.fullmatch(line[4 * depth :]).groups()
            node = {"condition": text, "share": share and float(share), "children": []}
            if leaf := fullmatch(r"(.*): (.*) \((?:weight )?([\d.]+)(?:, ([\d.]+) wrong)?\)", text):
                rows, wrong = float(leaf[3]), float(leaf[4] or 0)
                fixed = self.outcome(leaf[2], 1 - wrong / (rows or 1), brackets)
                node |= {"condition": leaf[1], "rows": rows, "leaf": models.get(leaf[2], lambda row, own=fixed: own)}
            path[depth]["children"].append(node)
            path[depth + 1 :] = [node]

        def rows_of(node):
            return node["rows"] if "leaf" in node else sum(map(rows_of, node["children"]))

        def descend(node, row):
            if "leaf" in node:
                return node["leaf"](row)
            branches = node["children"]
            for branch in branches:
                if branch["condition"] in ("always", "otherwise") or self.holds(branch["condition"], row):
                    return descend(branch, row)
            for branch in branches:  # a category with no branch counts as missing
                if branch["condition"].endswith(" missing"):
                    return descend(branch, row)
            return blend(
                (rows_of(each) if each["share"] is None else each["share"], descend(each, row)) for each in branches
            )

        return lambda row: descend(root, row)

    def rules(self, lines, votes):
        rules = []
        for line in lines:
            text, brackets, shares = REMARKS.fullmatch(line).groups()
            pattern = r"(?:IF (.*) THEN|OTHERWISE|ALWAYS) (.*) \((?:covers|weight) ([\d.]+)(?:, ([\d.]+)% right)?\)"
            tests, label, rows, percent = fullmatch(pattern, text).groups()
            right, rows = float(percent or 100) / 100, float(rows)
            if 0 < rows <= 1000 and abs(round(right * rows) / rows - right) <= 0.0005 and not rows % 1:
                right = round(right * rows) / rows
            conditions = (
                [re.sub(r"^\((.* or missing)\)$", r"\1", each) for each in tests.split(" AND ")] if tests else []
            )
            shares = map(float, shares.split(", ")) if shares else [0] * len(conditions)
            rules.append((list(zip(conditions, shares, strict=True)), self.outcome(label, right, brackets)))

        def apply(row):
            matches, taken = [], 0
            for conditions, outcome in rules:
                passes = math.prod(
                    share if (met := self.holds(test, row)) is None else met for test, share in conditions
                )
                share = (passes if conditions or not taken else 0) if votes else passes * (1 - taken)
                matches.append((share, outcome))
                taken += share
            return blend(matches)

        return apply

    def network(self, lines, parts):
        (_, prior), *tables = self.tables(lines)
        networks = [self.tables(own) for own in parts.values()] or [tables]

        def product(tables, label, row):
            total = 0
            for title, cells in tables:
                times, power = fullmatch(r"\(?(?:(\d+) \* )?P\(.*\)(?: \^ (\S+))?", title).groups()
                found = [numbers for tests, numbers in cells if all(self.holds(test, row) for test in tests)]
                assert len(found) <= 1
                total += float(power or 1) * math.log(int(times or 1) * found[0][label]) if found else 0
            return total

        def apply(row):
            ((_, shares),) = prior
            logs = {(at, label): product(own, label, row) for at, own in enumerate(networks) for label in shares}
            products = exponentials(logs)
            return {label: shares[label] * sum(products[at, label] for at in range(len(networks))) for label in shares}

        return apply

    def tables(self, lines):
        tables = []
        for line in lines:
            text, *cells = re.split(r"  +", line.strip())
            if line[0] != " ":
                tables.append((text, []))
                labels, given = cells, []
                continue
            if text.startswith("given "):
                tests = given = text[len("given ") : -1].split(" AND ")
            elif len(cells) < len(labels):
                tests, cells = [], [text, *cells]
            else:
                tests = [*given, text]
            if cells:
                tables[-1][1].append((tests, dict(zip(labels, map(float, cells), strict=True))))
        return tables

    def scorecard(self, lines):
        cards, scores, risks = {}, {}, {}
        for line in lines:
            if title := fullmatch(r"Points for (.*):", line):
                items = cards[title[1]] = []
            elif score := fullmatch(r"Score of (.*) = (\S+)(?: \+ (\S+) \* points)?", line):
                scores[score[1]] = float(score[2]), float(score[3] or 0)
            elif line.startswith("Total  "):
                (label,) = cards
                (other,) = set(self.classes) - {label}
            elif risks or lines[lines.index(line) - 1].startswith("Total  "):
                total, risk, *verdict = line.split()
                shares = {label: float(risk), other: 1 - float(risk)}
                risks[int(total)] = Named(verdict[0], shares) if verdict else shares
            else:
                items.append(line.split(maxsplit=1))

        def total_of(label, row):
            return sum(int(points) for points, condition in cards.get(label, ()) if self.holds(condition, row))

        if risks:
            return lambda row: risks[total_of(label, row)]
        return lambda row: exponentials({each: a + b * total_of(each, row) for each, (a, b) in scores.items()})

    def sums(self, lines):
        scores, lengths, definitions, limits, current = {}, [], {}, {}, None
        for line in lines:
            if title := fullmatch(r"(?:Score of (.*)|Log odds of (.*) against (.*)) = (\S+)", line):
                current = scores[title[1] or title[2]] = [(float(title[4]), "1", None)]
                scores |= {title[3]: []} if title[3] else {}
            elif line.startswith("L = "):
                current = lengths
            elif found := fullmatch(r"  (.*?)(, in a log)?: (.*) to (.*)", line):
                limits[found[1], bool(found[2])] = found[3], found[4]
            elif line[0] == " ":
                text, _, fills = REMARKS.fullmatch(line.strip()).groups()
                current.append((-1 if text.startswith("- ") else 1, re.sub(r"^[-+] ", "", text), fills))
            elif " = " in line:
                definitions.update([line.split(" = ")])
        floor = 0 if "Outside [ ], a negative number counts as 0." in lines else -math.inf

        def apply(row):
            formulas = Formulas(self, row, definitions, limits, floor)
            formulas.length = math.hypot(*(formulas.product(text, fills) for _, text, fills in lengths)) or 1
            totals = {
                label: sum(sign * formulas.product(text, fills) for sign, text, fills in terms)
                for label, terms in scores.items()
            }
            return exponentials(totals)

        return apply


@cache
def sum_of_two(text):
    """The operands and the sign of the last addition or subtraction outside any brackets, or None."""
    for found in reversed(list(re.finditer(r" ([-+]) ", text))):
        left = text[: found.start()]
        if left.count("(") == left.count(")"):
            return left, found[1], text[found.end() :]
    return None


class Missing(Exception):
    pass


class Formulas:
    """The values of printed formulas for one row."""

    def __init__(self, reader, row, definitions, limits, floor):
        self.reader, self.row, self.definitions, self.limits, self.floor = reader, row, definitions, limits, floor

    def product(self, text, fills):
        factors = list(factors_of(text))
        weight = float(factors.pop(0)) if fullmatch(r"[-\d.e+]+", factors[0]) else 1
        for factor, fill in zip(factors, fills.split(", ") if fills else ["0"] * len(factors), strict=True):
            try:
                weight *= self.value(factor)
            except Missing:
                weight *= self.value(fill) / (self.length if factor.endswith(" / L") else 1)
        return weight

    def value(self, text, in_log=False):
        low, high = (
            map(self.value, self.limits[text, in_log]) if (text, in_log) in self.limits else (-math.inf, math.inf)
        )
        return min(max(self.unclipped(text), low), high)

    def unclipped(self, text):
        if fullmatch(r"-?\d[\d.]*(e[-+]\d+)?", text):
            return float(text)
        if text.endswith(" / L"):
            return self.value(text[:-4]) / self.length
        if text in self.definitions:
            return self.defined(self.definitions[text])
        if text in self.row or text[0] == "(" or fullmatch(r"hour\(\w+\)", text):
            return self.column(text, float)
        if text[0] == "[":
            if (holds := self.reader.holds(text[1:-1], self.row)) is None:
                raise Missing
            return float(holds)
        if found := fullmatch(r"log normal\((.*); mean (.*), sd ([^,]*)(?:, width (.*))?\)", text):
            return self.log_normal(*(self.value(part or "0") for part in found.groups()))
        if found := fullmatch(r"log\(1 \+ (.*)\)", text):
            return math.copysign(math.log(1 + abs(x := self.value(found[1], in_log=True))), x)
        if (found := fullmatch(r"max\(0, (.*)\)", text)) and (parts := sum_of_two(found[1])):
            return max(0, self.value(parts[0]) + float(parts[1] + "1") * self.value(parts[2]))
        if found := fullmatch(r"(max|min)\((.*), (.*)\)", text):
            return {"max": max, "min": min}[found[1]](self.value(found[2]), self.value(found[3]))
        function, argument = fullmatch(r"(\w+)\((.*)\)", text).groups()
        if function == "position":
            return self.column(argument, self.reader.orders[argument].index)
        if argument in self.definitions:
            name, step = self.definitions[argument].split(" to a multiple of ")
            span = count(pd.Timedelta(step), function)
            return round(self.value(f"{function}({name})") / span) * span
        if argument in self.row or argument[0] == "(":
            return self.column(argument, lambda value: count(value, function))
        return count((pd.Timestamp if re.match(r"\d{4}-", argument) else pd.Timedelta)(argument), function)

    def column(self, name, as_number):
        if self.row[name] is None or math.isinf(number := as_number(self.row[name])):
            raise Missing
        return max(number, self.floor)

    def defined(self, text):
        if found := fullmatch(r"(.*) to a multiple of (\S+)", text):
            return round(self.value(found[1]) / float(found[2])) * float(found[2])
        pattern = r"\(cuts below (.*?)(?: - (\d+))?\) / (\d+), with the cuts \{(.*)\}"
        name, offset, divisor, cuts = fullmatch(pattern, text).groups()
        if (value := self.row[name]) is None:
            raise Missing
        row = {name: max(value, self.floor) if isinstance(value, float) else value}
        below = sum(self.reader.holds(f"{name} > {cut}", row) for cut in cuts.split(", ") if cut)
        return (below - int(offset or 0)) / int(divisor)

    def log_normal(self, x, mean, sd, width):
        if not width:
            return math.log(max(math.exp(-(((x - mean) / sd) ** 2) / 2), 1e-75) / sd)
        beyond = [math.erfc((abs(x - mean) + side * width / 2) / sd / math.sqrt(2)) / 2 for side in (-1, 1)]
        return math.log(max(beyond[0] - beyond[1], 1e-75))
