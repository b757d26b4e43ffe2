"""Determinants as products of simpler ones."""

from collections.abc import Iterator

from derive.language.expression import ONE, Expr
from derive.prover.arrays.algebra import Algebra
from derive.prover.arrays.words import Matrix, Word, identity
from derive.prover.tidy import power, times


def determinant(matrix: Matrix, algebra: Algebra) -> Expr:
    if matrix.rows == ONE or not matrix.terms:
        return algebra.value(matrix)
    if len(matrix.terms) == 1:
        ((word, factor),) = matrix.terms
        parts = (_of_word(part, algebra) for part in algebra.squares(word))
        return times(ONE if factor == ONE else power(factor, matrix.rows), *parts)
    *others, (last, shift) = matrix.terms
    if not last and not algebra.scalars.is_nonzero(shift):  # a characteristic polynomial
        turned = _turned(Matrix(matrix.rows, matrix.rows, tuple(others)), algebra)
        if turned.rows == matrix.rows:
            matrix = algebra.add(turned, algebra.scale(shift, identity(matrix.rows)))
    # Every way to write it as det(pivot) * det(I + rest) is tried, so equal ones choose alike.
    both = (matrix, algebra.transpose(matrix))
    choices = [choice for one in both for choice in _pivots(one, algebra)]
    if not choices:
        return algebra.scalars.atom(("det", min(both, key=_rank)))
    pivot, rest = min(choices, key=lambda choice: _rank(choice[1]))
    if rest.rows == ONE or all(not word for word, _ in rest.terms):
        remaining = determinant(algebra.add(identity(rest.rows), rest), algebra)
    else:
        remaining = algebra.scalars.atom(("det of one plus", rest))
    if pivot.terms != (((), ONE),) or rest.rows != matrix.rows:
        algebra.scalars.scope.note("Sylvester's determinant identity")
    return times(determinant(pivot, algebra), remaining)


def _of_word(word: Word, algebra: Algebra) -> Expr:
    if len(word) == 1 and word[0] in algebra.inverted:
        return ONE / determinant(algebra.inverted[word[0]], algebra)
    return algebra.scalars.atom(("det", min(word, algebra.reversed(word))))


def _pivots(matrix: Matrix, algebra: Algebra) -> Iterator[tuple[Matrix, Matrix]]:
    for word, factor in matrix.terms:
        if algebra.is_invertible(word) and algebra.scalars.is_nonzero(factor):
            pivot = Matrix(matrix.rows, matrix.rows, ((word, factor),))
            rest = algebra.multiply(algebra.inverse(pivot), algebra.subtract(matrix, pivot))
            yield pivot, _turned(rest, algebra)


def _turned(rest: Matrix, algebra: Algebra) -> Matrix:
    """The plainest matrix that gives the same det(I + rest), as det(I + AB) = det(I + BA)."""
    if len(rest.terms) != 1 or not rest.terms[0][0]:
        return rest
    ((word, factor),) = rest.terms
    least = algebra.least_turn(word)
    if (lighter := algebra.lighter_turn(least)) is not None:
        return _turned(algebra.scale(factor, lighter), algebra)
    size = algebra.letters[least[0]].rows
    return Matrix(size, size, ((least, factor),))


def _rank(matrix: Matrix) -> tuple[int, int, list[tuple[Word, str]]]:
    length = sum(len(word) for word, _ in matrix.terms) if matrix.rows != ONE else 0
    return len(matrix.terms), length, [(word, str(factor)) for word, factor in matrix.terms]
