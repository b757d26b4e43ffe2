"""Induction on a whole number that ends a sum or a product, or stands in an exponent."""

from collections.abc import Iterator

from derive.language.domain import Domain
from derive.language.expression import (
    INTEGERS,
    App,
    Expr,
    Var,
    app,
    lift,
    occurrences,
    substitute,
    walk,
    with_children,
)
from derive.prover.relations import mentions_arrays
from derive.prover.scope import Scope

MARK = "#"  # ends the name of a variable that is under induction already


def by_induction(relation: App, scope: Scope) -> bool:
    if relation.head == "!=" or any(name.endswith(MARK) for name in relation.names):
        return False
    if mentions_arrays(relation, scope) or relation.names & scope.domain.random:
        return False
    counters = {name for node in walk(relation) for name in _counted(node)}
    names = sorted(counters & relation.names & scope.domain.integers)
    # A sum whose terms change with the variable is no help from one step to the next.
    sums = occurrences(relation, "Sum", "Product")
    names = [name for name in names if not any(name in _in_terms(node) for node in sums)]
    return any(_on(relation, name, scope) for name in names[:2])


def _in_terms(total: Expr) -> frozenset[str]:
    body, index, *_ = total.children
    return body.names - index.names


def _counted(node: Expr) -> frozenset[str]:
    match node:
        case App("Sum" | "Product" | "**" | "factorial" | "gamma" | "binomial", (*_, last)):
            return last.names
    return frozenset()


def _starts(n: Var, scope: Scope) -> Iterator[Expr]:
    for condition in scope.domain.conditions:
        match condition:
            case App(">=", (high, low)) | App("<=", (low, high)) if high == n:
                yield low
            case App(">", (high, low)) | App("<", (low, high)) if high == n:
                yield low + 1
    yield from map(lift, (1, 0))


def _on(relation: App, name: str, scope: Scope) -> bool:
    """The other conditions on the variable are dropped: smaller values need not meet them."""
    old, n = Var(name), Var(name + MARK)
    others = scope.within(Domain(tuple(c for c in scope.domain.conditions if name not in c.names)))
    starts = [
        start
        for start in _starts(old, scope)
        if name not in start.names
        and others.shows(app("in", start, INTEGERS))
        and not others.missing(start)
        and scope.shows(app(">=", old, start))
    ]
    start = next((s for s in starts if all(others.shows(app(">=", s, t)) for t in starts)), None)
    if start is None:
        return False
    general = others.assuming(app("in", n, INTEGERS), app(">=", n, start))
    hypothesis = substitute(relation, {name: n})
    if general.missing(hypothesis) or not others.shows(substitute(relation, {name: start})):
        return False
    goal = _at_next(hypothesis, n, general)
    before, after = (left - right for left, right in (hypothesis.children, goal.children))
    keeps_direction = app({"<": "<=", ">": ">="}.get(relation.head, relation.head), after, before)
    if general.shows(keeps_direction) or general.assuming(hypothesis).shows(goal):
        scope.note(f"induction on {name}")
        return True
    return False


def _at_next(expr: Expr, n: Var, scope: Scope) -> Expr:
    """The expression at n + 1, with each sum written as the old sum and one more term."""
    match expr:
        case App("Sum" | "Product" as head, (body, Var(index), low, high)):
            following = substitute(high, {n.name: n + 1})
            is_peeled = n.name not in (body + low).names and scope.shows(
                app("and", app("=", following, high + 1), app("<=", low, following))
            )
            if is_peeled:
                last = substitute(body, {index: following})
                return expr + last if head == "Sum" else expr * last
        case App(head, args) if head not in {"diff", "Subs"} and not expr.heads & {"Limit"}:
            if expr.heads & {"Sum", "Product"} and head != "Integral":
                return with_children(expr, (_at_next(argument, n, scope) for argument in args))
    return substitute(expr, {n.name: n + 1})
