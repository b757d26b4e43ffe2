"""Choose a solver, and accept its answer only if it is a finite optimum."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from derive.errors import FitError
from derive.fitting import inputs, separation
from derive.fitting.dependence import dependent_columns
from derive.fitting.descent import (
    Settings,
    Solution,
    minimise,
    minimise_quadratic,
)
from derive.fitting.inputs import Loss, listed
from derive.fitting.kinked import minimise_kinked
from derive.fitting.nonconvex import minimise_nonconvex
from derive.fitting.objective import Objective

Solver = Callable[..., Solution]  # of an objective, settings and perhaps a start

_PATIENCE = 40  # iterations without a penalty, before separation is suspected


def find_optimum(
    objective: Objective, loss: Loss, settings: Settings, names: Sequence[object]
) -> tuple[Objective, Solution]:
    """The objective without its redundant columns, and its minimum. `names` are X's columns'."""
    X, solve = objective.design.X, _solver(objective, loss)
    if objective.l2:
        if objective.design.factor[0] and len(loss.labels or ()) != 2:
            _require_finite_intercept(objective)
        solution = solve(objective, settings)
    else:
        inputs.require_finite(X, names)
        objective = _drop_dependent_columns(objective, names)
        solution = _solve_unpenalised(solve, objective, settings, names)
    if not (solution.converged and np.isfinite(objective.design.original(solution.theta)).all()):
        inputs.require_finite(X, names)  # looked for late, which saves a pass over X
        raise FitError(_why_unconverged(objective, settings))
    inputs.require_no_giant(X, solution.theta, names)
    return objective, solution


def _solver(objective: Objective, loss: Loss) -> Solver:
    if loss.kinked:
        return minimise_kinked
    least, greatest = objective.curvature_range()
    if least < 0:
        return partial(minimise_nonconvex, is_binary=len(loss.labels or ()) == 2)
    return minimise_quadratic if least == greatest > 0 else minimise


def _require_finite_intercept(objective: Objective) -> None:
    """The penalty holds everything but the intercept, which runs off if all rows pull one way."""
    y = objective.y if objective.weights is None else objective.y[objective.weights > 0]
    sides = separation.sides_of(replace(objective, y=np.array([y.min(), y.max()])))
    if abs(sides.sum()) == 2 and abs(separation.sides_of(replace(objective, y=y)).sum()) == len(y):
        raise FitError(_why_separated([]))


def _drop_dependent_columns(objective: Objective, names: Sequence[object]) -> Objective:
    redundant = dependent_columns(objective)
    if not redundant:
        return objective
    reasons = []
    for column, sources in list(redundant.items())[:10]:
        others = [names[k - 1] for k in sources if k]
        reason = f"follows from {listed(others)}" if others else "is constant"
        reasons.append(f"column {names[column - 1]!r} {reason}")
    more = f"; {len(redundant) - 10} more are redundant" if len(redundant) > 10 else ""
    warnings.warn(
        f"the coefficients are not unique: {'; '.join(reasons)}{more}. A redundant column gets "
        "the coefficient 0, which leaves the predictions as they are",
        stacklevel=4,
    )
    return objective.without(list(redundant))


def _solve_unpenalised(
    solve: Solver, objective: Objective, settings: Settings, names: Sequence[object]
) -> Solution:
    """Solve, and make sure that what was found is not merely a point on the way to infinity."""
    sides = separation.sides_of(objective)
    if not sides.any():
        return solve(objective, settings)

    def require_no_separation(solution: Solution) -> None:
        slopes = solution.slopes
        if slopes is None:
            slopes = objective.losses(objective.design.scores(solution.theta))[1]
        if separation.rules_out_separation(objective, slopes, sides):
            return
        direction = separation.separating_direction(objective, sides, solution.theta)
        if direction is not None:
            sizes = np.abs(direction[1:])
            used = [k for k in np.argsort(-sizes) if sizes[k] > 1e-7 * np.abs(direction).max()]
            raise FitError(_why_separated([names[k] for k in used]))
        if solution.converged and separation.levels_off(objective, sides):
            raise FitError(
                "no finite optimum: this loss levels off, so that ever larger coefficients fit "
                "these data ever better. Set l2 above zero"
            )

    if solve is minimise_kinked or settings.max_iter <= _PATIENCE:
        solution = solve(objective, settings)
    else:
        solution = solve(objective, replace(settings, max_iter=_PATIENCE))
        if not solution.converged:
            require_no_separation(solution)
            rest = replace(settings, max_iter=settings.max_iter - _PATIENCE)
            solution = solve(objective, rest, solution.theta)
    require_no_separation(solution)
    return solution


def _why_separated(columns: Sequence[object]) -> str:
    if not columns:
        return "no finite optimum: every label pulls the intercept the same way, without end"
    subject = (
        f"column {columns[0]!r} predicts"
        if len(columns) == 1
        else f"columns {listed(columns)} together predict"
    )
    return (
        f"no finite optimum: {subject} some or all of the labels perfectly (separation), so the "
        "coefficients grow without end. Set l2 above zero, or leave out a column"
    )


def _why_unconverged(objective: Objective, settings: Settings) -> str:
    if not objective.at(0 * objective.penalty).is_finite:
        return "the loss or its gradient overflows, or is undefined, where every score is zero"
    advice = "try method='auto'" if settings.method != "auto" else "try a larger l2"
    return f"the fit did not converge; raise max_iter from {settings.max_iter:,}, or {advice}"
