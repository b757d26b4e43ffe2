"""Asymptotic expansions as t grows, in powers, logarithms and exponentials of t.

An expansion is a few terms and a bound on the rest, so its first term is a proved equivalent.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key

from derive.language.expression import ONE, ZERO, Expr, Num, app, lift
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.cases import Case, whole


class Undefined(Stuck):
    """The expression has no value anywhere near the point, on this side."""


class Imprecise(Exception):
    """Every known term has cancelled: more are needed."""


@dataclass(frozen=True)
class Scale:
    """A positive function of t: the `depth`-fold logarithm of t, or else `exp(exponent)`.

    The exponent is a sum of scales that grow without bound, the largest first.
    """

    exponent: tuple[Term, ...] = ()
    depth: int | None = None

    @property
    def logarithm(self) -> tuple[Term, ...]:
        return self.exponent if self.depth is None else ((Scale(depth=self.depth + 1), ONE),)

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(scale.names | value.names for scale, value in self.exponent))


Term = tuple[Scale, Expr]
UNIT, GROWING = Scale(), Scale(depth=0)
MINUS_ONE = lift(-1)


@dataclass(frozen=True)
class Series:
    """The sum of the terms, largest first, plus O(error). A coefficient may still be zero."""

    terms: tuple[Term, ...] = ()
    error: Scale | None = None

    @property
    def bound(self) -> Scale | None:
        return self.terms[0][0] if self.terms else self.error


def constant_series(value: Expr) -> Series:
    return Series(((UNIT, value),) if value != ZERO else ())


class Arithmetic:
    """Operations on expansions that keep at most `length` terms."""

    def __init__(self, case: Case, length: int) -> None:
        self.case, self.length = case, length
        self._comparisons: dict[tuple[Scale, Scale], int] = {}

    # Scales

    def compare(self, one: Scale, other: Scale) -> int:
        """1 if the first outgrows the second, -1 if it is outgrown, and 0 if they are equal."""
        if one == other:
            return 0
        if one.depth is not None and other.depth is not None:
            return 1 if one.depth < other.depth else -1
        if (one, other) not in self._comparisons:
            gap = self._collect([*one.logarithm, *self._scaled(other.logarithm, MINUS_ONE)])
            signs = (self.case.sign(coefficient) for _, coefficient in gap)
            self._comparisons[one, other] = sign = next(filter(None, signs), 0)
            self._comparisons[other, one] = -sign
        return self._comparisons[one, other]

    def product(self, one: Scale, other: Scale) -> Scale:
        if UNIT in (one, other):
            return other if one == UNIT else one
        return _exponential(self._collect([*one.logarithm, *other.logarithm]))

    def _raised(self, scale: Scale, exponent: Expr) -> Scale:
        return _exponential(self._collect(self._scaled(scale.logarithm, exponent)))

    def _scaled(self, terms: Iterable[Term], factor: Expr) -> list[Term]:
        return [(scale, self.case.multiply(value, factor)) for scale, value in terms]

    def _collect(self, terms: Iterable[Term]) -> list[Term]:
        groups: list[tuple[Scale, list[Expr]]] = []
        by_size = cmp_to_key(self.compare)
        for scale, value in sorted(terms, key=lambda term: by_size(term[0]), reverse=True):
            if not groups or self.compare(groups[-1][0], scale):
                groups.append((scale, []))
            groups[-1][1].append(value)
        totals = ((scale, self.case.add(*values)) for scale, values in groups)
        return [(scale, total) for scale, total in totals if total != ZERO]

    # Series

    def _series(self, terms: Iterable[Term], errors: Iterable[Scale | None]) -> Series:
        error = max(filter(None, errors), key=cmp_to_key(self.compare), default=None)
        kept = self._collect(t for t in terms if not error or self.compare(t[0], error) > 0)
        if len(kept) > self.length:
            return Series(tuple(kept[: self.length]), kept[self.length][0])
        return Series(tuple(kept), error)

    def add(self, *parts: Series) -> Series:
        return self._series((t for part in parts for t in part.terms), (p.error for p in parts))

    def scale(self, series: Series, factor: Expr) -> Series:
        if factor == ZERO:
            return Series()
        return Series(tuple(self._scaled(series.terms, factor)), series.error)

    def multiply(self, one: Series, other: Series) -> Series:
        self.case.step()
        pairs = ((one.error, other.bound), (other.error, one.bound))
        errors = [self.product(error, bound) for error, bound in pairs if error and bound]
        terms = []
        for i, (scale, value) in enumerate(one.terms):
            for j, (other_scale, other_value) in enumerate(other.terms):
                if i + j >= self.length:
                    errors.append(self.product(scale, other_scale))
                    break
                coefficient = self.case.multiply(value, other_value)
                terms.append((self.product(scale, other_scale), coefficient))
        return self._series(terms, errors)

    def trimmed(self, series: Series) -> Series:
        """The same series from its first coefficient that is not zero; empty if it is 0."""
        for position, (_, value) in enumerate(series.terms):
            if not self.case.is_zero(value):
                return Series(series.terms[position:], series.error)
        if series.error:
            raise Imprecise
        return Series()

    def sign(self, series: Series) -> int:
        terms = self.trimmed(series).terms
        return self.case.sign(terms[0][1]) if terms else 0

    def parts(self, series: Series) -> tuple[tuple[Term, ...], Expr, Series]:
        """The terms that grow, the constant, and what tends to zero."""
        if series.error and self.compare(series.error, UNIT) >= 0:
            raise Imprecise
        growth = [self.compare(scale, UNIT) for scale, _ in series.terms]
        large, flat = growth.count(1), growth.count(0)
        small = Series(series.terms[large + flat :], series.error)
        return series.terms[:large], series.terms[large][1] if flat else ZERO, small

    def direction(self, series: Series) -> int:
        """1 or -1 if the series tends to that infinity, and 0 if its known terms stay bounded."""
        large = (value for scale, value in series.terms if self.compare(scale, UNIT) > 0)
        return next(filter(None, map(self.case.sign, large)), 0)

    def compose(self, coefficients: Sequence[Expr], small: Series) -> Series:
        """A function of something that tends to zero, from its first Taylor coefficients."""
        parts, power = [constant_series(coefficients[0])], small
        for coefficient in coefficients[1:]:
            parts.append(self.scale(power, coefficient))
            power = self.multiply(power, small)
        return self.add(*parts, Series((), power.bound))

    def _factored(self, series: Series) -> tuple[Scale, Expr, Series]:
        """Write a series as `coefficient * scale * (1 + small)`."""
        if not (series := self.trimmed(series)).terms:
            raise Undefined
        (scale, value), *rest = series.terms
        inverse = Series(((self._raised(scale, MINUS_ONE), self.case.divide(1, value)),))
        return scale, value, self.multiply(Series(tuple(rest), series.error), inverse)

    def power(self, series: Series, exponent: Expr) -> Series:
        count = whole(exponent)
        if count is not None and 0 <= count <= 4:
            result = constant_series(ONE)
            for _ in range(count):
                result = self.multiply(result, series)
            return result
        if not self.trimmed(series).terms and (sign := self.case.sign(exponent)) >= 0:
            return Series() if sign else constant_series(ONE)
        scale, value, small = self._factored(series)
        if not self.case.is_whole(exponent) and self.case.sign(value) < 0:
            raise Undefined if isinstance(exponent, Num) else Stuck
        binomials: list[Expr] = [ONE]
        for k in range(self.length if small.bound else 0):
            binomials.append(self.case.tidy(binomials[-1] * (exponent - k) / (k + 1)))
        lead = Series(((self._raised(scale, exponent), self.case.tidy(value**exponent)),))
        return self.multiply(lead, self.compose(binomials, small))

    def exp(self, series: Series) -> Series:
        if series.error and self.compare(series.error, UNIT) >= 0:
            return self._rough_exp(series)
        large, value, small = self.parts(series)
        lead = Series(((_exponential(large), self.case.tidy(app("exp", value))),))
        coefficients = [Fraction(1)]
        for k in range(self.length):
            coefficients.append(coefficients[-1] / (k + 1))
        return self.multiply(lead, self.compose([Num(c) for c in coefficients], small))

    def _rough_exp(self, series: Series) -> Series:
        """Only a bound: the exponent is eventually below its first term, moved by half."""
        if series.error == UNIT:
            return Series((), _exponential(series.terms))
        scale, value = self.trimmed(series).terms[0]
        slack = Fraction(3, 2) if self.case.sign(value) > 0 else Fraction(1, 2)
        return Series((), _exponential(self._scaled([(scale, value)], Num(slack))))

    def log(self, series: Series) -> Series:
        scale, value, small = self._factored(series)
        if self.case.sign(value) < 0:
            raise Undefined
        coefficients = [Num(Fraction((-1) ** k, k + 1)) for k in range(self.length)]
        rest = self.compose([self.case.tidy(app("log", value)), *coefficients], small)
        return self.add(Series(scale.logarithm), rest)


def _exponential(terms: Sequence[Term]) -> Scale:
    match terms:
        case [(Scale(depth=depth), value)] if depth and value == ONE:
            return Scale(depth=depth - 1)
    return Scale(tuple(terms))
