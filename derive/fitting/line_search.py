"""How far to go along a step."""

import math
from collections.abc import Callable

from derive.fitting.design import Array
from derive.fitting.objective import Objective, Point

_MOST_TRIALS = 100
_ENOUGH = 1e-4  # of the fall that the slope promises; it refuses a leap onto a far plateau


def advance(objective: Objective, point: Point, step: Array, noise: float) -> Point | None:
    """A lower point along `step`, or None. Values within `noise` of each other count as equal."""
    slope, ceiling = float(point.gradient.dot(step)), point.value + noise
    if not slope < 0:
        return None
    length = 1.0
    for most_left in (0.7, 0.5):  # the whole step, then the bottom of a parabola
        trial = objective.at(point.theta + length * step)
        left = trial.gradient.dot(step) / slope
        if trial.value <= ceiling + _ENOUGH * length * slope and abs(left) < most_left:
            return trial
        if not -10 < left < 0.95:
            break
        length /= 1 - left
    length = bottom(objective.along(point.theta, step), slope, ceiling, flatness=0.02)
    return objective.at(point.theta + length * step) if length else None


def bottom(
    line: Callable[[float], tuple[float, float]], slope: float, ceiling: float, flatness: float
) -> float:
    """Where `line` is under `ceiling`, with a mere share `flatness` of its `slope` at zero left."""
    low, low_slope, high, high_slope = 0.0, slope, math.inf, math.nan
    length, flat, fall = 1.0, -flatness * slope, _ENOUGH * slope
    for trial in range(_MOST_TRIALS):
        value, slope = line(length)
        is_lower = value <= ceiling + fall * length
        if is_lower and abs(slope) <= flat:
            return length
        if is_lower and slope < 0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope

        leap = 2.0 ** min(trial + 1, 30)
        if high == math.inf:
            length = low * leap
        elif trial % 3 != 2 and 0 < high_slope < math.inf and (low or high_slope < -20 * low_slope):
            share = max(low_slope / (low_slope - high_slope), 0.01)
            length = low + (high - low) * share
        else:
            length = math.sqrt(low) * math.sqrt(high) or high / leap
        if not low < length < high:
            break
    return low
