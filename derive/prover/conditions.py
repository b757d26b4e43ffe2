"""Name what is missing for an expression to be defined, in words that `where` accepts."""

from collections.abc import Iterator
from contextlib import suppress

from derive.language.domain import Domain
from derive.language.expression import (
    DERIVATIVES,
    FALSE,
    MOMENTS,
    ONE,
    ZERO,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    negation,
    occurrences,
    operands,
    substitute,
)
from derive.prover.algebra.field import Field
from derive.prover.algebra.ratios import Stuck
from derive.prover.algebra.reading import read
from derive.prover.algebra.signs import plain_signs
from derive.prover.algebra.trees import tree
from derive.prover.definedness import Part, is_analytic, parts, requirements
from derive.prover.relations import closed_form, mentions_arrays
from derive.prover.scope import Scope
from derive.prover.smoothness import derivative, switches

MAX_COMPARED = 6


def is_sayable(condition: Expr) -> bool:
    return not condition.heads & {"exists", "forall", "given"}


def fewest(conditions: tuple[Expr, ...], scope: Scope) -> tuple[Expr, ...]:
    """Leave out each condition that the others plainly imply."""
    for condition in conditions if len(conditions) <= MAX_COMPARED else ():
        others = tuple(other for other in conditions if other != condition)
        if others and scope.assuming(*others).shows_directly(condition):
            conditions = others
    return conditions


def missing(expr: Expr, scope: Scope) -> tuple[Expr, ...]:
    """Conditions that suffice for `expr` to be defined. Not all are sure to be `is_sayable`."""
    return _unmet(requirements(expr, scope.domain), scope)


def _unmet(needs: tuple[Expr, ...], scope: Scope) -> tuple[Expr, ...]:
    found: list[Expr] = []
    for need in needs:
        if named := list(_named(need, scope)):
            found += named
            scope = scope.assuming(
                *([] if "exists" in need.heads else [need]), *filter(is_sayable, named)
            )
    return tuple(dict.fromkeys(found))


def _named(need: Expr, scope: Scope) -> Iterator[Expr]:
    match need:
        case App("exists", (node,)):
            unmet = existence(node, scope)
            yield from (need,) if unmet is None else unmet
        case App("forall", (App("given", (guard, inner)), Var(name))):
            index = fresh(name, scope.names | need.names)
            guard, inner = (substitute(part, {name: index}) for part in (guard, inner))
            for condition in _named(inner, scope.inside(Part(inner, guard, index))):
                general = _for_every(condition, index)
                as_written = {} if name in condition.names else {index.name: Var(name)}
                yield substitute(general, as_written) if general else need
        case App("given", (guard, inner)):
            for condition in _named(inner, scope.inside(parts(need)[1])):
                is_always = scope.has_shape(guard) or scope.shows_directly(guard)
                yield condition if is_always else app("or", negation(guard), condition)
        case _ if not scope.shows(need):
            yield from _tidied(need, scope)


def _for_every(condition: Expr, index: Var) -> Expr | None:
    """A condition is read as "for every index" only if the index stands alone in an entry."""
    entries = occurrences(condition, "index")
    if index.name not in condition.names or any(index in entry.args[1:] for entry in entries):
        return condition
    return next((part for part in operands("or", condition) if index.name not in part.names), None)


def _tidied(need: Expr, scope: Scope) -> Iterator[Expr]:
    """Leave out what the domain settles already."""
    match need:
        case App("or", members) if not scope.has_shape(need):
            possible = [member for member in members if not scope.shows(negation(member))]
            trimmed = (
                joined("and", (part for part in operands("and", member) if not scope.shows(part)))
                for member in possible
            )
            yield joined("or", trimmed) if possible else need
        case App("!=", (value, zero)) if zero == ZERO and not mentions_arrays(value, scope):
            factors = [value]
            with suppress(Stuck):
                factors = scope.compute(lambda field: _open_factors(field, value))
            is_simpler = 0 < sum(factor.size for factor in factors) <= value.size
            is_simpler &= not value.heads & {"Sum", "Product"}
            yield from (app("!=", factor, 0) for factor in (factors if is_simpler else [value]))
        case _:
            yield need


def _open_factors(field: Field, value: Expr) -> list[Expr]:
    factors = read(field, value).factors[1]
    return [
        tree(field, poly) for poly, power in factors if power > 0 and 0 in plain_signs(field, poly)
    ]


def existence(node: Expr, scope: Scope) -> tuple[Expr, ...] | None:
    """What is missing for a derivative, an integral, a limit or a series to exist, if known."""
    match node:
        case App(head, (body, Var(name), *_)) if head in DERIVATIVES:
            if name in _counting_names(body, scope.domain):
                return None
    closed, convergence = closed_form(node, scope)
    if closed != node:
        rest = missing(closed, scope.assuming(*convergence)) if not is_analytic(node) else ()
        return (*convergence, *rest)
    match node:
        case App("Subs", (body, Var(name), value)):
            stand_in = fresh(name, scope.names | node.names)
            inner = substitute(body, {name: stand_in})
            unmet = missing(inner, scope.assuming(app("=", stand_in, value)))
            return tuple(substitute(condition, {stand_in.name: value}) for condition in unmet)
        case App("diff" | "grad" | "hessian") if (
            mentions_arrays(node, scope) or node.head != "diff"
        ):
            from derive.prover.arrays.kinks import smoothness

            needs = smoothness(node, scope.domain.shapes)
            return None if needs is None else _unmet(tuple(needs), scope)
        case App("diff") if node.heads & MOMENTS:
            from derive.prover.moments import without_moments

            lowered = without_moments(node, scope)
            return () if lowered and not missing(lowered, scope) else None
        case App("diff"):
            return _for_derivative(node, scope)
        case App("Integral"):
            from derive.prover import analysis

            return analysis.exists(node, scope)
    return None


def _counting_names(expr: Expr, domain: Domain) -> Iterator[str]:
    """The names in an index, a size or an order: a whole number has no neighbourhood."""
    match expr:
        case Var(name):
            yield from (n for size in domain.shapes.get(name, ()) for n in size.names)
        case App("index", (_, *counts)) | App("eye", counts):
            yield from (name for count in counts for name in count.names)
        case App("polygamma", (order, _)):
            yield from order.names
    for part in parts(expr):
        inner = _counting_names(part.expr, domain)
        yield from (name for name in inner if Var(name) != part.index)


def _for_derivative(node: App, scope: Scope) -> tuple[Expr, ...] | None:
    """Keep off every kink and edge, except those that turn out to be harmless."""

    def exists_given(*conditions: Expr) -> bool:
        narrower = scope.assuming(*conditions)
        taken = derivative(node, narrower.where_defined(node))
        return taken is not None and all(map(narrower.shows, taken.conditions))

    needed = _unmet(tuple(switches(node)), scope)
    if FALSE in needed:
        return None
    if not needed or exists_given():
        return ()
    is_quick = len(needed) <= 3 and node.args[2] == ONE and not node.heads & {"Sum", "Product"}
    for candidate in needed if is_quick else ():
        others = tuple(condition for condition in needed if condition != candidate)
        needed = others if others and exists_given(*others) else needed
    return needed
