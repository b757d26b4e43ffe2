"""The state of one search: what has been tried, and what came of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from derive.balls.numbers import Undefined, Unknown
from derive.balls.points import MAX_STEPS
from derive.language.claim import Claim
from derive.numeric.describing import describe
from derive.numeric.drawing import SIMPLE, Fixed, draw
from derive.numeric.findings import Findings
from derive.numeric.judging import PRECISION, Outcome, Trial, judge
from derive.numeric.samples import Sample
from derive.numeric.shrinking import complexity, shrink
from derive.numeric.solving import settle
from derive.numeric.space import Space

_REDRAW_STEPS = 4_000


class Search:
    def __init__(self, claim: Claim) -> None:
        self.space, self.rng = Space(claim), Random(0)
        self.held: list[Trial] = []
        self.others: dict[Outcome, Trial] = {}  # the first trial with each other outcome
        self.seen: set[str] = set()
        self.tie: Trial | None = None  # of a strict relation
        self.obstacle = ""  # why a point could not be drawn

    def test(self, sample: Sample, keep: str = "", precision: int = PRECISION) -> Trial:
        """Judge a sample, or the nearest one that is in the domain."""
        self.space.start_afresh()
        try:
            settled = settle(self.space, sample, self.rng, frozenset([keep] if keep else []))
        except (Undefined, Unknown):
            settled = None
        if settled is None:
            return Trial(sample, Outcome.OUTSIDE)
        return judge(self.space, settled, precision, inside=True)

    def drawn(self, styles: Sequence[str], length: int, fixed: Fixed | None = None) -> Trial | None:
        try:
            sample = draw(self.space, self.rng, styles, length, fixed or {})
        except (Undefined, Unknown) as error:
            self.obstacle = str(error) if isinstance(error, Unknown) else self.obstacle
            return None
        if (key := repr((sample.numbers, sample.chance.probabilities))) in self.seen:
            return None
        self.seen.add(key)
        return self.test(sample)

    def run(self, trials: Iterable[Trial | None], steps: int) -> bool:
        """Record trials until the steps are used up; True if one has failed."""
        deadline = self.space.ledger.steps + steps
        for trial in trials:
            if trial and trial.outcome is Outcome.HOLDS:
                if not self.held:  # from now on, pass over points that cost far more
                    self.space.allowance = min(MAX_STEPS, 50_000 + 5 * self.space.ledger.steps)
                self.held.append(trial)
            elif trial:
                self.others.setdefault(trial.outcome, trial)
                if trial.is_tie and trial.sample.is_moderate and not trial.remark:
                    self.tie = self.tie or trial
            if Outcome.FAILS in self.others:
                return True
            if self.space.ledger.steps > deadline:
                break
        return False

    def findings(self, is_proved: bool) -> Findings:
        if failure := self.others.get(Outcome.FAILS):
            return Findings(describe(self.space, self._simplest(failure)), len(self.held))
        undefined = self.others.get(Outcome.UNDEFINED)
        undefined_at = describe(self.space, undefined) if undefined else None
        return Findings(None, len(self.held), undefined_at, self._doubt(is_proved))

    def _simplest(self, failure: Trial) -> Trial:
        if any(len(numbers) > 1 for numbers in failure.sample.numbers.values()):
            failure = min([failure, *self._small_failures()], key=complexity)
        return shrink(self.space, failure, lambda sample: self.test(sample, "", failure.precision))

    def _small_failures(self) -> Iterator[Trial]:
        """Shrinking keeps the shapes of arrays and the sample space, so draw small ones afresh."""
        deadline = self.space.ledger.steps + _REDRAW_STEPS
        for turn in range(12):
            trial = self.space.ledger.steps < deadline and self.drawn(SIMPLE, 1 + (turn > 2))
            if trial and trial.outcome is Outcome.FAILS:
                yield trial

    def _doubt(self, is_proved: bool) -> str | None:
        suspect = self.others.get(Outcome.SEEMS_TO_FAIL)
        if self.tie and not (suspect or is_proved):
            suspect = replace(self.tie, remark="balls cannot show that two values are equal")
        if suspect:
            at = describe(self.space, suspect)
            place = f"at {at}, " if at else ""
            return f"{place}the sides seem to be {at.left} and {at.right}, but {suspect.remark}"
        cause = self.obstacle
        if unknown := self.others.get(Outcome.UNKNOWN):
            cause = unknown.remark or "they are too close to tell apart"
        if cause and not self.held:
            return f"found no point at which the sides could be compared: {cause}"
        return None
