"""From data and a loss to a model, or to the reason why there is none."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from derive.errors import FitError, InputError
from derive.fitting import inputs, separation
from derive.fitting.curvature import MOST_COLUMNS
from derive.fitting.dependence import dependent_columns
from derive.fitting.descent import (
    FULL_PRECISION,
    Settings,
    Solution,
    minimise,
    minimise_quadratic,
)
from derive.fitting.design import Design
from derive.fitting.inputs import Loss, listed
from derive.fitting.kinked import minimise_kinked
from derive.fitting.model import Information, Model
from derive.fitting.nonconvex import minimise_nonconvex
from derive.fitting.objective import Objective, penalty_of
from derive.fitting.search import METHODS
from derive.fitting.threads import all_cores

Solver = Callable[[Objective, Settings], Solution]

_PENALISED_GAP = 1e-8
_FEW_ENTRIES = 2**15  # too few for BLAS to start threads, or for ours to be worth starting
_PATIENCE = 40  # iterations without a penalty, before separation is suspected


def fit(
    X: Any,
    y: Any,
    loss: str | Loss = "logistic_loss",
    l2: float = 0.0,
    *,
    sample_weight: Any = None,
    params: Mapping[str, float] | None = None,
    intercept: bool = True,
    method: str = "auto",
    max_iter: int = 10_000,
    progress: Callable[[int, float], object] | None = None,
) -> Model:
    """Minimise sum(sample_weight * loss(y, intercept + X @ coef)) + l2/2 * |coef|^2.

    X is an array, a data frame or a SciPy sparse matrix. `loss` is a library loss's name,
    "FILE.py:NAME" or a compiled loss, and `params` sets its parameters. `method` is "auto",
    "newton", "lbfgs" or "gradient_descent". `progress` hears each iteration's number and objective.

    Raises InputError for unusable input, and FitError unless a finite optimum was reached.
    """
    loss, params = inputs.read_loss(loss, params or {})
    matrix, columns = inputs.read_matrix(X), inputs.column_names(X)
    rows, width = matrix.shape
    _check_options(l2, method, max_iter, width)
    inputs.require_same_order(X, y, "y")
    inputs.require_same_order(X, sample_weight, "sample_weight")
    weights = inputs.read_weights(sample_weight, rows)
    names = columns or range(width)
    history: list[float] = []

    def report(value: float) -> None:
        history.append(value)
        if progress:
            progress(len(history) - 1, value)

    tolerance = _PENALISED_GAP if l2 and method != "newton" else FULL_PRECISION
    settings = Settings(method, tolerance, max_iter, report)
    threads = all_cores() if max(matrix.size, 8 * width**2) > _FEW_ENTRIES else nullcontext()
    # A trial step may overflow, which the solvers see for themselves.
    with np.errstate(all="ignore"), threads:
        labels, classes = inputs.read_labels(y, rows, loss, params, weights)
        design = Design.standardise(matrix, bool(intercept), l2)
        objective = Objective(
            design,
            labels,
            weights,
            l2,
            partial(loss.value_and_gradient, **params),
            partial(loss.hessian, **params),
            penalty_of(design, l2),
        )
        solve = _solver(objective, loss)
        if l2:
            if intercept and classes is None:
                _require_finite_intercept(objective)
            solution = solve(objective, settings)
        else:
            inputs.require_finite(matrix, names)
            objective = _drop_dependent_columns(objective, names)
            solution = _solve_unpenalised(solve, objective, settings, names)
        coef = objective.design.original(solution.theta)
        if not (solution.converged and np.isfinite(coef).all()):
            inputs.require_finite(matrix, names)  # looked for late, which saves a pass over X
            raise FitError(_why_unconverged(history, settings))
        inputs.require_no_giant(matrix, solution.theta, names)
        information = _information(objective, solution, loss) if not l2 else None

    support = None if solution.slopes is None else np.flatnonzero(solution.slopes)
    return Model(
        coef=coef[1:],
        intercept=float(coef[0]),
        columns=columns,
        classes=classes,
        loss=loss,
        params=params,
        l2=float(l2),
        rows=rows,
        history=np.array(history),
        support_vectors=support,
        _has_intercept=bool(intercept),
        _information=information,
    )


def _check_options(l2: float, method: str, max_iter: int, width: int) -> None:
    if not (isinstance(l2, Real) and 0 <= l2 < math.inf):
        raise InputError(f"l2 must be a finite number, zero or more, not {l2!r}")
    if method not in METHODS:
        raise InputError(
            f"no method is named {method!r}; {inputs.suggestion(str(method), METHODS)}"
        )
    if not (isinstance(max_iter, Integral) and max_iter > 0):
        raise InputError(f"max_iter must be a whole number above zero, not {max_iter!r}")
    if width > MOST_COLUMNS and (method == "newton" or not l2):
        raise InputError(
            f"X has {width:,} columns; more than {MOST_COLUMNS:,} need l2 above zero, "
            "and a method other than 'newton'"
        )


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
        stacklevel=3,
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

    if solve is not minimise or settings.max_iter <= _PATIENCE:
        solution = solve(objective, settings)
    else:
        solution = solve(objective, replace(settings, max_iter=_PATIENCE))
        if not solution.converged:
            require_no_separation(solution)
            rest = replace(settings, max_iter=settings.max_iter - _PATIENCE)
            solution = minimise(objective, rest, solution.theta)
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


def _why_unconverged(history: list[float], settings: Settings) -> str:
    if not history:
        return "the loss or its gradient overflows, or is undefined, where every score is zero"
    advice = "try method='auto'" if settings.method != "auto" else "try a larger l2"
    return f"the fit did not converge; raise max_iter from {settings.max_iter:,}, or {advice}"


def _information(objective: Objective, solution: Solution, loss: Loss) -> Information | None:
    """What the standard errors need, taken now so that the model keeps no hold on X."""
    if not loss.likelihood or solution.hessian is None:
        return None
    design, weights = objective.design, objective.weights
    if not loss.dispersion:
        return Information(solution.hessian, design.centre, design.factor, 1.0, math.inf)
    count = len(objective.y) if weights is None else weights.sum()
    freedom = float(count - np.count_nonzero(design.factor))
    if freedom <= 0:
        return None
    # Pearson's estimate: the slopes' variance is the dispersion times their mean curvature.
    scores = design.scores(solution.theta)
    squares = objective.value_and_gradient(objective.y, scores)[1] ** 2
    curvature = np.average(objective.hessian(objective.y, scores), weights=weights)
    dispersion = np.average(squares, weights=weights) / curvature * count / freedom
    return Information(solution.hessian, design.centre, design.factor, dispersion, freedom)
