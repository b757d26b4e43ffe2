"""The forms of an expression that suit a witness: a point where those so far were inaccurate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np
from flint import arb, ctx

from derive.balls import evaluate, exact
from derive.codegen.forms import series
from derive.codegen.forms.algebra import Algebra
from derive.codegen.forms.cancellation import Budget, Rewriter
from derive.codegen.forms.sizes import PRECISION
from derive.codegen.forms.sums import NoForm
from derive.codegen.forms.writing import MAX_NODES, TreeWriter
from derive.codegen.lowering import lower
from derive.codegen.operations import Values, nodes
from derive.codegen.program import Piece, Problem, all_of
from derive.language.expression import (
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    fresh,
    joined,
    negation,
    substitute,
    with_children,
)
from derive.language.meaning import condition, constant
from derive.prover.derivatives import differentiate
from derive.prover.tidy import minus, number, plus

Point = Mapping[str, float]
_NEARLY_ZERO = arb(2) ** -3000


@dataclass(frozen=True)
class Candidate:
    """A form that is meant to equal an expression wherever the conditions of `region` hold."""

    form: Expr
    region: tuple[Expr, ...]

    def piece(self, bits: int) -> Piece:
        calls = [n for n in nodes([self.form, *self.region]) if isinstance(n, Call)]
        conditions = (*self.region, *map(series.reach, calls))
        guard = all_of(*(lower(_computed(c, bits)) for c in conditions))
        return Piece(guard, lower(_computed(series.sharing_tails(self.form), bits)))


@lru_cache(maxsize=20_000)
def _computed(expr: Expr, bits: int) -> Expr:
    expr = with_children(expr, (_computed(child, bits) for child in expr.children))
    return series.computed(expr, bits) if isinstance(expr, Call) else expr


@lru_cache(maxsize=20_000)
def meaning(expr: Expr) -> Expr:
    """A form or a condition of a candidate in claim language."""
    match expr := with_children(expr, map(meaning, expr.children)):
        case Call("scaled", (exponent, App(_, bases), App(_, powers))):
            factors = (base**power for base, power in zip(bases, powers, strict=True))
            return joined("*", [app("exp", exponent), *factors])
        case Call():
            return series.meaning(expr)
    return expr


def candidates(
    expr: Expr, point: Point, problem: Problem, limit: float | None, shifted: bool, budget: Budget
) -> Iterator[Candidate]:
    """Forms with and without labels filled in; if `shifted`, about a centre near the witness."""
    try:
        branch, chosen = _branch(expr, Values({name: np.array([x]) for name, x in point.items()}))
    except NoForm:
        return
    signs = frozenset(name for name, values in problem.choices.items() if values == (-1, 1))
    special = {
        name: number(Fraction(x))
        for name, x in point.items()
        if name in branch.names and (name in problem.choices or (x == 0 and name != problem.wrt))
    }
    for pins in [{}, special] if special else [{}]:
        pinned = substitute(branch, pins)
        region = (*chosen, *(app("=", Var(name), value) for name, value in pins.items()))
        free = {name: x for name, x in point.items() if name in pinned.names - signs}
        for shift in _shifts(pinned, free) if shifted else [None]:
            try:
                form, facts = _rewritten(pinned, point, shift, signs, limit, budget)
            except (ArithmeticError, RecursionError):
                continue
            if form.size <= MAX_NODES:
                yield Candidate(form, tuple(dict.fromkeys((*region, *facts))))


def _branch(expr: Expr, values: Values) -> tuple[Expr, list[Expr]]:
    """What an expression comes to at one point, and the conditions that decided it."""
    chosen: list[Expr] = []

    def visit(node: Expr) -> Expr:
        if "Piecewise" not in node.heads:
            return node
        if not (isinstance(node, App) and node.head == "Piecewise"):
            return with_children(node, map(visit, node.children))
        for value, test in zip(node.args[::2], map(visit, node.args[1::2]), strict=True):
            holds = values.column(lower(test))[0]
            chosen.append(test if holds else negation(test))
            if holds:
                return visit(value)
        raise NoForm("no branch holds")

    return visit(expr), [test for test in chosen if test.names]


def _shifts(expr: Expr, point: Point) -> list[tuple[str, Expr]]:
    """A variable and a centre that it is close to, or by which alone it is measured."""
    centres = [(name, c) for name in point for c in (number(1), number(-1), number(2))]
    centres += [(a, c) for a, b in product(point, point) if a > b for c in (Var(b), -Var(b))]
    for node, name in product(nodes([expr]), point):
        is_sum = isinstance(node, App) and node.head == "+" and node.heads <= {"+", "neg", "*", "/"}
        if is_sum and (slope := constant(differentiate(node, Var(name)))):
            centres.append((name, minus(substitute(node, {name: ZERO})) * Num(1 / slope)))
    values = Values({name: np.array([x]) for name, x in point.items()} or {"": np.zeros(1)})
    gaps = [abs(1 - float(values.column(lower(c))[0]) / (point[v] or 1e-300)) for v, c in centres]
    return [centres[int(np.nanargmin(gaps))]] if any(gap < 0.5 for gap in gaps) else []


def _rewritten(
    expr: Expr,
    point: Point,
    shift: tuple[str, Expr] | None,
    signs: frozenset[str],
    limit: float | None,
    budget: Budget,
) -> tuple[Expr, list[Expr]]:
    back: dict[str, Expr] = {}
    with ctx.workprec(PRECISION):
        values = {name: arb(exact(x)) for name, x in point.items()}
        if shift:
            (name, centre), offset = shift, fresh("offset", point)
            tidy = Algebra(values, signs)
            back[offset.name] = TreeWriter(tidy).write(tidy.read(Var(name) - centre))
            values[offset.name] = arb(evaluate(back[offset.name], values)).mid()
            expr = substitute(expr, {name: plus(centre, offset)})
        rewriter = Rewriter(
            {k: _NEARLY_ZERO if x == 0 else x for k, x in values.items()}, signs, budget
        )
        zero = rewriter.read(offset + centre - Var(name)) if shift else None
        writer = TreeWriter(rewriter, limit, zero)
        form = writer.write(rewriter.read(expr))
        # Writing one fact may add another.
        facts = [
            condition(text, **{name: writer.write(part) for name, part in parts.items()})
            for text, parts in rewriter.facts
        ]
    return substitute(form, back), [substitute(fact, back) for fact in facts if fact.names]
