"""What the table of functions says about one call, and the exact value of a constant."""

import operator
from fractions import Fraction
from functools import cache, lru_cache, reduce
from math import prod

from derive.errors import InputError
from derive.language.expression import ARITHMETIC, App, Expr, Num, app, joined, substitute
from derive.language.functions import FUNCTIONS
from derive.language.parser import parse_conditions, parse_expression

MAX_BITS = 1_000_000
COMPARE = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

_formula = cache(parse_expression)


@cache
def _condition(text: str) -> Expr:
    return joined("and", parse_conditions(text))


@lru_cache(maxsize=4_000)
def formula(text: str, **values: Expr) -> Expr:
    """Fill in a formula of our own: `formula("1/(1 + x)", x=...)`."""
    return substitute(_formula(text), values)


@lru_cache(maxsize=4_000)
def condition(text: str, **values: Expr) -> Expr:
    """Fill in a condition of our own: `condition("0 < x < 1", x=...)`."""
    return substitute(_condition(text), values)


def _arguments(call: App) -> dict[str, Expr]:
    if len(call.args) > 2:  # Max(a, b, c) is Max(Max(a, b), c)
        return {"x": reduce(lambda a, b: app(call.head, a, b), call.args[:-1]), "y": call.args[-1]}
    return dict(zip("xy", call.args, strict=False))


def definition_of(call: App) -> Expr | None:
    text = FUNCTIONS[call.head].definition
    return None if text is None else formula(text, **_arguments(call))


def branches_of(call: App) -> list[tuple[Expr, Expr]]:
    """The values and conditions of a `Piecewise`, or of a function that is defined as one."""
    parts = (call if call.head == "Piecewise" else definition_of(call) or call).children
    return list(zip(parts[::2], parts[1::2], strict=True))


def derivative_of(call: App) -> Expr | None:
    """The derivative by the last argument, where the table gives one."""
    text = FUNCTIONS[call.head].derivative
    return None if text is None else formula(text, **_arguments(call))


def domain_of(call: App) -> Expr:
    return condition(FUNCTIONS[call.head].domain, **_arguments(call))


def smooth_domain_of(call: App) -> Expr:
    function = FUNCTIONS[call.head]
    return condition(function.smooth or function.domain, **_arguments(call))


def constant(expr: Expr) -> Fraction | None:
    """The value of plain arithmetic on numbers, where it is defined and plainly rational."""
    if isinstance(expr, Num):
        return expr.value
    if expr.names or not isinstance(expr, App) or expr.head not in ARITHMETIC:
        return None
    values = [value for value in map(constant, expr.args) if value is not None]
    if len(values) < len(expr.args):
        return None
    match expr.head, values:
        case "+", _:
            return sum(values, Fraction(0))
        case "*", _:
            _refuse_past_limit(sum(map(_bits, values)))
            return prod(values, start=Fraction(1))
        case "neg", [value]:
            return -value
        case "/", [top, bottom] if bottom:
            return top / bottom
        case "**", [base, power] if power.denominator == 1 and (base or power >= 0):
            _refuse_past_limit((_bits(base) - 1) * abs(power))
            return base ** int(power)
    return None


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _refuse_past_limit(bits: int | Fraction) -> None:
    if bits > MAX_BITS:
        raise InputError(f"a constant is too large: the limit is {MAX_BITS:,} bits")
