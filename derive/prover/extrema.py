"""Two objectives have the same optima if one is a strictly monotone function of the other."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from derive.language.expression import (
    ONE,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    substitute,
)
from derive.language.meaning import constant
from derive.prover.arrays.building import Builder, Unsupported
from derive.prover.arrays.entries import by_entries
from derive.prover.arrays.letters import by_letters
from derive.prover.moments import without_moments
from derive.prover.scope import Scope

# Strictly monotone on the whole of their domains.
_DIRECTIONS = dict.fromkeys(("neg", "acos", "erfc"), -1) | dict.fromkeys(
    ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "sigmoid", "logit", "softplus",
     "sinh", "tanh", "asinh", "acosh", "atanh", "asin", "atan", "erf"), 1,
)  # fmt: skip
_SETS = {"argmin": 1, "argmax": -1}


def shows(relation: App, scope: Scope) -> bool:
    match relation:
        case App("=", (App(one, (left, Var(name))), App(other, (right, Var(twin))))) if (
            one in _SETS and other in _SETS
        ):
            if twin != name and not _interchangeable(name, twin, left, right, scope):
                return False
            right = substitute(right, {twin: Var(name)})
            if name in Builder(scope.domain.shapes).sizes:
                return False
            if scope.missing(left) or scope.missing(right):
                return False  # each set would be drawn from other points
            if _same_order(left, right, _SETS[one] * _SETS[other], name, scope):
                scope.note("a strictly monotone map of the objective")
                return True
    return False


def _interchangeable(name: str, twin: str, left: Expr, right: Expr, scope: Scope) -> bool:
    """Whether two variables range over the same set, and each is absent from the other side."""
    swap = {name: Var(twin), twin: Var(name)}
    conditions = set(scope.domain.conditions)
    return (
        twin not in left.names
        and name not in right.names
        and not any({name, twin} <= condition.names for condition in conditions)
        and conditions == {substitute(condition, swap) for condition in conditions}
    )


def _same_order(left: Expr, right: Expr, direction: int, name: str, scope: Scope) -> bool:
    """Show that between any two allowed points, the sides change in proportion."""
    names = scope.names | (left + right).names
    second = {name: fresh(name, names)}
    both = scope.assuming(*(substitute(c, second) for c in scope.domain.conditions))
    (left, one), (right, other) = _innermost(left, name, scope), _innermost(right, name, scope)
    for pair in _with_logarithms(left, right, scope):
        rise, run = (side - substitute(side, second) for side in pair)
        for slope in [ONE] if rise == run else _guesses(rise / run, both):
            if slope.names <= names - {name} and not both.missing(slope):
                signed = app(">", slope * (direction * one * other), 0)
                return both.shows(signed) and both.shows(app("=", rise, slope * run))
    return False


def _guesses(ratio: Expr, scope: Scope) -> Iterator[Expr]:
    """Simpler forms of a ratio. Whichever is used is checked."""
    with suppress(Unsupported):
        entry, lowered = by_entries(ratio, scope)
        yield lowered.simplify(without_moments(entry, lowered) or entry)
    if scope.domain.shapes:
        yield by_letters(ratio, scope)


def _with_logarithms(left: Expr, right: Expr, scope: Scope) -> Iterator[tuple[Expr, Expr]]:
    """The objectives as they are, and then with the logarithm of a positive product."""

    def forms(expr: Expr) -> list[Expr]:
        is_product = isinstance(expr, App) and expr.head in {"*", "/", "**", "Product"}
        return [expr, app("log", expr)] if is_product and _sign(expr, scope) > 0 else [expr]

    return product(forms(left), forms(right))


def _sign(value: Expr, scope: Scope) -> int:
    """1 or -1 where that is plain, or else 0."""
    signs = (sign for sign in (1, -1) if scope.shows_directly(app(">", sign * value, 0)))
    return next(signs, 0)


def _innermost(expr: Expr, name: str, scope: Scope) -> tuple[Expr, int]:
    """Strip off monotone maps: what is left, and 1 if it rises with the whole or else -1."""
    inner, direction = _outer_map(expr, name, scope)
    if not direction:
        return expr, 1
    inner, further = _innermost(inner, name, scope)
    return inner, direction * further


def _outer_map(expr: Expr, name: str, scope: Scope) -> tuple[Expr, int]:
    """An operand of which the expression is a strictly monotone function; 0 if there is none."""
    sign = partial(_sign, scope=scope)
    varying = [operand for operand in expr.children if name in operand.names]
    fixed = [operand for operand in expr.children if name not in operand.names]
    match expr, varying:
        case App(head), [inner] if head in _DIRECTIONS:
            return inner, _DIRECTIONS[head]
        case App("+"), [inner]:
            return inner, 1
        case App("*"), [inner]:
            return inner, sign(joined("*", fixed))
        case App("/", (top, bottom)), [inner]:
            return inner, sign(bottom) if inner == top else -sign(top) * abs(sign(bottom))
        case App("Abs"), [inner]:
            return (inner, known) if (known := sign(inner)) else (inner**2, 1)
        case App("norm"), [inner]:
            return app("total", inner**2), 1
        case App("**", (base, exponent)), [inner] if inner == exponent:
            return inner, sign(base - 1) if sign(base) > 0 else 0
        case App("**", (base, exponent)), [_]:
            value = constant(exponent)
            if value and value > 0 and value % 2 == 1:
                return base, 1
            if scope.shows_directly(app(">=", base, 0)):
                return base, sign(exponent)
            if value and value % 2 == 0 and value != 2:
                return base**2, sign(exponent)
    return expr, 0
