"""Balls around the value of a normal form, given balls for its free atoms."""

from fractions import Fraction
from math import prod
from typing import Any

from flint import arb, ctx, fmpq

from derive.prover.algebra.field import ANY, NEGATIVE, NIL, POSITIVE, Field, Signs
from derive.prover.algebra.ratios import Ratio

Ball = Any
Point = dict[int, Ball]
_LARGEST_ARGUMENT = 10**9  # Arb's numbers have no largest, so exp(exp(exp(x))) can fill memory


def ball(value: Fraction | int) -> Ball:
    return arb(fmpq(value.numerator, value.denominator))


def enclose(field: Field, value: Ratio, point: Point) -> Ball:
    """Not finite where unknown or undefined. Adds the values of inner atoms to `point`."""

    def atom(number: int) -> Ball:
        if number not in point:
            made = field.atoms[number]
            args = [enclose(field, arg, point) for arg in made.args] if made.ball else []
            wild = made.kind == "exp" and not abs(args[0]) < _LARGEST_ARGUMENT
            point[number] = made.ball(*args) if made.ball and not wild else arb.nan()
        return point[number]

    top = arb(0)
    for scale, powers in value.monomials:
        top += prod((_power(atom(k), power) for k, power in powers.items()), start=ball(scale))
    return top if value.is_polynomial else top / enclose(field, value.denominator, point)


def _power(base: Ball, power: int) -> Ball:
    if power == 1:
        return base
    half = _power(base, power // 2)  # Arb's ** gives up on a ball around zero
    return half * half * base if power % 2 else half * half


def signs_of(enclosure: Ball) -> Signs:
    if enclosure.is_zero():
        return NIL
    return POSITIVE if enclosure > 0 else NEGATIVE if enclosure < 0 else ANY


def constant_signs(field: Field, value: Ratio) -> Signs:
    for bits in (64, 512, 4096):
        with ctx.workprec(bits):
            if (signs := signs_of(enclose(field, value, {}))) != ANY:
                return signs
    return ANY


def ends(enclosure: Ball) -> tuple[Fraction, Fraction]:
    def exact(end: Ball) -> Fraction:
        mantissa, exponent = end.man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent)

    return exact(enclosure.lower()), exact(enclosure.upper())
