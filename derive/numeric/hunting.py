"""Points that sampling misses: where a case changes, and where an inequality is tightest."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from random import Random

from flint import fmpq

from derive.balls.numbers import Number, exact
from derive.language.expression import (
    BINDERS,
    RELATIONS,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    substitute,
)
from derive.numeric.judging import Trial
from derive.numeric.roots import simplest_near
from derive.numeric.solving import crossings, useful_slots
from derive.numeric.space import Sample, Slot, Space

Test = Callable[[Sample, str], Trial]  # takes a sample, and the variable that was moved

_CHANGES_AT_ZERO = {"Abs", "sign", "sqrt", "log", "floor", "ceiling", "sin", "cos", "tan"}
_OFFSETS = (fmpq(1, 10**30), fmpq(1, 10**9), fmpq(1, 1000), fmpq(1, 2))
_MOVES = 60


def boundaries(expr: Expr) -> list[Expr]:
    """Equations that hold where a branch changes or a part vanishes, branches first."""
    found = sorted(_boundaries(expr), key=lambda ranked: ranked[0])
    return list(dict.fromkeys(edge for _, edge in found if edge.names and "oo" not in edge.heads))


def _boundaries(expr: Expr) -> Iterator[tuple[int, Expr]]:
    match expr:
        case App("Sum" | "Product" | "Subs" | "Integral", (body, Var(name), *places)):
            for place in places:
                yield from _boundaries(substitute(body, {name: place}))
            return
        case App("forall", (body, Var(name))):
            yield from _boundaries(substitute(body, {name: ZERO + 1}))
            return
        case App(head) if head in BINDERS:
            return
        case App(head, sides) if head in {*RELATIONS, "Max", "Min", "KroneckerDelta"}:
            yield from ((0, App("=", pair)) for pair in islice(combinations(sides, 2), 10))
        case App("Abs" | "sign", (inner,)):
            yield 0, app("=", inner, 0)
        case App("/", (_, inner)) | App("**", (inner, _)) if not isinstance(inner, Var | Num):
            yield 1, app("=", inner, 0)
        case App(head, (inner,)) if head in _CHANGES_AT_ZERO and not isinstance(inner, Var):
            yield 2, app("=", inner, 0)
    for child in expr.children:
        yield from _boundaries(child)


def around(space: Space, edge: Expr, start: Sample, rng: Random) -> Iterator[tuple[Sample, str]]:
    """Samples on a boundary, and at several distances on either side of it."""
    for slot in useful_slots(space, start, edge, rng)[:2]:
        for root in islice(crossings(space, edge, start, slot), 3):
            on_edge = start.moved(slot, root)
            yield on_edge if type(root) is fmpq else on_edge.granting(edge), slot[0]
            centre = root if type(root) is fmpq else simplest_near(root.mid().fmpq(), 10**18)
            if space.variables[slot[0]].integer:
                nearby = [fmpq(centre.floor() + step) for step in (0, 1, -1)]
            else:
                nearby = [centre + side * offset for offset in _OFFSETS for side in (1, -1)]
            yield from ((start.moved(slot, x), slot[0]) for x in nearby)


def descend(space: Space, start: Trial, test: Test, relative: bool, rng: Random) -> Iterator[Trial]:
    """Narrow the margin of an inequality, by steps that grow while they help."""
    relation = space.claim.relation
    slots = useful_slots(space, start.sample, space.claim.statement, rng)[:12]
    steps = {slot: 0.3 * (abs(float(start.sample[slot])) or 1) for slot in slots}
    best, margin, before = start, start.margin(relation, relative), start.sample
    for turn in range(_MOVES * min(3, len(slots))):
        slot = slots[turn % len(slots)]
        yield (trial := test(_stepped(space, best.sample, slot, steps[slot]), slot[0]))
        if is_better := (new := trial.margin(relation, relative)) < margin:
            best, margin = trial, new
        steps[slot] *= 2.5 if is_better else -0.45
        if len(slots) > 1 and turn % (3 * len(slots)) == 0:  # follow a slanting valley
            leap = best.sample
            for slot in slots:
                leap = _stepped(space, leap, slot, float(leap[slot] - before[slot]) * 2)
            yield (trial := test(leap, ""))
            before = best.sample
            if (new := trial.margin(relation, relative)) < margin:
                best, margin = trial, new
    # A strict inequality can fail at its least point alone.
    for denominator in (10, 1000, 10**5):
        rounded = best.sample
        for slot in slots:
            if type(rounded[slot]) is fmpq:
                rounded = rounded.moved(slot, simplest_near(rounded[slot], denominator))
        yield test(rounded, "")


def _stepped(space: Space, sample: Sample, slot: Slot, step: float) -> Sample:
    if not abs(target := float(sample[slot]) + step) < 1e100:
        return sample
    value: Number = exact(target)
    if space.variables[slot[0]].integer:
        value = fmpq(value.ceil() if step > 0 else value.floor())
    return sample if slot[0] in space.sizes and value > 300 else sample.moved(slot, value)
