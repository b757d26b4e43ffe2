"""A strict inequality in one variable, by covering its range with balls."""

from fractions import Fraction

from flint import arb

from derive.language.expression import Expr, app
from derive.prover.algebra.enclosures import Ball, ball, enclose
from derive.prover.algebra.field import Field
from derive.prover.algebra.ratios import Ratio
from derive.prover.algebra.reading import read
from derive.prover.algebra.signs import interval
from derive.prover.algebra.trees import tree
from derive.prover.derivatives import differentiate
from derive.prover.scope import Scope
from derive.prover.tidy import number

MAX_BALLS = 1_500
REACH = 8  # how far an unbounded range is covered; the tails are left to the other methods
_SMOOTH = {
    "unknown",
    "pi",
    "exp",
    "log",
    "root",
    "sin",
    "cos",
    "erf",
    "atan",
    "asin",
    "gamma",
    "digamma",
    "trigamma",
}


def by_bisection(gap: Expr, sign: str, scope: Scope) -> bool:
    tails = scope.compute(lambda field: _cover(field, read(field, gap)), may_split=True)
    if tails is None or not all(scope.assuming(tail).shows(app(sign, gap, 0)) for tail in tails):
        return False
    scope.note("interval bisection")
    return True


def _cover(field: Field, gap: Ratio) -> list[Expr] | None:
    """The parts of the range that remain, once the gap is shown positive on the rest."""
    atoms = {k: field.atoms[k] for k in field.closure(gap.atoms)}
    unknowns = [k for k, atom in atoms.items() if atom.kind == "unknown"]
    if len(unknowns) != 1 or any(atom.kind not in _SMOOTH for atom in atoms.values()):
        return None
    variable = atoms[unknowns[0]].tree
    low, high = interval(field, Ratio.atom(unknowns[0]))
    start, end = Fraction(-REACH) if low is None else low, Fraction(REACH) if high is None else high
    if start >= end:
        return None
    with field.splitting(False):
        slope = read(field, differentiate(tree(field, gap), variable))

    def at(value: Ratio, place: Ball) -> Ball:
        return enclose(field, value, {unknowns[0]: place})

    waiting = [(start, end)]
    for _ in range(MAX_BALLS):
        if not waiting:
            tails = [app("<", variable, number(start))] * (low is None)
            return [*tails, *[app(">", variable, number(end))] * (high is None)]
        a, b = waiting.pop()
        whole, middle = arb.union(ball(a), ball(b)), ball((a + b) / 2)
        if not (centre := at(gap, middle)) > 0:
            return None
        direct = at(gap, whole)  # finite only if the gap is defined on the whole ball
        if not (
            direct > 0 or (direct.is_finite() and centre + at(slope, whole) * (whole - middle) > 0)
        ):
            waiting += [(a, (a + b) / 2), ((a + b) / 2, b)]
    return None
