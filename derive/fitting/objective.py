"""sum(weights * loss(y, Z @ theta)) + sum(penalty * theta**2) / 2, and its derivatives."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from derive.fitting.design import Array, Design
from derive.fitting.threads import add_up

_ALL = slice(None)
_PROBES = np.array([-30, -8, -3, -1, -0.3, 0.3, 1, 3, 8, 30])


class Point(NamedTuple):
    theta: Array
    value: float
    gradient: Array

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.value + self.gradient.sum()))


@dataclass(frozen=True)
class Objective:
    design: Design
    y: Array
    weights: Array | None
    l2: float
    value_and_gradient: Callable[[Array, Array], tuple[Array, ...]]
    hessian: Callable[[Array, Array], Array]
    penalty: Array

    @property
    def counted(self) -> Array:
        """1 for each row that has any weight, and 0 for the others."""
        return np.ones(len(self.y)) if self.weights is None else np.sign(self.weights)

    def without(self, columns: list[int]) -> "Objective":
        design = self.design.without(columns)
        return replace(self, design=design, penalty=penalty_of(design, self.l2))

    def every(self, stride: int) -> "Objective":
        """The terms of every `stride`-th row, with the whole penalty."""
        if stride == 1:
            return self
        weights = None if self.weights is None else self.weights[::stride]
        y = np.ascontiguousarray(self.y[::stride])
        return replace(self, design=self.design.every(stride), y=y, weights=weights)

    def at(self, theta: Array) -> Point:
        """The value and the gradient, in one reading of X."""

        def term(rows: slice) -> Array:
            Z = self.design.operator(rows)
            values, slopes = self.losses(Z @ theta, rows)
            sums = np.empty(len(theta) + 1)
            sums[0], sums[1:] = values.sum(), slopes @ Z
            return sums

        sums, pull = self.design.total(term), self.penalty * theta
        return Point(theta, float(sums[0] + pull.dot(theta) / 2), sums[1:] + pull)

    def along(self, theta: Array, step: Array) -> Callable[[float], tuple[float, float]]:
        """The value and the slope at theta + t * step, as a function of t that never reads X."""
        scores, change = self.design.scores(theta), self.design.scores(step)

        def value_and_slope(t: float) -> tuple[float, float]:
            def term(rows: slice) -> Array:
                values, slopes = self.losses(scores[rows] + t * change[rows], rows)
                return np.array([values.sum(), slopes.dot(change[rows])])

            moved = theta + t * step
            pull = self.penalty * moved
            value, slope = add_up(term, chunks)
            return float(value + pull.dot(moved) / 2), float(slope + pull.dot(step))

        chunks = [slice(start, start + 2**15) for start in range(0, len(scores), 2**15)]
        return value_and_slope

    def losses(self, scores: Array, rows: slice = _ALL) -> tuple[Array, Array]:
        """Each row's weighted loss, and its slope in the score."""
        values, slopes = self.value_and_gradient(self.y[rows], scores)
        return self._weighted(values, rows), self._weighted(slopes, rows)

    def curvatures(self, theta: Array) -> Array:
        """Each row's weighted second derivative in the score."""
        return self._weighted(self.hessian(self.y, self.design.scores(theta)), _ALL)

    def curvature_range(self) -> tuple[float, float]:
        """The least and greatest second derivative of the loss, probed near zero and the labels."""
        low, high = self.y.min(), self.y.max()
        labels = np.array([low, high]).repeat(2 * len(_PROBES))
        curvatures = self.hessian(labels, np.add.outer([0, low, 0, high], _PROBES).ravel())
        return curvatures.min(), curvatures.max()

    def _weighted(self, terms: Array, rows: slice) -> Array:
        if self.weights is None:
            return terms
        # A row without weight counts for nothing, even where its loss overflows.
        return np.where(self.weights[rows] > 0, terms * self.weights[rows], 0.0)


def penalty_of(design: Design, l2: float) -> Array:
    """The L2 penalty on each coefficient of Z. One that is switched off is held at zero by it."""
    penalty = (l2**0.5 * design.factor) ** 2
    penalty[0] = 0
    penalty[design.factor == 0] = 1
    return penalty
