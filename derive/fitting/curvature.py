"""Stand-ins for the Hessian, from a cheap diagonal to the real thing, and what each costs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from derive.fitting.design import Array, Design
from derive.fitting.objective import Objective

MOST_COLUMNS = 5000  # for a Hessian, which then takes 200 MB
DIAGONAL = 0  # in place of a stride: no cross terms between columns
_FLAT = 1e-100  # a curvature whose inverse would overflow further on
_STRIDES = (17, 5)  # primes, which seldom match a period of the rows


@dataclass(frozen=True)
class Curvature:
    solve: Callable[[Array], Array]  # multiplies by the inverse
    diagonal: Array
    matrix: Array | None = None  # where it is the Hessian itself
    trust: float = 1.0  # less where it had to be damped, and zero at a saddle

    def rounding(self, theta: Array) -> float:
        """The gap that the mere rounding of the scores leaves."""
        return 1e-30 * float(self.diagonal.dot(theta * theta))


def ladder(design: Design) -> list[int]:
    """The strides worth taking through the rows for a Hessian, cheapest first."""
    n, d = design.X.shape
    if d > MOST_COLUMNS:
        return [DIAGONAL]
    if cost(design, 1) > 6 and (design.is_sparse or n < 6 * d * _STRIDES[-1]):
        return [DIAGONAL, 1]
    return [stride for stride in _STRIDES if n >= stride * max(6 * d, 500)] + [1]


def cost(design: Design, stride: int) -> float:
    """The time to build a curvature, in iterations. The nanoseconds are measured, and rough."""
    if stride == DIAGONAL:
        return 3
    n, d = design.X.shape
    width = design.entries / n
    iteration = 35_000 + n * (4 + width * (2 if design.is_sparse else 0.3))
    row = 4 + width * (1 + width * (4 if design.is_sparse else 0.02))
    return (20_000 + row * n / stride + 0.02 * d**3) / iteration


def estimate(objective: Objective, theta: Array, stride: int) -> Curvature:
    """The best guess at the Hessian that every `stride`-th row gives."""
    if stride == DIAGONAL:
        return _diagonal(objective, theta, keep_spread=True)
    sample = objective.every(stride)
    curvature = _full(sample, theta, stride)
    return curvature if stride == 1 else _denoised(curvature, len(sample.y))


def lower_bound(objective: Objective, theta: Array, stride: int) -> Curvature:
    """At most the Hessian of a convex objective, since it leaves out terms and adds none."""
    if stride == DIAGONAL:
        return _diagonal(objective, theta, keep_spread=False)
    return _full(objective.every(stride), theta, 1)


def cholesky(matrix: Array, least_pivot: float = 1e-14) -> Callable[[Array], Array] | None:
    """A solver for `matrix`; None unless each column has this share independent of the others."""
    factor, failed = dpotrf(matrix.T, lower=True, clean=False)
    if failed or not (factor.diagonal() ** 2 - least_pivot * matrix.diagonal()).min() > _FLAT:
        return None
    return lambda vector: dpotrs(factor, vector, lower=True)[0]


def _full(objective: Objective, theta: Array, scale: int) -> Curvature:
    def matrix_of(curvatures: Array) -> Array:
        matrix = objective.design.gram(curvatures if scale == 1 else scale * curvatures)
        matrix.flat[:: len(matrix) + 1] += objective.penalty
        return matrix

    curvatures = objective.curvatures(theta)
    matrix = matrix_of(curvatures)
    if solve := cholesky(matrix):
        return Curvature(solve, matrix.diagonal(), matrix)
    # Flat or bent the wrong way: any positive definite matrix still gives a direction downhill.
    true_diagonal = np.abs(matrix.diagonal())
    matrix = matrix_of(np.abs(curvatures) + _slight_curvature(objective, theta))
    diagonal = np.maximum(matrix.diagonal(), 10 * _FLAT)
    for damping in 10.0 ** np.arange(-13, 2, 2):
        np.fill_diagonal(matrix, diagonal * (1 + damping))
        if solve := cholesky(matrix):
            break
    trust = 0.0 if curvatures.min() < -1e-9 * curvatures.max() else 1e-6
    return Curvature(solve or (lambda vector: vector / diagonal), true_diagonal, None, trust)


def _slight_curvature(objective: Objective, theta: Array) -> Array:
    """For each row, far less than a parabola with the usual value and slope would have."""
    values, slopes = map(np.abs, objective.losses(objective.design.scores(theta)))
    return 1e-9 * slopes.mean() / (values.sum() + 1e-300) * slopes.sum() * objective.counted


def _diagonal(objective: Objective, theta: Array, keep_spread: bool) -> Curvature:
    """The Hessian if the centred columns were uncorrelated or, without their spread, constant."""
    design, curvatures = objective.design, np.abs(objective.curvatures(theta))
    if curvatures.max() < _FLAT:
        curvatures = curvatures + _slight_curvature(objective, theta)
    sums, squares = design.column_sums(curvatures), design.square_sums(curvatures)
    mass = sums[0] + objective.penalty[0] + _FLAT
    means = sums / mass
    spread = np.maximum(squares - sums * means, 1e-12 * squares) if keep_spread else 0
    return Curvature(_uncorrelated(mass, means, spread + objective.penalty), squares)


def _uncorrelated(mass: float, means: Array, spread: Array) -> Callable[[Array], Array]:
    """A solver for the matrix that centring on `means` would make diagonal."""
    inverse = 1 / np.maximum(spread, _FLAT)
    inverse[0] = 0

    def solve(vector: Array) -> Array:
        result = (vector - vector[0] * means) * inverse
        result[0] = vector[0] / mass - means.dot(result)
        return result

    return solve


def _denoised(curvature: Curvature, rows: int) -> Curvature:
    """Distrust a sample's correlations as far as chance explains them.

    The inverses are blended, not the matrices, so that a nearly flat direction stays flat.
    """
    if (matrix := curvature.matrix) is None:
        return curvature
    means = matrix[0] / matrix[0, 0]
    centred = (matrix - np.outer(matrix[0], means))[1:, 1:]
    precision, d = 1 / centred.diagonal(), len(centred)
    squared_correlations = precision @ centred**2 @ precision - d
    chance = 0.9 * min(1.0, 1.3 * d * (d - 1) / rows / max(squared_correlations, 1e-300)) ** 2
    plain = _uncorrelated(matrix[0, 0], means, matrix.diagonal() - matrix[0] * means)
    return Curvature(
        lambda vector: chance * plain(vector) + (1 - chance) * curvature.solve(vector),
        curvature.diagonal,
    )
