"""Write an edit into the author's own text, leaving the rest as it was typed."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from math import prod

from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.definitions import function_names
from derive.language.expression import App, Call, Expr, Num, Path, places, replace_at
from derive.language.functions import SPELLINGS
from derive.language.parser import parse_relation
from derive.language.printer import level
from derive.language.tokens import tokenize


def spliced(claim: Claim, path: Path, new: Expr) -> str:
    """The text of a claim with `new` at `path` of its statement."""
    mended = replace_at(claim.statement, path, new)
    if claim.text is None:
        return str(mended)
    functions = function_names(claim.definitions) | claim.domain.functions

    def reads_as(text: str, statement: Expr) -> bool:
        try:
            return skeleton(parse_relation(text, functions)) == skeleton(statement)
        except InputError:
            return False

    if not reads_as(claim.text, claim.statement):
        from derive.language.latex.respelling import respell

        return respell(claim.text, claim.statement, path, new)
    attempts = _attempts(claim.text, claim.statement, mended, path)
    return next((text for text in attempts if reads_as(text, mended)), str(mended))


def _attempts(text: str, statement: Expr, mended: Expr, path: Path) -> Iterator[str]:
    """Rewrite the edited node, then ever more around it: it may need brackets, or lose some."""
    before, after = dict(places(statement)), dict(places(mended))
    for at in (path[:depth] for depth in range(len(path), -1, -1)):
        span = before[at].span if at else (0, len(text))
        new = str(after[at])
        if "^" in text:
            new = new.replace("**", "^")
        if not span:
            continue
        head, old, tail = text[: span[0]], text[slice(*span)], text[span[1] :]
        new = re.sub(r"^-\s+", "-", _as_typed(old, new))
        if head.endswith("(") and tail.startswith(")") and level(after[at]) > level(before[at]):
            yield head[:-1] + new + tail[1:]
        if at and at[-1] and getattr(before[at[:-1]], "head", "") == "+":  # a later term
            gap = " " * head.endswith(" ")
            head = head.rstrip().removesuffix("+").rstrip() + gap
            new = "-" + gap + new[1:] if new.startswith("-") else "+" + gap + new
        if not (new.startswith("-") and head.rstrip().endswith(("+", "-", "*", "/"))):
            yield head + new + tail


def _as_typed(old: str, new: str) -> str:
    """`new`, with the author's spelling of whatever it shares with `old`."""
    theirs, ours = tokenize(old)[:-1], tokenize(new)[:-1]
    a, b = [[SPELLINGS.get(token.text, token.text) for token in side] for side in (theirs, ours)]
    for i, j, size in reversed(SequenceMatcher(None, a, b, False).get_matching_blocks()[:-1]):
        kept = old[theirs[i].start : theirs[i + size - 1].end]
        new = new[: ours[j].start] + kept + new[ours[j + size - 1].end :]
    return new


@lru_cache(maxsize=20_000)
def skeleton(expr: Expr) -> Hashable:
    """Equal for expressions that differ only in the order and bracketing of sums and products."""
    match expr:
        case App("+"):
            return "+", _unordered(list(map(skeleton, _terms(expr))))
        case App("*" | "/" | "neg") | Num():
            number, above, below = _factors(expr)
            if number == 1 and len(above) == 1 and not below:
                return above[0]
            return "*", number, _unordered(above), _unordered(below)
        case App(head, args) | Call(head, args):
            return head, getattr(expr, "primes", 0), tuple(map(skeleton, args))
    return expr


def _unordered(parts: list[Hashable]) -> Hashable:
    return frozenset(Counter(parts).items())


def _terms(expr: Expr) -> list[Expr]:
    match expr:
        case App("+", parts):
            return [term for part in parts for term in _terms(part)]
    return [expr]


def _factors(expr: Expr) -> tuple[Fraction, list[Hashable], list[Hashable]]:
    """The coefficient, and the factors above and below the line."""
    match expr:
        case Num(value):
            return value, [], []
        case App("neg", (inner,)):
            number, above, below = _factors(inner)
            return -number, above, below
        case App("*", parts):
            numbers, tops, bottoms = zip(*map(_factors, parts), strict=True)
            return prod(numbers, start=Fraction(1)), [*chain(*tops)], [*chain(*bottoms)]
        case App("/", (top, bottom)):
            (number, above, below), (divisor, under, over) = _factors(top), _factors(bottom)
            if divisor:
                return number / divisor, above + over, below + under
            return number, above, [*below, skeleton(bottom)]
    return Fraction(1), [skeleton(expr)], []
