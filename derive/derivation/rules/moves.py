"""What a rule is: a way from one line to the next, with its reason."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from derive.derivation.rules.matching import find, find_here
from derive.derivation.rules.terms import settle, tidy
from derive.derivation.setting import Line, Setting
from derive.derivation.statements import Statement
from derive.errors import InputError
from derive.language.expression import (
    RELATIONS,
    App,
    Expr,
    Path,
    app,
    holds_value,
    node_at,
    substitute,
    with_children,
)
from derive.verify.inference import Lemma, Need

Change = Callable[[Expr], Expr | None]  # None where it does not apply


@dataclass(frozen=True)
class Move:
    line: Expr
    reason: str
    relation: str = "="
    lemma: Lemma | None = None
    cites: tuple[Statement, ...] = ()

    def towards(self, relation: str, line: Expr, setting: Setting) -> Move:
        """This move as the reason for a stated line, which should equal the computed one."""
        if self.lemma is None or self.lemma.bridges is None:
            return self
        bridges = None
        if relation in {self.relation, f"{self.relation}="} and not is_relation(line):
            bridges = (*self.lemma.bridges, Need(setting.unfolded(app("=", self.line, line))))
        return replace(self, lemma=replace(self.lemma, bridges=bridges))


@dataclass(frozen=True)
class Rule:
    """`move(line, path, setting)` works on the part at `path`, or gives None if it cannot."""

    name: str
    move: Callable[[Expr, Path, Setting], Move | None]

    def applied(self, line: Expr, setting: Setting, at: Line = None) -> Move:
        grouped = line
        path: Path = ()
        if at is not None:
            found = find(part := setting.read(at), line)
            if found is None:
                raise InputError(f"{part} is not a part of the last line, {line}")
            grouped, path = found.line, found.path
        move = self.move(grouped, path, setting)
        if move is None or move.line in (line, grouped):
            raise InputError(f"{self.name} finds nothing to change in {node_at(grouped, path)}")
        return move


def is_relation(line: Expr) -> bool:
    return isinstance(line, App) and line.head in RELATIONS


def spliced(line: Expr, path: Path, new: Expr) -> Expr:
    """Put `new` at `path`, without the brackets and signs that are then to spare."""
    if not path:
        return new
    children = list(line.children)
    children[path[0]] = spliced(children[path[0]], path[1:], new)
    return settle(with_children(line, children))


def outermost(change: Change, expr: Expr) -> Expr:
    """Change each outermost part that can be changed."""
    new = None if is_relation(expr) else change(expr)
    if new is not None and new != expr:
        return new
    return _in_children(lambda child: outermost(change, child), expr)


def throughout(change: Change, expr: Expr) -> Expr:
    """Change every part that can be changed, from the inside out."""
    expr = _in_children(lambda child: throughout(change, child), expr)
    return (None if is_relation(expr) else change(expr)) or expr


def on_sides(change: Callable[[Expr], Expr], expr: Expr) -> Expr:
    """Change an expression as a whole, or each side of a relation."""
    return _in_children(change, expr) if is_relation(expr) else change(expr)


def _in_children(visit: Callable[[Expr], Expr], expr: Expr) -> Expr:
    children = (visit(c) if holds_value(expr, k) else c for k, c in enumerate(expr.children))
    changed = with_children(expr, children)
    return expr if changed is expr else settle(changed)


def on_part(name: str, reason: str, change: Callable[[Expr, Setting], Expr]) -> Rule:
    """A rule that keeps the value of the part that it is applied to."""

    def move(line: Expr, path: Path, setting: Setting) -> Move | None:
        old = node_at(line, path)
        new = change(old, setting)
        return None if new == old else Move(spliced(line, path, new), reason)

    return Rule(name, move)


def everywhere(name: str, reason: str, change: Change) -> Rule:
    return on_part(name, reason, lambda expr, _: throughout(change, expr))


def replacing(old: Expr, new: Expr, variables: Collection[str] = ()) -> Change:
    def change(expr: Expr) -> Expr | None:
        found = find_here(old, expr, variables)
        if found is None:
            return None
        values = {
            name: outermost(change, v) if v != expr else v for name, v in found.values.items()
        }
        rest = found.line
        if found.path:  # the other terms may hold further matches
            others = (
                c if (k,) == found.path else outermost(change, c)
                for k, c in enumerate(rest.children)
            )
            rest = with_children(rest, others)
        return spliced(rest, found.path, tidy(substitute(new, values)))

    return change


def rule(reason: str, how: str | Callable[[Any], Any]) -> Rule:
    """A rule of your own. The lines that it makes are checked like any others.

    `how` is an identity such as "sin(2*x) = 2*sin(x)*cos(x)", whose variables match anything, or a
    function from a SymPy expression to the next one.
    """

    def by_identity(expr: Expr, setting: Setting) -> Expr:
        identity = setting.read_relation(how)
        if identity.head != "=":
            raise InputError(f"a rule is an equation, not {identity}")
        old, new = identity.args
        variables = {name for name in old.names if not setting.definition(name)}
        return outermost(replacing(old, new, variables), expr)

    def by_function(expr: Expr, setting: Setting) -> Expr:
        from derive.language.symbolic import to_sympy

        def change(part: Expr) -> Expr:
            assert callable(how)
            result = how(to_sympy(part, setting.domain, plain=True))
            return part if result is None else setting.read(result)

        return on_sides(change, expr)

    return on_part(f"the rule {reason!r}", reason, by_function if callable(how) else by_identity)
