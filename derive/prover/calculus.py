"""Inequalities by the mean value theorem: the gap is not negative at one place, then grows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise

from derive.language.expression import (
    FALSE,
    INFINITY,
    TRUE,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    negation,
    replace_all,
    substitute,
)
from derive.prover.algebra.enclosures import Point, ball, enclose, signs_of
from derive.prover.algebra.exponentials import exponential, logarithm
from derive.prover.algebra.field import NONZERO, POSITIVE, Field, Test
from derive.prover.algebra.ratios import Ratio, Stuck
from derive.prover.algebra.reading import read
from derive.prover.algebra.signs import plain_signs
from derive.prover.algebra.solver import has_sign
from derive.prover.algebra.trees import tree
from derive.prover.bisection import by_bisection
from derive.prover.derivatives import differentiate
from derive.prover.samples import samples
from derive.prover.scope import Scope
from derive.prover.smoothness import smoothness, unmarked

MAX_PLANS = 3
MAX_SIZE = 150
_ALGEBRAIC = {"unknown", "opaque", "sum", "product", "delta", "abs", "pi"}
_CONTINUOUS = {
    *("+", "*", "neg", "/", "**", "pi", "index", "Sum", "Product", "Abs", "sqrt", "exp", "log"),
    *("sin", "cos", "atan", "asin", "erf", "gamma", "digamma", "trigamma"),
}
_SIMPLER_WHEN_DIFFERENTIATED = {"log", "atan", "asin", "erf", "digamma", "trigamma"}


@dataclass(frozen=True)
class Plan:
    """`form` has the sign of the gap.

    It seems to grow as `variable` moves away from one anchor, or to rise and fall between two.
    """

    form: Expr
    variable: Expr
    anchors: tuple[Expr, ...]


def shows(relation: App, scope: Scope) -> bool:
    left, right = relation.args
    if relation.size > MAX_SIZE:
        return False
    if relation.head in {"=", "!="}:
        sides = ("<=", ">=") if relation.head == "=" else ("<", ">")
        halves = [App(side, relation.args) for side in sides]
        seeming = [half for half in halves if _seems_true(half, scope)]
        return len(seeming) == (2 if relation.head == "=" else 1) and all(map(scope.shows, seeming))
    gap = left - right if relation.head in {">", ">="} else right - left
    sign = ">" if relation.head in {"<", ">"} else ">="
    if not _seems_true(relation, scope):
        return False
    if _by_factors(gap, sign, scope):
        return True
    plans = scope.compute(lambda field: list(islice(_plans(field, gap), MAX_PLANS)), may_split=True)
    if any(_follows(plan, sign, scope) for plan in plans):
        scope.note("the sign of a derivative")
        return True
    return by_bisection(gap, sign, scope)


def _seems_true(relation: App, scope: Scope) -> bool:
    """Whether there is anything here that z3 could not see, and no sample says no."""

    def look(field: Field) -> bool:
        gap = read(field, relation.args[0] - relation.args[1])
        inner = (field.atoms[k] for k in field.closure(gap.atoms))
        if all(atom.kind in _ALGEBRAIC or not atom.tree.names for atom in inner):
            return False
        wrong = 1 if relation.head in {"<", "<="} else -1
        seen = _sampled_signs(field, gap)
        return bool(seen) and {wrong} not in seen

    return scope.compute(look, may_split=True)


def _sampled_signs(field: Field, value: Ratio) -> list[frozenset[int]]:
    return [signs_of(enclose(field, value, dict(point))) for point in _points(field, value)]


def _points(field: Field, value: Ratio) -> list[Point]:
    if ("samples", value.atoms) not in field.memory:
        field.memory["samples", value.atoms] = samples(field, value)
    return field.memory["samples", value.atoms]


def _open_factors(field: Field, gap: Ratio) -> list[Ratio]:
    return [p for p, k in gap.factors[1] if k % 2 and plain_signs(field, p) >= NONZERO]


def _by_factors(gap: Expr, sign: str, scope: Scope) -> bool:
    """Settle the sign of one factor of several: outright if it seems constant, or else by cases."""

    def first_factor(field: Field) -> tuple[Expr, set[int]] | None:
        factors = _open_factors(field, read(field, gap))
        if len(factors) < 2:
            return None
        factor = min(factors, key=lambda poly: tree(field, poly).size)
        seen = {min(signs) for signs in _sampled_signs(field, factor) if len(signs) == 1}
        return tree(field, factor), seen

    if (found := scope.compute(first_factor, may_split=True)) is None:
        return False
    factor, seen = found
    cases = [app(">", factor, 0), app("<", factor, 0), app("=", factor, 0)]
    for direction in (">", ">=") if seen == {1} else ("<", "<=") if seen == {-1} else ():
        if scope.shows(known := app(direction, factor, 0)):
            cases = [known]
            break
    return all(scope.assuming(case).shows(app(sign, gap, 0)) for case in cases)


def _forms(field: Field, gap: Ratio) -> Iterator[Ratio]:
    """Expressions with the sign of the gap; first those whose derivative is simpler."""
    signs = plain_signs(field, gap.denominator)
    top = gap if signs >= NONZERO else gap.numerator * (1 if 1 in signs else -1)
    for number in sorted(top.atoms, reverse=True) if top.is_polynomial else ():
        kind, parts = field.atoms[number].kind, top.by_powers_of(number)
        if kind not in {"exp", *_SIMPLER_WHEN_DIFFERENTIATED} or len(parts) != 2 or 0 not in parts:
            continue
        lead, rest = parts[max(parts)], parts[0]
        sign = next((s for s in (1, -1) if has_sign(field, lead * s, POSITIVE)), None)
        if sign and kind != "exp":
            yield top / lead * sign
        elif sign and has_sign(field, rest * -sign, POSITIVE):
            yield logarithm(field, (top - rest) / -rest) * sign
    yield gap
    yield top


def _plans(field: Field, written: Expr) -> Iterator[Plan]:
    gap = read(field, written)
    points, humps = _points(field, gap), []
    with field.splitting(False):
        for form in dict.fromkeys(_forms(field, gap)):
            inner = sorted(field.closure(form.atoms), reverse=True)
            unknowns = [number for number in inner if field.atoms[number].kind == "unknown"]
            for number in unknowns:
                plan = partial(Plan, tree(field, form), field.atoms[number].tree)
                ends: dict[bool, Expr] = {}
                for anchor in dict.fromkeys(_anchors(field, form, number, unknowns)):
                    place = tree(field, anchor) if isinstance(anchor, Ratio) else anchor
                    paths = [_path(field, anchor, point, number) for point in points]
                    values = [[enclose(field, form, spot) for spot in path] for path in paths]
                    if not all(
                        value.is_finite() and not value < 0 for row in values for value in row
                    ):
                        continue
                    if not any(b < a for row in values for a, b in pairwise(row)):
                        yield plan((place,))
                    is_below = {bool(path[0][number] < path[-1][number]) for path in paths}
                    if len(is_below) == 1:
                        ends.setdefault(is_below.pop(), place)
                if len(ends) == 2:
                    humps.append(plan((ends[True], ends[False])))
    yield from humps


def _anchors(field: Field, form: Ratio, number: int, unknowns: list[int]) -> Iterator[Ratio | Expr]:
    """Where the gap may be least: plain values, ends of the domain, and zeros of the derivative."""
    yield from (Ratio.atom(other) for other in unknowns if other != number)
    yield from map(Ratio.of, (0, 1))
    equations = [fact.value for fact in field.facts if isinstance(fact, Test)]
    equations += [field.atoms[k].args[0] - 1 for k in form.atoms if field.atoms[k].kind == "log"]
    with suppress(Stuck):
        slope = read(field, differentiate(tree(field, form), field.atoms[number].tree))
        equations += [poly for poly, power in slope.factors[1] if power > 0]
    for zero in equations:
        with suppress(Stuck):
            yield from _solved(field, zero, number)
    yield from (INFINITY, -INFINITY)


def _solved(field: Field, zero: Ratio, number: int) -> Iterator[Ratio]:
    """The root of an equation that is linear in an unknown, or in its exp or log."""
    involved = [k for k in zero.numerator.atoms if number in field.closure([k])]
    if len(involved) != 1 or set(parts := zero.by_powers_of(involved[0])) - {0} != {1}:
        return
    atom, root = field.atoms[involved[0]], -parts.get(0, Ratio.of(0)) / parts[1]
    if involved == [number]:
        yield root
    elif atom.kind == "root" and has_sign(field, root, POSITIVE):
        yield from _solved(field, atom.args[0] - root ** atom.args[1].leading.denominator, number)
    elif atom.kind == "log":
        yield from _solved(field, atom.args[0] - exponential(field, root), number)
    elif atom.kind == "exp" and has_sign(field, root, POSITIVE):
        yield from _solved(field, atom.args[0] - logarithm(field, root), number)


def _path(field: Field, anchor: Ratio | Expr, point: Point, number: int) -> list[Point]:
    """A few points on the way from the anchor to a sample."""
    here = point[number]
    if isinstance(anchor, Ratio):
        start = enclose(field, anchor, dict(point))
        shares = (Fraction(1, 10**6), Fraction(1, 4), Fraction(1, 2), Fraction(3, 4))
        places = [start + (here - start) * ball(share) for share in shares]
    else:
        places = [here + (step if anchor == INFINITY else -step) for step in (64, 8, 2, 1)]
    return [{**point, number: place} for place in (*places, here)]


@dataclass(frozen=True)
class _Approach:
    """The form as a function of `t`, which lies strictly between an anchor and the variable."""

    between: Expr
    start: Expr  # its value or its limit at the anchor, which is not negative
    slope: Expr  # in the direction away from the anchor


def _follows(plan: Plan, sign: str, scope: Scope) -> bool:
    if not plan.form.heads <= _CONTINUOUS:
        return False
    for anchor in (anchor for anchor in plan.anchors if "oo" not in anchor.heads):
        on_it = app("=", plan.variable, anchor)
        if scope.missing(anchor):
            return False
        is_avoided = scope.shows_directly(negation(on_it))
        if not is_avoided and not scope.assuming(on_it).shows(app(sign, plan.form, 0)):
            return False
    follows = _grows_from_anchor if len(plan.anchors) == 1 else _has_one_hump
    return follows(plan, sign, scope)


def _side_of(plan: Plan, anchor: Expr, side: int) -> Expr:
    if "oo" in anchor.heads:
        return TRUE if (anchor == INFINITY) == (side < 0) else FALSE
    return app(">" if side > 0 else "<", plan.variable, anchor)


def _grows_from_anchor(plan: Plan, sign: str, scope: Scope) -> bool:
    for side in (1, -1):
        there = _side_of(plan, plan.anchors[0], side)
        if there == FALSE or scope.shows_directly(negation(there)):
            continue
        beside = scope.assuming(there)
        if (approach := _approach(plan, plan.anchors[0], side, beside)) is None:
            return False
        is_enough = sign == ">=" or beside.shows_directly(app(">", approach.start, 0))
        if not beside.assuming(approach.between).shows(
            app(">=" if is_enough else ">", approach.slope, 0)
        ):
            return False
    return True


def _has_one_hump(plan: Plan, sign: str, scope: Scope) -> bool:
    """A dip below zero would need a fall on the way to it from each of the two anchors."""
    rises = []
    for anchor, side in zip(plan.anchors, (1, -1), strict=True):
        if "oo" not in anchor.heads and not scope.shows(negation(_side_of(plan, anchor, -side))):
            return False
        scope = scope.assuming(_side_of(plan, anchor, side))
        if (approach := _approach(plan, anchor, side, scope)) is None:
            return False
        scope = scope.assuming(approach.between)
        rises.append(app(sign, approach.slope, 0))
    return scope.shows(app("or", *rises))


def _approach(plan: Plan, anchor: Expr, side: int, scope: Scope) -> _Approach | None:
    t = fresh("t", scope.names | plan.form.names | anchor.names)
    form = replace_all(plan.form, {plan.variable: t})
    order = "<" if side > 0 else ">"
    links = [(t, plan.variable)] if "oo" in anchor.heads else [(anchor, t), (t, plan.variable)]
    between = joined("and", (App(order, link) for link in links))
    smooth = joined("and", map(unmarked, smoothness(form, t.names)))
    if not scope.assuming(between).shows(smooth):
        return None
    start = _value_at(form, t, anchor, side, scope)
    if start is None or not scope.shows(app(">=", start, 0)):
        return None
    return _Approach(between, start, differentiate(form, t) * side)


def _value_at(form: Expr, t: Var, anchor: Expr, side: int, scope: Scope) -> Expr | None:
    from derive.prover.analysis import limit

    if "oo" not in anchor.heads:
        value = substitute(form, dict.fromkeys(t.names, anchor))
        if not scope.missing(value):
            return value
    end = limit(form, t, anchor, side, scope)
    return None if end is None or "oo" in end.heads else end
