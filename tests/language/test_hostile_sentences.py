"""Sentences past the limits, and the faults that fuzzing has found."""

import pytest

import synth.families  # noqa: F401
from synth.contract import Algorithm
from synth.errors import SynthError
from synth.language.compiling import compile_sentence, spell
from tests.toy import Shape


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("x" * 200_001, "it has 200,001 characters, and the limit is 200,000"),
        ("vote(members=[" + "j48," * 700 + "])", "with every argument spelt out, it has"),
        ("bagging(base=" * 59 + "j48" + ")" * 59, "with every argument spelt out, it nests more than 60 deep"),
        ('"\\' * 90_000, "expected a name"),
        ("x" * 90_000, "unknown algorithm 'xxx"),
        (f"tree({'x' * 90_000}=1)", "tree has no argument 'xxx"),
        (f"j48(stop=min_rows(n={'9' * 5000}))", "but found '999"),
        ("tree(criterion=\ufeffgini)", r"found '\ufeff'"),
        ("tree(\ud800)", r"found '\ud800'"),
        ("tree(\x1b[2J\x00)", r"found '\x1b'"),
    ],
    ids=range(10),
)
def test_the_refusal_is_three_short_lines_that_can_be_printed(sentence, message):
    with pytest.raises(SynthError) as caught:
        compile_sentence(sentence, Algorithm)
    lines = str(caught.value).splitlines()
    assert message in lines[0]
    assert len(lines) == 3 and all(line.isprintable() and len(line) < 700 for line in lines)


def test_the_caret_allows_for_tabs_and_windows_line_ends():
    with pytest.raises(SynthError, match="line 2, column 8") as caught:
        compile_sentence("pair(left=dot,\r\n\tright=blob)", Shape)
    _, text, caret = str(caught.value).splitlines()
    assert text.expandtabs()[caret.index("^") :] == "blob)"


def test_text_that_could_never_be_written_to_a_file_is_refused():
    with pytest.raises(SynthError, match="column 14"):
        compile_sentence(r'circle(label="\ud800")', Shape)


def test_a_large_vote_is_within_the_limits():
    vote = compile_sentence("vote(members=[" + "jrip," * 200 + "])", Algorithm)
    assert compile_sentence(spell(vote), Algorithm) == vote
