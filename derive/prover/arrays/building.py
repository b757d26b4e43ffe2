"""Build array expressions as a person would write them."""

from collections.abc import Iterable
from dataclasses import dataclass

from derive.language.domain import Shape
from derive.language.expression import App, Call, Expr, app, joined, operands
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
        return self.product(app("ones", shape[0]), whole) if onto else app("total", whole)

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
        negative, rest = unsigned(expr)
        factors = operands("*", rest)
        scale = times(*(factor for factor in factors if not self.shape(factor)))
        array = joined("*", (factor for factor in factors if self.shape(factor)))
        return minus(scale) if negative else scale, array

    def collected(self, terms: Iterable[Expr]) -> Expr:
        """A sum, with `M @ u + M @ v` as `M @ (u + v)`."""
        after: dict[Expr, list[Expr]] = {}
        others = []
        for term in terms:
            match self.split(term):
                case scale, App("@", (left, right)) if self.shape(right) == self.shape(left)[1:]:
                    after.setdefault(left, []).append(times(scale, right))
                case _:
                    others.append(term)
        return plus(*(self.product(left, plus(*rights)) for left, rights in after.items()), *others)
