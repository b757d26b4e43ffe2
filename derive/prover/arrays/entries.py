"""Relations between arrays as relations between entries and finite sums, which the core decides."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import prod

from derive.language.domain import Domain, Shape, is_declaration
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    INTEGERS,
    ONE,
    RELATIONS,
    App,
    Expr,
    Num,
    Var,
    app,
    fresh,
    joined,
    lift,
    substitute,
    target_name,
    walk,
    with_children,
)
from derive.language.meaning import constant
from derive.prover.arrays.building import Builder, Unsupported
from derive.prover.arrays.scalars import has_arrays
from derive.prover.scope import Scope

MAX_WORK = 400
MAX_SEARCHED_WORK = 60
MAX_WRITTEN_OUT = 3

_SEARCHED = BINDERS | DERIVATIVES | {"softmax", "logsumexp", "Abs", "Max", "Min", "Piecewise"}

Indices = tuple[Expr, ...]


def shows_by_entries(relation: App, scope: Scope) -> bool:
    try:
        goal, narrower = by_entries(relation, scope)
    except Unsupported:
        return False
    work = _work(goal)
    # The normal form settles an identity between arrays; searches are for the other claims.
    may_need_search = relation.head != "=" or relation.heads & _SEARCHED
    if may_need_search and work <= MAX_SEARCHED_WORK:
        return narrower.shows(goal)
    return work <= MAX_WORK and narrower.shows_directly(goal)


def _work(expr: Expr) -> int:
    """Roughly the cost of multiplying out and of trying each order of summation."""
    parts = list(map(_work, expr.children))
    match expr:
        case App("Sum"):
            return 3 * parts[0]
        case App("*" | "/"):
            return prod(parts)
        case App("**", (_, Num(power))) if parts[0] > 1:
            return parts[0] ** min(int(abs(power)) or 1, 8)
        case App(head) if head == "+" or head in RELATIONS:
            return sum(parts)
        case App("neg" | "diff" | "E"):
            return parts[0]
    return 1 if max(parts, default=1) <= MAX_WORK else max(parts)  # an atom, once worked out


def by_entries(expr: Expr, scope: Scope) -> tuple[Expr, Scope]:
    """An arbitrary entry of an expression, in a scope that has sequences in place of arrays."""
    entries = _Entries(scope.domain, expr.names | scope.names)
    lowered, known = entries.at_any_entry(expr)
    for condition in scope.domain.conditions:
        if not has_arrays(condition, scope.domain) or condition.heads & {"random", "independent"}:
            known.append(condition)
        elif not is_declaration(condition):
            with suppress(Unsupported):
                known.append(entries.at_every_entry(condition))
    return lowered, scope.within(Domain().also(*known))


class _Entries(Builder):
    """Lowers expressions. An inverse or a determinant becomes a name of which little is known."""

    def __init__(self, domain: Domain, taken: Iterable[str]) -> None:
        super().__init__(domain.shapes)
        self.domain, self.taken = domain, set(taken)
        self.stand_ins: dict[Expr, Var] = {}
        self.bound: frozenset[str] = frozenset()

    def new(self, stem: str = "#k") -> Var:
        variable = fresh(stem, self.taken)
        self.taken.add(variable.name)
        return variable

    def at_any_entry(self, relation: Expr) -> tuple[Expr, list[Expr]]:
        """The relation at new indices, and the range of those."""
        shape = self.shape(relation)
        indices = tuple(self.new() for _ in shape)
        whole = (app("in", index, INTEGERS) for index in indices)
        return self.entry(relation, indices), [*whole, *map(_in_range, indices, shape)]

    def at_every_entry(self, condition: Expr) -> Expr:
        """A condition on arrays as one on sequences, which says nothing beyond their ends."""
        indices = []
        while isinstance(condition, App) and condition.head == "forall":
            body, variable = condition.args
            indices.append(self.new())
            condition = substitute(body, {target_name(variable): indices[-1]})
        match condition:
            case App("!=", (left, right)) if self.shape(condition):
                condition = app(">", app("total", (left - right) ** 2), 0)
            case App(head) if self.shape(condition) and head not in {*RELATIONS, "in"}:
                raise Unsupported
        names = {index.name for index in indices}
        places = {node for node in walk(condition) if _is_entry(node) and node.names & names}
        guards = [
            _in_range(index, size)
            for array, *own in (place.children for place in sorted(places, key=str))
            for index, size in zip(own, self.shape(array), strict=False)
            if index.names & names
        ]
        if not all(guard.names <= condition.names | self.sizes for guard in guards):
            raise Unsupported  # an index that depends on that of a sum
        for size in (shape := self.shape(condition)):
            indices.append(self.new())
            guards.append(_in_range(indices[-1], size))
        result = self._inside(names, condition, tuple(indices[len(indices) - len(shape) :]))
        if guards and not _is_of_one_entry(result):
            result = app("given", joined("and", dict.fromkeys(guards)), result)
        for index in indices:
            result = app("forall", result, index)
        return result

    def entry(self, expr: Expr, at: Indices = ()) -> Expr:
        """The entry at the last of these indices, as broadcasting has it."""
        at = at[len(at) - len(self.shape(expr)) :]
        match expr:
            case Var(name) if name in self.domain.symmetric and name not in self.bound:
                return (app("index", expr, *at) + app("index", expr, *at[::-1])) / 2
            case Var() if at:
                return app("index", expr, *at)
            case App("index", (array, *indices)) if self.shape(array):
                return self.entry(array, (*map(self.entry, indices), *at))
            case App("@", (left, right)):
                cut = len(self.shape(left)) - 1
                return self._sum(
                    self.shape(right)[:1],
                    lambda k: self.entry(left, at[:cut] + k) * self.entry(right, k + at[cut:]),
                )
            case App("outer", (left, right)):
                return self.entry(left, at[:1]) * self.entry(right, at[1:])
            case App("T", (inner,)):
                return self.entry(inner, at[::-1])
            case App("ones"):
                return ONE
            case App("eye"):
                return app("KroneckerDelta", *at)
            case App("diag", (inner,)):
                return app("KroneckerDelta", *at) * self.entry(inner, at[:1])
            case App("trace", (inner,)):
                return self._sum(self.shape(inner)[:1], lambda k: self.entry(inner, k + k))
            case App("total", (inner,)):
                return self._sum(self.shape(inner), lambda k: self.entry(inner, k))
            case App("norm", (inner,)):
                return app("sqrt", self.entry(app("total", inner**2)))
            case App("**", (App("norm", (inner,)), Num(2))):
                return self.entry(app("total", inner**2))
            case App("logsumexp", (inner,)):
                return app("log", self.entry(app("total", app("exp", inner))))
            case App("softmax", (inner,)):
                return self.entry(app("exp", inner) / app("total", app("exp", inner)), at)
            case App("det", (App("diag", (inner,)),)):
                index = self.new()
                return app("Product", self.entry(inner, (index,)), index, 1, *self.shape(inner))
            case App("inv", (App("diag", (inner,)),)):
                return self.entry(app("diag", 1 / inner), at)
            case App("det", (inner,)) if places := self._few_places(inner):
                return self._minor(inner, places, places)
            case App("inv", (inner,)) if places := self._few_places(inner):
                cofactors = (
                    app("KroneckerDelta", at[0], j)
                    * app("KroneckerDelta", at[1], i)
                    * self._cofactor(inner, places, places, i - 1, j - 1)
                    for i in places
                    for j in places
                )
                return joined("+", cofactors) / self._minor(inner, places, places)
            case App("inv" | "det"):
                return self._stand_in(expr, at)
            case App(head, (body, target, *order)) if head in DERIVATIVES:
                return self._derivative(head, body, target, order, at)
            case App(head, args) if head in BINDERS:
                return self._binder(head, args, at)
        return with_children(expr, (self.entry(child, at) for child in expr.children))

    def _sum(self, sizes: Shape, term: Callable[[Indices], Expr]) -> Expr:
        indices = tuple(ONE if size == ONE else self.new() for size in sizes)
        result = term(indices)
        for index, size in zip(indices, sizes, strict=True):
            result = result if size == ONE else app("Sum", result, index, 1, size)
        return result

    def _few_places(self, matrix: Expr) -> list[int]:
        """The indices of a matrix that is small enough to write out."""
        size = constant(self.shape(matrix)[0])
        return list(range(1, int(size) + 1)) if size and size <= MAX_WRITTEN_OUT else []

    def _minor(self, matrix: Expr, rows: list[int], columns: list[int]) -> Expr:
        terms = (
            self.entry(matrix, (lift(rows[0]), lift(column)))
            * self._cofactor(matrix, rows, columns, 0, place)
            for place, column in enumerate(columns)
        )
        return joined("+", terms) if rows else ONE

    def _cofactor(self, matrix: Expr, rows: list[int], columns: list[int], i: int, j: int) -> Expr:
        minor = self._minor(matrix, rows[:i] + rows[i + 1 :], columns[:j] + columns[j + 1 :])
        return -minor if (i + j) % 2 else minor

    def _stand_in(self, expr: App, at: Indices) -> Expr:
        if expr.names & (self.bound | self.domain.random):
            raise Unsupported
        if expr not in self.stand_ins:
            self.stand_ins[expr] = self.new("#m")
        name = self.stand_ins[expr]
        if at and isinstance(inner := expr.args[0], Var) and inner.name in self.domain.symmetric:
            return (app("index", name, *at) + app("index", name, *at[::-1])) / 2
        return app("index", name, *at) if at else name

    def _inside(self, names: set[str], body: Expr, at: Indices) -> Expr:
        """Lower a body in which some names vary, so that no condition on them can be used."""
        outside, self.bound = self.bound, self.bound | names
        try:
            return self.entry(body, at)
        finally:
            self.bound = outside

    def _binder(self, head: str, args: tuple[Expr, ...], at: Indices) -> Expr:
        body, variable, *limits = args
        if self.shape(variable) or any(map(self.shape, limits)):
            raise Unsupported
        if head in {"argmin", "argmax", "forall"}:
            raise Unsupported
        new = self.new()
        body = substitute(body, {target_name(variable): new})
        return app(head, self._inside({new.name}, body, at), new, *map(self.entry, limits))

    def _derivative(
        self, head: str, body: Expr, target: Expr, order: list[Expr], at: Indices
    ) -> Expr:
        name = target_name(target)
        if head == "diff":
            target = with_children(
                target, (*target.children[:1], *map(self.entry, target.children[1:]))
            )
            return app("diff", self._inside({name}, body, at), target, *order)
        result = self._inside({name}, body, ())
        for indices in [at] if head == "grad" else [at[:1], at[1:]]:
            result = app("diff", result, app("index", target, *indices) if indices else target, 1)
        return result


def _in_range(index: Expr, size: Expr) -> Expr:
    return app("and", app("<=", 1, index), app("<=", index, size))


def _is_entry(node: Expr) -> bool:
    return isinstance(node, App) and node.head == "index"


def _is_of_one_entry(condition: Expr) -> bool:
    """Such as `0 < p[i]`: copies of any entry would go on meeting it beyond the end."""
    match condition:
        case App(_, (one, other)):
            return any(
                _is_entry(a)
                and not b.names
                and set(a.children) == set(map(Var, a.names))
                and len(a.children) == len(a.names)
                for a, b in ((one, other), (other, one))
            )
    return False
