"""Prove a relation with matrices as letters: rewrite, learn more rules, and rewrite again."""

from contextlib import suppress

from derive.language.expression import RELATIONS, ZERO, App, Expr, Var, app, with_children
from derive.language.shapes import ShapeError
from derive.prover.arrays.algebra import Algebra
from derive.prover.arrays.positivity import Positivity
from derive.prover.arrays.scalars import Scalars
from derive.prover.arrays.translation import Translation
from derive.prover.arrays.words import TooLarge
from derive.prover.scope import Scope

MAX_ROUNDS = 6


def shows_by_letters(goal: App, scope: Scope) -> bool:
    algebra = Algebra(Scalars(scope, goal.names))
    translation = Translation(algebra, scope.domain)
    if translation.shape(goal) and goal.head != "=":
        return False
    positivity = Positivity(translation, scope)
    with suppress(TooLarge):
        _learn_matrices(translation, goal)
        tried = None
        for turn in range(MAX_ROUNDS):
            _learn_scalars(translation, goal)
            targets = _targets(goal, translation)
            if not targets or (
                goal.head != "=" and not turn and _follow(tried := targets, positivity)
            ):
                return True
            if turn == MAX_ROUNDS - 1 or not (algebra.complete() or turn == 0):
                break
            translation.forget()
        return targets != tried and _follow(targets, positivity)
    return False


def by_letters(expr: Expr, scope: Scope) -> Expr:
    """A scalar simplified, with new names for the products and traces that are left."""
    scalars = Scalars(scope, expr.names)
    translation = Translation(Algebra(scalars), scope.domain)
    with suppress(TooLarge):
        _learn_matrices(translation, expr)
        _learn_scalars(translation, expr)
        value = translation.scalar(expr)
        return scalars.informed().simplify(value)
    return expr


def _learn_matrices(translation: Translation, goal: Expr) -> None:
    """Equations between arrays, and which matrices are invertible."""
    algebra, domain = translation.algebra, translation.domain
    invertible: list[Expr] = [Var(name) for name in sorted(domain.positive_definite)]
    equations = []
    for condition in domain.constraints:
        match condition:
            case App("!=" | ">" | "<", (App("det", (matrix,)), zero)) if zero == ZERO:
                invertible.append(matrix)
            case App("=", (left, right)) if shape := translation.shape(condition):
                equations.append((left, right, shape))
                match left, right:
                    case App("@", (a, b)), App("eye") if translation.shape(a) == shape:
                        equations.append((b @ a, right, shape))  # a left inverse is a right one
    for matrix in invertible:
        algebra.inverse(translation.matrix(matrix))
    for left, right, shape in equations:
        if "det" in goal.heads and len(shape) == 2 and shape[0] == shape[1]:
            with suppress(ShapeError):
                algebra.scalars.assume(
                    _scalar(app("=", app("det", left), app("det", right)), translation)
                )
        algebra.equate(translation.broadcast(left, shape), translation.broadcast(right, shape))


def _learn_scalars(translation: Translation, goal: Expr) -> None:
    for name in sorted(translation.domain.positive_definite) if "det" in goal.heads else ():
        translation.algebra.scalars.assume(_scalar(app(">", app("det", Var(name)), 0), translation))
    for condition in translation.domain.constraints:
        is_relation = isinstance(condition, App) and condition.head in RELATIONS
        if not is_relation or not condition.names & translation.domain.shapes.keys():
            continue
        match condition:
            case App("=", (App("norm", (array,)), length)) if not translation.shape(length):
                squared = app("=", app("total", array**2), length**2)
                translation.algebra.scalars.assume(_scalar(squared, translation))
                translation.algebra.scalars.assume(_scalar(app(">=", length, 0), translation))
            case _ if not translation.shape(condition):
                translation.algebra.scalars.assume(_scalar(condition, translation))
            case App("!=", (left, right)):
                apart = app(">", app("total", (left - right) ** 2), 0)
                translation.algebra.scalars.assume(_scalar(apart, translation))


def _scalar(relation: Expr, translation: Translation) -> Expr:
    return with_children(relation, map(translation.scalar, relation.children))


def _targets(goal: App, translation: Translation) -> list[Expr]:
    """Relations between scalars that are left to prove."""
    algebra = translation.algebra
    if shape := translation.shape(goal):
        gap = algebra.subtract(*(translation.broadcast(side, shape) for side in goal.args))
        return [app("=", factor, 0) for _, factor in gap.terms]
    left, right = map(translation.scalar, goal.args)
    if goal.head in {"=", "<=", ">="} and algebra.scalars.simplify(left - right) == ZERO:
        return []
    return [app(goal.head, left, right)]


def _follow(targets: list[Expr], positivity: Positivity) -> bool:
    scalars = positivity.algebra.scalars
    if any(not target.names and not scalars.scope.shows(target) for target in targets):
        return False
    signs = list(positivity.facts())
    if all(map(scalars.informed(*signs).shows, targets)):
        return True
    if isinstance(targets[0], App) and targets[0].head == "=":
        return False
    bounds = list(positivity.bounds(roots="sqrt" in targets[0].heads))
    if bounds and scalars.informed(*signs, *bounds).shows(targets[0]):
        scalars.scope.note("the Cauchy-Schwarz inequality")
        return True
    return False
