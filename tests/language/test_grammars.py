from collections import Counter
from random import Random

import pytest
from lark import Lark

import synth.families  # noqa: F401
from synth.contract import Algorithm
from synth.errors import SynthError
from synth.language.checking import check, load_checked
from synth.language.compiling import compile_sentence
from synth.language.derivation import sample
from synth.language.linking import SHIPPED
from synth.language.loading import load_grammar
from synth.language.matching import match
from tests.generated import sampled_sentences
from tests.toy import RECURSIVE, Shape

PRELUDE = "%import prelude (int, real, log, steps, weight)\n"


def test_head_dt_has_the_published_size():
    assert load_grammar("head_dt").count == 21_319_200


@pytest.mark.parametrize(
    ("rules", "sentences"),
    [
        ('start: "a" | "b" | "a"', {"a", "b"}),
        ('start: "a" "b"? ["c" | "d"]', {"a", "ab", "ac", "ad", "abc", "abd"}),
        ('start: X~1..2 "c"~2\nX: "a" | "b"', {"acc", "bcc", "aacc", "abcc", "bacc", "bbcc"}),
        ('start: int{"-1","1"} | steps{"0.1","0.35","0.1"}', {"-1", "0", "1", "0.1", "0.2", "0.3"}),
        ('start: real{"2","2"}', {"2"}),
        ('start: both{"a", x} -> alias\n?x: "{b}" |\nboth{p, q}: p "," q', {"a, {b}", "a, "}),
    ],
)
def test_counting_agrees_with_sampling(grammar_file, rules, sentences):
    path = grammar_file(PRELUDE + rules)
    assert load_grammar(path).count == len(sentences)
    assert set(sampled_sentences(path, 300)) == sentences


@pytest.mark.parametrize("rules", ['start: "a"+', 'start: "a" | start "b"', 'start: log{"1","2"}'])
def test_recursion_and_continuous_ranges_are_infinite(grammar_file, rules):
    assert load_grammar(grammar_file(PRELUDE + rules)).count is None


def test_shared_rules_are_counted_without_being_expanded(grammar_file):
    rules = [f'r{level}: r{level + 1} r{level + 1} | "x"' for level in range(12)]
    expected = 2
    for _ in rules:
        expected = expected * expected + 1
    assert load_grammar(grammar_file("\n".join(["start: r0", *rules, 'r12: "a" | "b"']))).count == expected


def test_extended_alternatives_are_as_likely_as_the_others_and_weights_count(grammar_file):
    grammar_file('start: x\nx: "a" | "b"', "base")
    path = grammar_file(PRELUDE + '%import .base (start, x)\n%extend x: "c" | "d" | weight{"4", "e"}')
    shares = {key: count / 4000 for key, count in Counter(sampled_sentences(path, 4000)).items()}
    assert shares == pytest.approx({"a": 0.125, "b": 0.125, "c": 0.125, "d": 0.125, "e": 0.5}, abs=0.03)


def test_a_log_range_is_even_over_its_decades(grammar_file):
    values = [float(text) for text in sampled_sentences(grammar_file(PRELUDE + 'start: log{"0.01","100"}'), 2000)]
    assert min(values) >= 0.01 and max(values) <= 100
    assert sum(value < 1 for value in values) == pytest.approx(1000, abs=80)


def test_a_user_narrows_a_shipped_family_two_imports_down(grammar_file):
    path = grammar_file('%import tree (start, criterion, prune)\n%override criterion: "gini"\n%override prune: "none"')
    algorithms = [compile_sentence(sentence, Algorithm) for sentence in sampled_sentences(path, 30)]
    assert {(algorithm.criterion.name, algorithm.prune.name) for algorithm in algorithms} == {("gini", "none")}


def test_a_relative_import_is_never_shadowed_by_a_shipped_grammar(grammar_file):
    grammar_file('start: "cart"', "tree")
    assert sampled_sentences(grammar_file("%import .tree (start)"), 1) == ["cart"]
    assert load_grammar(grammar_file("%import tree (start)")).count == load_grammar("tree").count


