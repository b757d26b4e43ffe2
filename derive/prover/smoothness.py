"""Where a derivative exists, and its value there.

A formula is smooth wherever its pieces are. At a kink the derivative exists if the branches just
to the left and just to the right agree, in value and in slope.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.language.expression import (
    FALSE,
    RELATIONS,
    TRUE,
    App,
    Expr,
    Num,
    Var,
    app,
    fresh,
    joined,
    operands,
    substitute,
    target_name,
    transform,
    walk,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import condition, constant, definition_of, smooth_domain_of
from derive.prover.definedness import gather, is_analytic, parts, requirements
from derive.prover.derivatives import differentiate

if TYPE_CHECKING:
    from derive.prover.scope import Scope

_CORNERS = {"Abs", "Max", "Min"}  # continuous
_JUMPS = {"sign", "KroneckerDelta"}
_PLAIN = {"+", "*", "neg", "index", "and", "or", "not", "Piecewise", "Sum", "diff", *RELATIONS}
_EDGED = {"sqrt", "asin", "acos", "acosh"}


@dataclass(frozen=True)
class Derivative:
    """The derivative exists just where the `conditions` hold, and equals `value` there."""

    value: Expr
    conditions: tuple[Expr, ...] = ()


def smoothness(expr: Expr, names: frozenset[str]) -> list[Expr]:
    """Conditions under which `expr` is smooth in these variables. Two kinds are marked:

    `kink(g != 0)` keeps off a switch between branches, and `edge(condition, u)` keeps `u` off an
    end of a function's domain.
    """
    if not expr.names & names:
        return []
    match expr:
        case App("diff", (_, target, _)):
            names |= {target_name(target)}
        case App("Subs", (body, Var(name), value)):
            inner = smoothness(body, names | {name})
            return [*smoothness(value, names), *(substitute(c, {name: value}) for c in inner)]
    inner = [*gather(expr, lambda child: smoothness(child, names))]
    return [*dict.fromkeys((*inner, *_own(expr, names)))]


def _own(node: Expr, names: frozenset[str]) -> Iterator[Expr]:
    match node:
        case App() if is_analytic(node):
            yield FALSE
        case App("/", (_, divisor)):
            yield app("!=", divisor, 0)
        case App("**", (base, exponent)):
            yield from _of_power(base, exponent, names)
        case App(head, (left, right)) if head in RELATIONS:
            yield app("kink", app("!=", left, right))
        case App("Sum" | "Product", (_, _, low, high)):
            if (low + high).names & names:
                yield FALSE
            elif node.head == "Product":
                yield (inner := parts(node)[0]).wrap(app("!=", inner.expr, 0))
        case App(head) if head in _CORNERS | _JUMPS:
            yield app("kink", smooth_domain_of(node))
            if len(node.args) > 2:
                yield from _own(App(head, node.args[:-1]), names)
        case App(head, (argument,)) if head in _EDGED:
            yield app("edge", smooth_domain_of(node), argument)
        case App(head) if head in FUNCTIONS:
            yield from (part for part in operands("and", smooth_domain_of(node)) if part != TRUE)
        case App(head) if head not in _PLAIN:
            yield FALSE


def _of_power(base: Expr, exponent: Expr, names: frozenset[str]) -> Iterator[Expr]:
    power = constant(exponent)
    if exponent.names & names:
        yield app(">", base, 0)
    elif power is None:
        text = "b > 0 or e in Z and (b != 0 or e >= 0)"
        yield app("edge", condition(text, b=base, e=exponent), base)
    elif power.denominator > 1:
        yield app("edge", app(">", base, 0), base)
    elif power < 0:
        yield app("!=", base, 0)


def unmarked(requirement: Expr, **replacements: Expr) -> Expr:
    """Drop the marks; `kink=TRUE` drops the conditions that bear that mark."""

    def change(node: Expr) -> Expr:
        if isinstance(node, App) and node.head in {"kink", "edge"}:
            return replacements.get(node.head, node.args[0])
        return node

    return transform(requirement, change)


def derivative(node: App, scope: Scope) -> Derivative | None:
    """Carry out one `diff`, in a scope where the relation that it stands in is defined."""
    body, target, order = node.args
    assert isinstance(order, Num)
    inner_orders = (n.args[2] for n in walk(node) if isinstance(n, App) and n.head == "diff")
    total_order = int(constant(joined("+", inner_orders)) or 0)
    body = _prepared(body, total_order, scope, target.names)
    needs = smoothness(body, frozenset({target_name(target)}))
    if FALSE in needs:
        return None
    kinks = [need for need in needs if "kink" in need.heads]
    if not all(scope.shows(unmarked(kink)) for kink in kinks):
        return _at_kinks(body, target, int(order.value), scope)
    conditions: list[Expr] = []
    for need in (need for need in needs if need not in kinks):
        if not scope.assuming(*conditions).shows(unmarked(need)):
            if not scope.assuming(*conditions).shows(_or_crossed(need, target)):
                return None
            conditions.append(unmarked(need))
    for _ in range(int(order.value)):
        body = differentiate(body, target)
    return None if "diff" in body.heads else Derivative(body, tuple(conditions))


def _prepared(expr: Expr, order: int, scope: Scope, taken: frozenset[str]) -> Expr:
    """Rename indices apart, and set the lowest powers aside.

    The slope of x**k is k*x**(k - 1), which is undefined where x and k are both zero.
    """
    if not expr.heads & {"**", "Sum", "Product"}:
        return expr
    own = parts(expr, taken | scope.names)
    node = with_children(expr, (_prepared(p.expr, order, scope.inside(p), taken) for p in own))
    match node:
        case App("**", (base, exponent)) if constant(exponent) is None and base.names:
            if not scope.shows(condition(f"b != 0 or e >= {order}", b=base, e=exponent)):
                low = ((base**k, app("=", exponent, k)) for k in range(order))
                return app("Piecewise", *(part for piece in low for part in piece), node, TRUE)
    return node


def _or_crossed(requirement: Expr, target: Expr) -> Expr:
    """An argument that crosses the end of a domain leaves the function undefined on one side."""

    def change(node: Expr) -> Expr:
        match node:
            case App("edge", (inside, argument)):
                return app("or", inside, app("!=", differentiate(argument, target), 0))
        return node

    return transform(requirement, change)


def _at_kinks(body: Expr, target: Expr, order: int, scope: Scope) -> Derivative | None:
    if body.heads & {"diff", "Subs"}:
        return None
    conditions: list[Expr] = []
    for taken in range(order):
        (right, doubts), (left, more) = (_beside(body, target, side) for side in (1, -1))
        smooth = smoothness(right + left, frozenset({target_name(target)}))
        needs = (*doubts, *more, *(unmarked(need, kink=TRUE) for need in smooth))
        if not all(map(scope.assuming(*conditions).shows, needs)):
            return None
        if not taken and "Piecewise" in body.heads:  # beside the point, another branch or none
            here = requirements(body, scope.domain)
            conditions += [n for n in requirements(right + left, scope.domain) if n not in here]
        slopes = [differentiate(side, target) for side in (right, left)]
        if doubts:
            conditions += [app("=", right, body), app("=", left, body)]
        conditions.append(app("=", *slopes))
        body = slopes[0]
    return None if "diff" in body.heads else Derivative(body, tuple(conditions))


def _beside(expr: Expr, target: Expr, side: int) -> tuple[Expr, list[Expr]]:
    """`expr` with the branches that apply just to one side, and what that choice relies on."""
    if target_name(target) not in expr.names:
        return expr, []
    found = [(part, *_beside(part.expr, target, side)) for part in parts(expr)]
    doubts = [part.wrap(doubt) for part, _, own in found for doubt in own]
    node = with_children(expr, (child for _, child, _ in found))
    match node:
        case App(head, (left, right)) if head in RELATIONS:
            return _just_beside(node, target, side), [*doubts, _is_crossed(left - right, target)]
        case App(head, (*first, last)) if head in _CORNERS | _JUMPS:
            if len(first) > 1:
                return _beside(app(head, App(head, tuple(first)), last), target, side)
            pieces = definition_of(node)
            assert isinstance(pieces, App)
            switches = pieces.args[1:-1:2]
            if head in _JUMPS:  # at a corner, branches that touch without crossing share a slope
                doubts += [_is_crossed(s.children[0] - s.children[1], target) for s in switches]
            chosen = (_just_beside(a, target, side) if a in switches else a for a in pieces.args)
            return App("Piecewise", tuple(chosen)), doubts
    return node, doubts


def _just_beside(switch: Expr, target: Expr, side: int) -> Expr:
    assert isinstance(switch, App)
    left, right = switch.args
    trend = differentiate(left - right, target) * side
    on_it = app("and", app("=", left, right), app(switch.head, trend, 0))
    return app("or", app("and", app("!=", left, right), switch), on_it)


def _is_crossed(gap: Expr, target: Expr) -> Expr:
    """Where the gap is zero, its slope tells its sign on either side."""
    trend = differentiate(gap, target)
    if target_name(target) not in trend.names and "Piecewise" not in gap.heads:
        return TRUE
    return app("or", app("!=", gap, 0), app("!=", trend, 0))


def without_derivatives(expr: Expr, scope: Scope) -> Derivative:
    """Carry out every `diff` that can be, and say what their existence implies."""
    if "diff" not in expr.heads or is_analytic(expr):
        return Derivative(expr)
    match expr:
        case App("diff"):
            return derivative(expr, scope) or Derivative(expr)
        case App("Subs", (body, Var(name), value)):
            stand_in = fresh(name, scope.names | expr.names)
            inner = substitute(body, {name: stand_in})
            taken = without_derivatives(inner, scope.assuming(app("=", stand_in, value)))
            if taken.value != inner:
                at = {stand_in.name: value}
                conditions = tuple(substitute(c, at) for c in taken.conditions)
                return Derivative(substitute(taken.value, at), conditions)
            return Derivative(expr)
        case App(head) if head not in {"/", "**", "Product", *_PLAIN, *FUNCTIONS}:
            return Derivative(expr)
    children: list[Expr] = []
    implied: list[Expr] = []
    for part in parts(expr, scope.names):
        taken = without_derivatives(part.expr, scope.inside(part))
        children.append(taken.value)
        implied += map(part.wrap, taken.conditions)
    return Derivative(with_children(expr, children), tuple(implied))


def switches(node: App) -> Iterator[Expr]:
    """The plain conditions that would keep a `diff` away from kinks and edges."""
    body, target, _ = node.args
    yield from map(unmarked, smoothness(body, frozenset({target_name(target)})))
