"""Normal forms of absolute values, logarithms, exponentials and roots.

A positive number is the product of the absolute values of its factors, so logarithms and roots
are taken factor by factor, whatever their signs.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from flint import arb, fmpz

from derive.language.expression import PI, Num, app
from derive.prover.algebra.enclosures import Ball, ball
from derive.prover.algebra.field import (
    NONNEGATIVE,
    POSITIVE,
    Application,
    Atom,
    Field,
    Split,
    Test,
)
from derive.prover.algebra.ratios import Ratio, Stuck, product
from derive.prover.algebra.signs import plain_signs
from derive.prover.algebra.solver import weak_sign
from derive.prover.algebra.trees import tree

MAX_ROOT = 200


def pi(field: Field) -> Ratio:
    return field.atom("pi", lambda: Atom("pi", PI, signs=POSITIVE, ball=arb.pi))


def _positive_factors(value: Ratio) -> Iterator[tuple[Ratio, int]]:
    """Primes and polynomials, whose absolute values multiply to that of `value`."""
    scale, factors = value.factors
    for whole, direction in ((abs(scale.numerator), 1), (scale.denominator, -1)):
        primes = fmpz(whole).factor_smooth(20) if whole.bit_length() < 4096 else [(whole, 1)]
        yield from ((Ratio.of(int(prime)), direction * int(power)) for prime, power in primes)
    yield from factors


def absolute(field: Field, value: Ratio) -> Ratio:
    if (sign := weak_sign(field, value)) is not None:
        return value * sign
    scale, factors = value.factors
    sizes = (p**power if power % 2 == 0 else _size(field, p) ** power for p, power in factors)
    return product(sizes) * abs(scale)


def _size(field: Field, poly: Ratio) -> Ratio:
    if (sign := weak_sign(field, poly)) is not None:
        return poly * sign
    written = tree(field, poly)
    if not field.is_generic(written.names):
        cases = Split(app(">=", written, 0), app("<", written, 0))
        if field.may_split:
            raise cases
        field.undecided.append(cases)
    signs = NONNEGATIVE if 0 in plain_signs(field, poly) else POSITIVE
    made = Atom("abs", app("Abs", written), (poly,), signs, field.is_integer(poly), abs)
    size = field.atom(("abs", poly), lambda: made)
    field.relate(size**2 - poly**2)
    return size


def logarithm(field: Field, value: Ratio) -> Ratio:
    if not value:
        raise Stuck("the logarithm of zero")
    result = Ratio.sum(_log_of_size(field, p) * power for p, power in _positive_factors(value))
    field.applications[Application("exp", result, value, Test(value, POSITIVE))] = None
    return result


def _log_of_size(field: Field, poly: Ratio) -> Ratio:
    if atom := field.behind(poly, "exp"):
        return atom.args[0]
    if atom := field.behind(poly, "root", "abs"):
        order = atom.args[1] if atom.kind == "root" else 1
        return (
            Ratio.sum(_log_of_size(field, p) * k for p, k in _positive_factors(atom.args[0]))
            * order
        )

    def make() -> Atom:
        sign = weak_sign(field, poly)
        written = tree(field, poly * sign) if sign else app("Abs", tree(field, poly))
        return Atom("log", app("log", written), (poly,), ball=lambda x: abs(x).log())

    is_new = ("log", poly) not in field.numbers
    result = field.atom(("log", poly), make)
    if is_new:
        for size in (poly, -poly):
            if 1 in plain_signs(field, size):
                field.applications[Application("exp", result, size, Test(size, POSITIVE))] = None
    return result


def exponential(field: Field, exponent: Ratio) -> Ratio:
    result = product(_exp_of_term(field, scale, term) for scale, term in exponent.terms)
    field.applications[Application("exp", exponent, result)] = None
    return result


def _exp_of_term(field: Field, scale: Fraction, term: Ratio) -> Ratio:
    if (log := field.behind(term, "log")) and scale.denominator <= MAX_ROOT:
        return _power_of_size(field, log.args[0], scale)
    unit = field.unit(("exp", tree(field, term)), scale)
    argument = term * unit
    base = field.atom(
        ("exp", argument),
        lambda: Atom("exp", app("exp", tree(field, argument)), (argument,), POSITIVE, ball=arb.exp),
    )
    field.applications[Application("exp", argument, base)] = None
    return base ** int(scale / unit)


def rational_power(field: Field, base: Ratio, exponent: Fraction) -> Ratio:
    if exponent.denominator == 1:
        return base ** int(exponent)
    if not base and exponent > 0:
        return base
    if not base:
        raise Stuck("a division by zero")
    return product(_power_of_size(field, p, k * exponent) for p, k in _positive_factors(base))


def _power_of_size(field: Field, poly: Ratio, exponent: Fraction) -> Ratio:
    if exponent % 2 == 0:
        return poly ** int(exponent)
    if atom := field.behind(poly, "exp"):
        return exponential(field, atom.args[0] * exponent)
    if atom := field.behind(poly, "root"):
        return rational_power(field, atom.args[0], exponent * atom.args[1].leading)
    size, whole = _size(field, poly), floor(exponent)
    if exponent == whole:
        return size**whole
    if exponent.denominator > MAX_ROOT:  # too fine a root to relate to its base
        return _root(field, size, exponent)
    unit = field.unit(("root", tree(field, poly)), exponent - whole, divides_one=True)
    root = _root(field, size, unit)
    field.relate(root**unit.denominator - size)
    return size**whole * root ** int((exponent - whole) / unit)


def rationalized(field: Field, value: Ratio) -> Ratio:
    """Move roots out of a denominator, so that x/sqrt(2) and sqrt(2)*x/2 are one argument."""
    for poly, _ in value.denominator.factors[1]:
        if (root := field.behind(poly, "root")) and root.args[1].leading.numerator == 1:
            radicand, order = root.args[0], root.args[1].leading.denominator
            if order <= MAX_ROOT:  # the root is not zero, since it divides the denominator
                value = field.reduce(value * poly**order / radicand)
    return value


def _root(field: Field, size: Ratio, exponent: Fraction) -> Ratio:
    def enclosure(base: Ball, _: Ball) -> Ball:
        return base ** ball(exponent)

    def make() -> Atom:
        signs = NONNEGATIVE if 0 in plain_signs(field, size) else POSITIVE
        written = tree(field, size) ** Num(exponent)
        return Atom("root", written, (size, Ratio.of(exponent)), signs, ball=enclosure)

    return field.atom(("root", size, exponent), make)
