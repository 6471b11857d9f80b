"""The options that say how to read a data file. Light to import, so that `--help` stays instant."""

from collections.abc import Iterable
from typing import Annotated

import attrs
import typer

Groups = Annotated[str | None, typer.Option(metavar="COL", help="Rows with the same value here are never split apart.")]
Ignore = Annotated[list[str] | None, typer.Option(metavar="COL", help="Leave this column out. Repeat it, or use A,B.")]
Nominal = Annotated[
    list[str] | None, typer.Option(metavar="COL", help="Read this column as categories. Repeat it, or use A,B.")
]
Missing = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="A marker of missing values, such as -999. Repeat it for more.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Such as cp1251. [default: UTF-8, UTF-16 or Windows-1252]")
]


def _several(texts: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(texts or ())


@attrs.frozen(kw_only=True)
class Reading:
    """Plain values: `Reading(**json.loads(json.dumps(attrs.asdict(reading))))` is the same reading."""

    target: str | None = None
    weights: str | None = None
    groups: str | None = None
    ignore: tuple[str, ...] = attrs.field(default=(), converter=_several)
    nominal: tuple[str, ...] = attrs.field(default=(), converter=_several)
    missing: tuple[str, ...] = attrs.field(default=(), converter=_several)
    encoding: str | None = None
