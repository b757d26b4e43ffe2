"""Compare the two sides of a claim at one sample."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

from flint import arb, ctx, fmpq

from derive.balls.arrays import Value, elementwise, entries_of
from derive.balls.evaluation import program
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import Number, Undefined, Unknown, ball, plain
from derive.balls.offsets import offset
from derive.balls.points import OUTCOMES, Point
from derive.language.expression import NEGATED, app
from derive.language.meaning import COMPARE
from derive.numeric import optima
from derive.numeric.samples import Sample
from derive.numeric.space import Space

PRECISION = 256
HIGH_PRECISION = 2048
_SLOW = {"gamma", "loggamma", "digamma", "trigamma", "polygamma", "beta", "factorial", "binomial"}


class Outcome(Enum):
    HOLDS = auto()  # or the sides are too close to tell apart
    FAILS = auto()  # certainly
    SEEMS_TO_FAIL = auto()  # by an estimate
    UNDEFINED = auto()
    UNKNOWN = auto()
    OUTSIDE = auto()


@dataclass(frozen=True)
class Trial:
    sample: Sample
    outcome: Outcome
    left: Value = None
    right: Value = None
    remark: str = ""
    precision: int = PRECISION
    gap: Number = None  # left less right, if the sides are too close to show it

    @property
    def is_tie(self) -> bool:
        """The sides agree in many digits, though not certainly in all."""
        gap: Number = self.left - self.right if type(self.left) in (fmpq, arb) else None
        is_close = type(gap) is arb and gap.contains(0) and gap.rad() > 0
        return is_close and bool(gap.rad() * 1e50 < (1 if self.right == 0 else abs(self.right)))

    def margin(self, relation: str, relative: bool) -> float:
        """How far an inequality is from failing."""
        if self.outcome is not Outcome.HOLDS:
            return -inf if self.outcome is Outcome.FAILS else inf

        def of_entry(left: Number, right: Number) -> float:
            gap = ball(left - right)
            gap = abs(gap) if relation == "!=" else gap if ">" in relation else -gap
            scale = abs(ball(left)) + abs(ball(right)) if relative else 1
            return float(gap.mid() / scale) if scale > 0 else 0.0

        return min(entries_of(elementwise(of_entry, self.left, self.right)))


def judge(space: Space, sample: Sample, precision: int = PRECISION, inside: bool = False) -> Trial:
    """`inside` says that the sample is known to be in the domain."""
    heads = space.claim.statement.heads
    ceiling = 3 * PRECISION if heads & _SLOW else inf
    if heads & ENDLESS or space.optimised:  # more bits would not tighten these
        ceiling = PRECISION
    precision = int(min(precision, ceiling))
    with ctx.workprec(precision):
        trial = _compare(space, sample, inside)
        is_undecided = trial.outcome is Outcome.UNKNOWN
        if heads & ENDLESS:
            is_wide = is_undecided and trial.left is not None and not space.ledger.guessing
            return _compare(space, sample, inside, guessing=True) if is_wide else trial
        if precision > PRECISION and (is_undecided or trial.outcome is Outcome.HOLDS):
            trial = _hairline_failure(space, trial) or trial
    is_tie = trial.outcome is Outcome.HOLDS and space.claim.relation != "=" and trial.is_tie
    if (trial.outcome is Outcome.UNKNOWN or is_tie) and precision < min(ceiling, HIGH_PRECISION):
        return judge(space, sample, HIGH_PRECISION, inside)
    return trial


def _hairline_failure(space: Space, trial: Trial) -> Trial | None:
    """Such as `sigmoid(x) = 1` at x = 1e6, where the gap is below any precision."""
    if trial.left is None or trial.remark or type(trial.left - trial.right) is not arb:
        return None
    point = space.point(trial.sample)
    for name, variable in space.variables.items():
        if type(point[name]) is fmpq and not variable.integer and OUTCOMES not in point:
            point[name] = offset(point[name])
    with suppress(Undefined, Unknown):
        left, right = _sides(space, point)
        if COMPARE[NEGATED[space.claim.relation]](gap := plain(left - right), 0):
            return replace(trial, outcome=Outcome.FAILS, gap=gap)
    return None


def _compare(space: Space, sample: Sample, inside: bool, guessing: bool = False) -> Trial:
    claim, ledger = space.claim, space.ledger
    space.start_afresh(guessing)
    try:
        point = space.point(sample)
        if (not inside or space.has_estimates) and space.broken(sample, point) is not None:
            return Trial(sample, Outcome.OUTSIDE)
        ledger.steps += claim.statement.size * (1 + ctx.prec // 1000)
        if space.optimised:
            left, right = optima.difference(space, sample) or (None, None)
            outcome = Outcome.FAILS if left else Outcome.HOLDS
        else:
            left, right = _sides(space, point)
            if sample.angle:
                left, right = elementwise(plain, left), elementwise(plain, right)
            outcome = compared(claim.relation, left, right)
            is_root = app("=", claim.left, claim.right) in sample.granted
            if is_root and outcome is Outcome.UNKNOWN and claim.relation in {"!=", "<", ">"}:
                outcome = Outcome.FAILS
    except Undefined as error:
        certain = not (ledger.estimate or space.optimised or sample.ending == "stops")
        return Trial(sample, Outcome.UNDEFINED if certain else Outcome.UNKNOWN, remark=str(error))
    except Unknown as error:
        return Trial(sample, Outcome.UNKNOWN, remark=str(error))
    if outcome is Outcome.FAILS and ledger.estimate:
        # Quadrature misses a narrow or distant peak, so only a moderate point is worth a doubt.
        outcome = Outcome.SEEMS_TO_FAIL if sample.is_moderate else Outcome.UNKNOWN
    return Trial(sample, outcome, left, right, ledger.estimate or "", ctx.prec)


def _sides(space: Space, point: Point) -> tuple[Value, Value]:
    # The right side is usually the cheaper, and may save the work by being undefined.
    right = program(space.claim.right)(point)
    return program(space.claim.left)(point), right


def compared(relation: str, left: Value, right: Value) -> Outcome:
    outcomes = entries_of(elementwise(lambda a, b: _entry(relation, a, b), left, right))
    order = [Outcome.FAILS, Outcome.UNKNOWN, Outcome.HOLDS]
    return (max if relation == "!=" else min)(outcomes, key=order.index)


def _entry(relation: str, left: Number, right: Number) -> Outcome:
    """Between balls, FLINT's comparisons are true only if they hold for every member."""
    gap = left - right
    if type(gap) is not fmpq and not gap.is_finite():
        return Outcome.UNKNOWN
    if COMPARE[NEGATED[relation]](gap, 0):
        return Outcome.FAILS
    if COMPARE[relation](gap, 0):
        return Outcome.HOLDS
    is_tight = gap.rad() * 200 < max(arb(left).abs_lower(), arb(1e-4))
    return Outcome.HOLDS if is_tight and relation in {"=", "<=", ">="} else Outcome.UNKNOWN
