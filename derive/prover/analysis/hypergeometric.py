"""The stored power series, recognised by the ratio of one term to the last.

Inside its radius a power series may be differentiated term by term, so polynomial weights and a
later start need no entries of their own.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations, product

from flint import fmpz

from derive.language.expression import (
    ONE,
    PI,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    joined,
    lift,
    operands,
    substitute,
)
from derive.language.meaning import condition, formula
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.cases import Case, whole
from derive.prover.analysis.terms import Algebra, Powers, tree, without
from derive.prover.derivatives import differentiate
from derive.prover.tidy import plus, times

MAX_SHIFT = 4
MAX_DEGREE = 6


@dataclass(frozen=True)
class PowerSeries:
    """The sum from j = 0 of terms that start at 1 and have the ratio z*(j + upper)/(j + lower)."""

    name: str
    upper: tuple[str, ...]
    lower: tuple[str, ...]
    conditions: str
    value: str


BINOMIAL = PowerSeries("the binomial series", ("a",), ("1",), "1 > z > -1", "(1 - z)**(-a)")
_ARCSINE = "the series of the arcsine"
# fmt: off
SERIES = (
    PowerSeries("the geometric series", (), (), "1 > z > -1", "1/(1 - z)"),
    PowerSeries("the exponential series", (), ("1",), "True", "exp(z)"),
    PowerSeries("the logarithmic series", ("1",), ("2",), "1 > z > -1", "-log(1 - z)/z"),
    BINOMIAL,
    PowerSeries("the series of cosh", (), ("1/2", "1"), "z > 0", "cosh(2*sqrt(z))"),
    PowerSeries("the series of the cosine", (), ("1/2", "1"), "0 > z", "cos(2*sqrt(-z))"),
    PowerSeries("the series of atanh", ("1/2",), ("3/2",), "1 > z > 0", "atanh(sqrt(z))/sqrt(z)"),
    PowerSeries("the series of the arctangent", ("1/2",), ("3/2",), "0 > z > -1",
                "atan(sqrt(-z))/sqrt(-z)"),
    PowerSeries("the series of erf", ("1/2",), ("1", "3/2"), "0 > z",
                "sqrt(pi)*erf(sqrt(-z))/(2*sqrt(-z))"),
    PowerSeries(_ARCSINE, ("1/2", "1/2"), ("1", "3/2"), "1 > z > 0", "asin(sqrt(z))/sqrt(z)"),
    PowerSeries(_ARCSINE, ("1",), ("3/2",), "1 > z > 0", "asin(sqrt(z))/(sqrt(z)*sqrt(1 - z))"),
    PowerSeries(_ARCSINE, ("1", "1"), ("3/2", "2"), "1 > z > 0", "asin(sqrt(z))**2/z"),
)
# fmt: on


@dataclass
class Hypergeometric:
    """`k**degree * body`, where body(k + 1)/body(k) = z*(k + upper)/(k + lower) and z is not 0."""

    factors: Powers
    degree: int
    z: Expr = ONE
    falling: Expr = ONE  # the b of the factors b**(n - k)
    falling_bases: list[Expr] = field(default_factory=list)
    upper: list[Expr] = field(default_factory=list)
    lower: list[Expr] = field(default_factory=list)

    @property
    def body(self) -> Expr:
        return tree({self.factors: ONE})


def hypergeometric(powers: Powers, algebra: Algebra) -> Hypergeometric | None:
    """The variable counts from 0, and no base of an exponential is zero."""
    case, degree = algebra.case, algebra.degree(powers)
    if degree is None or degree < 0:
        return None
    factors = without(powers, algebra.variable)
    term = Hypergeometric(factors, degree)

    def line(expr: Expr) -> tuple[Expr, int]:
        intercept, slope = algebra.line(expr) or (case.tidy(expr), ZERO)
        if algebra.varies(intercept) or (count := whole(slope)) is None or abs(count) > 12:
            raise Stuck
        return intercept, count

    def include(intercept: Expr, slope: int, count: int) -> None:
        """Multiply the ratio by `(intercept + slope*k)**count`."""
        term.z *= lift(slope) ** count
        parameters = term.upper if count > 0 else term.lower
        parameters += [case.tidy(intercept / slope)] * abs(count)

    def gamma(argument: Expr, count: int) -> None:
        intercept, slope = line(argument)
        for step in range(min(slope, 0), max(slope, 0)):
            include(intercept + step, slope, count if slope > 0 else -count)

    try:
        for base, power in factors:
            match base, whole(power):
                case App("exp", (Var(),)), _:
                    term.z *= app("exp", power)
                case App("**", (root, exponent)), int(count) if not algebra.varies(root):
                    term.z *= root ** (rate := line(exponent)[1] * count)
                    if rate < 0:
                        term.falling *= root**-rate
                        term.falling_bases.append(base)
                case App("sin" | "cos", (angle,)), int(count):  # (-1)**k, as a wave
                    term.z *= lift(-1) ** (line(angle / PI)[1] * count)
                case App("+"), int(count) if -MAX_DEGREE <= count < 0 and algebra.line(base):
                    intercept, slope = line(base)
                    include(intercept, slope, -count)
                    include(intercept + slope, slope, count)
                case App("gamma", (argument,)), int(count) if abs(count) <= MAX_DEGREE:
                    gamma(argument, count)
                case App("binomial", (top, bottom)), int(count) if abs(count) <= MAX_DEGREE:
                    start, slope = line(bottom)
                    if algebra.inside.shows(condition("b > -1, a - b > -1", a=top, b=bottom)):
                        gamma(top + 1, count)
                    elif algebra.varies(top) or (start, slope, count) != (ZERO, 1, 1):
                        return None  # only binomial(a, k) keeps its ratio through its zeros
                    gamma(bottom + 1, -count)
                    gamma(top - bottom + 1, -count)
                case _:
                    return None
    except Stuck:
        return None
    for value in list(term.upper):
        if value in term.lower:
            term.upper.remove(value)
            term.lower.remove(value)
    term.z = case.tidy(term.z)
    return term


@dataclass(frozen=True)
class Alignment:
    """The body is a multiple of the stored term at j = k + start, times each (j + weight)."""

    start: int
    weights: tuple[Expr, ...]
    values: dict[str, Expr]

    def head(self, series: PowerSeries, z: Expr) -> list[Expr]:
        """The stored terms up to `start`."""
        terms: list[Expr] = [ONE]
        for j in range(self.start):
            rises, falls = (
                joined("*", (formula(text, **self.values) + j for text in texts))
                for texts in (series.upper, series.lower)
            )
            terms.append(terms[-1] * z * rises / falls)
        return terms


def power_series(term: Hypergeometric, first: Expr, case: Case) -> Expr | None:
    """The sum over all k, where `first` is the body at 0."""
    for series in SERIES:
        if (alignment := _aligned(series, term, case)) and _converges(series, term.z, case):
            case.scope.note(series.name)
            whole_sum, skipped, lead = _weighted(series, series.value, term, alignment)
            return case.defined(first * (whole_sum - skipped) / lead)
    return None


def binomial_sum(term: Hypergeometric, last: Expr, algebra: Algebra) -> Expr | None:
    """A binomial series that ends at `last`, for any z, in the shape of (x + y)**n."""
    case, k = algebra.case, algebra.variable.name
    if not (alignment := _aligned(BINOMIAL, term, case)):
        return None
    whole_sum, skipped, lead = _weighted(BINOMIAL, "(b - b*z)**(-a)", term, alignment)
    b, start = term.falling, alignment.start
    # The body at 0, over b**last.
    first = joined("*", (
        substitute(base**power, {k: last if base in term.falling_bases else ZERO})
        for base, power in term.factors
    ))  # fmt: skip
    case.scope.note("the binomial theorem")
    total = whole_sum - skipped * b ** (last + start) if start else whole_sum
    return case.defined(first * total / (lead * b**start))


def _weighted(
    series: PowerSeries, value: str, term: Hypergeometric, alignment: Alignment
) -> tuple[Expr, Expr, Expr]:
    """The weighted series from j = 0, its terms before the start, and the body at the start."""
    weights = [*alignment.weights, *[lift(-alignment.start)] * term.degree]
    total, z = formula(value), Var("z")
    for weight in weights:  # z*d/dz multiplies the j-th term by j
        total = plus(times(z, differentiate(total, z)), times(weight, total))
    *before, at_start = alignment.head(series, term.z)
    skipped = (stored * _product(weights, j) for j, stored in enumerate(before))
    return (
        substitute(total, {"z": term.z, "b": term.falling, **alignment.values}),
        joined("+", skipped),
        at_start * _product(alignment.weights, alignment.start),
    )


def _product(weights: Iterable[Expr], j: int) -> Expr:
    return joined("*", (weight + j for weight in weights))


def chu_vandermonde(term: Hypergeometric, first: Expr, last: Expr, case: Case) -> Expr | None:
    """The sum up to `last` where the ratio is (k - last)*(k + b)/((k + 1)*(k + c))."""
    upper, lower = list(term.upper), list(term.lower)
    end = case.tidy(-last)
    if (len(upper), len(lower), term.z) != (2, 2, ONE) or end not in upper or ONE not in lower:
        return None
    upper.remove(end)
    lower.remove(ONE)
    (b,), (c,) = upper, lower

    def rising(start: Expr) -> Expr:
        if case.known_sign(start) > 0:
            return formula("gamma(x + n)/gamma(x)", x=start, n=last)
        if case.known_sign(start + last - 1) < 0:
            return formula("(-1)**n*gamma(1 - x)/gamma(1 - x - n)", x=start, n=last)
        raise Stuck

    # Each factorial moment is a sum of the same kind; Stirling's numbers make k**degree of them.
    moment, weighted = lift(1), []
    for j in range(term.degree + 1):
        weighted.append(int(fmpz.stirling_s2(term.degree, j)) * moment)
        moment *= (j - last) * (b + j) / (c - b + last - 1 - j)
    case.scope.note("the Chu-Vandermonde identity")
    return case.defined(first * rising(c - b) / rising(c) * joined("+", weighted))


def _converges(series: PowerSeries, z: Expr, case: Case) -> bool:
    needs = (need.children for need in operands("and", condition(series.conditions, z=z)))
    return all(case.sign(sides[0] - sides[1]) > 0 for sides in needs if sides)


def _aligned(series: PowerSeries, term: Hypergeometric, case: Case) -> Alignment | None:
    sizes = (len(term.upper), len(term.lower))
    if sizes != (len(series.upper), len(series.lower)) or term.degree > MAX_DEGREE:
        return None
    orders = product(range(MAX_SHIFT + 1), permutations(term.upper), permutations(term.lower))
    for start, upper, lower in orders:
        below = _weights(series.lower, lower, start, -1)
        above: tuple[Expr, ...] | None
        if series is BINOMIAL:
            above, values = (), {"a": case.tidy(upper[0] - start)}
        else:
            above, values = _weights(series.upper, upper, start, 1), {}
        if above is not None and below is not None:
            alignment = Alignment(start, (*above, *below), values)
            lead = alignment.head(series, ONE)[-1] * _product(alignment.weights, start)
            if not case.is_zero(lead):
                return alignment
    return None


def _weights(
    stored: Iterable[str], actual: Iterable[Expr], start: int, direction: int
) -> tuple[Expr, ...] | None:
    """A linear factor raises an upper parameter by one, or lowers a lower one."""
    weights: list[Expr] = []
    for own, value in zip(map(Fraction, stored), actual, strict=True):
        gap = value.value - own - start if isinstance(value, Num) else None
        if gap is None or gap * direction not in range(MAX_SHIFT + 1):
            return None
        weights += [lift(own + i) for i in range(min(int(gap), 0), max(int(gap), 0))]
    return tuple(weights)
