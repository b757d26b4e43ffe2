"""The variables of a claim, and the point that a sample of them stands for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from flint import fmpq

from derive.balls.angles import Angle
from derive.balls.arrays import Array, Table, Value, det, entries_of
from derive.balls.conditions import is_true, reach
from derive.balls.evaluation import program
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import (
    Number,
    Straddles,
    Undefined,
    Unknown,
    ball,
    exact,
    fraction,
    sign,
)
from derive.balls.points import LEDGER, MAX_STEPS, OUTCOME, OUTCOMES, PI, Ledger, Point
from derive.language.claim import Claim, sequences
from derive.language.expression import (
    INTEGERS,
    MIRRORED,
    MOMENTS,
    ONE,
    App,
    Expr,
    Num,
    Var,
    app,
    joined,
    occurrences,
    target_name,
    walk,
)
from derive.numeric.samples import Sample, Slot, mentioned


@dataclass(frozen=True)
class Limit:
    """A condition that bears on each number of one variable: `x > 0`, `y[i] in {0, 1}`."""

    relation: str
    other: Expr
    condition: Expr


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Literal["scalar", "array", "sequence", "function"]
    shape: tuple[Expr, ...] = ()  # of an array
    rank: int = 0  # of a sequence
    limits: tuple[Limit, ...] = ()
    integer: bool = False


def _outside_moments(expr: Expr) -> frozenset[str]:
    if isinstance(expr, App) and expr.head in MOMENTS:
        return frozenset()
    return (
        expr.names
        if not expr.children
        else frozenset().union(*map(_outside_moments, expr.children))
    )


def unquantified(condition: Expr) -> Expr:
    while isinstance(condition, App) and condition.head == "forall":
        condition = condition.args[0]
    return condition


class Space:
    """The points of one explicit claim. Its ledger counts all the work done on them."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.domain, self.ledger = claim, claim.domain, Ledger()
        self.allowance = MAX_STEPS  # for one evaluation
        self.constraints = claim.domain.constraints
        self.everything = app("and", claim.statement, *claim.domain.conditions)
        self.dimensions = frozenset[str]().union(
            *(size.names for shape in self.domain.shapes.values() for size in shape)
        )
        ranges = (
            limit
            for node in occurrences(self.everything, "Sum", "Product", "eye")
            for limit in node.args[-2 if node.head != "eye" else 0 :]
        )
        counts = frozenset[str]().union(*(limit.names for limit in ranges))
        self.sizes = self.dimensions | (counts & self.domain.integers)
        self.variables = self._variables()

    def _variables(self) -> dict[str, Variable]:
        """In an order in which each variable's limits can be worked out from earlier ones."""
        ranks = sequences(self.everything, self.domain)
        names = self.everything.names | self.optimised
        limits: dict[str, list[Limit]] = {name: [] for name in names}
        for condition in self.constraints:
            for name, limit in limits_in(condition):
                limits[name].append(limit)

        def urgency(name: str) -> tuple[bool, bool, int, str]:
            open_limits = [each for each in limits[name] if not each.other.names <= ordered.keys()]
            is_solved_for = any(limit.relation == "=" for limit in open_limits)
            return name not in self.sizes, is_solved_for, len(open_limits), name

        ordered: dict[str, Variable] = {}
        while waiting := names - ordered.keys():
            name = min(waiting, key=urgency)
            usable = tuple(each for each in limits[name] if each.other.names <= ordered.keys())
            if name in self.domain.functions:
                ordered[name] = Variable(name, "function")
                continue
            shape, rank = self.domain.shapes.get(name, ()), ranks.get(name, 0)
            ordered[name] = Variable(
                name,
                "array" if shape else "sequence" if rank else "scalar",
                shape,
                rank,
                tuple(limit for limit in usable if limit.other != INTEGERS),
                any(limit.other == INTEGERS for limit in usable),
            )
        return ordered

    @cached_property
    def optimised(self) -> frozenset[str]:
        """The variables of argmin and argmax: bound, but a search needs a place to start."""
        sides = (self.claim.left, self.claim.right)
        sets = [s for s in sides if isinstance(s, App) and s.head in {"argmin", "argmax"}]
        return frozenset[str]().union(*(side.args[1].names for side in sets))

    @cached_property
    def has_estimates(self) -> bool:
        """Whether checking a condition can leave a remark in the ledger."""
        return any(c.heads & {"=", "forall", *ENDLESS} for c in self.constraints)

    @cached_property
    def has_recurrence(self) -> bool:
        """Whether a condition ties an entry of a sequence to its neighbours or to its index."""
        return any(reach(*node.args) != 0 for node in occurrences(self.everything, "forall"))

    @cached_property
    def has_shifts(self) -> bool:
        """Whether an index such as `i + 2` may reach past the usual window of a sequence."""
        entries = occurrences(self.everything, "index")
        return any(index.children for entry in entries for index in entry.args[1:])

    @cached_property
    def literals(self) -> list[fmpq]:
        written = (node.value for node in walk(self.everything) if isinstance(node, Num))
        return [exact(value) for value in sorted({Fraction(1), *filter(None, written)})]

    @cached_property
    def largest_index(self) -> int:
        """Of those that are written as numbers, in an entry or as the limit of a sum."""
        places = (
            place
            for node in occurrences(self.everything, "index", "Sum", "Product")
            for place in node.args[1:]
        )
        return max((int(place.value) for place in places if isinstance(place, Num)), default=1)

    def slots(self, sample: Sample, names: frozenset[str] | None = None) -> list[Slot]:
        """The numbers that can change without changing the shape of an array."""
        return [
            (name, position)
            for name, numbers in sample.numbers.items()
            if name not in self.dimensions and (names is None or name in names)
            for position in range(len(numbers))
        ]

    def start_afresh(self, guessing: bool = False) -> None:
        ledger = self.ledger
        ledger.estimate, ledger.guessing = None, guessing
        ledger.limit = ledger.steps + self.allowance

    def point(self, sample: Sample) -> Point:
        self.ledger.steps += 8 + 2 * len(sample.numbers)
        point: Point = {LEDGER: self.ledger}
        for name, numbers in sample.numbers.items():
            if name not in sample.chance.faces:
                point[name] = self._value(name, numbers, sample)
        if sample.angle:
            point |= {sample.angle[0]: Angle(sample.angle[1]), PI: Angle(fmpq(1))}
        if randoms := [name for name in sample.chance.faces if name in sample.numbers]:
            outcomes: list[dict[str, Value]] = [{} for _ in sample.chance.probabilities]
            for name in randoms:
                faces, numbers = sample.chance.faces[name], sample.numbers[name]
                size = len(numbers) // (max(faces) + 1)
                parts = [numbers[start : start + size] for start in range(0, len(numbers), size)]
                values = [self._value(name, part, sample) for part in parts]
                for outcome, face in zip(outcomes, faces, strict=True):
                    outcome[name] = values[face]
            point[OUTCOMES] = list(zip(sample.chance.probabilities, outcomes, strict=True))
            point |= {**outcomes[0], OUTCOME: outcomes[0]}
        return point

    def _value(self, name: str, numbers: list[Number], sample: Sample) -> Value:
        kind = self.variables[name].kind
        if kind == "scalar":
            return numbers[0]
        if kind == "function":
            return _formula(numbers, sample.envelope)
        array = Array(sample.shapes[name], numbers)
        if name in self.domain.symmetric:
            rows, indices = array.rows(), range(array.shape[0])
            array.entries = [rows[min(i, j)][max(i, j)] for i in indices for j in indices]
        return array if kind == "array" else Table(array, sample.ending)

    def outcomes(self, point: Point, expr: Expr) -> list[Point]:
        """A condition on a random variable holds surely: at every outcome."""
        if OUTCOMES not in point or not _outside_moments(expr) & self.domain.random:
            return [point]
        return [{**point, **values, OUTCOME: values} for _, values in point[OUTCOMES]]

    def broken(self, sample: Sample, point: Point) -> Expr | None:
        """The first condition that is not certain to hold."""
        for condition in self.constraints:
            if condition in sample.granted:
                continue
            self.ledger.steps += condition.size
            try:
                run = program(condition)
                if not all(is_true(condition, run(at)) for at in self.outcomes(point, condition)):
                    return condition
            except Straddles:
                if not self._seems_to_hold(condition, point):
                    return condition
                self.ledger.estimate = f"balls cannot show that {condition}"
            except (Undefined, Unknown):
                return condition
        for name in sorted(self.domain.positive_definite):
            if not all(_is_positive_definite(at[name]) for at in self.outcomes(point, Var(name))):
                return Var(name)
        return None

    def _seems_to_hold(self, condition: Expr, point: Point) -> bool:
        """An equality that is an identity ties at nearly every point."""
        if not isinstance(condition, App) or condition.head != "=" or OUTCOMES in point:
            return False
        with suppress(Undefined, Unknown):
            left, right = (program(side)(point) for side in condition.args)
            return all(abs(ball(gap)) < 1e-60 for gap in entries_of(left - right))
        return False


