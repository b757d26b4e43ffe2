"""The functions in which the `ball` column of the table of functions is written.

Each takes any kind of number, checks its own domain, and stays exact where it can.
"""

from functools import reduce
from math import factorial

from flint import acb, arb, fmpq, fmpz

from derive.balls.jets import Jet, value_of
from derive.balls.numbers import (
    HALF,
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    Extended,
    Kink,
    Number,
    Straddles,
    Undefined,
    Unknown,
    ball,
    is_whole,
    is_zero,
    plain,
    reciprocal,
    settled,
    sign,
    whole,
)

_MAX_FACTORIAL = 1000
_MAX_ROOT = 64
_MAX_SQUARINGS = 1100


def analytic(name: str, x: Number) -> Number:
    """FLINT's function of this name, at a point inside its domain."""
    if isinstance(x, Extended):
        return x.apply(name)
    return settled(getattr(ball(x), name)())


def exp(x: Number) -> Number:
    return analytic("exp", x)


def _positive(x: Number, what: str) -> Number:
    if type(x) is Jet and is_zero(x.value) and sign(x) > 0:
        raise Kink(f"{what} at the edge of its domain")
    if sign(x) <= 0:
        raise Undefined(f"{what} needs a positive argument")
    return x


def log(x: Number) -> Number:
    return analytic("log", _positive(x, "log"))


def divide(top: Number, bottom: Number) -> Number:
    if type(top) is type(bottom) and isinstance(top, Extended):
        return top.over(bottom)
    return top * reciprocal(bottom)


def sqrt(x: Number) -> Number:
    return power(x, HALF)


def power(base: Number, exponent: Number) -> Number:
    if type(exponent) is arb:
        exponent = settled(exponent)
    elif isinstance(exponent, Extended):
        exponent = exponent.as_exponent()
    if type(exponent) is fmpq and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    side = sign(base)
    if side < 0:
        if isinstance(exponent, Extended):
            return exponent.exponent_of_negative(base)
        if is_whole(exponent):
            raise Unknown("an exponent is out of range")
        raise Undefined("a negative base needs a whole exponent")
    if side == 0:
        return _whole_power(ZERO, sign(exponent))
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= _MAX_ROOT:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(root, int(exponent.p))
    if isinstance(base, Extended) and (result := base.power(exponent)) is not None:
        return result
    result = exp(exponent * log(base))
    if type(result) is Jet:
        return result.with_value(power(value_of(base), value_of(exponent)))
    return result


def _whole_power(base: Number, exponent: int) -> Number:
    if exponent <= 0:
        return reciprocal(_whole_power(base, -exponent)) if exponent else ONE
    if type(value := value_of(base)) is fmpq:
        if value.height_bits() > 1 and value.height_bits() * exponent > MAX_EXACT_BITS:
            base = base * arb(1)
        elif base is value:
            return base ** (exponent if exponent < MAX_EXACT_BITS else 2 + exponent % 2)
    if type(base) is arb and base != 0:
        return settled(base ** fmpz(exponent))
    if exponent.bit_length() > _MAX_SQUARINGS:
        raise Unknown("an exponent is out of range")
    result = base
    for bit in f"{exponent:b}"[1:]:
        result = result * result * base if bit == "1" else result * result
    return result


def absolute(x: Number) -> Number:
    if isinstance(x, Extended):
        return x.magnitude()
    return x * sign(x) if type(x) is acb else abs(x)


def maximum(*values: Number) -> Number:
    def larger(one: Number, other: Number) -> Number:
        try:
            return one if sign(one - other) >= 0 else other
        except Unknown:
            return (one + other + absolute(one - other)) * HALF

    return reduce(larger, values)


def signum(x: Number) -> Number:
    try:
        return fmpq(sign(x))
    except Straddles:
        return arb(0, 1)


def floor(x: Number) -> Number:
    if type(x) is fmpq:
        return fmpq(x.floor())
    if type(x) is arb:
        return settled(x.floor()) if abs(x) < 2**MAX_EXACT_BITS else x - arb(HALF, HALF)
    nearest = fmpq(whole((ball(x).real.mid() + HALF).floor()))
    if not abs(ball(x).real - nearest) < 1:
        raise Unknown("floor is not constant here")
    return nearest if sign(x - nearest) >= 0 else nearest - 1


def asin(x: Number) -> Number:
    if (inside := sign(1 - x * x)) < 0:
        raise Undefined("asin needs an argument from -1 to 1")
    if type(x) is Jet and is_zero(1 - x.value * x.value):
        raise Kink("asin at the edge of its domain")
    return analytic("asin", x) if inside else x * (arb.pi() / 2)


def acos(x: Number) -> Number:
    return ZERO if is_zero(x - 1) else arb.pi() / 2 - asin(x)


def _is_pole(x: Number) -> bool:
    try:
        if sign(value_of(x)) > 0:
            return False
    except Unknown:
        pass
    if type(x) is Jet and is_whole(x.value):
        raise Kink("a pole of gamma")
    return is_whole(x) and sign(x) <= 0


def _off_poles(x: Number) -> Number:
    if _is_pole(x):
        raise Undefined("a pole of gamma")
    return x


def gamma(x: Number) -> Number:
    if type(_off_poles(x)) is fmpq and x.q == 1 and x <= _MAX_FACTORIAL:
        return fmpq(factorial(int(x.p) - 1))
    return analytic("gamma", x)


def loggamma(x: Number) -> Number:
    return analytic("lgamma", _positive(x, "loggamma"))


def binomial(top: Number, bottom: Number) -> Number:
    result = gamma(top + 1)
    for x in (bottom + 1, top - bottom + 1):
        if type(x) is Jet:
            result = result * analytic("rgamma", x)
        else:
            result = result * (ZERO if _is_pole(x) else reciprocal(gamma(x)))
    return result


def polygamma(order: Number, x: Number) -> Number:
    if not is_whole(order) or sign(order) < 0:
        raise Undefined("polygamma needs a whole order")
    first, at = whole(plain(order)), ball(_off_poles(x))
    terms = range(x.order + 1 if type(x) is Jet else 1)
    if first + terms[-1] and not (first < 100 and at.real > -1000):
        raise Unknown("polygamma is out of range")  # FLINT's time grows with both
    values = [acb(at).polygamma(first + k) / factorial(k) for k in terms]
    values = [settled(value if type(at) is acb else value.real) for value in values]
    return x.compose(values) if type(x) is Jet else values[0]


def xlogy(x: Number, y: Number) -> Number:
    return ZERO if sign(y) == 0 and sign(x) == 0 else x * log(y)
