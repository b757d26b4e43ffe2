"""Find a program: make forms where those so far are inaccurate, choose among them, check again."""

from collections import Counter
from itertools import product

import numpy as np

from derive.codegen.calculus import branched, exact_outputs, is_kinked
from derive.codegen.domains import closed_domain, label_bounds
from derive.codegen.forms.cancellation import Budget
from derive.codegen.forms.candidates import Candidate, candidates
from derive.codegen.lowering import NAN, lower
from derive.codegen.operations import nodes
from derive.codegen.program import Piece, Precision, Problem, Program, all_of
from derive.codegen.proofs import Prover
from derive.codegen.sampling import around, chosen, kind_of, merged, sample
from derive.codegen.trials import GOOD, POOR, Choice, Trials, choose
from derive.errors import InputError
from derive.language.expression import TRUE, Expr, negation

_POINTS = 5000  # for each continuous variable
_ROUNDS, _WITNESSES, _EVERYDAY_WITNESSES = 4, 50, 8
_EVALUATIONS = 2_000_000  # points times operations: a large formula gets fewer points
_EFFORT = 60_000  # terms that may be handled for one output


def build(problem: Problem, precision: Precision) -> Program:
    outputs: dict[str, tuple[Piece, ...]] = {}
    for name, expr in exact_outputs(problem).items():
        own = problem.of_mean() if name == "mean" else problem
        shared = tuple(outputs["value"][0].form for _ in range(name == "gradient"))
        pieces = _Search(expr, own, precision).run(shared)
        outputs[name] = _within(pieces, all_of(*map(lower, closed_domain(own))))
    return Program(problem, precision, outputs, is_kinked(problem), label_bounds(problem))


def _within(pieces: list[Piece], domain: Expr) -> tuple[Piece, ...]:
    """Outside the domain, the result is NaN: a rewritten form might give a number there."""
    if domain == TRUE:
        return tuple(pieces)
    first, *others = pieces
    rest = [Piece(negation(domain), NAN), *others] if others else [Piece(TRUE, NAN)]
    return (Piece(all_of(first.guard, domain), first.form), *rest)


class _Search:
    def __init__(self, expr: Expr, problem: Problem, precision: Precision) -> None:
        self.expr, self.problem, self.precision = expr, problem, precision
        self.prover = Prover(expr, problem)
        self.as_written = Piece(TRUE, lower(expr))
        self.found: dict[Piece, Candidate] = {}
        self.refused: set[Piece] = set()
        self.failures: Counter[tuple[int, float]] = Counter()  # by kind of point and level
        self.budget = Budget(_EFFORT)
        self.rng = np.random.default_rng(0)

    def run(self, shared: tuple[Expr, ...]) -> list[Piece]:
        problem, dtype = self.problem, self.precision.dtype
        count = _POINTS * min(3, max(1, len(self.expr.names - problem.choices.keys())))
        count = max(1000, min(count, _EVALUATIONS // len(list(nodes([self.as_written.form])))))
        points = sample(problem, count, 0, dtype)
        for attempt in range(1, _ROUNDS + 1):
            trials = Trials(problem, self.precision, points)
            for piece in (self.as_written, *self.found):
                trials.add(piece)
            if attempt == 1:
                for index in trials.everyday.nonzero()[0][:_EVERYDAY_WITNESSES]:
                    self._rewrite(trials, index, None, False)
                    self._rewrite(trials, index, None, True)
            self._explore(trials)
            choices = self._choose(trials, shared)
            if attempt == _ROUNDS or (attempt > 1 and self.budget.left < 0):
                break
            # New points show where a guard is in the wrong place, or a region has no form yet.
            edges = around(problem, trials.near_limits(), count // 2, attempt)
            new = merged(edges, sample(problem, 4 * count, attempt, dtype))
            fresh = Trials(problem, self.precision, new)
            failing = fresh.score(fresh.errors_of(choices)) > POOR
            failing &= ~np.isin(kind_of(new), self._hopeless(POOR)) | (fresh.best_scores() < POOR)
            if not failing.any():
                break
            missed = chosen(new, self.rng.permutation(failing.nonzero()[0])[: count // 10])
            points = merged(points, missed, around(problem, missed, count // 4, attempt))
        return [choice.piece for choice in choices]

    def _explore(self, trials: Trials) -> None:
        """Rewrite at points that no form serves, the worst first, and at one of each kind."""
        kinds = kind_of(trials.points)
        limit = float(np.finfo(self.precision.dtype).max) ** 0.9
        for level, most in ((POOR, _WITNESSES), (GOOD, _WITNESSES // 5)):
            for _ in range(most):
                scores = trials.best_scores()
                failing = (scores > level) & ~np.isin(kinds, self._hopeless(level))
                if not failing.any() or self.budget.left < 0:
                    break
                # Rare trouble must not wait behind common trouble that has no cure.
                kind = self.rng.choice(
                    np.unique(kinds[failing]) if level == POOR else kinds[failing]
                )
                index = self.rng.choice((failing & (kinds == kind)).nonzero()[0])
                for in_range, shifted in product(
                    [None, limit][: 1 + (level == POOR)], (False, True)
                ):
                    if trials.best_scores()[index] > GOOD:
                        self._rewrite(trials, index, in_range, shifted)
                self.failures[kind, level] += not trials.best_scores()[index] < scores[index] / 1.3

    def _hopeless(self, level: float) -> list[int]:
        return [kind for (kind, at), count in self.failures.items() if at == level and count > 1]

    def _rewrite(self, trials: Trials, index: int, limit: float | None, shifted: bool) -> None:
        point = {name: float(column[index]) for name, column in trials.points.items()}
        self.budget.left -= len(list(nodes([self.expr])))
        bits = np.finfo(self.precision.dtype).nmant + 1
        for candidate in candidates(
            branched(self.expr), point, self.problem, limit, shifted, self.budget
        ):
            self.budget.left -= candidate.form.size
            candidate = self.prover.without_known(candidate)
            try:
                piece = candidate.piece(bits)
            except InputError:  # it has a constant that is out of range
                continue
            if piece not in self.refused:
                self.found.setdefault(piece, candidate)
                trials.add(piece)

    def _choose(self, trials: Trials, shared: tuple[Expr, ...]) -> list[Choice]:
        """Only a form that is proved equal to the expression may be used."""
        while True:
            choices = choose(trials, shared)
            rewritten = (c.source for c in choices if c.source != self.as_written)
            unproved = [piece for piece in rewritten if not self.prover.proves(self.found[piece])]
            if not unproved:
                break
            for piece in unproved:
                self.refused.add(piece)
                self.found.pop(piece, None)
                trials.remove(piece)
        if not choices or choices[-1].piece.guard != TRUE:
            choices.append(Choice(self.as_written, self.as_written))
        return choices
