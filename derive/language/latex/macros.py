"""Macro definitions: `\\newcommand`, `\\def`, `\\DeclareMathOperator` and `\\let`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.expression import Span

_NAME = r"\\(?:[A-Za-z]+|.)"
_DEFINITION = re.compile(
    rf"""\\(?P<kind>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator
            |DeclarePairedDelimiter)\*?\s*\{{?\s*(?P<name>{_NAME})\s*\}}?
            (?:\s*\[(?P<count>\d)\])?(?:\s*\[(?P<default>[^\]]*)\])?\s*
       | \\[gex]?def\s*(?P<plain>{_NAME})\s*(?P<parameters>(?:\#\d)*)\s*
       | \\let\s*(?P<alias>{_NAME})\s*=?\s*""",
    re.VERBOSE,
)
_PIECE = re.compile(rf"{_NAME}|.", re.DOTALL)
MAX_BODY = 5_000


@dataclass(frozen=True)
class Macro:
    body: str
    count: int = 0
    default: str | None = None  # of an optional first argument


def macro(body: str) -> Macro:
    """A macro that takes as many arguments as its body mentions."""
    return Macro(body, max(map(int, re.findall(r"#(\d)", body)), default=0))


def argument_at(text: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, and where it ends."""
    depth = 0
    for piece in _PIECE.finditer(text, start, start + MAX_BODY):
        depth += {"{": 1, "}": -1}.get(piece[0], 0)
        if depth <= 0:
            whole = text[start : piece.end()]
            return whole[1:-1] if whole[0] == "{" else whole, piece.end()
    return "", start


def macro_definitions(text: str) -> Iterator[tuple[str, Macro, Span]]:
    end = 0
    while found := _DEFINITION.search(text, end):
        body, end = argument_at(text, found.end())
        count = int(found["count"] or len(found["parameters"] or "") // 2)
        if found["kind"] == "DeclareMathOperator":
            body = rf"\operatorname{{{body}}}"
        elif found["kind"] == "DeclarePairedDelimiter":
            closing, end = argument_at(text, end)
            body, count = rf"\left{body} #1\right{closing}", 1
        name = found["name"] or found["plain"] or found["alias"]
        yield name, Macro(body, count, found["default"]), (found.start(), end)
