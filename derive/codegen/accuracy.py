"""Measure code against ball arithmetic, which shares nothing with the search for its forms.

Errors are in conditioned ULP: units in the last place, divided by the condition number where that
is above 1. An error of 1 is then no more than a last-place change of the inputs would cause.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from derive import balls
from derive.codegen.calculus import branched, side
from derive.codegen.program import OUTPUTS, Problem
from derive.codegen.sampling import Points, sample, size

ACCURATE, POOR = 4, 64
POINTS, SEED = 1000, 1729  # the search draws its points from other seeds


@dataclass(frozen=True)
class Worst:
    """The largest error of one output."""

    output: str
    dtype: str
    ulps: float
    at: Mapping[str, float]
    result: float
    truth: float
    accurate: float  # the share of points within ACCURATE
    points: int

    @property
    def place(self) -> str:
        return ", ".join(f"{name} = {x:.6g}" for name, x in self.at.items())

    def __str__(self) -> str:
        summary = f"{self.output}, {self.dtype}: worst {self.ulps:.3g} ULP at {self.place}"
        if self.ulps <= POOR:
            return summary
        share = f"{self.accurate:.1%} of {self.points} points are within {ACCURATE} ULP"
        return f"{summary}. POOR: it gives {self.result!r} for {self.truth!r}; {share}"


@dataclass(frozen=True)
class Accuracy:
    """The worst errors found, in conditioned ULP, on points that the search did not use."""

    outputs: tuple[Worst, ...]

    @property
    def worst(self) -> Worst:
        return max(self.outputs, key=lambda output: output.ulps)

    @property
    def is_poor(self) -> bool:
        return self.worst.ulps > POOR

    def __str__(self) -> str:
        return "\n".join(map(str, self.outputs))


def reference(problem: Problem, points: Points, dtype: str = "float64") -> tuple[NDArray, NDArray]:
    """The true results and their conditioned ULP, a row an output. NaN where there is no truth."""
    limits, count = np.finfo(dtype), size(points)
    truth, drift = np.full((2, len(OUTPUTS), count), np.nan)
    # Beside a kink, it matters how far an input is rounded, and which way.
    has_kinks = "Piecewise" in branched(problem.formula).heads
    shrink = 1 if has_kinks else 2**12
    step = Fraction(float(limits.eps)) / shrink
    steps = (-step, step) if has_kinks else (-step,)
    moving = sorted(problem.formula.names - problem.choices.keys() - problem.domain.integers)
    for k in range(count):
        point = {name: Fraction(float(column[k])) for name, column in points.items()}
        if not (exact := _true(problem, point)):
            continue
        truth[: len(exact), k], drift[:, k] = [float(x) for x in exact], 0
        for name in moving:
            others = [_true(problem, point | {name: point[name] * (1 + s)}) for s in steps]
            for row, x in enumerate(exact):
                changes = (
                    float(abs(other[row] - x).mid() * shrink)
                    for other in others
                    if row < len(other)
                )
                drift[row, k] = float(drift[row, k]) + max(changes, default=0)
    with np.errstate(all="ignore"):
        truth = np.where(np.abs(truth) > limits.max, truth * np.inf, truth)
        ulp = np.spacing(np.abs(truth).astype(dtype)).astype(np.float64)
        unit = np.fmax(
            ulp, drift * np.where(ulp > limits.tiny, ulp / (np.abs(truth) * limits.eps), 1)
        )
    return truth, unit


def _true(problem: Problem, point: dict[str, Fraction]) -> list[arb]:
    """The value and as many derivatives as exist and can be resolved."""
    direction = int(next((point[name] for name in side(problem).names), 1))
    for order in (2, 0):
        try:
            return balls.reference(
                problem.formula, point, problem.wrt, order, side=direction, bits=90
            )
        except ArithmeticError:
            continue
    return []


def errors(result: NDArray, truth: NDArray, unit: NDArray, dtype: str = "float64") -> NDArray:
    """Infinite for a wrong NaN or infinity; 0 with no truth, or if both are nearly zero."""
    tiny = np.finfo(dtype).tiny
    with np.errstate(all="ignore"):
        gap = np.abs(np.asarray(result, np.float64) - truth)
        is_met = (result == truth) | np.isnan(truth) | (np.abs(truth) < tiny) & (gap <= tiny)
        return np.where(is_met, 0.0, np.where(np.isfinite(gap), gap / unit, np.inf))


def measure(
    problem: Problem,
    functions: Sequence[Callable[..., Any]],
    dtype: str = "float64",
    count: int = POINTS,
    seed: int = SEED,
) -> list[Worst]:
    """The worst error of each output. A function takes an array for each of the variables."""
    points = sample(problem, count, seed, dtype)
    found = []
    for output, function, truth, unit in zip(
        OUTPUTS, functions, *reference(problem, points, dtype), strict=True
    ):
        result = np.asarray(function(*(points[name] for name in problem.variables)))
        error, known = errors(result, truth, unit, dtype), ~np.isnan(truth)
        k, total = int(error.argmax()), int(known.sum())
        at = {name: float(column[k]) for name, column in points.items()}
        share = float((error[known] <= ACCURATE).sum() / max(total, 1))
        ulps = float(error[k]) if total else np.inf
        found.append(
            Worst(output, dtype, ulps, at, float(result[k]), float(truth[k]), share, total)
        )
    return found
