"""Minimise a smooth objective: where to start, and when to stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from derive.fitting.curvature import DIAGONAL, cost, ladder, lower_bound
from derive.fitting.design import Array
from derive.fitting.line_search import bottom
from derive.fitting.objective import Objective, Point
from derive.fitting.search import Search

FULL_PRECISION = 1e-18  # as a relative gap: a last Newton step then leaves only rounding
_WARM_UP_STRIDE = 17


@dataclass(frozen=True)
class Settings:
    method: str
    tolerance: float  # for the gap to the least value, as a share of that value
    max_iter: int
    report: Callable[[float], None] = lambda value: None  # hears the objective at each iteration


@dataclass(frozen=True)
class Solution:
    theta: Array
    converged: bool
    hessian: Array | None = None
    slopes: Array | None = None  # of each row's loss, where a kink leaves a choice


def minimise(objective: Objective, settings: Settings, start: Array | None = None) -> Solution:
    point = _first_point(objective) if start is None else objective.at(start)
    if not point.is_finite:
        return Solution(point.theta, converged=False)
    search, tolerance = Search(objective, point, settings.method), settings.tolerance
    checks = ladder(objective.design)[-1 if tolerance == FULL_PRECISION else 0 :]
    caution = 2.0 * (checks[0] or 10)  # how far the bound is expected to exceed the estimate

    for _ in range(settings.max_iter + 1):
        settings.report(search.point.value)
        goal = search.allowance(tolerance / caution)
        if search.gap <= goal:
            is_spent = search.gap <= search.allowance(FULL_PRECISION)
            stride = checks[-1] if is_spent else checks[0]
            solution, worst_gap = _certify(search, stride, tolerance)
            if solution.converged:
                return solution
            excess = 2 * worst_gap / max(search.gap, 1e-300)
            if stride == DIAGONAL and is_spent:  # too many columns for a sharper check
                search.rebuild()
                if search.gap <= search.allowance(1e-6 * tolerance):
                    return Solution(search.point.theta, converged=True)
            elif stride != DIAGONAL and excess > 10 * caution:  # one of the two is far off
                checks = checks[1:] or checks
                search.rebuild()
            else:
                caution = max(caution, excess)
        if not search.move(goal):
            break
    return Solution(search.point.theta, converged=False)


def _certify(search: Search, stride: int, tolerance: float) -> tuple[Solution, float]:
    """Whether the search may stop, by a fresh lower bound on the Hessian, and the gap at worst."""
    objective, (theta, value, gradient) = search.objective, search.point
    # Look well past the step: an outlier's curvature can be huge, yet about to vanish.
    bound = lower_bound(objective, theta + 30 * search.step, stride)
    if not bound.trust:
        return Solution(theta, converged=False), math.inf
    newton_step, rounding = -bound.solve(gradient), bound.rounding(theta)
    gap = -gradient.dot(newton_step) / 2
    allowed = max(bound.trust * tolerance, FULL_PRECISION) * abs(value) + rounding
    is_perfect_fit = abs(value) <= 100 * rounding
    if not (gap <= allowed or is_perfect_fit):
        return Solution(theta, converged=False), gap / bound.trust
    if stride != 1 or bound.matrix is None:
        return Solution(theta, converged=True), gap
    last = objective.at(theta + newton_step)  # the true Hessian is at hand, and squares the error
    theta = last.theta if last.value <= value + search.noise else theta
    return Solution(theta, True, bound.matrix), gap


def minimise_quadratic(objective: Objective, settings: Settings) -> Solution:
    """One Newton step is exact, and worth its Hessian unless that is dear and not needed."""
    design = objective.design
    if settings.method != "auto" or (objective.l2 and cost(design, 1) > 5):
        return minimise(objective, settings)
    newton = replace(settings, method="newton", tolerance=FULL_PRECISION)
    return minimise(objective, newton, start=np.zeros(len(design.factor)))


def _first_point(objective: Objective) -> Point:
    """The best intercept or, on tall data, a rough optimum of a sample of the rows."""
    n, d = objective.design.X.shape
    theta, value = _best_intercept(objective.every(max(1, n // 2000)))
    if objective.design.is_sparse or n < _WARM_UP_STRIDE * max(20 * d, 500):
        return objective.at(theta)
    sample = objective.every(_WARM_UP_STRIDE)
    # A slight ridge keeps the sample's optimum finite where the sample alone is separable.
    ridge = 0.01 * np.abs(sample.curvatures(theta)).mean()
    sample = replace(sample, penalty=sample.penalty / _WARM_UP_STRIDE + ridge)
    point = _first_point(sample)
    if point.is_finite:
        search = Search(sample, point, "auto")
        for _ in range(10):
            chance = search.allowance(0.3 * d / len(sample.y))
            if search.gap <= chance or not search.move(chance):
                break
        point = objective.at(search.point.theta + search.step)
    return point if point.is_finite and point.value <= n * value else objective.at(theta)


def _best_intercept(objective: Objective) -> tuple[Array, float]:
    """Coefficients with a good intercept and nothing else, and the mean loss without it."""
    n, d = objective.design.X.shape
    theta = np.zeros(d + 1)

    def sums(intercept: float) -> tuple[float, float]:
        values, slopes = objective.losses(np.full(n, intercept))
        return float(values.sum()), float(slopes.sum())

    def line(length: float) -> tuple[float, float]:
        value, slope = sums(length * step)
        return value, slope * step

    values, slopes = objective.losses(np.zeros(n))
    value, slope = float(values.sum()), float(slopes.sum())
    if objective.design.factor[0] and abs(slope) > np.abs(slopes).sum() / 2:  # most pull one way
        step = -math.copysign(2, slope)
        theta[0] = step * bottom(line, slope * step, value, flatness=1e-3)
    return theta, value / n
