"""Lower a score without derivatives: a step grows while it helps, and turns back when not."""

from collections.abc import Callable
from math import inf

from flint import fmpq

from derive.balls.numbers import exact, rough
from derive.numeric.samples import Sample, Slot
from derive.numeric.space import Space

# Takes a sample and the variable that was moved; may answer for a nearby sample in the domain.
Score = Callable[[Sample, str], tuple[float, Sample]]

_MOVES = 60
_MAX_LENGTH = 300


def descend(space: Space, start: Sample, slots: list[Slot], score: Score, steps: int) -> Sample:
    """Ends early at a score of minus infinity."""
    deadline = space.ledger.steps + steps
    strides = {slot: 0.3 * (abs(rough(start[slot])) or 1) for slot in slots}
    (least, best), earlier = score(start, ""), start
    for turn in range(_MOVES * min(4, len(slots))):
        if least == -inf or space.ledger.steps > deadline:
            break
        slot = slots[turn % len(slots)]
        value, sample = score(_stepped(space, best, slot, strides[slot]), slot[0])
        strides[slot] *= 2.5 if value < least else -0.45
        if value < least:
            least, best = value, sample
        if len(slots) > 1 and turn % (3 * len(slots)) == 0:  # follow a slanting valley
            leap = best
            for slot in slots:
                leap = _stepped(space, leap, slot, 2 * rough(best[slot] - earlier[slot]))
            (value, sample), earlier = score(leap, ""), best
            if value < least:
                least, best = value, sample
    return best


def _stepped(space: Space, sample: Sample, slot: Slot, stride: float) -> Sample:
    target = rough(sample[slot]) + stride
    if not stride or not abs(target) < (_MAX_LENGTH if slot[0] in space.sizes else 1e100):
        return sample
    value = exact(target)
    if space.variables[slot[0]].integer:
        value = fmpq(value.ceil() if stride > 0 else value.floor())
    return sample.moved(slot, value)
