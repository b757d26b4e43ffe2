"""Rules of school algebra."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import lcm

from derive.derivation.rules.logarithms import merged_exponentials
from derive.derivation.rules.moves import Rule, everywhere, on_part, on_sides, outermost, rule
from derive.derivation.rules.terms import (
    Term,
    gathered,
    quotient,
    settle,
    summands,
    total,
)
from derive.derivation.setting import Line, Setting, text_of
from derive.errors import InputError
from derive.language.expression import ONE, App, Expr, Num, app

MAX_TERMS = 1000


def expand() -> Rule:
    """Multiply out brackets, matrix products included, and add up like terms."""
    return everywhere("expand()", "multiply out", _expanded)


def _expanded(expr: Expr) -> Expr | None:
    match expr:
        case App("**", (base, Num(n))) if n.denominator == 1 and 1 < n < MAX_TERMS:
            return _multiplied_out([base] * int(n)) if len(summands(base)) > 1 else None
        case App("*", factors) if any(len(summands(factor)) > 1 for factor in factors):
            return _multiplied_out(list(factors))
        case App("@" | "T" as head, parts) if any(len(summands(part)) > 1 for part in parts):
            choices = product(*map(summands, parts))
            return gathered(settle(App(head, choice)) for choice in choices)
        case App("+" | "neg"):
            terms = summands(expr)
            added = gathered(terms)
            return added if len(summands(added)) < len(terms) else total(terms)
    return None


def _multiplied_out(factors: list[Expr]) -> Expr:
    result: Expr = ONE
    for factor in factors:
        pairs = list(product(summands(result), summands(factor)))
        if len(pairs) > MAX_TERMS:
            raise InputError(f"multiplying out passes the limit of {MAX_TERMS:,} terms")
        result = gathered((Term.of(a) * Term.of(b)).reduced().expr for a, b in pairs)
    return result


def collect(factor: Line) -> Rule:
    """Gather the terms that have a factor, and take it out of them."""

    def change(expr: Expr, setting: Setting) -> Expr:
        common = setting.read(factor)
        return outermost(lambda node: _collected(node, common), expr)

    return on_part(
        f"collect({text_of(factor)!r})", f"collect the terms in `{text_of(factor)}`", change
    )


def _collected(expr: Expr, common: Expr) -> Expr | None:
    terms = summands(expr) if isinstance(expr, App) and expr.head == "+" else []
    having = [k for k, term in enumerate(terms) if _divides(common, term)]
    if len(having) < 2:
        return None
    group = settle(common * total(quotient(terms[k], common) for k in having))
    return total(group if k == having[0] else t for k, t in enumerate(terms) if k not in having[1:])


def _divides(factor: Expr, term: Expr) -> bool:
    before, after = Term.of(term).reduced(), Term.of(quotient(term, factor))
    divisor = Term.of(factor)
    if not (divisor.top or divisor.bottom):
        return after.scale.denominator == 1
    no_new_bottom = not divisor.top or len(after.bottom) <= len(before.bottom)
    return no_new_bottom and (not divisor.bottom or len(after.top) <= len(before.top))


def cancel() -> Rule:
    """Cancel like factors above and below a line, and add up like terms."""
    return everywhere("cancel()", "cancel", cancelled)


def cancelled(expr: Expr) -> Expr | None:
    match expr:
        case App("+") if len(summands(added := gathered(summands(expr)))) < len(summands(expr)):
            return added
        case App("*" | "/") if (term := Term.of(expr)) != term.reduced() or _has_numbers(expr):
            return term.reduced().expr
    return None


def _has_numbers(expr: Expr) -> bool:
    """Whether two or more of its factors, above or below the line, are plain numbers."""
    return sum(Term.of(part).scale not in {1, -1} for part in expr.children) > 1


def common_denominator() -> Rule:
    """Add fractions."""
    reason = "use a common denominator"
    return on_part(
        "common_denominator()", reason, lambda expr, _: outermost(_as_one_fraction, expr)
    )


def _as_one_fraction(expr: Expr) -> Expr | None:
    if not (isinstance(expr, App) and expr.head == "+"):
        return None
    terms = [Term.of(term) for term in summands(expr)]
    common = Term()
    for term in terms:
        common *= Term(top=(Term(top=term.bottom) / common).reduced().top)
    common = replace(common.reduced(), scale=Fraction(lcm(*(t.scale.denominator for t in terms))))
    if common == Term():
        return None
    return settle(total((term * common).reduced().expr for term in terms) / common.expr)


def split_fraction() -> Rule:
    """Give each term of a numerator its own fraction."""

    def change(expr: Expr) -> Expr | None:
        match expr:
            case App("/", (top, bottom)) if len(terms := summands(top)) > 1:
                return total(quotient(term, bottom) for term in terms)
        return None

    return on_part(
        "split_fraction()", "split the fraction", lambda expr, _: outermost(change, expr)
    )


def multiply_top_and_bottom(factor: Line) -> Rule:
    """Multiply each term above and below the line of a fraction by the same factor."""

    def change(expr: Expr, setting: Setting) -> Expr:
        multiplier = Term.of(setting.read(factor))

        def times(side: Expr) -> Expr:
            terms = ((Term.of(term) * multiplier).reduced() for term in summands(side))
            return total(merged_exponentials(term).expr for term in terms)

        def widened(node: Expr) -> Expr | None:
            is_fraction = isinstance(node, App) and node.head == "/"
            return settle(app("/", *map(times, node.children))) if is_fraction else None

        return outermost(widened, expr)

    reason = f"multiply top and bottom by `{text_of(factor)}`"
    return on_part(f"multiply_top_and_bottom({text_of(factor)!r})", reason, change)


def factor() -> Rule:
    """Factorise, as SymPy does."""
    return replace(rule("factorise", lambda value: value.factor()), name="factor()")


def simplify() -> Rule:
    """Go to the prover's normal form, using the conditions."""

    def change(expr: Expr, setting: Setting) -> Expr:
        from derive.prover.scope import Scope

        return on_sides(Scope(setting.domain).simplify, setting.unfolded(expr))

    return on_part("simplify()", "simplify", change)
