"""The operations of a program that NumPy and SciPy do not have."""

import math
from typing import Any

import numpy as np
import scipy  # noqa: F401  (for the operations that are spelt scipy.special...)


def _polynomial(z: Any, coefficients: tuple[float, ...]) -> Any:
    """c0 + c1*z + c2*z**2 + ..."""
    total = coefficients[-1] * z
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= z
    return total + coefficients[0]


def _fraction(z: Any, coefficients: tuple[float, ...]) -> Any:
    """1 + c0*z/(1 + c1*z/(1 + ...))"""
    bottom = 1.0
    for coefficient in coefficients[::-1]:
        bottom = coefficient * z / bottom + 1.0
    return bottom


def _scaled(exponent: Any, bases: tuple[Any, ...], powers: tuple[int, ...]) -> Any:
    """exp(exponent) times each base to its power, however far out of range a factor may be."""
    exponent = np.minimum(np.maximum(exponent, -20000.0), 20000.0)
    twos = np.rint(exponent * 1.4426950408889634)
    digits = np.exp(exponent - twos * 0.693359375 + twos * 0.00021219444005469057)  # log(2)
    for base, power in zip(bases, powers, strict=True):
        mantissa, shift = np.frexp(base)
        digits = digits * mantissa**power if power > 0 else digits / mantissa**-power
        twos = twos + shift * power
    return np.ldexp(digits, np.astype(twos, np.int32))


# Chebyshev interpolation of ((x + 1/2)*erfcx(x) - 1/2)/s in 2*s - 1, where s = x/(x + 4).
_ERFCX = (
    0.23299511862555253, -0.372616235466115, 0.3879958875687291, -0.3198988333140429,
    0.2188597672780038, -0.12512693227935207, 0.05879656646232313, -0.02162905093047994,
    0.005431316917049317, -0.0003993468845006219, -0.0003584266390692838, 0.00015916963494743566,
    -8.547204461388966e-06, -1.5850913480690984e-05, 4.627404675296087e-06, 1.0798348983971697e-06,
    -7.84358578868263e-07, -3.744348661304143e-08, 1.1126408645222555e-07, -4.42965718477968e-09,
    -1.3719231641787535e-08, 1.1744062379320159e-09, 1.0792871618779656e-09,
    -1.1374633932967917e-10,
)  # fmt: skip


def _erfcx(x: Any) -> Any:
    """exp(x**2)*erfc(x), with a third of the error of SciPy's."""
    size, sign = np.abs(x), np.sign(x)
    s = 1.0 / (1.0 + 4.0 / size)
    right = (0.5 + s * _polynomial(2.0 * s - 1.0, _ERFCX)) / (size + 0.5)
    return sign * right + (1.0 - sign) * np.exp(np.minimum(x, 0.0) ** 2)


_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798)


def _zeta(s: int, x: Any) -> Any:
    """The sum of (x + k)**-s for x > 0, by Euler and Maclaurin: far quicker than SciPy's."""
    terms = [b * math.comb(s + 2 * k, 2 * k + 2) / (s - 1) for k, b in enumerate(_BERNOULLI)]
    count = 8 + s
    r = 1.0 / (x + count)
    total = math.prod([r] * (s - 1)) * (1 / (s - 1) + r * (0.5 + r * _polynomial(r * r, (*terms,))))
    for k in reversed(range(count)):
        total = total + 1.0 / math.prod([x + k] * s)
    return total


_any = np.any  # a framework that traces has its own


def _polygamma(order: float, x: Any) -> Any:
    s, sign = int(order) + 1, (-1) ** int(order)
    total = _zeta(s, np.abs(x) + (x < 0))
    if _any(x < 0):  # reflect
        part = x - np.floor(x)
        period = _zeta(s, part) - sign * _zeta(s, np.ceil(x) - x)
        total = np.where(x < 0, period + sign * total, total)
    return -sign * math.factorial(s - 1) * total


def _where(test: Any, chosen: Any, other: Any) -> Any:
    """np.where for float64, with no branch to mispredict."""
    if np.size(test) < 1000:
        return np.where(test, chosen, other)
    a, b = np.asarray(chosen).view(np.int64), np.asarray(other).view(np.int64)
    return ((a ^ b) * test ^ b).view(np.float64)
