"""A loss that a derivation exports, with its derivatives stated on each smooth piece."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.derivation.rules.calculus import slope
from derive.derivation.rules.terms import tidy
from derive.derivation.setting import Line, Setting
from derive.derivation.statements import Statement, caller
from derive.errors import InputError
from derive.language.domain import Domain
from derive.language.expression import (
    FALSE,
    TRUE,
    App,
    Call,
    Expr,
    Var,
    app,
    joined,
    lift,
    negation,
    occurrences,
    replace_all,
    with_children,
)
from derive.language.meaning import branches_of
from derive.language.tokens import plain_name

if TYPE_CHECKING:
    from derive.derivation.derivation import Derivation

MAX_PIECES = 64
_BRANCHING = {"Abs", "Max", "Min", "sign", "Piecewise"}


@dataclass(frozen=True)
class Piece:
    """The regions do not overlap, so a kink takes the derivatives of the piece that holds it."""

    region: Expr
    value: Expr
    gradient: Expr
    hessian: Expr


@dataclass(frozen=True, eq=False)
class Loss:
    """`call` and `conditions` are as written. Everything else has its definitions unfolded."""

    name: str
    derivation: Derivation
    call: Expr
    conditions: tuple[Expr, ...]
    formula: Expr
    args: tuple[str, ...]
    domain: Domain
    parameters: Mapping[str, Fraction]
    mean: Expr | None
    pieces: tuple[Piece, ...]
    statements: tuple[Statement, ...]
    likelihood: bool = False
    dispersion: bool = False


def exported(
    derivation: Derivation,
    name: str,
    text: str,
    setting: Setting,
    defaults: Mapping[str, float],
    mean: Line,
) -> Loss:
    call = setting.read(text)
    match call:
        case Call(args=(Var(label), Var(score), *_)) if label != score:
            formula = setting.unfolded(call)
        case _:
            raise InputError(f"export a defined function of a label and a score, not {call}")
    parameters = {plain_name(key): Fraction(str(value)) for key, value in defaults.items()}
    prediction = None if mean is None else setting.unfolded(setting.read(mean))
    if others := sorted(formula.names - {label, score, *parameters}):
        example = f"parameters={{{others[0]!r}: 1}}"
        raise InputError(f"the loss also depends on {others[0]}; give it a default with {example}")
    if prediction and (others := sorted(prediction.names - {score, *parameters})):
        raise InputError(
            f"the mean depends on {others[0]}, but must be a function of the score, which is the "
            f"second argument of {call}"
        )
    if unused := sorted(parameters.keys() - formula.names):
        raise InputError(f"the loss does not use the parameter {unused[0]}")
    _demand_allowed(parameters, setting)

    pieces = tuple(_pieces(formula, Var(score), (), setting))
    if len(pieces) > MAX_PIECES:
        raise InputError(f"the loss has more than the limit of {MAX_PIECES} pieces")
    value = Statement(
        "step", setting.claim(app("=", call, formula)), f"{name} is defined on its domain",
        caller(), surroundings=setting.domain,
    )  # fmt: skip
    slopes = (s for piece in pieces for s in _derivatives(name, call, Var(score), piece, setting))
    conditions = setting.bearing_on([call], setting.stated.conditions)
    domain = Domain(setting.bearing_on([call], setting.domain.conditions))
    return Loss(
        name, derivation, call, conditions, formula, (label, score), domain, parameters,
        prediction, pieces, (value, *slopes),
    )  # fmt: skip


def _demand_allowed(parameters: Mapping[str, Fraction], setting: Setting) -> None:
    defaults = tuple(app("=", Var(name), lift(value)) for name, value in parameters.items())
    if defaults and _is_empty(defaults, setting) and not _is_empty((), setting):
        given = ", ".join(map(str, defaults))
        broken = ", ".join(map(str, setting.bearing_on(defaults, setting.stated.conditions)))
        raise InputError(f"the default {given} does not meet the conditions: {broken}")


def _pieces(expr: Expr, score: Var, region: tuple[Expr, ...], setting: Setting) -> Iterator[Piece]:
    if region and _is_empty(region, setting):
        return
    branching = occurrences(expr, *_BRANCHING)
    node = next((n for n in branching if score.name in n.names), None)
    if node is None:
        gradient = _slope(expr, score, setting)
        yield Piece(joined("and", region), expr, gradient, _slope(gradient, score, setting))
        return
    for value, condition in branches_of(node):
        chosen = tidy(replace_all(expr, {node: value}))
        yield from _pieces(chosen, score, region + (condition,) * (condition != TRUE), setting)
        region += (negation(condition),)


def _slope(expr: Expr, score: Var, setting: Setting) -> Expr:
    from derive.prover.scope import Scope

    raw = slope(expr, score)
    return min(raw, tidy(Scope(setting.domain).simplify(raw)), key=lambda form: form.size)


def _is_empty(region: tuple[Expr, ...], setting: Setting) -> bool:
    from derive.prover import contradictory

    return FALSE in region or contradictory(setting.domain.also(*region))


def _interior(region: Expr, score: Var) -> Expr:
    match region:
        case App("<=" | ">=" as sign, sides) if score.name in region.names:
            return App(sign[0], sides)
        case App("=") if score.name in region.names:
            return FALSE
        case App("and" | "or", parts):
            return with_children(region, (_interior(part, score) for part in parts))
    return region


def _derivatives(
    name: str, call: Expr, score: Var, piece: Piece, setting: Setting
) -> Iterator[Statement]:
    inside, remark = _interior(piece.region, score), ""
    if inside != TRUE:
        if _is_empty((inside,), setting):
            return
        setting, remark = setting.assuming(inside), f" where `{inside}`"
    for order, (word, form) in enumerate(
        [("gradient", piece.gradient), ("Hessian", piece.hessian)]
    ):
        claim = setting.claim(app("=", app("diff", call, score, order + 1), form))
        yield Statement("step", claim, f"the {word} of {name}{remark}", caller())
