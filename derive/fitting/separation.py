"""Decide whether an objective without a penalty has a finite optimum.

A row has a side if its loss never rises as its score runs off that way: a label of the logistic
loss, a zero count of the Poisson loss. The data are separated if some direction moves rows only
towards their sides, and moves at least one.
"""

import numpy as np
from scipy import sparse

from derive.fitting.curvature import cholesky, ladder
from derive.fitting.design import Array, Design
from derive.fitting.objective import Objective

_FAR = 1e100
_FEW_COLUMNS = 50


def sides_of(objective: Objective) -> Array:
    """For each row, +1 or -1 if it has that side, and otherwise 0."""
    y = objective.y
    rises, falls, undecided = np.zeros(len(y), bool), np.zeros(len(y), bool), np.arange(len(y))
    for score, near_label in (
        (-30, 0),
        (30, 0),
        (0, 0),
        (-1e-3, 1),
        (1e-3, 1),
        (-_FAR, 0),
        (_FAR, 0),
    ):
        labels = y[undecided]
        slopes = objective.value_and_gradient(labels, score + near_label * labels)[1]
        rises[undecided] |= slopes > 0
        falls[undecided] |= slopes < 0
        undecided = undecided[~(rises & falls)[undecided]]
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
    weights = np.where(sides == 0, _counted(objective), slopes**2)
    for stride in filter(None, ladder(design)):
        gram = (design.every(stride) if stride > 1 else design).gram(weights[::stride])
        gram.flat[:: len(gram) + 1] += objective.penalty
        # The gradient is known only up to the rounding of its terms.
        solve = cholesky(gram, least_pivot=1e-10)
        if solve and gradient @ solve(gradient) < 1e-4:
            return True
    return False


def separating_direction(objective: Objective, sides: Array, guess: Array) -> Array | None:
    """A direction that separates the data, in as few columns as it readily can, or None.

    A linear program on a few rows proposes one, and the rows that object to it join the program.
    """
    design, counted = objective.design, _counted(objective)
    if len(guess) > _FEW_COLUMNS and np.all((sides * design.scores(guess) > 0) | (counted == 0)):
        return guess
    progress = design.column_sums(sides * counted) / counted.sum()
    rows = np.flatnonzero(counted)[:1]
    while (direction := _shortest_direction(design, rows, sides[rows], progress)) is not None:
        moves = design.scores(direction)
        objections = counted * np.where(sides == 0, np.abs(moves), -sides * moves)
        objections[rows] = 0
        worst = np.argsort(-objections)[: 2 * len(guess) + 20]
        worst = worst[objections[worst] > 1e-10 * np.abs(direction).max()]
        if not worst.size:
            return direction
        rows = np.concatenate([rows, worst])
    return None


def _shortest_direction(design: Design, rows: Array, sides: Array, progress: Array) -> Array | None:
    """The least |v|_1 with progress.v = 1 that moves these rows only towards their sides."""
    from scipy.optimize import linprog

    Z = sparse.csr_array(design.take(rows))
    Z = sparse.vstack([sparse.diags_array(np.where(sides, -sides, 1)) @ Z, -Z[sides == 0]])
    costs = np.ones(len(progress))
    costs[0] = 1e-3
    result = linprog(
        np.tile(costs, 2),
        A_ub=sparse.hstack([Z, -Z]),
        b_ub=np.zeros(Z.shape[0]),
        A_eq=[np.concatenate([progress, -progress])],
        b_eq=[1],
        options={"primal_feasibility_tolerance": 1e-10},
    )
    return np.subtract(*np.split(result.x, 2)) if result.success else None


def _counted(objective: Objective) -> Array:
    return np.ones(len(objective.y)) if objective.weights is None else np.sign(objective.weights)
