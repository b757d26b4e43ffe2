"""Compare two sets of optima.

A local search can only raise a doubt. A refutation shows, for a single unknown, that one set is
not empty and that no point of the whole range is in both.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from random import Random

from flint import arb, fmpq

from derive.balls.conditions import infinite_side
from derive.balls.evaluation import evaluate
from derive.balls.germs import Germ
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import Number, Undefined, Unknown, ball, reciprocal, rough, sign
from derive.language.expression import App, Expr, Var, substitute
from derive.numeric.descent import descend
from derive.numeric.samples import Sample, Slot
from derive.numeric.solving import settle, useful_slots
from derive.numeric.space import Space, limits_in

_SEARCH_STEPS = 30_000
_MAX_BOXES = 4000
_MAY_JUMP = {"Piecewise", "sign", "floor", "ceiling", "KroneckerDelta", "diff", "grad", *ENDLESS}
_CUTS = tuple(fmpq(2**bits) for bits in (3, 6, 12, 30))


@dataclass(frozen=True)
class Objective:
    """A function of one variable, to be minimised with the others held as in a sample."""

    space: Space
    body: Expr
    name: str

    def value(self, sample: Sample) -> Number:
        self.space.ledger.steps += self.body.size
        return evaluate(self.body, self.space.point(sample))

    def score(self, sample: Sample, _: str) -> tuple[float, Sample]:
        with suppress(Undefined, Unknown):
            held = frozenset(self.space.variables) - {self.name}
            if inside := settle(self.space, sample, Random(0), held):
                return rough(self.value(inside)), inside
        return inf, sample

    def slots(self, sample: Sample) -> list[Slot]:
        return useful_slots(self.space, sample, Var(self.name), Random(0))

    def minimised(self, start: Sample) -> Sample:
        return descend(self.space, start, self.slots(start), self.score, _SEARCH_STEPS)

    def exceeds(self, sample: Sample, x: Number) -> int:
        """The sign of its value at x less that at the sample; 0 if that is not certain."""
        gap = self.value(sample.moved((self.name, 0), x)) - self.value(sample)
        with suppress(Unknown):
            return sign(gap)
        return 0


def difference(space: Space, sample: Sample) -> tuple[str, str] | None:
    """How the two sets differ, if they seem to. The ledger says if that is only an estimate."""
    one, other = _objectives(space)
    one.value(sample), other.value(sample)
    if (options := _options(space, sample, one.name)) is not None:
        sets = [_best_of(objective, sample, options) for objective in (one, other)]
        return None if sets[0] == sets[1] else (sets[0], sets[1])
    if _descend_together(one, other, sample):
        return None
    suspicion = None
    for order in (1, -1):
        first, second = (one, other)[::order]
        best = first.minimised(sample)
        rival = second.minimised(best)
        here, there = (s.numbers[one.name] for s in (best, rival))
        if not (
            second.value(rival) < second.value(best) and first.value(rival) >= first.value(best)
        ):
            continue
        near, far = (f"{one.name} = {_shown(numbers)}" for numbers in (here, there))
        with suppress(Undefined, Unknown):
            _show_disjoint(first, best, second, rival)
            left, right = (near, far)[::order]
            return f"a set (best point found: {left})", f"another set (best point found: {right})"
        has_moved = max(abs(rough(a - b)) for a, b in zip(here, there, strict=True)) > 1e-2
        if has_moved and max(abs(rough(x)) for x in here) < 100:
            suspicion = (f"near {near}", f"near {far}")[::order]
    if suspicion:
        space.ledger.estimate = "a local search cannot be sure of an optimum"
        return suspicion[0], suspicion[1]
    return None


def _descend_together(one: Objective, other: Objective, start: Sample) -> bool:
    """Whether the two rank alike all the points that a descent on one of them visits."""
    visited: list[tuple[Number, Number]] = []

    def score(sample: Sample, moved: str) -> tuple[float, Sample]:
        value, sample = one.score(sample, moved)
        if value < inf:
            with suppress(Undefined, Unknown):
                visited.append((one.value(sample), other.value(sample)))
        return value, sample

    descend(one.space, start, one.slots(start), score, _SEARCH_STEPS // 3)
    visited.sort(key=lambda pair: ball(pair[0]).mid())
    return not any(b > d or (a == c and b != d) for (a, b), (c, d) in pairwise(visited))


def _objectives(space: Space) -> tuple[Objective, Objective]:
    left, right = space.claim.left, space.claim.right
    assert isinstance(left, App) and isinstance(right, App)
    (body, variable), (other, twin) = left.args, right.args
    assert isinstance(variable, Var) and isinstance(twin, Var)
    conditions, swap = set(space.domain.conditions), {variable.name: twin, twin.name: variable}
    is_captured = twin != variable and (twin.name in body.names or variable.name in other.names)
    if is_captured or conditions != {substitute(condition, swap) for condition in conditions}:
        raise Unknown("the two sides range over different variables")
    other = substitute(other, swap)
    return (
        Objective(space, body if left.head == "argmin" else -body, variable.name),
        Objective(space, other if right.head == "argmin" else -other, variable.name),
    )


def _shown(numbers: list[Number]) -> str:
    text = ", ".join(f"{round(rough(x), 4) + 0:g}" for x in numbers)
    return f"[{text}]" if numbers[1:] else text


def _options(space: Space, sample: Sample, name: str) -> list[Number] | None:
    """The values of a single unknown, if it has a finite set of them and no other condition."""
    conditions = [condition for condition in space.constraints if name in condition.names]
    if name not in space.domain.finite_sets or len(sample.numbers[name]) > 1 or conditions[1:]:
        return None
    return [evaluate(option, space.point(sample)) for option in space.domain.finite_sets[name]]


def _best_of(objective: Objective, sample: Sample, options: list[Number]) -> str:
    try:
        values = [objective.value(sample.moved((objective.name, 0), x)) for x in options]
    except Undefined:
        raise Unknown("an objective is undefined at one of the options") from None
    best = (
        str(x) if type(x) is fmpq else _shown([x])
        for x, value in zip(options, values, strict=True)
        if all(value is other or sign(value - other) <= 0 for other in values)
    )
    return "{" + ", ".join(best) + "}"


def _show_disjoint(first: Objective, best: Sample, second: Objective, rival: Sample) -> None:
    """`first` is continuous and above its best value at both ends, so it has a minimum. At every
    point between, it or `second` is above its own best value. Raises Unknown otherwise."""
    space, name = first.space, first.name
    variable, is_definite = space.variables[name], name in space.domain.positive_definite
    is_real = not (variable.kind == "sequence" or variable.integer or is_definite)
    if not is_real or best.numbers[name][1:] or first.body.heads & _MAY_JUMP:
        raise Unknown("an optimum can only be certified for one real unknown")
    boxes = [(_end(first, best, -1), _end(first, best, 1))]
    for _ in range(_MAX_BOXES):
        if not boxes:
            return
        low, high = boxes.pop()
        with suppress(Unknown):
            box = arb(low).union(arb(high))
            if first.exceeds(best, box) > 0 or second.exceeds(rival, box) > 0:
                continue
        boxes += [(low, (low + high) / 2), ((low + high) / 2, high)]
    raise Unknown("the optima could not be told apart")


def _end(objective: Objective, best: Sample, way: int) -> fmpq:
    """A closed end of the range, or a point past which the objective is above its best value."""
    space, ends = objective.space, []
    for condition in (c for c in space.constraints if objective.name in c.names):
        limit = dict(limits_in(condition)).get(objective.name)
        if limit is None or limit.relation in {"=", "in"}:
            raise Unknown("the range is not an interval")
        if ("<" in limit.relation) == (way > 0) and not infinite_side(limit.other):
            if type(end := evaluate(limit.other, space.point(best))) is not fmpq:
                raise Unknown("an end of the range is not rational")
            ends.append((way * end, "=" in limit.relation))
    start = best[objective.name, 0]
    distance, is_closed = min(ends, default=(None, False))
    if distance is not None and is_closed:
        return way * distance

    def place(t: Number) -> Number:
        if distance is None:
            return start + way * t
        return way * distance + (start - way * distance) * reciprocal(t)

    for cut in _CUTS:
        with suppress(Unknown):
            if objective.exceeds(best, place(Germ.variable(cut))) > 0:
                return place(cut)
    raise Unknown("the objective may have no minimum")
