"""Normal forms of the functions that have only a symmetry or a recurrence."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial, floor

from flint import acb, arb

from derive.language.expression import Num, app
from derive.prover.algebra.angles import turn
from derive.prover.algebra.enclosures import Ball, enclose
from derive.prover.algebra.exponentials import exponential, logarithm, pi, rational_power
from derive.prover.algebra.field import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    Application,
    Atom,
    Field,
    Restart,
)
from derive.prover.algebra.ratios import Ratio, Stuck, product
from derive.prover.algebra.signs import plain_signs
from derive.prover.algebra.solver import has_sign
from derive.prover.algebra.trees import tree

MAX_SHIFT = 40
MAX_FACTORIAL = 5_000
_HALF = Fraction(1, 2)


def _applied(field: Field, name: str, argument: Ratio, make: Callable[[], Atom]) -> Ratio:
    value = field.atom((name, argument), make)
    field.applications[Application(name, argument, value)] = None
    return value


def odd_function(field: Field, name: str, argument: Ratio) -> Ratio:
    """erf, atan or asin."""
    if not argument:
        return argument
    if argument.leading < 0:
        return -odd_function(field, name, -argument)
    if name != "erf" and argument.constant == 1:
        return pi(field) / {"atan": 4, "asin": 2}[name]
    is_new = (name, argument) not in field.numbers
    if (
        name == "atan"
        and is_new
        and (signs := plain_signs(field, argument)) in (POSITIVE, NEGATIVE)
    ):
        inverse = argument**-1
        if any(("atan", other) in field.numbers for other in (inverse, -inverse)):
            return pi(field) * min(signs) / 2 - odd_function(field, name, inverse)
    written = app(name, tree(field, argument))
    return _applied(
        field, name, argument, lambda: Atom(name, written, (argument,), ball=getattr(arb, name))
    )


def floor_of(field: Field, argument: Ratio) -> Ratio:
    whole = Ratio.sum(term * floor(c) for c, term in argument.terms if field.is_integer(term))
    if argument.constant is not None or not (rest := argument - whole):
        return whole
    if (
        not field.names(rest)
        and (known := enclose(field, rest, {}).floor().unique_fmpz()) is not None
    ):
        return whole + int(known)
    written = app("floor", tree(field, rest))
    return whole + _applied(
        field, "floor", rest, lambda: Atom("floor", written, (rest,), integer=True, ball=arb.floor)
    )


def _shift(field: Field, family: str, argument: Ratio) -> int:
    """How far up to move an argument to meet the others that differ from it by a whole number.

    Upwards, because the recurrences that way never step on a pole.
    """
    offset = argument.offset
    key = (family, tree(field, argument - offset), offset % 1)
    highest = field.hints.shifts.setdefault(key, offset)
    if abs(highest - offset) > MAX_SHIFT:
        return 0
    if offset > highest:
        field.hints.shifts[key] = offset
        raise Restart
    return int(highest - offset)


def gamma(field: Field, argument: Ratio) -> Ratio:
    value = argument.constant
    if value is not None and abs(value) <= MAX_FACTORIAL:
        return _gamma_of_number(field, value)
    if _has_half(field, argument):  # Legendre's duplication formula
        halves = gamma(field, argument / 2) * gamma(field, argument / 2 + _HALF)
        doubling = exponential(field, (argument - 1) * logarithm(field, Ratio.of(2)))
        return halves * doubling / rational_power(field, pi(field), _HALF)
    if _is_reflected(field, argument):  # Euler's reflection formula
        return pi(field) / (turn(field, pi(field) * argument)[1] * gamma(field, -argument + 1))
    steps = _shift(field, "gamma", argument)
    return _gamma_atom(field, argument + steps) / product(argument + k for k in range(steps))


def _is_reflected(field: Field, argument: Ratio) -> bool:
    """Whether gamma of one minus the argument is in use, and the argument is never whole."""
    mirror = ("gamma", tree(field, -argument + argument.offset), -argument.offset % 1)
    if argument.leading >= 0 or argument.constant is not None or mirror not in field.hints.shifts:
        return False
    gaps = ((argument - k) * (argument - k - 1) for k in range(-2, 3))
    return any(has_sign(field, gap, NEGATIVE) for gap in gaps)


def _has_half(field: Field, argument: Ratio) -> bool:
    """Whether gamma of half the argument, plus a half, is in use."""
    half = argument / 2 - argument.offset / 2
    keys = (("gamma", tree(field, half), (argument.offset + k) / 2 % 1) for k in (0, 1))
    return bool(half) and all(key in field.hints.shifts for key in keys)


def _gamma_of_number(field: Field, value: Fraction) -> Ratio:
    whole, part = floor(value), value % 1
    if not part:
        if whole < 1:
            raise Stuck("a pole of the gamma function")
        return Ratio.of(factorial(whole - 1))
    if part == _HALF:
        base = rational_power(field, pi(field), _HALF)
    elif part > _HALF:  # Euler's reflection formula
        sine = turn(field, pi(field) * part)[1]
        base = pi(field) / (sine * _gamma_atom(field, Ratio.of(1 - part)))
    else:
        base = _gamma_atom(field, Ratio.of(part))
    rising = product(Ratio.of(part + k) for k in range(min(whole, 0), max(whole, 0)))
    return base * rising if whole >= 0 else base / rising


def _gamma_atom(field: Field, argument: Ratio) -> Ratio:
    def make() -> Atom:
        signs = POSITIVE if has_sign(field, argument, POSITIVE) else NONZERO
        return Atom(
            "gamma", app("gamma", tree(field, argument)), (argument,), signs, ball=arb.gamma
        )

    return _applied(field, "gamma", argument, make)


def polygamma(field: Field, order: int, argument: Ratio) -> Ratio:
    steps = _shift(field, "polygamma", argument)
    shifted = argument + steps

    def enclosure(x: Ball) -> Ball:
        return acb(x).polygamma(order).real if x > 0 else arb.nan()

    written = app("polygamma", Num(Fraction(order)), tree(field, shifted))
    name = {0: "digamma", 1: "trigamma"}.get(order, f"polygamma {order}")
    if order < 2:
        written = app(name, written.args[1])
    atom = _applied(field, name, shifted, lambda: Atom(name, written, (shifted,), ball=enclosure))
    rises = Ratio.sum((argument + k) ** (-order - 1) for k in range(steps))
    return atom - rises * ((-1) ** order * factorial(order))
