"""Turn a trial into plain values and text."""

from typing import Any

from flint import arb, ctx, fmpq

from derive.balls.arrays import Array, Table, Value, elementwise, entries_of
from derive.balls.evaluation import evaluate
from derive.balls.numbers import Number, Undefined, Unknown, fraction
from derive.balls.points import OUTCOMES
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
    values = {}
    for name in sorted(space.variables, key=lambda name: (name not in space.sizes, name)):
        if name in sample.chance.faces:
            values[name] = tuple(_plain(outcome[name]) for _, outcome in point[OUTCOMES])
        else:
            values[name] = _plain(point[name])
    if sample.chance.faces:
        values["probabilities"] = tuple(map(fraction, sample.chance.probabilities))
    slots = {
        name: tuple(map(fraction, numbers))
        for name, numbers in sample.numbers.items()
        if all(type(x) is fmpq for x in numbers)
    }
    with ctx.workprec(trial.precision):
        return Counterexample(values, *_sides(trial.left, trial.right), slots=slots)


def _mark_entries_used(space: Space, point: dict[str, Any]) -> None:
    conditions = [c for c in space.constraints if "forall" not in c.heads]
    for expr in (space.claim.left, space.claim.right, *conditions):
        try:
            evaluate(expr, point)
        except (Undefined, Unknown):
            continue


def _plain(value: Value) -> Any:
    if isinstance(value, Expr):
        return f"(x -> {value})"
    if type(value) is Table:
        indices = sorted(value.read)[:1000]
        return {key if key[1:] else key[0]: _plain(value.at(key)) for key in indices}
    if type(value) is Array:
        return tuple(_plain(value.at([k + 1])) for k in range(value.shape[0]))
    return fraction(value) if type(value) is fmpq else _text(value, 20)


def _sides(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to show that they differ."""
    if left is None:
        return "", ""
    if isinstance(left, str):
        return left, right
    pairs = entries_of(elementwise(lambda a, b: (a, b), left, right))
    a, b = next(((a, b) for a, b in pairs if a - b != 0), pairs[0])
    shared = float(((abs(arb(a)) + abs(arb(b))) / abs(arb(a - b))).log() / arb(10).log())
    digits = max(_DIGITS, int(shared) + 3) if shared < _MAX_DIGITS else _DIGITS
    one, other = (_side(side, digits) for side in (left, right))
    if a - b != 0 and not shared < _MAX_DIGITS:
        other += f" (they differ by {_text(abs(arb(a - b)), 3)})"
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
