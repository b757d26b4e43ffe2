"""Undo a cancellation: take the large terms apart until their leading parts cancel exactly."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import gcd, lcm

from flint import arb

from derive.codegen.forms.algebra import EXPM1, LOG, ONE, Algebra, rules_for
from derive.codegen.forms.series import SERIES, one_more_term
from derive.codegen.forms.sums import (
    Atom,
    NoForm,
    Rational,
    Sum,
    Term,
    common_factor,
    exponent_of,
    exponential,
    number,
    opened,
    quotient,
    single,
    total,
)
from derive.language.expression import Call

_EFFORT = 3000  # terms that may be handled for one form
_PATIENCE = 16  # steps without a gain, after which a cancellation is taken to be a true zero
_LARGE = 8  # a term counts as large down to this many times below the largest
_NEARLY_NOTHING = arb(2) ** -5000

# The relative size of the rest that a change leaves, and the change.
Move = tuple[arb, Callable[[Sum], Sum]]


@dataclass
class Budget:
    """How many more terms may be handled. It bounds the time, and is the same on every run."""

    left: int


class Rewriter(Algebra):
    def __init__(self, point: Mapping[str, arb], labels: frozenset[str], budget: Budget):
        super().__init__(point, labels)
        self._settled: dict[str, Sum] = {}
        self._parts: dict[tuple[Atom, int], Sum | None] = {}
        self._budget, self._last = budget, budget.left - _EFFORT

    def settle(self, terms: Sum) -> Sum:
        if len(terms) < 2 or terms.is_constant:
            return terms
        if terms.key not in self._settled:
            self._settled[terms.key] = terms  # it may come up again among its own parts
            best = self._settled[terms.key] = self._search(terms)
            self._settled[best.key] = best
        return self._settled[terms.key]

    def _search(self, terms: Sum) -> Sum:
        if self._budget.left < self._last:
            return terms
        self._budget.left -= len(terms)
        best = terms = self._as_fraction(terms)
        idle, sizes = 0, self.sizes
        while sizes.cancels(best) and idle < _PATIENCE and self._budget.left > self._last:
            self._budget.left -= len(terms)
            idle += 1
            try:
                if (following := self._step(terms)) is None:
                    break
                terms = following
                if 1.5 * sizes.mass(terms) < sizes.mass(best):
                    best, idle = terms, 0
            except NoForm:
                break
        return best

    def _as_fraction(self, terms: Sum) -> Sum:
        """In lowest terms, if that is no worse: such a form is often good everywhere."""
        try:
            factor, numerator = _together(terms)
            for _ in range(3):
                inner, numerator = _together(numerator)
                factor *= inner
            for group, power in factor.terms[0][0]:
                for _ in range(int(-power) if group.kind == "group" else 0):
                    if (smaller := quotient(numerator, group.args[0])) is None:
                        break
                    factor, numerator = factor * single([(group, 1)]), smaller
            fraction = factor * numerator
            gain = self.sizes.mass(terms) / self.sizes.mass(fraction)
        except NoForm:
            return terms
        has_groups = any(part.kind == "group" for product, _ in terms for part, _ in product)
        is_shorter = len(fraction) < len(terms) + has_groups and gain > 0.9
        is_cured = gain > 1.5 and not self.sizes.cancels(fraction)
        return fraction if not fraction or is_shorter or is_cured else terms

    def _step(self, terms: Sum) -> Sum | None:
        """Multiply out the large terms or, if that is done, take one of their atoms apart."""
        large = self._large(terms)
        factor, numerator = _together(large)
        if (factor * numerator).key != large.key:
            return terms - large + factor * numerator
        moves = [*self._exponentials(numerator), *self._functions(numerator)]
        if not moves:
            return None
        rest, change = min(moves, key=lambda move: move[0])
        if rest == 0:  # a mere change of spelling, which is best made everywhere
            return change(terms)
        return terms - large + factor * opened(change(numerator))

    def _large(self, terms: Sum) -> Sum:
        sizes = [abs(self.sizes.term(term)) for term in terms]
        least = max(sizes, default=arb(0)) / _LARGE
        return Sum(term for term, size in zip(terms, sizes, strict=True) if size >= least)

    def _exponentials(self, terms: Sum) -> Iterator[Move]:
        """Exponentials that are nearly equal, as one of them times powers of 1 + expm1(step)."""
        exponents = [exponent_of(product) for product, _ in terms]
        distinct = {exponent.key: exponent for exponent in exponents}.values()
        pairs = ((b - a, a) for a in sorted(distinct, key=len) for b in distinct)
        near = [
            (abs(self.sizes.value(gap)), gap, base)
            for gap, base in pairs
            if not gap.is_constant and abs(self.sizes.value(gap)) < 1.5
        ]
        if not near:
            return
        size, gap, base = min(near, key=lambda found: found[0])
        ratios = [_ratio(exponent - base, gap) for exponent in exponents]
        known = [ratio for ratio in ratios if ratio is not None]
        unit = Fraction(gcd(*(r.numerator for r in known)), lcm(*(r.denominator for r in known)))
        if (max(known) - min(known)) / unit > 12:
            ratios, unit = [r if r in (0, 1) else None for r in ratios], Fraction(1)
        lowest, step = min(r for r in ratios if r is not None), gap * number(unit)
        growth = (ONE + self.call(EXPM1, step)) * exponential(-step)
        powers = [0 if ratio is None else int((ratio - lowest) / unit) for ratio in ratios]
        changed = total(Sum([term]) * growth**k for term, k in zip(terms, powers, strict=True))
        yield size.max(_NEARLY_NOTHING), lambda _: changed

    def _functions(self, terms: Sum) -> Iterator[Move]:
        """Each atom that can be taken apart."""
        roots: dict[Atom, int] = {}
        for product, _ in terms:
            for part, power in product:
                if part.kind == "call" or (part.kind == "group" and power.denominator > 1):
                    roots[part] = lcm(roots.get(part, 1), power.denominator)
        for part, root in roots.items():
            if (part, root) not in self._parts:
                self._parts[part, root] = None
                self._parts[part, root] = self._taken_apart(part, root)
            if (new := self._parts[part, root]) and not self.sizes.cancels(new, 30):
                leading, *others = self.sizes.ranked(new)
                rest = (self.sizes.mass(Sum(others)) / abs(self.sizes.term(leading))).mid()
                yield rest, partial(self._replaced, part, new, root if part.kind == "group" else 1)

    def _replaced(self, part: Atom, new: Sum, scale: int, terms: Sum) -> Sum:
        """`new` in the place of each root of `part` of degree `scale`."""
        parts = []
        for product, coefficient in terms:
            power = dict(product).get(part, 0) * scale
            is_whole = power.denominator == 1 and power >= 0
            others = single(((a, p) for a, p in product if a != part), coefficient)
            parts.append(others * (new ** int(power) if is_whole else self.power(new, power)))
        return total(parts)

    def _taken_apart(self, part: Atom, root: int) -> Sum | None:
        """A function as its leading terms and a rest; for a group, its root of that degree."""
        argument = part.args[0]
        if part.is_constant:
            return None
        if part.kind == "group":
            argument = self._about_a_number(argument)
            return self._root(part, argument, root) if len(argument) > 1 else None
        if isinstance(part.tree, Call) and part.tree.name in SERIES:
            return self.read(one_more_term(part.tree), {"x": argument})
        if part.tree == LOG and len(argument) == 1:
            logs = self.logs(argument)
            return None if logs.key == single([(part, 1)]).key else logs
        assert part.tree is not None
        argument = self._about_a_number(argument)
        applied = (self.apply(rule, argument) for rule in rules_for(part.tree))
        return next((new for new in applied if new is not None), None)

    def _about_a_number(self, terms: Sum) -> Sum:
        """A sum that comes close to a constant, as that constant and a small rest."""
        if len(exposed := total(map(self._without_small_exponent, terms))) > len(terms):
            return exposed
        value = self.sizes.value(terms)
        if not 0.1 < abs(value) < 100:
            return terms
        centre = Fraction(float(value)).limit_denominator(4)
        if abs(float(value) - centre) > 0.03 or ((), centre) in terms.terms:
            return terms
        return number(centre) + self.bracket(terms - number(centre))

    def _without_small_exponent(self, term: Term) -> Sum:
        exponent = Sum(t for t in exponent_of(term[0]) if not Sum([t]).is_constant)
        rest = Sum([term]) * exponential(-exponent)
        if exponent and rest.is_constant and abs(self.sizes.value(exponent)) < 0.4:
            return rest * (ONE + self.call(EXPM1, exponent))
        return Sum([term])

    def _root(self, group: Atom, terms: Sum, degree: int) -> Sum | None:
        """With S = A + h: S**(1/q) = A**(1/q) + h/(S**((q - 1)/q) + ... + A**((q - 1)/q))."""
        large, small = self.split(terms)
        if not self.sizes.value(large) > abs(self.sizes.value(small)):
            return None
        self.facts.append(("x > 0", {"x": large}))
        share = Fraction(1, degree)
        whole, leading = single([(group, share)]), self.power(large, share)
        if degree > 4:
            growth = self.log1p(self.divide(small, large)) * number(share)
            return leading * (ONE + self.call(EXPM1, growth))
        mixed = total(whole**k * leading ** (degree - 1 - k) for k in range(degree))
        return leading + self.divide(small, mixed)


def _together(terms: Sum) -> tuple[Sum, Sum]:
    """A common factor with every denominator in it, and what it multiplies, multiplied out."""
    factor = common_factor(terms, denominators=True)
    return factor, opened(terms * factor**-1)


def _ratio(multiple: Sum, unit: Sum) -> Rational | None:
    product, coefficient = unit.terms[0]
    ratio = Fraction(dict(multiple.terms).get(product, 0)) / coefficient
    return None if multiple - unit * number(ratio) else ratio
