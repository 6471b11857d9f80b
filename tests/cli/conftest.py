import shutil
import signal
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from synth.cli import main

_get_command = cache(typer.main.get_command)  # reading the signatures takes longer than most commands do


@pytest.fixture
def synth(tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder that holds wine.csv."""
    shutil.copy(Path(__file__).parents[2] / "examples" / "wine.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.main, "get_command", _get_command)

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
