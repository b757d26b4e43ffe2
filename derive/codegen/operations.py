"""The operations that a program is made of, and their meaning on NumPy arrays.

Besides these heads there are variables, numbers (each one a float) and `list`, a tuple.
`and` and `or` take two or more arguments; `+` and `*` take two.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from derive.codegen.runtime import numerics
from derive.language.expression import App, Expr, Num, Var
from derive.language.meaning import COMPARE


@dataclass(frozen=True)
class Operation:
    spelling: str  # a Python operator, or the function's name in a module that stands on NumPy
    function: Callable[..., Any]
    cost: float = 1  # in additions
    rounding: float = 1  # its own error, in roundings


def _chained(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *args: reduce(function, args)


def _library(spelling: str, cost: float = 1, rounding: float = 1) -> Operation:
    module, _, name = spelling.rpartition(".")
    home = {"np": np, "scipy.special": special, "": numerics}[module]
    return Operation(spelling, getattr(home, name), cost, rounding)


OPERATIONS = {
    "+": Operation("+", operator.add),
    "*": Operation("*", operator.mul),
    "/": Operation("/", np.divide, 2),
    "neg": Operation("-", operator.neg, rounding=0),
    "**": Operation("**", operator.pow, 12),
    "and": Operation("&", _chained(operator.and_), 0.5),
    "or": Operation("|", _chained(operator.or_), 0.5),
    "true": Operation("True", lambda: np.True_, 0),
    "nan": Operation("np.nan", lambda: np.nan, 0),
    **{sign: Operation("==" if sign == "=" else sign, test) for sign, test in COMPARE.items()},
    "finite": _library("np.isfinite"),
    "where": _library("np.where", 7, 0),
    "Abs": _library("np.abs", 1, 0),
    "Max": _library("np.maximum", 1, 0),
    "Min": _library("np.minimum", 1, 0),
    "sign": _library("np.sign", 2, 0),
    "floor": _library("np.floor", 1, 0),
    "sqrt": _library("np.sqrt", 4),
    "cbrt": _library("np.cbrt", 8),
    "exp": _library("np.exp", 5, 1.2),
    "expm1": _library("np.expm1", 7, 1.2),
    "log": _library("np.log", 5),
    "log1p": _library("np.log1p", 7, 1.2),
    "sin": _library("np.sin", 40),
    "cos": _library("np.cos", 40),
    "tan": _library("np.tan", 10, 1.2),
    "asin": _library("np.arcsin", 10, 1.2),
    "acos": _library("np.arccos", 10, 1.2),
    "atan": _library("np.arctan", 10, 1.2),
    "sinh": _library("np.sinh", 8, 1.5),
    "cosh": _library("np.cosh", 8, 1.5),
    "tanh": _library("np.tanh", 8, 1.5),
    "asinh": _library("np.arcsinh", 15, 1.5),
    "acosh": _library("np.arccosh", 15, 1.5),
    "atanh": _library("np.arctanh", 15, 1.5),
    "erf": _library("scipy.special.erf", 60, 2),
    "erfc": _library("scipy.special.erfc", 60, 4),
    "erfcx": _library("_erfcx", 70, 1.5),  # exp(x**2)*erfc(x)
    "gamma": _library("scipy.special.gamma", 100, 4),
    "loggamma": _library("scipy.special.gammaln", 80, 2.5),
    "digamma": _library("scipy.special.digamma", 80, 2.5),
    "polygamma": _library("_polygamma", 100, 2),  # (order from 1 on, x)
    "polynomial": _library("_polynomial", 0, 1.5),  # (z, list of coefficients)
    "fraction": _library("_fraction", 0, 1.2),  # (z, list of coefficients)
    "scaled": _library("_scaled", 40, 2),  # (exponent, list of bases, list of whole powers)
    "list": Operation("", lambda *parts: parts, 0),
}
_COST_OF_A_COEFFICIENT = {"polynomial": 1.5, "fraction": 4}


def nodes(roots: Iterable[Expr]) -> Iterator[Expr]:
    """Each distinct node once, children first."""
    seen: set[Expr] = set()

    def visit(node: Expr) -> Iterator[Expr]:
        if node not in seen:
            seen.add(node)
            for child in node.children:
                yield from visit(child)
            yield node

    for root in roots:
        yield from visit(root)


def cost(*roots: Expr) -> float:
    """Roughly the time that NumPy needs, with shared parts counted once."""
    total = 0.0
    for node in nodes(roots):
        match node:
            case App("**", (_, Num(2))):
                total += 1
            case App("polynomial" | "fraction" as head, (_, App(_, coefficients))):
                total += _COST_OF_A_COEFFICIENT[head] * len(coefficients)
            case App(head):
                total += OPERATIONS[head].cost
    return total


class Values(dict[Expr, Any]):
    """The value of any node at some points, computed on first use."""

    def __init__(self, points: Mapping[str, Any]) -> None:
        super().__init__({Var(name): column for name, column in points.items()})
        self.points = points
        self.size = len(column := next(iter(points.values())))
        self.type = column.dtype.type

    def __missing__(self, node: Expr) -> Any:
        with np.errstate(all="ignore"):
            if isinstance(node, Num):
                value = self.type(node.value)
            else:
                assert isinstance(node, App)
                value = OPERATIONS[node.head].function(*(self[arg] for arg in node.args))
        self[node] = value
        return value

    def column(self, node: Expr) -> Any:
        """Like indexing, but an array even for a constant."""
        return np.broadcast_to(self[node], self.size)
