"""Single numbers of each style, inside the limits that a variable has."""

from dataclasses import dataclass
from random import Random

from flint import fmpq

from derive.balls.numbers import ONE, ZERO, Number
from derive.language.expression import Expr

_SIMPLEST = "1 0 -1 2 1/2 -2 -1/2 3 1/4 3/4 -3 1/3 3/2 4 5 1/10 10 -10"
SIMPLEST = tuple(map(fmpq, _SIMPLEST.split()))
_TEN = fmpq(10)
_EXPONENTS = (2, 3, 3, 4, 5, 6, 9, 15, 30, 100)


@dataclass
class Range:
    """Whether an end belongs to it only guides the draw: conditions are checked afterwards."""

    low: fmpq | None = None
    high: fmpq | None = None
    excluded: tuple[fmpq, ...] = ()
    choices: list[Number] | None = None
    source: Expr | None = None  # the condition that lists the choices
    integer: bool = False

    def __contains__(self, x: fmpq) -> bool:
        outside = (self.low is not None and x < self.low) or (
            self.high is not None and x > self.high
        )
        return not (outside or x in self.excluded or (self.integer and x.q != 1))

    def first(self) -> Number:
        """The simplest member, or something near the range."""
        if self.choices:
            return self.choices[-1]
        return next((x for x in SIMPLEST if x in self), None) or self.inside(ONE, True)

    def inside(self, distance: fmpq, from_low: bool) -> fmpq:
        """A positive distance from one end, squeezed to fit between the two."""
        low, high = self.low, self.high
        if low is not None and high is not None:
            share = (high - low) * distance / (distance + 1)
            x = low + share if from_low else high - share
        elif low is not None:
            x = low + distance
        elif high is not None:
            x = high - distance
        else:
            x = distance if from_low else -distance
        if not self.integer:
            return x
        return up if (up := fmpq(x.ceil())) in self else fmpq(x.floor())


def draw_number(rng: Random, style: str, within: Range, literals: list[fmpq]) -> Number:
    if within.choices:
        return rng.choice(within.choices)
    side = rng.random() < 0.5
    if style == "edge":
        ends = [x for x in (within.low, within.high, ZERO) if x is not None and x in within]
        if ends:
            return rng.choice(ends)
    size = _magnitude(rng, style, literals)
    x = size if side else -size
    x = fmpq(x.floor()) if within.integer else x
    if x in within and (style == "simple" or rng.random() < 0.7):
        return x
    return within.inside(size or ONE, side)


def _magnitude(rng: Random, style: str, literals: list[fmpq]) -> fmpq:
    match style:
        case "simple":
            return abs(SIMPLEST[int(len(SIMPLEST) * rng.random() ** 2)])
        case "literal":
            literal = abs(rng.choice(literals))
            return rng.choice((literal, literal, 1 / literal, literal + 1, 2 * literal))
        case "wide":
            return fmpq(int(10 ** rng.uniform(2.5, 5)), 100)
        case "tiny" | "edge":
            return rng.randint(1, 9) / _TEN ** rng.choice(_EXPONENTS)
        case "huge":
            return rng.randint(1, 9) * _TEN ** rng.choice(_EXPONENTS)
    # A prime denominator makes a coincidence, such as a whole exponent, unlikely.
    return fmpq(1 + int(rng.random() * rng.choice((100, 250, 600))), 101)


def draw_size(rng: Random, length: int, within: Range) -> Number:
    """Mostly `length`, and never far past the least size allowed."""
    if within.choices:
        return rng.choice(within.choices)
    least = -3 if fmpq(-1) in within else 0  # an empty sum is where a closed form fails
    size = fmpq(length if rng.random() < 0.6 else rng.randint(least, length + 1))
    return size if size in within else within.inside(fmpq(rng.randint(0, length)), True)
