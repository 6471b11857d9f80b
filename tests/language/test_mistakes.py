"""Honest mistakes in grammars: each is reported once, at its own line, with what to do."""

import re

import pytest

import synth.families  # noqa: F401
from synth.contract import Algorithm
from synth.errors import SynthError, SynthWarning
from synth.language.checking import load_checked

PRELUDE = "%import prelude (int, steps, weight)\n"


def problems(path):
    with pytest.raises(SynthError) as caught:
        load_checked(path, Algorithm, strict=True)
    found = re.findall(r"^.*?(\w+)\.lark, line ([0-9]+): (.*)", str(caught.value), re.MULTILINE)
    return [(f"{file}:{line}", text) for file, line, text in found]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("a: 'gini'", "straight double quotes"),
        ("a: \u201cgini\u201d", "straight double quotes"),
        ('a: "gini', "no closing quote"),
        ("a: int{1,20}", 'int{"1","20"}'),
        ('a: int("1","20")', 'int{"1","20"}'),
        ('a = "gini"', "a name and a colon"),
        ('a ::= "gini"', "a name and a colon"),
        ('myRule: "gini"', "only small letters"),
        ('my-rule: "gini"', "only small letters"),
        ('    "cart"', "begin the line with |"),
        ("import tree (start)", "The directives are"),
        ('%overide a: "gini"', "The directives are"),
        ("%import tree (start,", "on one line"),
        ('a: weight{"3", "x" | "y"}', "a rule of its own"),
        ('a: ("x" | "y"  // note', "still open"),
        ('a: "x")', "closes none"),
        ('a: "x", "y"', "go in quotes"),
        ('a:\u00a0"x"', "NO-BREAK SPACE"),
        ('a: "x" | ""', "may be absent"),
    ],
)
def test_a_slip_in_larks_syntax_gets_its_line_and_advice(tmp_path, line, advice):
    path = tmp_path / "mine.lark"
    path.write_bytes(f'// notes\r\nstart: "j48"\r\n{line}\r\nlast: "x"\r\n'.encode("utf-8-sig"))
    ((place, text),) = problems(path)
    assert place == "mine:3" and advice in text


def test_every_slip_in_the_syntax_is_reported_at_once(grammar_file):
    grammar_file("\nstart: 'a'\nb = c", "other")
    path = grammar_file('%import .other.start -> other\nstart: other\n\n// note\n    | "ginni"')
    assert [place for place, _ in problems(path)] == ["mine:5", "other:2", "other:3"]
    assert len(problems(grammar_file("1,2\n" * 40_000))) == 10


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('start: a\n | b\n | cart\na: "j48"\nb: "k2"', 3, 'write "cart"'),
        ("%import tree (start)\n%import tree (critrion)", 2, "Did you mean 'criterion'"),
        ('%import tree (start, stop)\n%override stop: "max_depth(n=" int{"1","4"} ")"', 2, "%import prelude (int)"),
        ('start: "j48(stop=" s ", collapse=true)"\ns: "pure"\n | "min_rows(n=3"', 3, "never closed"),
        ('start: "j48(stop=" s ", collapse=true)"\ns: "pure"\n | "min_rows(n=3))"', 3, "closes none"),
        ('start: "j48(stop=" s\ns: "pure" | "majority"', 1, "never closed"),
        ('start: "j48(stop=" s ")"\ns: "pure" |', 2, "is empty"),
        ('%import tree (start, stop)\n%override stop: "pure" ","', 2, "found ','"),
        ('start: "j48(" ["criterion=gini"] ["stop=pure"] ")"', 1, '"," may be missing'),
        ('start: "j48(prune=" n ", class_weights=" n ")"\nn: "none"\n | "pessimistic"', 3, "another slot"),
        (PRELUDE + 'start: "network(candidates=" n ", search=kdb(k=" n "))"\nn: int{"1","10"}', 3, "k of kdb"),
        ('%import tree (start, prune)\n%extend prune: "x"\n%override prune: "none"', 2, "line 3 overrides it"),
        ('%import tree (start, prune)\n%override prune: prune | "none"', 2, "use %extend"),
        (PRELUDE + 'start: weight{"3", "j48("} weight{"2", ")"}', 2, "Give only one"),
        (PRELUDE + 'start: "logistic(c=" steps{"0.1","0.5","1"} ")"', 2, "from, to, and the step"),
        ('start: "j48(criterion=formula(gain))"', 1, "formula takes impurity, merit"),
    ],
)
def test_a_mistake_is_reported_once_at_its_own_line(grammar_file, text, line, message):
    ((place, found),) = problems(grammar_file(text))
    assert place == f"mine:{line}" and message in found


def test_an_open_bracket_does_not_hide_other_problems(grammar_file):
    path = grammar_file('start: "j48(stop=" s ", criterion=" c ")"\ns: "min_rows(n=3"\nc: "gini" | "ginni"')
    assert [place for place, _ in problems(path)] == ["mine:2", "mine:3"]


@pytest.mark.parametrize("change", ['\nprune: "none"', '%import head_dt (prune)\n%override prune: "none"'])
def test_a_change_without_effect_is_found_in_an_imported_file(grammar_file, change):
    grammar_file(f"%import tree (start)\n{change}", "other")
    ((place, text),) = problems(grammar_file("%import .other (start)"))
    assert place == "other:3" and "has no effect" in text


def test_an_imported_file_may_hold_rules_that_its_own_start_does_not_use(grammar_file):
    grammar_file('%import tree (start)\nprune: "none"\nspare: "cart"', "other")
    path = grammar_file('%import .other (prune)\nstart: "j48(prune=" prune ")"')
    assert load_checked(path, Algorithm, strict=True).count == 1


def test_a_shipped_grammar_that_hides_the_users_own_is_warned_of(grammar_file):
    own = grammar_file("%import linear (start)", "linear")
    load_checked(own, Algorithm)
    with pytest.warns(SynthWarning, match=r"line 1: this is the shipped linear.*%import \.linear"):
        load_checked(grammar_file("%import linear (start)"), Algorithm)
