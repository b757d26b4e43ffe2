"""Where a derivative of an array expression exists, and where the chain rule gives its value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.language.domain import Shape
from derive.language.expression import (
    DERIVATIVES,
    EULER,
    FALSE,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    operands,
    substitute,
    target_name,
    walk,
)
from derive.language.functions import ARRAY_FUNCTIONS, FUNCTIONS
from derive.language.meaning import constant, smooth_domain_of
from derive.language.shapes import shape_of
from derive.prover.definedness import gather, is_analytic, of_every_entry

_SMOOTH = ARRAY_FUNCTIONS | DERIVATIVES | {"+", "neg", "*", "/", "@", "T", "index"}
_CORNERS = {"Abs", "Max", "Min"}


def smoothness(
    expr: Expr, shapes: Mapping[str, Shape], *, assumed_to_exist: bool = False
) -> list[Expr] | None:
    """Conditions for every derivative in `expr` to exist and follow the chain rule, if known.

    A first derivative that exists is the mean of the slopes on either side. At a corner with a
    smooth argument that is what `sign(0) = 0` gives, so such a corner then needs no condition.
    """
    needs = list(dict.fromkeys(_Varying(shapes, assumed_to_exist).needs(expr)))
    return None if any(FALSE in walk(need) for need in needs) else needs


@dataclass(frozen=True)
class _Varying:
    shapes: Mapping[str, Shape]
    assumed_to_exist: bool
    names: frozenset[str] = frozenset()
    order: int = 0

    def needs(self, node: Expr) -> Iterator[Expr]:
        varies = bool(node.names & self.names)
        if not varies and not node.heads & DERIVATIVES:
            return
        match node:
            case App(head, (body, target, *count)) if head in DERIVATIVES:
                order = int(constant(count[0]) or 0) if count else 1 + (head == "hessian")
                names = self.names | {target_name(target)}
                yield from replace(self, names=names, order=self.order + order).needs(body)
            case App("Subs", (body, Var(name), value)) if not varies:
                inside = replace(self, shapes={**self.shapes, name: shape_of(value, self.shapes)})
                yield from (substitute(need, {name: value}) for need in inside.needs(body))
                yield from self.needs(value)
            case App("**", (App(_, inner) as base, Num(power))) if self._rounds(base, power):
                yield from (need for part in inner for need in self.needs(part))
            case _:
                yield from gather(node, self.needs)
                if varies:
                    yield from (of_every_entry(need, self.shapes) for need in self._own(node))

    def _rounds(self, base: App, power: Fraction) -> bool:
        """Whether a power takes away the kink of its base, as in `norm(v)**2`."""
        if base.head == "norm":
            return power % 2 == 0
        is_ramp = base.head == "Abs" or (len(base.args) == 2 and ZERO in base.args)
        return self._is_lone_corner(base) and is_ramp and power > 1 and power % 1 == 0

    def _is_lone_corner(self, node: App) -> bool:
        is_nested = len(node.args) > 2 or any(part.heads & _CORNERS for part in node.args)
        return node.head in _CORNERS and self.order == 1 and not is_nested

    def _own(self, node: Expr) -> Iterator[Expr]:
        match node:
            case App() if self.assumed_to_exist and self._is_lone_corner(node):
                pass
            case App("norm"):
                yield app("!=", node, 0)
            case App("**", (base, exponent)):
                value = constant(exponent)
                if base != EULER and (value is None or value.denominator > 1):
                    yield app(">", base, 0)
            case App(head, args) if head in FUNCTIONS and len(args) < 3:
                yield from operands("and", smooth_domain_of(node)) if FUNCTIONS[head].smooth else ()
            case App("Sum" | "Product", (_, _, low, high)):
                if (low + high).names & self.names or is_analytic(node):
                    yield FALSE
            case App(head) if head not in _SMOOTH:
                yield FALSE
