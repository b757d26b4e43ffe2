"""Kinks and jumps: choose the branch that holds, and show that there is none to choose."""

from collections.abc import Callable

from derive.language.domain import index_range
from derive.language.expression import (
    ARITHMETIC,
    TRUE,
    App,
    Call,
    Expr,
    Var,
    app,
    substitute,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import branches_of, constant, smooth_domain_of
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.cases import Absent, Case

KINKS = frozenset({"Piecewise", "Abs", "Max", "Min", "sign", "KroneckerDelta", "xlogy"})

Judge = Callable[[App], bool]  # the truth of one relation or membership; may raise Stuck


class Break(Exception):
    """A range must be split at a point, for a relation to have one truth on each part."""

    def __init__(self, point: Expr) -> None:
        self.point = point


def truth(condition: Expr, judge: Judge) -> bool:
    match condition:
        case App("true"):
            return True
        case App("not", (inner,)):
            return not truth(inner, judge)
        case App("given", (guard, inner)):
            return not truth(guard, judge) or truth(inner, judge)
        case App("in", (member, App("set", values))):
            return truth(app("or", *(app("=", member, value) for value in values)), judge)
        case App("and" | "or" as head, parts):
            decisive, unknown = head == "or", False
            for part in parts:
                try:
                    if truth(part, judge) == decisive:
                        return decisive
                except Stuck:
                    unknown = True
                except Absent:  # this part is undefined, but it may never be reached
                    raise Stuck if unknown else Absent from None
            if unknown:
                raise Stuck
            return not decisive
    assert isinstance(condition, App)
    return judge(condition)


def branch(node: App, judge: Judge) -> Expr:
    """The branch that a kinked function or a `Piecewise` takes."""
    for value, condition in branches_of(node):
        if truth(condition, judge):
            return value
    raise Stuck


def without_kinks(expr: Expr, variable: Var, judge: Judge) -> Expr:
    """Take the branch of every kink in the variable. The judge sees no such kink itself."""

    def plain(relation: App) -> bool:
        return judge(App(relation.head, tuple(map(visit, relation.args))))

    def visit(node: Expr) -> Expr:
        if variable.name not in node.names or not isinstance(node, App | Call):
            return node
        if isinstance(node, App) and node.head in KINKS:
            return visit(branch(node, plain))
        if isinstance(node, App) and node.head not in ARITHMETIC and node.head not in FUNCTIONS:
            return node
        return with_children(node, map(visit, node.args))

    return visit(expr)


def is_smooth(expr: Expr, variables: frozenset[str], case: Case, at: Expr | None = None) -> bool:
    """Whether a defined expression has derivatives of all orders in the variables, jointly.

    With `at`, that is asked only where the one variable has this value.
    """

    def shown(condition: Expr) -> bool:
        there = substitute(condition, dict.fromkeys(variables, at)) if at else condition
        return there == TRUE or case.shows(there)

    if not expr.names & variables:
        return True
    match expr:
        case App("Sum", (body, Var(name), low, high)):
            if (limits := low + high).names & variables or "oo" in limits.heads:
                return False
            index = case.new_variable(expr, at or expr)
            inside = case.binding(index, *index_range(index, low, high))
            return is_smooth(substitute(body, {name: index}), variables, inside, at)
        case App("/", (_, bottom)):
            smooth = shown(app("!=", bottom, 0))
        case App("**", (base, exponent)):
            value = constant(exponent)
            if value is None or value.denominator > 1:
                smooth = shown(app(">", base, 0))
            else:
                smooth = value >= 0 or shown(app("!=", base, 0))
        case App(head) if head in FUNCTIONS:
            has_fixed_order = head != "polygamma" or not expr.args[0].names & variables
            smooth = has_fixed_order and len(expr.args) <= 2 and shown(smooth_domain_of(expr))
        case _:
            smooth = not isinstance(expr, App) or expr.head in ARITHMETIC
    return smooth and all(is_smooth(child, variables, case, at) for child in expr.children)


def open_range(variable: Expr, low: Expr, high: Expr) -> list[Expr]:
    ends = (app("<", low, variable), app("<", variable, high))
    return [end for end in ends if "oo" not in end.heads]
