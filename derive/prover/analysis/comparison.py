"""Relations between integrals that have no closed form: linearity and monotonicity."""

from derive.language.expression import ZERO, App, Expr, Var, app, occurrences, substitute
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.branches import open_range
from derive.prover.analysis.cases import new_variable
from derive.prover.analysis.limits import infinite
from derive.prover.relations import closed_form
from derive.prover.scope import Scope


def by_integrands(relation: App, scope: Scope) -> bool:
    """Write the gap as one integral and a rest; find the integral, or the integrand's sign."""
    gap = relation.args[0] - relation.args[1]
    x = new_variable(scope, relation)
    integrals = occurrences(gap, "Integral")
    low, high = integrals[0].children[2:]
    integrand, rest = _as_one_integral(gap, x, low, high)
    if "Integral" in rest.heads or relation.head == "!=":
        return False
    scope.note("linearity of the integral")
    if len(integrals) > 1:
        value, conditions = closed_form(app("Integral", integrand, x, low, high), scope)
        if "Integral" not in value.heads:
            return scope.assuming(*conditions).shows(app(relation.head, value + rest, 0))
    if infinite(low) or infinite(high):
        needs = [app(relation.head, rest, 0)] if infinite(low) < infinite(high) else None
    else:
        strict = relation.head in {"<", ">"}
        needs = [app("<" if strict else "<=", low, high)]
        needs.append(app("or", app("<", low, high), app(relation.head, rest, 0)))
        integrand += rest / (high - low)
    inside = scope.assuming(*open_range(x, low, high))
    pointwise = app(relation.head, integrand, 0)
    return bool(needs) and all(map(scope.shows, needs or ())) and inside.shows(pointwise)


def _as_one_integral(expr: Expr, x: Var, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    match expr:
        case App("Integral", (body, Var(name), *ends)) if set(ends) == {low, high}:
            body = substitute(body, {name: x})
            return body if ends[0] == low else -body, ZERO
        case App("+" | "neg" as head, members):
            integrands, rests = zip(
                *(_as_one_integral(m, x, low, high) for m in members), strict=True
            )
            return App(head, integrands), App(head, rests)
        case App("*" | "/" as head, members) if "Integral" in expr.heads:
            places = [k for k, member in enumerate(members) if "Integral" in member.heads]
            if len(places) > 1 or (head == "/" and places != [0]):
                raise Stuck
            (k,) = places
            pair = _as_one_integral(members[k], x, low, high)
            integrand, rest = (App(head, (*members[:k], part, *members[k + 1 :])) for part in pair)
            return integrand, rest
    return ZERO, expr
