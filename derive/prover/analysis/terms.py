"""An integrand or a summand as a sum of terms, each a constant times powers of bases.

A base is the variable, `exp` of one monomial, a sum with no common factor and a leading
coefficient of 1 or -1, or a call. So `exp(-(x - m)**2)` is a power of `exp(x**2)` times a power of
`exp(x)`. The expression must be defined on the whole range; so is each base, and every base under
a power that is not whole is positive there.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce

from derive.language.expression import (
    ONE,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    head_of,
    joined,
    lift,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import definition_of
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.cases import Case, whole
from derive.prover.derivatives import differentiate

MAX_TERMS = 300
MAX_DEGREE = 40

Powers = tuple[tuple[Expr, Expr], ...]  # bases and exponents, in a fixed order
Term = tuple[Powers, Expr]
Terms = dict[Powers, Expr]

_KEPT = {"binomial", "asinh", "acosh"}  # easier to work with than their definitions
_text = lru_cache(maxsize=4096)(str)


def tree(terms: Terms) -> Expr:
    def product(powers: Powers, coefficient: Expr) -> Expr:
        factors = [base if exponent == ONE else base**exponent for base, exponent in powers]
        return joined("*", [coefficient] * (coefficient != ONE) + factors)

    return joined("+", (product(*term) for term in terms.items()))


def without(powers: Powers, *bases: Expr) -> Powers:
    return tuple(power for power in powers if power[0] not in bases)


class Algebra:
    """Arithmetic on terms in `variable`, whose range is given by `conditions`."""

    def __init__(self, case: Case, variable: Var, conditions: Iterable[Expr]) -> None:
        self.case, self.variable = case, variable
        self.inside = case.binding(variable, *conditions)
        self._expanded: dict[Expr, Terms] = {}

    def varies(self, expr: Expr) -> bool:
        return self.variable.name in expr.names

    def known_sign(self, expr: Expr) -> int:
        """1 or -1 if that is the sign on the whole range; 0 if unknown."""
        return (self.inside if self.varies(expr) else self.case).known_sign(expr)

    # Sums of terms

    def constant(self, value: Expr | int) -> Terms:
        value = self.case.tidy(value)
        return {(): value} if value != ZERO else {}

    def add(self, *parts: Terms) -> Terms:
        groups: dict[Powers, list[Expr]] = {}
        for part in parts:
            for powers, coefficient in part.items():
                groups.setdefault(powers, []).append(coefficient)
        if len(groups) > MAX_TERMS:
            raise Stuck
        totals = ((powers, self.case.add(*values)) for powers, values in groups.items())
        return {powers: total for powers, total in totals if total != ZERO}

    def scale(self, terms: Terms, factor: Expr | int) -> Terms:
        return self.multiply(terms, self.constant(factor))

    def subtract(self, terms: Terms, other: Terms) -> Terms:
        return self.add(terms, self.scale(other, -1))

    def multiply(self, one: Terms, other: Terms) -> Terms:
        self.case.step()
        pairs = ((a, b) for a in one.items() for b in other.items())
        return self.add(*(self.spread(self.merge(*pair)) for pair in pairs))

    def merge(self, *factors: Term) -> Term:
        exponents: dict[Expr, list[Expr]] = {}
        for powers, _ in factors:
            for base, exponent in powers:
                exponents.setdefault(base, []).append(exponent)
        totals = ((base, self.case.add(*exponents[base])) for base in sorted(exponents, key=_text))
        coefficient = self.case.multiply(*(coefficient for _, coefficient in factors))
        return tuple((base, total) for base, total in totals if total != ZERO), coefficient

    def spread(self, term: Term) -> Terms:
        """Multiply out the sums that have a positive whole exponent."""
        powers, coefficient = term
        for base, exponent in powers:
            if head_of(base) == "+" and 0 < (count := whole(exponent) or 0) <= MAX_DEGREE:
                rest = self.spread((without(powers, base), coefficient))
                return reduce(self.multiply, [self.expand(base)] * count, rest)
        return {powers: coefficient} if coefficient != ZERO else {}

    def derivative(self, terms: Terms) -> Terms:
        parts = []
        for powers, coefficient in terms.items():
            for base, exponent in powers:
                outer = self.merge((powers, coefficient), (((base, lift(-1)),), exponent))
                parts.append(self.multiply(dict([outer]), self.slope(base)))
        return self.add(*parts)

    def slope(self, base: Expr) -> Terms:
        return self.expand(differentiate(base, self.variable))

    def polynomial(self, expr: Expr) -> list[Expr] | None:
        """The coefficients, from the constant up, if the expression is a polynomial."""
        coefficients = {}
        for powers, coefficient in self.expand(expr).items():
            degree = self.degree(powers)
            if without(powers, self.variable) or degree is None or not 0 <= degree <= MAX_DEGREE:
                return None
            coefficients[degree] = coefficient
        return [coefficients.get(k, ZERO) for k in range(max(coefficients, default=0) + 1)]

    def line(self, expr: Expr) -> tuple[Expr, Expr] | None:
        """The intercept and the slope, if the expression has degree one."""
        match self.polynomial(expr):
            case [intercept, slope]:
                return intercept, slope
        return None

    def degree(self, powers: Powers) -> int | None:
        """The exponent of the variable, if it is a whole number."""
        return whole(dict(powers).get(self.variable, ZERO))

    # From trees to terms

    def expand(self, expr: Expr) -> Terms:
        if expr not in self._expanded:
            self._expanded[expr] = self._expand(expr)
        return self._expanded[expr]

    def _expand(self, expr: Expr) -> Terms:
        if not self.varies(expr):
            return self.constant(expr)
        match expr:
            case App("+", parts):
                return self.add(*map(self.expand, parts))
            case App("*" | "/" | "neg"):
                return self._product(expr)
            case App("**", (base, exponent)) if self.varies(exponent):
                if self.known_sign(base) > 0:
                    return self._exp(self.expand(exponent * app("log", base)))
                return _alone(base ** self._plain(exponent))
            case App("**", (base, exponent)):
                if whole(exponent := self.case.tidy(exponent)) is not None:
                    return self._product(expr)
                return self._root(base, exponent)
            case App("exp", (inner,)):
                return self._exp(self.expand(inner))
            case App("log", (inner,)):
                return self._log(inner)
            case App(head) if head in FUNCTIONS and head not in _KEPT and definition_of(expr):
                return self.expand(definition_of(expr) or expr)
            case App() | Call() if isinstance(expr, Call) or expr.head in FUNCTIONS:
                call = with_children(expr, map(self._plain, expr.args))
                return _alone(call) if self.varies(call) else self.constant(call)
        return _alone(expr)

    def _plain(self, expr: Expr) -> Expr:
        return tree(dict(sorted(self.expand(expr).items(), key=lambda t: self._rank(t[0]))))

    def _factors(self, expr: Expr, count: int) -> Iterator[tuple[Terms, int]]:
        match expr if self.varies(expr) else None:
            case App("*", parts):
                for part in parts:
                    yield from self._factors(part, count)
            case App("/", (top, bottom)):
                yield from self._factors(top, count)
                yield from self._factors(bottom, -count)
            case App("neg", (inner,)):
                yield self.constant(-1), count
                yield from self._factors(inner, count)
            case App("**", (base, power)) if (
                not self.varies(power) and (times := whole(self.case.tidy(power))) is not None
            ):
                yield from self._factors(base, count * times) if times else ()
            case _:
                yield self.expand(expr), count

    def _product(self, expr: Expr) -> Terms:
        """Multiply out, but let `(1 - x)*(1 - x)**a` become one power."""
        singles, sums = [], []
        for terms, count in self._factors(expr, 1):
            if len(terms) == 1 or not 0 < count <= MAX_DEGREE:
                singles.append(self.raised(self.factored(terms), lift(count)))
            else:
                sums.append((terms, count))
        term, loose = self.merge(*singles), []
        bases = {base for base, _ in term[0] if head_of(base) == "+"}
        for terms, count in sums:
            if bases and terms and bases & dict((single := self.factored(terms))[0]).keys():
                term = self.merge(term, self.raised(single, lift(count)))
            else:
                loose += [terms] * count
        return reduce(self.multiply, loose, self.spread(term))

    def raised(self, term: Term, exponent: Expr) -> Term:
        if exponent == ONE:
            return term
        powers = tuple((base, self.case.multiply(old, exponent)) for base, old in term[0])
        return self.merge((powers, self.case.tidy(term[1] ** exponent)))

    def as_one_term(self, expr: Expr) -> Term:
        parts = (self.raised(self.factored(t), lift(n)) for t, n in self._factors(expr, 1))
        return self.merge(*parts)

    def _has_positive_bases(self, term: Term) -> bool:
        return all(self.known_sign(base) > 0 for base, _ in term[0])

    def _root(self, base: Expr, exponent: Expr) -> Terms:
        if not self.varies(plain := self._plain(base)):
            return self.constant(plain**exponent)
        term = self.as_one_term(base)
        if self._has_positive_bases(term) and (
            self.case.is_whole(exponent) or self.case.sign(term[1]) > 0
        ):
            return self.spread(self.raised(term, exponent))
        return _alone(plain**exponent)

    def _exp(self, exponent: Terms) -> Terms:
        factors: list[Term] = []
        for powers, coefficient in exponent.items():
            match powers:
                case ():
                    factors.append(((), self.case.tidy(app("exp", coefficient))))
                case ((App("log", (inner,)), Num(1)),):
                    factors.append((((inner, coefficient),), ONE))
                case _:
                    factors.append((((app("exp", tree({powers: ONE})), coefficient),), ONE))
        return self.spread(self.merge(*factors))

    def _log(self, inner: Expr) -> Terms:
        term = self.as_one_term(inner)
        if not self._has_positive_bases(term) or self.case.sign(term[1]) <= 0:
            return _alone(app("log", self._plain(inner)))
        parts = [self.constant(app("log", term[1]))]
        for base, exponent in term[0]:
            is_exp = head_of(base) == "exp"
            logarithm = self.expand(base.children[0]) if is_exp else _alone(app("log", base))
            parts.append(self.scale(logarithm, exponent))
        return self.add(*parts)

    def factored(self, terms: Terms) -> Term:
        """A sum as one term: its common factors and denominators, times a base for the rest."""
        if len(terms) <= 1:
            return next(iter(terms.items()), ((), ZERO))
        bases = dict.fromkeys(base for powers in terms for base, _ in powers)
        least = ((b, self._least([dict(powers).get(b, ZERO) for powers in terms])) for b in bases)
        if common := tuple((base, exponent) for base, exponent in least if exponent != ZERO):
            rest = self.multiply(terms, dict([self.raised((common, ONE), lift(-1))]))
            return self.merge((common, ONE), self.factored(rest))
        ordered = sorted(terms, key=self._rank)
        lead = terms[ordered[-1]]
        if self.case.is_zero(lead):
            return self.factored({powers: terms[powers] for powers in ordered[:-1]})
        monic = {powers: self.case.divide(terms[powers], lead) for powers in ordered}
        if self.known_sign(tree(monic)) < 0:
            monic, lead = self.scale(monic, -1), self.case.tidy(-lead)
        return ((tree(monic), ONE),), lead

    def _least(self, exponents: list[Expr]) -> Expr:
        """The smallest exponent, or 0 if their order is unknown."""
        for candidate in dict.fromkeys(exponents):
            others = (other for other in exponents if other != candidate)
            if all(self.case.shows(app("<", candidate, other)) for other in others):
                return candidate
        return ZERO

    def _rank(self, powers: Powers) -> tuple[bool, Fraction, str]:
        degree = sum((e.value for _, e in powers if isinstance(e, Num)), Fraction(0))
        return bool(powers), degree, _text(tree({powers: ONE}))


def _alone(base: Expr) -> Terms:
    return {((base, ONE),): ONE}
