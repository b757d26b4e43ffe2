"""Inequalities by the mean value theorem: a gap that is not negative somewhere, and grows from there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise

from derive.language.expression import (
    INFINITY,
    App,
    Expr,
    app,
    fresh,
    joined,
    substitute,
    transform,
)
from derive.prover.algebra.enclosures import Ball, Point, ball, enclose, signs_of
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
_SIMPLER_WHEN_DIFFERENTIATED = {"log", "atan", "asin", "erf", "digamma", "trigamma"}


@dataclass(frozen=True)
class Plan:
    """`form` has the sign of the gap, and seems to grow as `variable` moves away from `anchor`."""

    form: Expr
    variable: Expr
    anchor: Expr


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
    points = _points(field, gap)
    with field.splitting(False):
        for form in dict.fromkeys(_forms(field, gap)):
            unknowns = [
                k for k in sorted(field.closure(form.atoms)) if field.atoms[k].kind == "unknown"
            ]
            for number in reversed(unknowns):
                for anchor in dict.fromkeys(_anchors(field, form, number, unknowns)):
                    if all(_seems_to_grow(field, form, number, anchor, point) for point in points):
                        written = tree(field, anchor) if isinstance(anchor, Ratio) else anchor
                        yield Plan(tree(field, form), field.atoms[number].tree, written)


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
    elif atom.kind == "log":
        yield from _solved(field, atom.args[0] - exponential(field, root), number)
    elif atom.kind == "exp" and has_sign(field, root, POSITIVE):
        yield from _solved(field, atom.args[0] - logarithm(field, root), number)


def _seems_to_grow(
    field: Field, form: Ratio, number: int, anchor: Ratio | Expr, point: Point
) -> bool:
    def at(place: Ball) -> Ball:
        return enclose(field, form, {**point, number: place})

    here = point[number]
    if isinstance(anchor, Ratio):
        start = enclose(field, anchor, dict(point))
        shares = (Fraction(1, 10**6), Fraction(1, 4), Fraction(1, 2), Fraction(3, 4))
        path = [start + (here - start) * ball(share) for share in shares]
    else:
        path = [here + (step if anchor == INFINITY else -step) for step in (64, 8, 2, 1)]
    values = [at(place) for place in (*path, here)]
    falls = values[0] < 0 or any(later < earlier for earlier, later in pairwise(values))
    return all(value.is_finite() for value in values) and not falls


def _follows(plan: Plan, sign: str, scope: Scope) -> bool:
    """Carry out a plan. The form must be continuous up to the anchor, and smooth on the way."""
    x, anchor = plan.variable, plan.anchor
    t = fresh("t", scope.names | plan.form.names | anchor.names)
    form = transform(plan.form, lambda node: t if node == x else node)
    smooth = joined("and", map(unmarked, smoothness(form, t.names)))
    if (
        form.heads & {"floor", "Piecewise", "KroneckerDelta"}
        or "oo" not in anchor.heads
        and scope.missing(anchor)
    ):
        return False
    sides = {
        ">": app("and", app("<", anchor, t), app("<", t, x)),
        "<": app("and", app("<", x, t), app("<", t, anchor)),
    }
    if "oo" in anchor.heads:
        sides = {"<": app("<", x, t)} if anchor == INFINITY else {">": app("<", t, x)}
    else:
        on_anchor = scope.assuming(app("=", x, anchor))
        if not scope.shows(app("!=", x, anchor)) and not on_anchor.shows(app(sign, plan.form, 0)):
            return False
    for side, between in sides.items():
        if "oo" not in anchor.heads and scope.shows(app("<=" if side == ">" else ">=", x, anchor)):
            continue
        beside = scope if "oo" in anchor.heads else scope.assuming(app(side, x, anchor))
        start = _value_at(form, t, anchor, 1 if side == ">" else -1, beside)
        if start is None or not beside.shows(app(">=", start, 0)):
            return False
        is_enough = sign == ">=" or beside.shows(app(">", start, 0))
        growth = app(side + "=" * is_enough, differentiate(form, t), 0)
        if not all(map(scope.assuming(between).shows, (smooth, growth))):
            return False
    return True


def _value_at(form: Expr, t: Expr, anchor: Expr, side: int, scope: Scope) -> Expr | None:
    from derive.prover.analysis import limit

    if "oo" not in anchor.heads:
        value = substitute(form, dict.fromkeys(t.names, anchor))
        if not scope.missing(value):
            return value
    value = limit(form, t, anchor, side, scope)
    return None if value is None or "oo" in value.heads else value
