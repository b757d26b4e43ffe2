"""The coefficients of matrices: expressions in which traces and determinants are names."""

from collections.abc import Hashable, Iterable
from functools import cache

from derive.language.domain import Domain
from derive.language.expression import ONE, ZERO, Expr, Num, Var, app, fresh
from derive.language.functions import ARRAY_FUNCTIONS
from derive.language.meaning import constant
from derive.prover.scope import Scope

_ARRAY_HEADS = ARRAY_FUNCTIONS | {"grad", "hessian", "ones"}


def without_arrays(scope: Scope) -> Scope:
    """The scope less every condition that mentions an array."""
    kept = (c for c in scope.domain.conditions if not has_arrays(c, scope.domain))
    return scope.within(Domain(tuple(kept)))


def has_arrays(expr: Expr, domain: Domain) -> bool:
    return bool(expr.names & domain.shapes.keys() or expr.heads & _ARRAY_HEADS)


class Scalars:
    def __init__(self, scope: Scope, taken: Iterable[str]) -> None:
        self.scope = without_arrays(scope)
        self._taken = {*taken, *scope.names}
        self._atoms: dict[Hashable, Var] = {}
        self._facts: dict[Expr, None] = {}
        self._nonzero: dict[tuple[Expr, int], bool] = {}
        self.simplify = cache(self._simplify)

    def atom(self, key: Hashable) -> Var:
        if key not in self._atoms:
            self._atoms[key] = fresh("#", self._taken)
            self._taken.add(self._atoms[key].name)
        return self._atoms[key]

    def assume(self, fact: Expr) -> None:
        self._facts[fact] = None

    def informed(self, *facts: Expr) -> Scope:
        return self.scope.assuming(*self._facts, *facts)

    def is_nonzero(self, value: Expr) -> bool:
        if isinstance(value, Num):
            return value != ZERO
        key = (value, len(self._facts))
        if key not in self._nonzero:
            self._nonzero[key] = self.informed().shows_directly(app("!=", value, 0))
        return self._nonzero[key]

    def _simplify(self, value: Expr) -> Expr:
        if constant(value) is None and not isinstance(value, Var):
            value = self.scope.simplify(value)
        number = constant(value)
        return value if number is None else Num(number)

    def plus(self, a: Expr, b: Expr) -> Expr:
        if isinstance(a, Num) and isinstance(b, Num):
            return Num(a.value + b.value) if a.value else b
        return b if a == ZERO else a if b == ZERO else self.simplify(a + b)

    def times(self, a: Expr, b: Expr) -> Expr:
        if a is ONE or b is ONE:
            return b if a is ONE else a
        if isinstance(a, Num) and isinstance(b, Num):
            return Num(a.value * b.value)
        return self.simplify(a * b)

    def over(self, a: Expr, b: Expr) -> Expr:
        return self.simplify(a / b)
