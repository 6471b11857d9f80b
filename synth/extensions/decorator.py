"""The public decorator."""

import inspect
import sys
from collections.abc import Callable
from typing import Any, Literal, TypeVar, get_args

from synth.errors import SynthError, suggest
from synth.extensions.classifiers import DefinedClassifier, DefinedFamily
from synth.extensions.definitions import Defined, Definition, define, own_slot, register
from synth.extensions.measures import DefinedCriterion, DefinedHeuristic, DefinedScore
from synth.extensions.origins import Origin
from synth.families.rules.heuristics import COUNTS
from synth.families.wrappers.processes import preload
from synth.language.components import snake_case
from synth.language.piecewise import compile_argument
from synth.search.trials import candidate_for

Slot = Literal["criterion", "heuristic", "network_score", "classifier", "family"]
T = TypeVar("T", bound=Callable[..., Any])

_BASES: dict[str, type] = {
    "criterion": DefinedCriterion,
    "heuristic": DefinedHeuristic,
    "network_score": DefinedScore,
    "classifier": DefinedClassifier,
    "family": DefinedFamily,
}
_ALGORITHMS = ("classifier", "family")


def component(slot: Slot | type, /, *, sparse: bool = False) -> Callable[[T], T]:
    """Give a function or class a name in sentences and grammars: its own, in snake case. It is returned as it is.

    Its keyword-only parameters, or a class's annotated attributes, are the arguments that a sentence may give.
    Annotate each as int, float, bool, str, a range such as `Annotated[float, (0, 1)]`, or a slot of your own.

    Parameters
    ----------
    slot : str or class
        - "criterion": `f(counts)` gives the merit of each split, from weights by split, branch and class.
        - "heuristic": `f(p, n, ...)` gives the merit of each rule, from any of p, n, p0, n0, P, N and classes.
        - "network_score": `f(counts)` scores one node, from weights by its parents' values and its own.
        - "classifier": `f()` gives an unfitted scikit-learn classifier.
        - "family": a class. `fit(X, y)` returns a model, and `predict_proba(model, X)` uses it.
        - Any class marks a slot of your own. An argument with that annotation receives one of its functions.
    sparse : bool
        Whether a classifier or family takes a CSR array where the data is mostly zeros.
    """
    if inspect.isfunction(slot):
        raise SynthError(f'@component needs a slot, as in @component("criterion"). {suggest("", get_args(Slot))}')
    if not isinstance(slot, type) and slot not in get_args(Slot):
        raise SynthError(f"@component has no slot {slot!r}. {suggest(str(slot), get_args(Slot))}")
    if isinstance(slot, type) and hasattr(slot, "fit"):
        raise SynthError('@component needs a slot, as in @component("family").')
    if sparse and slot not in _ALGORITHMS:
        raise SynthError("Only a classifier or a family can take sparse=True.")

    def decorate(target: T) -> T:
        name, origin = _identify(target, slot if isinstance(slot, str) else snake_case(slot))
        definition = define(target, origin, takes_data=slot not in _ALGORITHMS)
        if isinstance(slot, type):
            register(name, definition, (Defined, own_slot(slot)), {})
        else:
            _check(slot, definition)
            register(name, definition, (_BASES[slot],), {"needs_dense": not sparse} if slot in _ALGORITHMS else {})
        if isinstance(slot, type) or slot in _ALGORITHMS:
            preload(target.__module__)
        candidate_for.cache_clear()  # the name may have had another meaning
        compile_argument.cache_clear()
        return target

    return decorate


def _identify(target: Any, slot: str) -> tuple[str, Origin]:
    if inspect.isclass(target):
        name, line = snake_case(target), None
        file = getattr(sys.modules.get(target.__module__), "__file__", None) or target.__module__
    elif inspect.isfunction(function := inspect.unwrap(target)):
        name, file, line = target.__name__, function.__code__.co_filename, function.__code__.co_firstlineno
    else:
        raise SynthError(f"@component goes on a function or a class, not on {target!r:.60}.")
    origin = Origin(f"{slot.replace('_', ' ')} {name!r}", file, line)
    if not (name.isascii() and name.isidentifier()) or name in ("true", "false"):
        raise origin.fault("needs a name that a sentence can hold, of ASCII letters, digits and underscores.")
    return name, origin


def _check(slot: str, definition: Definition) -> None:
    target, inputs, origin = definition.target, definition.inputs, definition.origin
    after_star = "Arguments for sentences go after a *."
    if slot in ("criterion", "network_score") and len(inputs) != 1:
        raise origin.fault(f"must be a function of the counts alone. {after_star}")
    if slot == "heuristic" and not (inputs and set(inputs) <= COUNTS.keys()):
        raise origin.fault(f"must be a function of some of {', '.join(COUNTS)}. {after_star}")
    if slot == "family" and not all(hasattr(target, method) for method in ("fit", "predict_proba")):
        raise origin.fault("must be a class with the methods fit(X, y) and predict_proba(model, X).")
