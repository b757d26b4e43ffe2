"""The rules of differentiation, on trees."""

from derive.language.expression import (
    ONE,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    fresh,
    substitute,
    target_name,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import definition_of, derivative_of
from derive.prover.tidy import minus, over, plus, power, times


def differentiate(expr: Expr, target: Expr) -> Expr:
    """The derivative by a variable or an entry, wherever `expr` is smooth.

    `Piecewise` goes branch by branch, and `Product` needs factors that are not zero. What no rule
    covers (an integral, an array) is left as `diff`.
    """
    name = target_name(target)
    known: dict[Expr, Expr] = {}

    def slope(node: Expr) -> Expr:
        if name not in node.names:
            return ZERO
        if node not in known:
            known[node] = rule(node) or app("diff", node, target, 1)
        return known[node]

    def rule(node: Expr) -> Expr | None:
        match node:
            case Var():
                return ONE if node == target else None
            case App("index", (Var(), *indices)) if len(node.args) == len(target.children):
                pairs = zip(indices, target.children[1:], strict=True)
                deltas = (app("KroneckerDelta", a, b) for a, b in pairs if a != b)
                return times(*deltas) if node.args[0] == Var(name) else None
            case App("+", terms):
                return plus(*map(slope, terms))
            case App("neg", (inner,)):
                return minus(slope(inner))
            case App("*", parts):
                return plus(
                    *(
                        times(*parts[:k], slope(part), *parts[k + 1 :])
                        for k, part in enumerate(parts)
                    )
                )
            case App("/", (top, bottom)):
                shrinking = over(times(top, slope(bottom)), bottom**2)
                return plus(over(slope(top), bottom), minus(shrinking))
            case App("**", (base, exponent)):
                growth = ONE if base == App("euler") else app("log", base)
                by_base = times(exponent, power(base, exponent - 1), slope(base))
                return plus(by_base, times(node, growth, slope(exponent)))
            case App("Piecewise", args):
                return with_children(node, (a if k % 2 else slope(a) for k, a in enumerate(args)))
            case App("Sum" | "Product", (_, _, low, high)) if name not in (low + high).names:
                return of_sum(node) if "oo" not in (low + high).heads else None
            case App("diff" | "Subs") if (taken := _taken(node)) is not None:
                return slope(taken)
            case Call(function, (argument,), primes):
                return times(Call(function, (argument,), primes + 1), slope(argument))
            case App(head, (*first, last)) if head in FUNCTIONS:
                if (outer := derivative_of(node)) and not any(name in a.names for a in first):
                    return times(outer, slope(last))
                return (definition := definition_of(node)) and slope(definition)
        return None

    def of_sum(node: App) -> Expr:
        body, variable, low, high = node.args
        if variable.names & target.names:
            renamed = fresh(target_name(variable), body.names | target.names)
            body, variable = substitute(body, {target_name(variable): renamed}), renamed
        if node.head == "Sum":
            return app("Sum", slope(body), variable, low, high)
        return times(node, app("Sum", over(slope(body), body), variable, low, high))

    return slope(expr)


def _taken(node: App) -> Expr | None:
    """An inner `diff` or `Subs`, carried out."""
    match node:
        case App("diff", (body, target, Num(order))):
            for _ in range(int(order)):
                body = differentiate(body, target)
        case App("Subs", (body, Var(name), value)):
            if isinstance(body, App) and body.head in {"diff", "Subs"}:
                body = _taken(body) or body
            body = substitute(body, {name: value})
    return None if body.heads & {"diff", "Subs"} else body
