"""Relations between vectors and matrices of symbolic size.

Derivatives are carried out first. Two methods then hand a relation between scalars to the core:
one treats matrices as letters that do not commute, and knows inverses, determinants and signs;
the other writes out entries as sums, and knows elementwise functions.
"""

from collections.abc import Iterator
from contextlib import suppress

from derive.language.domain import Domain
from derive.language.expression import DERIVATIVES, ONE, RELATIONS, App, Expr, Var, substitute, walk
from derive.language.shapes import shape_of
from derive.prover.arrays.building import Unsupported, is_elementwise
from derive.prover.arrays.calculus import Calculus
from derive.prover.arrays.entries import shows_by_entries
from derive.prover.arrays.kinks import smoothness
from derive.prover.arrays.letters import shows_by_letters
from derive.prover.definedness import necessities, requirements
from derive.prover.scope import Scope

_BY_LETTERS = {"=", "+", "neg", "@", "T", "eye", "inv", "det", "trace", "norm", "Z", "pi"}


def shows(relation: App, scope: Scope) -> bool:
    """Whether a relation holds throughout a scope in which it is defined."""
    scope = _without_derivatives(scope)
    for goal in _with_values(_differentiated(relation, scope), scope):
        assert isinstance(goal, App)
        narrower = scope.where_defined(goal)
        if shows_by_letters(goal, narrower):
            scope.note("matrix algebra")
            return True
        if _has_entries(goal, narrower) and shows_by_entries(goal, narrower):
            scope.note("entry by entry")
            return True
    return False


def _has_entries(goal: App, scope: Scope) -> bool:
    """Whether there is more to a goal than the letters have seen, in itself or its conditions."""

    def is_entrywise(node: Expr) -> bool:
        if isinstance(node, App) and node.head in _BY_LETTERS:
            return False
        arrays = [child for child in node.children if scope.has_shape(child)]
        match node:
            case App("*"):
                return len(arrays) > 1
            case App("/", (_, bottom)):
                return bottom in arrays
            case App(head) if head not in {*RELATIONS, "in"} and not is_elementwise(node):
                return True
        return bool(arrays)

    shapes = scope.domain.shapes
    if any(
        not size.names
        for name in goal.names & shapes.keys()
        for size in shapes[name]
        if size != ONE
    ):
        return True  # a matrix of a given size obeys more laws
    conditions = (c for c in scope.domain.constraints if c.names & shapes.keys())
    return any(is_entrywise(node) for part in (goal, *conditions) for node in walk(part))


def _without_derivatives(scope: Scope) -> Scope:
    """The scope with the derivatives in its conditions carried out."""
    held = [c for c in scope.domain.conditions if c.heads & DERIVATIVES]
    if not held:
        return scope
    rest = scope.within(Domain(tuple(c for c in scope.domain.conditions if c not in held)))
    for condition in held:
        rest = rest.assuming(
            *(n for n in necessities(condition, scope.domain) if not n.heads & DERIVATIVES)
        )
    return rest.assuming(*(_differentiated(condition, rest) for condition in held))


def _differentiated(relation: Expr, scope: Scope) -> Expr:
    """The relation with its derivatives carried out, if that is shown to be right everywhere."""
    domain = scope.domain
    if not relation.heads & DERIVATIVES:
        return relation
    with suppress(Unsupported):
        result = Calculus(dict(domain.shapes)).carry_out(relation)
        needs = smoothness(relation, domain.shapes, assumed_to_exist=True)
        known = requirements(relation, domain)
        new = (need for need in requirements(result, domain) if need not in known)
        if needs is not None and all(map(scope.shows, (*needs, *new))):
            scope.note("matrix calculus")
            return result
    return relation


def _with_values(goal: Expr, scope: Scope) -> Iterator[Expr]:
    """The goal, and then the goal with each array that a condition defines replaced."""
    yield goal
    replaced, shapes = goal, scope.domain.shapes
    for condition in reversed(scope.domain.constraints):
        match condition:
            case App("=", (Var(name), value)) if name not in value.names:
                if shapes.get(name) == shape_of(value, shapes):
                    replaced = substitute(replaced, {name: value})
    if replaced != goal and not replaced.heads & DERIVATIVES:
        yield replaced
