"""Fits with each set of vector instructions that the processor has, and with none."""

from contextlib import contextmanager

from synth.contract import Algorithm, Context
from synth.kernels.core.simd import instruction_sets, instructions, use_instructions
from synth.language.compiling import compile_sentence


@contextmanager
def using(name):
    before = instructions()
    use_instructions(name)
    try:
        yield
    finally:
        use_instructions(before)


def fit_with_each_instruction_set(sentence, sample, seed=0):
    """The model. Every set must give exactly it, for the same work, so one run of an oracle checks them all."""
    algorithm, outcomes = compile_sentence(sentence, Algorithm), {}
    for name in instruction_sets():
        with using(name):
            model = algorithm.fit(sample, context := Context(seed))
            outcomes[name] = context.budget.work, model.to_record()
        assert outcomes[name] == outcomes["none"], f"{name}: {sentence}"
    return model
