"""The oracle's scalar functions, with the domains that the manual states."""

import math
from fractions import Fraction
from functools import reduce

from mpmath import mp, mpf

DIGITS = 130
_NOISE, _VAST = mpf(10) ** -60, mpf(10) ** 45


class Undefined(Exception):
    pass


class Unsure(Exception):
    pass


def real(x):
    return mpf(x.numerator) / x.denominator if isinstance(x, Fraction | int) else x


def sign(x):
    if not isinstance(x, Fraction | int) and abs(x) < max(_NOISE, mp.eps * 1000):
        raise Unsure("a sign")
    return (x > 0) - (x < 0)


def is_whole(x):
    return x.denominator == 1 if isinstance(x, Fraction | int) else not sign(x - mp.nint(x))


def need(condition):
    if not condition:
        raise Undefined


def add(a, b):
    result = a + b
    if isinstance(result, mpf) and abs(real(a)) > 1e100 * (1 + abs(result)):
        raise Unsure("a cancellation of vast terms")
    return result


def inverse(x):
    need(sign(x))
    return Fraction(1) / x if isinstance(x, Fraction | int) else 1 / x


def power(base, exponent):
    if is_whole(exponent):
        base, exponent = (base, int(exponent)) if exponent >= 0 else (inverse(base), -int(exponent))
        return base**exponent if exponent < 500 else real(base) ** exponent
    need(sign(base) > 0 or (sign(base) == 0 and sign(exponent) > 0))
    if isinstance(base, Fraction) and (base in (0, 1) or exponent == Fraction(1, 2)):
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if root * root == base:
            return root
    return mp.exp(_moderate(real(exponent) * mp.log(real(base))))


def _moderate(x):
    if x > _VAST:
        raise Unsure("a vast argument")
    return x


def _function(compute, domain=lambda x: True):
    def apply(x):
        need(domain(x))
        _moderate(abs(real(x)))
        result = compute(real(x))
        is_exact = isinstance(x, Fraction) and x in (0, 1) and result == int(result)
        return Fraction(int(result)) if is_exact else result

    return apply


def _positive(x):
    return sign(x) > 0


def _off_poles(x):
    return sign(x) > 0 or not is_whole(x)


def _gamma(x):
    need(_off_poles(x))
    if isinstance(x, Fraction) and x.denominator == 1 and x < 500:
        return Fraction(math.factorial(int(x) - 1))
    return mp.gamma(_moderate(real(x)))


def _binomial(n, k):
    top, below = _gamma(n + 1), (k + 1, n + -k + 1)
    return top * math.prod(inverse(_gamma(x)) if _off_poles(x) else 0 for x in below)


def _floor(x):
    is_whole(x)
    return Fraction(math.floor(x) if isinstance(x, Fraction) else int(mp.floor(x)))


def _max(*values):
    def larger(a, b):
        return (a if a >= b else b) if type(a) is type(b) else a if real(a) >= real(b) else b

    return reduce(larger, values)


_log = _function(mp.log, _positive)
FUNCTIONS = {
    **{
        n: _function(getattr(mp, n))
        for n in ["exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc"]
    },
    "log": _log,
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "tan": _function(mp.tan, lambda x: sign(mp.cos(real(x)))),
    "asin": _function(mp.asin, lambda x: sign(1 - x * x) >= 0),
    "acos": _function(mp.acos, lambda x: sign(1 - x * x) >= 0),
    "acosh": _function(mp.acosh, lambda x: sign(x - 1) >= 0),
    "atanh": _function(mp.atanh, lambda x: sign(1 - x * x) > 0),
    "sigmoid": _function(lambda x: 1 / (1 + mp.exp(-x))),
    "softplus": _function(lambda x: mp.log1p(mp.exp(x))),
    "logit": lambda x: _log(x * inverse(1 - x)),
    "xlogy": lambda x, y: Fraction(0) if sign(y) == 0 == sign(x) else x * _log(y),
    "Abs": abs,
    "Max": _max,
    "Min": lambda *values: -_max(*(-x for x in values)),
    "sign": lambda x: Fraction(sign(x)),
    "floor": _floor,
    "KroneckerDelta": lambda x, y: Fraction(sign(x + -y) == 0),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "beta": lambda x, y: _gamma(x) * _gamma(y) * inverse(_gamma(x + y)),
    "binomial": _binomial,
    "loggamma": _function(mp.loggamma, _positive),
    "trigamma": _function(lambda x: mp.psi(1, x), _off_poles),
    "polygamma": lambda n, x: _function(lambda at: mp.psi(int(n), at), _off_poles)(x),
    "digamma": _function(mp.digamma, _off_poles),
}
