"""The oracle's derivatives, integrals, series and limits. Only plain divergence is `Undefined`."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from mpmath import mp, mpf

from tests.soundness.scalars import Undefined, Unsure, real


def slope(shifted, depth):
    """A central difference, if the slopes on the left and the right agree."""
    step = Fraction(1, 10 ** (14, 30, 50)[min(depth, 2)])
    here = shifted(Fraction(0))
    values = [shifted(step * k) for k in (1, -1, Fraction(1, 100), Fraction(-1, 100))]

    def of_entry(here, right, left, near_right, near_left):
        def bend(right, left, step):
            return abs(real((right + left + -2 * here) * (1 / step)))

        result = real((near_right + -near_left) * (50 / step))
        far, near = bend(right, left, step), bend(near_right, near_left, step / 100)
        if near > 1e-4 and near > far / 1.01:
            raise Undefined("a kink")
        if near > 1e-11 * (1 + abs(result)) or abs(real(here)) > 1e30:
            raise Unsure("a slope")
        return result if abs(result) > 1e-18 else mpf(0)

    return np.frompyfunc(of_entry, 5, 1)(here, *values)


def _sizes(function, places):
    try:
        return [abs(real(function(place))) for place in places]
    except Undefined:
        raise Unsure("undefined in part of a range") from None


def _demand_decay(weighted):
    """`weighted(t)` is t times the size of an integrand or a term, as t grows."""
    near, far = _sizes(weighted, (Fraction(10**15), Fraction(10**30)))
    if far > 1e-3 and far >= near * 0.999:
        raise Undefined("divergent")
    if far > 1e-9:
        raise Unsure("slowly convergent")


def integral(function, low, high, is_differentiated):
    if (gap := real(high) - real(low)) <= 0:
        return -integral(function, high, low, is_differentiated) if gap else Fraction(0)
    places = [low, *([Fraction(0)] if real(low) < 0 < real(high) else []), high]
    for ends in pairwise(places):
        for end, way in zip(ends, (1, -1), strict=True):
            if mp.isinf(real(end)):
                _demand_decay(lambda t, way=way: t * function(-way * t))
            else:
                _demand_decay(lambda t, end=end, way=way: function(end + way / t) * (1 / t))
    ends = [real(place) for place in places]
    try:
        digits, method = (70, "gauss-legendre") if is_differentiated else (20, "tanh-sinh")
        with mp.workdps(digits):
            result, error = mp.quad(
                lambda x: real(function(x)), ends, error=True, maxdegree=5, method=method
            )
    except Undefined:
        raise Unsure("undefined in part of a range") from None
    # mpmath never reports an error above 1, however large and wrong the result.
    if not error < min(10 ** (8 - digits) * abs(result), 1e-3) or abs(result) < 1e-4:
        raise Unsure("a quadrature")
    return result


def series(term, first):
    far = Fraction(10**15)
    if real(term(far)) * real(term(far + 1)) > 0:  # an alternating one needs far less
        _demand_decay(lambda t: t * term(t))
    elif abs(real(term(far))) > 1e-3:
        raise Undefined("divergent")
    terms = [real(term(Fraction(k))) for k in range(first, first + 120)]
    if max(map(abs, terms[-4:])) > 1e-14:
        raise Unsure("slowly convergent")
    return mp.fsum(terms)


def limit(function, at):
    def approach(t, side):
        try:
            return real(function(t * int(mp.sign(at)) if mp.isinf(real(at)) else at + side / t))
        except Undefined:
            raise Unsure("undefined nearby") from None

    near, right, other_near, left = (
        approach(Fraction(10**k, 7), side) for side in (1, -1) for k in (20, 30)
    )
    if abs(right) > 1e15 and abs(right) > 1e5 * abs(near):
        raise Undefined("unbounded")
    if abs(near - right) + abs(other_near - left) > 1e-9:
        raise Unsure("a limit")
    if abs(right - left) > 1e-6:
        raise Undefined("a jump")
    return right
