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

_BY_LETTERS = {"=", "+", "neg", "@", "T", "outer", "eye", "inv", "det", "trace", "norm", "Z", "pi"}


def shows(relation: App, scope: Scope) -> bool:
    """Whether a relation holds throughout a scope in which it is defined."""
    scope = _without_derivatives(scope)
    if not _is_smooth(relation, scope):
        return False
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
    """Whether a goal or its conditions hold more than the letters have seen. Entries are slow."""
    shapes = scope.domain.shapes

    def is_entrywise(node: Expr) -> bool:
        arrays = [child for child in node.children if scope.has_shape(child)]
        match node:
            case Var(name):  # a matrix of a given size obeys more laws
                return any(not size.names and size != ONE for size in shapes.get(name, ()))
            case App(head) if head in _BY_LETTERS:
                return False
            case App("*"):
                return len(arrays) > 1
            case App("/", (_, bottom)):
                return bottom in arrays
            case App(head) if head not in {*RELATIONS, "in"} and not is_elementwise(node):
                return True
        return bool(arrays)

    conditions = (c for c in scope.domain.constraints if c.names & shapes.keys())
    return any(is_entrywise(node) for part in (goal, *conditions) for node in walk(part))


def _without_derivatives(scope: Scope) -> Scope:
    """The scope with the derivatives in its conditions carried out."""
    domain = scope.domain
    held = [condition for condition in domain.conditions if condition.heads & DERIVATIVES]
    if not held:
        return scope
    known = (*domain.conditions, *(need for c in held for need in necessities(c, domain)))
    rest = scope.within(Domain().also(*(c for c in known if not c.heads & DERIVATIVES)))
    return rest.assuming(*(_differentiated(c, rest) if _is_smooth(c, rest) else c for c in held))


def _is_smooth(relation: Expr, scope: Scope) -> bool:
    needs = smoothness(relation, scope.domain.shapes, assumed_to_exist=True)
    return needs is not None and all(map(scope.shows, needs))


def _differentiated(relation: Expr, scope: Scope) -> Expr:
    """A smooth relation with its derivatives carried out, if the result is shown to be defined."""
    domain = scope.domain
    if relation.heads & DERIVATIVES:
        with suppress(Unsupported):
            result = Calculus(dict(domain.shapes)).carry_out(relation)
            known = requirements(relation, domain)
            if all(need in known or scope.shows(need) for need in requirements(result, domain)):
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
