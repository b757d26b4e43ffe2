"""Turn an expression, as written, into a function from points to enclosures."""

import operator
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from math import factorial

from flint import arb

from derive.balls import arrays, conditions, infinite, primitives
from derive.balls.arrays import Array, Value, elementwise, entries_of
from derive.balls.jets import Jet, Step, coefficient, derivative_at_kink
from derive.balls.numbers import (
    ONE,
    ZERO,
    Kink,
    Number,
    Straddles,
    Undefined,
    Unknown,
    bounded,
    exact,
    hull,
    whole,
)
from derive.balls.points import LEDGER, OUTCOME, OUTCOMES, PI, Ledger, Point, Program, varying
from derive.language.expression import INFINITY, MOMENTS, RELATIONS, App, Call, Expr, Num, Var, app
from derive.language.functions import FUNCTIONS


def evaluate(expr: Expr, point: Point) -> Value:
    """Enclose a value, or decide a condition, at FLINT's working precision."""
    return program(expr)(point if LEDGER in point else {**point, LEDGER: Ledger()})


@lru_cache(maxsize=4096)
def program(expr: Expr) -> Program:
    if isinstance(expr, Var):
        return operator.itemgetter(expr.name)
    if isinstance(expr, Num):
        number = exact(expr.value)
        return lambda _: number
    if isinstance(expr, Call):
        return _call(expr)
    assert isinstance(expr, App)
    if expr.head in FUNCTIONS:
        return _applied(partial(FUNCTIONS[expr.head].ball, primitives), expr)
    if expr.head in arrays.OPERATIONS:
        return _array_operation(expr)
    return _FORMS.get(expr.head, _unsupported)(expr)


def _unsupported(expr: App) -> Program:
    def run(_: Point) -> Value:
        raise Unknown(f"{expr} has no numerical value")

    return run


def _applied(function: Callable[..., Number], expr: App) -> Program:
    parts = [program(argument) for argument in expr.args]
    first, last = parts[0], parts[-1]

    def of_one(point: Point) -> Value:
        x = first(point)
        if type(x) is not Array:
            return function(x)
        point[LEDGER].spend(2 * len(x.entries))
        return elementwise(function, x)

    def of_two(point: Point) -> Value:
        x, y = first(point), last(point)
        return elementwise(function, x, y) if Array in (type(x), type(y)) else function(x, y)

    def of_many(point: Point) -> Value:
        return elementwise(function, *(part(point) for part in parts))

    return {1: of_one, 2: of_two}.get(len(parts), of_many)


def _folded(combine: Callable[[Value, Value], Value], expr: App) -> Program:
    first, *rest = map(program, expr.args)

    def run(point: Point) -> Value:
        result = first(point)
        for part in rest:
            result = combine(result, part(point))
        return result

    return run


def _array_operation(expr: App) -> Program:
    operation, parts = arrays.OPERATIONS[expr.head], [program(part) for part in expr.args]
    growth = {"@": 1, "diag": 1, "inv": 2, "det": 2}.get(expr.head, 0)

    def run(point: Point) -> Value:
        values = [part(point) for part in parts]
        if type(last := values[-1]) is Array:
            width = 1 if expr.head == "@" and len(last.shape) == 1 else last.shape[-1]
            point[LEDGER].spend(4 + len(entries_of(values[0])) * width**growth)
        return operation(*values)

    return run


def _eye(expr: App) -> Program:
    def run(point: Point) -> Value:
        if (size := whole(evaluate(expr.args[0], point))) < 1:
            raise Unknown("eye needs a positive size")
        point[LEDGER].spend(size * size)
        return arrays.diagonal([ONE] * size)

    return run


def _index(expr: App) -> Program:
    base, *indices = map(program, expr.args)

    def run(point: Point) -> Value:
        if not hasattr(array := base(point), "at"):
            raise Unknown(f"{expr.args[0]} has no entries")
        return array.at([whole(index(point)) for index in indices])

    return run


def _call(call: Call) -> Program:
    """An arbitrary function's value at a point is a formula in `x`."""
    argument = program(call.args[0])

    def run(point: Point) -> Value:
        formula = point[call.name]
        point[LEDGER].spend(formula.size)
        body = program(app("diff", formula, Var("x"), call.primes) if call.primes else formula)
        return elementwise(lambda x: body({**point, "x": x}), argument(point))

    return run


def _piecewise(expr: App) -> Program:
    parts = [program(argument) for argument in expr.args]

    def run(point: Point, start: int = 0) -> Value:
        for k in range(start, len(parts), 2):
            try:
                chosen = parts[k + 1](point)
            except Straddles:
                return both(hull, point, k)
            if type(chosen) is Array:
                return both(partial(elementwise, _choose, chosen), point, k)
            if chosen:
                return parts[k](point)
        raise Undefined("no branch of Piecewise applies")

    def both(merge: Callable[[Value, Value], Value], point: Point, k: int) -> Value:
        try:
            return merge(parts[k](point), run(point, k + 2))
        except Undefined:
            raise Unknown("a branch that may not apply is undefined") from None

    return run


def _choose(chosen: bool, value: Number, otherwise: Number) -> Number:
    return value if chosen else otherwise


