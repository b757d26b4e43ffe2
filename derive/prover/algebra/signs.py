"""Signs that can be read off: from factors, from terms, and from the bounds that facts give."""

from fractions import Fraction
from functools import cache
from math import ceil, floor

from derive.prover.algebra.enclosures import constant_signs
from derive.prover.algebra.field import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Field,
    Formula,
    Junction,
    Signs,
    Test,
)
from derive.prover.algebra.ratios import Ratio


def sign_of(number: Fraction | int) -> Signs:
    top = number.numerator
    return POSITIVE if top > 0 else NEGATIVE if top < 0 else NIL


@cache
def multiplied(one: Signs, other: Signs) -> Signs:
    return frozenset(a * b for a in one for b in other)


@cache
def _added(one: Signs, other: Signs) -> Signs:
    opposed = -1 in multiplied(one, other)
    return ANY if opposed else frozenset(a or b for a in one for b in other)


def _raised(signs: Signs, power: int) -> Signs:
    return frozenset(sign if power % 2 else abs(sign) for sign in signs if sign or power > 0)


def plain_signs(field: Field, value: Ratio) -> Signs:
    """The signs that the value may have, as far as one can tell without the solver."""
    if value.constant is not None:
        return sign_of(value.constant)
    signs = _polynomial_signs(field, value.numerator)
    if not value.is_polynomial:
        signs = multiplied(signs, _polynomial_signs(field, value.denominator) - NIL)
    if len(signs) > 1:
        scale, factors = value.factors
        by_factors = sign_of(scale)
        for factor, power in factors:
            by_factors = multiplied(by_factors, _raised(_polynomial_signs(field, factor), power))
        signs &= by_factors
    return signs


def _polynomial_signs(field: Field, poly: Ratio) -> Signs:
    if poly.constant is not None:
        return sign_of(poly.constant)
    if poly not in field.signs:
        field.signs[poly] = _signs_by_terms(field, poly)
    return field.signs[poly]


def _signs_by_terms(field: Field, poly: Ratio) -> Signs:
    signs = _bounded_signs(field, poly)
    if len(signs) > 1:
        total = NIL
        for scale, powers in poly.monomials:
            term = sign_of(scale)
            for number, power in powers.items():
                own = field.atoms[number].signs & _bounded_signs(field, Ratio.atom(number))
                term = multiplied(term, _raised(own, power))
            if (total := _added(total, term)) == ANY:
                break
        signs &= total
    if len(signs) > 1 and not field.names(poly):
        signs &= constant_signs(field, poly)
    return signs


def _bounded_signs(field: Field, poly: Ratio) -> Signs:
    core, threshold = poly.level
    signs = ANY
    for known, known_signs in field.bounds.get(core, ()):
        signs &= _added(known_signs, sign_of(known - threshold if threshold else known))
    return signs if poly.leading > 0 else multiplied(signs, NEGATIVE)


def interval(field: Field, core: Ratio) -> tuple[Fraction | None, Fraction | None]:
    """The closed interval that the facts confine a monic polynomial to."""
    known = field.bounds.get(core, ())
    return (
        max((threshold for threshold, signs in known if signs <= NONNEGATIVE), default=None),
        min((threshold for threshold, signs in known if signs <= NONPOSITIVE), default=None),
    )


def _bound(field: Field, poly: Ratio, signs: Signs) -> None:
    if poly.constant is not None:
        return
    core, threshold = poly.level
    signs = multiplied(signs, sign_of(poly.leading))
    known = field.bounds.setdefault(core, [])
    known.append((threshold, signs))
    field.signs.clear()
    if step := field.grid(core):
        signs = _bounded_signs(field, core - threshold)
        if signs == POSITIVE:
            known.append(((floor(threshold / step) + 1) * step, NONNEGATIVE))
        elif signs == NEGATIVE:
            known.append(((ceil(threshold / step) - 1) * step, NONPOSITIVE))


def record(field: Field, test: Test) -> None:
    """Keep what a true test says about its numerator and about each of its factors."""
    if test in field.facts:
        return
    scale, factors = test.value.factors
    signs, open_factors = multiplied(test.signs, sign_of(scale)), []
    for factor, power in factors:
        if power < 0 or 0 not in test.signs:
            _bound(field, factor, NONZERO)
        own = _raised(_polynomial_signs(field, factor), power)
        if own in (POSITIVE, NEGATIVE):
            signs = multiplied(signs, own)
        else:
            open_factors.append((factor, power))
    match open_factors:
        case [(factor, power)]:
            allowed = (sign for sign in ANY if _raised(sign_of(sign), abs(power)) <= signs)
            _bound(field, factor, frozenset(allowed))
        case _ if test.value.is_polynomial:
            _bound(field, test.value, test.signs)
    field.facts[test] = None


def plainly(field: Field, formula: Formula) -> Formula | bool:
    """True or False where the signs can be read off, or else what remains to be settled."""
    if isinstance(formula, Test):
        signs = plain_signs(field, formula.value)
        return True if signs <= formula.signs else formula if signs & formula.signs else False
    decisive, remaining = formula.connective == "or", []
    for part in formula.parts:
        if (rest := plainly(field, part)) is decisive:
            return decisive
        if not isinstance(rest, bool):
            remaining.append(rest)
    if len(remaining) > 1:
        return Junction(formula.connective, tuple(remaining))
    return remaining[0] if remaining else not decisive
