"""Tests marked `thorough` or `crossed` run whole under `make thorough`, and in part under `make test`."""

import os
from collections import Counter, defaultdict
from math import ceil

THOROUGH = bool(os.environ.get("SYNTH_THOROUGH"))


def sample_count(full):
    """All of a test's samples under `make thorough`, and otherwise a fifth."""
    return full if THOROUGH else ceil(full / 5)


def spare_combinations(items):
    """The cases of pytest without which each parameter of each test still takes each of its values."""
    by_test = defaultdict(dict)
    for item in items:
        by_test[item.function][item] = {(name, repr(value)) for name, value in item.callspec.params.items()}
    return set(items).difference(*map(_covering, by_test.values()))


def _covering(cases):
    """Takes the case whose values have been used least, until all have been."""
    uses, values = Counter(), set().union(*cases.values())
    while len(uses) < len(values):
        yield (best := min(cases, key=lambda case: sorted(uses[value] for value in cases[case])))
        uses.update(cases[best])
