from random import Random

import pytest

from synth import read_table
from synth.errors import SynthError
from tests.data.mutation import SEEDS, check_reading, mutated

ARFF = "@relation r\n@attribute d date {}\n@attribute c {{a,b}}\n@data\n{}\n?,b\n"


def test_a_mutated_file_is_read_or_refused(saved):
    random = Random(0)
    assert all(check_reading(saved(seed)) for seed in SEEDS)
    assert 20 < sum(check_reading(saved(mutated(random))) for _ in range(300)) < 280


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF.format("'yyyy yyyy'", "'1 2',a"), "line 5, column 'd'.* is not a date"),
        (ARFF.format("'\\33[2J'", "1,a"), r"not a date of the form \\x1b\[2J"),
        (ARFF.format("", "{" + "9" * 5000 + " 1}"), "line 5: a sparse row"),
        ("x,y\n1,a\n2\0,b\n", "line 3 has a NUL"),
        ("x,y\n1,a\n".encode("utf-16-le"), "line 1 has a NUL.*--encoding"),
    ],
    ids=range(5),
)
def test_odd_content_is_refused_by_name(saved, content, message):
    with pytest.raises(SynthError, match=message):
        read_table(saved(content))


def test_a_message_cannot_drive_or_flood_a_terminal(saved):
    with pytest.raises(SynthError, match=r"The choices are: \\x1b\]0;x\\x07, zzz") as refusal:
        read_table(saved("\x1b]0;x\a," + "z" * 100_000 + "\n1,a\n"), "class")
    assert str(refusal.value).isprintable() and len(str(refusal.value)) < 1500
