"""Rules for sums, integrals, expectations and derivatives."""

from dataclasses import replace

from derive.derivation.rules.algebra import cancelled
from derive.derivation.rules.moves import Rule, on_part, throughout
from derive.derivation.rules.terms import Term, settle, summands, tidy, total
from derive.derivation.setting import Setting
from derive.language.definitions import expand
from derive.language.expression import (
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Expr,
    Num,
    Var,
    app,
    substitute,
    target_name,
)


def split_sum() -> Rule:
    """Split a sum, an integral or an expectation term by term, and take out constant factors."""

    def change(expr: Expr, setting: Setting) -> Expr:
        return throughout(lambda node: _split(node, setting), expr)

    return on_part("split_sum()", "linearity", change)


def _split(expr: Expr, setting: Setting) -> Expr | None:
    if not (isinstance(expr, App) and expr.head in {"Sum", "Integral", "E"}):
        return None
    body, *limits = expr.args

    def varies(factor: Expr) -> bool:
        meaning = setting.unfolded(factor)
        if limits:
            return bool(meaning.names & limits[0].names)
        return _is_random(meaning, setting.domain.random)

    def of_term(term: Term) -> Expr:
        inside = Term(
            top=tuple(filter(varies, term.top)), bottom=tuple(filter(varies, term.bottom))
        )
        fixed = (tuple(f for f in side if not varies(f)) for side in (term.top, term.bottom))
        outside = Term(term.scale, *fixed)
        if inside != Term():
            return settle(outside.expr * app(expr.head, inside.expr, *limits))
        return (Term.of(_measure(expr)) * outside).expr

    return total(of_term(Term.of(term)) for term in summands(body))


def _is_random(expr: Expr, random: frozenset[str]) -> bool:
    if isinstance(expr, App) and expr.head in MOMENTS:
        return False
    if not expr.children:
        return bool(expr.names & random)
    return any(_is_random(child, random) for child in expr.children)


def _measure(operation: App) -> Expr:
    """What the operation gives for the constant 1."""
    match operation:
        case App("Sum", (_, _, low, high)):
            return high if low == ONE else tidy(high - low + 1)
        case App("Integral", (_, _, low, high)):
            return tidy(high - low)
    return ONE


def differentiate() -> Rule:
    """Work out each derivative, gradient and Hessian, by the sum, product and chain rules."""

    def change(expr: Expr, setting: Setting) -> Expr:
        return throughout(lambda node: _derivative(node, setting), expr)

    return on_part("differentiate()", "differentiate", change)


def _derivative(expr: Expr, setting: Setting) -> Expr | None:
    shapes = setting.domain.shapes
    if isinstance(expr, App) and expr.head in DERIVATIVES:
        by = target_name(expr.args[1])
        expr = expand(expr, [known for known in setting.definitions if known.name != by])
    match expr:
        case App(head) as node if head in DERIVATIVES and node.names & shapes.keys():
            from derive.prover.arrays.calculus import derivative

            return derivative(node, shapes)
        case App("diff", (body, target, Num(order))):
            for _ in range(int(order)):
                body = slope(body, target)
            return body
        case App("Subs", (body, Var(name), value)) if not body.heads & DERIVATIVES:
            return tidy(substitute(body, {name: value}))
    return None


def slope(expr: Expr, target: Expr) -> Expr:
    from derive.prover import derivatives

    return throughout(_as_written_by_hand, tidy(derivatives.differentiate(expr, target)))


def _as_written_by_hand(expr: Expr) -> Expr | None:
    """One fraction for each product, with its plain variables in front."""
    if not (isinstance(expr, App) and expr.head in {"*", "/"}):
        return cancelled(expr)
    term = Term.of(expr).reduced()
    return replace(term, top=tuple(sorted(term.top, key=lambda f: not isinstance(f, Var)))).expr
