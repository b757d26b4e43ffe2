"""Rational functions of numbered atoms, on FLINT's polynomials."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from math import comb, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

MAX_TERMS, MAX_POWER, MAX_DIGITS = 200_000, 10_000, 4_000_000
MAX_TERMS_TO_FACTOR = 2_000
MAX_DEGREE_TO_FACTOR = 400
MAX_TERMS_TO_SHARE, MAX_SHARED = 24, 10_000

Poly = Any
Monomial = Mapping[int, int]  # atom -> power
_SHARED: dict[str, Ratio] = {}


class Stuck(Exception):
    """No normal form: too large, or divided by zero."""


@cache
def _ring(size: int) -> Any:
    # Later atoms lead, so that dividing by a relation rewrites an atom in terms of earlier ones.
    return fmpq_mpoly_ctx.get(tuple(f"x{k}" for k in reversed(range(size))), "lex")


def as_fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


class Ratio:
    """`top/bottom` in lowest terms, with a monic `bottom`. Immutable, and made by `_ratio`."""

    def __init__(self, top: Poly, bottom: Poly, text: str) -> None:
        self.top, self.bottom, self.text = top, bottom, text
        self.is_polynomial = bool(bottom.is_one())

    @staticmethod
    def of(value: Ratio | Fraction | int) -> Ratio:
        return value if isinstance(value, Ratio) else _number(value.numerator, value.denominator)

    @staticmethod
    @cache
    def atom(number: int) -> Ratio:
        size = max(16, 1 << number.bit_length())
        return _polynomial(_ring(size).gen(size - 1 - number))

    @staticmethod
    def monomial(powers: Monomial) -> Ratio:
        return product(Ratio.atom(atom) ** power for atom, power in powers.items())

    @staticmethod
    def sum(parts: Iterable[Ratio]) -> Ratio:
        return sum(parts, Ratio.of(0))

    def _beside(self, value: Ratio | Fraction | int) -> tuple[Poly, Poly, Poly, Poly]:
        other = Ratio.of(value)
        parts = self.top, self.bottom, other.top, other.bottom
        if self.top.context() is other.top.context():
            return parts
        ring = _ring(max(self.top.context().nvars(), other.top.context().nvars()))
        return tuple(part.project_to_context(ring) for part in parts)

    def __add__(self, other: Ratio | Fraction | int) -> Ratio:
        if not self:
            return Ratio.of(other)
        a, b, c, d = self._beside(other)
        if b == d:
            return _ratio(a + c, b)
        common = b.gcd(d)
        b, rest = b / common, d / common
        return _ratio(_times(a, rest) + _times(c, b), _times(b, d))

    def __mul__(self, other: Ratio | Fraction | int) -> Ratio:
        if self.text == "1|1":
            return Ratio.of(other)
        a, b, c, d = self._beside(other)
        return _ratio(_times(a, c), _times(b, d))

    def __truediv__(self, other: Ratio | Fraction | int) -> Ratio:
        a, b, c, d = self._beside(other)
        return _ratio(_times(a, d), _times(b, c))

    def __neg__(self) -> Ratio:
        return _ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio | Fraction | int) -> Ratio:
        return self + -other

    def __pow__(self, power: int) -> Ratio:
        if power == 1:
            return self
        if self.constant is not None and abs(power) * len(self.text) < MAX_DIGITS and self:
            return Ratio.of(self.constant**power)
        count, size = max(len(self.top), len(self.bottom)), abs(power)
        is_monomial = count == 1 and abs(self.leading) == 1
        if not is_monomial and (size > MAX_POWER or comb(size + count - 1, size) > MAX_TERMS):
            raise Stuck("a power too large to expand")
        top, bottom = (self.top, self.bottom) if power >= 0 else (self.bottom, self.top)
        return _ratio(top**size, bottom**size)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: Any) -> bool:
        other = Ratio.of(other)
        if self.text or other.text:
            return self.text == other.text
        a, b, c, d = self._beside(other)
        return bool(a == c and b == d)

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"({self.top})/({self.bottom})"

    @cached_property
    def numerator(self) -> Ratio:
        return self if self.is_polynomial else _polynomial(self.top)

    @cached_property
    def denominator(self) -> Ratio:
        return _polynomial(self.bottom)

    @property
    def length(self) -> int:
        return len(self.top)

    @property
    def degree(self) -> int:
        return int(max(self.top.total_degree(), self.bottom.total_degree()))

    @cached_property
    def leading(self) -> Fraction:
        return as_fraction(self.top.leading_coefficient())

    @cached_property
    def constant(self) -> Fraction | None:
        return self.leading if self.top.is_constant() and self.is_polynomial else None

    @cached_property
    def offset(self) -> Fraction:
        """The constant term, once the division has been carried out."""
        whole = self.top if self.is_polynomial else self.top // self.bottom
        last = len(whole) - 1
        is_constant = last >= 0 and not any(whole.monomial(last))
        return as_fraction(whole.coefficient(last)) if is_constant else Fraction(0)

    @cached_property
    def level(self) -> tuple[Ratio, Fraction]:
        """A polynomial as a multiple of `core - threshold`, where `core` is monic."""
        return (self - self.offset) / self.leading, -self.offset / self.leading

    @cached_property
    def atoms(self) -> frozenset[int]:
        degrees = zip(reversed(self.top.degrees()), reversed(self.bottom.degrees()), strict=True)
        return frozenset(k for k, (above, below) in enumerate(degrees) if above > 0 or below > 0)

    @cached_property
    def lone(self) -> int | None:
        """The atom that this is, if it is one."""
        is_atom = self.is_polynomial and self.length == self.degree == self.leading == 1
        return min(self.atoms) if is_atom else None

    @cached_property
    def monomials(self) -> tuple[tuple[Fraction, Monomial], ...]:
        """The terms of the numerator."""
        last, atoms = self.top.context().nvars() - 1, sorted(self.atoms)
        return tuple(
            (as_fraction(scale), {k: int(powers[last - k]) for k in atoms if powers[last - k]})
            for powers, scale in self.top.terms()
        )

    @cached_property
    def factors(self) -> tuple[Fraction, tuple[tuple[Ratio, int], ...]]:
        """A number, and polynomials with their powers: negative ones in the denominator."""
        scale, factors = Fraction(1), []
        for poly, direction in ((self.top, 1), (self.bottom, -1)):
            small = len(poly) <= MAX_TERMS_TO_FACTOR and poly.total_degree() <= MAX_DEGREE_TO_FACTOR
            content, found = poly.factor() if small else (fmpq(1), [(poly, 1)])
            scale *= as_fraction(content) ** direction
            factors += [(_polynomial(factor), direction * int(power)) for factor, power in found]
        return scale, tuple(factors)

    @cached_property
    def terms(self) -> tuple[tuple[Fraction, Ratio], ...]:
        """This as a sum of multiples of monomials, each over what is left of the denominator."""
        whole, rest = divmod(self.top, self.bottom)
        parts = [(c, Ratio.monomial(powers)) for c, powers in _polynomial(whole).monomials]
        for c, powers in _polynomial(rest).monomials:
            parts.append((c, Ratio.monomial(powers) / self.denominator))
        return tuple(parts)

    def by_powers_of(self, atom: int) -> dict[int, Ratio]:
        """The numerator's coefficient of each power of an atom."""
        groups: dict[int, Ratio] = {}
        for scale, powers in self.monomials:
            rest = Ratio.monomial({k: power for k, power in powers.items() if k != atom}) * scale
            groups[powers.get(atom, 0)] = groups.get(powers.get(atom, 0), Ratio.of(0)) + rest
        return groups

    def divided_by(self, divisor: Ratio) -> tuple[Ratio, Ratio]:
        """The quotient and the remainder of the numerators."""
        a, _, c, _ = self._beside(divisor)
        whole, rest = divmod(a, c)
        return _polynomial(whole), _polynomial(rest)

    def modulo(self, relation: Ratio) -> Ratio:
        """The same value, given that the polynomial `relation` is zero; `self` if no simpler."""
        a, b, zero, _ = self._beside(relation)
        top, bottom = a % zero, b % zero
        return self if top == a and bottom == b else _ratio(top, bottom)


def _ratio(top: Poly, bottom: Poly) -> Ratio:
    """Equal small values are one object, so that each is factored and taken apart only once."""
    if not bottom.is_one():
        if bottom.is_zero():
            raise Stuck("a division by zero")
        common = top.gcd(bottom) * bottom.leading_coefficient()
        top, bottom = top / common, bottom / common
    if len(top) + len(bottom) > MAX_TERMS_TO_SHARE:
        return Ratio(top, bottom, "")
    text = f"{top}|{bottom}"
    if text not in _SHARED:
        if len(_SHARED) >= MAX_SHARED:
            _SHARED.clear()
        _SHARED[text] = Ratio(top, bottom, text)
    return _SHARED[text]


@lru_cache(maxsize=1_000)
def _number(numerator: int, denominator: int) -> Ratio:
    return _polynomial(_ring(16).constant(fmpq(numerator, denominator)))


def _polynomial(poly: Poly) -> Ratio:
    return _ratio(poly, poly.context().constant(1))


def _times(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > 50 * MAX_TERMS:
        raise Stuck("a product too large to expand")
    return a * b


def product(factors: Iterable[Ratio]) -> Ratio:
    return prod(factors, start=Ratio.of(1))
