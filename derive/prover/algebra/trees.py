"""Turn a normal form back into an expression."""

from fractions import Fraction

from derive.language.expression import ONE, App, Expr, Num, app, joined, operands
from derive.language.meaning import constant
from derive.prover.algebra.field import Field
from derive.prover.algebra.ratios import Monomial, Ratio
from derive.prover.tidy import number, over, plus, power, times


def tree(field: Field, value: Ratio) -> Expr:
    """Expanded: one polynomial over another."""
    if value.constant is not None:
        return number(value.constant)
    if value.lone is not None:
        return field.atoms[value.lone].tree
    # Higher degrees first, and among equals the atoms in the order in which they were met.
    terms = sorted(value.monomials, key=lambda term: (-sum(term[1].values()), sorted(term[1])))
    top = plus(*(times(number(scale), _monomial(field, powers)) for scale, powers in terms))
    return top if value.is_polynomial else over(top, tree(field, value.denominator))


def factored_tree(field: Field, value: Ratio) -> Expr:
    scale, factors = value.factors
    sides: list[Expr] = []
    for direction, whole in ((1, scale.numerator), (-1, scale.denominator)):
        own = [(poly, direction * count) for poly, count in factors if direction * count > 0]
        powers = {poly.lone: count for poly, count in own if poly.lone is not None}
        sums = [power(tree(field, p), number(count)) for p, count in own if p.lone is None]
        sides.append(times(number(whole), _monomial(field, dict(sorted(powers.items()))), *sums))
    return number(scale) if not factors else over(*sides)


def _monomial(field: Field, powers: Monomial) -> Expr:
    factors, exponent = [], Ratio.of(0)
    for position, count in powers.items():
        atom = field.atoms[position]
        if atom.kind == "exp":
            exponent += atom.args[0] * count
        elif atom.kind == "root":
            base, order = atom.tree.children
            factors.append(radical(base, count * (constant(order) or Fraction(1))))
        else:
            factors.append(power(atom.tree, number(count)))
    if exponent:
        factors.append(app("exp", tree(field, exponent)))
    return joined(
        "*", (part for factor in factors for part in operands("*", factor) if part != ONE)
    )


def radical(base: Expr, exponent: Fraction) -> Expr:
    return App("sqrt", (base,)) if exponent == Fraction(1, 2) else power(base, Num(exponent))
