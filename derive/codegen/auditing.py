"""Test someone's own code against the formula that it is meant to compute."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.codegen.accuracy import POOR, errors, reference
from derive.codegen.problems import read_problem
from derive.codegen.program import OUTPUTS, Problem
from derive.codegen.sampling import Points, around, chosen, merged, sample
from derive.errors import InputError
from derive.numeric.batches import batches

POINTS_A_BATCH, NEIGHBOURS, ROUNDS = 40, 100, 3
_DTYPES = ("float64", "float32")


@dataclass(frozen=True)
class Audit:
    """The worst input found. It is true if the error there is within the tolerance."""

    input: Mapping[str, float]
    result: float
    truth: float
    ulps: float  # divided by the condition number; infinite for a wrong NaN or infinity
    tolerance: float
    points: int

    def __bool__(self) -> bool:
        return self.ulps <= self.tolerance

    def __repr__(self) -> str:
        place = ", ".join(f"{name} = {x!r}" for name, x in self.input.items())
        return (
            f"<{'accurate' if self else 'inaccurate'}: worst of {self.points} points is {place},"
            f" which gives {self.result!r} for {self.truth!r}, an error of {self.ulps:.3g} ULP>"
        )


def audit(
    function: Callable[..., Any],
    formula: str,
    args: Sequence[str] | None = None,
    wrt: str | None = None,
    where: str | Iterable[str] = (),
    *,
    output: str = "value",
    dtype: str = "float64",
    tolerance: float = POOR,
) -> Audit:
    """Compare `function` with a formula's value, gradient or Hessian, as `compile` would name it.

    The function gets a NumPy array for each of `args`, or plain numbers if it refuses arrays.
    """
    if output not in OUTPUTS or dtype not in _DTYPES:
        raise InputError(f"choose an output from {OUTPUTS}, and a dtype from {_DTYPES}")
    problem = read_problem(formula, args, wrt, where, verify=False)

    def tried(points: Points) -> Points:
        points = points | {
            name: np.full_like(points[problem.wrt], default)
            for name, default in problem.parameters.items()
        }
        truth, unit = (rows[OUTPUTS.index(output)] for rows in reference(problem, points, dtype))
        result = _called(function, [points[name] for name in problem.args])
        error = errors(result, truth, unit, dtype)
        measured = points | {"=result": result, "=truth": truth, "=error": error}
        return chosen(measured, ~np.isnan(truth))

    # Hypothesis draws the seeds; the search then closes in on the worst point.
    seeds = dict.fromkeys(batch.seed for batch in batches())
    found = tried(merged(*(sample(problem, POINTS_A_BATCH, seed, dtype) for seed in seeds)))
    if not len(found["=error"]):
        raise InputError(f"found no input at which the {output} of {problem.formula} is defined")
    for turn in range(ROUNDS):
        worst = {name: found[name][[_worst(problem, found)]] for name in problem.variables}
        found = merged(found, tried(around(problem, worst, NEIGHBOURS, turn)))
    at = {name: float(column[_worst(problem, found)]) for name, column in found.items()}
    place = {name: at[name] for name in problem.args}
    return Audit(place, at["=result"], at["=truth"], at["=error"], tolerance, len(found["=error"]))


def _worst(problem: Problem, found: Points) -> int:
    """Among equal errors, the input nearest to everyday sizes."""
    sizes = np.abs([found[name] for name in problem.args]).astype(float)
    strangeness = np.abs(np.log(np.where(sizes > 0, sizes, 1))).sum(axis=0)
    return int(np.lexsort((strangeness, -found["=error"]))[0])


def _called(function: Callable[..., Any], columns: list[NDArray]) -> NDArray:
    def at(*row: float) -> float:
        try:
            return float(function(*row))
        except (ArithmeticError, ValueError):  # how `math` reports an overflow or a pole
            return np.nan

    with np.errstate(all="ignore"):
        try:
            result = np.asarray(function(*(column.copy() for column in columns)), float)
        except (TypeError, ValueError):
            result = np.array(list(map(at, *(column.tolist() for column in columns))))
    if result.shape != columns[0].shape:
        raise InputError(f"the function must be elementwise, but it gave the shape {result.shape}")
    return result
