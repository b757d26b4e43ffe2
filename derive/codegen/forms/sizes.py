"""How large the parts of a sum are at one point. This only guides a choice, so it is rough."""

from collections.abc import Mapping
from math import prod

import numpy as np
from flint import arb, ctx
from scipy.special import erfcx

from derive.balls import evaluate, exact
from derive.codegen.forms import series
from derive.codegen.forms.sums import Atom, NoForm, Product, Rational, Sum, Term
from derive.codegen.lowering import lower
from derive.codegen.operations import Values
from derive.language.expression import Call

PRECISION = 1100  # enough to tell x + 1 from x
_HUGE = arb(2) ** 4000  # an exponent beyond this is taken as equal to it


class Sizes:
    """Values with no limit on the exponent. Use it under `ctx.workprec(PRECISION)`."""

    def __init__(self, point: Mapping[str, arb]) -> None:
        self._point = point
        self._atoms: dict[Atom, arb] = {}
        self._powers: dict[tuple[Atom, Rational], arb] = {}
        self._products: dict[Product, arb] = {}

    def value(self, terms: Sum) -> arb:
        return sum(map(self.term, terms), arb(0)).mid()

    def mass(self, terms: Sum) -> arb:
        """The sum of the terms' magnitudes, to which the rounding error is proportional."""
        return sum((abs(self.term(term)) for term in terms), arb(0)).mid()

    def cancels(self, terms: Sum, factor: float = 2) -> bool:
        return len(terms) > 1 and bool(self.mass(terms) > factor * abs(self.value(terms)))

    def ranked(self, terms: Sum) -> list[Term]:
        """The largest first."""
        return sorted(terms, key=lambda term: -abs(self.term(term)))

    def term(self, term: Term) -> arb:
        product, coefficient = term
        if product not in self._products:
            self._products[product] = prod(map(self._power, product), start=arb(1))
        return (self._products[product] * coefficient.numerator / coefficient.denominator).mid()

    def _power(self, factor: tuple[Atom, Rational]) -> arb:
        if factor not in self._powers:
            atom, power = factor
            if atom.kind == "exp":
                x = (self.value(atom.args[0]).max(-_HUGE).min(_HUGE) * exact(power)).mid()
                with ctx.workprec(4200 if abs(x) > 2**900 else PRECISION):
                    self._powers[factor] = _finite(x.exp())
            else:
                self._powers[factor] = _finite(self.atom(atom) ** exact(power))
        return self._powers[factor]

    def atom(self, atom: Atom) -> arb:
        if atom not in self._atoms:
            self._atoms[atom] = _finite(self._evaluate(atom, [self.value(x) for x in atom.args]))
        return self._atoms[atom]

    def _evaluate(self, atom: Atom, args: list[arb]) -> arb:
        if atom.kind == "exp":
            return self._power((atom, 1))
        if atom.tree is None:
            return args[0]
        if not isinstance(atom.tree, Call):
            named = dict(zip("xh", args, strict=False))
            return _library_value(atom, named or self._point)
        if atom.tree.name == "erfcx":
            return arb(erfcx(float(args[0]))) if args[0] < 1e100 else 0.5641895835477563 / args[0]
        floats = {name: np.array([float(x)]) for name, x in zip("xh", args, strict=False)}
        return arb(float(Values(floats).column(lower(series.computed(atom.tree, 53)))[0]))


def _library_value(atom: Atom, point: Mapping[str, arb]) -> arb:
    assert atom.tree is not None
    if atom.tree.heads & {"log1p", "expm1"} and abs(point["x"]) < 1e-20:
        return point["x"]
    if atom.tree.heads & {"sin", "cos"} and abs(point["x"]) > 1e30:
        return arb(0.5)  # any value is as good as another
    if atom.tree.heads & {"erf", "erfc"} and abs(point["x"]) > 1e6:
        point = {"x": point["x"].sgn() * 10**6}
    return arb(evaluate(atom.tree, dict(point)))


def _finite(value: arb) -> arb:
    if not value.is_finite():
        raise NoForm("undefined at the point")
    return value.mid()
