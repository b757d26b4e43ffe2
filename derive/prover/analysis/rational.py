"""Partial fractions, with coefficients that may hold parameters."""

from flint import fmpq, fmpq_poly

from derive.language.expression import ONE, ZERO, Expr, Num, head_of, joined, lift
from derive.prover.algebra.ratios import Stuck, as_fraction
from derive.prover.analysis.cases import Case, whole
from derive.prover.analysis.terms import Algebra, Term, Terms, without

Polynomial = list[Expr]  # coefficients, from the constant up


def partial_fractions(terms: Terms, algebra: Algebra) -> Terms:
    """Leave each term one polynomial below the line, and less than its degree above."""
    done: list[Terms] = []
    while terms:
        parts = []
        for term in terms.items():
            if (simpler := _simpler(term, algebra)) is None:
                done.append(dict([term]))
            else:
                parts.append(simpler)
        terms = algebra.add(*parts)
    return algebra.add(*done)


def with_irreducible_bases(term: Term, algebra: Algebra) -> Term:
    """Factor the polynomials that have whole exponents, over the rationals."""
    for base, exponent in term[0]:
        polynomial = algebra.polynomial(base) if head_of(base) == "+" else None
        values = [c.value for c in polynomial or () if isinstance(c, Num)]
        if (count := whole(exponent)) is None or not 2 < len(values) == len(polynomial or ()):
            continue
        content, factors = fmpq_poly([fmpq(v.numerator, v.denominator) for v in values]).factor()
        if sum(times for _, times in factors) > 1:
            parts = [(without(term[0], base), term[1]), ((), Num(as_fraction(content) ** count))]
            for factor, times in factors:
                written = _written([Num(as_fraction(c)) for c in factor.coeffs()], algebra)
                single = algebra.factored(algebra.expand(written))
                parts.append(algebra.raised(single, lift(count * times)))
            term = algebra.merge(*parts)
    return term


def _simpler(term: Term, algebra: Algebra) -> Terms | None:
    if (factored := with_irreducible_bases(term, algebra)) != term:
        return algebra.spread(factored)
    x, exponents = algebra.variable, dict(term[0])
    bases = {
        base: polynomial
        for base in exponents
        if (base == x or head_of(base) == "+") and (polynomial := algebra.polynomial(base))
    }

    def times(base: Expr, shift: int, polynomial: Polynomial) -> Terms:
        shifted = algebra.merge(term, (((base, lift(shift)),), ONE))
        return algebra.multiply(dict([shifted]), algebra.expand(_written(polynomial, algebra)))

    below = [base for base in bases if (whole(exponents[base]) or 0) < 0]
    if len(below) > 1:
        one, other = below[:2]
        first, second = _bezout(bases[one], bases[other], algebra.case)
        return algebra.add(times(one, 1, first), times(other, 1, second))
    sums = [base for base in bases if base != x]
    if len(sums) == 1 and (algebra.degree(term[0]) or 0) >= (degree := len(bases[sums[0]]) - 1):
        # The leading power is the base less its lower terms.
        *lower, lead = bases[sums[0]]
        inverse = algebra.case.divide(1, lead)
        quotient = algebra.merge(term, (((x, lift(-degree)), (sums[0], ONE)), inverse))
        remainder = algebra.scale(times(x, -degree, lower), inverse)
        return algebra.subtract(algebra.spread(quotient), remainder)
    return None


def _bezout(one: Polynomial, other: Polynomial, case: Case) -> tuple[Polynomial, Polynomial]:
    """The s and t of `s*one + t*other = 1`, by Euclid's algorithm."""
    Row = tuple[Polynomial, Polynomial, Polynomial]
    upper: Row = (one, [ONE], [])
    lower: Row = (other, [], [ONE])
    while True:
        while lower[0] and case.is_zero(lower[0][-1]):
            lower = (lower[0][:-1], *lower[1:])
        if not lower[0]:
            raise Stuck  # a common root
        if len(lower[0]) == 1:
            s, t = ([case.divide(c, lower[0][0]) for c in part] for part in lower[1:])
            return s, t
        while (shift := len(upper[0]) - len(lower[0])) >= 0:
            factor = case.divide(upper[0][-1], lower[0][-1])
            r, s, t = (_less(a, b, factor, shift, case) for a, b in zip(upper, lower, strict=True))
            upper = (r[:-1], s, t)
        upper, lower = lower, upper


def _less(one: Polynomial, other: Polynomial, factor: Expr, shift: int, case: Case) -> Polynomial:
    """`one - factor * x**shift * other`."""
    result = one + [ZERO] * (len(other) + shift - len(one))
    for position, coefficient in enumerate(other, shift):
        result[position] = case.tidy(result[position] - factor * coefficient)
    return result


def _written(polynomial: Polynomial, algebra: Algebra) -> Expr:
    return joined("+", (c * algebra.variable**k for k, c in enumerate(polynomial)))
