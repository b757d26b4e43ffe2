"""The conditions under which an expression, as written, has a value.

Besides ordinary conditions, a requirement may use three forms:

    given(guard, requirement)    it applies only where the guard holds
    forall(requirement, index)   it applies at every whole value of the index
    exists(node)                 a derivative, an integral, a limit or a series has a value
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from derive.language.domain import Domain, Shape
from derive.language.expression import (
    DERIVATIVES,
    INTEGERS,
    TRUE,
    ZERO,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    negation,
    operands,
    substitute,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import condition, constant, domain_of
from derive.language.shapes import shape_of


@dataclass(frozen=True)
class Part:
    """A child of a node, and where it is evaluated: under a guard, for every value of an index."""

    expr: Expr
    guard: Expr = TRUE
    index: Var | None = None
    has_terms: Expr | None = None  # that the guard holds for some value of the index

    def wrap(self, requirement: Expr) -> Expr:
        if self.has_terms and self.index and self.index.name not in requirement.names:
            return app("given", self.has_terms, requirement)
        guarded = requirement if self.guard == TRUE else app("given", self.guard, requirement)
        return app("forall", guarded, self.index) if self.index else guarded


def is_analytic(node: Expr) -> bool:
    """Whether a node's value is a limit of some kind."""
    if isinstance(node, App) and node.head in {"Sum", "Product"}:
        return "oo" in node.args[2].heads | node.args[3].heads
    return isinstance(node, App) and node.head in {"Integral", "Limit"}


def parts(node: Expr, taken: frozenset[str] = frozenset()) -> list[Part]:
    """One part for each child. An index is renamed if its name is `taken`."""
    match node:
        case App("Sum" | "Product" | "forall" as head, (body, Var(name) as index, *limits)):
            if name in (taken := taken | node.names):
                index = fresh(name, taken | body.names)
            inner = Part(substitute(body, {name: index}), TRUE, index)
            if head != "forall":
                guard = condition("low <= i <= high", low=limits[0], i=index, high=limits[1])
                inner = Part(inner.expr, guard, index, app("<=", *limits))
            return [inner, Part(index), *map(Part, limits)]
        case App("Piecewise", args):
            found = []
            for k in range(0, len(args), 2):
                passed = [negation(earlier) for earlier in args[1:k:2]]
                chosen = joined("and", (c for c in (*passed, args[k + 1]) if c != TRUE))
                found += [Part(args[k], chosen), Part(args[k + 1], joined("and", passed))]
            return found
        case App("and" | "or" | "given" as head, args):
            passed = [negation(arg) if head == "or" else arg for arg in args]
            return [Part(arg, joined("and", passed[:k])) for k, arg in enumerate(args)]
    return [Part(child) for child in node.children]


def gather(node: Expr, collect: Callable[[Expr], Iterable[Expr]]) -> Iterator[Expr]:
    """The requirements of each child, said of the node."""
    for part in parts(node):
        yield from map(part.wrap, collect(part.expr))


def requirements(expr: Expr, domain: Domain) -> tuple[Expr, ...]:
    """Conditions that together say that `expr` is defined, inner ones first."""
    return _requirements(expr, tuple(domain.shapes.items()))


def necessities(expr: Expr, domain: Domain) -> tuple[Expr, ...]:
    """The requirements that can be used as facts."""
    return tuple(need for need in requirements(expr, domain) if "exists" not in need.heads)


@lru_cache(maxsize=5_000)
def _requirements(expr: Expr, shapes: tuple[tuple[str, Shape], ...]) -> tuple[Expr, ...]:
    collect = partial(_requirements, shapes=shapes)
    match expr:
        case App("argmin" | "argmax" | "exists"):
            return ()
        case App("Subs", (body, Var(name), value)):
            inner = (substitute(need, {name: value}) for need in collect(body))
            return (
                *collect(value),
                *(n for n in inner if "exists" not in n.heads),
                app("exists", expr),
            )
        case _ if is_analytic(expr):
            return (app("exists", expr),)
    own = [part for need in _own(expr, dict(shapes)) for part in operands("and", need)]
    own = [of_every_entry(need, dict(shapes)) for need in own if need != TRUE]
    return tuple(dict.fromkeys((*gather(expr, collect), *own)))


def of_every_entry(requirement: Expr, shapes: Mapping[str, Shape]) -> Expr:
    """`v != 0` would only say that some entry of an array is not zero."""
    match requirement:
        case App("!=", (left, right)) if shapes and shape_of(requirement, shapes):
            return app(">", app("Abs", left if right == ZERO else left - right), 0)
    return requirement


def _own(node: Expr, shapes: Mapping[str, Shape]) -> Iterator[Expr]:
    match node:
        case App("/", (_, divisor)) if not constant(divisor):
            yield app("!=", divisor, 0)
        case App("**", (base, exponent)):
            yield _power_domain(base, exponent)
        case App("Piecewise", args) if args[-1] != TRUE:
            yield joined("or", args[1::2])
        case App("Sum" | "Product", (_, _, *limits)):
            yield from (app("in", limit, INTEGERS) for limit in limits)
        case App("index", (base, *indices)):
            yield from (app("in", index, INTEGERS) for index in indices)
            for index, size in zip(indices, shape_of(base, shapes) if shapes else (), strict=False):
                yield condition("1 <= i <= size", i=index, size=size)
        case App("inv", (matrix,)):
            yield app("!=", app("det", matrix), 0)
        case App(head) if head in DERIVATIVES:
            yield app("exists", node)
        case App(head) if head in FUNCTIONS:
            yield domain_of(node)


def _power_domain(base: Expr, exponent: Expr) -> Expr:
    power = constant(exponent)
    if base == App("euler") or (constant(base) or 0) > 0:
        return TRUE
    if power is None:
        text = "b > 0 or b = 0 and e >= 0 or b < 0 and e in Z"
        return condition(text, b=base, e=exponent)
    if power.denominator == 1:
        return TRUE if power >= 0 else app("!=", base, 0)
    return app(">=" if power > 0 else ">", base, 0)
