"""Decide whether an objective without a penalty has a finite optimum.

A row has a side if its loss never rises as its score runs off that way: a label of the logistic
loss, a zero count of the Poisson loss. The data are separated if some direction moves rows only
towards their sides, and moves at least one.
"""

import numpy as np
from scipy import sparse

from derive.errors import FitError
from derive.fitting.curvature import cholesky, ladder
from derive.fitting.design import Array, Design
from derive.fitting.objective import Objective

# Scores at which to look at a row's slope: a number, plus this many times the label.
_PROBES = [(-30, 0), (30, 0), (0, 0), (-1e-3, 1), (1e-3, 1), (-1e100, 0), (1e100, 0)]
_FEW_COLUMNS = 50


def sides_of(objective: Objective) -> Array:
    """For each row, +1 or -1 if it has that side, and otherwise 0."""
    y = objective.y
    is_low, is_high = y == y.min(), y == y.max()
    if (is_low | is_high).all():  # two labels need two probings, not one for each row
        return _probe(objective, np.array([y.min(), y.max()])).take(is_high.view(np.uint8))
    return _probe(objective, y)


def _probe(objective: Objective, y: Array) -> Array:
    rises, falls = np.zeros((2, len(y)), bool)
    undecided: slice | Array = slice(None)
    for score, of_label in _PROBES:
        if not len(labels := y[undecided]):
            break
        slopes = objective.value_and_gradient(labels, score + of_label * labels)[1]
        rises[undecided] |= slopes > 0
        falls[undecided] |= slopes < 0
        undecided = np.flatnonzero(~(rises & falls)) if score > 0 else undecided
    return falls - rises.astype(float)


def levels_off(objective: Objective, sides: Array) -> bool:
    """Whether a row on its wrong side costs only so much, which lets any data run away."""
    slopes = objective.value_and_gradient(objective.y, -1e6 * sides)[1]
    return bool(np.any(np.abs(slopes[sides != 0]) < 1e-9))


def rules_out_separation(objective: Objective, slopes: Array, sides: Array) -> bool:
    """A quick proof, from the rows' slopes near the optimum, that the data are not separated.

    Along a separating v no slopes cancel, so the gradient g has (g.v)^2 >= v.M.v, where M is the
    Gram matrix weighted by the squared slopes. Hence g.M^-1.g >= 1. Fewer rows only shrink M.
    """
    design = objective.design
    slopes = slopes / (np.abs(slopes).max() or 1.0)
    gradient = design.column_sums(slopes)
    # Rows without a side do not move along v, so any weight will do for them.
    weights = np.where(sides == 0, objective.counted, slopes**2)
    for stride in filter(None, ladder(design)):
        gram = design.every(stride).gram(weights[::stride])
        gram.flat[:: len(gram) + 1] += objective.penalty
        solve = cholesky(gram, least_pivot=1e-10)
        if solve and gradient @ solve(gradient) < 1e-4:
            return True
    return False


def separating_direction(objective: Objective, sides: Array, guess: Array) -> Array | None:
    """A direction that separates the data, in as few columns as it readily can, or None.

    A linear program on a few rows proposes one, and the rows that object to it join the program.
    """
    design, counted = objective.design, objective.counted
    if len(guess) > _FEW_COLUMNS and np.all((sides * design.scores(guess) > 0) | (counted == 0)):
        return guess
    progress = design.column_sums(sides * counted)
    rows = np.flatnonzero(counted)[:1]
    while (direction := _best_direction(design, rows, sides[rows], progress)) is not None:
        moves = design.scores(direction)
        objections = counted * np.where(sides == 0, np.abs(moves), -sides * moves)
        objections[rows] = 0
        worst = np.argsort(-objections)[: 2 * len(guess) + 20]
        worst = worst[objections[worst] > 1e-10 * np.abs(direction).max()]
        if not worst.size:
            return direction
        rows = np.concatenate([rows, worst])
    return None


def _best_direction(design: Design, rows: Array, sides: Array, progress: Array) -> Array | None:
    """The most progress.v for |v|_1 <= 1, moving these rows only towards their sides."""
    from scipy.optimize import linprog

    Z = sparse.csr_array(design.take(rows))
    Z = sparse.diags_array(1 / np.maximum(abs(Z).sum(axis=1) / Z.shape[1], 1)) @ Z  # tame outliers
    Z = sparse.vstack([sparse.diags_array(np.where(sides, -sides, 1)) @ Z, -Z[sides == 0]])
    lengths = np.ones((2, len(progress)))  # of the positive and the negative part of v
    lengths[:, 0] = 0.01  # the intercept is no column, and so is nearly free
    result = linprog(
        np.concatenate([-progress, progress]),
        A_ub=sparse.vstack([sparse.hstack([Z, -Z]), sparse.csr_array(lengths.reshape(1, -1))]),
        b_ub=np.append(np.zeros(Z.shape[0]), 1),
        options={"primal_feasibility_tolerance": 1e-10},
    )
    if not result.success:
        raise FitError("could not tell whether these data have a finite optimum; set l2 above zero")
    direction = np.subtract(*np.split(result.x, 2))
    return direction if result.fun < -1e-9 and np.abs(direction) @ lengths[0] > 0.5 else None
