"""Decide conditions at a point. A relation between arrays gives an array of truths."""

from collections.abc import Callable, Iterator
from functools import partial

from derive.balls.arrays import Array, OutOfRange, Table, Value, elementwise
from derive.balls.numbers import ZERO, Undefined, Unknown, is_whole, sign
from derive.balls.points import LEDGER, Point, Program
from derive.language.expression import INFINITY, RELATIONS, App, Expr, Var, app, joined, walk
from derive.language.meaning import COMPARE, constant

Compiler = Callable[[Expr], Program]


def condition(expr: App, program: Compiler) -> Program:
    match expr:
        case App(head, (left, right)) if head in RELATIONS:
            return _relation(head, left, right, program)
        case App("in", (member, App("set", values))):
            return program(joined("or", (app("=", member, value) for value in values)))
        case App("in", (member, App("Z"))):
            return lambda point: elementwise(is_whole, program(member)(point))
        case App("not", (inner,)):
            return lambda point: elementwise(lambda truth: not truth, program(inner)(point))
        case App("and" | "or" as head, parts):
            return partial(_connective, head == "or", [program(part) for part in parts])
        case App("forall", (inner, Var())):
            return partial(_for_all, expr, program(inner))
    return lambda _: True  # `True`, or membership of R


def is_true(expr: Expr, truths: Value) -> bool:
    """Arrays differ if any entry does; every other condition is on all entries."""
    if type(truths) is not Array:
        return bool(truths)
    return (any if isinstance(expr, App) and expr.head == "!=" else all)(truths.entries)


def infinite_side(expr: Expr) -> int:
    return 1 if expr == INFINITY else -1 if expr == -INFINITY else 0


def _relation(head: str, left: Expr, right: Expr, program: Compiler) -> Program:
    compare = COMPARE[head]
    if ends := infinite_side(left) - infinite_side(right):
        finite = program(right if infinite_side(left) else left)
        is_finite = not (infinite_side(left) and infinite_side(right))
        return lambda point: elementwise(lambda _: compare(ends, 0), is_finite and finite(point))
    one, other = program(left), program(right)
    is_trivial = left == right  # balls would not cancel

    def run(point: Point) -> Value:
        value = one(point)
        gap = elementwise(lambda _: ZERO, value) if is_trivial else value - other(point)
        if type(gap) is Array:
            return elementwise(lambda x: compare(sign(x), 0), gap)
        return compare(sign(gap), 0)

    return run


def _connective(decisive: bool, parts: list[Program], point: Point) -> Value:
    """From left to right, so that one part can guard the next."""
    result: Value = not decisive
    for part in parts:
        try:
            truths = part(point)
        except OutOfRange:
            raise
        except Undefined:
            raise Unknown("a part of a condition is undefined") from None
        result = elementwise(max if decisive else min, result, truths)
        if result is decisive:
            break
    return result


def instances(expr: App, point: Point) -> Iterator[Point]:
    """The point, with the index of a `forall` at each value that can make a difference."""
    body, index = expr.args
    assert isinstance(index, Var)
    arrays = [point[name] for name in body.names if type(point.get(name)) in (Array, Table)]
    size = max((max(getattr(array, "window", array).shape) for array in arrays), default=1)
    margin = reach(body, index) or 0
    point[LEDGER].spend((size + 2 * margin + 1) * body.size)
    for value in range(-margin, size + margin + 1):
        yield {**point, index.name: ZERO + value}


def reach(expr: Expr, index: Expr) -> int | None:
    """The largest shift `c` in the entries `x[i + c]`, or None if `i` is used in any other way."""
    shifts: list[int | None] = []
    for node in walk(expr):
        match node:
            case App("index", (_, *places)):
                shifts += [_shift(place, index) for place in places if index.names <= place.names]
    known = [abs(shift) for shift in shifts if shift is not None]
    uses = sum(node == index for node in walk(expr))
    return max(known, default=0) if len(known) == uses else None


def _shift(place: Expr, index: Expr) -> int | None:
    match place:
        case App("+", (first, rest)) if first == index and (shift := constant(rest)) is not None:
            return int(shift) if abs(shift) < 20 else None
    return 0 if place == index else None


def _for_all(expr: App, body: Program, point: Point) -> bool:
    """Past its window a sequence repeats itself, so shifts of the index need no more than that."""
    inner, index = expr.args
    assert isinstance(index, Var)
    for instance in instances(expr, point):
        try:
            if not is_true(inner, body(instance)):
                return False
        except OutOfRange:
            continue
    tables = [point[name] for name in inner.names if type(point.get(name)) is Table]
    if tables and (tables[0].ending == "stops" or reach(inner, index) is None):
        point[LEDGER].estimate = f"'{inner}' was checked for small indices only"
    return True
