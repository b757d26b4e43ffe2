"""The laws of logarithms and exponentials."""

from dataclasses import replace

from derive.derivation.rules.moves import Rule, everywhere, on_part, on_sides
from derive.derivation.rules.terms import (
    Term,
    gathered,
    negated,
    settle,
    split_sign,
    summands,
    total,
)
from derive.language.expression import EULER, ONE, App, Expr, app, head_of, joined


def expand_log() -> Rule:
    """Open the logarithm of a product, a quotient, a power or an exponential."""
    return everywhere(
        "expand_log()",
        "laws of logarithms",
        lambda e: _log(*e.children) if head_of(e) == "log" else None,
    )


def _log(argument: Expr) -> Expr:
    match argument:
        case App("*", factors) if not split_sign(argument)[0]:
            return total(map(_log, factors))
        case App("/", (top, bottom)) if not split_sign(argument)[0]:
            return total([_log(top), *map(negated, summands(_log(bottom)))])
        case App("**", (base, exponent)):
            return settle(exponent * _log(base))
        case App("sqrt", (inner,)):
            return _log(inner) / 2
        case App("exp", (exponent,)):
            return exponent
        case App("Product", (body, *limits)):
            return app("Sum", _log(body), *limits)
    return ONE if argument == EULER else settle(app("log", argument))


def combine_logs() -> Rule:
    """Write a sum of logarithms as one logarithm."""
    return everywhere("combine_logs()", "laws of logarithms", _combined_logs)


def _combined_logs(expr: Expr) -> Expr | None:
    match expr:
        case App("Sum", (body, *limits)) if inner := _antilog(body):
            return app("log", app("Product", inner.expr, *limits))
        case App("+", terms):
            logs = {k: inner for k, term in enumerate(terms) if (inner := _antilog(term))}
            if len(logs) > 1:
                product = Term()
                for inner in logs.values():
                    product *= inner
                first, *rest = logs
                one = app("log", product.expr)
                return total(one if k == first else t for k, t in enumerate(terms) if k not in rest)
    return None


def _antilog(expr: Expr) -> Term | None:
    """The `u` for which a term is `log(u)`, if it is a multiple of one logarithm."""
    term = Term.of(expr)
    logs = [factor for factor in term.top if head_of(factor) == "log"]
    if len(logs) != 1:
        return None
    multiple = replace(term, scale=abs(term.scale), top=tuple(f for f in term.top if f not in logs))
    power = Term.of(settle(logs[0].children[0] ** multiple.expr))
    return Term() / power if term.scale < 0 and power.scale else power


def expand_exp() -> Rule:
    """Open the exponential of a sum or of a logarithm."""
    return everywhere(
        "expand_exp()",
        "laws of exponents",
        lambda e: _exp(*e.children) if head_of(e) == "exp" else None,
    )


def _exp(exponent: Expr) -> Expr:
    match exponent:
        case App("+", terms):
            return settle(joined("*", map(_exp, terms)))
        case App("Sum", (body, *limits)):
            return app("Product", _exp(body), *limits)
    inner = _antilog(exponent)
    return inner.expr if inner else app("exp", exponent)


def combine_exps() -> Rule:
    """Write a product, a quotient or a power of exponentials as one exponential."""
    return everywhere("combine_exps()", "laws of exponents", _combined_exps)


def _combined_exps(expr: Expr) -> Expr | None:
    match expr:
        case App("**", (App("exp", (exponent,)), power)):
            return app("exp", settle(power * exponent))
        case App("/", (top, App("exp", (exponent,)))) if top == ONE:
            return app("exp", negated(exponent))
        case App("Product", (App("exp", (exponent,)), *limits)):
            return app("exp", app("Sum", exponent, *limits))
        case App("*" | "/") if (merged := merged_exponentials(Term.of(expr))) != Term.of(expr):
            return merged.expr
    return None


def merged_exponentials(term: Term) -> Term:
    above = [factor.children[0] for factor in term.top if head_of(factor) == "exp"]
    below = [negated(factor.children[0]) for factor in term.bottom if head_of(factor) == "exp"]
    if len(above + below) < 2:
        return term
    one = settle(app("exp", gathered(t for exponent in above + below for t in summands(exponent))))
    top, bottom = (
        tuple(f for f in side if head_of(f) != "exp") for side in (term.top, term.bottom)
    )
    return Term(term.scale, top, bottom) * Term.of(one)


def as_exponential() -> Rule:
    """Write a positive `u` as `exp(log(u))`."""
    return on_part(
        "as_exponential()",
        "the exponential undoes the logarithm",
        lambda expr, _: on_sides(lambda side: app("exp", app("log", side)), expr),
    )
