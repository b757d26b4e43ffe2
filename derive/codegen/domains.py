"""What generated code needs to know about a problem's domain."""

from functools import lru_cache
from math import inf

from derive.codegen.program import Problem, all_of
from derive.language.domain import Domain
from derive.language.expression import MIRRORED, TRUE, App, Expr, Var, app, operands
from derive.language.meaning import constant
from derive.prover.scope import Scope

# Rounding could turn a test with other functions in it the wrong way, far from its boundary.
_SAFE_TO_TEST = {"+", "*", "/", "neg", "**", "Abs", "<=", ">=", "=", "and", "or", "in", "Z", "set"}


def closed_domain(problem: Problem) -> tuple[Expr, ...]:
    """Conditions outside which the result is NaN. They allow edges, where a limit may exist."""
    return _closed_domain(problem.formula, problem.domain, problem.wrt)


@lru_cache(maxsize=100)
def _closed_domain(formula: Expr, domain: Domain, wrt: str) -> tuple[Expr, ...]:
    stated = [_closure(c) for c in domain.constraints if wrt in c.names]
    implied = [c for c in map(_closure, Scope(domain).missing(formula)) if c.heads <= _SAFE_TO_TEST]
    return tuple(c for c in operands("and", all_of(*stated, *implied)) if c != TRUE)


def _closure(condition: Expr) -> Expr:
    match condition:
        case App("<" | ">" as head, sides):
            return App(f"{head}=", sides)
        case App("!=" | "not"):
            return TRUE
        case App("and", parts):
            return all_of(*map(_closure, parts))
        case App("or", parts):
            closed = list(map(_closure, parts))
            return TRUE if TRUE in closed else app("or", *closed)
    return condition


def label_bounds(problem: Problem) -> tuple[float, float]:
    """The closure of the first argument's range, as far as plain bounds give it."""
    label = Var(problem.args[0])
    if values := problem.choices.get(label.name):
        return min(values), max(values)
    bounds: dict[str, list[float]] = {">": [-inf], "<": [inf]}
    for condition in problem.domain.constraints:
        if isinstance(condition, App) and condition.head[0] in bounds and label in condition.args:
            is_left = condition.args[0] == label
            if (bound := constant(condition.args[is_left])) is not None:
                bounds[(condition.head if is_left else MIRRORED[condition.head])[0]].append(
                    float(bound)
                )
    return max(bounds[">"]), min(bounds["<"])
