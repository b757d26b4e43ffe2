"""Move a sample until it meets conditions of any form."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from random import Random

from flint import fmpq, fmpq_mat

from derive.balls.angles import Angle
from derive.balls.arrays import OutOfRange, entries_of
from derive.balls.conditions import instances
from derive.balls.evaluation import evaluate
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import ZERO, Number, Undefined, Unknown
from derive.balls.points import Point
from derive.language.expression import RELATIONS, App, Expr, app, operands
from derive.numeric.roots import zeros
from derive.numeric.samples import Sample, Slot, mentioned
from derive.numeric.space import Space, unquantified

Names = frozenset[str]

_MAX_UNKNOWNS = 80


def gaps(space: Space, relation: Expr, sample: Sample) -> list[Number]:
    """Left side less right side, at each entry, index and outcome."""
    points = space.outcomes(space.point(sample), relation)
    return [gap for point in points for gap in _gaps_at(space, relation, point)]


def _gaps_at(space: Space, relation: Expr, point: Point) -> Iterator[Number]:
    assert isinstance(relation, App)
    if relation.head != "forall":
        space.ledger.steps += relation.size
        left, right = (evaluate(side, point) for side in relation.args)
        yield from map(_without_angle, entries_of(left - right))
        return
    for instance in instances(relation, point):
        with suppress(OutOfRange):
            yield from _gaps_at(space, relation.args[0], instance)


def _without_angle(x: Number) -> Number:
    return x.plain() if type(x) is Angle else x


def crossings(space: Space, relation: Expr, sample: Sample, slot: Slot) -> Iterator[Sample]:
    """Move one number until the sides are equal, in the first entry that it affects."""

    def gap(entry: int, x: Number) -> Number:
        found = gaps(space, relation, sample.moved(slot, x))
        if entry >= len(found):
            raise Unknown("the number of entries has changed")
        return found[entry]

    if type(start := sample[slot]) is not fmpq:
        return
    entry, is_single = 0, False
    with suppress(Undefined, Unknown):
        here = gaps(space, relation, sample)
        is_single = len(here) == 1 and not relation.heads & {"forall", *ENDLESS}
        if len(here) > 1:
            there = gaps(space, relation, sample.moved(slot, start + fmpq(1, 7)))
            entry = next(
                (k for k, (a, b) in enumerate(zip(here, there, strict=False)) if a != b), 0
            )
    for root in zeros(partial(gap, entry), start):
        moved = sample.moved(slot, root)
        is_solved = is_single and type(root) is not fmpq
        yield moved.granting(app("=", *relation.children)) if is_solved else moved


def useful_slots(space: Space, sample: Sample, expr: Expr, rng: Random) -> list[Slot]:
    """In a random order. The ends of a sequence's window come last: sums seldom reach them."""
    slots = space.slots(sample, mentioned(expr))
    rng.shuffle(slots)

    def is_margin(slot: Slot) -> bool:
        name, position = slot
        if space.variables[name].kind != "sequence":
            return name in space.sizes
        size, rank = sample.shapes[name][0], len(sample.shapes[name])
        return any(position // size**k % size in (0, size - 1) for k in range(rank))

    return sorted(slots, key=is_margin)


def settle(space: Space, sample: Sample, rng: Random, keep: Names = frozenset()) -> Sample | None:
    """A nearby sample that is in the domain, with the variables in `keep` left alone."""
    for _ in range(2 + len(space.constraints)):
        if (broken := space.broken(sample, space.point(sample))) is None:
            return sample
        condition = rng.choice(operands("or", broken))
        inner = unquantified(condition)
        if not isinstance(inner, App) or inner.head not in RELATIONS - {"!="}:
            return None
        if inner.head == "=":
            moved = _solve_linear(space, condition, sample, rng, keep)
            moved = moved or _cross(space, condition, sample, rng, keep)
        else:
            moved = None if keep else _cross(space, condition, sample, rng, keep)
        if moved is None:
            return None
        sample = moved
    return None


def _cross(
    space: Space, condition: Expr, sample: Sample, rng: Random, keep: Names
) -> Sample | None:
    """Go to the edge of an inequality and a little beyond, or to the root of an equality."""
    is_equality = isinstance(inner := unquantified(condition), App) and inner.head == "="
    slots = [slot for slot in useful_slots(space, sample, condition, rng) if slot[0] not in keep]
    for slot in slots[:2]:
        for moved in crossings(space, condition, sample, slot):
            root = moved[slot]
            if not is_equality:
                root = root if type(root) is fmpq else root.mid().fmpq()
                step = fmpq(1 if root > sample[slot] else -1, 10 ** rng.choice((0, 1, 2, 6)))
                root = fmpq(((root + step) * 10**9).floor(), 10**9)
            if space.variables[slot[0]].integer and type(root) is fmpq:
                root = fmpq(root.ceil() if root > sample[slot] else root.floor())
            if type(root) is fmpq:
                moved = sample.moved(slot, root)
            broken = space.broken(moved, space.point(moved))
            if broken is None or slot[0] not in broken.names or condition != inner:
                return moved
    return None


def _solve_linear(
    space: Space, condition: Expr, sample: Sample, rng: Random, keep: Names
) -> Sample | None:
    """Solve every equality on one variable at once, if they are linear in it."""
    names = sorted(mentioned(condition) - space.sizes - keep)
    equalities = [c for c in space.constraints if getattr(unquantified(c), "head", "") == "="]
    rng.shuffle(names)
    for name in sorted(names, key=lambda name: sum(name in c.names for c in equalities)):
        system = list(dict.fromkeys([condition, *(c for c in equalities if name in c.names)]))
        with suppress(Undefined, Unknown):
            return _least_change(space, system, sample, name)
    return None


def _least_change(space: Space, system: list[Expr], sample: Sample, name: str) -> Sample:
    """Each number moves in proportion to its size, so weights are scaled and stay positive."""

    def residuals(at: Sample) -> list[fmpq]:
        found = [gap for relation in system for gap in gaps(space, relation, at)]
        if any(type(x) is not fmpq for x in (*found, *at.numbers[name])):
            raise Unknown("the system is not rational")
        return found

    numbers, here = sample.numbers[name], residuals(sample)
    if len(numbers) > _MAX_UNKNOWNS or not here:
        raise Unknown("the system is too large")
    nudged = [residuals(sample.moved((name, k), x + 1)) for k, x in enumerate(numbers)]
    slopes = [[after - before for after, before in zip(r, here, strict=True)] for r in nudged]
    weighted = fmpq_mat(
        [[s * (abs(x) or 1) for s in r] for r, x in zip(slopes, numbers, strict=True)]
    )
    normal = (fmpq_mat(slopes).transpose() * weighted).tolist()
    reduced, rank = fmpq_mat([[*row, -gap] for row, gap in zip(normal, here, strict=True)]).rref()
    multipliers = [ZERO] * (len(here) + 1)
    for row in reduced.tolist()[:rank]:
        multipliers[next(k for k, x in enumerate(row) if x)] = row[-1]
    changes = (weighted * fmpq_mat(len(here), 1, multipliers[:-1])).entries()
    moved = sample.with_numbers(name, [x + d for x, d in zip(numbers, changes, strict=True)])
    if any(residuals(moved)):
        raise Unknown("the system is not linear")
    return moved
