"""Minimise a smooth objective.

One search serves every method: L-BFGS on top of a stand-in for the Hessian. Newton's method
rebuilds the Hessian at each step, gradient descent remembers no steps, and the default climbs a
ladder of ever better stand-ins whenever the next would pay for itself. The stand-in only
proposes to stop: a fresh lower bound on the Hessian decides.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from derive.fitting.curvature import DIAGONAL, cost, estimate, ladder, lower_bound
from derive.fitting.design import Array
from derive.fitting.line_search import advance, bottom
from derive.fitting.objective import Objective, Point

METHODS = ("auto", "newton", "lbfgs", "gradient_descent")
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
    search, tolerance = _Search(objective, point, settings.method), settings.tolerance
    checks = ladder(objective.design)
    if tolerance == FULL_PRECISION:
        checks = checks[-1:]
    caution = 2.0 * (checks[0] or 10)  # how far the bound is expected to exceed the estimate

    for _ in range(settings.max_iter + 1):
        point = search.point
        settings.report(point.value)
        goal = search.allowance(tolerance / caution)
        if search.gap <= goal:
            is_spent = search.gap <= search.allowance(FULL_PRECISION)
            check = checks[-1] if is_spent else checks[0]
            # Look well past the step: an outlier's curvature can be huge, yet about to vanish.
            bound = lower_bound(objective, point.theta + 30 * search.step, check)
            newton_step = -bound.solve(point.gradient)
            worst_gap = -point.gradient.dot(newton_step) / 2
            allowed = bound.trust * tolerance * abs(point.value) + bound.rounding(point.theta)
            if worst_gap <= max(allowed, FULL_PRECISION * abs(point.value)) and bound.trust:
                if check != 1 or bound.matrix is None:
                    return Solution(point.theta, True)
                last = objective.at(point.theta + newton_step)  # which squares the error
                is_lower = last.value <= point.value + search.noise
                return Solution((last if is_lower else point).theta, True, bound.matrix)
            if is_spent and check == DIAGONAL:  # too many columns for a sharper check
                search.rebuild()
                if search.gap <= search.allowance(1e-6 * tolerance):
                    return Solution(point.theta, True)
            excess = 2 * worst_gap / max(search.gap * bound.trust, 1e-300)
            if check != DIAGONAL and excess > 10 * caution:
                checks = checks[1:] or checks
                search.rebuild()
            else:
                caution = max(caution, excess)
        if not search.move(goal):
            break
    return Solution(search.point.theta, converged=False)


def minimise_quadratic(objective: Objective, settings: Settings) -> Solution:
    """One Newton step is exact, and worth its Hessian unless that is dear and not needed."""
    design = objective.design
    if settings.method != "auto" or (objective.l2 and cost(design, 1) > 5):
        return minimise(objective, settings)
    newton = replace(settings, method="newton", tolerance=FULL_PRECISION)
    return minimise(objective, newton, start=np.zeros(len(design.factor)))


class _Search:
    """A point, the L-BFGS step from it, and the gap that this step promises to close."""

    def __init__(self, objective: Objective, point: Point, method: str) -> None:
        self.objective, self.point, self.method = objective, point, method
        self.rungs = {"auto": ladder(objective.design), "newton": [1]}.get(method, [DIAGONAL])
        self.memory = 0 if method == "gradient_descent" else 12
        self.idle, self.least_gap = 0, math.inf  # idle counts steps that showed no progress
        self._restart()

    @property
    def gap(self) -> float:
        return self.gaps[-1]

    @property
    def noise(self) -> float:
        """Values this close cannot be told apart."""
        return self.allowance(1e-13) + 2 * abs(self.point.value) ** 0.5 * abs(self.rounding) ** 0.5

    def allowance(self, tolerance: float) -> float:
        """A share of the value, plus what the mere rounding of the scores does to it."""
        return tolerance * abs(self.point.value) + self.rounding

    def rebuild(self) -> None:
        self.rungs = self.rungs[1:] or self.rungs
        self._restart()

    def _restart(self) -> None:
        self.built_at = self.point.value
        self.curvature = estimate(self.objective, self.point.theta, self.rungs[0])
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=max(self.memory, 1))
        self.gaps: list[float] = []
        self._aim()

    def move(self, goal: float) -> bool:
        """Take one step towards a gap of `goal`; False if no lower point can be found."""
        while (moved := advance(self.objective, self.point, self.step, self.noise)) is None:
            if len(self.gaps) == len(self.rungs) == 1:
                return False
            self.rebuild()
        step, change = moved.theta - self.point.theta, moved.gradient - self.point.gradient
        if (product := step.dot(change)) > 0:
            self.pairs.append((step, change, product))
        fall, self.point = self.point.value - moved.value, moved
        self._aim()
        self.idle = 0 if fall > self.noise or self.gap < self.least_gap else self.idle + 1
        self.least_gap = min(self.least_gap, self.gap)
        if self.gap > goal and (self.method == "newton" or self._rebuilding_pays(goal)):
            self.rebuild()
        return moved.is_finite and self.idle < (50 if self.rungs == [1] else 1000)

    def _aim(self) -> None:
        """Find the step by the two-loop recursion."""
        solve, pairs = self.curvature.solve, self.pairs if self.memory else ()
        direction, shares = -self.point.gradient, []
        for step, change, product in reversed(pairs):
            shares.append(step.dot(direction) / product)
            direction -= shares[-1] * change
        direction = solve(direction)
        if self.pairs and self.curvature.matrix is None:
            _, change, product = self.pairs[-1]
            direction *= product / change.dot(solve(change))
        for step, change, product in pairs:
            direction += (shares.pop() - change.dot(direction) / product) * step
        self.step = direction
        self.gaps.append(-float(self.point.gradient.dot(direction)) / 2)
        self.rounding = self.curvature.rounding(self.point.theta)

    def _rebuilding_pays(self, goal: float) -> bool:
        """Whether the steps to come, at the present rate, cost more than a new curvature."""
        rung = self.rungs[:2][-1]
        steps, price = len(self.gaps) - 1, cost(self.objective.design, rung)
        if rung == DIAGONAL:  # a restart loses more than a slightly better diagonal gains
            return steps >= price and self.built_at > 2 * abs(self.point.value)
        if steps < 1.5 + price / 3:
            return False
        recent = min(steps, 2 + steps // 3)
        rate = self.gap / max(self.gaps[-1 - recent], 1e-300)
        return rate >= 1 or self.gap * rate ** ((price + 7) / recent) > goal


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
        search = _Search(sample, point, "auto")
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
