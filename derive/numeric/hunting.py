"""Points that sampling misses: where a case changes, and where an inequality is tightest."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from random import Random

from flint import fmpq

from derive.language.expression import (
    BINDERS,
    ONE,
    RELATIONS,
    App,
    Expr,
    Num,
    Var,
    app,
    occurrences,
    operands,
    substitute,
)
from derive.numeric.descent import descend
from derive.numeric.judging import Trial
from derive.numeric.roots import simplest_near
from derive.numeric.samples import Sample
from derive.numeric.solving import crossings, useful_slots
from derive.numeric.space import Space

Test = Callable[[Sample, str], Trial]  # takes a sample, and the variable that was moved

_CHANGES_AT_ZERO = {"Abs", "sign", "sqrt", "log", "floor", "ceiling", "sin", "cos", "tan"}
_OFFSETS = (fmpq(1, 10**30), fmpq(1, 10**9), fmpq(1, 1000), fmpq(1, 2))
_MAX_EDGES = 50  # of one body
_DESCENT_STEPS = 12_000


def boundaries(expr: Expr) -> list[Expr]:
    """Equations that hold where a branch changes or a part vanishes, branches first."""
    found = sorted(_boundaries(expr), key=lambda ranked: ranked[0])
    return list(dict.fromkeys(edge for _, edge in found if edge.names and "oo" not in edge.heads))


def _boundaries(expr: Expr) -> Iterator[tuple[int, Expr]]:
    match expr:
        case App("Sum" | "Product" | "Subs" | "Integral", (body, Var(name), *places)):
            for (rank, edge), place in product(islice(_boundaries(body), _MAX_EDGES), places):
                yield rank, substitute(edge, {name: place})
            return
        case App("forall", (body, Var(name))):
            yield from ((rank, substitute(edge, {name: ONE})) for rank, edge in _boundaries(body))
            return
        case App(head) if head in BINDERS:
            return
        case App(head, sides) if head in {*RELATIONS, "Max", "Min", "KroneckerDelta"}:
            yield from ((0, App("=", pair)) for pair in islice(combinations(sides, 2), 10))
        case App("Abs" | "sign", (inner,)):
            yield 0, app("=", inner, 0)
        case App("/", (_, inner)) | App("**", (inner, _)) if not isinstance(inner, Var | Num):
            yield 1, app("=", inner, 0)
        case App(head, (inner,)) if head in _CHANGES_AT_ZERO and not isinstance(inner, Var):
            yield 2, app("=", inner, 0)
    for child in expr.children:
        yield from _boundaries(child)


def branches(expr: Expr) -> list[Expr]:
    """The conditions of Piecewise that no single boundary leads into."""
    pieces = (node.children[1::2] for node in occurrences(expr, "Piecewise"))
    conditions = (option for piece in pieces for c in piece for option in operands("or", c))
    return [c for c in dict.fromkeys(conditions) if "and" in c.heads and c.names <= expr.names]


def around(space: Space, edge: Expr, start: Sample, rng: Random) -> Iterator[tuple[Sample, str]]:
    """Samples on a boundary, and at several distances on either side of it."""
    for slot in useful_slots(space, start, edge, rng)[:2]:
        for on_edge in islice(crossings(space, edge, start, slot), 3):
            yield on_edge, slot[0]
            root = on_edge[slot]
            centre = root if type(root) is fmpq else simplest_near(root.mid().fmpq(), 10**18)
            if space.variables[slot[0]].integer:
                nearby = [fmpq(centre.floor() + step) for step in (0, 1, -1)]
            else:
                nearby = [centre + side * offset for offset in _OFFSETS for side in (1, -1)]
            yield from ((start.moved(slot, x), slot[0]) for x in nearby)


def tightest(space: Space, start: Sample, test: Test, relative: bool, rng: Random) -> list[Trial]:
    """Narrow the margin of an inequality. A strict one can fail at its least point alone."""

    def score(sample: Sample, moved: str) -> tuple[float, Sample]:
        trial = test(sample, moved)
        return trial.margin(space.claim.relation, relative), trial.sample

    slots = useful_slots(space, start, space.claim.statement, rng)[:12]
    samples = [best := descend(space, start, slots, score, _DESCENT_STEPS)]
    for denominator in (10, 1000, 10**5):
        rounded = best
        for slot in (slot for slot in slots if type(best[slot]) is fmpq):
            rounded = rounded.moved(slot, simplest_near(best[slot], denominator))
        samples.append(rounded)
    return [test(sample, "") for sample in samples]
