import re

import numpy as np
import pytest

from synth.contract import Algorithm
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence, spell
from tests.generated import fit, mixed_data, sampled_sentences

# Each makes the kernel's own operations, in its order, since rules tie exactly or not at all.
SPELLINGS = {
    "laplace": "(p + 1) / (p + n + classes)",
    "confidence": "p / (p + n)",
    "smoothed_gain": "p * log2((p + 1) * (p0 + n0 + 1) / ((p + n + 1) * (p0 + 1)))",
    "relative_accuracy": "(p * N - n * P) / (P + N)^2",
}


def with_heuristic(sentence, heuristic):
    """In growing and in pruning."""
    spelt = spell(compile_sentence(sentence, Algorithm).changed(select=compile_sentence("rules", Algorithm).select))
    return re.sub(r"\b(heuristic|by)=\w+(\([^()]*\))?", rf"\1={heuristic}", spelt)


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_formula_learns_the_same_rules_as_the_heuristic_that_it_spells(name):
    for seed, sentence in enumerate(["jrip", "cn2", *sampled_sentences("rules", 30, seed=len(name))]):
        rows = 80 if seed > 1 else 600  # more candidates than a batch holds
        weights = np.random.default_rng(seed).uniform(0.3, 2, rows) if seed % 2 else None
        sample = encode(*mixed_data(seed % 2, rows), weights).sample
        expected = fit(with_heuristic(sentence, name), sample).to_record()
        assert fit(with_heuristic(sentence, f"formula(merit={SPELLINGS[name]})"), sample).to_record() == expected


def test_each_phase_has_its_own_formula():
    sample = encode(*mixed_data(0, 300)).sample
    frame = """rules(induce=covering(loop=repeat(find=beam(heuristic={}), prune=drop_last(by={})),
        post_process=each_rule(prune=drop_any(by={}))))"""
    names = ["smoothed_gain", "confidence", "relative_accuracy"]
    formulas = [f"formula(merit={SPELLINGS[name]})" for name in names]
    assert fit(frame.format(*formulas), sample).to_record() == fit(frame.format(*names), sample).to_record()
