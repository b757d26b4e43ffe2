"""Prove a relation with matrices as letters: rewrite, learn more rules, and rewrite again."""

from contextlib import suppress

from derive.language.expression import RELATIONS, ZERO, App, Expr, Num, Var, app, with_children
from derive.prover.arrays.algebra import Algebra
from derive.prover.arrays.positivity import Positivity
from derive.prover.arrays.scalars import Scalars
from derive.prover.arrays.translation import Translation
from derive.prover.arrays.words import TooLarge
from derive.prover.scope import Scope

MAX_ROUNDS = 6


def shows_by_letters(goal: App, scope: Scope) -> bool:
    translation = Translation(Algebra(Scalars(scope, goal.names)), scope.domain)
    if translation.shape(goal) and goal.head != "=":
        return False
    positivity, tried = Positivity(translation, scope), None
    with suppress(TooLarge):
        _learn_matrices(translation, goal)
        for turn in range(MAX_ROUNDS):
            _learn_scalars(translation, goal)
            if not (targets := _targets(goal, translation)):
                return True
            # Most inequalities need no further rules.
            if turn == 0 and goal.head != "=" and _follow(tried := targets, positivity):
                return True
            if turn == MAX_ROUNDS - 1 or not (translation.algebra.complete() or turn == 0):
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
    """Which matrices are invertible, and the equations between arrays."""
    algebra, domain, shape_of = translation.algebra, translation.domain, translation.shape
    invertible: list[Expr] = [Var(name) for name in sorted(domain.positive_definite)]
    equations: list[tuple[Expr, Expr]] = []
    for condition in domain.constraints:
        match condition:
            case App("!=" | ">" | "<", (App("det", (matrix,)), Num(0))):
                invertible.append(matrix)
            case App("=", (App("@", (a, b)), App("eye") as eye)) if shape_of(a) == shape_of(eye):
                equations += [(a @ b, eye), (b @ a, eye)]  # a left inverse is a right one
            case App("=", (left, right)) if shape_of(condition):
                equations.append((left, right))
    for matrix in invertible:
        algebra.inverse(translation.matrix(matrix))
    for left, right in equations:
        shape = shape_of(left + right)
        if "det" in goal.heads and shape_of(left) == shape_of(right) == shape[:1] * 2:
            _assume(app("=", app("det", left), app("det", right)), translation)
        algebra.equate(translation.broadcast(left, shape), translation.broadcast(right, shape))


def _learn_scalars(translation: Translation, goal: Expr) -> None:
    """The relations between the norms, products, traces and determinants."""
    domain = translation.domain
    for name in sorted(domain.positive_definite) if "det" in goal.heads else ():
        _assume(app(">", app("det", Var(name)), 0), translation)
    for condition in domain.constraints:
        match condition:
            case App("=", (App("norm", (array,)), length)) if not translation.shape(length):
                _assume(app("=", app("total", array**2), length**2), translation)
                _assume(app(">=", length, 0), translation)
            case App("!=", (left, right)) if translation.shape(condition):
                _assume(app(">", app("total", (left - right) ** 2), 0), translation)
            case App(head) if head in RELATIONS and not translation.shape(condition):
                _assume(condition, translation)


def _assume(relation: Expr, translation: Translation) -> None:
    sides = map(translation.scalar, relation.children)
    translation.algebra.scalars.assume(with_children(relation, sides))


def _targets(goal: App, translation: Translation) -> list[App]:
    """Relations between scalars that are left to prove."""
    algebra = translation.algebra
    if shape := translation.shape(goal):
        gap = algebra.subtract(*(translation.broadcast(side, shape) for side in goal.args))
        return [app("=", factor, 0) for _, factor in gap.terms]
    left, right = map(translation.scalar, goal.args)
    if goal.head in {"=", "<=", ">="} and algebra.scalars.simplify(left - right) == ZERO:
        return []
    return [app(goal.head, left, right)]


def _follow(targets: list[App], positivity: Positivity) -> bool:
    scalars = positivity.algebra.scalars
    if any(not target.names and not scalars.scope.shows(target) for target in targets):
        return False
    signs = list(positivity.facts())
    if all(map(scalars.informed(*signs).shows, targets)):
        return True
    if targets[0].head == "=":
        return False
    bounds = list(positivity.bounds(roots="sqrt" in targets[0].heads))
    if bounds and scalars.informed(*signs, *bounds).shows(targets[0]):
        scalars.scope.note("the Cauchy-Schwarz inequality")
        return True
    return False
