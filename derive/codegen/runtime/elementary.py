"""exp and log in plain arithmetic, which the compiler vectorises, as it cannot the C library's."""

import math
from typing import Any

import numba
import numpy as np

_inlined = numba.njit(forceinline=True, error_model="numpy", fastmath={"contract"})
_LOG2_HIGH = 0.6931471805598903  # log(2) in two parts, so that a whole multiple of this is exact
_LOG2_LOW = 5.497923018708371e-14
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the low bits
_COSH_SERIES = tuple(1 / math.factorial(k) for k in range(12, 1, -2))
_SINH_SERIES = tuple(1 / math.factorial(k) for k in range(13, 2, -2))
_ATANH_SERIES = tuple(2 / k for k in range(19, 1, -4)), tuple(2 / k for k in range(21, 4, -4))


@_inlined
def _horner(z: float, coefficients: Any) -> float:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * z + coefficient
    return total


@_inlined
def _exp_in_parts(x: float) -> tuple[Any, Any, Any]:
    """exp(x) as (1 + rest)*a*b, where a and b are powers of two that are always in range.

    Most of the work is done on abs(x), so that exp(x) and exp(-x) share it.
    """
    size = 746.0 if abs(x) > 746.0 else abs(x)
    shifted = size * 1.4426950408889634 + _ROUNDER
    r = size - (shifted - _ROUNDER) * _LOG2_HIGH - (shifted - _ROUNDER) * _LOG2_LOW
    even, odd = r * r * _horner(r * r, _COSH_SERIES), r * r * r * _horner(r * r, _SINH_SERIES)
    twos = np.float64(shifted).view(np.int64) - np.float64(_ROUNDER).view(np.int64)
    twos, sign = -twos if x < 0.0 else twos, math.copysign(1.0, x)
    a = np.int64(((twos >> 1) + 1023) << 52).view(np.float64)
    b = np.int64((twos - (twos >> 1) + 1023) << 52).view(np.float64)
    return sign * r + (sign * odd + even), a, b


@_inlined
def _exp(x: float) -> float:
    rest, a, b = _exp_in_parts(x)
    return (1.0 + rest) * a * b


@_inlined
def _expm1(x: float) -> float:
    rest, a, b = _exp_in_parts(x)
    return (1.0 + rest) * a * b if x > 40.0 else rest * (a * b) + (a * b - 1.0)


@_inlined
def _tanh(x: float) -> float:
    t = _expm1(-2.0 * abs(x))
    return math.copysign(t / (t + 2.0), x)


@_inlined
def _cosh(x: float) -> float:
    rest, a, b = _exp_in_parts(abs(x))
    half = (1.0 + rest) * a * (0.5 * b)
    return half + 0.25 / half


@_inlined
def _sinh(x: float) -> float:
    t = _expm1(abs(x))
    return math.copysign(_cosh(x) if abs(x) > 20.0 else 0.5 * (t + t / (t + 1.0)), x)


@_inlined
def _log_plus(x: float, small: float, halvings: float) -> float:
    """log(x/2**halvings) + small. With x = 2**k*(1 + f), log(1 + f) is 2*atanh(f/(2 + f))."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - np.float64(math.sqrt(0.5)).view(np.int64)) >> 52
    f = np.int64(bits - (twos << 52)).view(np.float64) - 1.0
    k = float(twos) - halvings
    s, half_square = f / (2.0 + f), 0.5 * f * f
    z = s * s  # two short series, which the processor can work on side by side
    series = _horner(z * z, _ATANH_SERIES[0]) + z * _horner(z * z, _ATANH_SERIES[1])
    tail = s * (half_square + z * series) + (k * _LOG2_LOW + small)
    result = k * _LOG2_HIGH + (f - (half_square - tail))
    outside = -math.inf if x == 0.0 else math.inf if x > 0.0 else math.nan
    return result if (x > 0.0) & (x < math.inf) else outside


@_inlined
def _log(x: float) -> float:
    is_subnormal = x < 2.0**-1022
    return _log_plus(x * 2.0**54 if is_subnormal else x, 0.0, 54.0 * is_subnormal)


@_inlined
def _log1p(x: float) -> float:
    rounded = 1.0 + x
    return _log_plus(rounded, (x - (rounded - 1.0)) / rounded, 0.0)
