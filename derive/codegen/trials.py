"""How well each candidate does at each of many points, and a choice of pieces from that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from derive.codegen import guards
from derive.codegen.domains import label_bounds
from derive.codegen.operations import Values, cost
from derive.codegen.program import Piece, Precision, Problem, all_of
from derive.codegen.rounding import estimate
from derive.codegen.sampling import Points, chosen, is_everyday, size
from derive.language.expression import TRUE, Expr

GOOD, POOR = 4.0, 32.0  # estimated errors, in roundings times the condition number
_MOST_PIECES, _SHORTLIST, _EVERYDAY_WEIGHT = 24, 4, 3
_MENDING = 40  # the cost, in additions, of setting an element aside for a later piece


class Trials:
    """The estimated errors of pieces. The most accurate one at a point stands in for the truth."""

    def __init__(self, problem: Problem, precision: Precision, points: Points) -> None:
        self.problem, self.precision, self.points = problem, precision, points
        self.errors: dict[Piece, NDArray] = {}
        self.allowed: dict[Piece, guards.Mask] = {}
        self.everyday = is_everyday(points)
        self._least = np.full(size(points), np.inf)
        self._unit = np.ones(size(points))
        self._truth = np.ones(size(points))
        self._error_of_truth = np.full(size(points), np.inf)

    def add(self, piece: Piece) -> None:
        if piece in self.errors:
            return
        allowed = self.allowed[piece] = Values(self.points).column(piece.guard)
        error = self.errors[piece] = np.full(len(allowed), np.inf)
        if allowed.any():
            values = Values(chosen(self.points, allowed))
            error[allowed] = estimate(piece.form, values, self.precision)
        self._least = np.minimum(self._least, error)
        if (better := error < self._error_of_truth / 4).any():
            self._error_of_truth[better] = error[better]
            self._truth[better] = values.column(piece.form)[better[allowed]]
            self._unit[better] = self._unit_of(piece.form, chosen(self.points, better))

    def remove(self, piece: Piece) -> None:
        self.errors.pop(piece, None)
        self._least = np.min(list(self.errors.values()), axis=0)

    @np.errstate(all="ignore")
    def _unit_of(self, form: Expr, points: Points) -> NDArray:
        """What one rounding of the result, or of each input, would change."""
        limits = np.finfo(self.precision.dtype)
        step, wide = 2.0**-30, {name: x.astype(np.float64) for name, x in points.items()}
        value, drift = Values(wide).column(form), 0.0
        for name in sorted(form.names - self.problem.choices.keys()):
            # A label at the end of its range is meant exactly, though it might have been 0.99.
            is_label = name == self.problem.args[0] != self.problem.wrt
            moves = ~np.isin(wide[name], label_bounds(self.problem) if is_label else ())
            moved = Values(wide | {name: wide[name] * (1 - step * moves)}).column(form)
            drift = drift + np.nan_to_num(np.abs(moved - value), nan=0.0, posinf=0.0)
        rounding = float(limits.eps) / 2
        unit = np.maximum(
            np.minimum(np.abs(value), limits.max) * rounding, drift * (rounding / step)
        )
        return np.where(np.abs(value) < limits.tiny, np.maximum(unit, limits.tiny / 2), unit)

    @np.errstate(all="ignore")
    def score(self, error: NDArray) -> NDArray:
        return np.nan_to_num(error / self._unit, nan=np.inf, posinf=np.inf)

    def near_limits(self) -> Points:
        """Where the result is about to leave the range: a thin region, in which many forms fail."""
        edge = float(np.finfo(self.precision.dtype).max) ** 0.9
        sizes = np.abs(self._truth)
        return chosen(
            self.points, (sizes > 0) & (sizes < 1 / edge) | (sizes > edge) & (sizes < np.inf)
        )

    def best_scores(self) -> NDArray:
        return self.score(self._least)

    def errors_of(self, pieces: list["Choice"]) -> NDArray:
        """The error of each point in the first of the pieces whose guard holds."""
        values, error = Values(self.points), np.full(size(self.points), np.inf)
        for choice in reversed(pieces):
            self.add(choice.source)
            error = np.where(values.column(choice.piece.guard), self.errors[choice.source], error)
        return error


@dataclass(frozen=True)
class Choice:
    source: Piece  # whose guard says only where the form is valid
    piece: Piece  # whose guard also says where it is accurate


def _penalty(score: NDArray) -> NDArray:
    """On a scale where 1 is the worth of having a point covered at all."""
    score = np.minimum(score, 1e6)
    return (
        np.minimum((score / 5) ** 4, 6) + np.clip(score - POOR / 2, 0, 200) + np.log1p(score) / 10
    )


def choose(trials: Trials, shared: tuple[Expr, ...] = ()) -> list[Choice]:
    """The quickest piece for everyday inputs, then whichever covers most of what is left.

    What the `shared` trees compute costs nothing.
    """
    floor = _penalty(trials.best_scores())
    weights = np.where(trials.everyday, _EVERYDAY_WEIGHT, 1)
    gains = {}
    for piece, error in trials.errors.items():
        regret = _penalty(trials.score(error)) - floor
        gains[piece] = trials.allowed[piece] * np.where(regret < 1, weights, 1) * (1 - regret)
    costs = {piece: cost(piece.form, piece.guard, *shared) - cost(*shared) for piece in gains}
    left = np.isfinite(trials.best_scores())
    values = Values(trials.points)
    bins: dict[Expr, guards.Bins] = {}
    choices: list[Choice] = []

    def merit(piece: Piece, taken: guards.Mask, cuts: int) -> float:
        worth = gains[piece][taken].sum()
        common = gains[piece][taken & trials.everyday] / _EVERYDAY_WEIGHT
        if choices:  # an everyday input pays for each piece before its own
            return (worth + 30 * common.sum()) / (_MENDING + costs[piece]) ** 0.25
        missed = 1 - len(common) / max(1, trials.everyday.sum())
        time = costs[piece] + 1.5 * cuts + missed * 3 * (_MENDING + costs[piece])
        time += 12 * (1 - common).sum() / max(1, len(common))  # what a little accuracy is worth
        return -time + 3 * worth / weights.sum()

    def guarded(piece: Piece) -> tuple[float, Choice, guards.Mask]:
        taken = left & trials.allowed[piece]
        tested = guards.features(piece.form, trials.problem.variables)
        bins.update({f: guards.binned(f, values) for f in tested if f not in bins})
        cuts, kept = guards.learn(
            {f: bins[f][taken] for f in tested}, gains[piece][taken], values.type
        )
        taken[taken] = kept
        guard = all_of(piece.guard, *(cut.condition(values.type) for cut in cuts))
        return merit(piece, taken, len(cuts)), Choice(piece, Piece(guard, piece.form)), taken

    while left.any() and len(choices) < _MOST_PIECES:
        hopes = {p: merit(p, left & (g > 0), 0) for p, g in gains.items() if (g[left] > 0).any()}
        options: list[tuple[float, Choice, guards.Mask]] = []
        for piece in sorted(hopes, key=lambda p: -hopes[p])[: _SHORTLIST * (1 if choices else 3)]:
            if not options or hopes[piece] > max(option[0] for option in options):
                options.append(guarded(piece))
        _, choice, taken = max(options, key=lambda option: option[0])
        if not taken.any():
            del gains[choice.source]
            if not any((g[left] > 0).any() for g in gains.values()):
                break
            continue
        choices.append(choice)
        left &= ~taken
        if choice.piece.guard == TRUE:
            break
    return choices
