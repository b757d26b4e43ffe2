"""Expressions as written: immutable trees that never simplify themselves.

The head of an `App` is one of:

    arithmetic   + * (two or more arguments)  neg  /  **  @  T
    constants    pi  euler  oo
    functions    any name in `functions.FUNCTIONS` or `functions.ARRAY_FUNCTIONS`
    entries      index(x, i, ...)
    internal     ones(size)  outer(u, v), which arise in a gradient and never leave the prover
    binders      Sum Product Integral (body, variable, low, high)   Limit Subs (body, variable, at)
                 argmin argmax forall (body, variable)
    derivatives  diff(body, variable or entry, order)   grad hessian (body, variable)
    branches     Piecewise(value, condition, value, condition, ...)
    moments      E(x)  Var(x)  Cov(x, y)
    conditions   = != < <= > >=   and  or  not  true   in(x, set)
    sets         set(value, ...)  Z  R(dimension, ...)  Sym(d)  SPD(d)
    declarations random(X)  independent(X, Y)  function(q)

`a - b` is `+(a, neg(b))`. A derivative does not bind its variable.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any

ARITHMETIC = frozenset({"+", "*", "neg", "/", "**"})
BINDERS = frozenset({"Sum", "Product", "Integral", "Limit", "Subs", "argmin", "argmax", "forall"})
DERIVATIVES = frozenset({"diff", "grad", "hessian"})
MOMENTS = frozenset({"E", "Var", "Cov"})
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
RELATIONS = frozenset(MIRRORED)

Span = tuple[int, int]
Path = tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Expr:
    """A node. `span` is its place in the text that it was read from, and equality ignores it."""

    span: Span | None = field(default=None, kw_only=True)

    @property
    def children(self) -> tuple[Expr, ...]:
        return ()

    @cached_property
    def names(self) -> frozenset[str]:
        """The free variables."""
        if isinstance(self, Var):
            return frozenset({self.name})
        if isinstance(self, App) and self.head in BINDERS:
            body, variable, *limits = self.args
            return (body.names - variable.names).union(*(limit.names for limit in limits))
        return frozenset().union(*(child.names for child in self.children))

    @cached_property
    def heads(self) -> frozenset[str]:
        """Every head that occurs in the tree."""
        own = frozenset({self.head} if isinstance(self, App) else ())
        return own.union(*(child.heads for child in self.children))

    @cached_property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    def _identity(self) -> tuple[Any, ...]:
        raise NotImplementedError

    @cached_property
    def _hash(self) -> int:
        return hash(self._identity())

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        if self is other:
            return True
        same_kind = type(other) is type(self) and self._hash == other._hash
        return same_kind and self._identity() == other._identity()

    def __getstate__(self) -> dict[str, Any]:
        # A string's hash differs from one process to the next.
        return {key: value for key, value in vars(self).items() if key != "_hash"}

    def __repr__(self) -> str:
        from derive.language.printer import to_text

        return to_text(self)

    def __neg__(self) -> Expr:
        return app("neg", self)

    def __add__(self, other: Operand) -> Expr:
        return App("+", (*operands("+", self), lift(other)))

    def __sub__(self, other: Operand) -> Expr:
        return self + -lift(other)

    def __mul__(self, other: Operand) -> Expr:
        return App("*", (*operands("*", self), lift(other)))

    def __truediv__(self, other: Operand) -> Expr:
        return app("/", self, other)

    def __pow__(self, other: Operand) -> Expr:
        return app("**", self, other)

    def __matmul__(self, other: Expr) -> Expr:
        return app("@", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return lift(other) + self

    def __rsub__(self, other: Operand) -> Expr:
        return lift(other) - self

    def __rmul__(self, other: Operand) -> Expr:
        return lift(other) * self

    def __rtruediv__(self, other: Operand) -> Expr:
        return lift(other) / self


@dataclass(frozen=True, eq=False, repr=False)
class Num(Expr):
    """An exact number. `digits` keeps the spelling of a decimal."""

    value: Fraction
    digits: str | None = None

    def _identity(self) -> tuple[Any, ...]:
        return (self.value.numerator, self.value.denominator)


@dataclass(frozen=True, eq=False, repr=False)
class Var(Expr):
    name: str

    def _identity(self) -> tuple[Any, ...]:
        return (self.name,)


@dataclass(frozen=True, eq=False, repr=False)
class App(Expr):
    """A built-in operation."""

    head: str
    args: tuple[Expr, ...] = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def _identity(self) -> tuple[Any, ...]:
        return (self.head, self.args)


@dataclass(frozen=True, eq=False, repr=False)
class Call(Expr):
    """A call of a defined or arbitrary function, such as `P(y=1 | x; beta)` or `q''(x)`.

    Arguments are matched by position. `marks` and `labels` are only notation: the separator
    before each argument after the first, and the `y` of each `y=1` ("" where there is none).
    """

    name: str
    args: tuple[Expr, ...]
    primes: int = 0
    marks: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def _identity(self) -> tuple[Any, ...]:
        return (self.name, self.args, self.primes)


Operand = Expr | int | Fraction
ZERO, ONE = Num(Fraction(0)), Num(Fraction(1))
PI, EULER, INFINITY, TRUE = App("pi"), App("euler"), App("oo"), App("true")
FALSE, INTEGERS = App("not", (TRUE,)), App("Z")


def lift(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else Num(Fraction(value))


def app(head: str, *args: Operand) -> App:
    return App(head, tuple(map(lift, args)))


def head_of(expr: Expr) -> str:
    """Empty for a number, a variable or a `Call`."""
    return expr.head if isinstance(expr, App) else ""


def operands(head: str, expr: Expr) -> tuple[Expr, ...]:
    """The terms of a sum, the factors of a product, and so on; anything else stands alone."""
    return expr.args if isinstance(expr, App) and expr.head == head else (expr,)


def joined(head: str, parts: Iterable[Expr]) -> Expr:
    """The inverse of `operands`, for `+`, `*`, `and` and `or`."""
    args = tuple(parts)
    if len(args) > 1:
        return App(head, args)
    return args[0] if args else {"+": ZERO, "*": ONE, "and": TRUE, "or": FALSE}[head]


def negation(condition: Expr) -> Expr:
    match condition:
        case App(head, sides) if head in RELATIONS:
            return App(NEGATED[head], sides)
        case App("and" | "or" as head, parts):
            return App("or" if head == "and" else "and", tuple(map(negation, parts)))
        case App("not", (inner,)):
            return inner
    return app("not", condition)


def with_children(expr: Expr, children: Iterable[Expr]) -> Expr:
    args = tuple(children)
    if isinstance(expr, App | Call) and args != expr.args:
        return replace(expr, args=args, span=None)
    return expr


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first, in reading order."""
    waiting = [expr]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(node.children))


