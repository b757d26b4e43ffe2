"""Special values that closed forms of integrals and series land on."""

from fractions import Fraction
from functools import partial
from math import ceil, factorial

from derive.language.expression import PI, App, Expr, Num, app, joined, transform
from derive.language.meaning import constant, formula
from derive.prover.analysis.limits import bernoulli
from derive.prover.scope import Scope

MAX_ARGUMENT = 50
MAX_ORDER = 20

DIGAMMA = {  # less its value at 1
    Fraction(1, 2): "-2*log(2)",
    Fraction(1, 3): "-pi/(2*sqrt(3)) - 3*log(3)/2",
    Fraction(2, 3): "pi/(2*sqrt(3)) - 3*log(3)/2",
    Fraction(1, 4): "-pi/2 - 3*log(2)",
    Fraction(3, 4): "pi/2 - 3*log(2)",
    Fraction(1, 6): "-pi*sqrt(3)/2 - 2*log(2) - 3*log(3)/2",
    Fraction(5, 6): "pi*sqrt(3)/2 - 2*log(2) - 3*log(3)/2",
}

ANGLES = {  # by the square of the argument, as multiples of pi
    ("atan", Fraction(1, 3)): Fraction(1, 6),
    ("atan", Fraction(3)): Fraction(1, 3),
    ("asin", Fraction(1, 4)): Fraction(1, 6),
    ("asin", Fraction(1, 2)): Fraction(1, 4),
    ("asin", Fraction(3, 4)): Fraction(1, 3),
}


def with_known_constants(expr: Expr, scope: Scope) -> Expr:
    if not expr.heads & {"digamma", "trigamma", "polygamma", "atan", "asin"}:
        return expr
    return transform(expr, partial(_known, scope))


def _known(scope: Scope, node: Expr) -> Expr:
    match node:
        case App("atan" | "asin" as head, (argument,)) if not node.names:
            share = ANGLES.get((head, constant(scope.simplify(argument**2)) or Fraction(0)))
            return app("sign", argument) * share * PI if share else node
        case App("digamma" | "trigamma" as head, (argument,)):
            order, place = Fraction(head == "trigamma"), constant(argument)
        case App("polygamma", (Num(order), argument)) if order in range(MAX_ORDER):
            place = constant(argument)
        case _:
            return node
    if place is None or not 0 < place <= MAX_ARGUMENT:
        return node
    m, steps = int(order), ceil(place) - 1
    rises = (Num((-1) ** m * factorial(m) / (place - 1 - k) ** (m + 1)) for k in range(steps))
    return joined("+", [_in_unit_range(m, place - steps), *rises])


def _in_unit_range(m: int, place: Fraction) -> Expr:
    if place == 1 and m % 2:  # Euler's values of zeta at the even numbers
        return Num(abs(bernoulli(m + 1)) * 2**m / (m + 1)) * PI ** (m + 1)
    if not m and place in DIGAMMA:
        return app("digamma", 1) + formula(DIGAMMA[place])
    if place == Fraction(1, 2):
        return (2 ** (m + 1) - 1) * _in_unit_range(m, Fraction(1))
    return app("polygamma", m, place) if m else app("digamma", place)
