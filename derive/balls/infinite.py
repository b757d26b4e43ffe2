"""Integrals, series and limits: enclosed where that is possible, and otherwise estimated.

An enclosure also shows that the value exists. An estimate is noted in the point's ledger.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import acb, arb, ctx, fmpq

from derive.balls import estimates, primitives
from derive.balls.arrays import Array, Value, elementwise, entries_of
from derive.balls.conditions import Compiler, infinite_side
from derive.balls.estimates import Function
from derive.balls.germs import Germ
from derive.balls.jets import Jet, Step, coefficient, expansion, value_of
from derive.balls.numbers import (
    ONE,
    ZERO,
    Number,
    Undefined,
    Unknown,
    ball,
    bounded,
    is_zero,
    settled,
    sign,
    whole,
)
from derive.balls.points import LEDGER, Ledger, Point, varying
from derive.language.expression import App, Expr, Var

ENDLESS = frozenset({"Integral", "Limit", "oo"})

_QUADRATURE_BITS = 90
_MAX_NODES = 2500
_TOLERANCE = 1e-8
_CUTS = tuple(fmpq(2**bits) for bits in (3, 5, 8, 12, 24, 48))
_MAX_SWINGS = 256
_GERM_COST = 25  # against plain balls


class _Problem:
    """One integral, series or limit at one point."""

    def __init__(self, expr: App, program: Compiler, point: Point) -> None:
        self.body, variable, *self.ends = expr.args
        assert isinstance(variable, Var)
        self.name, self.run, self.point = variable.name, program(self.body), point
        self.program, self.ledger = program, point[LEDGER]
        self.parameters = varying(point.get(name) for name in self.body.names - {self.name})
        _refuse_nested(self.parameters)

    def at(self, x: Number) -> Value:
        self.ledger.spend(self.body.size * (_GERM_COST if type(x) is Germ else 2))
        return self.run({**self.point, self.name: x})

    def end(self, expr: Expr) -> Number | None:
        value = None if infinite_side(expr) else self.program(expr)(self.point)
        _refuse_nested([value])
        return value

    def solve(self, method: Callable[[Function], Number], probe: Number) -> Value:
        """Apply a linear method to each entry, and to each coefficient of a series."""
        lengths = {jet.step: len(jet.terms) for x in self.parameters for jet in _jets(x)}
        steps = sorted(lengths.items(), key=lambda item: item[0].rank)
        try:
            if type(sample := self.at(probe)) is not Array:
                return _by_coefficient(method, self.at, steps)
            entries = (partial(self._entry, k) for k in range(len(sample.entries)))
            return Array(sample.shape, [_by_coefficient(method, f, steps) for f in entries])
        except (Undefined, Unknown) as error:  # one point says nothing about the whole
            raise Unknown(*error.args) from None

    def _entry(self, position: int, x: Number) -> Number:
        entries = entries_of(self.at(x))
        return entries[position % len(entries)]

    def passes_to_limit(self) -> None:
        if self.parameters:
            self.ledger.estimate = "a derivative was exchanged with a limit, which may not hold"


def _refuse_nested(values: list[Number]) -> None:
    if varying(map(value_of, values)):
        raise Unknown("one limit inside another cannot be enclosed")


def _jets(x: Number) -> Iterator[Jet]:
    if type(x) is Jet:
        yield x
        yield from (jet for term in x.terms for jet in _jets(term))


def _by_coefficient(
    method: Callable[[Function], Number], function: Function, steps: list[tuple[Step, int]]
) -> Number:
    if not steps:
        return method(function)
    *outer, (step, length) = steps

    def part(power: int, x: Number) -> Number:
        return _coefficient(function(x), step, power)

    return Jet(step, [_by_coefficient(method, partial(part, k), outer) for k in range(length)])


def _coefficient(x: Number, step: Step, power: int) -> Number:
    if type(x) is Jet and x.step.rank > step.rank:  # a limit's own step
        return Jet(x.step, [_coefficient(term, step, power) for term in x.terms])
    return coefficient(x, step, power)


def _estimated(ledger: Ledger, what: str, value: arb) -> arb:
    ledger.estimate = f"{what} could only be estimated"
    return value


def _germ(function: Function, t: Germ) -> Germ:
    return t * ZERO + function(t)


def _tail(function: Function, cuts: tuple[fmpq, ...], whole: bool = False) -> tuple[fmpq, Number]:
    """The first cut beyond which the tail is negligible, or else the last that bounds it."""
    found = None
    for cut in cuts:
        with suppress(Undefined, Unknown):
            germ = _germ(function, Germ.variable(cut, whole))
            found = cut, settled(ball(germ.tail()))
            if ball(found[1]).rad() < _TOLERANCE or (germ.swings and cut >= _MAX_SWINGS):
                break
    if found is None:
        raise Unknown("a tail has no bound")
    return found


def integral(expr: App, program: Compiler, point: Point) -> Value:
    problem = _Problem(expr, program, point)
    low, high = map(problem.end, problem.ends)
    a, b = value_of(low), value_of(high)
    infinite = infinite_side(problem.ends[1]) - infinite_side(problem.ends[0])
    if not infinite and a is None:
        raise Unknown("an integral starts and ends at the same infinity")
    direction = sign(infinite or b - a)
    a, b = (a, b) if direction >= 0 else (b, a)

    def method(function: Function) -> Number:
        if not direction:
            return ZERO
        if not (problem.body.heads & ENDLESS or problem.ledger.guessing):
            with suppress(Unknown):
                return _enclosed_integral(problem, function, a, b)
        problem.ledger.guessing = True
        swings = infinite and problem.body.heads & {"sin", "cos"}
        estimate = estimates.oscillating_integral if swings else estimates.integral
        return _estimated(problem.ledger, "an integral", estimate(function, a, b))

    inside = _between(a, b)
    fixed = problem.solve(method, inside) * direction
    return fixed + _moving_end(problem, high) - _moving_end(problem, low)


def _between(low: Number | None, high: Number | None) -> Number:
    odd = fmpq(37, 101)
    if low is None:
        return odd if high is None else high - odd
    return low + odd * (1 if high is None else high - low)


def _moving_end(problem: _Problem, end: Number | None) -> Value:
    """The integral from the value of an end to the end itself, which is a series."""
    if type(end) is not Jet:
        return ZERO
    try:
        series = problem.at(Jet.variable(step := Step(), end.value, end.order))
    except (Undefined, Unknown):
        raise Unknown("an integrand is not smooth at an end that varies") from None

    def antiderivative(x: Number) -> Number:
        slopes = [coefficient(x, step, k) * fmpq(1, k + 1) for k in range(end.order)]
        return end.compose([ZERO, *slopes])

    return elementwise(antiderivative, series)


def _enclosed_integral(problem: _Problem, function: Function, low: Number, high: Number) -> Number:
    def integrand(z: acb, analytic: bool) -> acb:
        try:
            return acb(ball(function(z if analytic or not z.imag.is_zero() else z.real)))
        except (Undefined, Unknown):
            return acb("nan", "nan")

    with ctx.workprec(_QUADRATURE_BITS):
        (start, before), (stop, after) = (
            _proper_end(problem, function, *ends) for ends in ((low, high, -1), (high, low, 1))
        )
        middle = acb.integral(
            integrand, arb(start), arb(stop), rel_tol=_TOLERANCE, abs_tol=_TOLERANCE,
            eval_limit=_MAX_NODES, use_heap=True,
        )  # fmt: skip
    return settled(middle.real + before + after)


def _proper_end(
    problem: _Problem, function: Function, end: Number, other: Number, outwards: int
) -> tuple[Number, Number]:
    """Where the quadrature can stop, and an enclosure of the integral over what it leaves out."""
    if end is None:
        origin = ZERO if other is None else other
        cut, tail = _tail(lambda t: function(origin + outwards * t), _CUTS)
        problem.passes_to_limit()
        return origin + outwards * cut, tail
    with suppress(Undefined, Unknown):
        settled(ball(function(end + arb(0, 1e-20))))
        return end, ZERO
    reach = -outwards * ONE if other is None else other - end

    def inverted(t: Germ) -> Number:
        inverse = t.reciprocal()
        return function(end + reach * inverse) * inverse * inverse * abs(reach)

    cut, tail = _tail(inverted, _CUTS)
    problem.passes_to_limit()
    return end + reach / cut, tail


def series(expr: App, program: Compiler, point: Point) -> Value:
    """A sum or a product with an infinite end."""
    problem = _Problem(expr, program, point)
    if infinite_side(problem.ends[0]) > 0 or infinite_side(problem.ends[1]) < 0:
        raise Unknown("a sum runs backwards from infinity")
    low, high = (None if x is None else whole(x) for x in map(problem.end, problem.ends))
    rays = [(end, way) for end, way in ((low, 1), (high, -1)) if end is not None]
    rays = rays or [(0, 1), (-1, -1)]
    problem.passes_to_limit()
    if is_product := expr.head == "Product":
        factor = problem.run
        problem.run = lambda at: elementwise(primitives.log, factor(at))

    def method(first: int, way: int, function: Function) -> Number:
        def term(k: Number) -> Number:
            return function(first + way * k)

        try:
            cut, tail = _tail(term, () if problem.ledger.guessing else _CUTS[:3], whole=True)
        except Unknown:
            return _estimated(problem.ledger, "a series", estimates.series(term))
        for k in range(int(cut.p) + 1):
            tail = bounded(tail + term(fmpq(k)))
        return tail

    total = sum((problem.solve(partial(method, *ray), fmpq(ray[0])) for ray in rays), ZERO)
    return elementwise(primitives.exp, total) if is_product else total


def limit(expr: App, program: Compiler, point: Point) -> Value:
    problem = _Problem(expr, program, point)
    at, way = problem.end(problem.ends[0]), infinite_side(problem.ends[0])
    if type(at) is Jet:
        raise Unknown("a limit is taken at a point that varies")
    problem.passes_to_limit()

    def approach(function: Function, side: int, t: Number) -> Number:
        return function(side * t if way else at + side * primitives.reciprocal(t))

    def method(function: Function) -> Number:
        approaches = [partial(approach, function, side) for side in ((way,) if way else (1, -1))]
        if not way:
            with suppress(Undefined, Unknown):
                return _limit_by_series(function, at)
        try:
            values = [_germ(f, Germ.variable(fmpq(2**200))).limit() for f in approaches]
        except (Undefined, Unknown):
            return _estimated(problem.ledger, "a limit", estimates.limit(*approaches))
        if values[0] - values[-1] != 0:
            raise Unknown("a limit differs from left and right")
        if not way and not is_zero(values[0] - values[-1]):
            problem.ledger.estimate = "the limits from left and right may differ"
        return values[0]

    return problem.solve(method, way * fmpq(120) if way else at + fmpq(1, 10**9 + 7))


def _limit_by_series(function: Function, at: Number) -> Number:
    right = expansion(function, at, 0, 1)
    # If the series never had to choose a branch, it is the same on the left.
    if right.step.chose_side and not is_zero(right.value - expansion(function, at, 0, -1).value):
        raise Unknown("a limit may differ from left and right")
    return right.value
