"""Estimate the error of a form from its own intermediate values, with no need of the true ones.

Each operation adds one rounding, and passes on what the errors of its arguments do to it. A
measured error is small by luck at some points; this estimate is not, so it shows regions.
"""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.codegen.operations import OPERATIONS, Values, nodes
from derive.codegen.program import Precision
from derive.language.expression import App, Expr, Num, Var

_EXACT = {"=", "!=", "<", "<=", ">", ">=", "and", "or", "true", "list", "nan", "floor", "sign"}


@np.errstate(all="ignore")
def estimate(form: Expr, values: Values, precision: Precision) -> NDArray[np.float64]:
    """The likely absolute error at each point. A true overflow has none."""
    limits = np.finfo(precision.dtype)
    rounding = float(limits.eps) / 2
    underflow = float(limits.tiny if precision.flushes else limits.smallest_subnormal)
    errors: dict[Expr, Any] = {}  # exact nodes are left out
    for node in nodes([form]):
        if isinstance(node, Num) and float(node.value).hex().split("p")[0][-8:] != "0" * 8:
            errors[node] = np.float64(abs(node.value)) * rounding / 2
        if not isinstance(node, App) or node.head in _EXACT:
            continue
        if _stands_for_inputs(node, form):
            continue
        value = np.asarray(values[node], np.float64)
        parts = _inherited(node, values, errors, float(limits.max))
        if own := OPERATIONS[node.head].rounding * _is_rounded(node, values):
            size = np.abs(value)
            parts.append(np.where(size < np.inf, size * (own * rounding), 0))
            if node.head != "+" and (is_tiny := size < limits.tiny).any():
                for arg in _operands(node):  # an exact zero makes the result exact
                    is_tiny = is_tiny & ((values[arg] != 0) | (errors.get(arg, 0) != 0))
                parts[-1] = parts[-1] + is_tiny * underflow
        if parts:
            errors[node] = _combined(parts)
    error = np.broadcast_to(errors.get(form, 0.0), values.size)
    return np.where(np.isnan(error) | np.isnan(values[form]), np.inf, error)


def _stands_for_inputs(node: App, form: Expr) -> bool:
    """If a form uses `a` and `b` only in `a - b`, rounding that is like rounding them."""
    operands = [x.children[0] if x.heads == {"neg"} else x for x in node.args]
    if node.head != "+" or node == form or not all(isinstance(x, Var) for x in operands):
        return False
    users = (n for n in nodes([form]) if n != node and n not in node.args)
    return not any(child in (*operands, *node.args) for n in users for child in n.children)


def _is_rounded(node: App, values: Values) -> bool:
    """A product with a label of 1 or -1 is exact."""
    return node.head != "*" or not any((np.abs(values[x]) == 1).all() for x in node.args)


def _operands(node: App) -> list[Expr]:
    if node.head == "scaled":
        return list(node.args[1].children)
    return list(node.args[:1] if node.head in ("polynomial", "fraction") else node.args)


def _inherited(node: App, values: Values, errors: dict[Expr, Any], largest: float) -> list[Any]:
    """What the error of each argument does to the result."""
    head, args = node.head, node.args
    if head == "where":
        return [np.where(values[args[0]], *(errors.get(arg, 0.0) for arg in args[1:]))]
    if head in ("neg", "Abs") or (head == "+" and np.isfinite(values[node]).all()):
        return [errors[arg] for arg in args if arg in errors]
    value, function = np.asarray(values[node], np.float64), OPERATIONS[head].function
    inputs = [_widened(values[arg]) for arg in args]
    parts = []
    if head == "*" and all(arg in errors for arg in args):  # all that is left if both are noise
        parts.append(np.where(np.isinf(value), 0, prod(errors[arg] for arg in args)))
    if head == "/" and args[0] in errors and np.isinf(inputs[1]).any():
        parts.append(np.isinf(inputs[1]) * errors[args[0]] / largest)
    if head == "polynomial":  # its terms may cancel
        mass = function(np.abs(inputs[0]), tuple(map(abs, inputs[1])))
        parts.append((mass - np.abs(value)) * (np.finfo(values.type).eps / 3))
    if head == "scaled":
        size = np.minimum(np.abs(value), largest)
        for base, x, power in zip(args[1].children, inputs[1], inputs[2], strict=True):
            share = errors.get(base, 0.0) / np.maximum(np.abs(x), 5e-324) * abs(power)
            is_sound = (share < 0.5) & np.isfinite(x)
            parts.append(np.where(is_sound, share * size * np.isfinite(value), np.inf))
        args = args[:1]
    plain = value if values.type is np.float64 else function(*inputs)
    for position, (arg, x) in enumerate(zip(args, inputs, strict=False)):
        if arg not in errors:
            continue
        # A step of a few roundings would be lost, so take a longer one and scale the change.
        error = errors[arg]
        is_overflow = np.isinf(x)
        step = np.maximum(error, np.abs(x) * 2.0**-42)
        moved, share = x - np.copysign(step, x), error / np.maximum(step, 5e-324)
        if is_overflow.any():  # all that is known is that it is beyond the largest number
            moved = np.where(is_overflow, np.copysign(largest, x), moved)
            share = np.where(is_overflow, np.where(error < np.inf, 1, np.nan), share)
        other = function(*inputs[:position], moved, *inputs[position + 1 :])
        change = np.abs(other - plain) * share
        if head != "*" and (is_rough := error > 0.01 * np.minimum(np.abs(x), 1)).any():
            # So large an error may do more harm on the other side, or at a pole within it.
            moved = x + np.copysign(error, x)
            beyond = np.abs(function(*inputs[:position], moved, *inputs[position + 1 :]) - plain)
            has_pole = (head, position) == ("/", 1) and error > np.abs(x) / 2
            change = np.where(
                has_pole, np.inf, np.where(is_rough, np.maximum(change, beyond), change)
            )
        if (is_overflow := np.isinf(value)).any():
            is_beyond = (other * np.sign(value) > largest * 0.99) & (share <= 1)
            if head != "/":  # the pole of a logarithm at an underflow is no true overflow
                is_beyond = is_beyond & ((np.abs(x) > 4 / largest) | (error == 0))
            change = np.where(is_overflow, np.where(is_beyond, 0, np.inf), change)
        parts.append(change)
    return parts


def _widened(x: Any) -> Any:
    return tuple(map(_widened, x)) if isinstance(x, tuple) else np.float64(x)


def _combined(parts: list[Any]) -> Any:
    """Nearly the root of the sum of squares, which would overflow."""
    total = parts[0]
    for part in parts[1:]:
        larger, smaller = np.maximum(total, part), np.minimum(total, part)
        total = larger + 0.43 * smaller * (smaller / (larger + 5e-324))
    return total
