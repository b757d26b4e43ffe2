"""Antiderivatives, by guessing a piece and subtracting its derivative.

A rule only proposes a shape. Whatever it proposes, `f = F' + rest` holds by construction.
"""

from collections.abc import Iterator

from derive.language.expression import ONE, ZERO, App, Call, Expr, Num, app, head_of, lift
from derive.language.meaning import formula
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.cases import whole
from derive.prover.analysis.rational import partial_fractions
from derive.prover.analysis.terms import Algebra, Powers, Term, Terms, tree, without

MAX_PIECES = 80
WAVES = {"sin", "cos"}
_SIMPLER_DERIVATIVE = {"log", "atan", "asin", "asinh", "acosh", "erf"}
_PRODUCT_TO_SUM = {
    ("sin", "sin"): "(cos(a - b) - cos(a + b))/2",
    ("cos", "cos"): "(cos(a - b) + cos(a + b))/2",
    ("cos", "sin"): "(sin(a + b) - sin(a - b))/2",
}


def antiderivative(terms: Terms, algebra: Algebra) -> tuple[Terms, Terms]:
    """F and the rest. The caller shows that F is smooth."""
    found: Terms = {}
    rest = _reduced(terms, algebra)
    hopeless: set[Powers] = set()
    for _ in range(MAX_PIECES):
        waiting = [powers for powers in rest if powers not in hopeless]
        if not waiting:
            return found, rest
        target = max(waiting, key=lambda powers: algebra.degree(powers) or 0)
        for shape in _shapes(target, algebra):
            slope = _reduced(algebra.derivative(shape), algebra)
            if target in slope and not algebra.case.is_zero(slope[target]):
                factor = algebra.case.divide(rest[target], slope[target])
                found = algebra.add(found, algebra.scale(shape, factor))
                rest = algebra.subtract(rest, algebra.scale(slope, factor))
                break
        else:
            hopeless.add(target)
    raise Stuck


def _reduced(terms: Terms, algebra: Algebra) -> Terms:
    single_waves = algebra.add(*(_one_wave(term, algebra) for term in terms.items()))
    return partial_fractions(single_waves, algebra)


def _one_wave(term: Term, algebra: Algebra) -> Terms:
    """Turn products of sines and cosines into sums."""
    counts = {base: whole(power) or -1 for base, power in term[0] if head_of(base) in WAVES}
    waves = [base for base, count in counts.items() for _ in range(min(count, 2))]
    if len(waves) < 2 or min(counts.values()) < 0:
        return dict([term])
    one, other = sorted(waves[:2], key=head_of)
    identity = _PRODUCT_TO_SUM[head_of(one), head_of(other)]
    summed = algebra.expand(formula(identity, a=one.children[0], b=other.children[0]))
    others = algebra.merge(term, (((one, lift(-1)), (other, lift(-1))), ONE))
    parts = algebra.multiply(dict([others]), summed).items()
    return algebra.add(*(_one_wave(part, algebra) for part in parts))


