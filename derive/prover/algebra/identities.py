"""Zeros that the normal form misses, because its atoms are not always independent."""

from math import lcm

from derive.prover.algebra.angles import turn
from derive.prover.algebra.exponentials import exponential, pi
from derive.prover.algebra.field import NIL, POSITIVE, Field, Formula, Junction, Test
from derive.prover.algebra.ratios import Ratio


def cancels_by_exponents(field: Field, value: Ratio) -> bool:
    """exp(1/a)*exp(1/b) and exp((a + b)/(a*b)) are different atoms, but equal exponents."""
    groups: dict[Ratio, Ratio] = {}
    for scale, powers in value.monomials:
        own = {k: power for k, power in powers.items() if field.atoms[k].kind == "exp"}
        exponent = field.reduce(Ratio.sum(field.atoms[k].args[0] * n for k, n in own.items()))
        rest = Ratio.monomial(powers) / Ratio.monomial(own) * scale
        groups[exponent] = groups.get(exponent, Ratio.of(0)) + rest
    return not any(groups.values())


def _whole_combination(field: Field, value: Ratio, kinds: set[str]) -> Ratio | None:
    """A positive multiple of `value` in which such atoms have small whole coefficients."""
    scales = [c for c, term in value.terms if field.behind(term, *kinds)]
    if not scales or not value.is_polynomial:
        return None
    smallest = min(map(abs, scales))
    multiple = lcm(*((scale / smallest).denominator for scale in scales)) / smallest
    for scale, term in value.terms:  # so that the sine of a multiple of pi is a known one
        multiple *= (scale * multiple * 12).denominator if field.behind(term, "pi") else 1
    return value * multiple if max(map(abs, scales)) * multiple <= 64 else None


def without_logarithms(field: Field, test: Test) -> Test | None:
    """A sum of logarithms has the sign of its exponential less one."""
    whole = _whole_combination(field, test.value, {"log"})
    if whole is None:
        return None
    return Test(field.reduce(exponential(field, whole) - 1), test.signs)


def without_angles(field: Field, test: Test) -> Formula | None:
    """An angle is zero if its sine is, and it lies strictly between -pi and pi."""
    whole = _whole_combination(field, test.value, {"atan", "asin"}) if test.signs == NIL else None
    if whole is None:
        return None
    sine, limit = turn(field, whole)[1], pi(field)
    inside = Test(limit - whole, POSITIVE), Test(limit + whole, POSITIVE)
    return Junction("and", (Test(sine, NIL), *inside))
