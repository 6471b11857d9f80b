"""From a parsed phrase to a formula, checked against its variables."""

from typing import TypeVar

from synth.errors import suggest
from synth.language.expressions import BINDING, FUNCTIONS, HUGE, MOST_TERMS, SUM, Expression, Formula, apply, number
from synth.language.sentences import Applied, Atom, Call, Phrase, SentenceError, parse, shorten

F = TypeVar("F", bound=Formula)


def formula(kind: type[F], text: str) -> F:
    return read_formula(parse(text), kind, text)


def read_formula(phrase: Phrase, kind: type[F], sentence: str) -> F:
    return kind(_Reader(kind, sentence).read(phrase, summing=False))


class _Reader:
    def __init__(self, kind: type[Formula], sentence: str) -> None:
        self.kind = kind
        self.sentence = sentence
        self.terms = 0

    def fault(self, cause: str, phrase: Phrase) -> SentenceError:
        return SentenceError(cause, self.sentence, phrase.token)

    def read(self, phrase: Phrase, summing: bool) -> Expression:
        self.terms += 1
        if self.terms > MOST_TERMS:
            raise self.fault(f"a formula has more than {MOST_TERMS} numbers, variables and operations.", phrase)
        match phrase:
            case Atom(int() | float() as value) if not isinstance(value, bool):
                if abs(value) > HUGE:
                    raise self.fault("this number is too large.", phrase)
                return number(value)
            case Call(_, arguments) if not arguments:
                return self.variable(phrase, summing)
            case Applied(operator, operands):
                if operator not in BINDING:
                    self.check_function(phrase, summing)
                return apply(operator, *[self.read(operand, summing or operator == SUM) for operand in operands])
        raise self.fault("expected a formula, of numbers, variables, + - * / ^ and functions.", phrase)

    def variable(self, call: Call, summing: bool) -> str:
        name = shorten(call.name)
        if name in self.kind.variables or (summing and name in self.kind.summed):
            return name
        if name in self.kind.summed:
            raise self.fault(f"{name!r} has a value only inside {SUM}(...).", call)
        if name in FUNCTIONS:
            raise self.fault(f"{name} is a function, as in {name}(...).", call)
        raise self.fault(f"unknown variable {name!r}. {suggest(name, [*self.kind.variables, *self.kind.summed])}", call)

    def check_function(self, call: Applied, summing: bool) -> None:
        name = shorten(call.operator)
        known = [known for known in FUNCTIONS if known != SUM or self.kind.summed]
        if name not in known:
            raise self.fault(f"unknown function {name!r}. {suggest(name, known)}", call)
        if len(call.operands) != FUNCTIONS[name]:
            raise self.fault(f"{name} takes {'one operand' if FUNCTIONS[name] == 1 else 'two operands'}.", call)
        if summing and name == SUM:
            raise self.fault(f"a {SUM} cannot be inside another.", call)
