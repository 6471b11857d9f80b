"""The option that loads a user's components."""

from pathlib import Path
from typing import Annotated

import typer

ComponentFiles = Annotated[
    list[Path] | None,
    typer.Option("--components", metavar="FILE.py", help="Run this file, which defines components. Repeat for more."),
]
