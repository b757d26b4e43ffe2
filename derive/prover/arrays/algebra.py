"""Matrices by name, with their inverses, diagonals and elementwise functions."""

from collections.abc import Hashable

from derive.language.expression import ONE, ZERO, Expr, Num
from derive.prover.arrays.scalars import Scalars
from derive.prover.arrays.words import Matrix, Word, Words, identity


class Algebra(Words):
    def __init__(self, scalars: Scalars) -> None:
        super().__init__(scalars)
        self.names: dict[Hashable, int] = {}
        self.inverses: dict[Matrix, Matrix] = {}  # only of matrices known to be invertible
        self.inverted: dict[int, Matrix] = {}  # what each letter for an inverse is the inverse of

    def named(
        self,
        key: Hashable,
        rows: Expr,
        columns: Expr,
        symmetric: bool = False,
        diagonal: bool = False,
    ) -> Matrix:
        """An arbitrary matrix, the same one whenever the key is the same."""
        if key not in self.names:
            symmetric = symmetric or diagonal
            self.names[key] = self.letter(rows, columns, symmetric=symmetric, diagonal=diagonal)
        return self.add(self.word((self.names[key],)))

    def ones(self, size: Expr) -> Matrix:
        if size == ONE:
            return identity(size)
        known = ("ones", size) in self.names
        column = self.named(("ones", size), size, ONE)
        if not known:
            (letter,) = column.terms[0][0]
            self.rules[self.letters[letter].transpose, letter] = Matrix(ONE, ONE, (((), size),))
        return column

    def is_symmetric(self, matrix: Matrix) -> bool:
        return self.add(matrix) == self.transpose(matrix)

    def is_diagonal(self, word: Word) -> bool:
        return all(self.letters[letter].diagonal for letter in word)

    def diagonal(self, column: Matrix) -> Matrix:
        """The diagonal matrix of a column."""
        size = column.rows
        result = Matrix(size, size, ())
        for word, factor in column.terms:
            cut = next((k for k in range(len(word)) if not self.is_diagonal(word[: k + 1])), 0)
            rest = self._diagonal_of(word[cut:], size)
            term = self.multiply(self.word(word[:cut], size), rest)
            result = self.add(result, self.scale(factor, term))
        return result

    def _diagonal_of(self, word: Word, size: Expr) -> Matrix:
        ones = self.ones(size)
        if self.word(word) == ones:
            return identity(size)
        if (key := ("diag", word)) not in self.names:
            weight = self.order(word)[0]
            self.names[key] = self.letter(size, size, symmetric=True, diagonal=True, weight=weight)
            self.equate(self.multiply(self.word((self.names[key],)), ones), self.word(word))
        return self.word((self.names[key],))

    def inverse(self, matrix: Matrix) -> Matrix:
        """The inverse of a matrix, which the caller knows to exist."""
        if matrix not in self.inverses:
            self.inverses[matrix] = self._inverse(matrix)
        return self.add(self.inverses[matrix])

    def _inverse(self, matrix: Matrix) -> Matrix:
        size = matrix.rows
        match matrix.terms:
            case [(word, factor)] if factor != ONE:
                rest = self.inverse(self.word(word, size))
                return self.scale(self.scalars.over(ONE, factor), rest)
            case [((), _)]:
                return matrix
            case [((letter,), _)] if letter in self.inverted:
                return self.inverted[letter]
            case [(word, _)] if len(squares := self.squares(word)) > 1:
                return self.multiply(*(self.inverse(self.word(part)) for part in squares[::-1]))
        symmetric = self.is_symmetric(matrix)
        diagonal = symmetric and all(self.is_diagonal(word) for word, _ in matrix.terms)
        weight = max((self.order(word)[0] for word, _ in matrix.terms), default=1)
        letter = self.letter(size, size, symmetric=symmetric, diagonal=diagonal, weight=weight)
        result, transposed = self.word((letter,)), self.transpose(matrix)
        self.inverted |= {self.letters[letter].transpose: transposed, letter: matrix}
        self.inverses[transposed] = self.word(self.reversed((letter,)))
        self.equate(self.multiply(result, matrix), identity(size))
        self.equate(self.multiply(matrix, result), identity(size))
        return result

    def is_invertible(self, word: Word) -> bool:
        """Whether a square word is already known to have an inverse."""
        return all(
            self.word(part) in self.inverses or (len(part) == 1 and part[0] in self.inverted)
            for part in self.squares(word)
        )

    def is_one_to_one(self, matrix: Matrix) -> bool:
        """Whether `M` or `M.T @ M` is already known to have an inverse."""
        for square in (matrix, self.multiply(self.transpose(matrix), matrix)):
            match square.terms:
                case [(word, Num())] if square.rows == square.columns and self.is_invertible(word):
                    return True
        return False

    def squares(self, word: Word) -> list[Word]:
        """A square word cut into as many square words as it can be."""
        sizes = [self.letters[letter].rows for letter in word]
        cuts = [place for place, size in enumerate(sizes) if size == sizes[0]]
        return [word[a:b] for a, b in zip(cuts, [*cuts[1:], len(word)], strict=False)]

    def value(self, matrix: Matrix) -> Expr:
        """The entry of a 1 x 1 matrix."""
        return self.trace(matrix) if matrix.terms else ZERO
