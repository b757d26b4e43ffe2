"""Derivatives of array expressions as array expressions, by the reverse mode.

Nothing here looks at the conditions of a claim, so entries vary independently even where the
point is symmetric.
"""

from collections.abc import Iterator, Mapping

from derive.language.domain import Shape
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MOMENTS,
    ONE,
    ZERO,
    App,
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
    with_children,
)
from derive.prover.arrays.building import Builder, Unsupported, is_elementwise
from derive.prover.definedness import is_analytic
from derive.prover.derivatives import differentiate
from derive.prover.tidy import minus, over, plus, power, times, unsigned


def derivative(node: App, shapes: Mapping[str, Shape]) -> Expr | None:
    """A `grad`, `hessian` or `diff` carried out, where it is smooth and claim text can say it."""
    try:
        result = Calculus(dict(shapes)).carry_out(node)
    except Unsupported:
        return None
    return None if result.heads & {"ones", "outer"} else result


def _prepared(node: Expr) -> Expr:
    """An equal form whose derivative is plainer, or is right at more points."""
    match node:
        case App("**", (App("norm", (inner,)), Num(exponent))) if exponent % 2 == 0:
            return power(app("total", inner**2), Num(exponent / 2))
        case App("log", (App("softmax", (inner,)),)):
            return inner - app("logsumexp", inner)
        case App("log", (App("index", (App("softmax", (inner,)), index)),)):
            return app("index", inner, index) - app("logsumexp", inner)
        case App("Max", (one, other)):
            return (one + other + app("Abs", one - other)) / 2
        case App("Min", (one, other)):
            return (one + other - app("Abs", one - other)) / 2
    return node


class Calculus(Builder):
    """Takes derivatives. They are right where the function is smooth and the result defined."""

    def carry_out(self, expr: Expr) -> Expr:
        """The expression with no derivative left in it."""
        if not expr.heads & DERIVATIVES:
            return expr
        match expr:
            case App("Subs", (body, Var(name), value)) if name not in self.sizes:
                inside = Calculus({**self.shapes, name: self.shape(value)})
                return substitute(inside.carry_out(body), {name: self.carry_out(value)})
            case App("Sum" | "Product" | "forall", (_, Var(name), *_)) if not is_analytic(expr):
                if name in self.shapes or name in self.sizes:
                    raise Unsupported
            case App(head) if head in BINDERS | MOMENTS:
                raise Unsupported
        node = with_children(expr, map(self.carry_out, expr.children))
        match node:
            case App("grad", (body, Var() as variable)):
                return self.gradient(body, variable)
            case App("hessian", (body, Var() as variable)) if self.shape(variable):
                (size,) = self.shape(variable)
                rows = self.rows(self.gradient(body, variable), app("eye", size), variable)
                return self.collected(rows) if rows else ZERO * app("eye", size)
            case App("hessian", (body, variable)):
                return self.slope(self.slope(body, variable), variable)
            case App("diff", (body, target, Num(order))):
                for _ in range(int(order)):
                    body = self.slope(body, target)
                return body
        return node

    def gradient(self, body: Expr, variable: Var, weight: Expr = ONE) -> Expr:
        """The gradient of `total(weight * body)`, with the weight held fixed."""
        terms = self.pull(transform(body, _prepared), weight, variable)
        return self.spread(self.collected(terms), self.shape(variable))

    def slope(self, body: Expr, target: Expr) -> Expr:
        """The derivative of a scalar or an array by a scalar or an entry."""
        variable, indices = Var(target_name(target)), target.children[1:]
        if indices and variable.name not in self.shapes:
            raise Unsupported
        weight: Expr = ONE
        if shape := self.shape(body):
            weight = fresh("weight", {*self.shapes, *self.sizes, *body.names, *target.names})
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
        if whole := self.without_sum(node):
            return self.pull(whole, weight, variable)
        if isinstance(node, App) and node.head == "Sum":
            return self._pull_sum(node, weight, variable)
        steps = list(self._steps(node, weight, variable))
        return [term for inner, passed in steps for term in self.pull(inner, passed, variable)]

    def _pull_sum(self, node: App, weight: Expr, variable: Var) -> list[Expr]:
        body, index, low, high = node.args
        if variable.name in (low + high).names or "oo" in (low + high).heads:
            raise Unsupported
        renamed = fresh(target_name(index), {*weight.names, *node.names, *self.shapes, *self.sizes})
        terms = self.pull(substitute(body, {target_name(index): renamed}), weight, variable)
        return [app("Sum", plus(*terms), renamed, low, high)]

    def _steps(self, node: Expr, weight: Expr, variable: Var) -> Iterator[tuple[Expr, Expr]]:
        """Each operand of a node, with the weight that passes on to it."""
        shape = self.shape(node)
        if is_elementwise(node):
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
                units = [
                    app("index", app("eye", n), i)
                    for n, i in zip(sizes, (row, *rest), strict=False)
                ]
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
        """What an elementwise formula is applied to, each with the derivative by it."""
        leaves: dict[Expr, Var] = {}

        def formula(part: Expr) -> Expr:
            if is_elementwise(part) and (variable.name in part.names or not part.names):
                return with_children(part, map(formula, part.children))
            is_number = not part.names and not self.shape(part)
            return part if is_number else leaves.setdefault(part, Var(f"x{len(leaves)}"))

        pattern = formula(node)
        values = {name.name: leaf for leaf, name in leaves.items()}
        for leaf, name in leaves.items():
            if variable.name in leaf.names:
                partial = differentiate(pattern, name)
                if "diff" in partial.heads:
                    raise Unsupported
                yield leaf, substitute(partial, values)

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
            case _ if is_elementwise(node):
                for operand, partial in self._partials(node, variable):
                    if not self.shape(operand):
                        yield operand, self.spread(partial, self.shape(node))
                    else:
                        yield operand, app("diag", partial) if self.shape(partial) else partial
            case _:
                raise Unsupported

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
