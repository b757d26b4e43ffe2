"""Build array expressions as a person would write them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from derive.language.domain import Shape
from derive.language.expression import (
    ONE,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    joined,
    lift,
    operands,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.shapes import shape_of
from derive.prover.tidy import minus, plus, times, unsigned

_ELEMENTWISE = frozenset({"+", "neg", "*", "/", "**", *FUNCTIONS})


class Unsupported(Exception):
    """An expression that a method has no rule for."""


def is_elementwise(node: Expr) -> bool:
    return isinstance(node, Call) or (isinstance(node, App) and node.head in _ELEMENTWISE)


@dataclass
class Builder:
    shapes: dict[str, Shape]

    @property
    def sizes(self) -> set[str]:
        return {name for shape in self.shapes.values() for size in shape for name in size.names}

    def shape(self, expr: Expr) -> Shape:
        return shape_of(expr, self.shapes)

    def spread(self, expr: Expr, shape: Shape) -> Expr:
        """Broadcast to a shape."""
        own = self.shape(expr)
        if own == shape:
            return expr
        ones = [app("ones", size) for size in shape]
        if own:
            return app("outer", ones[0], expr)
        return expr * (app("outer", *ones) if len(ones) == 2 else ones[0])

    def add_up(self, expr: Expr, shape: Shape, onto: Shape) -> Expr:
        """Add up along the axes that broadcasting from `onto` to `shape` has added."""
        if shape == onto:
            return expr
        whole = self.spread(expr, shape)
        if onto:
            return self.product(app("ones", shape[0]), whole)
        match self.split(whole):
            case scale, App("*", (a, b)) if self.shape(a) == self.shape(b):
                inner = self.product(self.transpose(a), b)
                return times(scale, app("trace", inner) if len(shape) == 2 else inner)
        return app("total", whole)

    def transpose(self, expr: Expr) -> Expr:
        match expr:
            case App("T", (inner,)):
                return inner
            case App("eye" | "diag"):
                return expr
        return app("T", expr) if len(self.shape(expr)) == 2 else expr

    def product(self, first: Expr, *rest: Expr) -> Expr:
        """A matrix product, with its scalar factors in front and no identity matrix."""
        for second in rest:
            (a, first), (b, second) = self.split(first), self.split(second)
            match first, second:
                case (App("eye"), kept) | (kept, App("eye")):
                    first = times(a, b, kept)
                case App("diag", (u,)), App("diag", (v,)):
                    first = times(a, b, app("diag", times(u, v)))
                case App("@", (u, App("diag") as v)), App("diag") if len(self.shape(u)) == 2:
                    first = times(a, b, u @ self.product(v, second))
                case _:
                    first = times(a, b, first @ second)
        return first

    def split(self, expr: Expr) -> tuple[Expr, Expr]:
        """The scalar factors of a product, and the others."""
        negative, rest = unsigned(expr)
        factors = operands("*", rest)
        scalars = (part for f in factors if not self.shape(f) for part in _with_fraction(f))
        scale, array = times(*scalars), joined("*", filter(self.shape, factors))
        return minus(scale) if negative else scale, array

    def collected(self, terms: Iterable[Expr]) -> Expr:
        """A sum, with `M @ u + M @ v` as `M @ (u + v)`."""
        after: dict[Expr, list[Expr]] = {}
        others: Counter[Expr] = Counter()
        for term in terms:
            match self.split(term):
                case scale, App("@", (left, right)) if self.shape(right) == self.shape(left)[1:]:
                    after.setdefault(left, []).append(times(scale, right))
                case scale, array:
                    others[times(scale, array)] += 1
        products = (self.product(left, plus(*rights)) for left, rights in after.items())
        return plus(*products, *(times(lift(count), term) for term, count in others.items()))

    def without_sum(self, node: Expr) -> Expr | None:
        """A sum over all rows as an array expression: `total(y*(X @ w))`, or `X.T @ y`."""
        match node:
            case App("Sum", (body, Var(name) as index, Num(1), size)) if name not in self.shapes:
                scale, array = self.split(body)
                column = self._by_rows(scale, index, size)
                if column is not None and array == ONE and self.shape(column):
                    return app("total", column)
                if column is not None and (matrix := self._indexed(array, index, size)):
                    return self.transpose(matrix) @ self.spread(column, (size,))
        return None

    def _by_rows(self, expr: Expr, index: Var, size: Expr) -> Expr | None:
        """The vector of the values that a scalar takes as the index runs from 1 to the size."""
        if index.name not in expr.names:
            return expr
        if is_elementwise(expr):
            parts = [self._by_rows(child, index, size) for child in expr.children]
            return with_children(expr, filter(None, parts)) if all(parts) else None
        if isinstance(expr, App) and expr.head == "@":
            for row, other in (expr.args, expr.args[::-1]):
                if (matrix := self._indexed(row, index, size)) and index.name not in other.names:
                    return matrix @ other
        return self._indexed(expr, index, size)

    def _indexed(self, expr: Expr, index: Var, size: Expr) -> Expr | None:
        """The `X` of `X[i]`, if it has that many rows."""
        match expr:
            case App("index", (array, own)) if own == index and index.name not in array.names:
                return array if self.shape(array)[:1] == (size,) else None
        return None


def _with_fraction(scalar: Expr) -> tuple[Expr, ...]:
    """`c/2` as `c` and a half, so that numbers can cancel."""
    match scalar:
        case App("/", (top, Num(bottom))) if bottom:
            return top, Num(1 / bottom)
    return (scalar,)
