"""The exact value and derivatives of a formula, with a one-sided derivative at each kink."""

from functools import lru_cache

from derive.codegen.operations import nodes
from derive.codegen.program import Problem
from derive.language.expression import (
    FALSE,
    ONE,
    RELATIONS,
    TRUE,
    App,
    Expr,
    Var,
    app,
    replace_all,
    substitute,
    transform,
    with_children,
)
from derive.language.meaning import COMPARE, constant, definition_of
from derive.prover.derivatives import differentiate
from derive.prover.scope import Scope
from derive.prover.tidy import number

_BRANCHING = {"Abs", "Max", "Min", "sign", "KroneckerDelta", "xlogy", "binomial"}


@lru_cache(maxsize=1000)
def branched(expr: Expr) -> Expr:
    """With every choice between branches written as `Piecewise`."""
    if isinstance(expr, App) and expr.head in _BRANCHING:
        return branched(definition_of(expr) or expr)
    return with_children(expr, map(branched, expr.children)) if expr.heads & _BRANCHING else expr


def side(problem: Problem) -> Expr:
    """The direction of a derivative at a kink: towards a larger margin, or else to the right."""
    label = problem.args[0]
    return Var(label) if problem.choices.get(label) == (-1, 1) else ONE


def exact_outputs(problem: Problem) -> dict[str, Expr]:
    """Each output that the program is to compute."""
    wrt = Var(problem.wrt)

    def beside(node: Expr) -> Expr:
        """A test, as it comes out just to one side of the point."""
        if not (isinstance(node, App) and node.head in RELATIONS and problem.wrt in node.names):
            return node
        left, right = node.args
        drift = side(problem) * differentiate(left - right, wrt)
        labels = [dict.fromkeys(side(problem).names, number(value)) for value in (-1, 1)]
        rates = {constant(substitute(drift, label)) for label in labels}
        if node.head in ("=", "!="):
            return node if rates == {0} else TRUE if node.head == "!=" else FALSE
        strict = node.head[0]
        if len(rates) == 1 and (rate := rates.pop()):
            return app(strict + "=" * COMPARE[strict](rate, 0), left, right)
        tie = app("and", app("=", left, right), app(node.head, drift, 0))
        return app("or", app(strict, left, right), tie)

    gradient = differentiate(transform(branched(problem.formula), beside), wrt)
    outputs = {"value": problem.formula, "gradient": gradient}
    outputs["hessian"] = differentiate(gradient, wrt)
    if not is_kinked(problem) and not branched(problem.formula).heads & {"=", "!="}:
        outputs["gradient"] = differentiate(branched(problem.formula), wrt)  # no side to take
    return outputs | ({"mean": problem.mean} if problem.mean is not None else {})


def is_kinked(problem: Problem) -> bool:
    """Whether the gradient may jump: it is not proved to be the same on both sides of a test."""
    formula, scope = branched(problem.formula), Scope(problem.domain)

    def slope_if(test: Expr, outcome: Expr) -> Expr:
        decided = replace_all(formula, {test: outcome})
        return differentiate(decided, Var(problem.wrt))

    tests = [n for n in nodes([formula]) if isinstance(n, App) and n.head in RELATIONS]
    return not all(
        scope.assuming(App("=", test.args)).shows(
            app("=", slope_if(test, TRUE), slope_if(test, FALSE))
        )
        for test in tests
        if problem.wrt in test.names
    )
