"""A few points at which a claim fails, for trying thousands of edits in a moment.

A probe only discards. Whatever passes it is then checked like any other claim.
"""

from functools import cache

from flint import ctx

from derive.balls import Undefined, Unknown, evaluate, exact
from derive.balls.arrays import Value, entries_of
from derive.balls.points import LEDGER, Point
from derive.language.claim import Claim
from derive.language.expression import ARITHMETIC, App, Expr, Var
from derive.language.functions import ARRAY_FUNCTIONS, FUNCTIONS
from derive.numeric import Counterexample
from derive.numeric.judging import PRECISION, Outcome, Trial, compared
from derive.numeric.searching import Search

# Operations whose value depends on nothing but the values of their arguments.
_STRICT = {*ARITHMETIC, "@", "T", *FUNCTIONS, *ARRAY_FUNCTIONS}
_ORDINARY = ("ordinary",)
_STEPS_TO_DRAW = 4_000
_STEPS = 300_000  # for all edits together
_STEPS_WHEN_SPENT = 300  # for each later one: enough for a short sum, not for an integral


class Probe:
    """A point that remembers the value of each subexpression, so an edit costs only its path."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.values: dict[Expr, Value] = {}

    def value(self, expr: Expr) -> Value:
        if (known := self.values.get(expr)) is None:
            if isinstance(expr, App) and expr.head in _STRICT:
                arguments = {f"#{k}": self.value(part) for k, part in enumerate(expr.args)}
                known = evaluate(_template(expr.head, len(expr.args)), self.point | arguments)
            else:
                known = evaluate(expr, self.point)
            self.values[expr] = known
        return known

    def holds(self, statement: App) -> bool:
        ledger = self.point[LEDGER]
        ledger.limit = max(_STEPS, ledger.steps + _STEPS_WHEN_SPENT)
        try:
            with ctx.workprec(PRECISION):
                return compared(statement.head, *map(self.value, statement.args)) is Outcome.HOLDS
        except Exception:  # most edits of arrays and indices are nonsense, and fail in any way
            return False

    def digits(self, expr: Expr) -> tuple[str, ...]:
        """Of an expression that `holds` has evaluated."""
        return tuple(f"{float(entry):.10g}" for entry in entries_of(self.value(expr)))

    def meets(self, condition: Expr) -> bool:
        try:
            return evaluate(condition, self.point) is True
        except (Undefined, Unknown):
            return False


@cache
def _template(head: str, arity: int) -> App:
    return App(head, tuple(Var(f"#{k}") for k in range(arity)))


def revisit(claim: Claim, counterexample: Counterexample) -> tuple[Search, Trial | None]:
    """A new search, and its trial at the counterexample."""
    known = {name: list(map(exact, values)) for name, values in counterexample.slots.items()}
    with ctx.workprec(PRECISION):
        search = Search(claim.explicit)
        return search, search.drawn(_ORDINARY, 2, known)


def failures(claim: Claim, counterexample: Counterexample, tries: int) -> list[Probe]:
    """The counterexample comes last: it is too simple a point to tell most edits apart."""
    if claim.explicit.statement.heads & {"argmin", "argmax"}:
        return []
    search, last = revisit(claim, counterexample)
    ledger, failing = search.space.ledger, {Outcome.FAILS, Outcome.SEEMS_TO_FAIL}
    with ctx.workprec(PRECISION):
        drawn = (search.drawn(_ORDINARY, 2) for _ in range(tries) if ledger.steps < _STEPS_TO_DRAW)
        samples = [trial.sample for trial in (*drawn, last) if trial and trial.outcome in failing]
    probes = [Probe(search.space.point(sample)) for sample in samples]
    for probe in probes:
        probe.holds(claim.explicit.statement)  # learn the parts before the budget is spent
    return probes
