"""The operations of a program that NumPy and SciPy do not have."""

import math
from typing import Any

import numpy as np
from scipy import special


def _polynomial(z: Any, coefficients: tuple[float, ...]) -> Any:
    """c0 + c1*z + c2*z**2 + ..."""
    total = coefficients[-1] * z
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= z
    return total + coefficients[0]


def _fraction(z: Any, coefficients: tuple[float, ...]) -> Any:
    """c0/(1 + c1*z/(1 + c2*z/(1 + ...)))"""
    bottom = 1.0
    for coefficient in coefficients[:0:-1]:
        bottom = coefficient * z / bottom + 1.0
    return coefficients[0] / bottom


def _scaled(exponent: Any, bases: tuple[Any, ...], powers: tuple[int, ...]) -> Any:
    """exp(exponent) times each base to its power, however far out of range a factor may be."""
    exponent = np.minimum(np.maximum(exponent, -20000.0), 20000.0)
    twos = np.rint(exponent * 1.4426950408889634)
    digits = np.exp(exponent - twos * 0.693359375 + twos * 0.00021219444005469057)  # log(2)
    for base, power in zip(bases, powers, strict=True):
        mantissa, shift = np.frexp(base)
        digits = digits * mantissa**power if power > 0 else digits / mantissa**-power
        twos = twos + shift * power
    return np.ldexp(digits, twos.astype(np.int32))


def _polygamma(order: float, x: Any) -> Any:
    """SciPy's own takes time in proportion to -x, so a negative x is reflected."""
    s, sign = order + 1, (-1) ** order
    total = special.zeta(s, np.where(x > 0, x, 1 - x))
    if np.any(x <= 0):
        part = x - np.floor(x)
        period = special.zeta(s, part) - sign * special.zeta(s, 1 - part)
        total = np.where(x > 0, total, period + sign * total)
    return -sign * math.factorial(int(order)) * total
