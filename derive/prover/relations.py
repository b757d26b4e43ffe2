"""How a relation is shown: prepared, split into cases, and settled in each."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from derive.language.expression import MOMENTS, RELATIONS, App, Expr, Var, joined, negation, walk
from derive.language.functions import ARRAY_FUNCTIONS
from derive.language.meaning import constant
from derive.prover.algebra import identities
from derive.prover.algebra.field import NIL, Field, Formula, Junction, Split, Test, opposite
from derive.prover.algebra.lemmas import lemmas
from derive.prover.algebra.ratios import Stuck
from derive.prover.algebra.reading import formula
from derive.prover.algebra.signs import plainly
from derive.prover.algebra.solver import Model, satisfy
from derive.prover.definedness import is_analytic
from derive.prover.scope import MAX_TACTICS, Scope
from derive.prover.smoothness import without_derivatives

MAX_SUSPECTS = 12

_ARRAY_HEADS = ARRAY_FUNCTIONS | {"@", "T", "grad", "hessian"}


def _method(module: str) -> Callable[[App, Scope], bool]:
    """Each method is the `shows` of a module, which loads when a claim first needs it."""
    return import_module(f"derive.prover.{module}").shows


def is_plain(condition: Expr, scope: Scope) -> bool:
    """Whether the signs alone show a condition, with no search."""
    if condition in scope.domain.conditions:
        return True
    if condition.heads & {"forall", "diff", "Integral", "Limit"} or mentions_arrays(
        condition, scope
    ):
        return False
    with suppress(Stuck):
        return scope.compute(lambda field: plainly(field, formula(field, condition))) is True
    return False


def mentions_arrays(expr: Expr, scope: Scope) -> bool:
    """Anything but single entries."""
    match expr:
        case App("index", (Var(), *indices)) if not scope.has_shape(expr):
            return any(mentions_arrays(index, scope) for index in indices)
        case Var(name):
            return name in scope.domain.shapes
        case App(head) if head in _ARRAY_HEADS:
            return True
    possible = expr.heads & _ARRAY_HEADS or not expr.names.isdisjoint(scope.domain.shapes)
    return bool(possible) and any(mentions_arrays(child, scope) for child in expr.children)


def shows_relation(relation: App, scope: Scope) -> bool:
    if relation.heads & {"argmin", "argmax"}:
        return _method("extrema")(relation, scope)
    if is_plain(relation, scope):
        return True
    scope = scope.where_defined(relation)
    if mentions_arrays(relation, scope) or relation.names & scope.domain.shapes.keys():
        return _method("arrays")(relation, scope)
    if relation.heads & MOMENTS:
        return _method("moments")(relation, scope)
    return shows_condition(relation, scope)


def closed_form(expr: Expr, scope: Scope) -> tuple[Expr, tuple[Expr, ...]]:
    """Integrals, limits and series in closed form, and the conditions under which they exist."""
    if not expr.heads & {"Integral", "Limit", "oo"} or not any(map(is_analytic, walk(expr))):
        return expr, ()
    from derive.prover import analysis

    return analysis.close(expr, scope)


def shows_condition(condition: Expr, scope: Scope) -> bool:
    scope = scope.where_defined(condition)
    closed, convergence = closed_form(condition, scope)
    if closed != condition:
        return scope.assuming(*convergence).shows(closed)
    taken = without_derivatives(condition, scope)
    if taken.value != condition:
        scope.note("differentiation")
        return scope.assuming(*taken.conditions).shows(taken.value)
    has_closed_sums = condition.heads & {"Sum", "Product"} and "index" not in condition.heads
    if has_closed_sums and not scope.search.tactics and _by_tactics(condition, scope, "analysis"):
        return True
    return _by_cases(condition, scope)


def _by_cases(condition: Expr, scope: Scope) -> bool:
    try:
        if scope.compute(partial(_settles, condition, scope), may_split=True):
            return True
    except Split as split:
        scope.note("cases")
        return _in_each(split, condition, scope)
    except Stuck:
        return is_empty(scope) or _by_members(condition, scope)
    if is_plain(negation(condition), scope):
        return False
    undecided = _open_question(condition, scope)
    if undecided and _in_each(undecided, condition, scope):
        scope.note("cases")
        return True
    return _by_members(condition, scope) or _by_tactics(
        condition, scope, *_tactics_for(condition, scope)
    )


def _in_each(split: Split, condition: Expr, scope: Scope) -> bool:
    cases = [scope.in_case(case, condition) for case in split.cases]
    return scope not in cases and all(case.shows(condition) for case in cases)


def _open_question(condition: Expr, scope: Scope) -> Split | None:
    """A case distinction inside a condition of the domain that bears on this one."""
    for split in scope.compute(lambda field: list(dict.fromkeys(field.undecided))):
        question = split.cases[0]
        is_new = not any(case in scope.domain.conditions for case in split.cases)
        # The cases cover only the points at which the question is defined.
        if is_new and question.names & condition.names and scope.where_defined(question) is scope:
            return split
    return None


def _by_members(condition: Expr, scope: Scope) -> bool:
    match condition:
        case App("or", members):
            return any(
                scope.in_case(negation(joined("or", members[:k])), member).shows(member)
                for k, member in enumerate(members)
            )
    return False


def _settles(condition: Expr, scope: Scope, field: Field) -> bool:
    """The decision procedures, cheapest first."""
    return _is_implied(field, formula(field, condition), scope, transfers=True)


def _is_implied(field: Field, question: Formula, scope: Scope, *, transfers: bool) -> bool:
    rest = plainly(field, question)
    if rest is True:
        return True
    if isinstance(rest, Junction) and rest.connective == "and":
        return all(_is_implied(field, part, scope, transfers=transfers) for part in rest.parts)
    if isinstance(rest, Test) and transfers:
        if rest.signs >= NIL and identities.cancels_by_exponents(field, rest.value):
            return True
        if rest.signs == NIL and _is_transferred(field, rest, scope):
            return True
    if _is_impossible(field, Junction("and", ()) if rest is False else opposite(rest), scope):
        return True
    if isinstance(rest, Test) and rest.signs != NIL and transfers:
        return _is_transferred(field, rest, scope)
    return False


def _is_transferred(field: Field, test: Test, scope: Scope) -> bool:
    with field.splitting(False):
        for transfer in (identities.without_logarithms, identities.without_angles):
            with suppress(Stuck):
                other = transfer(field, test)
                if other and _is_implied(field, other, scope, transfers=False):
                    return True
    return False


def _is_impossible(field: Field, failure: Formula, scope: Scope) -> bool:
    # All the facts, since a case may be empty for a reason that the question does not mention.
    outcome = satisfy(field, failure, all_facts=True)
    if outcome is True:
        outcome = satisfy(field, failure)
    if outcome is False:
        scope.note("z3")
        return True
    everything = Junction("and", (failure, *field.facts))
    if known := lemmas(field, everything):
        refined = satisfy(field, failure, known, all_facts=True)
        if refined is False:
            scope.note("z3 with the textbook bounds and monotonicity of each function")
            return True
        outcome = outcome if refined is True else refined
    if not isinstance(outcome, bool):
        field.memory["model"] = outcome
        if not scope.search.tactics and len(scope.search.suspects) < MAX_SUSPECTS:
            scope.search.suspects.append(point_of(field, outcome))
    return False


def point_of(field: Field, model: Model) -> dict:
    """The values that a model gives to plain variables."""
    values = {field.atoms[number].tree: value for number, value in model.items()}
    for variable, written in field.hints.values.items():
        if (value := constant(written)) is not None:
            values[variable] = value
    named = ((tree.name, value) for tree, value in values.items() if isinstance(tree, Var))
    return {name: value for name, value in named if name[0] != "#"}


def is_empty(scope: Scope) -> bool:
    with suppress(Stuck):
        return scope.compute(lambda field: _is_impossible(field, Junction("and", ()), scope))
    return False


def _tactics_for(condition: Expr, scope: Scope) -> list[str]:
    if condition.heads & {"Sum", "Product"}:
        return ["summation", "analysis", "calculus"]
    is_for_analysis = "Integral" in condition.heads or condition.names & scope.domain.integers
    return ["calculus", "analysis"] if is_for_analysis else ["calculus"]


def _by_tactics(condition: Expr, scope: Scope, *tactics: str) -> bool:
    search = scope.search
    if not isinstance(condition, App) or condition.head not in RELATIONS:
        return False
    if search.tactics >= MAX_TACTICS:
        return False
    search.tactics += 1
    try:
        return any(_method(tactic)(condition, scope) for tactic in tactics)
    except (Stuck, Split):
        return False
    finally:
        search.tactics -= 1
