"""Turn a trial into plain values and text."""

from decimal import Decimal
from typing import Any

from flint import arb, ctx, fmpq

from derive.balls.arrays import Array, Table, Value, elementwise, entries_of
from derive.balls.evaluation import evaluate
from derive.balls.numbers import Number, Undefined, Unknown, fraction, plain
from derive.balls.points import OUTCOMES, Point
from derive.language.expression import Expr
from derive.numeric.findings import Counterexample, spelled
from derive.numeric.judging import Trial
from derive.numeric.space import Space

_DIGITS, _MAX_DIGITS = 6, 60
_MAX_SHOWN = 36  # entries of a side


def describe(space: Space, trial: Trial) -> Counterexample:
    point, sample = space.point(trial.sample), trial.sample
    if any(variable.kind == "sequence" for variable in space.variables.values()):
        _mark_entries_used(space, point)
    values, outcomes = {}, _distinct_outcomes(point)
    for name in sorted(
        space.variables.keys() - space.optimised, key=lambda name: (name not in space.sizes, name)
    ):
        if name in sample.chance.faces:
            values[name] = tuple(outcome[name] for _, outcome in outcomes)
        else:
            values[name] = _plain(point[name])
    if sample.chance.faces:
        values["probabilities"] = tuple(fraction(chance) for chance, _ in outcomes)
    slots = {
        name: tuple(map(fraction, numbers))
        for name, numbers in sample.numbers.items()
        if all(type(x) is fmpq for x in numbers)
    }
    with ctx.workprec(trial.precision):
        return Counterexample(values, *_sides(trial.left, trial.right, trial.gap), slots=slots)


def _distinct_outcomes(point: Point) -> list[tuple[fmpq, dict[str, Any]]]:
    merged: dict[str, tuple[fmpq, dict[str, Any]]] = {}
    for chance, outcome in point.get(OUTCOMES, ()):
        values = {name: _plain(value) for name, value in outcome.items()}
        merged[repr(values)] = chance + merged.get(repr(values), (0,))[0], values
    return list(merged.values())


def _mark_entries_used(space: Space, point: Point) -> None:
    conditions = [c for c in space.constraints if "forall" not in c.heads]
    sides = [s.children[0] if space.optimised else s for s in space.claim.statement.args]
    for expr in (*sides, *conditions):
        try:
            evaluate(expr, point)
        except (Undefined, Unknown):
            continue


def _plain(value: Value) -> Any:
    if isinstance(value, Expr):
        return str(value)
    if type(value) is Table:
        indices = sorted(value.read)[:1000]
        return {key if key[1:] else key[0]: _plain(value.at(key)) for key in indices}
    if type(value) is Array:
        return tuple(_plain(value.at([k + 1])) for k in range(value.shape[0]))
    return (
        fraction(value)
        if type(value) is fmpq
        else Decimal(plain(value).mid().str(30, radius=False))
    )


def _sides(left: Value, right: Value, gap: Number) -> tuple[str, str]:
    """With enough digits to show that they differ."""
    if left is None:
        return "", ""
    if isinstance(left, str):
        return left, right
    pairs = entries_of(elementwise(lambda a, b: (a, b), left, right))
    a, b = next(((a, b) for a, b in pairs if a - b != 0), pairs[0])
    gap = abs(arb(a - b if gap is None else gap))
    shared = float(((abs(arb(a)) + abs(arb(b))) / gap).log() / arb(10).log())
    digits = max(_DIGITS, int(shared) + 3) if shared < _MAX_DIGITS else _DIGITS
    one, other = (_side(side, digits) for side in (left, right))
    if gap != 0 and (one == other or not shared < _MAX_DIGITS):
        other += f" (they differ by {_text(gap, 3)})"
    return one, other


def _side(value: Value, digits: int) -> str:
    if type(value) is not Array:
        return _text(value, digits)
    if len(value.entries) > _MAX_SHOWN:
        return f"[{', '.join(_text(x, digits) for x in value.entries[:6])}, ...]"
    return f"[{', '.join(_side(value.at([k + 1]), digits) for k in range(value.shape[0]))}]"


def _text(x: Number, digits: int) -> str:
    if type(x) is fmpq and x.height_bits() < 400 and len(text := spelled(fraction(x))) < digits + 7:
        return text
    x = arb(x)
    if x.contains(0):
        return "0" if x.rad() < 1e-30 else f"0 ± {x.abs_upper().str(1, radius=False)}"
    if abs(abs(x).log()) > 10**12:
        return f"{'-' * (x < 0)}exp({_text(abs(x).log(), digits)})"
    if x.rel_accuracy_bits() < 8:
        return f"{x.mid().str(3, radius=False)} ± {x.rad().str(2, radius=False)}"
    mantissa, _, exponent = x.str(digits, radius=False).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return mantissa + (f"e{int(exponent)}" if exponent else "")