def test_a_grammar_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "windows.lark"
    path.write_bytes('\ufeff// é\r\nstart: "j48"\r\n    | "cart"\r\n'.encode())
    assert load_grammar(path).count == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start: "j48"\nrule "x"', "line 2"),
        ('start: "j48" (', "line 1: this is not Lark's syntax. A bracket is still open"),
        ('other: "j48"', "there is no rule 'start'"),
        ('start: "j48"\n  | "x" nope', "line 2: 'nope' is used but not defined"),
        ('start: "j48" | loop\nloop: "x" loop', "line 2: the rule 'loop' never ends"),
        ('start: "a"\nstart: "b"', "line 2: 'start' is already defined"),
        ("%import tre (start)", "line 1: there is no grammar 'tre' to import. Did you mean 'tree'"),
        ("%import tree (start, critrion)", "line 1: tree.lark has no rule 'critrion'. Did you mean 'criterion'"),
        ("%import tree", "line 1: name the rules to import"),
        ("%import .mine (start)", "line 1: mine.lark imports itself"),
        ('%import tree (start)\nprune: "none"', "line 2: this 'prune' has no effect"),
        ('%import tree (start)\n%override prune: "none"', "line 2: there is no rule 'prune' to override. Add it to"),
        (
            '%import tree (start)\n%import head_dt (prune)\n%override prune: "none"',
            "line 3: this 'prune' has no effect",
        ),
        ('%import .middle (start, prune)\n%override prune: "none"', "does not import it by name"),
        ("%import common.INT\nstart: INT", "line 2: Lark's own 'INT' cannot be generated"),
        (PRELUDE + 'start: "tree(stop=min_rows(n=" real{"1","20"} "))"', "line 2: expected a whole number"),
        (PRELUDE + 'start: "tree(stop=min_rows(n=" steps{"1","2","0.5"} "))"', "line 2: expected a whole number"),
        ("start: /j[0-9]+/", "line 1: a regular expression cannot be generated"),
        ('start: int{"1","2"}', "line 1: 'int' is used but not defined. Import it by name"),
        (PRELUDE + 'start: int{"1"}', "line 2: 'int' takes 2 arguments, not 1"),
        (PRELUDE + 'start: int{"3","1"}', "line 2: the range from 3 to 1 is empty"),
        (PRELUDE + 'start: int{"a","1"}', "line 2: expected a quoted number"),
        (PRELUDE + 'start: log{"0","1"}', "line 2: the bounds of log must be above 0"),
        (PRELUDE + 'start: steps{"0","1","0"}', "line 2: the step must be above 0"),
        ('start: nest{"a"}\nnest{x}: x | nest{wrap{x}}\nwrap{x}: x x', "nest too deeply"),
        ('start: "tree(criterion=" c ")"\nc: "gini"\n | "ginni"', "line 3: unknown criterion 'ginni'. Did you mean"),
        (
            PRELUDE + 'start: "tree(stop=min_rows(n=" n "))"\nn: int{"0","5"}',
            "line 3: n of min_rows must be at least 1",
        ),
    ],
)
def test_a_bad_grammar_gets_its_cause_and_place(grammar_file, text, message):
    grammar_file("%import head_dt (start)", "middle")
    with pytest.raises(SynthError) as caught:
        load_checked(grammar_file(text), Algorithm)
    assert "mine.lark" in str(caught.value) and message in str(caught.value)


def test_a_recursive_grammar_matches_its_own_sentences_as_plain_lark_does(grammar_file):
    grammar, random = load_grammar(grammar_file(RECURSIVE)), Random(0)
    parser = Lark(RECURSIVE, import_paths=[str(SHIPPED)])
    check(grammar, Shape)
    for _ in range(60):
        derivation = sample(grammar, random)
        assert derivation.depth <= grammar.most_depth
        assert parser.parse(derivation.text).data == "start"
        assert match(grammar, compile_sentence(derivation.text, Shape)).text == derivation.text


@pytest.mark.parametrize(
    ("sentence", "belongs"),
    [
        ("tree(prune=error_based(confidence=0.07), criterion=gini)", True),
        ("tree", True),
        ("tree(prune=error_based(confidence=0.075))", False),
        ("tree(stop=min_rows(n=20))", True),
        ("tree(stop=min_rows(n=21))", False),
        ("tree(criterion=hellinger)", False),
        ("tree(collapse=true)", False),
        ("j48", False),
    ],
)
def test_matching_goes_by_meaning_and_enforces_ranges(sentence, belongs):
    assert bool(match(load_grammar("head_dt"), compile_sentence(sentence, Algorithm))) == belongs


def test_a_grammar_may_name_a_classic(grammar_file):
    grammar = load_grammar(grammar_file('start: "cart" | "j48(" "prune=" ("none" | "pessimistic") ")"'))
    assert match(grammar, compile_sentence("j48(prune=pessimistic(se=1))", Algorithm)).text == "j48(prune=pessimistic)"
    assert match(grammar, compile_sentence("cart", Algorithm)).text == "cart"
    assert match(grammar, compile_sentence("j48", Algorithm)) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start: "j48" // ' + "x" * 200_000, "may hold 200,000 characters"),
        ("start: r0\n" + "".join(f"r{n}: r{n + 1} r{n + 1}\n" for n in range(60)) + "r60:", "over 20,000 characters"),
        ("start: r0\n" + "".join(f"r{n}: r{n + 1}\n" for n in range(160)) + 'r160: "j48"', "nest too deeply"),
        ("start: r0\n" + "".join(f"r{n}: r{n + 1}\n" for n in range(3000)) + 'r3000: "j48"', "nest too deeply"),
        ("start: " + "(" * 3000 + '"j48"' + ")" * 3000, "nests too deeply"),
        ("start: " + '"a"~0..200 ' * 20, "passes 200,000 symbols"),
        ('start: "a"~0..201', "from 0 to 200"),
        ("%import .a0 (start)", "may make 200 imports"),
    ],
    ids=lambda value: value[:20],
)
def test_a_grammar_past_a_limit_is_refused(grammar_file, text, message):
    for level in range(30):
        for name in "ab":
            imports = f"%import .a{level + 1}.start -> x\n%import .b{level + 1}.start -> y\nstart: x | y"
            grammar_file(imports if level < 29 else 'start: "j48"', f"{name}{level}")
    with pytest.raises(SynthError, match=message):
        load_checked(grammar_file(text), Algorithm)
