"""From claim language to the operations of a program, with no change of method."""

import sys
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from derive.codegen.operations import OPERATIONS, Values
from derive.errors import InputError
from derive.language.expression import (
    TRUE,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    joined,
    lift,
    negation,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import constant, definition_of

NAN = App("nan")
_CONSTANTS = {"pi": np.pi, "euler": np.e}
_CONDITIONS = {"=", "!=", "<", "<=", ">", ">=", "and", "or", "true"}


def number(value: float | Fraction) -> Num:
    if value and not 5e-324 <= max(value, -value) <= sys.float_info.max:
        raise InputError("a constant is undefined, or too large or too small for floating point")
    return Num(Fraction(float(value)))


@lru_cache(maxsize=20_000)
def lower(expr: Expr) -> Expr:
    """The operations that compute a value or a condition as it is written."""
    if (value := constant(expr)) is not None:
        return number(value)
    match expr:
        case Var():
            return expr
        case App("pi" | "euler" as name):
            return number(_CONSTANTS[name])
        case App("**", (App("euler"), exponent)):
            return lower(app("exp", exponent))
        case App("**", (base, exponent)) if (power := constant(exponent)) is not None:
            return _folded(_power(lower(base), power))
        case App("/", (_, bottom)) if constant(bottom) == 0:
            raise InputError(f"{expr} divides by zero")
        case App("Piecewise", ()):
            return NAN
        case App("Piecewise", (chosen, test, *others)):
            rest = App("Piecewise", tuple(others))
            return lower(chosen) if test == TRUE else _choice(*map(lower, (test, chosen, rest)))
        case App("+" | "*" as head, args) if len(args) > 6:  # in halves, to keep the tree shallow
            halves = args[: len(args) // 2], args[len(args) // 2 :]
            return lower(app(head, *(App(head, half) for half in halves)))
        case App("+" | "*" | "Max" | "Min" as head, args):
            return reduce(lambda a, b: _folded(app(head, a, b)), map(lower, args))
        case App("neg", (App("neg", (inner,)),)):
            return lower(inner)
        case App("polygamma", (order, x)):
            if (n := constant(order)) is not None and n >= 0 and n.denominator == 1:
                return _folded(app("polygamma", n, lower(x)) if n else app("digamma", lower(x)))
        case App("in", (member, App("set", values))):
            return lower(_membership(member, values))
        case App("in", (member, App("Z"))):
            return lower(app("=", member, app("floor", member)))
        case App("not", (App("true"),)):
            return app("<", 0, 0)
        case App("not", (inner,)):
            return negation(lower(inner))
        case App(head, args) if head in OPERATIONS:
            return _folded(with_children(expr, map(lower, args)))
        case App(head) if head in FUNCTIONS and (definition := definition_of(expr)):
            return lower(definition)
    raise InputError(f"cannot compile {expr}: only elementwise functions of numbers can be")


def _choice(test: Expr, chosen: Expr, other: Expr) -> Expr:
    """`where`, or a quicker function that makes the same choice."""
    match test:
        case App(">" | ">=", (larger, smaller)) | App("<" | "<=", (smaller, larger)):
            if (chosen, other) == (larger, smaller):
                return app("Max", larger, smaller)
            if (chosen, other) == (smaller, larger):
                return app("Min", smaller, larger)
            if (chosen, other, smaller) == (larger, -larger, ZERO):
                return app("Abs", larger)
    return chosen if chosen == other else app("where", test, chosen, other)


def _membership(member: Expr, values: tuple[Expr, ...]) -> Expr:
    if set(map(constant, values)) == {-1, 1}:
        return app("=", app("Abs", member), 1)
    return joined("or", (app("=", member, value) for value in values))


def _power(base: Expr, power: Fraction) -> Expr:
    if power < 0:
        return 1 / _power(base, -power)
    if power.denominator in (2, 3, 4):
        whole, part = divmod(power, 1)
        root: Expr = app("cbrt" if power.denominator == 3 else "sqrt", base)
        root = app("sqrt", root) if power.denominator == 4 else root
        root = _power(root, part * power.denominator)
        return app("*", _power(base, Fraction(whole)), root) if whole else root
    if power in (3, 4):
        return app("*", base**2, base) if power == 3 else (base**2) ** 2
    return lift(1) if power == 0 else base if power == 1 else base ** number(power)


def _folded(node: Expr) -> Expr:
    """A number in the place of an operation on numbers."""
    if node.names or not isinstance(node, App) or node.head in {*_CONDITIONS, "list"}:
        return node
    return number(float(Values({"": np.zeros(1)})[node]))
