"""The one parser of sentences: names, calls with keyword arguments, lists, numbers, truth values and text."""

import json
import re
from itertools import islice
from typing import TypeAlias

import attrs

from synth.errors import SynthError

MOST_NESTING = 60

_TOKEN = re.compile(
    r"""[A-Za-z_][A-Za-z_0-9]* | [-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? | "(?:\\.|[^"\\])*" | \S""",
    re.VERBOSE,
)
_END = ""

Literal: TypeAlias = bool | int | float | str


@attrs.define
class Atom:
    value: Literal
    token: int


@attrs.define
class Items:
    values: list["Phrase"]
    token: int


@attrs.define
class Call:
    """A name, with or without arguments."""

    name: str
    arguments: dict[str, "Phrase"]
    token: int


Phrase: TypeAlias = Atom | Items | Call


class SentenceError(SynthError):
    """A fault at one token of a sentence."""

    def __init__(self, cause: str, sentence: str = "", token: int = 0) -> None:
        found = next(islice(_TOKEN.finditer(sentence), token, None), None)
        self.cause = cause
        self.offset = found.start() if found else len(sentence.rstrip())
        before = " ".join(sentence[: self.offset].splitlines())[-50:]
        after = " ".join(sentence[self.offset :].splitlines())[:30]
        line = sentence.count("\n", 0, self.offset) + 1
        column = self.offset - sentence.rfind("\n", 0, self.offset)
        place = f"line {line}, column {column}" if line > 1 else f"column {column}"
        super().__init__(f"Sentence, {place}: {cause}\n  {before}{after}\n  {' ' * len(before)}^")

    def __reduce__(self) -> tuple[type[SynthError], tuple[str]]:
        return SynthError, (str(self),)


def tokenise(text: str) -> list[str]:
    return _TOKEN.findall(text)


def read_literal(token: str) -> Literal | None:
    """The value that a token spells, if it spells one."""
    if token in ("true", "false"):
        return token == "true"
    try:
        if token[0] == '"':
            return str(json.loads(token))
        if token[0] in "+-.0123456789":
            return int(token) if token.lstrip("+-").isdigit() else float(token)
    except ValueError:
        pass
    return None


def spell_literal(value: Literal) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).removesuffix(".0").lower()


def parse(sentence: str) -> Phrase:
    parser = _Parser(sentence)
    phrase = parser.phrase(0)
    if parser.tokens[parser.at] != _END:
        raise parser.unexpected("the end of the sentence")
    return phrase


class _Parser:
    def __init__(self, sentence: str) -> None:
        self.sentence = sentence
        self.tokens = [*tokenise(sentence), _END]
        self.at = 0

    def unexpected(self, wanted: str) -> SentenceError:
        token = self.tokens[self.at]
        found = "the sentence ends" if token == _END else f"found {token!r}"
        return SentenceError(f"expected {wanted}, but {found}.", self.sentence, self.at)

    def skip(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def phrase(self, depth: int) -> Phrase:
        start = self.at
        token = self.tokens[start]
        if depth > MOST_NESTING:
            raise SentenceError(f"it nests more than {MOST_NESTING} deep.", self.sentence, start)
        if token.isidentifier() and token not in ("true", "false"):
            self.at += 1
            return Call(token, self.arguments(depth) if self.skip("(") else {}, start)
        if self.skip("["):
            values = []
            while not self.skip("]"):
                values.append(self.phrase(depth + 1))
                self.separator("]")
            return Items(values, start)
        value = read_literal(token) if token else None
        if value is None:
            raise self.unexpected("a name, a number, a list or quoted text")
        self.at += 1
        return Atom(value, start)

    def arguments(self, depth: int) -> dict[str, Phrase]:
        arguments: dict[str, Phrase] = {}
        while not self.skip(")"):
            key = self.tokens[self.at]
            if not key.isidentifier():
                raise self.unexpected("an argument's name, as in name=value")
            if key in arguments:
                raise SentenceError(f"{key!r} is given twice.", self.sentence, self.at)
            self.at += 1
            if not self.skip("="):
                raise self.unexpected(f"'=' after the argument's name {key!r}")
            arguments[key] = self.phrase(depth + 1)
            self.separator(")")
        return arguments

    def separator(self, closer: str) -> None:
        if not self.skip(",") and self.tokens[self.at] != closer:
            raise self.unexpected(f"',' or {closer!r}")
