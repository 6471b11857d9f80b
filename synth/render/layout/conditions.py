"""A condition in the data's own names."""

import numpy as np

from synth.data import wording
from synth.data.schema import Column, WordColumn
from synth.models import Condition
from synth.models.date_parts import DatePartColumn
from synth.render.layout.base import LayoutContext, listed


def predicate(condition: Condition, context: LayoutContext) -> str:
    """What follows the `subject`, such as `<= 3`. A set of categories is given by its shorter side."""
    column = context.schema.columns[condition.column]
    if isinstance(column, WordColumn) and _tests_presence(condition):
        return word_test(column, is_there=condition.operator in (">", ">="))
    if condition.threshold is not None:
        return f"{condition.operator} {wording.value(column, condition.threshold, condition.operator)}"
    categories, passing = column.categories or (), set(condition.categories)
    do_others_pass = len(passing) > max(len(categories) // 2, 1)
    if do_others_pass:
        named = [category for position, category in enumerate(categories) if position not in passing]
    else:
        named = [categories[position] for position in condition.categories]
    if not isinstance(column, DatePartColumn):  # whose values are never unseen
        context.categories.add(column, named, others_as_missing=condition.missing_share == do_others_pass)
    if do_others_pass:
        return _among(named, "!=", "not in") if named else "is known"
    return _among(named, "=", "in") if named else "is missing"


def subject(condition: Condition, context: LayoutContext) -> str:
    """What a condition is about: its column, or the text that has or lacks a word."""
    column, name = context.schema.columns[condition.column], context.column(condition.column)
    return wording.name(column.text) if isinstance(column, WordColumn) and _tests_presence(condition) else name


def _tests_presence(condition: Condition) -> bool:
    """Whether it cuts a count between 0 and 1."""
    absent, once = condition.passing(np.array([0.0, 1.0]))
    return bool(absent != once)


def word_test(column: WordColumn, *, is_there: bool) -> str:
    return f"{'has' if is_there else 'lacks'} {column.phrase}"


def category_phrase(column: Column, category: str) -> str:
    """That a nominal column has this value."""
    return f"{wording.name(column.name)} = {wording.name(category)}"


def _among(categories: list[str], for_one: str, for_several: str) -> str:
    if len(categories) == 1:
        return f"{for_one} {wording.name(categories[0])}"
    return f"{for_several} {{{listed(categories)}}}"


def or_missing(condition: Condition) -> str:
    """The ending of a condition that a missing value passes whole."""
    is_about_values = condition.threshold is not None or condition.categories
    return " or missing" if condition.missing_share == 1 and is_about_values else ""


def phrase(condition: Condition, context: LayoutContext) -> str:
    """The condition on known values."""
    return f"{subject(condition, context)} {predicate(condition, context)}"
