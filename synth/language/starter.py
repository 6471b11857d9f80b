"""A commented grammar to start from, made from the family that it imports."""

from textwrap import wrap

from synth.errors import SynthError, suggest
from synth.language.grammar import Rule
from synth.language.loading import load_grammar, shipped_names

_TEMPLATE = """\
// A grammar for synth. As it stands, it makes the same algorithms as the shipped `{family}`.
//
//   synth grammar check {file}
//   synth grammar sample {file}
//   synth evolve data.csv --grammar {file}
//
// `synth components` lists the names that a sentence may use, with their arguments and ranges.

// Numbers: int{{"1","20"}}, steps{{"0.1","0.5","0.1"}}, real{{"0","1"}} and log{{"0.01","10"}}.
// Also: (a | b) is a choice, a? is optional, and a~1..3 repeats.
%import prelude (int, steps, real, log, weight)

// A rule can be changed only if it is imported by name, along with the start.
{imports}
%ignore " "
{examples}"""

_EXAMPLES = """
// To narrow a rule, replace it. A weight makes its alternative so many times as likely.
// %override {rule}: weight{{"3", "{first}"}} | "{second}"

// To widen a rule, add to it. This component would be yours, loaded with --components FILE.py.
// %extend {rule}: "my_{rule}"
"""
_NO_EXAMPLES = """
// To change a rule inside one of these families, start from that family: synth grammar new --family tree
"""


def starter(family: str, file: str) -> str:
    if family not in shipped_names():
        raise SynthError(f"There is no shipped grammar {family!r}. {suggest(family, shipped_names())}")
    rules = [rule for rule in load_grammar(family).rules if "__" not in rule.name]
    names = wrap(", ".join(dict.fromkeys(rule.name for rule in rules)), 90)
    imports = "\n".join(f"%import {family} ({line.rstrip(',')})" for line in names)
    named = {rule.name: rule for rule in reversed(rules)}  # a rule's inline choices come after it, under its name
    widest = max(named.values(), key=lambda rule: len(_plain_names(rule)))
    examples = _NO_EXAMPLES
    if len(choices := _plain_names(widest)) > 1:
        examples = _EXAMPLES.format(rule=widest.name, first=choices[0], second=choices[1])
    return _TEMPLATE.format(family=family, file=file, imports=imports, examples=examples)


def _plain_names(rule: Rule) -> list[str]:
    return [option.template for option in rule.alternatives if option.template.isidentifier()]
