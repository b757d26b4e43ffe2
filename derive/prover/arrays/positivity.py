"""What is known of signs: semidefinite matrices, their quadratic forms, and Cauchy-Schwarz."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

from derive.language.expression import ONE, App, Expr, Num, Var, app, joined
from derive.prover.arrays.building import Unsupported
from derive.prover.arrays.entries import by_entries
from derive.prover.arrays.translation import Translation
from derive.prover.arrays.words import Matrix, identity
from derive.prover.scope import Scope

MAX_PAIRS = 15

Factor = tuple[Expr, bool]  # an array, and whether it is transposed


class Sign(IntEnum):
    """Of `v @ M @ v` for every `v` other than zero. `M` need not be symmetric."""

    UNKNOWN = 0
    SEMIDEFINITE = 1
    DEFINITE = 2


@dataclass(frozen=True)
class Form:
    """`trace(half.T @ middle @ half)`, with a semidefinite middle."""

    half: Matrix
    middle: Matrix
    sign: Sign


class Positivity:
    def __init__(self, translation: Translation, scope: Scope) -> None:
        self.translation, self.algebra = translation, translation.algebra
        self.scope = scope

    def facts(self) -> Iterator[Expr]:
        """The signs of the determinants, traces and quadratic forms translated so far."""
        forms = self._forms()
        for measure, value in list(self.translation.measures.items()):
            if sign := self._of_measure(measure):
                yield app(">" if sign == Sign.DEFINITE else ">=", value, 0)
        for form in forms:
            value = self._pairing(form, form)
            yield app(">=", value, 0)
            plain = Form(form.half, identity(form.half.rows), Sign.DEFINITE)
            if form != plain and form.sign == Sign.DEFINITE:
                length = self._pairing(plain, plain)
                yield app("or", app(">", value, 0), app("=", length, 0))

    def _of_measure(self, measure: App) -> Sign:
        match measure:
            case App("trace", (App("@", pair),)) if self._alike(pair):
                is_symmetric = self.algebra.is_symmetric(self.translation.matrix(pair[0]))
                return min(map(self.sign, pair)) if is_symmetric else Sign.UNKNOWN
            case App("det" | "trace", (matrix,)):
                return self.sign(matrix)
            case App("index", (matrix, row, column)) if row == column:
                return self.sign(matrix)
        return Sign.UNKNOWN

    def bounds(self, roots: bool) -> Iterator[Expr]:
        """Cauchy-Schwarz, for the norm of a product and for two forms with the same middle."""
        for measure, value in list(self.translation.measures.items()):
            match measure:
                case App("norm", (App("@", factors),)):
                    norms = (self.translation.scalar(app("norm", factor)) for factor in factors)
                    yield app("<=", value, joined("*", norms))
        forms = [form for form in self._forms() if self.algebra.is_symmetric(form.middle)]
        for form in list(forms):
            is_weighted = all(self.algebra.is_diagonal(word) for word, _ in form.middle.terms)
            if is_weighted and ("ones", form.half.rows) in self.algebra.names:
                forms.append(Form(self.algebra.ones(form.half.rows), form.middle, form.sign))
            if form.half.rows == form.half.columns:
                forms.append(Form(identity(form.half.rows), form.middle, form.sign))
        pairs = [
            (one, other)
            for one, other in combinations(dict.fromkeys(forms), 2)
            if one.middle == other.middle and one.half.columns == other.half.columns
        ]
        for one, other in pairs[:MAX_PAIRS]:
            a, b = self._pairing(one, one), self._pairing(other, other)
            between = self._pairing(one, other)
            if roots:
                limit = app("sqrt", a) * app("sqrt", b)
                yield from (app("<=", between, limit), app("<=", -between, limit))
            else:
                yield app("<=", between**2, a * b)

    def _pairing(self, one: Form, other: Form) -> Expr:
        algebra = self.algebra
        return algebra.trace(algebra.multiply(algebra.transpose(one.half), one.middle, other.half))

    def _forms(self) -> list[Form]:
        forms: list[Form] = []
        for measure in list(self.translation.measures):
            match measure:
                case App("norm", (array,)) | App("total", (App("**", (array, Num(2))),)):
                    forms += self._within([(array, True), (array, False)])
                case App("total", (array,)) if pair := self.translation.pair(array):
                    forms += self._in_trace(
                        self._factors(pair[0], True)[1] + self._factors(pair[1])[1]
                    )
                case App("@", (weights, App("**", (array, Num(2))))):
                    forms += self._within(
                        [(array, True), (app("diag", weights), False), (array, False)]
                    )
                case App("trace", (array,)):
                    forms += self._in_trace(self._factors(array)[1])
                case App("@"):
                    forms += self._within(self._factors(measure)[1])
        return list(dict.fromkeys(forms))

    def _in_trace(self, factors: list[Factor]) -> Iterator[Form]:
        for cut in range(len(factors)):
            yield from self._within(factors[cut:] + factors[:cut])

    def _within(self, factors: list[Factor]) -> Iterator[Form]:
        """The forms in a product that reads the same from both ends, around any middle."""
        depth = self._mirrored(factors)
        if not depth:
            return
        algebra, middle = self.algebra, factors[depth:-depth]
        half = self._product(factors[-depth:])
        yield Form(half, identity(half.rows), Sign.DEFINITE)
        if (sign := self._of_product(middle)) and middle:
            yield Form(half, self._product(middle), sign)
        match middle:
            case [(App("inv", (inner,)), _)] if sign and algebra.is_symmetric(
                self._product(middle)
            ):
                solved = algebra.multiply(self._product(middle), half)
                yield Form(solved, self.translation.matrix(inner), sign)
            case [(App("diag", (entries,)), _)] if not sign and self._of_entries(-entries):
                opposite = self.translation.matrix(app("diag", -entries))
                yield Form(half, opposite, Sign.SEMIDEFINITE)
            case [(App("+", terms), transposed)] if self._alike(terms):
                for term in terms:
                    inner_factors = self._factors(term, transposed)[1]
                    yield from self._within([*factors[:depth], *inner_factors, *factors[-depth:]])

    def sign(self, matrix: Expr) -> Sign:
        scalars, factors = self._factors(matrix)
        sign = self._of_product(factors)
        return min(sign, self._of_entries(joined("*", scalars))) if sign and scalars else sign

    def _of_product(self, factors: list[Factor]) -> Sign:
        if self._mirrored(factors):
            one_to_one = self.algebra.is_one_to_one(self._product(factors[-1:]))
            middle = self._of_product(factors[1:-1])
            return middle if one_to_one else min(middle, Sign.SEMIDEFINITE)
        match factors:
            case [] | [(App("eye"), _)]:
                return Sign.DEFINITE
            case [(Var(name), _)] if name in self.scope.domain.positive_definite:
                return Sign.DEFINITE
            case [(App("diag", (entries,)), _)]:
                return self._of_entries(entries)
            case [(App("inv", (inner,)), _)] if sign := self.sign(inner):
                symmetric = self.algebra.is_symmetric(self.translation.matrix(inner))
                return Sign.DEFINITE if symmetric else sign
            case [(App("+", terms), _)] if self._alike(terms):
                signs = [self.sign(term) for term in terms]
                if all(signs):
                    return max(signs)
        matrix = self._product(factors)
        is_projection = self.algebra.multiply(self.algebra.transpose(matrix), matrix) == matrix
        return Sign.SEMIDEFINITE if is_projection else Sign.UNKNOWN

    def _of_entries(self, entries: Expr) -> Sign:
        with suppress(Unsupported):
            entry, scope = by_entries(entries, self.scope)
            if scope.shows_directly(app(">", entry, 0)):
                return Sign.DEFINITE
            if scope.shows_directly(app(">=", entry, 0)):
                return Sign.SEMIDEFINITE
        return Sign.UNKNOWN

    def _alike(self, terms: tuple[Expr, ...]) -> bool:
        """Whether a sum adds its terms without broadcasting."""
        return len(set(map(self.translation.shape, terms))) == 1

    def _mirrored(self, factors: list[Factor]) -> int:
        """How many factors at the start are the transposes of those at the end."""
        for depth in range(len(factors) // 2):
            last, transposed = factors[-1 - depth]
            if self._product([factors[depth]]) != self._product([(last, not transposed)]):
                return depth
        return len(factors) // 2

    def _product(self, factors: list[Factor]) -> Matrix:
        row, matrix = self.translation.row, self.translation.matrix
        return self.algebra.multiply(*(row(f) if flip else matrix(f) for f, flip in factors))

    def _factors(self, expr: Expr, transposed: bool = False) -> tuple[list[Expr], list[Factor]]:
        """An array as scalars times a product of matrices, with a vector as a column."""
        shape = self.translation.shape
        parts: list[Factor]
        scalars: list[Expr] = []
        match expr:
            case App("T", (inner,)):
                parts = [(inner, len(shape(inner)) == 2)]
            case App("@", (left, right)):
                is_row = len(shape(left)) == 1
                parts = (
                    [(right, True), (left, False)] if is_row else [(left, False), (right, False)]
                )
            case App("outer", (left, right)):
                parts = [(left, False), (right, True)]
            case App("neg", (inner,)):
                scalars, parts = [-ONE], [(inner, False)]
            case App("/", (top, bottom)) if not shape(bottom):
                scalars, parts = [ONE / bottom], [(top, False)]
            case App("*", args) if all(len(shape(arg)) < 2 for arg in args):
                scalars, (*weights, last) = [a for a in args if not shape(a)], filter(shape, args)
                parts = [(app("diag", joined("*", weights)), False)] * bool(weights) + [
                    (last, False)
                ]
            case App("*", args) if len(arrays := list(filter(shape, args))) == 1:
                scalars, parts = [a for a in args if not shape(a)], [(arrays[0], False)]
            case _:
                return [], [(expr, transposed)]
        factors: list[Factor] = []
        for part, flip in parts[::-1] if transposed else parts:
            more, inner_factors = self._factors(part, flip != transposed)
            scalars, factors = scalars + more, factors + inner_factors
        return scalars, factors
