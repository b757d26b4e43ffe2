"""Estimates, for what cannot be enclosed. Their radii are guesses, so they never refute."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from math import comb, factorial

from flint import arb, fmpq

from derive.balls.numbers import ZERO, Number, Unknown, ball

Function = Callable[[Number], Number]

_REACH = 4  # of the double exponential rule: its last nodes are about 1e-37 from an end
_TERMS = 48


def _between(coarse: arb, fine: arb, slack: Number = 0) -> arb:
    """A ball around the finer of two estimates, generously wide."""
    return fine + arb(0, 1) * (20 * abs(fine - coarse) + abs(fine) / 10**12 + slack)


def _is_tight(x: arb, digits: int) -> bool:
    return bool(x.is_finite() and x.rad() * 10**digits < 1 + x.abs_upper())


def integral(function: Function, low: Number, high: Number) -> arb:
    """An infinite end is None, and low < high. Zero is a likely place for a kink or a spike."""
    try:
        return _double_exponential(function, low, high)
    except Unknown:
        if not ((low is None or low < 0) and (high is None or high > 0)):
            raise
    return _double_exponential(function, low, ZERO) + _double_exponential(function, ZERO, high)


def _double_exponential(function: Function, low: Number, high: Number) -> arb:
    def weighted(u: fmpq) -> arb:
        sinh, cosh = arb(u).sinh_cosh()
        scale, slope = (sinh * arb.pi() / 2).exp(), cosh * arb.pi() / 2
        if low is None and high is None:
            x, weight = (scale - 1 / scale) / 2, (scale + 1 / scale) / 2
        elif low is None or high is None:
            x, weight = low + scale if high is None else high - scale, scale
        else:
            share = 1 / (1 + scale * scale)
            x, weight = low + (high - low) * share, 2 * (high - low) * share * (1 - share)
        return ball(function(x)) * weight * slope

    # The offset keeps nodes off the middle, where a removable singularity often is.
    def nodes(first: fmpq, step: fmpq) -> Iterator[arb]:
        count = int((2 * _REACH / step).floor())
        return (weighted(first + k * step - _REACH + fmpq(1, 997)) for k in range(count))

    step = fmpq(1, 4)
    values = list(nodes(fmpq(0), step))
    total, slack = sum(values), 100 * (abs(values[0]) + abs(values[-1]))
    for _ in range(4):
        coarse = total * step
        total, step = total + sum(nodes(step / 2, step)), step / 2
        if _is_tight(result := _between(coarse, total * step, slack), 5):
            return result
    if _is_tight(result, 2):
        return result
    raise Unknown("an integral does not settle")


def oscillating_integral(function: Function, low: Number, high: Number) -> arb:
    """Fade a falling integrand out smoothly, ever further away, and extrapolate."""
    with suppress(Unknown):
        if _is_tight(result := integral(function, low, high), 4):
            return result
    origin = next((end for end in (low, high) if end is not None), fmpq(0))
    ways = [way for way, end in ((-1, low), (1, high)) if end is None]

    def size(distance: int) -> arb:
        places = (origin + way * (distance + fmpq(k, 3)) for way in ways for k in range(12))
        return max(ball(function(x)).abs_upper() for x in places)

    def faded(reach: int) -> arb:
        def integrand(t: Number) -> Number:
            fade = (arb(t) * 10 / reach - 5).erfc() / 2
            return fade * sum(function(origin + way * t) for way in ways)

        return sum(integral(integrand, fmpq(k), fmpq(k + 12)) for k in range(0, reach, 12))

    if size(10**6) * 10 < size(100):
        near, middle, far = map(faded, (48, 96, 192))
        if _is_tight(result := _between(2 * middle - near, 2 * far - middle), 2):
            return result
    raise Unknown("an integral does not settle")


def series(term: Function) -> arb:
    """From 0 on, by Levin's u-transform, once the terms are seen to fall fast enough."""
    terms = [ball(term(fmpq(k))) for k in range(_TERMS)]
    sums = list(accumulate(terms))
    far, farther = (max(abs(ball(term(fmpq(n + k)))).upper() for k in range(4)) for n in (200, 400))
    if max(far, *(x.abs_upper() for x in terms[-8:])) * 10**15 <= abs(sums[-1]) >= farther * 10**15:
        return _between(sums[-8], sums[-1])
    alternates = terms[-1] * terms[-2] < 0
    if not farther * (1.01 if alternates else 2.1) < far:
        raise Unknown("a series does not seem to converge")

    def levin(order: int) -> arb:
        first = _TERMS - 1 - order
        weights = [
            (-1) ** j * comb(order, j) * (first + j + 1) ** (order - 2) / terms[first + j]
            for j in range(order + 1)
        ]
        return sum(w * s for w, s in zip(weights, sums[first:], strict=True)) / sum(weights)

    if _is_tight(result := _between(levin(12), levin(24)), 8):
        return result
    raise Unknown("a series does not settle")


def _extrapolated(function: Function, order: int) -> arb:
    """From whole numbers, as if it were a polynomial in 1/t."""
    weights = {k: (-1) ** (order - k) * comb(order, k) * k**order for k in range(1, order + 1)}
    return sum(w * ball(function(fmpq(12 * k))) for k, w in weights.items()) / factorial(order)


def limit(*approaches: Function) -> arb:
    """The value that each function of t seems to tend to as t grows."""
    try:
        values = [ball(f(fmpq(base**20, 7))) for f in approaches for base in (3, 5)]
    except Unknown:  # perhaps t counts the terms of a sum
        values = [_extrapolated(f, order) for f in approaches for order in (6, 9)]
    spread = max(abs(value - values[-1]).upper() for value in values)
    if _is_tight(result := _between(values[-1], values[-1], 20 * spread), 4):
        return result
    raise Unknown("a limit does not settle")
