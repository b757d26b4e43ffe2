"""One search for every method: L-BFGS on top of a stand-in for the Hessian.

Newton's method rebuilds the Hessian at each step, gradient descent remembers no steps, and the
default climbs a ladder of ever better stand-ins whenever the next would pay for itself.
"""

import math
from collections import deque

from derive.fitting.curvature import DIAGONAL, cost, estimate, ladder
from derive.fitting.design import Array
from derive.fitting.line_search import advance
from derive.fitting.objective import Objective, Point

METHODS = ("auto", "newton", "lbfgs", "gradient_descent")


class Search:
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