def limits_in(condition: Expr) -> Iterator[tuple[str, Limit]]:
    inner = unquantified(condition)
    if not isinstance(inner, App) or inner.head not in {*MIRRORED, "in"} - {"!="}:
        return
    left, right = inner.args
    readings = [(inner.head, left, right)]
    if inner.head in MIRRORED:
        readings.append((MIRRORED[inner.head], right, left))
    for relation, subject, other in readings:
        match subject:
            case App("index", (Var() as subject, *indices)):
                every = {Var(name) for name in inner.names - condition.names}
                if not (every.issuperset(indices) and len(every) == len(indices)):
                    continue
        is_free = isinstance(subject, Var) and subject.name in condition.names
        if is_free and mentioned(other) <= condition.names - subject.names:
            yield target_name(subject), Limit(relation, other, condition)


def _formula(coefficients: list[Number], envelope: Expr) -> Expr:
    terms = []
    for power, value in enumerate(coefficients):
        if type(value) is not fmpq:
            raise Unknown("a function needs exact coefficients")
        if value:
            monomial = [Var("x") ** power if power > 1 else Var("x")] if power else []
            factor = [] if monomial and value == 1 else [Num(fraction(value))]
            terms.append(joined("*", factor + monomial))
    return joined("+", terms) if envelope == ONE else app("*", joined("+", terms), envelope)


def _is_positive_definite(matrix: Array) -> bool:
    """Sylvester's criterion."""
    rows = matrix.rows()
    corners = (
        Array((k, k), [entry for row in rows[:k] for entry in row[:k]])
        for k in range(1, len(rows) + 1)
    )
    try:
        return all(sign(det(corner)) > 0 for corner in corners)
    except Unknown:
        return False
