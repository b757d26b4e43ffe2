"""Zeros of a function of one number. Floats guide the search; only balls decide."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq

from derive.balls.jets import Jet, Step
from derive.balls.numbers import Number, Undefined, Unknown, ball, exact, fraction, rough, sign

Function = Callable[[Number], Number]

_STRIDES = (fmpq(1, 1000), fmpq(1, 8), fmpq(1, 2), 1, 2, 4, 10, 30, 200, 3000, 10**6, 10**12)
_WIDTH = fmpq(1, 2**130)


def attempt(function: Function, x: Number) -> Number:
    """None where it has no value."""
    try:
        return function(x)
    except (Undefined, Unknown):
        return None


def zeros(function: Function, start: fmpq) -> Iterator[Number]:
    """Exact zeros, and tiny balls that certainly hold one; the nearest tend to come first."""
    here, there = attempt(function, start), attempt(function, start + 1)
    if type(here) is fmpq and type(there) is fmpq and here != there:
        linear = start + here / (here - there)
        if attempt(function, linear) == 0:
            yield linear
            if attempt(function, 2 * linear - start - 1000) == -here - 1000 * (there - here):
                return
    if here is not None and here == there == attempt(function, start - 1000):
        return
    places = {start + stride * side for stride in _STRIDES for side in (1, -1)}
    places |= {start, start / 8, start / 2**30}
    values = {x: value for x in sorted(places) if (value := attempt(function, x)) is not None}
    if (dip := _dip(function, values)) is not None:
        values[dip] = function(dip)
    signs = [(x, attempt(sign, values.get(x, arb(0, 1)))) for x in sorted(places | values.keys())]
    brackets = [(a, b) for (a, one), (b, other) in pairwise(signs) if one and other == -one]
    yield from [x for x, side in signs if side == 0][:2]
    for low, high in sorted(brackets, key=lambda ends: abs(ends[0] + ends[1] - 2 * start)):
        with suppress(Undefined, Unknown):
            yield _bracketed(function, low, high)


def _dip(function: Function, values: dict[fmpq, Number]) -> fmpq | None:
    """If all the values have one sign, a place between them that may have the other."""
    side = 1 if all(value > 0 for value in values.values()) else -1
    if len(values) < 3 or not all(abs(x) < 10**100 for x in values):
        return None
    if not all(side * value > 0 for value in values.values()):
        return None
    places, heights = list(values), [side * rough(value) for value in values.values()]
    lowest = heights.index(least := min(heights))
    if lowest in (0, len(places) - 1) or least == heights[lowest + 1]:
        return None
    low, best, high = places[lowest - 1 : lowest + 2]
    for _ in range(40):  # golden section
        far = low if best - low > high - best else high
        x = exact(rough(best + (far - best) * fmpq(382, 1000)))
        if (value := attempt(function, x)) is not None and (height := side * rough(value)) < least:
            low, high = sorted((best, far))
            best, least = x, height
        else:
            low, high = (x, high) if far == low else (low, x)
        if least < 0:
            return best
    touching = simplest_near(best, 10**4)
    return touching if attempt(function, touching) == 0 else None


def _bracketed(function: Function, a: fmpq, b: fmpq) -> Number:
    """By the Illinois method, with a bisection now and then for steep functions."""
    at_a, at_b = ball(function(a)), ball(function(b))
    for turn in range(90):
        secant = b - at_b * (b - a) / (at_b - at_a)
        is_usable = turn % 4 != 3 and secant.is_finite() and abs(secant) * 2**2000 > 1
        x = secant.mid().fmpq() if is_usable else (a + b) / 2
        at_x, width = ball(function(x)), _WIDTH * abs(x)
        if at_x.contains(0) or abs(at_x * (x - b)) < abs(at_x - at_b) * width / 16:
            return _certified(function, x, width)
        a, at_a = (b, at_b) if (at_x > 0) != (at_b > 0) else (a, at_a / 2)
        b, at_b = x, at_x
    raise Unknown("no zero was found")


def _certified(function: Function, x: fmpq, width: fmpq) -> Number:
    if attempt(function, rational := simplest_near(x, 10**15)) == 0:
        return rational
    root = arb(x - width).union(arb(x + width))
    function(Jet.variable(Step(), root, 1))  # raises unless smooth, hence continuous, on the ball
    if sign(function(x - width)) * sign(function(x + width)) >= 0:
        raise Unknown("the sign does not change")
    return root


def simplest_near(x: fmpq, denominator: int) -> fmpq:
    scale = Fraction(10) ** max(0, (x.q.bit_length() - x.p.bit_length()) * 3 // 10 - 2) if x else 1
    return exact((fraction(x) * scale).limit_denominator(denominator) / scale)
