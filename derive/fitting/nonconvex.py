"""Minimise a loss that is not convex, as far as a local search can."""

from dataclasses import replace

import numpy as np

from derive import losses
from derive.errors import FitError
from derive.fitting.descent import Settings, Solution, minimise
from derive.fitting.objective import Objective

_PROBES = np.array([-30, -8, -3, -1, -0.3, 0.3, 1, 3, 8, 30])


def bends_down(objective: Objective) -> bool:
    """Whether the loss shows a negative curvature, near a score of zero or near a label."""
    labels = np.repeat([objective.y.min(), objective.y.max()], 2 * len(_PROBES))
    scores = labels.reshape(2, 2, -1) * [[0], [1]] + _PROBES
    return bool(objective.hessian(labels, scores.ravel()).min() < 0)


def minimise_nonconvex(objective: Objective, settings: Settings, is_binary: bool) -> Solution:
    """Start where a convex loss ends, since from zero the search drifts onto a plateau."""
    convex = losses.logistic_loss if is_binary else losses.squared_loss
    pilot = replace(
        objective,
        y=np.where(objective.y == objective.y.max(), 1.0, -1.0) if is_binary else objective.y,
        value_and_gradient=convex.value_and_gradient,
        hessian=convex.hessian,
    )
    guess = minimise(pilot, Settings("auto", 1e-4, max_iter=10)).theta
    start = min(0 * guess, guess, key=lambda theta: objective.at(theta).value)
    solution = minimise(objective, settings, start)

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
