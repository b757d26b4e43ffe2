"""Work with parameters by cases.

A method is written as if every sign were known. When it asks for one that the scope does not
settle, it is run again under each answer, and the results are joined: the cases with a value make
the closed form, and the cases without one make the conditions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from math import prod

from derive.errors import InputError
from derive.language.expression import (
    ARITHMETIC,
    INTEGERS,
    MIRRORED,
    TRUE,
    ZERO,
    App,
    Expr,
    Num,
    Operand,
    Var,
    app,
    fresh,
    head_of,
    joined,
    lift,
    negation,
    substitute,
)
from derive.language.meaning import COMPARE, constant
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.wording import against_zero, both, plainest
from derive.prover.definedness import requirements
from derive.prover.derivatives import differentiate
from derive.prover.scope import Scope

MAX_CASES = 50
MAX_STEPS = 2000
MAX_UNKNOWNS = 100  # a question with no answer costs the most
NODES_A_STEP = 8


class Absent(Exception):
    """In this case the integral, limit or series is proved not to exist."""


class _Undecided(Exception):
    def __init__(self, *alternatives: Expr) -> None:
        self.alternatives = alternatives  # exactly one holds at each point


@dataclass(frozen=True)
class Case:
    """A scope, with arithmetic on constants and questions that may split it."""

    scope: Scope
    steps: Iterator[int] = field(default_factory=lambda: iter(range(MAX_STEPS, 0, -1)))
    answers: dict[tuple[Scope, Expr], bool] = field(default_factory=dict)
    assumed: frozenset[Expr] = frozenset()
    solved: dict[str, Expr] = field(default_factory=dict)  # from the equalities assumed
    bound: frozenset[str] = frozenset()  # no case may depend on these

    def step(self, cost: int = 1) -> None:
        if not next(islice(self.steps, cost - 1, None), 0):
            raise Stuck

    def assuming(self, condition: Expr) -> Case:
        solved = self.solved
        if solution := _solution(condition):
            solved = {name: substitute(old, solution) for name, old in solved.items()} | solution
        scope, assumed = self.scope.assuming(condition), self.assumed | {condition}
        return replace(self, scope=scope, assumed=assumed, solved=solved)

    def binding(self, variable: Var, *conditions: Expr) -> Case:
        """The inside of a binder. The variable must be new: see `new_variable`."""
        scope = self.scope.assuming(*conditions)
        return replace(self, scope=scope, bound=self.bound | variable.names)

    def new_variable(self, *exprs: Expr) -> Var:
        return new_variable(self.scope, *exprs, *map(Var, self.bound))

    # Arithmetic. Every operand must be defined throughout the case.

    def tidy(self, expr: Operand) -> Expr:
        if isinstance(expr := lift(expr), Num):
            return expr
        if (value := constant(expr)) is None:
            expr = self.scope.simplify(substitute(expr, self.solved))
            self.step(1 + expr.size // NODES_A_STEP)
            value = constant(expr)
        return expr if value is None else Num(value)

    def add(self, *terms: Expr) -> Expr:
        """The sum of expressions that are tidy already."""
        kept = [term for term in terms if term != ZERO]
        return kept[0] if len(kept) == 1 else self.tidy(joined("+", kept))

    def multiply(self, *factors: Expr) -> Expr:
        """The product of expressions that are tidy already."""
        scale = prod((f.value for f in factors if isinstance(f, Num)), start=Fraction(1))
        kept = [factor for factor in factors if not isinstance(factor, Num)]
        if not scale or not kept:
            return Num(scale)
        if scale == 1 and len(kept) == 1:
            return kept[0]
        return self.tidy(joined("*", [Num(scale), *kept]))

    def divide(self, top: Operand, bottom: Operand) -> Expr:
        if self.is_zero(bottom := lift(bottom)):
            raise Stuck
        return self.tidy(top / bottom)

    def defined(self, expr: Expr) -> Expr:
        """Tidy an expression that still has to be shown to be defined."""
        if self.unmet(expr):
            raise Stuck
        return self.tidy(expr)

    def unmet(self, expr: Expr) -> list[Expr]:
        """What an expression needs in order to be defined, and is not shown to have."""
        return [need for need in requirements(expr, self.scope.domain) if not self.shows(need)]

    # Questions

    def shows(self, condition: Expr) -> bool:
        """False means unknown."""
        match condition:
            case App(head, sides) if head in COMPARE and not condition.names:
                left, right = map(constant, sides)
                if left is not None and right is not None:
                    return COMPARE[head](left, right)
        if condition in self.assumed:
            return True
        if (self.scope, condition) not in self.answers:
            self.step(1 + condition.size // NODES_A_STEP)
            self.answers[self.scope, condition] = self.scope.shows_directly(condition)
            if len(self.answers) - sum(self.answers.values()) > MAX_UNKNOWNS:
                raise Stuck
        return self.answers[self.scope, condition]

    def is_whole(self, expr: Expr) -> bool:
        if isinstance(expr, Num):
            return expr.value.denominator == 1
        about = (c for c in self.scope.domain.conditions if c.names & expr.names)
        is_likely = "floor" in expr.heads or any(head_of(c) in {"in", "forall"} for c in about)
        return is_likely and self.shows(app("in", expr, INTEGERS))

    def holds(self, condition: Expr) -> bool:
        """False means false."""
        if isinstance(condition, App) and condition.head == "and":
            return all(map(self.holds, condition.args))
        if isinstance(condition, App) and condition.head == "given":
            return not self.holds(condition.args[0]) or self.holds(condition.args[1])
        if condition.heads & {"forall", "exists"} and not self.shows(condition):
            raise Stuck
        if isinstance(condition, App) and condition.head in COMPARE and not self.shows(condition):
            gap = condition.args[0] - condition.args[1]
            if condition.head in {"=", "!="}:
                return self.is_zero(gap) == (condition.head == "=")
            scale, rest = self._open_part(gap)
            head = condition.head if scale >= 0 else MIRRORED[condition.head]
            condition = against_zero(head, rest)
        return self._choose(condition, negation(condition)) == 0

    def is_zero(self, expr: Expr) -> bool:
        if isinstance(expr := self.tidy(expr), Num):
            return expr == ZERO
        return not self.shows(app("!=", expr, 0)) and any(
            self._choose(against_zero("!=", factor), against_zero("=", factor))
            for factor, count in _factors(expr)
            if count > 0
        )

    def sign(self, expr: Expr) -> int:
        if isinstance(expr, Num):
            return (expr.value > 0) - (expr.value < 0)
        scale, rest = self._open_part(expr)
        return scale * (1, -1, 0)[self._choose(*(against_zero(head, rest) for head in "><="))]

    def _open_part(self, expr: Expr) -> tuple[int, Expr]:
        """A sign, and the factors of unknown sign. A divisor counts as its reciprocal."""
        scale, unknown = 1, []
        for factor, count in _factors(self.tidy(expr)):
            if known := self.known_sign(factor):
                scale *= known ** abs(count)
            else:
                unknown.append(factor if abs(count) == 1 else factor ** abs(count))
        return scale, joined("*", unknown)

    def known_sign(self, expr: Expr) -> int:
        """1 or -1 if that is the sign throughout the case, and 0 if there is no knowing."""
        if head_of(expr) in {"exp", "pi"} or self.shows(app(">", expr, 0)):
            return 1
        return -self.shows(app("<", expr, 0))

    def require_defined(self, expr: Expr) -> None:
        if not all(map(self.holds, self.unmet(expr))):
            raise Absent

    def _choose(self, *alternatives: Expr) -> int:
        for is_known in (self.assumed.__contains__, self.shows):
            for position, alternative in enumerate(alternatives):
                if is_known(alternative):
                    return position
        if alternatives[0].names & self.bound or not alternatives[0].names:
            raise Stuck
        raise _Undecided(*alternatives)


def new_variable(scope: Scope, *exprs: Expr) -> Var:
    return fresh("u", scope.names.union(*(expr.names for expr in exprs)))


def whole(expr: Expr) -> int | None:
    """The value of a tidy expression that is a plain whole number."""
    return int(expr.value) if isinstance(expr, Num) and expr.value.denominator == 1 else None


def _factors(expr: Expr, count: int = 1) -> Iterator[tuple[Expr, int]]:
    match expr:
        case App("*", parts):
            for part in parts:
                yield from _factors(part, count)
        case App("/", (top, bottom)):
            yield from (*_factors(top, count), *_factors(bottom, -count))
        case App("neg", (inner,)):
            yield from ((lift(-1), count), *_factors(inner, count))
        case App("**", (base, Num(power))) if power.denominator == 1 and power:
            yield from _factors(base, count * int(power))
        case _:
            yield expr, count


def _solution(condition: Expr) -> dict[str, Expr]:
    """Solve an equality for a variable in which it is plainly linear."""
    if isinstance(condition, App) and condition.head == "=":
        gap = condition.args[0] - condition.args[1]
        for name in sorted(gap.names) if gap.heads <= ARITHMETIC else ():
            slope = constant(differentiate(gap, Var(name)))
            if slope and not any(name in part.names for part in _divisors_and_powers(gap)):
                return {name: substitute(gap, {name: ZERO}) / -slope}
    return {}


def _divisors_and_powers(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, App) and expr.head in {"/", "**"}:
        yield expr.args[1] if expr.head == "/" else expr
    for child in expr.children:
        yield from _divisors_and_powers(child)


@dataclass(frozen=True)
class Closed:
    """A value, and the condition under which there is one: no more and no less."""

    value: Expr
    condition: Expr = TRUE


def by_cases(method: Callable[[Case], Expr], scope: Scope) -> Closed | None:
    """None if some case is unknown, or if no case has a value."""
    runs, notes, everywhere = iter(range(MAX_CASES, 0, -1)), scope.search.notes, Case(scope)

    def explore(case: Case) -> Closed | None:
        if not next(runs, 0):
            raise Stuck
        start = len(notes)
        try:
            value = method(case)
        except Absent:
            del notes[start:]
            return None
        except _Undecided as question:
            del notes[start:]
            alternatives = question.alternatives
        else:
            return Closed(value if "oo" in value.heads else case.defined(value))
        if case.unmet(alternatives[0]):
            raise Stuck  # the alternatives would not cover the case
        possible = [a for a in alternatives if len(alternatives) < 3 or not case.shows(negation(a))]
        return _join({a: explore(case.assuming(a)) for a in possible}, case)

    def implies(one: Expr, other: Expr) -> bool:
        there = everywhere.assuming(one)
        return not there.unmet(other) and there.shows(other)

    try:
        found = explore(everywhere)
        return found and Closed(found.value, plainest(found.condition, implies))
    except (Stuck, InputError):  # the second is a constant past the limit of size
        return None


def _join(outcomes: dict[Expr, Closed | None], case: Case) -> Closed | None:
    live = {when: closed for when, closed in outcomes.items() if closed}
    if not live:
        return None
    conditions = [closed.condition for closed in live.values()]
    if len(set(conditions)) > 1:
        condition = joined("or", map(both, live, conditions))
    elif len(live) == 1 < len(outcomes):
        condition = both(*live, conditions[0])
    else:
        condition = both(*(negation(a) for a in outcomes if a not in live), conditions[0])

    def serves(value: Expr, when: Expr, closed: Closed) -> bool:
        if value == closed.value or "oo" in value.heads | closed.value.heads:
            return value == closed.value
        there = case.assuming(both(when, closed.condition))
        return not there.unmet(value) and there.shows(app("=", value, closed.value))

    for candidate in live.values():
        if all(serves(candidate.value, when, closed) for when, closed in live.items()):
            return Closed(candidate.value, condition)
    branches = [part for when, closed in live.items() for part in (closed.value, when)]
    return Closed(app("Piecewise", *branches[:-1], TRUE), condition)
