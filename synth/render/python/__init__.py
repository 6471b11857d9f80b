"""A model as one Python module that needs only the standard library: its values, and the code that reads them.

That code is copied from `cells` and `predictors`, definition by definition, with what those use. So they use only the
standard library, and no two of their definitions have one name.
"""

from synth.data.schema import Column, Schema, WordColumn
from synth.models import Model
from synth.models.decision import rule_of
from synth.render.checks import require_distinct_names
from synth.render.python.cells import Cells, CellsWithWords, Kind
from synth.render.python.conversion import predictor_of
from synth.render.python.source import Definitions, Literals

_HEAD = '''"""A classifier, exported by synth. It needs Python 3.10 or later, and nothing else.

Call `predict(row)` or `predict_proba(row)`. A row maps column names to values, or lists the values in the order of
COLUMNS. None and NaN are missing values, and so are the markers in MISSING, and a category that COLUMNS does not list.
"""'''

_PROBABILITIES = '''def predict_proba(row):
    """Each class's probability, by label."""
    return dict(zip(CLASSES, MODEL({reader}row, COLUMNS, MISSING, FLOAT32_AS_PRINTED, DECIMAL_COMMAS))))'''

_BY_CUT_OFF = '''def predict(row):
    """The class with the highest value. Of several, the first in CLASSES.

    DECISION holds the model's cut-off or costs. For each class's value it lists the probabilities to add up, by their
    positions in CLASSES, with their weights.
    """
    shares, values = list(predict_proba(row).values()), [0.0] * len(CLASSES)
    for position, terms in enumerate(DECISION):
        for actual, weight in terms:
            values[position] += weight * shares[actual]
    return CLASSES[values.index(max(values))]'''

_BY_LIKELIEST = '''def predict(row):
    """The likeliest class. Of several, the first in CLASSES."""
    shares = predict_proba(row)
    return max(shares, key=shares.get)'''


def write_module(model: Model, schema: Schema, sentence: str) -> str:
    require_distinct_names(schema)
    literals, rule = Literals(), rule_of(model)
    predict = _BY_CUT_OFF if rule else _BY_LIKELIEST
    words = {each.name: (each.text, each.word) for each in schema.columns if isinstance(each, WordColumn) and each.word}
    probabilities = _PROBABILITIES.format(reader="CellsWithWords(WORDS, " if words else "Cells(")
    numeric = [each.name for each in schema.inputs if each.kind == "numeric"]
    constants = {
        "ALGORITHM": sentence,
        "COLUMNS": _columns(schema),
        **({"WORDS": words} if words else {}),
        "MISSING": schema.spelling.missing,
        "FLOAT32_AS_PRINTED": not schema.spelling.version_1_numbers,
        "DECIMAL_COMMAS": tuple(name for name in numeric if schema.spelling.has_decimal_commas(name)),
        "CLASSES": schema.classes,
        **({"DECISION": rule.terms} if rule else {}),
        "MODEL": predictor_of(model, schema, "cannot be written as plain Python"),
    }
    values = "\n\n".join(literals.laid_out(f"{name} = ", value, "") for name, value in constants.items())
    code = Definitions([CellsWithWords if words else Cells, *literals.classes])
    return "\n\n\n".join([f"{_HEAD}\n\n{code.imports()}", probabilities, predict, *code.sources(), values])


def _columns(schema: Schema) -> dict[str, Kind]:
    """With those that `fit` was given and left out, so that a row as a list is the same for both."""
    columns = [(column.name, _kind(column)) for column in schema.inputs]
    for position, name in sorted((each.position, each.name) for each in schema.left_out if each.position is not None):
        columns.insert(position, (name, "unused"))
    return dict(columns)


def _kind(column: Column) -> Kind:
    if column.levels is not None:
        return {level: position for position, level in enumerate(column.levels)}
    if column.categories is not None:
        return column.categories
    return f"period {column.frequency}" if column.frequency else column.kind