def _bound(expr: App) -> tuple[Program, str]:
    body, variable, *_ = expr.args
    assert isinstance(variable, Var)
    return program(body), variable.name


def _subs(expr: App) -> Program:
    (body, name), value = _bound(expr), program(expr.args[2])
    return lambda point: body({**point, name: value(point)})


def _repeated(expr: App) -> Program:
    if INFINITY in expr.args[2:] or -INFINITY in expr.args[2:]:
        return partial(infinite.series, expr, program)
    (body, name), (low, high) = _bound(expr), map(program, expr.args[2:])
    start, combine = (ZERO, operator.add) if expr.head == "Sum" else (ONE, operator.mul)

    def run(point: Point) -> Value:
        first, last = whole(low(point)), whole(high(point))
        point[LEDGER].spend(max(0, last + 1 - first) * (expr.args[0].size + 2))
        result, inner = start, dict(point)
        for index in range(first, last + 1):
            inner[name] = ZERO + index
            result = bounded(combine(result, body(inner)))
        return result

    return run


def _derivative(
    body: Program, expr: App, point: Point, name: str, indices: list[int], order: int
) -> Value:
    """By the variable `name`, or by one of its entries."""
    whole_value = point[name]
    at = whole_value.at(indices) if indices else whole_value

    def function(x: Number) -> Value:
        return body({**point, name: whole_value.replaced(indices, x) if indices else x})

    ledger, step = point[LEDGER], Step()
    before = ledger.steps
    try:
        series = function(Jet.variable(step, at, order))
    except Kink:
        if varying(map(point.get, expr.names)):
            raise
        ledger.spend(100 * expr.size)
        return derivative_at_kink(function, at, order)
    ledger.spend((ledger.steps - before + expr.size) * (1 + order))
    return elementwise(lambda x: coefficient(x, step, order) * factorial(order), series)


def _diff(expr: App) -> Program:
    inner, target, times = expr.args
    order = whole(evaluate(times, {}))
    while isinstance(inner, App) and inner.head == "diff" and inner.args[1] == target:
        order += whole(evaluate(inner.args[2], {}))
        inner = inner.args[0]
    variable, *places = target.children or (target,)
    assert isinstance(variable, Var)
    body, indices = program(inner), [program(place) for place in places]

    def run(point: Point) -> Value:
        entry = [whole(index(point)) for index in indices]
        return _derivative(body, expr, point, variable.name, entry, order)

    return run


def _gradient(body: Program, expr: App) -> Program:
    """Of a scalar, or of a vector: then each partial derivative is a row."""
    name = _bound(expr)[1]

    def run(point: Point) -> Value:
        if type(point[name]) is not Array:
            return _derivative(body, expr, point, name, [], 1)
        shape = point[name].shape
        places = product(*(range(1, size + 1) for size in shape))
        slopes = [_derivative(body, expr, point, name, list(place), 1) for place in places]
        entries = [entry for slope in slopes for entry in entries_of(slope)]
        return Array(shape + getattr(slopes[0], "shape", ()), entries)

    return run


def _expectation(body: Program, expr: Expr, point: Point) -> Value:
    current = point.get(OUTCOME)
    if current is None or not expr.names & current.keys():
        return body(point)
    if any(point[name] is not current[name] for name in expr.names & current.keys()):
        raise Unknown("a random variable is also bound or differentiated by")
    point[LEDGER].spend(len(point[OUTCOMES]) * (expr.size + 4))
    return sum(
        (chance * body({**point, **values, OUTCOME: values}) for chance, values in point[OUTCOMES]),
        ZERO,
    )


def _moment(expr: App) -> Program:
    first, last = program(expr.args[0]), program(expr.args[-1])

    def covariance(point: Point) -> Value:
        one, other = _expectation(first, expr, point), _expectation(last, expr, point)
        return _expectation(lambda at: (first(at) - one) * (last(at) - other), expr, point)

    return partial(_expectation, first, expr) if expr.head == "E" else covariance


_FORMS: dict[str, Callable[[App], Program]] = {
    "pi": lambda _: lambda point: point.get(PI) or arb.pi(),
    "euler": lambda _: lambda _: arb.const_e(),
    "+": partial(_folded, operator.add),
    "*": partial(_folded, operator.mul),
    "neg": partial(_applied, operator.neg),
    "/": partial(_applied, primitives.divide),
    "**": partial(_applied, primitives.power),
    "eye": _eye,
    "index": _index,
    "Piecewise": _piecewise,
    "Subs": _subs,
    "Sum": _repeated,
    "Product": _repeated,
    "Integral": lambda expr: partial(infinite.integral, expr, program),
    "Limit": lambda expr: partial(infinite.limit, expr, program),
    "diff": _diff,
    "grad": lambda expr: _gradient(program(expr.args[0]), expr),
    "hessian": lambda expr: _gradient(program(App("grad", expr.args)), expr),
    **dict.fromkeys(MOMENTS, _moment),
    **dict.fromkeys(
        (*RELATIONS, "and", "or", "not", "true", "in", "forall"),
        lambda expr: conditions.condition(expr, program),
    ),
}