def _shapes(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    if not powers:
        yield algebra.expand(algebra.variable)
    for rule in (_chain_rule, _exponential, _quadratic, _arbitrary, _by_parts):
        yield from rule(powers, algebra)


def _chain_rule(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    """A power of some base, times the derivative of that base."""
    for base, exponent in powers:
        if len(slope := algebra.slope(base)) != 1:
            continue
        inverse = algebra.raised((next(iter(slope)), ONE), lift(-1))
        quotient = algebra.merge((powers, ONE), inverse)[0]
        if not without(quotient, base):
            power = algebra.case.tidy(dict(quotient).get(base, ZERO) + 1)
            if not algebra.case.is_zero(power):
                yield algebra.spread((((base, power),), ONE))
            elif head_of(base) == "exp" or exponent != ZERO:
                yield from _logarithm(base, algebra)


def _logarithm(base: Expr, algebra: Algebra) -> Iterator[Terms]:
    if sign := algebra.known_sign(base):
        yield algebra.expand(app("log", sign * base))


def _exponential(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    """A power of x, times the exponential of a line or a parabola, waves and error functions."""
    x, case, exponents = algebra.variable, algebra.case, dict(powers)
    linear, square = app("exp", x), app("exp", x**2)
    others = without(powers, x, linear, square)
    degree = algebra.degree(powers)
    tame = all(head_of(b) in {*WAVES, "erf"} and (whole(e) or 0) > 0 for b, e in others)
    if degree is None or degree == -1 or not tame:
        return
    if degree < 0:
        yield dict([algebra.merge((powers, ONE), (((x, ONE),), ONE))])
        return
    waves = [base for base, _ in others if head_of(base) in WAVES]
    a, b = exponents.get(square, ZERO), exponents.get(linear, ZERO)
    if a != ZERO and degree:
        yield dict([algebra.merge((powers, ONE), (((x, lift(-1)),), ONE))])
    elif a != ZERO and not others and case.sign(a) < 0:
        yield algebra.expand(formula("erf(sqrt(-a)*(x + b/(2*a)))", a=a, b=b, x=x))
    elif a == ZERO and b != ZERO and not waves:
        yield {powers: ONE}
    elif a == ZERO and len(others) == len(waves) == 1:
        line = algebra.line(waves[0].children[0])
        if line and (b != ZERO or not case.is_zero(line[1])):
            wave = algebra.subtract(algebra.expand(b * waves[0]), algebra.slope(waves[0]))
            yield algebra.multiply({without(powers, waves[0]): ONE}, wave)


def _quadratic(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    """A power of a parabola, perhaps times x."""
    x, case = algebra.variable, algebra.case
    match without(powers, x):
        case [(base, power)] if head_of(base) == "+":
            coefficients = algebra.polynomial(base) or ()
        case _:
            return
    if len(coefficients) != 3:
        return
    c, b, a = coefficients
    higher = algebra.spread((((base, case.tidy(power + 1)),), ONE))
    slope, gap = algebra.slope(base), case.tidy(4 * a * c - b**2)
    if algebra.degree(powers) == 1:
        yield from _logarithm(base, algebra) if power == lift(-1) else [higher]
    if len(powers) > 1 or not isinstance(power, Num) or power.value.denominator > 2:
        return
    if power.value < -1 or power.value > 0:
        yield algebra.multiply(slope, higher if power.value < 0 else {powers: ONE})
    elif sign := case.sign(gap):
        w = tree(slope) / app("sqrt", sign * gap)
        if power.value == -1 and sign > 0:
            yield algebra.expand(app("atan", w))
        elif power.value == -1:
            if side := algebra.known_sign(base * a):
                yield algebra.expand(app("log", side * (w - 1) / (w + 1)))
        elif sign > 0 or case.sign(a) < 0:
            yield algebra.expand(app("asinh" if sign > 0 else "asin", w))
        elif side := algebra.known_sign(tree(slope)):
            yield algebra.expand(app("acosh", side * w))


def _arbitrary(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    """A power of x times a derivative of an arbitrary function, or of loggamma."""
    if (algebra.degree(powers) or 0) < 0:
        return
    match without(powers, algebra.variable):
        case [(Call(name, (inner,), primes) as base, Num(1))] if primes:
            primitive: Expr = Call(name, (inner,), primes - 1)
        case [(App("polygamma", (Num(order), inner)) as base, Num(1))]:
            primitive = app("polygamma", order - 1, inner) if order else app("loggamma", inner)
        case _:
            return
    if algebra.line(inner) and (head_of(primitive) != "loggamma" or algebra.known_sign(inner) > 0):
        yield algebra.multiply({without(powers, base): ONE}, algebra.expand(primitive))


def _by_parts(powers: Powers, algebra: Algebra) -> Iterator[Terms]:
    """Integrate the cofactor of a logarithm or its like, unless that brings in another."""

    def awkward(factors: Powers) -> Powers:
        return tuple(power for power in factors if head_of(power[0]) in _SIMPLER_DERIVATIVE)

    kept = awkward(powers)
    if kept and all((whole(exponent) or 0) > 0 for _, exponent in kept):
        found, rest = antiderivative({without(powers, *dict(kept)): ONE}, algebra)
        if not rest and not any(map(awkward, found)):
            yield algebra.multiply(found, {kept: ONE})
