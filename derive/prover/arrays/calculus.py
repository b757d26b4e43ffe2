"""Derivatives of array expressions as array expressions, by the reverse mode.

Nothing here looks at the conditions of a claim, so entries vary independently even where the
point is symmetric.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from derive.language.domain import Shape
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    EULER,
    FALSE,
    ONE,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    fresh,
    joined,
    operands,
    substitute,
    target_name,
    transform,
    walk,
    with_children,
)
from derive.language.functions import ARRAY_FUNCTIONS, FUNCTIONS
from derive.language.meaning import constant, smooth_domain_of
from derive.language.shapes import shape_of
from derive.prover.definedness import gather, is_analytic, of_every_entry
from derive.prover.derivatives import differentiate
from derive.prover.tidy import minus, over, plus, power, times, unsigned

ELEMENTWISE = frozenset({"+", "neg", "*", "/", "**", *FUNCTIONS})
_SMOOTH = ARRAY_FUNCTIONS | DERIVATIVES | {"+", "neg", "*", "/", "@", "T", "index"}


class Unsupported(Exception):
    """An expression that this method has no rule for."""


def derivative(node: App, shapes: Mapping[str, Shape]) -> Expr | None:
    """A `grad`, `hessian` or `diff` carried out, where it is smooth and claim text can say it."""
    try:
        result = Calculus(dict(shapes)).carry_out(node)
    except Unsupported:
        return None
    return None if result.heads & {"ones", "outer"} else result


def smoothness(expr: Expr, shapes: Mapping[str, Shape]) -> list[Expr] | None:
    """Conditions that keep every derivative in `expr` off the kinks, given that it is defined."""

    def visit(node: Expr, names: frozenset[str]) -> Iterator[Expr]:
        if isinstance(node, App) and node.head in DERIVATIVES:
            names |= {target_name(node.args[1])}
        if isinstance(node, App) and node.head == "Subs" and not node.names & names:
            body, variable, value = node.args
            inner = smoothness(body, {**shapes, target_name(variable): shape_of(value, shapes)})
            values = {target_name(variable): value}
            yield from (FALSE,) if inner is None else (substitute(need, values) for need in inner)
            yield from visit(value, names)
        elif node.names & names or node.heads & DERIVATIVES:
            yield from gather(node, lambda child: visit(child, names))
        if node.names & names:
            yield from (of_every_entry(need, shapes) for need in _off_kinks(node, names))

    needs = list(dict.fromkeys(visit(transform(expr, _without_roots), frozenset())))
    return None if any(FALSE in walk(need) for need in needs) else needs


def _off_kinks(node: Expr, names: frozenset[str]) -> Iterator[Expr]:
    match node:
        case App("norm"):
            yield app("!=", node, 0)
        case App("**", (base, exponent)):
            value = constant(exponent)
            if base != EULER and (value is None or value.denominator > 1):
                yield app(">", base, 0)
        case App(head, args) if head in FUNCTIONS and len(args) < 3:
            yield from operands("and", smooth_domain_of(node)) if FUNCTIONS[head].smooth else ()
        case App("Sum" | "Product", (_, _, low, high)):
            if (low + high).names & names or is_analytic(node):
                yield FALSE
        case App(head) if head not in _SMOOTH:
            yield FALSE


def _without_roots(node: Expr) -> Expr:
    """An even power of a norm has no kink."""
    match node:
        case App("**", (App("norm", (inner,)), Num(exponent))) if exponent % 2 == 0:
            return power(app("total", inner**2), Num(exponent / 2))
    return node


@dataclass
class Calculus:
    """Takes derivatives. They are right where the function is smooth and the result defined."""

    shapes: dict[str, Shape]

    def carry_out(self, expr: Expr) -> Expr:
        """The expression with no derivative left in it."""
        if not expr.heads & DERIVATIVES:
            return expr
        match expr:
            case App("Subs", (body, Var(name), value)):
                inside = Calculus({**self.shapes, name: self.shape(value)})
                return substitute(inside.carry_out(body), {name: self.carry_out(value)})
            case App(head, (_, variable, *_)) if head in BINDERS and self.shape(variable):
                raise Unsupported
        node = with_children(expr, map(self.carry_out, expr.children))
        match node:
            case App("grad", (body, Var() as variable)):
                return self.gradient(body, variable)
            case App("hessian", (body, Var() as variable)) if self.shape(variable):
                (size,) = self.shape(variable)
                rows = self.rows(self.gradient(body, variable), app("eye", size), variable)
                return plus(*rows) if rows else ZERO * app("eye", size)
            case App("hessian", (body, variable)):
                return self.slope(self.slope(body, variable), variable)
            case App("diff", (body, target, Num(order))):
                for _ in range(int(order)):
                    body = self.slope(body, target)
                return body
        return node

    def shape(self, expr: Expr) -> Shape:
        return shape_of(expr, self.shapes)

    def gradient(self, body: Expr, variable: Var, weight: Expr = ONE) -> Expr:
        """The gradient of `total(weight * body)`, with the weight held fixed."""
        terms = self.pull(transform(body, _without_roots), weight, variable)
        return self.spread(plus(*terms), self.shape(variable))

    def slope(self, body: Expr, target: Expr) -> Expr:
        """The derivative of a scalar or an array by a scalar or an entry."""
        variable, indices = Var(target_name(target)), target.children[1:]
        if indices and variable.name not in self.shapes:
            raise Unsupported
        weight: Expr = ONE
        if shape := self.shape(body):
            weight = fresh("weight", {*self.shapes, *body.names, *target.names})
            self.shapes[weight.name] = shape
        result = self.gradient(body, variable, weight)
        if indices:
            result = app("index", result, *indices)
        # The result is linear in the weight, whose coefficient is the derivative.
        return self.gradient(result, weight) if isinstance(weight, Var) else result

    def pull(self, node: Expr, weight: Expr, variable: Var) -> list[Expr]:
        """The terms of a gradient. The weight broadcasts to the shape of the node."""
        if variable.name not in node.names or weight == ZERO:
            return []
        if node == variable:
            return [weight]
        if isinstance(node, App) and node.head == "Sum":
            return self._pull_sum(node, weight, variable)
        steps = list(self._steps(node, weight, variable))
        return [term for inner, passed in steps for term in self.pull(inner, passed, variable)]

    def _pull_sum(self, node: App, weight: Expr, variable: Var) -> list[Expr]:
        body, index, low, high = node.args
        if variable.name in (low + high).names or "oo" in (low + high).heads:
            raise Unsupported
        renamed = fresh(target_name(index), {*weight.names, *node.names, *self.shapes})
        terms = self.pull(substitute(body, {target_name(index): renamed}), weight, variable)
        return [app("Sum", plus(*terms), renamed, low, high)]

    def _steps(self, node: Expr, weight: Expr, variable: Var) -> Iterator[tuple[Expr, Expr]]:
        """Each operand of a node, with the weight that passes on to it."""
        shape = self.shape(node)
        if isinstance(node, Call) or (isinstance(node, App) and node.head in ELEMENTWISE):
            for operand, partial in self._partials(node, variable):
                yield operand, self.add_up(times(weight, partial), shape, self.shape(operand))
            return
        whole = self.spread(weight, shape)
        match node:
            case App("@", (left, right)):
                yield left, self._outer_or_product(whole, self.transpose(right), left)
                yield right, self._outer_or_product(self.transpose(left), whole, right)
            case App("outer", (left, right)):
                yield left, self.product(whole, right)
                yield right, self.product(left, whole)
            case App("index", (array, row, *rest)) if self.shape(array):
                if variable.name in joined("+", (row, *rest)).names:
                    raise Unsupported
                sizes = self.shape(array)
                units = [app("index", app("eye", n), i) for n, i in zip(sizes, (row, *rest), strict=False)]
                *first, last = units + [whole] * bool(shape)
                place = app("outer", first[0], last) if first else last
                yield array, place if shape else times(weight, place)
            case App(head, (inner,)):
                yield inner, self._through(head, node, inner, weight, whole)
            case _:
                raise Unsupported

    def _through(self, head: str, node: Expr, inner: Expr, weight: Expr, whole: Expr) -> Expr:
        match head:
            case "total":
                return weight
            case "T":
                return self.transpose(whole)
            case "trace":
                return times(weight, app("eye", self.shape(inner)[0]))
            case "diag":
                (size,) = self.shape(inner)
                return self.product(whole * app("eye", size), app("ones", size))
            case "inv":
                return minus(self.product(self.transpose(node), whole, self.transpose(node)))
            case "det":
                return times(_cancelled(weight, node), self.transpose(app("inv", inner)))
            case "norm":
                return times(weight, over(inner, node))
            case "logsumexp":
                return times(weight, app("softmax", inner))
            case "softmax":
                return times(node, whole - self.product(whole, node))
        raise Unsupported

    def _partials(self, node: Expr, variable: Var) -> Iterator[tuple[Expr, Expr]]:
        """The operands of an elementwise operation that vary, each with its partial derivative."""
        varying = [variable.name in operand.names for operand in node.children]
        values = {f"x{k}": operand for k, operand in enumerate(node.children)}
        pattern = with_children(node, (v if not v.names else Var(k) for k, v in values.items()))
        for (name, operand), varies in zip(values.items(), varying, strict=True):
            if varies:
                partial = differentiate(pattern, Var(name))
                if partial.heads & {"diff"}:
                    raise Unsupported
                yield operand, substitute(partial, values)

    def rows(self, node: Expr, matrix: Expr, variable: Var) -> list[Expr]:
        """The terms of `matrix @ J`, where J is the Jacobian of a vector by a vector."""
        if variable.name not in node.names:
            return []
        if node == variable:
            return [matrix]
        terms = []
        for operand, factor in self._jacobian(node, variable):
            passed = self.product(matrix, factor) if self.shape(factor) else times(factor, matrix)
            if self.shape(operand):
                terms += self.rows(operand, passed, variable)
            else:
                terms.append(app("outer", passed, self.gradient(operand, variable)))
        return terms

    def _jacobian(self, node: Expr, variable: Var) -> Iterator[tuple[Expr, Expr]]:
        """The operands of a vector that vary, each with the derivative by it."""
        match node:
            case App("@", (left, right)):
                is_column = len(self.shape(right)) == 1
                matrix, vector = (left, right) if is_column else (self.transpose(right), left)
                if variable.name in matrix.names:
                    raise Unsupported
                yield vector, matrix
            case App("softmax", (inner,)):
                yield inner, app("diag", node) - app("outer", node, node)
            case Call() | App() if isinstance(node, Call) or node.head in ELEMENTWISE:
                for operand, partial in self._partials(node, variable):
                    if not self.shape(operand):
                        yield operand, self.spread(partial, self.shape(node))
                    else:
                        yield operand, app("diag", partial) if self.shape(partial) else partial
            case _:
                raise Unsupported

    # Building tidy array expressions

    def spread(self, expr: Expr, shape: Shape) -> Expr:
        """Broadcast to a shape."""
        own = self.shape(expr)
        if own == shape:
            return expr
        ones = [app("ones", size) for size in shape]
        if own:
            return app("outer", ones[0], expr)
        return expr * (app("outer", *ones) if len(ones) == 2 else ones[0])

    def add_up(self, expr: Expr, shape: Shape, onto: Shape) -> Expr:
        """Add up along the axes that broadcasting from `onto` to `shape` has added."""
        if shape == onto:
            return expr
        whole = self.spread(expr, shape)
        return self.product(app("ones", shape[0]), whole) if onto else app("total", whole)

    def transpose(self, expr: Expr) -> Expr:
        match expr:
            case App("T", (inner,)):
                return inner
            case App("eye" | "diag"):
                return expr
        return app("T", expr) if len(self.shape(expr)) == 2 else expr

    def product(self, first: Expr, *rest: Expr) -> Expr:
        """A matrix product, with its scalar factors in front and no identity matrix."""
        for second in rest:
            (a, first), (b, second) = self._split(first), self._split(second)
            match first, second:
                case (App("eye"), kept) | (kept, App("eye")):
                    first = times(a, b, kept)
                case App("diag", (u,)), App("diag", (v,)):
                    first = times(a, b, app("diag", times(u, v)))
                case App("@", (u, App("diag") as v)), App("diag") if len(self.shape(u)) == 2:
                    first = times(a, b, u @ self.product(v, second))
                case _:
                    first = times(a, b, first @ second)
        return first

    def _split(self, expr: Expr) -> tuple[Expr, Expr]:
        negative, rest = unsigned(expr)
        factors = operands("*", rest)
        scale = times(*(factor for factor in factors if not self.shape(factor)))
        array = joined("*", (factor for factor in factors if self.shape(factor)))
        return minus(scale) if negative else scale, array

    def _outer_or_product(self, left: Expr, right: Expr, like: Expr) -> Expr:
        """Whichever product of two operands has the shape of `like`."""
        ranks = len(self.shape(left)), len(self.shape(right))
        if 0 in ranks:
            return times(*((left, right) if ranks[0] == 0 else (right, left)))
        if ranks == (1, 1) and len(self.shape(like)) == 2:
            return app("outer", left, right)
        return self.product(left, right)


def _cancelled(weight: Expr, factor: Expr) -> Expr:
    """`weight * factor`, without the `det(A)/det(A)` that a log-determinant would leave."""
    negative, rest = unsigned(weight)
    parts = operands("*", rest)
    if ONE / factor not in parts:
        return times(weight, factor)
    place = parts.index(ONE / factor)
    kept = times(*parts[:place], *parts[place + 1 :])
    return minus(kept) if negative else kept
