import os
import subprocess
import sys
from pathlib import Path

import pytest

from synth.kernels.vectors import instructions


def test_the_environment_turns_them_off():
    code = "from synth.kernels.vectors import instructions; print(instructions())"
    environment = os.environ | {"SYNTH_NO_VECTORS": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "none\n"


@pytest.mark.skipif(sys.platform != "linux" or "SYNTH_NO_VECTORS" in os.environ, reason="asks Linux what there is")
def test_they_are_used_where_the_processor_has_them():
    needed = {"avx512bw", "avx512_vpopcntdq"}
    assert instructions() == ("AVX-512" if needed <= set(Path("/proc/cpuinfo").read_text().split()) else "none")
