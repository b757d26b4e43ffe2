"""Put conditions of convergence the way a person would."""

from collections.abc import Callable, Iterator

from derive.language.expression import (
    MIRRORED,
    RELATIONS,
    TRUE,
    ZERO,
    App,
    Expr,
    app,
    joined,
    operands,
)
from derive.language.meaning import constant
from derive.prover.tidy import minus, plus, unsigned

MAX_CANDIDATES = 16


def both(*conditions: Expr) -> Expr:
    parts = (part for condition in conditions for part in operands("and", condition))
    return joined("and", dict.fromkeys(part for part in parts if part != TRUE))


def against_zero(relation: str, expr: Expr) -> Expr:
    """`t < 1` rather than `1 - t > 0`."""
    terms = operands("+", expr)
    match terms:
        case [App("log", (inner,))]:
            return app(relation, inner, 1)
        case [App("exp", (inner,)), other] if constant(other) == -1:
            return against_zero(relation, inner)
    left = plus(*(term for term in terms if not unsigned(term)[0]))
    right = plus(*(minus(term) for term in terms if unsigned(term)[0]))
    if constant(right) is None and not left.names:
        return app(MIRRORED[relation], right, left)
    if right == ZERO and len(terms) == 2 and constant(terms[1]) is not None:
        return app(relation, terms[0], minus(terms[1]))
    return app(relation, left, right)


def plainest(condition: Expr, implies: Callable[[Expr, Expr], bool]) -> Expr:
    """The same condition as a list of a few of its own relations, if it is one."""
    relations = list(dict.fromkeys(_relations(condition)))
    if not 1 < len(relations) <= MAX_CANDIDATES:
        return condition
    kept = list(operands("and", condition))
    if condition.heads & {"or", "!="}:
        bounds = (
            App(head, r.args) for heads in (("<=", ">="), "<>") for r in relations for head in heads
        )
        unequal = (relation for relation in relations if relation.head == "!=")
        kept = [c for c in dict.fromkeys((*unequal, *bounds)) if implies(condition, c)]
        if not implies(both(*kept), condition):
            return condition
    for candidate in list(kept):
        others = [other for other in kept if other != candidate]
        if implies(both(*others), candidate):
            kept = others
    return both(*kept)


def _relations(condition: Expr) -> Iterator[App]:
    if isinstance(condition, App) and condition.head in RELATIONS:
        yield condition
    elif isinstance(condition, App) and condition.head in {"and", "or"}:
        for part in condition.args:
            yield from _relations(part)
