"""Exact sums of products of powers, in which equal terms cancel by themselves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from math import floor
from weakref import WeakValueDictionary

from derive.language.expression import Expr

MAX_TERMS = 400
Rational = int | Fraction


class NoForm(ArithmeticError):
    """No form was found at this point: the expression is undefined there, or grew too large."""


@dataclass(frozen=True, eq=False)
class Atom:
    """A factor that is not taken apart. By kind:

    leaf    `tree`, a variable or pi           label   `tree`, a variable whose square is 1
    number  `args[0]`, a whole number          group   `args[0]`, a sum in brackets
    exp     of `args[0]`, a single product     call    `tree`, with `args` for its x and h
    """

    key: str  # there is one atom for each key, so that comparing and hashing are quick
    kind: str
    tree: Expr | None
    args: tuple[Sum, ...]

    def __lt__(self, other: Atom) -> bool:
        return self.key < other.key

    @cached_property
    def is_constant(self) -> bool:
        if self.args:
            return all(arg.is_constant for arg in self.args)
        return not (self.tree and self.tree.names)


Product = tuple[tuple[Atom, Rational], ...]  # sorted by atom
Term = tuple[Product, Rational]
_ATOMS: WeakValueDictionary[str, Atom] = WeakValueDictionary()


class Sum:
    """A rational coefficient for each product."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        total: dict[Product, Rational] = {}
        for product, coefficient in terms:
            total[product] = total[product] + coefficient if product in total else coefficient
        self.terms = [(product, _plain(c)) for product, c in total.items() if c]
        if len(self.terms) > MAX_TERMS:
            raise NoForm("too many terms")

    @cached_property
    def key(self) -> str:
        """The same for equal sums, on every run."""
        parts = (f"{c}" + "".join(f"*{a.key}^{p}" for a, p in product) for product, c in self)
        return "+".join(sorted(parts))

    @cached_property
    def is_constant(self) -> bool:
        return all(atom.is_constant for product, _ in self for atom, _ in product)

    @property
    def rational(self) -> Rational | None:
        return None if any(product for product, _ in self) else sum(c for _, c in self)

    def __iter__(self) -> Iterator[Term]:
        return iter(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: Sum) -> Sum:
        return Sum([*self, *other])

    def __neg__(self) -> Sum:
        return Sum((product, -c) for product, c in self)

    def __sub__(self, other: Sum) -> Sum:
        return self + -other

    def __mul__(self, other: Sum) -> Sum:
        """The product, multiplied out."""
        if len(self) * len(other) > 10 * MAX_TERMS:
            raise NoForm("too many terms")
        return Sum(_term([*a, *b], c * d) for a, c in self for b, d in other)

    def __pow__(self, power: int) -> Sum:
        """A power, multiplied out; only a single term has a negative one."""
        if len(self) == 1:
            ((product, c),) = self
            return Sum([_term(((atom, p * power) for atom, p in product), Fraction(c) ** power)])
        if power < 0 or power > 40:
            raise NoForm("a division by zero, or a huge power")
        return self * self ** (power - 1) if power else number(1)


def _term(factors: Iterable[tuple[Atom, Rational]], coefficient: Rational) -> Term:
    powers: dict[Atom, Rational] = {}
    for atom, power in factors:
        powers[atom] = powers[atom] + power if atom in powers else power
    for atom, power in powers.items():
        if atom.kind == "label":
            power %= 2
        elif atom.kind == "number":
            coefficient *= Fraction(atom.args[0].terms[0][1]) ** floor(power)
            power -= floor(power)
        powers[atom] = _plain(power)
    return tuple(sorted(factor for factor in powers.items() if factor[1])), _plain(coefficient)


def _plain(value: Rational) -> Rational:
    """Whole numbers are much quicker than fractions."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def number(value: Rational) -> Sum:
    return Sum([((), _plain(value))])


def single(factors: Iterable[tuple[Atom, Rational]], coefficient: Rational = 1) -> Sum:
    return Sum([_term(factors, coefficient)])


def atom(kind: str, *args: Sum, tree: Expr | None = None, power: Rational = 1) -> Sum:
    key = f"{kind} {tree or ''}[{','.join(arg.key for arg in args)}]"
    if len(key) > 80:
        key = key[:50] + sha256(key.encode()).hexdigest()[:30]
    return single([(_ATOMS.setdefault(key, Atom(key, kind, tree, args)), power)])


def total(parts: Iterable[Sum]) -> Sum:
    return Sum(term for part in parts for term in part)


def exponent_of(product: Product) -> Sum:
    """The sum of the exponents of a product's exponentials."""
    return total(a.args[0] * number(p) for a, p in product if a.kind == "exp")


def exponential(exponent: Sum) -> Sum:
    """One atom a term, so that exponentials multiply as any other factors do."""
    atoms = (atom("exp", Sum([(product, 1)]), power=c) for product, c in exponent)
    return single(factor for part in atoms for factor in part.terms[0][0])


def common_factor(terms: Sum, denominators: bool = False) -> Sum:
    """What every term has, exponentials apart; with `denominators`, what any is divided by too."""
    powers: list[Mapping[Atom, Rational]] = [dict(product) for product, _ in terms]
    factors = []
    for part in sorted({a for product in powers for a in product if a.kind != "exp"}):
        each = [product.get(part, 0) for product in powers]
        factors.append((part, min(each) if denominators or min(each) >= 0 else min(max(each), 0)))
    return single(factors)


def opened(terms: Sum, highest: int = 40) -> Sum:
    """With the whole positive powers of groups multiplied out, up to the `highest`."""
    parts = []
    for product, coefficient in terms:
        whole = {a: floor(p) for a, p in product if a.kind == "group" and 1 <= p <= highest}
        part = single(((a, p - whole.get(a, 0)) for a, p in product), coefficient)
        for group, power in whole.items():
            part *= group.args[0] ** power
        parts.append(part)
    return total(parts)


def unbracketed(terms: Sum) -> Sum:
    """With the brackets removed from each term that is a number times one group."""

    def is_bare(product: Product) -> bool:
        varying = [(a.kind, p) for a, p in product if a.kind == "group" or not a.is_constant]
        return varying == [("group", 1)]

    if not any(is_bare(product) for product, _ in terms):
        return terms
    parts = ((Sum([term]), is_bare(term[0])) for term in terms)
    return total(unbracketed(opened(part)) if bare else part for part, bare in parts)


def quotient(top: Sum, bottom: Sum) -> Sum | None:
    """By long division, if it leaves nothing over and is no longer than `top`."""
    atoms = sorted({part for product, _ in bottom for part, _ in product})

    def leading(terms: Sum) -> Sum:
        return Sum([max(terms, key=lambda term: [dict(term[0]).get(part, 0) for part in atoms])])

    parts: list[Sum] = []
    most, inverse = len(top), leading(bottom) ** -1
    while top and len(parts) < most:
        parts.append(leading(top) * inverse)
        top -= parts[-1] * bottom
    return None if top else total(parts)
