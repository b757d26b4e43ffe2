"""From array expressions to polynomials in matrices.

Only what is evaluated at every point is looked into: the inverse in one branch of a `Piecewise`,
or in a sum that may be empty, need not exist.
"""

from derive.language.domain import Domain, Shape
from derive.language.expression import (
    ONE,
    App,
    Expr,
    Num,
    Var,
    app,
    joined,
    operands,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import constant, definition_of
from derive.language.shapes import shape_of
from derive.prover.arrays.algebra import Algebra
from derive.prover.arrays.building import Builder, is_elementwise
from derive.prover.arrays.determinants import determinant
from derive.prover.arrays.scalars import has_arrays
from derive.prover.arrays.words import Matrix, identity
from derive.prover.tidy import unsigned

MAX_POWER = 4


class Translation:
    def __init__(self, algebra: Algebra, domain: Domain) -> None:
        self.algebra, self.domain = algebra, domain
        self.trees = Builder(domain.shapes)
        self.matrices: dict[Expr, Matrix] = {}
        self.measures: dict[App, Expr] = {}  # each product, norm, trace and so on, with its value

    def forget(self) -> None:
        """Start again, as there are new rules. Inverses keep their letters."""
        self.matrices = {
            e: matrix
            for e, matrix in self.matrices.items()
            if isinstance(e, App) and e.head == "inv"
        }
        self.measures = {}

    def shape(self, expr: Expr) -> Shape:
        return shape_of(expr, self.domain.shapes)

    def scalar(self, expr: Expr) -> Expr:
        """The same value, with names in place of whatever measures an array."""
        if is_elementwise(expr):
            return with_children(expr, map(self.scalar, expr.children))
        expr = self.trees.without_sum(expr) or expr
        if not isinstance(expr, App) or not has_arrays(expr, self.domain):
            return expr
        if expr not in self.measures:
            self.measures[expr] = self._measure(expr)
        return self.measures[expr]

    def _measure(self, expr: App) -> Expr:
        algebra = self.algebra
        match expr:
            case App("@" | "index", (array, *_)) if self.shape(array):
                return algebra.value(self._matrix(expr))
            case App("trace", (inner,)):
                return algebra.trace(self.matrix(inner))
            case App("det", (inner,)):
                return determinant(self.matrix(inner), algebra)
            case App("norm", (inner,)):
                return app("sqrt", self._inner_product(inner, inner))
            case App("total", (inner,)) if pair := self.pair(inner):
                return self.scalar(self.trees.split(inner)[0]) * self._inner_product(*pair)
            case App("total", (App("**", (inner, Num(2))),)):
                return self._inner_product(inner, inner)
            case App("total", (inner,)):
                matrix = self.matrix(inner)
                left, right = (
                    algebra.transpose(algebra.ones(matrix.rows)),
                    algebra.ones(matrix.columns),
                )
                return algebra.value(algebra.multiply(left, matrix, right))
            case App("logsumexp", (inner,)):
                return app("log", self._partition(inner))
        return algebra.scalars.atom(expr)

    def pair(self, product: Expr) -> tuple[Expr, ...]:
        """The arrays of an elementwise product, if they are two of one shape."""
        arrays = operands("*", self.trees.split(product)[1])
        return arrays if len(arrays) == 2 and len(set(map(self.shape, arrays))) == 1 else ()

    def _inner_product(self, left: Expr, right: Expr) -> Expr:
        algebra = self.algebra
        return algebra.trace(algebra.multiply(self.row(left), self.matrix(right)))

    def _partition(self, scores: Expr) -> Expr:
        total = self.scalar(app("total", app("exp", scores)))
        self.algebra.scalars.assume(app(">", total, 0))
        return total

    def row(self, expr: Expr) -> Matrix:
        return self.algebra.transpose(self.matrix(expr))

    def matrix(self, expr: Expr) -> Matrix:
        """A matrix as it is, a vector as a column, and a scalar as a 1 x 1 matrix."""
        if expr not in self.matrices:
            self.matrices[expr] = self._matrix(expr) if self.shape(expr) else self._filled(expr, ())
        return self.algebra.add(self.matrices[expr])

    def _matrix(self, expr: Expr) -> Matrix:
        algebra, shape = self.algebra, self.shape(expr)
        match expr:
            case App("@", (left, right)) if len(self.shape(left)) == 2:
                return algebra.multiply(self.matrix(left), self.matrix(right))
            case App("@", (left, right)):
                return algebra.multiply(self.row(right), self.matrix(left))
            case App("outer", (left, right)):
                return algebra.multiply(self.matrix(left), self.row(right))
            case App("T", (inner,)):
                return self.row(inner) if len(shape) == 2 else self.matrix(inner)
            case App("eye", (size,)):
                return identity(size)
            case App("ones", (size,)):
                return algebra.ones(size)
            case App("inv", (inner,)):
                return algebra.inverse(self.matrix(inner))
            case App("diag", (inner,)):
                return algebra.diagonal(self.matrix(inner))
            case App("softmax", (inner,)):
                factor = algebra.scalars.over(ONE, self._partition(inner))
                return algebra.scale(factor, self.matrix(app("exp", inner)))
            case App("index", (array, *indices)):
                result = self.matrix(array)
                for index, size in zip(indices, self.shape(array), strict=False):
                    result = algebra.multiply(algebra.transpose(result), self._unit(index, size))
                return result
            case App("Sum") if whole := self.trees.without_sum(expr):
                return self.matrix(whole)
            case App("+", terms):
                return algebra.add(*(self.broadcast(term, shape) for term in terms))
            case App("neg", (inner,)):
                return algebra.scale(Num(-ONE.value), self.matrix(inner))
            case App("*", factors):
                return self._product(factors, shape)
            case App("/", (top, bottom)):
                return self._product((top, bottom**-1), shape)
            case App() if is_elementwise(expr) and len(shape) == 1:
                return algebra.multiply(self._function(expr, shape[0]), algebra.ones(shape[0]))
        symmetric = isinstance(expr, Var) and expr.name in self.domain.symmetric
        return algebra.named(expr, shape[0], (*shape, ONE)[1], symmetric=symmetric)

    def _unit(self, index: Expr, size: Expr) -> Matrix:
        if size == ONE:
            return identity(size)
        column = self.algebra.named(("unit", index, size), size, ONE)
        length = self.algebra.multiply(self.algebra.transpose(column), column)
        self.algebra.scalars.assume(app("=", self.algebra.value(length), 1))
        return column

    def broadcast(self, expr: Expr, shape: Shape) -> Matrix:
        own = self.shape(expr)
        if own and own != shape:
            return self.algebra.multiply(self.algebra.ones(shape[0]), self.row(expr))
        return self.matrix(expr) if own else self._filled(expr, shape)

    def _filled(self, expr: Expr, shape: Shape) -> Matrix:
        algebra, (rows, columns, *_) = self.algebra, (*shape, ONE, ONE)
        value = algebra.scalars.simplify(self.scalar(expr))
        if constant(value) == 0:
            return Matrix(rows, columns, ())
        ones = algebra.multiply(algebra.ones(rows), algebra.transpose(algebra.ones(columns)))
        return algebra.scale(value, ones)

    def _product(self, factors: tuple[Expr, ...], shape: Shape) -> Matrix:
        algebra = self.algebra
        scalars, vectors, matrices = (
            [f for f in factors if len(self.shape(f)) == k] for k in range(3)
        )
        weights = (algebra.diagonal(self.matrix(vector)) for vector in vectors)
        if len(matrices) > 1:
            entries = algebra.named(("*", *sorted(matrices, key=str)), shape[0], shape[1])
            result = algebra.multiply(entries, *weights)
        elif matrices:
            result = algebra.multiply(self.matrix(matrices[0]), *weights)
        elif len(vectors) > 1:
            result = algebra.multiply(*weights, algebra.ones(shape[0]))
        else:
            result = self.matrix(vectors[0])
        return algebra.scale(algebra.scalars.simplify(self.scalar(joined("*", scalars))), result)

    def _function(self, call: App, size: Expr) -> Matrix:
        """The diagonal matrix of an elementwise function of vectors."""
        algebra = self.algebra
        match call:
            case App("**", (base, exponent)) if constant(exponent) in range(
                -MAX_POWER, MAX_POWER + 1
            ):
                count, factor = int(constant(exponent) or 0), algebra.diagonal(self.matrix(base))
                factor = algebra.inverse(factor) if count < 0 else factor
                return algebra.multiply(identity(size), *[factor] * abs(count))
            case App("exp", (inner,)) if (terms := self.matrix(inner).terms) and unsigned(
                terms[0][1]
            )[0]:
                opposite = algebra.scale(Num(-ONE.value), self.matrix(inner))
                return algebra.inverse(algebra.named(("exp", opposite), size, size, diagonal=True))
            case App(head) if head in FUNCTIONS and (body := definition_of(call)):
                if "Piecewise" not in body.heads and self.shape(body):
                    return algebra.diagonal(self.matrix(body))
        arguments = (self.broadcast(argument, (size,)) for argument in call.args)
        return algebra.named((call.head, *arguments), size, size, diagonal=True)
