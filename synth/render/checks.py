"""What the outputs that read rows by name require."""

import warnings
from collections import Counter

from synth.data.schema import Schema
from synth.errors import SynthError, SynthWarning
from synth.models import Model
from synth.models.widened import used_columns


def require_distinct_names(schema: Schema) -> None:
    name, count = Counter(column.name for column in schema.columns).most_common(1)[0]
    if count > 1:
        raise SynthError(
            f"{count} columns are called {name!r}, so a row cannot be read by name. Rename them, and refit."
        )


def warn_of_notation(model: Model, schema: Schema) -> None:
    """Say if an export cannot read the numbers or the dates as the training file wrote them."""
    used = [schema.columns[at] for at in used_columns(model, len(schema.columns))]
    if any(each.kind == "numeric" and schema.spelling.has_decimal_commas(each.name) for each in used):
        message = "The training file has decimal commas, which an export does not read. Load 1.234,5 as 1234.5."
        warnings.warn(message, SynthWarning, stacklevel=1)
    if schema.spelling.day_first is not None and any(each.kind == "date" for each in used):
        first = "day" if schema.spelling.day_first else "month"
        message = f"The training file has dates with the {first} first. An export needs them as in 2024-01-31."
        warnings.warn(message, SynthWarning, stacklevel=1)
