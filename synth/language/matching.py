"""Find the derivation by which a grammar makes a given component.

What counts is the meaning: the grammar may order the arguments as it likes, leave out those at their
defaults, and use a preset's name. So its tokens are fed to an automaton whose state is a stack of the parts of
the component that are still to be matched.
"""

from functools import reduce
from typing import Any, NamedTuple, TypeAlias, cast

from synth.language.components import Component, Entry, entries, parameters, slot_of
from synth.language.derivation import Derivation, derive
from synth.language.expressions import Formula
from synth.language.formula_matching import start_state
from synth.language.grammar import Alternative, Grammar, Rule
from synth.language.ranges import NumberRange
from synth.language.sentences import MOST_NESTING, read_literal, spell_literal, tokenise


class _State(NamedTuple):
    step: str
    value: Any  # the component or literal to match, a list's remaining items, or a formula's state
    after: "_Stack"
    unmatched: frozenset[str] = frozenset()
    required: frozenset[str] = frozenset()  # the arguments that differ from their defaults
    any_order: bool = False  # whether the components of a list may come in any order


_Stack: TypeAlias = _State | None
_REJECTED = _State("rejected", None, None)
_Ends: TypeAlias = dict[_Stack, Derivation]


def match(grammar: Grammar, component: Component, *, any_order: bool = False) -> Derivation | None:
    """With `any_order` the derivation may list components in another order, which may mean something else."""
    matcher = _Matcher()
    start = _State("value", component, None, any_order=any_order)
    while True:
        matcher.visited.clear()
        matcher.grew = False
        ends = matcher.ends(grammar.start, start)
        # A left-recursive rule builds on what it found in the last pass.
        if not (matcher.grew and grammar.is_recursive):
            break
    return next((derivation for state, derivation in ends.items() if _is_final(state)), None)


def _is_final(state: _Stack) -> bool:
    return state is None or (state.step == "named" and not state.required and state.after is None)


class _Matcher:
    def __init__(self) -> None:
        self.known: dict[tuple[Rule, _Stack], _Ends] = {}
        self.visited: set[tuple[Rule, _Stack]] = set()
        self.grew = False

    def ends(self, rule: Rule, state: _Stack) -> _Ends:
        """The states that the rule can lead to, each with one derivation."""
        if rule.span:
            return _consume_number(rule, rule.span, state)
        found = self.known.setdefault((rule, state), {})
        if (rule, state) not in self.visited:
            self.visited.add((rule, state))
            for option in rule.alternatives:
                for end, children in self.follow(option, state).items():
                    if end not in found:
                        found[end], self.grew = derive(rule, option, children), True
        return found

    def ends_within(self, rule: Rule, state: _Stack) -> _Ends:
        """A rule is not told of a formula's open brackets, whose combinations are too many to try it with each."""
        if state is None or state.step != "formula" or not (opened := state.value.opened):
            return self.ends(rule, state)
        return {
            end._replace(value=end.value._replace(opened=opened + end.value.opened)): derivation
            for end, derivation in self.ends(rule, state._replace(value=state.value._replace(opened=()))).items()
            if end and end.step == "formula" and end.after == state.after and len(end.value.opened) < MOST_NESTING
        }

    def follow(self, option: Alternative, start: _Stack) -> dict[_Stack, tuple[Derivation, ...]]:
        paths: dict[_Stack, tuple[Derivation, ...]] = {start: ()}
        for symbol in option.symbols:
            if isinstance(symbol, Rule):
                paths = {
                    end: (*children, child)
                    for state, children in paths.items()
                    for end, child in list(self.ends_within(symbol, state).items())
                }
            else:
                for token in tokenise(symbol):
                    paths = {_consume(state, token): children for state, children in paths.items()}
                    paths.pop(_REJECTED, None)
            if not paths:
                break
        return paths


def _consume_number(rule: Rule, span: NumberRange, state: _Stack) -> _Ends:
    if state and state.step == "item" and state.value:
        state = _next_item(state)
    if (state := _entered(state)) and state.step == "formula":
        ends: _Ends = {}
        for value in filter(span.__contains__, state.value.numbers()):
            if (end := reduce(_consume, tokenise(spell_literal(value)), cast(_Stack, state))) is not _REJECTED:
                ends[end] = derive(rule, value)
        return ends
    if state and state.step == "value" and type(state.value) in (int, float) and state.value in span:
        return {state.after: derive(rule, float(state.value))}
    return {}


def _next_item(state: _State, token: str = "") -> _State:
    """The list's first item, or if any order will do, the first that the token names."""
    items = state.value
    at = next((at for at, item in enumerate(items) if _entry_for(item, token)), 0) if state.any_order else 0
    rest = state._replace(step="after item", value=items[:at] + items[at + 1 :])
    return _State("value", items[at], rest, any_order=state.any_order)


def _entry_for(value: object, token: str) -> Entry | None:
    """The entry that the token names, if the value is a component of its kind."""
    entry = entries(slot_of(type(value))).get(token) if isinstance(value, Component) else None
    return entry if entry and entry.kind is type(value) else None


def _entered(state: _Stack) -> _Stack:
    if state and state.step == "value" and isinstance(state.value, Formula):
        return _State("formula", start_state(state.value.expression), state.after)
    return state


def _consume(state: _Stack, token: str) -> _Stack:
    if (state := _entered(state)) is None:
        return _REJECTED
    match state.step, token:
        case "formula", _ if reading := state.value.consume(token):
            return state._replace(value=reading)
        case "formula", _ if state.value.is_complete:
            return _consume(state.after, token)
        case "value", "-" | "+" if type(state.value) in (int, float):
            return state._replace(value=-state.value) if token == "-" else state
        case "value", _:
            return _consume_value(state, token)
        case ("named", "(") | ("after argument", ","):
            return state._replace(step="argument")
        case "named", _ if not state.required:
            return _consume(state.after, token)
        case "argument" | "after argument", ")" if not state.required & state.unmatched:
            return state.after
        case "argument", _ if token in state.unmatched:
            rest = state._replace(step="after argument", unmatched=state.unmatched - {token})
            return _State("equals", getattr(state.value, token), rest, any_order=state.any_order)
        case "equals", "=":
            return state._replace(step="value")
        case "item" | "after item", "]" if not state.value:
            return state.after
        case "after item", ",":
            return state._replace(step="item")
        case "item", _ if state.value:
            return _consume(_next_item(state, token), token)
    return _REJECTED


def _consume_value(state: _State, token: str) -> _Stack:
    value = state.value
    if isinstance(value, tuple):
        return state._replace(step="item") if token == "[" else _REJECTED
    if not isinstance(value, Component):
        found = read_literal(token)
        return state.after if found == value and isinstance(found, bool) == isinstance(value, bool) else _REJECTED
    if not (entry := _entry_for(value, token)):
        return _REJECTED
    keys = frozenset(parameters(entry.kind))
    required = frozenset(key for key in keys if entry.defaults.get(key) != getattr(value, key))
    return _State("named", value, state.after, keys, required, state.any_order)
