"""Build trees without the zeros, ones and double signs that a person would not write."""

from fractions import Fraction

from derive.language.expression import ONE, ZERO, App, Expr, Num, joined, operands
from derive.language.meaning import constant


def number(value: Fraction | int) -> Expr:
    return -Num(Fraction(-value)) if value < 0 else Num(Fraction(value))


def unsigned(expr: Expr) -> tuple[bool, Expr]:
    """Whether an expression is written with a minus sign in front, and the rest of it."""
    match expr:
        case App("neg", (inner,)):
            negative, rest = unsigned(inner)
            return not negative, rest
        case Num(value) if value < 0:
            return True, Num(-value)
    return False, expr


def minus(expr: Expr) -> Expr:
    negative, rest = unsigned(expr)
    return rest if negative or rest == ZERO else -rest


def plus(*terms: Expr) -> Expr:
    return joined("+", (part for term in terms for part in operands("+", term) if part != ZERO))


def times(*factors: Expr) -> Expr:
    scale, kept, waiting = Fraction(1), [], list(reversed(factors))
    while waiting:
        negative, factor = unsigned(waiting.pop())
        scale = -scale if negative else scale
        if isinstance(factor, Num) and factor.digits is None:
            scale *= factor.value
        elif len(parts := operands("*", factor)) > 1:
            waiting.extend(reversed(parts))
        else:
            kept.append(factor)
    if not scale:
        return ZERO
    top = joined("*", [Num(Fraction(abs(scale.numerator)))] * (abs(scale.numerator) != 1) + kept)
    product = top if scale.denominator == 1 else top / scale.denominator
    if not kept:
        product = Num(abs(scale))
    return -product if scale < 0 else product


def over(top: Expr, bottom: Expr) -> Expr:
    negative, rest = unsigned(top)
    if top == ZERO or bottom == ONE:
        return top
    return -(rest / bottom) if negative else rest / bottom


def power(base: Expr, exponent: Expr) -> Expr:
    value = constant(exponent)
    if value is None:
        return base**exponent
    return ONE if value == 0 else base if value == 1 else base ** number(value)
