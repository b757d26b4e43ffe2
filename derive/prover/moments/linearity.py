"""Write an expectation as a polynomial in named moments."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import permutations

from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    substitute,
    target_name,
    with_children,
)
from derive.language.meaning import constant
from derive.prover.arrays.building import Unsupported, is_elementwise
from derive.prover.scope import Scope
from derive.prover.tidy import minus, plus, times

MAX_TERMS = 1000
MAX_DEGREE = 6


@dataclass(frozen=True)
class _Term:
    """A fixed scale times random factors, summed over each (index, low, high)."""

    scale: Expr
    factors: tuple[Expr, ...] = ()
    sums: tuple[tuple[Expr, ...], ...] = ()

    def __mul__(self, other: "_Term") -> "_Term":
        scale = times(self.scale, other.scale)
        return _Term(scale, self.factors + other.factors, self.sums + other.sums)


@dataclass(frozen=True)
class Moments:
    scope: Scope
    taken: set[str]
    names: dict[Hashable, Var] = field(default_factory=dict)
    bound: frozenset[str] = frozenset()  # these vary here, and a moment may only be indexed by them
    symmetric: bool = True  # whether to write the moment of X[i]*X[j] so that its symmetry shows
    at_point: bool = True  # false under a derivative, which looks beyond the conditions

    def lowered(self, expr: Expr) -> Expr:
        if not expr.heads & MOMENTS:
            return expr
        match expr:
            case App("Var", (inner,)):
                return self.lowered(app("Cov", inner, inner))
            case App("Cov", (left, right)):
                return self.lowered(app("E", left * right) - app("E", left) * app("E", right))
            case App("E", (inner,)):
                return plus(*map(self._mean, self._terms(self.lowered(inner))))
            case App(head, (_, target, *_)) if head in BINDERS | DERIVATIVES:
                name = target_name(target)
                if name in self.scope.domain.random:
                    raise Unsupported
                if head in BINDERS:
                    new = self.new()
                    body = substitute(expr.args[0], {name: new})
                    expr, name = App(head, (body, new, *expr.args[2:])), new.name
                at_point = self.at_point and head in BINDERS
                inside = replace(self, bound=self.bound | {name}, at_point=at_point)
                return with_children(expr, map(inside.lowered, expr.children))
        return with_children(expr, map(self.lowered, expr.children))

    def new(self) -> Var:
        self.taken.add((variable := fresh("#e", self.taken)).name)
        return variable

    def _random(self, expr: Expr) -> frozenset[str]:
        return expr.names & self.scope.domain.random

    def _terms(self, expr: Expr, simplified: bool = False) -> list[_Term]:
        """Multiply out, as far as the random variables go."""
        if not self._random(expr):
            return [_Term(expr)]
        match expr:
            case Var() if (value := self._value_of(expr)) is not None:
                return self._terms(value, simplified)
            case App("+", addends):
                return [term for part in addends for term in self._terms(part, simplified)]
            case App("neg", (inner,)):
                return [replace(t, scale=minus(t.scale)) for t in self._terms(inner, simplified)]
            case App("*", factors):
                product = [_Term(ONE)]
                for factor in factors:
                    more = self._terms(factor, simplified)
                    if len(product) * len(more) > MAX_TERMS:
                        raise Unsupported
                    product = [term * other for term in product for other in more]
                return product
            case App("/", (top, bottom)) if top != ONE:
                return self._terms(app("*", top, 1 / bottom), simplified)
            case App("**", (base, exponent)) if constant(exponent) in range(1, MAX_DEGREE + 1):
                return self._terms(App("*", (base,) * int(constant(exponent) or 0)), simplified)
            case App("Sum", (body, Var(name), low, high)) if self._is_finite(low + high):
                index = self.new()
                inside = replace(self, bound=self.bound | {index.name})
                terms = inside._terms(substitute(body, {name: index}), simplified)
                return [replace(term, sums=(*term.sums, (index, low, high))) for term in terms]
            case _ if is_elementwise(expr) and not simplified:
                return self._terms(self._tidied(expr), simplified=True)
            case App("exp", (inner,)) if len(self._random(inner)) > 1:
                terms = self._terms(inner, simplified)
                if len(terms) > 1 and not any(term.sums for term in terms):
                    parts = (app("exp", times(term.scale, *term.factors)) for term in terms)
                    return self._terms(joined("*", map(self._tidied, parts)), simplified=True)
        return [_Term(ONE, (expr,))]

    def _tidied(self, expr: Expr) -> Expr:
        return self.scope.simplify(expr) if self.at_point else expr

    def _is_finite(self, limits: Expr) -> bool:
        return not self._random(limits) and "oo" not in limits.heads

    def _value_of(self, variable: Var) -> Expr | None:
        """The right side of a condition `Y = f + noise`, if nothing else is known of `Y`."""
        domain = self.scope.domain
        if not self.at_point or any(variable.name in pair for pair in domain.independent):
            return None
        equations = [c.args for c in domain.constraints if isinstance(c, App) and c.head == "="]
        # Only later equations may be used in turn, so substitution ends.
        for place, (left, right) in enumerate(equations):
            if left == variable and not right.heads & MOMENTS:
                earlier = frozenset().union(*(side.names for side, _ in equations[: place + 1]))
                if not self._random(right) & earlier:
                    return right
        return None

    def _mean(self, term: _Term) -> Expr:
        indices = frozenset(target_name(index) for index, *_ in term.sums)
        inside = replace(self, bound=self.bound | indices)
        result = times(term.scale, inside._moment(term.factors))
        for limits in term.sums:
            result = app("Sum", result, *limits)
        return result

    def _moment(self, factors: tuple[Expr, ...]) -> Expr:
        if not factors:
            return ONE
        whole = joined("*", factors)
        names = self._random(whole)
        if names in self.scope.domain.independent and len(names) == 2:
            groups = [tuple(f for f in factors if self._random(f) == {n}) for n in sorted(names)]
            if sum(map(len, groups)) == len(factors):
                self.scope.note("independence")
                return times(*map(self._moment, groups))
        if (line := self._on_two_values(whole)) is not None:
            return line
        name = self._named(factors)
        if len(factors) == 2:  # the name is of the covariance, which is what conditions speak of
            return name + self._moment(factors[:1]) * self._moment(factors[1:])
        return name

    def _on_two_values(self, expr: Expr) -> Expr | None:
        """Any function of a variable that takes two values is a linear one."""
        name, *others = self._random(expr)
        values = self.scope.domain.finite_sets.get(name, ())
        numbers = set(map(constant, values)) - {None}
        if others or expr == Var(name) or not len(values) == len(numbers) == 2:
            return None
        low, high = (substitute(expr, {name: value}) for value in values)
        if self.scope.missing(low + high):
            return None
        mean = self._named((Var(name),))
        return low + (high - low) * (mean - values[0]) / (values[1] - values[0])

    def _named(self, factors: tuple[Expr, ...]) -> Expr:
        """A name, with the indices of the factors as its own: `m[i, j]` for `X[i]*Y[j]`."""
        parts = sorted(map(_without_indices, factors), key=lambda part: str(part[0]))
        patterns = tuple(pattern for pattern, _ in parts)
        if any(pattern.names & self.bound for pattern in patterns):
            raise Unsupported
        if patterns not in self.names:
            self.names[patterns] = self.new()
        if not any(indices for _, indices in parts):
            return self.names[patterns]
        orders = permutations(parts) if self.symmetric and len(parts) <= 4 else [tuple(parts)]
        entries = dict.fromkeys(
            app("index", self.names[patterns], *(i for _, indices in order for i in indices))
            for order in orders
            if tuple(pattern for pattern, _ in order) == patterns
        )
        if any(map(self._random, entries)):
            raise Unsupported
        return plus(*entries) / len(entries) if len(entries) > 1 else plus(*entries)


def _without_indices(factor: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    indices: list[Expr] = []

    def blank(node: Expr) -> Expr:
        if not (isinstance(node, App) and node.head == "index"):
            return with_children(node, map(blank, node.children))
        indices.extend(node.args[1:])
        return with_children(node, (node.args[0], *[Var("#")] * len(node.args[1:])))

    pattern = factor if factor.heads & (BINDERS | DERIVATIVES) else blank(factor)
    return pattern, tuple(indices)
