"""Limits and tests of convergence, read off the asymptotic expansion of an expression.

An expansion is only produced if the expression is defined near the point.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import factorial, floor, prod
from typing import TypeVar

from flint import fmpq

from derive.language.domain import index_range
from derive.language.expression import (
    INFINITY,
    INTEGERS,
    ONE,
    RELATIONS,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    head_of,
    substitute,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import COMPARE, definition_of, domain_of, formula
from derive.prover.algebra.ratios import Stuck, as_fraction
from derive.prover.analysis.branches import KINKS, branch, is_smooth, truth
from derive.prover.analysis.cases import Absent, Case, whole
from derive.prover.analysis.transseries import (
    GROWING,
    MINUS_ONE,
    UNIT,
    Arithmetic,
    Imprecise,
    Scale,
    Series,
    Undefined,
    constant_series,
)
from derive.prover.derivatives import differentiate

LENGTHS = (1, 2, 4, 7)
MINUS_INFINITY = -INFINITY
Answer = TypeVar("Answer")


def infinite(point: Expr) -> int:
    """1 for oo, -1 for -oo, and 0 for anything finite."""
    match point:
        case App("oo"):
            return 1
        case App("neg", (inner,)):
            return -infinite(inner)
    if "oo" in point.heads:
        raise Stuck
    return 0


def one_sided(expr: Expr, variable: Var, point: Expr, side: int, case: Case) -> Expr:
    """The limit from above (`side` 1) or below (-1), which may be oo or -oo."""

    def read(near: _Expander) -> Expr:
        series = near.expand(expr)
        if direction := near.direction(series):
            return INFINITY if direction > 0 else MINUS_INFINITY
        return near.parts(series)[1]

    return _with_enough_terms(read, variable, point, side, case)


def finite_limit(expr: Expr, variable: Var, point: Expr, case: Case) -> Expr:
    """The value of `Limit`: two-sided at a finite point, and a real number."""
    sides, values = (1,) if infinite(point) else (1, -1), []
    for side in sides:
        with suppress(Undefined):
            values.append(one_sided(expr, variable, point, side, case))
    if not values or any(map(infinite, values)) or not case.is_zero(values[0] - values[-1]):
        raise Absent
    if len(values) < len(sides):
        raise Stuck  # defined on one side only, where a reader may mean the one-sided limit
    return values[0]


def is_integrable(expr: Expr, variable: Var, point: Expr, side: int, case: Case) -> bool:
    """Whether the integral converges near the point, by comparison with 1/(t log t ...).

    False is proved too. At oo the answer is also that for the series of the values.
    """

    def read(near: _Expander) -> bool:
        series = near.expand(expr)
        if not infinite(point):  # the derivative of point + 1/t
            series = near.multiply(series, near.power(Series(((GROWING, ONE),)), Num(Fraction(-2))))
        if series.bound is None or near.is_integrable(series.bound):
            return True
        terms = near.trimmed(series).terms
        return not terms or near.is_integrable(terms[0][0])

    return _with_enough_terms(read, variable, point, side, case)


def _with_enough_terms(
    read: Callable[["_Expander"], Answer], variable: Var, point: Expr, side: int, case: Case
) -> Answer:
    for length in LENGTHS:
        try:
            return read(_Expander(case, length, variable, point, side))
        except Imprecise:
            continue
    raise Stuck


def bernoulli(index: int) -> Fraction:
    return as_fraction(fmpq.bernoulli(index))


class _Expander(Arithmetic):
    """Expands expressions at `variable = point + side/t`, or `variable = ±t` at an infinity."""

    def __init__(self, case: Case, length: int, variable: Var, point: Expr, side: int) -> None:
        super().__init__(case, length)
        self.variable, self.point, self.side = variable, point, side
        if direction := infinite(point):
            place = Series(((GROWING, Num(Fraction(direction))),))
        else:
            case.require_defined(point)
            offset = self.power(Series(((GROWING, Num(Fraction(side))),)), MINUS_ONE)
            place = self.add(constant_series(case.tidy(point)), offset)
        self.known: dict[Expr, Series] = {variable: place}

    def is_integrable(self, scale: Scale) -> bool:
        for depth in range(4):
            scale = self.product(scale, Scale(depth=depth))
            lead = self.trimmed(Series(scale.logarithm)).terms
            if not lead:
                return False
            if self.compare(lead[0][0], Scale(depth=depth + 1)) >= 0:
                return self.case.sign(lead[0][1]) < 0
        raise Stuck

    def expand(self, expr: Expr) -> Series:
        if expr not in self.known:
            self.known[expr] = self._expand(expr)
        return self.known[expr]

    def _is_constant(self, expr: Expr) -> bool:
        return self.variable.name not in expr.names

    def _expand(self, expr: Expr) -> Series:
        if self._is_constant(expr):
            self.case.require_defined(expr)
            return constant_series(self.case.tidy(expr))
        match expr:
            case App("+", terms):
                return self.add(*map(self.expand, terms))
            case App("neg", (inner,)):
                return self.scale(self.expand(inner), MINUS_ONE)
            case App("*", factors):
                return reduce(self.multiply, map(self.expand, factors))
            case App("/", (top, bottom)):
                return self.multiply(self.expand(top), self.power(self.expand(bottom), MINUS_ONE))
            case App("**", (base, exponent)):
                return self._power(base, exponent)
            case App("exp", (inner,)):
                return self.exp(self.expand(inner))
            case App("log", (inner,)):
                return self.log(self.expand(inner))
            case App("Sum", (body, Var(name), low, high)) if self._is_constant(low + high):
                return self._sum(body, name, low, high)
            case App(head) if head in FUNCTIONS and not truth(domain_of(expr), self._eventually):
                raise Undefined
            case App(head) if head in KINKS:
                return self.expand(branch(expr, self._eventually))
            case App(head) if head in FUNCTIONS and head != "loggamma":
                definition = definition_of(expr)
                return self.expand(definition) if definition else self._primitive(expr)
            case App("loggamma") | Call():
                return self._primitive(expr)
        raise Stuck

    def _eventually(self, relation: App) -> bool:
        if self._is_constant(relation):
            self.case.require_defined(relation)
            return self.case.holds(relation)
        left, right = relation.args
        if relation.head in RELATIONS:
            return COMPARE[relation.head](self.sign(self.expand(left - right)), 0)
        if right == INTEGERS and not self.direction(member := self.expand(left)):
            _, value, small = self.parts(member)
            return not self.sign(small) and self.case.holds(app("in", value, INTEGERS))
        raise Stuck

    def _power(self, base: Expr, exponent: Expr) -> Series:
        series, power = self.expand(base), self.expand(exponent)
        if self._is_constant(exponent):
            return self.power(series, self.case.tidy(exponent))
        if not self.sign(series) and (sign := self.sign(power)) >= 0:
            return Series() if sign else constant_series(ONE)
        if self.sign(series) < 0 and (self.direction(power) or not self.sign(self.parts(power)[2])):
            raise Stuck  # the exponent may be meant to run through whole numbers
        return self.exp(self.multiply(power, self.log(series)))

    def _sum(self, body: Expr, name: str, low: Expr, high: Expr) -> Series:
        """Term by term, if all the terms expand in the same scales."""
        if self.case.unmet(app("Sum", ONE, Var(name), low, high)):
            raise Stuck
        index = self.case.new_variable(body, low, high, self.point, self.variable)
        inside = self.case.binding(index, *index_range(index, low, high))
        each = _Expander(inside, self.length, self.variable, self.point, self.side)
        try:
            series = each.expand(substitute(body, {name: index}))
        except (Undefined, Absent):  # the sum may be empty
            raise Stuck from None
        scales = [scale for scale, _ in series.terms] + [series.error or UNIT]
        if any(index.name in scale.names for scale in scales):
            raise Stuck
        totals = ((s, self.case.tidy(app("Sum", c, index, low, high))) for s, c in series.terms)
        return Series(tuple(totals), series.error)

    def _primitive(self, call: App | Call) -> Series:
        *orders, argument = call.args
        head = head_of(call)
        if not all(map(self._is_constant, orders)):
            raise Stuck
        series = self.expand(argument)
        direction = self.direction(series)
        if head in {"sin", "cos"} and direction:
            return Series((), UNIT)
        if direction:
            return self._far(head, orders, argument, direction)
        _, value, small = self.parts(series)
        count = whole(value)
        if head == "floor" and isinstance(value, Num):
            below = count is not None and self.sign(small) < 0
            return constant_series(Num(Fraction(floor(value.value) - below)))
        if head == "asin" and count in {1, -1}:
            return self.expand(formula("2*atan(x/(1 + sqrt(1 - x**2)))", x=argument))
        if head in _STEP_UP and count is not None and -20 < count <= 0:
            return self.expand(formula(_STEP_UP[head], x=argument, m=(*orders, ZERO)[0]))
        inner = self.case.new_variable(call, value)
        return self._taylor(with_children(call, (*orders, inner)), inner, value, small)

    def _taylor(self, function: Expr, variable: Var, at: Expr, small: Series) -> Series:
        coefficients = [self.case.defined(substitute(function, {variable.name: at}))]
        if not is_smooth(function, variable.names, self.case, at):
            raise Stuck
        for order in range(1, self.length):
            function = differentiate(function, variable)
            slope = substitute(function, {variable.name: at})
            coefficients.append(self.case.defined(slope / factorial(order)))
        return self.compose(coefficients, small)

    def _far(self, head: str, orders: list[Expr], argument: Expr, direction: int) -> Series:
        """A function whose argument tends to an infinity."""
        if head in {"atan", "erf"} and direction < 0:
            return self.expand(-app(head, -argument))
        if head == "floor":
            return self.add(self.expand(argument), Series((), UNIT))
        if direction < 0:
            raise Stuck

        def text(source: str) -> Series:
            return self.expand(formula(source, x=argument))

        def tail(factor: str, coefficient: Callable[[int], Fraction]) -> Series:
            """`factor` times an asymptotic series in 1/x**2."""
            coefficients = [Num(coefficient(k)) for k in range(self.length)]
            return self.multiply(text(factor), self.compose(coefficients, text("x**(-2)")))

        match head, [whole(self.case.tidy(order)) for order in orders]:
            case "atan", _:
                return text("pi/2 - atan(1/x)")
            case "erf", _:
                return self.add(text("1"), tail("-exp(-x**2)/(x*sqrt(pi))", _normal_tail))
            case "gamma", _:
                return text("exp(loggamma(x))")
            case "loggamma", _:
                stirling = text("(x - 1/2)*log(x) - x + log(2*pi)/2")
                return self.add(stirling, tail("1/x", lambda k: _stirling(k, 0)))
            case "polygamma", [int(m)] if 0 <= m <= 10:
                first = f"{-((-1) ** m) * factorial(m - 1)}/x**{m}" if m else "log(x)"
                stirling = text(f"{first} - ({(-1) ** m * factorial(m)})/(2*x**{m + 1})")
                return self.add(stirling, tail(f"1/x**{m + 2}", lambda k: _stirling(k, m + 1)))
        raise Stuck


# Recurrences that move an argument away from a pole.
_STEP_UP = {
    "gamma": "gamma(x + 1)/x",
    "loggamma": "loggamma(x + 1) - log(x)",
    "polygamma": "polygamma(m, x + 1) - (-1)**m*factorial(m)/x**(m + 1)",
}


def _normal_tail(k: int) -> Fraction:
    return Fraction(prod(range(1, 2 * k, 2)), (-2) ** k)


def _stirling(k: int, derivatives: int) -> Fraction:
    """The k-th coefficient of Stirling's series for loggamma, differentiated so many times."""
    falling = prod(range(-2 * k - 1, -2 * k - 1 - derivatives, -1))
    return bernoulli(2 * k + 2) / ((2 * k + 2) * (2 * k + 1)) * falling
