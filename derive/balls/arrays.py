"""Vectors, matrices and sequences, with entries of any kind of number."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from itertools import cycle, repeat
from math import prod
from typing import Any, Literal

from flint import arb, fmpq, fmpq_mat

from derive.balls import primitives
from derive.balls.numbers import ONE, ZERO, Number, Undefined, Unknown, reciprocal

Value = Any  # a number or an Array
Ending = Literal["cycles", "stays", "stops"]


class OutOfRange(Undefined):
    """An index that the array does not have."""


class Array:
    """Entries row by row. Indices start at 1, and arithmetic is elementwise."""

    __slots__ = ("entries", "shape")

    def __init__(self, shape: tuple[int, ...], entries: list[Number]) -> None:
        self.shape, self.entries = shape, entries

    def __add__(self, other: Value) -> Array:
        return elementwise(operator.add, self, other)

    def __mul__(self, other: Value) -> Array:
        return elementwise(operator.mul, self, other)

    def __neg__(self) -> Array:
        return elementwise(operator.neg, self)

    def __sub__(self, other: Value) -> Array:
        return self + -other

    def __rsub__(self, other: Value) -> Array:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def offset(self, indices: Sequence[int]) -> int:
        """Where an entry, or the first of a row, is kept."""
        position = 0
        for index, size in zip(indices, self.shape, strict=False):
            if not 1 <= index <= size:
                raise OutOfRange("an index is out of range")
            position = position * size + index - 1
        return position * prod(self.shape[len(indices) :])

    def at(self, indices: Sequence[int]) -> Value:
        start, rest = self.offset(indices), self.shape[len(indices) :]
        return (
            Array(rest, self.entries[start : start + prod(rest)]) if rest else self.entries[start]
        )

    def replaced(self, indices: Sequence[int], value: Number) -> Array:
        entries = self.entries.copy()
        entries[self.offset(indices)] = value
        return Array(self.shape, entries)

    def rows(self) -> list[list[Number]]:
        width = self.shape[-1]
        return [self.entries[k : k + width] for k in range(0, len(self.entries), width)]


class Table:
    """A sequence: a window from index 0, outside which it cycles, stays level, or stops."""

    def __init__(self, window: Array, ending: Ending = "cycles") -> None:
        self.window, self.ending = window, ending
        self.changed: dict[tuple[int, ...], Number] = {}
        self.read: set[tuple[int, ...]] = set()

    def at(self, indices: Sequence[int]) -> Number:
        self.read.add(key := tuple(indices))
        if key in self.changed:
            return self.changed[key]
        size, position = self.window.shape[0], 0
        if len(indices) != len(self.window.shape):
            raise Unknown("a sequence has another number of indices")
        for index in indices:
            if self.ending != "cycles" and not 0 <= index < size:
                if self.ending == "stops":
                    raise OutOfRange("an index is past the entries that were drawn")
                index = 0 if index < 0 else size - 1
            position = position * size + index % size
        return self.window.entries[position]

    def replaced(self, indices: Sequence[int], value: Number) -> Table:
        table = Table(self.window, self.ending)
        table.changed, table.read = {**self.changed, tuple(indices): value}, self.read
        return table


def entries_of(value: Value) -> list[Number]:
    if type(value) is Table:
        return [*value.window.entries, *value.changed.values()]
    return value.entries if type(value) is Array else [value]


def elementwise(function: Callable[..., Number], *values: Value) -> Value:
    """Broadcast as NumPy does: a vector stands for each row of a matrix."""
    arrays = [value for value in values if type(value) is Array]
    if not arrays:
        return function(*values)
    largest = max(arrays, key=lambda array: len(array.shape))
    columns = (
        repeat(v) if type(v) is not Array else v.entries if v is largest else cycle(v.entries)
        for v in values
    )
    return Array(largest.shape, list(map(function, *columns)))


def _array(value: Value) -> Array:
    if type(value) is not Array:
        raise Unknown("an empty sum of arrays has no shape")
    return value


def total(value: Value) -> Number:
    return sum(entries_of(value), ZERO)


def transpose(value: Value) -> Array:
    if len(_array(value).shape) == 1:
        return value
    columns = zip(*value.rows(), strict=True)
    return Array(value.shape[::-1], [entry for column in columns for entry in column])


def matmul(left: Value, right: Value) -> Value:
    rows, columns = _array(left).rows(), transpose(right).rows()
    entries = [sum(map(operator.mul, row, column), ZERO) for row in rows for column in columns]
    shape = left.shape[:-1] + right.shape[1:]
    return Array(shape, entries) if shape else entries[0]


def diagonal(entries: list[Number]) -> Array:
    size = len(entries)
    matrix = Array((size, size), [ZERO] * size**2)
    matrix.entries[:: size + 1] = entries
    return matrix


def trace(matrix: Value) -> Number:
    return sum(_array(matrix).entries[:: matrix.shape[0] + 1], ZERO)


def _adjugate(matrix: Array) -> tuple[Array, Number]:
    """With the determinant, by Faddeev and LeVerrier: no pivots, so no signs are needed."""
    size = matrix.shape[0]
    adjugate, product, coefficient = diagonal([ONE]), matrix, trace(matrix)
    for k in range(2, size + 1):
        adjugate = diagonal([coefficient] * size) - product
        product = matmul(matrix, adjugate)
        coefficient = trace(product) * fmpq(1, k)
    return adjugate, coefficient


def _exact_matrix(matrix: Value) -> fmpq_mat | None:
    exact = all(type(entry) is fmpq for entry in _array(matrix).entries)
    return fmpq_mat(*matrix.shape, matrix.entries) if exact else None


def det(matrix: Value) -> Number:
    exact = _exact_matrix(matrix)
    return _adjugate(matrix)[1] if exact is None else exact.det()


def inv(matrix: Value) -> Array:
    exact = _exact_matrix(matrix)
    if exact is not None and exact.det() != 0:
        return Array(matrix.shape, exact.inv().entries())
    adjugate, determinant = _adjugate(matrix)
    return adjugate * reciprocal(determinant)


def _norm(array: Value) -> Number:
    square = total(array * array)
    if type(square) is arb and square.contains(0):
        return arb(0).union(square.abs_upper().sqrt())
    return primitives.sqrt(square)


def _softmax(vector: Value) -> Array:
    weights = elementwise(primitives.exp, _array(vector))
    return weights * reciprocal(total(weights))


OPERATIONS: dict[str, Callable[..., Value]] = {
    "@": matmul,
    "T": transpose,
    "inv": inv,
    "det": det,
    "trace": trace,
    "total": total,
    "diag": lambda vector: diagonal(_array(vector).entries),
    "norm": _norm,
    "softmax": _softmax,
    "logsumexp": lambda vector: primitives.log(total(elementwise(primitives.exp, _array(vector)))),
}
