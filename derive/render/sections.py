"""The two sides of a refuted claim along a line through its counterexample."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.tokens import plain_name
from derive.numeric import Counterexample
from derive.verify import TIME_LIMIT, Stopped, run_all

if TYPE_CHECKING:
    from derive.numeric.judging import Trial
    from derive.numeric.space import Variable

_REACH = 80  # points on either side


@dataclass(frozen=True)
class Section:
    """Heights are NaN off the domain. Of two arrays, they are the entry that differs most."""

    name: str
    at: float
    discrete: bool
    places: tuple[float, ...]
    left: tuple[float, ...]
    right: tuple[float, ...]


def section(claim: Claim, counterexample: Counterexample, variable: str | None) -> Section:
    (outcome,) = run_all(_section, [(claim, counterexample, variable)], 3 * TIME_LIMIT)
    if isinstance(outcome, Stopped):
        raise InputError(f"cannot draw {claim}: {outcome.reason}")
    return outcome


def _section(job: tuple[Claim, Counterexample, str | None]) -> Section:
    from derive.balls import exact
    from derive.numeric.judging import judge
    from derive.verify.probing import revisit

    claim, counterexample, wanted = job
    search, start = revisit(claim, counterexample)
    space = search.space
    if start is None or not _pairs(start):
        raise InputError("its sides have no numerical value there")
    movable = [
        variable
        for name, variable in space.variables.items()
        if variable.kind != "function" and name not in space.dimensions
        if name == plain_name(wanted or name)
    ]
    if not movable:
        raise InputError(f"it has no variable {wanted or 'to vary'}")
    chosen = min(movable, key=lambda v: (_is_discrete(v), v.kind != "scalar", v.name not in "xfz"))
    at, discrete = float(start.sample[chosen.name, 0]), _is_discrete(chosen)
    gaps = [abs(left - right) for left, right in _pairs(start)]
    entry = gaps.index(max(gaps))

    def row(place: float) -> tuple[float, float, float]:
        sample = start.sample.moved((chosen.name, 0), exact(place)) if place != at else start.sample
        pairs = _pairs(judge(space, sample, 64))
        return (place, *(pairs[entry] if len(pairs) == len(gaps) else (math.nan, math.nan)))

    step, reach = (1.0, 6) if discrete else (max(2, abs(at)) / _REACH, _REACH)
    for _ in range(0 if discrete else 12):  # close in on a narrow domain
        if any(math.isfinite(row(at + side * step * _REACH / 6)[1]) for side in (-1, 1)):
            break
        step /= 4
    rows = [row(at + step * count) for count in range(-reach, reach + 1)]
    rows = [each for each in rows if not (discrete and math.isnan(each[1]))]
    name = chosen.name if chosen.kind == "scalar" else f"an entry of {chosen.name}"
    return Section(name, at, discrete, *zip(*rows, strict=True))


def _is_discrete(variable: Variable) -> bool:
    return variable.integer or any(limit.relation in {"in", "="} for limit in variable.limits)


def _pairs(trial: Trial) -> list[tuple[float, float]]:
    from derive.balls.arrays import elementwise, entries_of

    if trial.left is None or isinstance(trial.left, str):
        return []
    return entries_of(elementwise(lambda a, b: (float(a), float(b)), trial.left, trial.right))
