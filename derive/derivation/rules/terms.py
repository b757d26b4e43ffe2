"""Sums and products taken apart and put together again, in the author's order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.language.expression import (
    BINDERS,
    ONE,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    joined,
    lift,
    operands,
    substitute,
    transform,
    with_children,
)
from derive.language.meaning import constant

_SMALL = 1000  # arithmetic on numbers is done only while it makes a line shorter


def split_sign(expr: Expr) -> tuple[bool, Expr]:
    """Whether there is a minus sign in front, and what follows it."""
    match expr:
        case App("neg", (inner,)):
            negative, size = split_sign(inner)
            return not negative, size
        case Num(value) if value < 0:
            return True, lift(-value)
        case App("*" | "/" | "@" as head, parts):
            signs, sizes = zip(*map(split_sign, parts), strict=True)
            return sum(signs) % 2 == 1, App(head, sizes)
    return False, expr


def signed(negative: bool, size: Expr) -> Expr:
    return -size if negative and size != ZERO else size


def negated(expr: Expr) -> Expr:
    negative, size = split_sign(expr)
    return signed(not negative, size)


def summands(expr: Expr) -> list[Expr]:
    """The terms of a sum, each with its sign, through any brackets."""
    negative, size = split_sign(expr)
    if len(parts := operands("+", size)) == 1:
        return [signed(negative, size)]
    return [negated(term) if negative else term for part in parts for term in summands(part)]


@dataclass(frozen=True)
class Term:
    """A number times the factors on `top`, over those on the `bottom`."""

    scale: Fraction = Fraction(1)
    top: tuple[Expr, ...] = ()
    bottom: tuple[Expr, ...] = ()

    @staticmethod
    def of(expr: Expr) -> Term:
        match expr:
            case Num(value, digits) if not digits or max(value.as_integer_ratio()) <= _SMALL:
                return Term(value)
            case App("neg", (inner,)):
                return Term(Fraction(-1)) * Term.of(inner)
            case App("*", factors):
                product = Term()
                for factor in factors:
                    product *= Term.of(factor)
                return product
            case App("/", (top, bottom)) if (divisor := Term.of(bottom)).scale:
                return Term.of(top) / divisor
        return Term(top=(expr,))

    def __mul__(self, other: Term) -> Term:
        return Term(self.scale * other.scale, self.top + other.top, self.bottom + other.bottom)

    def __truediv__(self, other: Term) -> Term:
        return self * Term(1 / other.scale, other.bottom, other.top)

    def reduced(self) -> Term:
        """With like factors cancelled, or gathered into a power."""
        bases: dict[Expr, Expr] = {}
        powers: dict[Expr, int] = {}
        for sign, factors in ((1, self.top), (-1, self.bottom)):
            for base, power in map(_as_power, factors):
                key = canonical(base)
                bases.setdefault(key, base)
                powers[key] = powers.get(key, 0) + sign * power
        top, bottom = (
            tuple(settle(bases[key] ** (sign * n)) for key, n in powers.items() if sign * n > 0)
            for sign in (1, -1)
        )
        return Term(self.scale, top, bottom)

    @property
    def numerator(self) -> Expr:
        return _product(self.scale.numerator, self.top)

    @property
    def denominator(self) -> Expr:
        return _product(self.scale.denominator, self.bottom)

    @property
    def expr(self) -> Expr:
        return settle(self.numerator / self.denominator)


def _as_power(factor: Expr) -> tuple[Expr, int]:
    match factor:
        case App("**", (base, exponent)) if (n := constant(exponent)) and n.denominator == 1:
            return base, int(n)
    return factor, 1


def _product(number: int, factors: Iterable[Expr]) -> Expr:
    if number == 0:
        return ZERO
    return signed(number < 0, joined("*", [*[lift(abs(number))] * (abs(number) != 1), *factors]))


def quotient(top: Expr, bottom: Expr) -> Expr:
    return (Term.of(top) * Term.of(ONE / bottom)).reduced().expr


def gathered(terms: Iterable[Expr]) -> Expr:
    """The sum, with like terms added up where the first of them stood."""
    kinds: dict[Expr, Term] = {}
    for term in map(Term.of, terms):
        key = canonical(replace(term, scale=Fraction(1)).expr)
        first = kinds.get(key, replace(term, scale=Fraction(0)))
        kinds[key] = replace(first, scale=first.scale + term.scale)
    return total(term.expr for term in kinds.values())


def total(terms: Iterable[Expr]) -> Expr:
    return settle(joined("+", terms))


def settle(expr: Expr) -> Expr:
    """Clear one node of what nobody would write: `--x`, `1*x`, `x + 0`, `(a + b) + c`, `2*3`."""
    if not isinstance(expr, App):
        return expr
    value = constant(expr) if expr.head != "/" else None
    if value is not None and value.denominator == 1 and abs(value) < _SMALL:
        return signed(value < 0, lift(abs(value)))
    negative, size = split_sign(expr)
    match size:
        case App("+", terms) if not negative:
            flat = (term for part in terms for term in operands("+", part) if term != ZERO)
            size = joined("+", (signed(*split_sign(term)) for term in flat))
        case App("*", factors):
            flat = (factor for part in factors for factor in operands("*", part) if factor != ONE)
            size = ZERO if ZERO in factors else joined("*", flat)
        case App("/" | "**", (first, Num(1))) | App("/", (Num(0) as first, _)):
            return negated(first) if negative else first
        case App("**", (_, Num(0))) | App("exp", (Num(0),)):
            size = ONE
        case App("log", (Num(1),)):
            size = ZERO
    return signed(negative, size)


def tidy(expr: Expr) -> Expr:
    return transform(expr, settle)


def canonical(expr: Expr, depth: int = 0) -> Expr:
    """One form for expressions that differ in order, brackets, place of signs or bound names."""
    negative, size = split_sign(expr)
    match size:
        case App(head, (body, Var(name), *limits)) if head in BINDERS:
            bound = Var(f"#{depth}")
            body = canonical(substitute(body, {name: bound}), depth + 1)
            size = App(head, (body, bound, *(canonical(limit, depth) for limit in limits)))
        case App("+" | "*" as head, parts):
            flat = (leaf for part in parts for leaf in operands(head, canonical(part, depth)))
            size = App(head, tuple(sorted(flat, key=str)))
        case _:
            size = with_children(size, (canonical(child, depth) for child in size.children))
    return signed(negative, size)


def alike(one: Expr, other: Expr) -> bool:
    return one == other or (one.names == other.names and canonical(one) == canonical(other))
