"""Rules for sums, integrals, expectations and derivatives."""

from collections import Counter
from dataclasses import replace

from derive.derivation.rules.algebra import cancelled
from derive.derivation.rules.moves import Rule, on_part, throughout
from derive.derivation.rules.terms import Term, settle, summands, tidy, total
from derive.derivation.setting import Setting
from derive.language.definitions import expand
from derive.language.domain import Shape
from derive.language.expression import (
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Expr,
    Num,
    Var,
    app,
    lift,
    substitute,
    target_name,
    transform,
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
            return _of_arrays(node, shapes)
        case App("diff", (body, target, Num(order))):
            for _ in range(int(order)):
                body = slope(body, target)
            return body
        case App("Subs", (body, Var(name), value)) if not body.heads & DERIVATIVES:
            return tidy(substitute(body, {name: value}))
    return None


def _of_arrays(node: App, shapes: dict[str, Shape]) -> Expr | None:
    """With each vector as a column, so that the two halves of a quadratic form add up."""
    from derive.prover.arrays.building import Builder
    from derive.prover.arrays.calculus import derivative
    from derive.prover.tidy import plus, times

    build = Builder(shapes)

    def in_columns(part: Expr) -> Expr:
        match part:
            case App("T", (inner,)) if len(build.shape(inner)) == 1:
                return inner
            case App("@", (left, right)) if len(build.shape(left)) < len(build.shape(right)):
                return build.product(build.transpose(right), left)
            case App("@", (left, right)):
                return build.product(left, right)
            case App("+", terms) if len(set(terms)) < len(terms):
                return plus(*(times(lift(count), term) for term, count in Counter(terms).items()))
        return part

    result = derivative(node, shapes)
    return result and transform(result, in_columns)


def slope(expr: Expr, target: Expr) -> Expr:
    from derive.prover import derivatives

    return throughout(_as_written_by_hand, tidy(derivatives.differentiate(expr, target)))


def _as_written_by_hand(expr: Expr) -> Expr | None:
    """One fraction for each product, with its plain variables in front."""
    if not (isinstance(expr, App) and expr.head in {"*", "/"}):
        return cancelled(expr)
    term = Term.of(expr).reduced()
    return replace(term, top=tuple(sorted(term.top, key=lambda f: not isinstance(f, Var)))).expr
