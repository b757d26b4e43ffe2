"""Changes of variable that a term suggests. Each is smooth and strictly monotone on the range."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.expression import ONE, ZERO, App, Expr, Num, Var, app, head_of, lift, walk
from derive.prover.analysis.cases import whole
from derive.prover.analysis.limits import infinite
from derive.prover.analysis.terms import Algebra, Powers


@dataclass(frozen=True)
class Change:
    """`new` is u in terms of x, and `old` is x in terms of u."""

    new: Expr
    old: Expr
    direction: int


@dataclass(frozen=True)
class Cut:
    """Split the range at a point inside it."""

    point: Expr


def changes(
    powers: Powers, low: Expr, high: Expr, u: Var, algebra: Algebra
) -> Iterator[Change | Cut]:
    x, case = algebra.variable, algebra.case
    nested = [base for base, _ in powers if base not in (x, app("exp", x), app("log", x))]

    if any(base.heads & {"Sum", "Product"} for base in nested):
        return  # what stands inside depends on an index, and may never be evaluated

    if rates := _exponents(app("exp", x), nested):
        rate = rates[0]
        # A half-line goes to a range that starts at 0, as the stored integrals do.
        away = infinite(low) + infinite(high)
        if away * case.sign(rate) > 0 and all(head_of(base) != "exp" for base in nested):
            rate = case.tidy(-rate)
        if direction := case.sign(rate):
            yield Change(app("exp", rate * x), app("log", u) / rate, direction)
        return

    logarithm = app("log", x)
    if _exponents(logarithm, nested) or (whole(dict(powers).get(logarithm, ONE)) or 0) <= 0:
        yield Change(logarithm, app("exp", u), 1)
        if (low, high) == (ZERO, ONE):
            yield Change(app("logit", x), app("sigmoid", u), 1)
        return

    polynomials = [p for base in nested if head_of(base) == "+" and (p := algebra.polynomial(base))]
    for c, *rest in polynomials:
        if len(rest) == 2 and rest[0] != ZERO and (infinite(low) or infinite(high)):
            centre = case.divide(-rest[0], 2 * rest[1])
            yield Change(x - centre, u + centre, 1)
        elif len(rest) == 1 and c != ZERO and _needs_own_variable(powers):
            yield Change(x + c / rest[0], u - c / rest[0], 1)

    side = algebra.known_sign(x)
    if (power := _power(powers, nested, algebra)) and side > 0 and (direction := case.sign(power)):
        yield Change(x**power, u ** (1 / power), direction)

    if infinite(low) and infinite(high):
        yield Cut(ZERO)
    elif infinite(low):
        yield Change(high - x, high - u, -1)
    elif infinite(high):
        if low != ZERO:
            yield Change(x - low, u + low, 1)
    elif (low, high) != (ZERO, ONE):
        yield Change((x - low) / (high - low), low + (high - low) * u, 1)
    elif any(head_of(base) == "log" for base in nested):
        yield Change(1 - x, 1 - u, -1)


def _exponents(base: Expr, exprs: list[Expr]) -> list[Expr]:
    """The powers to which a base is raised inside the expressions."""
    found = []
    for node in (node for expr in exprs for node in walk(expr)):
        match node:
            case App("**", (inner, exponent)) if inner == base:
                found += [exponent] * (not exponent.names & base.names)
            case _:
                found += [ONE for child in node.children if child == base]
    return list(dict.fromkeys(found))


def _needs_own_variable(powers: Powers) -> bool:
    """Whether a fractional power of a sum stands beside something more than powers of x."""
    roots = [base for base, power in powers if head_of(base) == "+" and whole(power) is None]
    return len(roots) == 1 and len(powers) > 1 and all(isinstance(p, Num) for _, p in powers)


def _power(powers: Powers, nested: list[Expr], algebra: Algebra) -> Expr | None:
    """The p for which `u = x**p` may simplify the term."""
    x = algebra.variable
    inner = _exponents(x, [base for base, _ in powers if base not in (x, app("log", x))])
    if len(inner) == 1 and inner != [ONE]:
        return inner[0]
    outer = [dict(powers).get(x, ONE)] if inner else []
    roots = [p.value.denominator for p in inner + outer if isinstance(p, Num)]
    return algebra.case.tidy(1 / lift(max(roots))) if max(roots, default=1) > 1 else None
