"""Decide which curves a name stands for, and compute their heights."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.derivation import Loss, library, load, load_loss, loss_names
from derive.derivation.loading import split_target, unknown
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.definitions import expand, read_definition
from derive.language.expression import MOMENTS, ONE, Call, Expr, Var, app, lift, substitute
from derive.language.functions import FUNCTIONS, SPELLINGS
from derive.language.meaning import constant, formula
from derive.language.parser import parse_expression
from derive.verify import Stopped, run_all

Values = Mapping[str, Expr]


@dataclass(frozen=True)
class Curve:
    """A formula in one variable. A `reference` is drawn in the background."""

    label: str
    height: Expr
    variable: str
    axis: str
    reference: bool = False


def read_curves(names: Sequence[str], settings: Iterable[str] = ()) -> list[Curve]:
    """`settings` fix the other variables, as in "k=2"."""
    values = {setting.name: setting.body for setting in map(read_definition, settings)}
    if vague := [name for name, value in values.items() if value.names]:
        raise InputError(f"the value of {vague[0]} must be a number")
    curves = list(dict.fromkeys(curve for name in names for curve in _named(name, values)))
    used = frozenset().union(*(curve.height.names for curve in curves))
    if unused := sorted(values.keys() - used):
        raise unknown("variable", unused[0], used)
    return [_fixed(curve, values) for curve in sorted(curves, key=lambda curve: curve.reference)]


def _fixed(curve: Curve, values: Values) -> Curve:
    height = substitute(curve.height, values)
    if loose := sorted(height.names - {curve.variable}):
        raise InputError(f"{curve.label} has more than one variable; add --param {loose[0]}=1")
    if curve.variable in values:
        raise InputError(f"{curve.variable} is along the axis, so it cannot be fixed")
    return replace(curve, height=height)


def _named(name: str, values: Values) -> Iterator[Curve]:
    file, part = split_target(name)
    if (file and part) or name in loss_names():
        yield from _loss_curves(load_loss(name), values)
    elif file or name in library():
        yield from _derivation_curves(name, values)
    elif (function := FUNCTIONS.get(SPELLINGS.get(name, ""))) and function.arity == 1:
        yield Curve(f"{name}(x)", app(function.name, Var("x")), "x", "x")
    elif name.isidentifier() and len(name) > 2:
        raise unknown("loss, derivation or function", name, {*loss_names(), *library(), *FUNCTIONS})
    else:
        yield _formula_curve(name, parse_expression(name), values)


def _formula_curve(label: str, height: Expr, values: Values) -> Curve:
    height = Claim(height, "=", ONE).explicit.left
    if height.heads & {"index", "argmin", "argmax", *MOMENTS}:
        raise InputError(f"{label} is not a function of one number")
    free = height.names - values.keys()
    variable = min(free, key=lambda name: (name not in "xfz", name), default="x")
    return Curve(label, height, variable, variable)


def _loss_curves(loss: Loss, values: Values) -> Iterator[Curve]:
    label, score = loss.args
    defaults = {label: ONE} | {name: lift(value) for name, value in loss.parameters.items()}
    chosen, unset = {**defaults, **values}, {k: v for k, v in defaults.items() if k not in values}
    for needed in loss.domain.constraints:
        if _is_false(substitute(needed, chosen)):
            raise InputError(f"{loss.name} needs {needed}; set another value with --param")
    axis = f"score {score}, at label {label} = {chosen[label]}"
    yield Curve(loss.name, substitute(loss.formula, unset), score, axis)
    if set(map(constant, loss.domain.finite_sets.get(label, ()))) == {-1, 1}:
        wrong = formula("Piecewise((1, y*f <= 0), (0, True))", y=chosen[label])
        yield Curve("0-1 loss", wrong, "f", axis, reference=True)


def _is_false(condition: Expr) -> bool:
    from derive.balls import Undefined, Unknown, evaluate

    try:
        return not condition.names and not evaluate(condition, {})
    except (Undefined, Unknown):
        return False


def _derivation_curves(name: str, values: Values) -> list[Curve]:
    """Its losses or, if it has none, the functions of one variable that it defines."""
    curves: list[Curve] = []
    for derivation in load(name):
        definitions = derivation.setting.definitions
        calls = [d.left for d in definitions if isinstance(d.left, Call) and not derivation.losses]
        bodies = ((call, expand(call, definitions)) for call in calls)
        curves += (
            _formula_curve(str(call), body, values)
            for call, body in bodies
            if len(body.names - values.keys()) == 1 and "index" not in body.heads
        )
        curves += (c for loss in derivation.losses.values() for c in _loss_curves(loss, values))
    if not curves:
        raise InputError(f"{name} has no loss and no function of one variable to draw")
    return curves


@dataclass(frozen=True)
class Sweep:
    """Where to evaluate a formula, or a derivative of it."""

    height: Expr
    variable: str
    places: Sequence[float]
    order: int = 0


def heights(sweeps: Iterable[Sweep], time_limit: float) -> Iterator[list[float]]:
    """Accurate however the formula is written, and NaN where it has no value."""
    for outcome in run_all(_sweep, sweeps, time_limit):
        if isinstance(outcome, Stopped):
            raise InputError(f"cannot draw this: {outcome.reason}")
        yield outcome


def _sweep(sweep: Sweep) -> list[float]:
    from derive.balls import Undefined, Unknown, reference

    def height(place: float) -> float:
        point = {sweep.variable: place}
        by = sweep.variable if sweep.order else None
        try:
            value = float(reference(sweep.height, point, by, sweep.order, bits=20)[-1])
        except (Undefined, Unknown):
            return math.nan
        return value if abs(value) < 1e300 else math.nan

    return list(map(height, sweep.places))
