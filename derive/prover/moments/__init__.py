"""Expectations, variances and covariances, by linearity and pairwise independence.

Each becomes a polynomial in moments, and each moment a plain name for the core to work with.
A condition on a random variable holds with probability one, and every moment is finite.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, permutations

from derive.language.claim import sequences
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Expr,
    Num,
    Var,
    app,
    replace_all,
    substitute,
    transform,
    with_children,
)
from derive.prover.arrays.building import Unsupported, is_elementwise
from derive.prover.moments.linearity import Moments
from derive.prover.scope import Scope

MAX_PAIRS = 6


def shows(relation: App, scope: Scope) -> bool:
    conditions = scope.domain.constraints
    moments = Moments(scope, {*relation.names, *scope.names})
    try:
        goal = moments.lowered(relation)
    except Unsupported:
        return False

    def given(facts: Iterable[Expr], scope: Scope) -> Scope:
        for fact in facts:
            with suppress(Unsupported):
                scope = scope.assuming(replace(moments, symmetric=False).lowered(fact))
        return scope

    known = given((condition for condition in conditions if condition.heads & MOMENTS), scope)
    if not goal.heads & DERIVATIVES:
        goal = reduce(partial(_applied, scope=scope), known.domain.conditions, goal)
    taken = list(dict.fromkeys(node for side in relation.args for node in _always_taken(side)))
    if relation.head != "=":
        known = given(_signs(taken, relation, scope), known)
    if known.shows(goal) or _holds_pointwise(relation, scope):
        scope.note("linearity of expectation")
        return True
    bounds = [] if relation.head == "=" else list(_jensen(taken, moments.new(), scope))
    if bounds and given(bounds, known).shows(goal):
        scope.note("Jensen's inequality")
        return True
    return False


def _applied(goal: Expr, law: Expr, scope: Scope) -> Expr:
    """Put in the values that a condition gives to every `E[X[i]]` or `Cov[X[i], X[j]]`."""
    indices: set[Expr] = set()
    while isinstance(law, App) and law.head == "forall":
        law, index = law.args
        indices.add(index)
    if not indices or not isinstance(law, App) or law.head != "=":
        return goal
    entry, value = scope.simplify(law.args[0]), law.args[1]
    name, *own = entry.children if entry.heads == {"index"} else (entry,)
    if set(own) != indices or len(own) != len(indices) or name.names & scope.names:
        return goal

    def change(node: Expr) -> Expr:
        if node.children[:1] != (name,):
            return node
        return substitute(value, dict(zip(map(str, own), node.children[1:], strict=True)))

    return transform(goal, change)


def without_moments(expr: Expr, scope: Scope) -> Expr | None:
    """The expression with a new name for each moment."""
    try:
        return Moments(scope, {*expr.names, *scope.names}).lowered(expr)
    except Unsupported:
        return None


def _always_taken(expr: Expr) -> Iterator[App]:
    """The moments that are evaluated at every point."""
    if isinstance(expr, App) and expr.head in MOMENTS:
        yield expr
    elif is_elementwise(expr):
        for child in expr.children:
            yield from _always_taken(child)


def _signs(taken: list[App], relation: App, scope: Scope) -> Iterator[Expr]:
    """A variance is not negative and bounds a covariance; a mean has the sign of its argument."""
    scalars = (relation.names & scope.domain.random) - sequences(relation, scope.domain).keys()
    spread: list[Expr] = [Var(name) for name in sorted(scalars)]
    for node in taken:
        match node:
            case App("Var" | "Cov", parts):
                spread += parts
            case App("E", (App("**", (base, Num(2))),)):
                spread.append(base)
        if node.head == "E" and not node.args[0].heads & MOMENTS:
            signs = (app(sign, node.args[0], 0) for sign in (">", ">=", "<", "<="))
            if (known := next(filter(scope.shows_directly, signs), None)) is not None:
                yield app(known.head, node, 0)
    spread = list(dict.fromkeys(spread))
    yield from (app(">=", app("Var", part), 0) for part in spread)
    for one, other in list(combinations(spread, 2))[:MAX_PAIRS]:
        yield app("<=", app("Cov", one, other) ** 2, app("Var", one) * app("Var", other))


def _jensen(taken: list[App], place: Var, scope: Scope) -> Iterator[Expr]:
    """`E[f(U)]` against `f(E[U])`, for `f` convex or concave on the line or its positive half."""
    means = [
        node.args[0] for node in taken if node.head == "E" and not node.args[0].heads & MOMENTS
    ]
    for outer, inner in permutations(means, 2):
        curve = replace_all(outer, {inner: place})
        if curve.names & scope.domain.random or outer.heads & (BINDERS | DERIVATIVES):
            continue
        region = scope.assuming(app(">", place, 0)) if scope.shows(app(">", inner, 0)) else scope
        bend = ONE if curve == app("Abs", place) else app("diff", curve, place, 2)
        for sign in () if region.missing(bend) else (">=", "<="):
            if region.shows(app(sign, bend, 0)):
                yield app(sign, app("E", outer), substitute(curve, {place.name: app("E", inner)}))


def _holds_pointwise(relation: App, scope: Scope) -> bool:
    """Whether the sides are linear in their means, and the relation holds without the means."""

    def is_fixed(expr: Expr) -> bool:
        return not expr.heads & MOMENTS and not expr.names & scope.domain.random

    def bare(expr: Expr) -> Expr:
        match expr:
            case App("E", (inner,)) if not inner.heads & MOMENTS:
                return inner
            case App("+" | "neg", args):
                return with_children(expr, map(bare, args))
            case App("*", args) if sum(not is_fixed(arg) for arg in args) == 1:
                return with_children(expr, map(bare, args))
        if not is_fixed(expr):
            raise Unsupported
        return expr

    with suppress(Unsupported):
        plain = with_children(relation, map(bare, relation.args))
        return relation.head != "!=" and scope.shows(plain)
    return False
