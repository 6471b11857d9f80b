"""Slow, obvious covering: hold-outs, pruning, RIPPER and post-processing. Rows are masks, and all is counted afresh.

The heuristics and the two formulas for bits are the kernels' own, so that ties fall alike. They have their own tests.
"""

import itertools
import math
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from synth.families.rules.heuristics import Accuracy
from synth.families.rules.pruning import DropFinalRun
from synth.kernels.rules.heuristics import evaluate
from synth.kernels.rules.pruning import exception_bits, rule_bits
from tests.families.rules import oracle

MAJORITY = -1


class Rule(NamedTuple):
    conditions: tuple
    label: int


def split_mix(state):
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def last_best(options, value):
    return max(reversed(options), key=value)


class Coverer:
    """For a beam of one rule, which starts empty and gains a condition at a time."""

    def __init__(self, covering, data, seed):
        self.covering, self.data, self.model = covering, data, covering.model
        self.is_set, self.by_class = self.model.name == "rule_set", self.model.name != "rule_list"
        self.classes = 2 if self.by_class else len(data.schema.classes)
        self.everything, self.passing = np.ones(len(data.y), dtype=bool), cache(data.passing)
        self.draws = itertools.islice(split_mix(seed), 1, None)  # the first seeds the starting rules
        prunes_once = covering.loop.prune.name != "none" and not covering.resplit
        holds = prunes_once or covering.post_process.name != "none"
        self.held = self.hold_out(self.everything) if holds else ~self.everything

    def hold_out(self, rows):
        sizes, wanted, owed = np.bincount(self.data.y[rows]), [], 0
        for size in sizes:
            owed += self.covering.holdout * size
            wanted.append(max(0, min(int(owed + 0.5), size - 1)))
            owed -= wanted[-1]
        held = ~self.everything
        for row in np.flatnonzero(rows):
            label = self.data.y[row]
            held[row] = (next(self.draws) >> 32) * int(sizes[label]) >> 32 < wanted[label]
            wanted[label] -= held[row]
            sizes[label] -= 1
        return held

    def cover(self, *rules):
        return reduce(np.logical_or, (self.passing(rule.conditions) for rule in rules), ~self.everything)

    def sides(self, rows, label):
        counts = self.data.counts(rows)
        return counts[label], counts.sum() - counts[label]

    def worth(self, heuristic, label, rows, parent, whole):
        counts = [weight for part in (rows, parent, whole) for weight in self.sides(part, label)]
        return evaluate(heuristic, dict(zip(oracle.COUNTS, [*counts, self.classes], strict=True)))

    def settled(self, conditions, rows, target):
        counts = self.data.counts(rows & self.passing(conditions))
        return Rule(conditions, int(counts.argmax()) if target == MAJORITY else target)

    def grow(self, conditions, rows, target):
        beam, rule = self.covering.loop.find, self.settled(conditions, rows, target)
        parent, least = rows & self.cover(rule), beam.admit.options(2)["positive_weight"]
        if not all(self.sides(parent, rule.label)):
            return rule

        def standing(rule):
            covered = rows & self.cover(rule)
            return self.worth(beam.heuristic.options(), rule.label, covered, parent, rows), self.data.w[covered].sum()

        children = [
            Rule((*conditions, (column, sign, value if beam.at_value else round(value, 11))), label)
            for (column, sign, value), label, counts in oracle.candidates(self.data, parent, target, beam.at_value)
            if counts[label] >= least
        ]
        best = max([rule, *children], key=standing)
        return rule if best is rule else self.grow(best.conditions, rows, target)

    def prune(self, rule, pruning, rows):
        if pruning.name == "none" or not rows.any():
            return rule

        def score(conditions):
            return self.worth(pruning.by.options(), rule.label, rows & self.passing(conditions), rows, rows)

        kept, length = rule.conditions, len(rule.conditions)
        if pruning.name == "drop_final_run":
            return Rule(
                last_best([kept, *(kept[:n] for n in range(length - 1, -pruning.or_all, -1))], score), rule.label
            )
        if pruning.name == "drop_last":
            omissions = [(length - 1,)]
        else:
            omissions = sorted(at for n in range(pruning.n) for at in itertools.combinations(range(length), n + 1))
        shorter = [tuple(c for at, c in enumerate(kept) if at not in omitted) for omitted in omissions]
        best = last_best([kept, *filter(None, shorter)], score)
        return rule if best == kept else self.prune(Rule(best, rule.label), pruning, rows)

    def left_by(self, rules, reaching):
        """A rule of a set takes only the rows of its class."""
        for rule in rules:
            reaching = reaching & ~(self.cover(rule) & ((self.data.y == rule.label) | (not self.is_set)))
        return reaching

    def divide(self, rows, afresh):
        judging = self.hold_out(rows & ~self.held) if afresh else rows & self.held
        return rows & ~self.held & ~judging, judging

    def extend(self, rules, reaching, target, mdl=None):
        loop, rules = self.covering.loop, list(rules)
        wanted = reaching & ~self.held & ((self.data.y == target) | (target == MAJORITY))
        while (wanted & ~self.cover(*rules)).any() and len(rules) < (self.covering.max_rules or math.inf):
            left = self.left_by(rules, reaching)
            growing, judging = self.divide(left, self.covering.resplit and loop.prune.name != "none")
            rule = self.prune(self.grow((), growing, target), loop.prune, judging)
            rule = self.settled(rule.conditions, left & ~self.held, target)
            p, n = self.sides(left & ~self.held & self.cover(rule), rule.label)
            if not rule.conditions or not p or p < loop.min_accuracy * (p + n):
                break
            if mdl and self.model.description_length:
                lengths = [mdl.bits([*rules, rule][:end]) for end in range(len(rules) + 2)]
                if p <= n or lengths[-1] > min(lengths) + 64:
                    break
            rules.append(rule)
        return rules

    def revise(self, rules, reaching, mdl):
        rules = list(rules)
        for place, original in enumerate(rules):
            growing, judging = self.divide(self.left_by(rules[:place], reaching), True)
            judging &= ~self.cover(*rules[place + 1 :])
            grown = [self.grow(start, growing, original.label) for start in (original.conditions, ())]
            rivals = [self.prune(rule, DropFinalRun(by=Accuracy(), or_all=True), judging) for rule in grown]
            variants = [original, *(rule for rule in rivals if rule.conditions)]
            bits = [mdl.bits_with([*rules[:place], rule, *rules[place + 1 :]], place) for rule in variants]
            rules[place] = variants[np.argmin(np.round(bits, 9))]
        return rules

    def learn_classes(self):
        weights, rules = self.data.counts(~self.held), []
        sign = 0 if self.is_set else {"rarest_first": 1, "declared": 0, "commonest_first": -1}[self.model.order.name]
        labels = sorted(np.flatnonzero(weights), key=lambda label: sign * weights[label])
        for at, label in enumerate(labels if self.is_set else labels[:-1]):
            reaching = self.everything if self.is_set else ~self.cover(*rules)
            share = weights[label] / weights[labels if self.is_set else labels[at:]].sum()
            mdl = DescriptionLength(self, reaching & ~self.held, label, share)
            own = self.extend([], reaching, label, mdl)
            for _ in range(self.model.optimise):
                own = self.extend(self.revise(own, reaching, mdl), reaching, label, mdl)
                own = [own[at] for at in mdl.survivors(own, reversed(range(len(own))))]
            rules += own
        return rules

    def reached(self, rules, at):
        return self.cover(rules[at]) & ~self.cover(*rules[:at])

    def default(self, rules, rows):
        uncovered = rows & ~self.cover(*rules)
        return Rule((), int(self.data.counts(uncovered if uncovered.any() else rows).argmax()))

    def ranked(self, rules):
        def standing(rule):
            strength = {"formula": self.model.conflicts.strength, "parameter": 0}
            covered = self.cover(rule)
            return self.worth(strength, rule.label, covered, covered, self.everything), self.data.w[covered].sum()

        distinct = {}
        for rule in sorted(rules, key=standing, reverse=True):
            distinct.setdefault((rule.label, self.cover(rule).tobytes()), rule)
        return list(distinct.values())

    def drop_conditions(self, rules):
        pruned = []
        for rule in rules:
            rows = self.held if self.is_set else self.held & ~self.cover(*pruned)
            rule = self.prune(rule, self.covering.post_process.prune, rows)
            pruned += [rule] if rule.conditions else []
        return pruned

    def drop_rules(self, rules):
        kept, default = list(rules), self.default(rules, ~self.held)

        def right(rules):
            rules = [*rules, default]
            return sum(self.sides(self.held & self.reached(rules, at), r.label)[0] for at, r in enumerate(rules))

        for at in reversed(range(len(rules))):
            if right(kept[:at] + kept[at + 1 :]) >= right(kept):
                del kept[at]
        return kept if kept == rules else self.drop_rules(kept)

    def capped(self, rules):
        while (excess := len(rules) - (self.covering.max_rules or math.inf)) > 0:
            margins = [np.subtract(*self.sides(self.reached(rules, at), r.label)) for at, r in enumerate(rules)]
            strongest = sorted(range(len(rules)), key=margins.__getitem__, reverse=True)
            rules = [rules[at] for at in sorted(strongest[: -math.ceil(excess / 2)])]
        return rules

    def learn(self):
        """Each rule of the model, as its conditions, its class and its counts."""
        rules = self.learn_classes() if self.by_class else self.extend([], self.everything, MAJORITY)
        if not self.by_class and self.model.prepend:
            rules.reverse()
        if self.covering.post_process.name == "each_rule":
            rules = self.drop_conditions(rules)
        if self.is_set:
            rules = self.ranked(rules)
        if self.covering.post_process.name == "drop_rules" and self.held.any():
            rules = self.drop_rules(rules)
        rules = self.capped(rules)
        covers = [self.cover(rule) if self.is_set else self.reached(rules, at) for at, rule in enumerate(rules)]
        counted = [(*rule, self.data.counts(rows)) for rule, rows in zip(rules, covers, strict=True) if rows.any()]
        return [*counted, (*self.default(rules, self.everything), self.data.counts(~self.cover(*rules)))]


