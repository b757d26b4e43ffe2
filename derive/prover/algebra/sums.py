"""Normal forms of sums and products of symbolic length.

The body is read at a *generic* index: an unknown that stands for any member of the range. What
does not depend on it moves outside, and each term that is left becomes an atom.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from flint import fmpq_poly

from derive.language.expression import App, Expr, Var, app, joined, substitute, target_name
from derive.prover.algebra import exponentials, facts, reading
from derive.prover.algebra.field import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Atom,
    Field,
    Signs,
    Test,
)
from derive.prover.algebra.ratios import Ratio, product
from derive.prover.algebra.signs import plain_signs, record
from derive.prover.algebra.solver import has_sign
from derive.prover.algebra.trees import tree

MAX_UNROLLED = 400
MAX_INDICES = 6  # of a multiple sum whose orders are compared

Range = tuple[Ratio, Ratio]
Index = tuple[str, Range]


def read_iterated(field: Field, expr: App) -> Ratio | None:
    """The normal form of a finite `Sum` or `Product`, if its range is understood."""
    body, variable, low, high = expr.args
    limits = reading.read(field, low), reading.read(field, high)
    name, length = target_name(variable), _length(limits)
    if not all(map(field.is_integer, limits)):
        return None
    if length.constant is not None and length.constant <= MAX_UNROLLED:
        terms = (substitute(body, {name: low + k}) for k in range(int(length.constant)))
        return reading.read(field, joined("+" if expr.head == "Sum" else "*", terms))
    has_terms = reading.decide(field, app("<=", low, high))
    if has_terms is False:
        return Ratio.of(int(expr.head == "Product"))
    if not has_terms:
        return None
    index, term = _at_generic(field, body, name, limits)
    if expr.head == "Product":
        return _product(field, term, index)
    total = _sum(field, term, index, reorder=True)
    if 0 not in plain_signs(field, term.denominator):
        signs = _signs_of_sum(plain_signs(field, term))
        if signs != ANY and total.constant is None and not plain_signs(field, total) <= signs:
            record(field, Test(total, signs))
    return total


def _length(limits: Range) -> Ratio:
    return limits[1] - limits[0] + 1


def _signs_of_sum(signs: Signs) -> Signs:
    return ANY if signs >= NONZERO else signs


def _at_generic(field: Field, body: Expr, name: str, limits: Range) -> tuple[Index, Ratio]:
    """Read a body at the first generic index of its range that it does not mention already."""
    taken = body.names - {name}
    generic = next(g for g in _generics(field, limits) if g not in taken)
    return (generic, limits), reading.read(field, substitute(body, {name: Var(generic)}))


def _generics(field: Field, limits: Range) -> Iterator[str]:
    yield from [name for name, own in field.ranges.items() if own == limits]
    for _ in count():
        index = Var(f"#{len(field.ranges)}")
        field.ranges[index.name] = limits
        value = field.atom(index, lambda: Atom("unknown", index, integer=True))  # noqa: B023
        record(field, Test(value - limits[0], NONNEGATIVE))
        record(field, Test(limits[1] - value, NONNEGATIVE))
        facts.apply_laws_to_index(field, index)
        yield index.name


def _varies(field: Field, value: Ratio, name: str) -> bool:
    return name in field.names(value)


def _sum(field: Field, term: Ratio, index: Index, *, reorder: bool) -> Ratio:
    name = index[0]
    factors = term.denominator.factors[1]
    varying = [(poly, power) for poly, power in factors if _varies(field, poly, name)]
    below = product(poly**power for poly, power in varying)
    total, rest, outside = Ratio.of(0), term.numerator, term.denominator / below
    # Divide as far as possible, so that 1/(1 + e) and e/(1 + e) share an atom.
    for poly, power in varying:
        for _ in range(power):
            rest, remainder = rest.divided_by(poly)
            total += _sum_of_monomials(field, remainder, below, index, reorder)
            below /= poly
    return (total + _sum_of_monomials(field, rest, below, index, reorder)) / outside


def _sum_of_monomials(
    field: Field, poly: Ratio, below: Ratio, index: Index, reorder: bool
) -> Ratio:
    coefficients: dict[Ratio, Ratio] = {}
    for scale, powers in poly.monomials:
        own = {k: power for k, power in powers.items() if index[0] in field.atoms[k].tree.names}
        inside = Ratio.monomial(own)
        outside = Ratio.monomial(powers) / inside * scale
        coefficients[inside] = coefficients.get(inside, Ratio.of(0)) + outside
    return Ratio.sum(
        outside * _sum_of_term(field, inside / below, index, reorder)
        for inside, outside in coefficients.items()
    )


def _sum_of_term(field: Field, term: Ratio, index: Index, reorder: bool) -> Ratio:
    name, limits = index
    variable = reading.read(field, Var(name))
    if not _varies(field, term, name):
        return term * _length(limits)
    if term.is_polynomial and term.atoms == variable.atoms and term.degree <= 30:
        return _sum_of_powers(term.degree, limits) * term.leading
    if (picked := _picked_by_delta(field, term, index)) is not None:
        return picked
    if reorder:
        indices, body = _flattened(field, term, index)
        if 1 < len(indices) <= MAX_INDICES:
            return _in_best_order(field, indices, body)
    # Dropping factors may have freed an earlier generic index.
    renamed, again = _at_generic(field, tree(field, term), name, limits)
    if renamed != index:
        return _sum(field, again, renamed, reorder=False)
    written = app("Sum", tree(field, term), Var(name), *(tree(field, end) for end in limits))
    signs = _signs_of_sum(plain_signs(field, term))
    return field.atom(("sum", term, name), lambda: Atom("sum", written, limits, signs or ANY))


def _sum_of_powers(power: int, limits: Range) -> Ratio:
    """Faulhaber's formula."""
    coefficients = [Fraction(str(c)) for c in fmpq_poly.bernoulli_poly(power + 1).coeffs()]
    low, high = limits
    rises = (((high + 1) ** k - low**k) * c for k, c in enumerate(coefficients))
    return Ratio.sum(rises) / (power + 1)


