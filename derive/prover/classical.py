"""Instances of the classical inequalities about sums, each with its hypotheses shown."""

from collections.abc import Iterator
from itertools import combinations

from derive.language.expression import (
    INTEGERS,
    ONE,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    replace_all,
    substitute,
    target_name,
    walk,
)
from derive.language.meaning import condition
from derive.prover.derivatives import differentiate
from derive.prover.scope import Scope
from derive.prover.smoothness import smoothness, unmarked

MAX_TRIES = 12


def inequalities_about(
    totals: list[App], relation: App, scope: Scope
) -> Iterator[tuple[str, list[Expr]]]:
    """Named groups of true facts about these sums."""
    index = fresh("i", scope.names | relation.names)
    bodies: dict[tuple[Expr, ...], list[Expr]] = {}
    for total in totals:
        body = substitute(total.args[0], {target_name(total.args[1]): index})
        if body not in bodies.setdefault(total.args[2:], []):
            bodies[total.args[2:]].append(body)
    families = [_Sums(index, low, high, own, scope) for (low, high), own in bodies.items()]
    families = [family for family in families if scope.shows(app("<=", family.low, family.high))]
    signs = [fact for family in families for fact in family.signs(relation.names)]
    yield "the signs of the terms", signs
    cauchy = [fact for family in families for fact in family.cauchy_schwarz()]
    yield "the Cauchy-Schwarz inequality", signs + cauchy
    for family in families:
        yield from (("Jensen's inequality", [*signs, *facts]) for facts in family.jensen())


class _Sums:
    """The bodies of some sums over one range, which is not empty."""

    def __init__(self, index: Var, low: Expr, high: Expr, bodies: list[Expr], scope: Scope) -> None:
        self.index, self.low, self.high, self.bodies, self.scope = index, low, high, bodies, scope
        self.typical = scope.assuming(app("in", index, INTEGERS), self.covers(index))

    def covers(self, place: Expr) -> Expr:
        return condition("a <= i <= b", a=self.low, i=place, b=self.high)

    def total(self, body: Expr) -> Expr:
        return app("Sum", body, self.index, self.low, self.high)

    def signs(self, names: frozenset[str]) -> Iterator[Expr]:
        """A sum of terms of one sign has that sign, and is at least as large as any of them."""
        wholes = map(Var, sorted(names & self.scope.domain.integers))
        places = [k for k in (*wholes, self.low) if self.scope.shows(self.covers(k))]
        for body in self.bodies:
            for sign in (">", ">=", "<", "<="):
                if self.typical.shows(app(sign, body, 0)):
                    yield app(sign, self.total(body), 0)
                    terms = (substitute(body, {self.index.name: place}) for place in places)
                    yield from (app(sign[0] + "=", self.total(body), term) for term in terms)
                    break

    def cauchy_schwarz(self) -> Iterator[Expr]:
        """If c**2 <= a*b term by term, with a and b not negative, then so for the sums."""
        bodies = [*self.bodies[:4], ONE]
        nonnegative = [body for body in bodies if self.typical.shows(app(">=", body, 0))]
        for a, b in combinations(nonnegative, 2):
            for c in (body for body in bodies if body not in (a, b)):
                if self.typical.shows(app("<=", c**2, a * b)):
                    yield app("<=", self.total(c) ** 2, self.total(a) * self.total(b))

    def jensen(self) -> Iterator[list[Expr]]:
        """For a body `weight*f(u)`, with `f` convex or concave where the `u` lie."""
        t = fresh("t", self.typical.names | joined("+", self.bodies).names)
        readings = [r for body in self.bodies for r in self._as_weighted(body, t)]
        for weight, shape, inner in list(dict.fromkeys(readings))[:MAX_TRIES]:
            mass = self.total(weight)
            if not self.typical.shows(app(">=", weight, 0)) or self.typical.missing(inner):
                continue
            sign = self._curvature(shape, t, inner)
            if sign and self.scope.shows(app(">", mass, 0)):
                at_mean = substitute(shape, {t.name: self.total(weight * inner) / mass})
                mean = self.total(weight * substitute(shape, {t.name: inner}))
                if not self.scope.missing(at_mean):
                    yield [app(sign, mean, mass * at_mean)]

    def _as_weighted(self, body: Expr, t: Var) -> Iterator[tuple[Expr, Expr, Expr]]:
        factors = list(_factors(body))
        for k, factor in enumerate(factors):
            weight = joined("*", factors[:k] + factors[k + 1 :])
            for inner in list(walk(factor))[1:]:
                shape = replace_all(factor, {inner: t})
                is_plain = not shape.heads & {"index", "Sum", "Product"}
                if is_plain and self.index.name in inner.names - shape.names:
                    yield weight, shape, inner
                    if "log" in shape.heads and self.typical.shows(app("!=", inner, 0)):
                        yield weight, substitute(shape, {t.name: 1 / t}), 1 / inner

    def _curvature(self, shape: Expr, t: Var, inner: Expr) -> str | None:
        """ ">=" if the shape is convex on an interval that holds `inner`, "<=" if concave."""
        if shape == app("Abs", t):
            return ">="
        smooth = joined("and", map(unmarked, smoothness(shape, t.names)))
        bend = differentiate(differentiate(shape, t), t)
        for interval in ("True", "t > 0", "0 < t < 1", "t < 0"):
            there = self.scope.assuming(condition(interval, t=t))
            if self.typical.shows(condition(interval, t=inner)) and there.shows(smooth):
                for sign in (">=", "<="):
                    if there.shows(app(sign, bend, 0)):
                        return sign
        return None


def _factors(expr: Expr) -> Iterator[Expr]:
    match expr:
        case App("*", factors):
            for factor in factors:
                yield from _factors(factor)
        case App("neg", (inner,)):  # the facts are linear in the sum, so its sign does not matter
            yield from _factors(inner)
        case App("/", (top, bottom)):
            yield from (*(_factors(top) if top != ONE else ()), 1 / bottom)
        case _:
            yield expr
