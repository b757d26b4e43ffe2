"""Minimise a loss made of two straight lines, such as the hinge.

The method of multipliers rounds off the kink, solves the smooth problem, and moves each row's
rounded part to where that row needs it. The rounding then costs nothing, as the duality gap shows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from derive.errors import FitError
from derive.fitting.curvature import MOST_COLUMNS, cost
from derive.fitting.descent import Settings, Solution, minimise
from derive.fitting.design import Array
from derive.fitting.objective import Objective

_MOST_ROUNDS = 100


def minimise_kinked(objective: Objective, settings: Settings) -> Solution:
    design, weights = objective.design, objective.weights
    kinks, left, right = _two_lines(objective)
    # Without a Hessian, the last digits would cost most of the time.
    tolerance = 1e-12 if len(design.centre) <= MOST_COLUMNS else 1e-8
    # Few rows curve, which makes a Hessian cheaper than usual.
    method = "newton" if settings.method == "auto" and cost(design, 1) < 7 else settings.method
    theta, slopes = np.zeros(len(design.factor)), np.zeros(len(kinks))
    settings.report(first_value := objective.at(theta).value)
    sharpness = np.mean(right - left) / (np.mean(np.abs(kinks - np.median(kinks))) or 1.0)
    share = 1.0  # the gap, as a share of the objective

    for _ in range(_MOST_ROUNDS):
        shapes = np.stack([kinks - slopes / sharpness, left, right]).T
        rounded = replace(
            objective,
            y=shapes,
            value_and_gradient=partial(_rounded, sharpness),
            hessian=partial(_rounded_curvature, sharpness),
        )
        inner = tolerance if share < 100 * tolerance else min(1e-3, share / 100)
        solution = minimise(rounded, Settings(method, inner, settings.max_iter), theta)
        if not solution.converged:
            break
        theta, scores = solution.theta, design.scores(solution.theta)
        slopes, earlier, excess = _rounded(sharpness, shapes, scores)[1], slopes, scores - kinks

        gaps = np.maximum((left - slopes) * excess, (right - slopes) * excess)
        gaps += (slopes - earlier) ** 2 / (2 * sharpness)
        blur = 1e-15 * (right - left) * (np.abs(kinks) + np.abs(theta).sum())  # from rounding
        gap = np.average(np.maximum(gaps - blur, 0), weights=weights)
        value = objective.at(theta).value
        settings.report(value)
        mass = len(kinks) if weights is None else weights.sum()
        share, before = gap * mass / (abs(value) + 1e-6 * abs(first_value) + 1e-300), share
        if share <= tolerance and inner <= tolerance:
            return Solution(theta, True, slopes=slopes if weights is None else slopes * weights)
        if share > before / 3:
            sharpness *= 4
    return Solution(theta, converged=False)


def _rounded(sharpness: float, shapes: Array, scores: Array) -> tuple[Array, Array]:
    kinks, left, right = shapes.T
    excess = scores - kinks
    slopes = np.minimum(np.maximum(sharpness * excess, left), right)
    return slopes * (excess - slopes * (0.5 / sharpness)), slopes


def _rounded_curvature(sharpness: float, shapes: Array, scores: Array) -> Array:
    kinks, left, right = shapes.T
    slopes = sharpness * (scores - kinks)
    return sharpness * ((left < slopes) & (slopes < right))


def _two_lines(objective: Objective) -> tuple[Array, Array, Array]:
    """Read off the loss where each row's kink is, and its slopes to the left and the right."""
    y, loss = objective.y, objective.value_and_gradient
    kinks, size = np.zeros(len(y)), 1 + np.abs(y).max()
    for reach in (1e6 * size, 1e-8 * size):  # the second crossing mends the first one's rounding
        (before, left), (after, right) = loss(y, kinks - reach), loss(y, kinks + reach)
        kinks = kinks + (before - after + reach * (left + right)) / (right - left)
    least = loss(y, kinks)[0]
    for reach in size * np.array([-1e6, -1, -1e-3, 1e-3, 1, 1e6]):
        values, slopes = loss(y, kinks + reach)
        expected = left if reach < 0 else right
        error = np.abs((values - least) / reach - expected)
        is_straight = error <= 1e-9 * (right - left)
        if not np.all(is_straight & (slopes == expected) & (left < right)):
            raise FitError(
                "a loss with a kink can be fitted only if it is two straight lines that make a V, "
                "as the hinge, absolute and quantile losses are; round off the kink to fit this one"
            )
    return kinks, left, right
