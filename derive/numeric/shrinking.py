"""Make a failing sample as simple as it can be while it still fails."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf

from flint import fmpq

from derive.balls.numbers import Number, exact, fraction, rough
from derive.numeric.judging import Trial
from derive.numeric.samples import Sample
from derive.numeric.space import Space
from derive.numeric.values import SIMPLEST

_STEPS = 12_000
_RANKS = {value: rank for rank, value in enumerate(SIMPLEST)}


def shrink(space: Space, failure: Trial, test: Callable[[Sample], Trial]) -> Trial:
    deadline, previous = space.ledger.steps + _STEPS, None
    while failure is not previous:
        previous = failure
        for slot in space.slots(failure.sample):
            for value in _simpler(failure.sample[slot]):
                if space.ledger.steps > deadline:
                    return failure
                trial = test(failure.sample.moved(slot, value))
                if trial.outcome is failure.outcome and complexity(trial) < complexity(failure):
                    failure = trial
                    break
    return failure


def complexity(trial: Trial) -> float:
    return sum(20 + _complexity(x) for numbers in trial.sample.numbers.values() for x in numbers)


def _complexity(x: Number) -> float:
    if type(x) is not fmpq:
        return 1e6
    if x in _RANKS:
        return _RANKS[x]
    digits = min(_decimal_digits(fraction(x)), x.p.bit_length() * 0.3 + x.q.bit_length() * 0.5)
    return len(SIMPLEST) + 10 * digits + abs(x.p.bit_length() - x.q.bit_length()) / 10


def _decimal_digits(x: Fraction) -> float:
    shifted = x * 10 ** min(x.denominator.bit_length(), 400)
    is_short = shifted.denominator == 1 and shifted.numerator.bit_length() < 10_000
    return len(str(abs(shifted.numerator)).strip("0")) if is_short else inf


def _simpler(x: Number) -> Iterator[fmpq]:
    candidates = list(SIMPLEST[: _RANKS.get(x, len(SIMPLEST)) if type(x) is fmpq else None])
    yield from candidates
    if len(candidates) == len(SIMPLEST) and 1e-300 < abs(size := rough(x)) < 1e300:
        powers = [fmpq(10) ** (k if abs(size) > 1 else -k) for k in (2, 3, 4, 6, 9, 12)]
        rounded = [exact(Fraction(f"{size:.{digits}e}")) for digits in range(16)]
        options = [*(p if size > 0 else -p for p in powers), *rounded]
        yield from (y for y in dict.fromkeys(options) if _complexity(y) < _complexity(x))
