import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from synth.cli import main


@pytest.fixture
def synth(tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder that holds wine.csv."""
    shutil.copy(Path(__file__).parents[2] / "examples" / "wine.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["synth", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return SimpleNamespace(out=printed.out, err=printed.err)

    handler = signal.getsignal(signal.SIGINT)
    yield run
    signal.signal(signal.SIGINT, handler)
