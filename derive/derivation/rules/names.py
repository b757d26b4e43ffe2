"""Rules that trade a name for what it stands for."""

from functools import partial

from derive.derivation.rules.moves import Rule, on_part, outermost, replacing, throughout
from derive.derivation.rules.terms import tidy
from derive.derivation.setting import Line, Setting, text_of
from derive.errors import InputError
from derive.language.definitions import Definition
from derive.language.expression import App, Expr, Var, app
from derive.language.functions import FUNCTIONS, SPELLINGS
from derive.language.meaning import definition_of
from derive.language.tokens import plain_name


def unfold(name: str, *others: str) -> Rule:
    """Replace each use of a defined name, or of a function such as `sigmoid`, by its definition."""
    names = (name, *others)

    def change(expr: Expr, setting: Setting) -> Expr:
        for each in names:
            expr = throughout(partial(_unfolded, _definition(each, setting)), expr)
        return expr

    return on_part(f"unfold({', '.join(map(repr, names))})", _by_definition(names), change)


def _unfolded(definition: Definition, use: Expr) -> Expr | None:
    match definition.left, use:
        case App(head), App(other) if head == other and head in FUNCTIONS:
            body = definition_of(use)
        case App(head), _ if head in FUNCTIONS:
            body = None
        case _:
            body = definition.unfold(use)
    return body and tidy(body)


def fold(name: str) -> Rule:
    """The reverse of `unfold`."""

    def change(expr: Expr, setting: Setting) -> Expr:
        definition = _definition(name, setting)
        left = definition.left
        variables = left.names if left.heads & FUNCTIONS.keys() else definition.parameters
        return outermost(replacing(definition.body, left, variables), expr)

    return on_part(f"fold({name!r})", _by_definition((name,)), change)


def _definition(name: str, setting: Setting) -> Definition:
    if definition := setting.definition(plain_name(name)):
        return definition
    if function := FUNCTIONS.get(SPELLINGS.get(name, "")):
        call = app(function.name, *[Var("x"), Var("y")][: function.arity or 2])
        if body := definition_of(call):
            return Definition(call, body)
    defined = ", ".join(definition.name for definition in setting.definitions) or "nothing"
    raise InputError(f"{name} has no definition; this chain knows {defined}")


def _by_definition(names: tuple[str, ...]) -> str:
    listed = " and ".join(
        name if name in SPELLINGS and len(name) > 5 else f"`{name}`" for name in names
    )
    return f"definition{'s' * (len(names) > 1)} of {listed}"


def substitute(equation: Line) -> Rule:
    """Replace the left side of an equation by its right. The conditions must make it true."""

    def change(expr: Expr, setting: Setting) -> Expr:
        relation = setting.read_relation(equation)
        if relation.head != "=":
            raise InputError(f"substitute takes an equation, not {relation}")
        old, new = relation.args
        return outermost(replacing(old, new), expr)

    return on_part(
        f"substitute({text_of(equation)!r})", f"substitute `{text_of(equation)}`", change
    )
