"""The design matrix as the solvers see it, read a cache-sized block of rows at a time.

Solvers work on Z = [1, X - centre] * factor, so that no column's units or offset reach them.
A large dense Z is never stored. A factor of zero switches a column, or the intercept, off.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from derive.fitting.threads import add_up, thread_count

Array = np.ndarray
Matrix = Any  # an array or a SciPy CSR array

_BLOCK_ENTRIES = 2**18
_SURVEYED_ROWS = 33
# An offset this many times a column's spread would cost four digits if it were taken off late.
_LARGE_OFFSET = 1e4


@dataclass(frozen=True)
class Design:
    X: Matrix
    centre: Array  # one entry a column
    factor: Array  # one more, in front, for the intercept
    _samples: dict[int, "Design"] = field(default_factory=dict, init=False)

    @classmethod
    def standardise(cls, X: Matrix, intercept: bool, l2: float) -> "Design":
        """Choose a centre and a factor for each column. Rough ones do, so few rows are read."""
        rows = X[:: max(1, X.shape[0] // _SURVEYED_ROWS)]
        centre, spread = (_survey_sparse if sparse.issparse(X) else _survey)(rows, intercept)
        spread[spread == 0] = 1
        factor = np.empty(len(centre) + 1)
        factor[0], factor[1:] = intercept, 1 / np.hypot(spread, (l2 / X.shape[0]) ** 0.5)
        return cls(X, centre, factor)

    def every(self, stride: int) -> "Design":
        """The design of every `stride`-th row, in the same coordinates."""
        if stride == 1:
            return self
        if stride not in self._samples:
            self._samples[stride] = replace(self, X=self.X[::stride])
        return self._samples[stride]

    def without(self, columns: list[int]) -> "Design":
        factor = self.factor.copy()
        factor[columns] = 0
        return replace(self, factor=factor)

    def original(self, theta: Array) -> Array:
        """Turn coefficients of Z into the intercept and coefficients of X, along the last axis."""
        coef = theta * self.factor
        coef[..., 0] -= coef[..., 1:] @ self.centre
        return coef

    @cached_property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.X)

    @cached_property
    def entries(self) -> int:
        return self.X.size + self.X.shape[0]  # a sparse array's size counts what it stores

    @property
    def is_small(self) -> bool:
        return self.entries <= 2 * _BLOCK_ENTRIES

    @cached_property
    def parts(self) -> list[slice]:
        n, d = self.X.shape
        if self.is_small:
            return [slice(0, n)]
        # Each block returns d numbers, or d * d, which must not outweigh its own entries.
        size = 16 * _BLOCK_ENTRIES if self.is_sparse else max(_BLOCK_ENTRIES, 1024 * d)
        count = thread_count() * -(-self.entries // (size * thread_count()))
        edges = [n * k // count for k in range(count + 1)]
        return [slice(start, stop) for start, stop in pairwise(edges) if start < stop]

    def total(self, term: Callable[[slice], Any]) -> Any:
        """Add up `term` over the blocks of rows."""
        return add_up(term, self.parts)

    def block(self, rows: slice) -> Matrix:
        """One of the `parts` of Z."""
        return self._stored[rows.start] if self._stored else self.take(rows)

    def operator(self, rows: slice) -> Matrix:
        """Something that multiplies vectors as `block(rows)` does, without a copy if possible."""
        if self._stored or not self._can_standardise_late:
            return self.block(rows)
        return _Implicit(self.X[rows], self)

    def take(self, rows: slice | Array) -> Matrix:
        X = self.X[rows]
        if self.is_sparse:
            ones = sparse.csr_array(np.ones((X.shape[0], 1)))
            if self.centre.any():
                X = X - ones @ sparse.csr_array(self.centre[None])
            Z = sparse.hstack([ones, X], format="csr")
            Z.data *= self.factor[Z.indices]
            return Z
        # NumPy is quick along the axis that is long and contiguous.
        narrow = X.shape[1] < 64 or X.strides[0] < X.strides[1]
        Z = np.empty((len(X), len(self.factor)), order="F" if narrow else "C")
        Z[:, 0], Z[:, 1:] = 1, X
        Z -= np.concatenate([[0], self.centre])
        Z *= self.factor
        return Z

    def scores(self, theta: Array) -> Array:
        """Z @ theta."""
        result = np.empty(self.X.shape[0])

        def fill(rows: slice) -> int:
            result[rows] = self.operator(rows) @ theta
            return 0

        self.total(fill)
        return result

    def column_sums(self, weights: Array) -> Array:
        """weights @ Z."""
        return self.total(lambda rows: weights[rows] @ self.operator(rows))

    def gram(self, weights: Array) -> Array:
        """Z.T @ diag(weights) @ Z."""
        if weights[0] == weights[-1] and (weights == weights[0]).all():
            return weights[0] * self._plain_gram
        return self.total(lambda rows: self._block_gram(rows, weights[rows]))

    def square_sums(self, weights: Array) -> Array:
        """The diagonal of `gram(weights)`."""
        return self.total(lambda rows: weights[rows] @ self.block(rows) ** 2)

    def _block_gram(self, rows: slice, weights: Array | None) -> Array:
        if weights is not None and 2 * np.count_nonzero(weights) < len(weights):
            used = np.flatnonzero(weights)
            Z = self.block(rows)[used] if self._stored else self.take(rows.start + used)
            weights = weights[used]
        else:
            Z = self.block(rows)
        if self.is_sparse:
            return (Z.T @ (Z if weights is None else sparse.diags_array(weights) @ Z)).toarray()
        if weights is not None:
            if (self._stored and Z.shape[1] < 16) or weights.min(initial=0) < 0:
                return np.dot(Z.T * weights, Z)
            Z = np.multiply(Z, np.sqrt(weights)[:, None], out=None if self._stored else Z)
        return np.dot(Z.T, Z)  # half the work, since BLAS sees the symmetry

    @cached_property
    def _plain_gram(self) -> Array:
        """Kept, since least squares asks for it again and again."""
        return self.total(lambda rows: self._block_gram(rows, None))

    @cached_property
    def _stored(self) -> dict[int, Matrix]:
        if self.is_sparse or self.entries <= _BLOCK_ENTRIES // 2:
            return {rows.start: self.take(rows) for rows in self.parts}
        return {}

    @cached_property
    def _can_standardise_late(self) -> bool:
        return bool(np.all(np.abs(self.centre) * self.factor[1:] < _LARGE_OFFSET))


@dataclass(frozen=True)
class _Implicit:
    """Rows of Z that standardise the vectors they multiply, in place of themselves."""

    X: Array
    design: Design
    __array_ufunc__ = None  # makes NumPy leave `vector @ self` to us

    def __matmul__(self, theta: Array) -> Array:
        coef = self.design.original(theta)
        scores = self.X @ coef[1:]
        scores += coef[0]
        return scores

    def __rmatmul__(self, weights: Array) -> Array:
        # `dot` lets other threads run, where `@` does not, but it would copy a strided block.
        sums = np.dot(weights, self.X) if self.X.flags.forc else weights @ self.X
        total = weights.sum()
        return np.concatenate([[total], sums - total * self.design.centre]) * self.design.factor


def _survey(rows: Array, centred: bool) -> tuple[Array, Array]:
    """Each column's median, if wanted, and a spread that one outlier does not decide."""
    ranked = np.sort(rows if centred else np.abs(rows), axis=0)
    low, middle, high = (ranked[len(rows) * quarter // 4] for quarter in (1, 2, 3))
    if not centred:
        return np.zeros_like(middle), np.where(high > 0, high, ranked[-1])
    return middle, np.where(high > low, high - low, ranked[-1] - ranked[0])


def _survey_sparse(rows: Matrix, centred: bool) -> tuple[Array, Array]:
    """The same, but only full columns are centred, so that the others stay sparse."""
    centre, spread = np.zeros(rows.shape[1]), abs(rows).max(axis=0).toarray().ravel()
    full = np.flatnonzero(np.bincount(rows.indices) == rows.shape[0])
    centre[full], spread[full] = _survey(rows[:, full].toarray(), centred)
    return centre, spread
