"""Minimise a loss that is not convex, as far as a local search can."""

from dataclasses import replace

import numpy as np

from derive import losses
from derive.errors import FitError
from derive.fitting.descent import Settings, Solution, minimise
from derive.fitting.design import Array
from derive.fitting.objective import Objective


def minimise_nonconvex(
    objective: Objective, settings: Settings, start: Array | None = None, *, is_binary: bool
) -> Solution:
    start = _convex_optimum(objective, is_binary) if start is None else start
    solution = minimise(objective, settings, start)
    if not solution.converged:
        return solution

    value = objective.at(solution.theta).value
    far = (1e6 + 2 * np.abs(objective.y).max()) * objective.design.factor[0]
    for intercept in (-far, far) if far else ():
        if objective.losses(np.full(len(objective.y), intercept))[0].sum() <= value + 1e-9 * abs(
            value
        ):
            raise FitError(
                "no finite optimum was found: this loss levels off, and an endless intercept fits "
                "as well as any coefficients did. Try a smaller l2, or a convex loss"
            )
    return solution


def _convex_optimum(objective: Objective, is_binary: bool) -> Array:
    """A good start. From zero, the search tends to drift onto a plateau."""
    convex = losses.logistic_loss if is_binary else losses.squared_loss
    pilot = replace(
        objective,
        y=np.where(objective.y == objective.y.max(), 1.0, -1.0) if is_binary else objective.y,
        value_and_gradient=convex.value_and_gradient,
        hessian=convex.hessian,
    )
    guess = minimise(pilot, Settings("auto", 1e-4, max_iter=10)).theta
    return min(0 * guess, guess, key=lambda theta: objective.at(theta).value)
