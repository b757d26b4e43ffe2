"""Integrals, limits, series, closed forms of finite sums, and induction."""

from functools import partial

from derive.language.expression import TRUE, App, Expr, Var, operands, substitute
from derive.prover.analysis.cases import by_cases, new_variable
from derive.prover.analysis.closing import closed, convergence
from derive.prover.analysis.comparison import by_integrands
from derive.prover.analysis.constants import with_known_constants
from derive.prover.analysis.induction import by_induction
from derive.prover.analysis.limits import one_sided
from derive.prover.scope import Scope

MAX_TACTICS = 2  # deeper inside other methods, a closed form or an induction seldom pays


def close(expr: Expr, scope: Scope) -> tuple[Expr, tuple[Expr, ...]]:
    """Closed forms for the integrals, limits and series, and what they need beyond the scope.

    Each replaced node exists exactly where the conditions hold. The others are left as they are.
    """
    result = closed(expr, scope)
    if result.value == expr:
        return expr, ()
    return with_known_constants(result.value, scope), _listed(result.condition)


def exists(node: App, scope: Scope) -> tuple[Expr, ...] | None:
    """What an integral with no closed form needs in order to exist; None if that is unknown."""
    condition = convergence(node, scope)
    return None if condition is None else _listed(condition)


def _listed(condition: Expr) -> tuple[Expr, ...]:
    return tuple(part for part in operands("and", condition) if part != TRUE)


def shows(relation: App, scope: Scope) -> bool:
    """A relation with finite sums, whole numbers or integrals that have no closed form."""
    if scope.search.tactics > MAX_TACTICS:
        return False
    if "Integral" in relation.heads:
        return by_integrands(relation, scope)
    result = closed(relation, scope, finite=True)
    goal = with_known_constants(result.value, scope)
    is_shown = result.value != relation and scope.assuming(result.condition).shows(goal)
    return is_shown or by_induction(relation, scope)


def limit(expr: Expr, variable: Var, point: Expr, side: int, scope: Scope) -> Expr | None:
    """The limit from above (`side` 1) or below (-1), or None if it is unknown.

    It may be `oo`, `-oo` or a `Piecewise` in the parameters. What the scope says about the variable
    is not used.
    """
    near = new_variable(scope, expr, point)
    method = partial(one_sided, substitute(expr, {variable.name: near}), near, point, side)
    result = by_cases(method, scope)
    return result.value if result and result.condition == TRUE else None
