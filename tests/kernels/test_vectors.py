import os
import subprocess
import sys
from pathlib import Path

import pytest

from synth.kernels.core.simd import instruction_sets, instructions, use_instructions
from tests.vectors import using


def instructions_with(setting):
    code = "from synth.kernels.core.simd import instructions; print(instructions())"
    environment = os.environ | {"SYNTH_NO_VECTORS": setting}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def test_the_environment_turns_them_off():
    assert instructions_with("1") == "none"


@pytest.mark.skipif(sys.platform != "linux", reason="asks Linux what there is")
def test_the_widest_that_the_processor_has_and_the_environment_allows_are_used():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    narrow = "AVX2" if {"avx2", "popcnt"} <= flags else "none"
    assert instructions_with("avx512") == narrow
    assert instructions_with("") == ("AVX-512" if {"avx512bw", "avx512_vpopcntdq"} <= flags else narrow)


def test_any_set_that_is_there_can_be_chosen_and_no_other():
    for name in instruction_sets():
        with using(name):
            assert instructions() == name
    with pytest.raises(ValueError):
        use_instructions("AVX-1024")
    assert instructions() == instruction_sets()[-1]