def occurrences(expr: Expr, *heads: str) -> list[App]:
    """The nodes that have one of these heads, in the order of `walk`."""
    return [node for node in walk(expr) if isinstance(node, App) and node.head in heads]


def places(expr: Expr, path: Path = ()) -> Iterator[tuple[Path, Expr]]:
    """Like `walk`, with the path to each node."""
    yield path, expr
    for position, child in enumerate(expr.children):
        yield from places(child, (*path, position))


def holds_value(parent: Expr, position: int) -> bool:
    """False at the variable of a binder or of a derivative."""
    return not (position == 1 and head_of(parent) in BINDERS | DERIVATIVES)


def node_at(expr: Expr, path: Path) -> Expr:
    for position in path:
        expr = expr.children[position]
    return expr


def replace_at(expr: Expr, path: Path, new: Expr) -> Expr:
    if not path:
        return new
    children = list(expr.children)
    children[path[0]] = replace_at(children[path[0]], path[1:], new)
    return with_children(expr, children)


def transform(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, children first. It takes no notice of binders."""
    return change(with_children(expr, (transform(child, change) for child in expr.children)))


def replace_all(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """Replace whole subtrees, children first. Unlike `substitute`, it can capture a variable."""
    return transform(expr, lambda node: changes.get(node, node))


def fresh(stem: str, taken: Collection[str]) -> Var:
    names = (f"{stem}{number or ''}" for number in count())
    return Var(next(name for name in names if name not in taken))


def target_name(target: Expr) -> str:
    """The `x` of `x` or of `x[i]`."""
    return next(node.name for node in walk(target) if isinstance(node, Var))


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Put values in the place of free variables, all at once, keeping the meaning.

    A bound variable is renamed before it could capture one of theirs. A derivative is taken
    before its variable gets a value, which is said with `Subs`.
    """
    values = {name: new for name, new in values.items() if name in expr.names and new != Var(name)}
    if not values:
        return expr
    incoming = frozenset().union(*(value.names for value in values.values()))
    match expr:
        case Var(name):
            return values[name]
        case App(head, (body, Var(name) as variable, *limits)) if head in BINDERS:
            if name in incoming:
                variable = fresh(name, incoming | body.names)
            body = substitute(body, {**values, name: variable})
            return App(head, (body, variable, *(substitute(limit, values) for limit in limits)))
        case App(head, (_, target, *_)) if head in DERIVATIVES:
            name = target_name(target)
            others = (expr.names - {name} - values.keys()).union(
                *(value.names for key, value in values.items() if key != name)
            )
            new = values.get(name, Var(name))
            if not isinstance(new, Var) or new.name in others:
                stand_in = fresh(name, incoming | expr.names)
                return app("Subs", substitute(expr, {**values, name: stand_in}), stand_in, new)
    return with_children(expr, (substitute(child, values) for child in expr.children))
