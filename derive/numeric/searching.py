"""The search: simple points, hints, drawn points, boundaries, then the tightest margins."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle, islice, product
from random import Random

from flint import ctx

from derive.balls.infinite import ENDLESS
from derive.balls.numbers import Undefined, Unknown, exact, rough
from derive.balls.points import MAX_STEPS
from derive.language.claim import Claim
from derive.language.expression import app
from derive.numeric import hunting
from derive.numeric.batches import batches
from derive.numeric.describing import describe
from derive.numeric.drawing import FIRST, Fixed, draw
from derive.numeric.findings import Counterexample, Findings
from derive.numeric.judging import HIGH_PRECISION, PRECISION, Outcome, Trial, judge
from derive.numeric.shrinking import complexity, shrink
from derive.numeric.solving import settle
from derive.numeric.space import Sample, Space
from derive.numeric.values import SIMPLE

_SIMPLE, _ORDINARY = ("simple",), ("ordinary",)
_MAX_PRECISION = 40_000


@dataclass(frozen=True)
class Effort:
    points: int  # to draw
    steps: int  # for each stage; a step takes about a microsecond


QUICK, THOROUGH = Effort(24, 2_000), Effort(400, 20_000)
_DESPERATE_STEPS = 10_000  # while there is no valid point at all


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
        ledger = self.space.ledger
        ledger.limit = ledger.steps + MAX_STEPS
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

    def simple_points(self) -> Iterator[Trial | None]:
        yield self.drawn(FIRST, 1)
        for styles, length in ((_SIMPLE, 2), (_ORDINARY, 2), (_SIMPLE, 2), (_ORDINARY, 3)):
            yield self.drawn(styles, length)

    def hinted(self, hints: list[Fixed]) -> Iterator[Trial | None]:
        for styles in (_SIMPLE, _ORDINARY):
            yield from (self.drawn(styles, 2, hint) for hint in hints)

    def batch_points(self) -> Iterator[Trial | None]:
        for turn, batch in enumerate(cycle(batches())):
            self.rng.seed(batch.seed + turn)
            yield self.drawn(batch.styles, batch.length)
            yield self.drawn([self.rng.choice(batch.styles)], batch.length)

    def grid_points(self) -> Iterator[Trial | None]:
        """Coincidences, such as a negative base under an even exponent, need several at once."""
        variables = self.space.variables.values()
        free = [v.name for v in variables if v.kind == "scalar" and not (v.limits or v.integer)][:4]
        grid = list(product(SIMPLE[:6], repeat=len(free)))
        self.rng.shuffle(grid)
        for values in grid:
            yield self.drawn(_SIMPLE, 2, {name: [x] for name, x in zip(free, values, strict=True)})

    def long_points(self) -> Iterator[Trial | None]:
        """A bound that is short of a factor n fails only for long sums and vectors."""
        ledger, cost = self.space.ledger, 0
        for length in (2, 3, 6, 12, 30, 2000) if self.space.sizes else ():
            if cost > THOROUGH.steps // 10 or (length > 30 and self.space.domain.shapes):
                return
            before = ledger.steps
            yield self.drawn(FIRST, length)
            cost = (ledger.steps - before) * (10 if length == 30 else 1)
            yield self.drawn(("edge",), length) if length < 30 else None

    def boundary_points(self, rounds: int) -> Iterator[Trial]:
        claim = self.space.claim
        edges = hunting.boundaries(app("+", claim.left, claim.right, *self.space.constraints))
        if claim.relation != "=":
            edges += [app("=", claim.left, claim.right)] * ("oo" not in claim.statement.heads)
        starts = [trial.sample for trial in (*self.held, *self.others.values())]
        for turn in range(rounds if starts else 0):
            start = starts[turn * 2 % len(starts)]
            for edge in edges:
                # Nested boundaries: the next search may start on this one.
                for sample, moved in hunting.around(self.space, edge, start, self.rng):
                    yield self._on_boundary(sample, moved)
                    if turn % 2 and self.rng.random() < 0.15:
                        start = sample

    def _on_boundary(self, sample: Sample, moved: str) -> Trial:
        """Branches that meet at x can differ by as little as exp(-2*x)."""
        size = max(abs(rough(x)) for x in sample.numbers[moved])
        precision = PRECISION + 3 * int(size) if 3 * size < _MAX_PRECISION else PRECISION
        return self.test(sample, moved, precision)

    def branch_points(self) -> Iterator[Trial | None]:
        for condition in hunting.branches(self.space.claim.statement):
            branch = Search(self.space.claim.assuming(condition))
            for styles in (_SIMPLE, _ORDINARY, _ORDINARY):
                trial = branch.drawn(styles, 2)
                yield trial and self.test(trial.sample)
            self.space.ledger.steps += branch.space.ledger.steps

    def closer_looks(self) -> Iterator[Trial]:
        """At a few points again, for a gap too small for the usual precision."""
        for trial in self.held[:4] + self.held[4 :: 1 + len(self.held) // 10]:
            closer = self.test(trial.sample, "", 2 * HIGH_PRECISION)
            if closer.outcome is Outcome.FAILS:
                yield closer

    def tightest_points(self) -> Iterator[Trial]:
        relation = self.space.claim.relation
        tame = [trial for trial in self.held if trial.sample.is_moderate] or self.held
        rankings = {
            relative: sorted(tame, key=lambda trial: trial.margin(relation, relative))
            for relative in (True, False)
        }
        for place in (0, 0.05, 0.5, 0.15, 0.3, 0.8) if tame else ():
            for relative, ranked in rankings.items():
                start = ranked[int(place * len(ranked))]
                yield from hunting.tightest(self.space, start.sample, self.test, relative, self.rng)

    def small_failures(self) -> Iterator[Trial]:
        """Shrinking keeps the shapes of arrays and the sample space, so draw small ones afresh."""
        deadline = self.space.ledger.steps + 2 * QUICK.steps
        for turn in range(12):
            trial = self.space.ledger.steps < deadline and self.drawn(_SIMPLE, 1 + (turn > 2))
            if trial and trial.outcome is Outcome.FAILS:
                yield trial

    def findings(self, is_proved: bool) -> Findings:
        space, points = self.space, len(self.held)
        if failure := self.others.get(Outcome.FAILS):
            if max(map(len, failure.sample.numbers.values()), default=1) > 1:
                failure = min([failure, *self.small_failures()], key=complexity)
            simplest = shrink(space, failure, lambda s: self.test(s, "", failure.precision))
            return Findings(describe(space, simplest), points)
        undefined, doubt = self.others.get(Outcome.UNDEFINED), None
        suspect = self.others.get(Outcome.SEEMS_TO_FAIL)
        if self.tie and not (suspect or is_proved):
            suspect = replace(self.tie, remark="balls cannot show that two values are equal")
        if suspect:
            at = describe(space, suspect)
            place = f"at {at}, " if at else ""
            doubt = f"{place}the sides seem to be {at.left} and {at.right}, but {suspect.remark}"
        elif not points and ((unknown := self.others.get(Outcome.UNKNOWN)) or self.obstacle):
            cause = (
                unknown.remark if unknown else self.obstacle
            ) or "they are too close to tell apart"
            doubt = f"found no point at which the sides could be compared: {cause}"
        return Findings(None, points, describe(space, undefined) if undefined else None, doubt)


def search(claim: Claim, hints: Iterable[Mapping[str, Fraction]], thorough: bool) -> Findings:
    effort = THOROUGH if thorough else QUICK
    with ctx.workprec(PRECISION):
        state = Search(claim)
        fixed: list[Fixed] = [{name: [exact(x)] for name, x in hint.items()} for hint in hints]
        for trials, steps in _stages(state, fixed, effort):
            if state.run(trials, steps):
                break
        return state.findings(is_proved=not thorough)


def _stages(
    state: Search, hints: list[Fixed], effort: Effort
) -> Iterator[tuple[Iterable[Trial | None], int]]:
    yield state.simple_points(), effort.steps
    closer_looks = effort is THOROUGH and not state.space.claim.statement.heads & ENDLESS
    if not state.space.variables:
        yield state.closer_looks() if closer_looks else (), effort.steps
        return
    yield state.hinted(hints), THOROUGH.steps
    yield islice(state.batch_points(), effort.points), effort.steps
    if not state.held:
        yield _until_valid(state), 2 * effort.steps + _DESPERATE_STEPS
        if not state.held and state.others.keys() <= {Outcome.OUTSIDE}:
            return
    yield state.boundary_points(8 if effort is THOROUGH else 1), effort.steps
    if effort is THOROUGH:
        yield state.branch_points(), effort.steps
        yield state.grid_points(), effort.steps
        yield state.long_points(), effort.steps // 2
    if closer_looks:
        yield state.closer_looks(), effort.steps
    if effort is THOROUGH and state.space.claim.relation != "=":
        yield state.tightest_points(), 3 * effort.steps


def _until_valid(state: Search) -> Iterator[Trial | None]:
    for turn in range(600):
        if len(state.held) < 3:
            yield state.drawn((_SIMPLE, _ORDINARY, ("literal", "edge"))[turn % 3], 1 + turn % 4)


def screen(claim: Claim, near: Counterexample | None) -> bool:
    with ctx.workprec(PRECISION):
        state = Search(claim)
        known = {name: list(map(exact, xs)) for name, xs in near.slots.items()} if near else None

        def glance() -> Iterator[Trial | None]:
            yield state.drawn(_ORDINARY, 2, known)
            for turn in range(24):
                if len(state.held) < 6 and Outcome.SEEMS_TO_FAIL not in state.others:
                    yield state.drawn(_SIMPLE if turn % 3 == 2 else _ORDINARY, 2 + (turn == 1))

        failed = state.run(glance(), 3 * QUICK.steps) or Outcome.SEEMS_TO_FAIL in state.others
        return bool(state.held) and not failed
