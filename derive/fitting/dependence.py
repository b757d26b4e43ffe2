"""Find the columns that the ones before them already determine."""

import numpy as np
from scipy.linalg import solve_triangular

from derive.fitting.curvature import cholesky, ladder
from derive.fitting.design import Array
from derive.fitting.objective import Objective


def dependent_columns(objective: Objective) -> dict[int, list[int]]:
    """Map each redundant column of Z to the earlier columns that it is made of."""
    for stride in filter(None, ladder(objective.design)):
        sample = objective.every(stride)
        gram = sample.design.gram(sample.counted)
        gram.flat[:: len(gram) + 1] += objective.penalty
        if cholesky(gram, least_pivot=1e-6):  # independent on some rows is independent on all
            return {}
    return _eliminate(gram) if np.isfinite(gram).all() else {}


def _eliminate(gram: Array) -> dict[int, list[int]]:
    """Build a Cholesky factor one column at a time, passing over those that add nothing."""
    lengths = np.sqrt(gram.diagonal())
    cosines = gram / np.maximum(np.outer(lengths, lengths), 1e-300)
    factor, kept, redundant = np.eye(len(gram)), [0], {}
    for column in range(1, len(gram)):
        rank = len(kept)
        lower = factor[:rank, :rank].copy()
        row = solve_triangular(lower, cosines[kept, column], lower=True, check_finite=False)
        shares = solve_triangular(lower.T, row, check_finite=False)
        pivot = cosines[column, column] - row @ row
        if pivot > 1e-13 * (1 + shares @ shares):
            factor[rank, :rank], factor[rank, rank] = row, np.sqrt(pivot)
            kept.append(column)
        else:
            redundant[column] = [kept[k] for k in np.flatnonzero(np.abs(shares) > 1e-6)]
    return redundant
