"""`openml:ID` in place of a file's name."""

import os


def is_openml(name: str | os.PathLike[str]) -> bool:
    return os.fspath(name).startswith("openml:")
