"""Small tools for drafts, the trees that `grammar` reads."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

from derive.language.expression import App, Call, Expr, Span, Var, with_children

UNSAID = Var("?")  # the variable of `\nabla f`, which only the definition of f can tell


def placed(expr: Expr, span: Span | None) -> Expr:
    return expr if expr.span == span else replace(expr, span=span)


def rebuilt(expr: Expr, children: Iterable[Expr]) -> Expr:
    """Like `with_children`, but the node keeps its place in the text."""
    return placed(with_children(expr, children), expr.span)


def rewritten(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Like `transform`, but what replaces a node takes its place in the text."""
    inner = rebuilt(expr, (rewritten(child, change) for child in expr.children))
    return placed(change(inner), expr.span)


def unplaced(expr: Expr) -> Expr:
    """The same tree, with no claim to any text."""
    if isinstance(expr, App | Call):
        return replace(expr, args=tuple(map(unplaced, expr.args)), span=None)
    return placed(expr, None)


def with_own_spans(expr: Expr) -> Expr:
    """Parts that one macro has made share its text, so none of them can be edited there."""
    spans = sorted(child.span for child in expr.children if child.span)
    shared = {span for pair in pairwise(spans) if pair[0][1] > pair[1][0] for span in pair}
    if not isinstance(expr, App | Call):
        return expr
    parts = (unplaced(c) if c.span in shared else with_own_spans(c) for c in expr.args)
    return replace(expr, args=tuple(parts))


def family(expr: Expr) -> str | None:
    """`x` for the symbol x, and `x_` for x with any subscript."""
    match expr:
        case Var(name):
            return name
        case App("index", (Var(name), *_)):
            return f"{name}_"
    return None