def _picked_by_delta(field: Field, term: Ratio, index: Index) -> Ratio | None:
    """The one term that a Kronecker delta leaves."""
    name, (low, high) = index
    variable = reading.read(field, Var(name))
    for number in sorted(term.numerator.atoms):
        if (atom := field.atoms[number]).kind != "delta":
            continue
        for place in (variable - atom.args[0], variable + atom.args[0]):
            if _varies(field, place, name) or not field.is_integer(place):
                continue
            at = tree(field, place)
            inside = app("and", app("<=", tree(field, low), at), app("<=", at, tree(field, high)))
            if (is_inside := reading.decide(field, inside)) is not None:
                picked = substitute(tree(field, term), {name: at})
                return reading.read(field, picked) if is_inside else Ratio.of(0)
    return None


def _flattened(field: Field, term: Ratio, index: Index) -> tuple[list[Index], Expr]:
    """Write a sum over a product of sums as one sum with several indices."""
    indices, factors, waiting = [index], [], [term]
    while waiting and len(indices) <= MAX_INDICES:
        part = waiting.pop()
        if part.length != 1:
            factors.append(tree(field, part))
            continue
        ((scale, powers),) = part.monomials
        factors.append(tree(field, Ratio.of(scale) / part.denominator))
        for number, power in powers.items():
            atom = field.atoms[number]
            if atom.kind != "sum" or any(field.is_generic(field.names(end)) for end in atom.args):
                factors.append(atom.tree**power)
                continue
            body, variable, *_ = atom.tree.children
            limits = atom.args[0], atom.args[1]
            for _ in range(min(power, MAX_INDICES)):
                taken = field.names(term) | {name for name, _ in indices}
                generic = next(g for g in _generics(field, limits) if g not in taken)
                indices.append((generic, limits))
                waiting.append(reading.read(field, substitute(body, {str(variable): Var(generic)})))
    return indices, joined("*", factors)


def _in_best_order(field: Field, indices: list[Index], body: Expr) -> Ratio:
    """Try each index as the outermost. All are equal, so the least is a canonical choice."""
    results = []
    for outer in indices:
        inner = body
        for name, limits in (index for index in indices if index != outer):
            inner = app("Sum", inner, Var(name), *(tree(field, end) for end in limits))
        index, term = _at_generic(field, inner, *outer)
        results.append(field.reduce(_sum(field, term, index, reorder=False)))
    return min(results, key=lambda result: (tree(field, result).size, str(tree(field, result))))


def _product(field: Field, term: Ratio, index: Index) -> Ratio:
    name, limits = index
    scale, factors = term.factors
    fixed, exponent, result = Ratio.of(scale), Ratio.of(0), Ratio.of(1)
    for poly, power in factors:
        if not _varies(field, poly, name):
            fixed *= poly**power
            continue
        sign = next((s for s in (1, -1) if has_sign(field, poly * s, POSITIVE)), None)
        if sign is None:
            result *= _product_atom(field, poly, index) ** power
        else:
            fixed *= Fraction(sign) ** power
            exponent += exponentials.logarithm(field, poly * sign) * power
    if exponent:
        result *= exponentials.exponential(field, _sum(field, exponent, index, reorder=True))
    return result if fixed == 1 else result * reading.power(field, fixed, _length(limits))


def _product_atom(field: Field, poly: Ratio, index: Index) -> Ratio:
    (name, limits), poly = _at_generic(field, tree(field, poly), *index)
    written = app("Product", tree(field, poly), Var(name), *(tree(field, end) for end in limits))
    own = plain_signs(field, poly)
    signs = (POSITIVE if own <= NONNEGATIVE else NONZERO) | (own & NIL)
    return field.atom(("product", poly, name), lambda: Atom("product", written, limits, signs))
