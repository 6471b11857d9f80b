from random import Random

import pytest

from synth.contract import Algorithm
from synth.errors import SynthError
from synth.language.compiling import compile_sentence
from synth.language.piecewise import compile_piecewise
from tests.generated import sampled_sentences
from tests.toy import Shape


def outcome(compile_, sentence, slot):
    try:
        return compile_(sentence, slot)
    except SynthError as error:
        return str(error)


@pytest.mark.parametrize("grammar", ["interpretable", "tree_formula"])
def test_sentences_whole_or_damaged_compile_as_they_do_in_one_piece(grammar):
    random = Random(0)
    for sentence in sampled_sentences(grammar, 60):
        places = random.choices(range(len(sentence)), k=5)
        damaged = [sentence[:at] + random.choice(["", *'(),=[]" ']) + sentence[at + 1 :] for at in places]
        for text in (sentence, *damaged):
            assert outcome(compile_piecewise, text, Algorithm) == outcome(compile_sentence, text, Algorithm)


@pytest.mark.parametrize(
    "sentence",
    [
        *("circle()", "circle(radius=2,)", "circle(radius=2, radius=2)", "circle(radius=-1)", "circle(radius)"),
        *('circle(label="a, filled=true")', 'circle(label="(", filled=true)', 'circle(label=")", filled=true)'),
        *("pair(left=dot) + pair(right=dot)", "row(gaps=[1, 2])", "row(shapes=[dot, dot], gaps=[1, 2])"),
    ],
)
def test_so_do_awkward_ones(sentence):
    assert outcome(compile_piecewise, sentence, Shape) == outcome(compile_sentence, sentence, Shape)


def test_a_grammars_sentences_share_their_arguments():
    for sentence in sampled_sentences("head_dt", 5):
        assert compile_piecewise(sentence, Algorithm).prune is compile_piecewise(sentence, Algorithm).prune
