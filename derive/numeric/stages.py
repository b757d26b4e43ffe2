"""Where to look, in order: simple points, hints, drawn points, boundaries, then the margins."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice, product

from flint import ctx, fmpq

from derive.balls.angles import Angle
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import exact, rough
from derive.language.claim import Claim
from derive.language.expression import app
from derive.numeric import hunting
from derive.numeric.batches import batches
from derive.numeric.drawing import FIRST, ORDINARY, SIMPLE, Fixed
from derive.numeric.findings import Counterexample, Findings
from derive.numeric.judging import HIGH_PRECISION, PRECISION, Outcome, Trial
from derive.numeric.searching import Search
from derive.numeric.values import SIMPLEST

Trials = Iterator[Trial | None]

# What each stage may spend. A step takes about a microsecond.
_QUICK_STEPS, _THOROUGH_STEPS = 2_000, 20_000
_MAX_PRECISION = 40_000


def search(claim: Claim, hints: Iterable[Mapping[str, Fraction]], thorough: bool) -> Findings:
    fixed: list[Fixed] = [{name: [exact(x)] for name, x in hint.items()} for hint in hints]
    with ctx.workprec(PRECISION):
        state = Search(claim)
        for trials, steps in _stages(state, fixed, thorough):
            if state.run(trials, steps):
                break
        return state.findings(is_proved=not thorough)


def screen(claim: Claim, near: Counterexample | None) -> bool:
    known = {name: list(map(exact, xs)) for name, xs in near.slots.items()} if near else None

    def glance(state: Search) -> Trials:
        yield state.drawn(ORDINARY, 2, known)
        for turn in range(24):
            if len(state.held) < 6 and Outcome.SEEMS_TO_FAIL not in state.others:
                yield state.drawn(SIMPLE if turn % 3 == 2 else ORDINARY, 2 + (turn == 1))

    with ctx.workprec(PRECISION):
        state = Search(claim)
        failed = state.run(glance(state), 3 * _QUICK_STEPS)
        return bool(state.held) and not failed and Outcome.SEEMS_TO_FAIL not in state.others


def _stages(state: Search, hints: list[Fixed], thorough: bool) -> Iterator[tuple[Trials, int]]:
    steps = _THOROUGH_STEPS if thorough else _QUICK_STEPS
    yield _simple_points(state), steps
    if state.space.variables:
        yield _hinted_points(state, hints), _THOROUGH_STEPS
        yield islice(_batch_points(state), 400 if thorough else 24), steps
        if not state.held:
            yield _any_valid_points(state), _THOROUGH_STEPS // 2 + 2 * steps
        yield _boundary_points(state, 8 if thorough else 1), steps
    if thorough and (state.held or state.others.keys() - {Outcome.OUTSIDE}):
        yield _branch_points(state), steps
        yield _grid_points(state), steps
        yield _angle_points(state), steps // 2
        yield _long_points(state), steps // 2
        yield _closer_looks(state), steps
        yield _tightest_points(state), 3 * steps


def _simple_points(state: Search) -> Trials:
    for styles, length in ((FIRST, 1), (SIMPLE, 2), (ORDINARY, 2), (SIMPLE, 2), (ORDINARY, 3)):
        yield state.drawn(styles, length)


def _hinted_points(state: Search, hints: list[Fixed]) -> Trials:
    for styles, hint in product((SIMPLE, ORDINARY), hints):
        yield state.drawn(styles, 2, hint)


def _batch_points(state: Search) -> Trials:
    for turn, batch in enumerate(cycle(batches())):
        state.rng.seed(batch.seed + turn)
        yield state.drawn(batch.styles, batch.length)
        yield state.drawn([state.rng.choice(batch.styles)], batch.length)


def _any_valid_points(state: Search) -> Trials:
    for turn in range(600):
        if len(state.held) < 3:
            yield state.drawn((SIMPLE, ORDINARY, ("literal", "edge"))[turn % 3], 1 + turn % 4)


def _boundary_points(state: Search, rounds: int) -> Trials:
    claim = state.space.claim
    edges = hunting.boundaries(app("+", claim.left, claim.right, *state.space.constraints))
    if claim.relation != "=" and "oo" not in claim.statement.heads:
        edges.append(app("=", claim.left, claim.right))
    inside = [trial for trial in state.others.values() if trial.outcome is not Outcome.OUTSIDE]
    starts = [trial.sample for trial in (*state.held, *inside)]
    for turn in range(rounds if starts else 0):
        start = starts[turn * 2 % len(starts)]
        for edge in edges:
            for sample, moved in hunting.around(state.space, edge, start, state.rng):
                # Branches that meet at x can differ by as little as exp(-2*x).
                bits = 3 * max(abs(rough(x)) for x in sample.numbers[moved])
                yield state.test(
                    sample, moved, PRECISION + int(bits if bits < _MAX_PRECISION else 0)
                )
                if turn % 2 and state.rng.random() < 0.15:  # to reach a corner
                    start = sample


def _branch_points(state: Search) -> Trials:
    for condition in hunting.branches(state.space.claim.statement):
        branch = Search(state.space.claim.assuming(condition))
        for styles in (SIMPLE, ORDINARY, ORDINARY):
            trial = branch.drawn(styles, 2)
            yield trial and state.test(trial.sample)
        state.space.ledger.steps += branch.space.ledger.steps


def _grid_points(state: Search) -> Trials:
    """Coincidences, such as a negative base under an even exponent, need several at once."""
    variables = state.space.variables.values()
    free = [v.name for v in variables if v.kind == "scalar" and not (v.limits or v.integer)][:4]
    grid = list(product(SIMPLEST[:6], repeat=len(free)))
    state.rng.shuffle(grid)
    for values in grid:
        yield state.drawn(SIMPLE, 2, {name: [x] for name, x in zip(free, values, strict=True)})


def _angle_points(state: Search) -> Trials:
    space, heads = state.space, state.space.everything.heads
    if not heads & {"sin", "cos"} or heads & ENDLESS or space.optimised or space.domain.random:
        return
    names = [name for name, variable in space.variables.items() if variable.kind == "scalar"]
    for trial, name, quarters in product(state.held[:3], names, (2, 4, -2, 6, -4, 8, 1)):
        angle = fmpq(quarters, 4)
        moved = trial.sample.moved((name, 0), Angle(angle).plain())
        if name not in space.domain.integers:
            yield state.test(replace(moved, angle=(name, angle)), name)


def _long_points(state: Search) -> Trials:
    """A bound that is short of a factor n fails only for long sums and vectors."""
    space = state.space
    for length in (2, 3, 6, 12, 30, 30 if space.domain.shapes else 2000) if space.sizes else ():
        before = space.ledger.steps
        yield state.drawn(FIRST, length)
        if space.ledger.steps - before > _QUICK_STEPS:
            return
        if length < 30:
            yield state.drawn(("edge",), length)


def _closer_looks(state: Search) -> Trials:
    """At a few points again, for a gap too small for the usual precision."""
    if state.space.claim.statement.heads & ENDLESS or state.space.optimised:
        return
    for trial in state.held[:4] + state.held[4 :: 1 + len(state.held) // 10]:
        closer = state.test(trial.sample, "", 2 * HIGH_PRECISION)
        yield closer if closer.outcome is Outcome.FAILS else None


def _tightest_points(state: Search) -> Trials:
    relation = state.space.claim.relation
    starts = [trial for trial in state.held if trial.sample.is_moderate] or [*state.held]
    if relation == "=" or not starts or not state.space.variables:
        return
    rankings = {
        relative: sorted(starts, key=lambda trial: trial.margin(relation, relative))
        for relative in (True, False)
    }
    for place, relative in product((0, 0.05, 0.5, 0.15, 0.3, 0.8), rankings):
        start = rankings[relative][int(place * len(starts))].sample
        yield from hunting.tightest(state.space, start, state.test, relative, state.rng)
