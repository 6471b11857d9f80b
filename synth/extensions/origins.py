"""Call a user's code, and say whose fault it is when that goes wrong."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synth.errors import SynthError
from synth.language.plugins import locate


class Origin(NamedTuple):
    """Where a component was defined. It is small, so that it can go to a worker process."""

    title: str
    file: str
    line: int | None

    def fault(self, cause: str, line: int | None = None) -> SynthError:
        line = line or self.line
        return SynthError(f"The {self.title} ({self.file}{f', line {line}' if line else ''}) {cause}")

    def call(self, function: Callable[..., Any], /, *values: Any, **arguments: Any) -> Any:
        """NumPy's warnings are off: np.where computes the logarithms of 0 that it then discards."""
        try:
            with np.errstate(all="ignore"):
                return function(*values, **arguments)
        except (Exception, SystemExit) as error:
            line, cause = locate(error, self.file)
            raise self.fault(f"raised {cause}", line) from error

    def numbers(self, result: Any, shape: tuple[int, ...], wanted: str) -> NDArray[np.float64]:
        """A result as an array of this shape. It may still hold NaN.

        The message has no sizes, so that a search counts all such failures as one.
        """
        try:
            array = np.asarray(result)
        except ValueError:
            array = np.empty(0, dtype=object)
        if array.dtype.kind not in "biuf":
            raise self.fault(f"must return {wanted}, but returned this {type(result).__name__}: {result!r:.60}")
        if array.shape != shape:
            found = f"an array of {array.ndim} dimensions" if array.ndim else "a single number"
            raise self.fault(
                f"must return {wanted}, but returned {'another shape' if array.ndim == len(shape) else found}."
            )
        return array.astype(np.float64)
