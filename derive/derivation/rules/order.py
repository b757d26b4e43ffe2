"""Rules that keep or reverse an order, and how a bound on a part carries to the whole line."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.derivation.rules.algebra import cancelled
from derive.derivation.rules.moves import Move, Rule, is_relation
from derive.derivation.rules.terms import split_sign, tidy
from derive.derivation.setting import Line, Setting, text_of
from derive.errors import InputError
from derive.language.expression import (
    MIRRORED,
    App,
    Expr,
    Path,
    Var,
    app,
    joined,
    node_at,
    places,
    replace_at,
    substitute,
)
from derive.language.meaning import constant

HOLE = Var("_")
_INCREASING = {
    "+", "exp", "log", "sqrt", "expm1", "log1p", "log2", "log10", "sigmoid", "logit", "softplus",
    "sinh", "tanh", "atan", "erf",
}  # fmt: skip
_NOT_DECREASING = {"Sum", "E", "Max", "Min"}


@dataclass(frozen=True)
class Trend:
    """How the node at `path` moves as one of its children grows, given the `conditions`."""

    path: Path
    rising: bool
    strict: bool = True
    conditions: tuple[Expr, ...] = ()


def trends(line: Expr, path: Path, new: Expr) -> Iterator[Trend | None]:
    """One for each node above `path`, where `new` is to go; None if it has no known trend."""
    changed = replace_at(line, path, new)
    for depth in reversed(range(len(path))):
        parent, position = node_at(line, path[:depth]), path[depth]
        both = (parent.children[position], node_at(changed, path[: depth + 1]))
        positive = tuple(app(">", value, 0) for value in both)
        match parent, position:
            case App("neg"), _:
                yield Trend(path[:depth], False)
            case App(head), _ if head in _INCREASING:
                yield Trend(path[:depth], True)
            case App(head), _ if head in _NOT_DECREASING and (head != "Sum" or position == 0):
                yield Trend(path[:depth], True, strict=False)
            case App("*" | "/" as head, parts), _:
                negative, size = split_sign(joined("*", parts[:position] + parts[position + 1 :]))
                below, strict = head == "/" and position == 1, bool(constant(size))
                conditions = (app(">=", size, 0), *positive * below)
                yield Trend(path[:depth], negative == below, strict, conditions)
            case App("**", (_, exponent)), 0 if power := constant(exponent):
                yield Trend(path[:depth], power > 0, conditions=positive)
            case _:
                yield None


def _rises(template: Expr) -> bool:
    """A guess, from its form, at whether a function of `_` is increasing."""
    path = next(path for path, node in places(template) if node == HOLE)
    return sum(not trend.rising for trend in trends(template, path, HOLE) if trend) % 2 == 0


def read_template(template: Line, setting: Setting) -> Expr:
    read = setting.read(template)
    if HOLE.name not in read.names:
        raise InputError(f"write _ for the argument of the function, as in 'log(_)', not {read}")
    return read


def filled(template: Expr, value: Expr) -> Expr:
    return tidy(substitute(template, {HOLE.name: value}))


def both_sides(template: Line) -> Rule:
    """Apply a function of `_` to both sides. A decreasing one turns an inequality round."""

    def move(line: Expr, _: Path, setting: Setting) -> Move:
        function = read_template(template, setting)
        relation = _as_relation(line, "both_sides")
        sign = relation.head if _rises(function) else MIRRORED[relation.head]
        sides = (filled(function, side) for side in relation.args)
        return Move(app(sign, *(cancelled(side) or side for side in sides)), _doing(function))

    return Rule(f"both_sides({text_of(template)!r})", move)


def _doing(function: Expr) -> str:
    match function:
        case App("+", (Var("_"), App("neg", (term,)))):
            return f"subtract `{term}` from both sides"
        case App("+", (Var("_"), term) | (term, Var("_"))) if not split_sign(term)[0]:
            return f"add `{term}` to both sides"
        case App("*", (Var("_"), factor) | (factor, Var("_"))):
            return f"multiply both sides by `{factor}`"
        case App("/", (Var("_"), divisor)):
            return f"divide both sides by `{divisor}`"
        case App("neg" | "exp" | "log" as head, (Var("_"),)):
            verb = {"neg": "negate", "exp": "exponentiate", "log": "take the logarithm of"}[head]
            return f"{verb} both sides"
    return f"apply `{function}` to both sides"


def swap_sides() -> Rule:
    """Exchange the two sides of an equation or an inequality."""

    def move(line: Expr, _: Path, setting: Setting) -> Move:
        relation = _as_relation(line, "swap_sides")
        return Move(App(MIRRORED[relation.head], relation.args[::-1]), "swap the sides")

    return Rule("swap_sides()", move)


def _as_relation(line: Expr, name: str) -> App:
    if not is_relation(line):
        raise InputError(f"{name} needs two sides: start with equation(), not chain()")
    assert isinstance(line, App)
    return line


def monotone(template: Line) -> Rule:
    """Apply a strictly monotone function of `_` to the objective of an argmin or an argmax."""

    def move(line: Expr, _: Path, setting: Setting) -> Move:
        function = read_template(template, setting)
        match line:
            case App("argmin" | "argmax" as head, (objective, variable)):
                rises = _rises(function)
                sought = "argmin" if rises == (head == "argmin") else "argmax"
                reason = f"`{function}` is strictly {'increasing' if rises else 'decreasing'}"
                return Move(app(sought, filled(function, objective), variable), reason)
        raise InputError(f"monotone needs an argmin or an argmax, not {line}")

    return Rule(f"monotone({text_of(template)!r})", move)