class DescriptionLength:
    """The description length of one class's rules, on the rows of a scope."""

    def __init__(self, coverer, scope, label, expected_share):
        self.coverer, self.scope, self.label, self.expected_share = coverer, scope, label, expected_share
        self.n_conditions = sum(
            len(column.categories) if column.categories else 2 * len(np.unique(values[~np.isnan(values)]))
            for column, values in zip(coverer.data.schema.columns, coverer.data.X.T, strict=True)
        )

    def bits(self, rules, places=None):
        """Of the rules at some places. As in JRip, the rows of an absent rule do not pass to the later ones."""
        places = range(len(rules)) if places is None else places
        covered = np.any([~self.coverer.everything, *(self.coverer.reached(rules, at) for at in places)], axis=0)
        (tp, fp), (fn, tn) = (self.coverer.sides(self.scope & rows, self.label) for rows in (covered, ~covered))
        theory = sum(rule_bits(len(rules[at].conditions), self.n_conditions) for at in places)
        return theory + exception_bits(tp + fp, fn + tn, fp, fn, self.expected_share)

    def survivors(self, rules, tried):
        """The places left once each rule tried has gone if it saves no bits, or is wrong half the time."""
        places = list(range(len(rules)))
        for at in tried:
            others = [place for place in places if place != at]
            p, n = self.coverer.sides(self.scope & self.coverer.reached(rules, at), self.label)
            if p <= n or self.bits(rules, others) <= self.bits(rules, places):
                places = others
        return places

    def bits_with(self, rules, place):
        return self.bits(rules, self.survivors(rules, range(place + 1, len(rules))))
