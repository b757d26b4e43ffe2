"""From data and a loss to a model, or to the reason why there is none."""

import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from derive.errors import InputError
from derive.fitting import inputs
from derive.fitting.choosing import read_loss
from derive.fitting.curvature import MOST_COLUMNS
from derive.fitting.descent import (
    FULL_PRECISION,
    Settings,
    Solution,
)
from derive.fitting.design import Design
from derive.fitting.inputs import Loss
from derive.fitting.model import Information, Model
from derive.fitting.objective import Objective, penalty_of
from derive.fitting.optimum import find_optimum
from derive.fitting.search import METHODS
from derive.fitting.threads import all_cores

_PENALISED_GAP = 1e-8
_FEW_ENTRIES = 2**15  # too few for BLAS to start threads, or for ours to be worth starting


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
    loss, params = read_loss(loss, params or {})
    matrix, columns = inputs.read_matrix(X), inputs.column_names(X)
    rows, width = matrix.shape
    _check_options(l2, method, max_iter, width)
    inputs.require_same_order(X, y, "y")
    inputs.require_same_order(X, sample_weight, "sample_weight")
    weights = inputs.read_weights(sample_weight, rows)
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
        objective, solution = find_optimum(objective, loss, settings, columns or range(width))
        information = _information(objective, solution, loss) if not l2 else None

    coef = objective.design.original(solution.theta)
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
