"""Write a sum as a tree, in the order in which it is to be computed."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import trunc

from derive.codegen.forms.algebra import Algebra
from derive.codegen.forms.ranges import in_range, is_plain
from derive.codegen.forms.sums import (
    Atom,
    NoForm,
    Product,
    Rational,
    Sum,
    exponent_of,
    magnitude,
    single,
    total,
)
from derive.language.expression import ONE, ZERO, Call, Expr, Num, app, joined, substitute
from derive.prover.tidy import minus, number, power, unsigned

MAX_NODES, MAX_TERMS = 3000, 60


class TreeWriter:
    """With a `limit`, keeps each factor within that range, and multiplies by `scaled`."""

    def __init__(self, algebra: Algebra, limit: float | None = None, zero: Sum | None = None):
        """`zero` is an offset less what it stands for, by which a needless shift is undone."""
        self.algebra, self.limit, self.zero = algebra, limit, zero
        self._atoms: dict[Atom, Expr] = {}

    def write(self, terms: Sum) -> Expr:
        terms = self.algebra.settle(terms)
        return self._sum(in_range(terms, self.algebra, self.limit) if self.limit else terms)

    def _sum(self, terms: Sum) -> Expr:
        for product, coefficient in self.zero or ():
            if (share := dict(terms.terms).get(product)) and self.zero:
                terms = min(
                    terms, terms - self.zero * single((), Fraction(share) / coefficient), key=len
                )
        if len(terms) > MAX_TERMS:
            raise NoForm("too large")
        if len(terms) < 2:
            return self._product(*terms.terms[0]) if terms else ZERO
        if (
            not terms.is_constant
            and len(fixed := Sum(t for t in terms if Sum([t]).is_constant)) > 1
        ):
            return _plus([self._sum(terms - fixed), self._sum(fixed)])
        if not self.limit and (shared := _most_shared(terms)):
            having = Sum(term for term in terms if _has(term[0], *shared))
            powers = (dict(product)[shared[0]] for product, _ in having)
            factor = single([(shared[0], min(powers, key=magnitude))])
            inner = self._product(*factor.terms[0], self._sum(having * factor**-1))
            return _plus([inner, self._sum(rest)]) if (rest := terms - having) else inner
        if len(terms) > 2 and _is_balanced(terms):  # a + b - 2*c is exact as (a - c) + (b - c)
            base, _ = max(sorted(terms), key=lambda term: magnitude(term[1]))
            gaps = ((Sum([(product, 1), (base, -1)]), c) for product, c in terms if product != base)
            return _plus([self._product((), c, self._sum(gap)) for gap, c in gaps])
        # Variables that may cancel exactly go first, so that they swallow no small term.
        ranked = self.algebra.sizes.ranked(terms) if self.algebra.sizes.cancels(terms) else None
        order = ranked or sorted(terms, key=lambda term: Sum([term]).key.lstrip("-"))
        return _plus([self._product(*term) for term in order])

    def _product(self, product: Product, coefficient: Rational, *more: Expr) -> Expr:
        exponent = exponent_of(product)
        others = [(a, p) for a, p in product if a.kind != "exp"]
        fixed = [power(self._atom(a), Num(Fraction(p))) for a, p in others if a.is_constant]
        if exponent and exponent.is_constant:
            fixed, exponent = [*fixed, app("exp", self._sum(exponent))], total([])
        scale = joined("*", [number(magnitude(coefficient))] * (abs(coefficient) != 1) + fixed)
        labels = [self._atom(a) for a, _ in others if a.kind == "label"]
        factors = [(self._atom(a), p) for a, p in others if not a.is_constant and a.kind != "label"]
        growth = [app("exp", self.write(exponent))] if exponent else []
        count = len(factors) + len(growth) + (scale != ONE)
        is_simple = is_plain(product) or (count < 2 and all(p > -2 for _, p in factors))
        if self.limit and not is_simple:
            factors = [(scale, 1)] * (scale != ONE) + factors
            scale, top, bottom = ONE, [_scaled(growth, factors)], []
        else:
            top = [_power(x, p) for x, p in factors if p > 0] + growth
            bottom = [_power(x, -p) for x, p in factors if p < 0]
        top = [*labels, *top, *more]
        tree = _times([scale] * (scale != ONE or not top) + ([_times(top)] if top else []))
        tree = tree / _times(bottom) if bottom else tree
        return -tree if coefficient < 0 else tree

    def _atom(self, atom: Atom) -> Expr:
        if atom not in self._atoms:
            if atom.tree is None:
                self._atoms[atom] = self._sum(atom.args[0])
            else:
                args = dict(zip("xh", map(self.write, atom.args), strict=False))
                self._atoms[atom] = substitute(atom.tree, args)
            if self._atoms[atom].size > MAX_NODES:
                raise NoForm("too large")
        return self._atoms[atom]


def _is_balanced(terms: Sum) -> bool:
    are_variables = all(len(product) == 1 and product[0][0].kind == "leaf" for product, _ in terms)
    return are_variables and not sum(c for _, c in terms)


def _power(base: Expr, exponent: Rational) -> Expr:
    return power(base, Num(Fraction(exponent)))


def _times(factors: list[Expr]) -> Expr:
    return reduce(lambda a, b: app("*", a, b), factors)


def _plus(terms: list[Expr]) -> Expr:
    """Two at a time, with `a - b` in the place of `-b + a`."""
    signed = [unsigned(term) for term in terms]
    if signed[0][0] and not signed[1][0]:
        signed[:2] = signed[1], signed[0]
    first = terms[0] if signed[0][0] else signed[0][1]
    return reduce(lambda a, b: app("+", a, minus(b[1]) if b[0] else b[1]), signed[1:], first)


def _scaled(growth: Sequence[Expr], factors: list[tuple[Expr, Rational]]) -> Expr:
    whole = [(base, trunc(p)) for base, p in factors if trunc(p)]
    roots = [(_power(base, magnitude(p) % 1), 1 if p > 0 else -1) for base, p in factors if p % 1]
    bases, powers = zip(*whole, *roots, strict=True)
    exponent = growth[0].children[0] if growth else ZERO
    return Call("scaled", (exponent, app("list", *bases), app("list", *powers)))


def _has(product: Product, atom: Atom, is_above: bool) -> bool:
    return any(a == atom and (p > 0) == is_above for a, p in product)


def _most_shared(terms: Sum) -> tuple[Atom, bool] | None:
    """The factor that most terms have on the same side of the fraction bar, if two do."""
    factors = ((a, p > 0) for t, _ in terms for a, p in t if a.kind != "exp" and not a.is_constant)
    counts = Counter(factors)
    best = max(sorted(counts), key=counts.__getitem__, default=None)
    return best if best and counts[best] > 1 else None
