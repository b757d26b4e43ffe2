"""Definitions of names, entries and functions, and their unfolding."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat

from derive.errors import InputError
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    App,
    Call,
    Expr,
    Var,
    app,
    fresh,
    substitute,
    target_name,
    walk,
    with_children,
)
from derive.language.parser import parse_relation
from derive.language.tokens import plain_name

MAX_NODES = 50_000


@dataclass(frozen=True)
class Definition:
    """`left = body`, where `left` is `J`, `p[k]` or `P(y | x; beta)`.

    The body's other variables mean what they mean where it is used, so `diff(J, w)` sees the `w`
    inside `J`.
    """

    left: Expr
    body: Expr

    @property
    def name(self) -> str:
        return self.left.name if isinstance(self.left, Call) else target_name(self.left)

    @property
    def parameters(self) -> tuple[str, ...]:
        given = self.left.children[0 if isinstance(self.left, Call) else 1 :]
        return tuple(parameter.name for parameter in given if isinstance(parameter, Var))

    def unfold(self, use: Expr) -> Expr | None:
        """What `use` stands for, or None if it is no use of this definition."""
        match self.left, use:
            case Var(), Var(name) if name == self.name:
                return self.body
            case App(), App("index", (Var(name), *indices)) if name == self.name:
                return self._applied(tuple(indices))
            case Call(), Call(name, arguments, 0) if name == self.name:
                return self._applied(self._in_order(use))
            case Call(), Call(name, arguments, primes) if name == self.name:
                variable = fresh("t", self.body.names | use.names)
                slope = app("diff", self._applied((variable, *arguments[1:])), variable, primes)
                return substitute(slope, {variable.name: arguments[0]})
        return None

    def _in_order(self, use: Call) -> tuple[Expr, ...]:
        for label, parameter in zip(use.labels, self.parameters, strict=False):
            if label != parameter and label in self.parameters:
                raise InputError(f"{use} must keep the order of the arguments in {self.left}")
        return use.args

    def _applied(self, arguments: tuple[Expr, ...]) -> Expr:
        if len(arguments) != len(self.parameters):
            raise InputError(f"{self.left} is used with {len(arguments)} argument(s)")
        return substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))


def function_names(definitions: Iterable[Definition]) -> frozenset[str]:
    return frozenset(d.name for d in definitions if isinstance(d.left, Call))


def read_definition(text: str, functions: Iterable[str] = ()) -> Definition:
    called = re.match(r"\s*(\w+)\s*\(", text)
    relation = parse_relation(text, {*functions, *([plain_name(called[1])] if called else [])})
    left, body = relation.args
    match left:
        case Var() | App("index", (Var(), *_)) | Call(primes=0) if relation.head == "=":
            definition = Definition(left, body)
            expected = len(left.children) - isinstance(left, App)
            if len(set(definition.parameters)) == expected:
                return definition
    wanted = "a definition reads 'J = ...', 'p[k] = ...' or 'f(x, y) = ...', with distinct names"
    raise InputError(wanted, text, 0)


def expand(expr: Expr, definitions: Iterable[Definition]) -> Expr:
    """Unfold every definition, and the definitions inside those."""
    written = {definition.name: definition for definition in definitions}
    used = written and any(_used_name(node) in written for node in walk(expr))
    return _unfolder(written)(expr, frozenset(), ()) if used else expr


def _unfolder(written: dict[str, Definition]) -> Callable[..., Expr]:
    closed: dict[str, Definition] = {}

    def close(name: str, trail: tuple[str, ...]) -> Definition:
        """A definition whose body uses no other."""
        if name in trail:
            raise InputError(f"circular definitions: {' uses '.join((*trail, name))}")
        if name not in closed:
            left, parameters = written[name].left, frozenset(written[name].parameters)
            closed[name] = Definition(left, visit(written[name].body, parameters, (*trail, name)))
        return closed[name]

    def visit(node: Expr, shadowed: frozenset[str], trail: tuple[str, ...]) -> Expr:
        scopes = [shadowed] * len(node.children)
        if isinstance(node, App) and node.head in BINDERS:
            scopes[:2] = [shadowed | node.args[1].names] * 2
        elif isinstance(node, App) and node.head in DERIVATIVES:
            by = target_name(node.args[1])
            if by in written and by not in shadowed and not isinstance(written[by].left, Call):
                # By a defined name: vary it, in other definitions too, then give it its value.
                others = _unfolder({name: d for name, d in written.items() if name != by})
                return _at_definition(others(node, shadowed, trail), close(by, trail))
        node = with_children(node, map(visit, node.children, scopes, repeat(trail)))
        name = _used_name(node)
        if name in written and name not in shadowed and type(written[name].left) is type(node):
            node = close(name, trail).unfold(node) or node
        if node.size > MAX_NODES:
            raise InputError(f"the definitions unfold past the limit of {MAX_NODES:,} nodes")
        return node

    return visit


def _used_name(node: Expr) -> str:
    match node:
        case Var(name) | Call(name) | App("index", (Var(name), *_)):
            return name
    return ""


def _at_definition(derivative: Expr, definition: Definition) -> Expr:
    if not isinstance(definition.left, Var):
        raise InputError(f"cannot differentiate by {definition.left}, which has a definition")
    return substitute(derivative, {definition.name: definition.body})
