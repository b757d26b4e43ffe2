"""Turn what users pass into arrays, or say where it is wrong."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from derive.errors import InputError, nearest
from derive.fitting.design import Array, Matrix

Loss = Any  # a member of derive.losses, or what derive.compile returns


class RowError(InputError):
    """A mistake in one row, which a caller that knows the row's source can point to."""

    def __init__(self, what: str, row: int, problem: str, column: object = None) -> None:
        place = what if column is None else f"{what}, column {column!r}"
        super().__init__(f"{place}, row {row}: {problem}")
        self.args = self.what, self.row, self.problem, self.column = what, row, problem, column


@dataclass(frozen=True)
class Named:
    """A matrix with names for its columns, where there is no data frame to carry them."""

    matrix: Matrix
    columns: Sequence[str]


def suggestion(name: str, known: Sequence[str]) -> str:
    meant = nearest(name, known)
    return f"did you mean {meant!r}?" if meant else f"choose from {listed(known)}"


def listed(items: Sequence[object], most: int = 12) -> str:
    shown = ", ".join(map(repr, items[:most]))
    return shown + (f" and {len(items) - most} more" if len(items) > most else "")


def column_names(X: Any) -> tuple[str, ...] | None:
    return tuple(map(str, X.columns)) if hasattr(X, "columns") else None


def read_matrix(X: Any) -> Matrix:
    """X as float64, dense or CSR, with no copy if it is that already. A vector is one column."""
    X = X.matrix if isinstance(X, Named) else X
    matrix = X if sparse.issparse(X) else _numbers(X, "X")
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"X must be a table with rows and columns, but has shape {matrix.shape}")
    if sparse.issparse(matrix):
        if matrix.dtype.kind == "c":
            raise InputError("X holds complex values, not real numbers")
        matrix = sparse.csr_array(matrix, dtype=float)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    return matrix


def require_finite(X: Matrix, names: Sequence[object]) -> None:
    """Point to the first entry of X that is NaN or infinite."""
    for row in np.flatnonzero(~np.isfinite(X @ np.ones(X.shape[1]))).tolist():
        entries = X[[row]].toarray()[0] if sparse.issparse(X) else X[row]
        for column in np.flatnonzero(~np.isfinite(entries)).tolist():
            raise RowError("X", row, _not_finite(entries[column]), names[column])


def require_no_giant(X: Matrix, theta: Array, names: Sequence[object]) -> None:
    """Refuse an entry so far out that it hides the rest of its column from the solver.

    Such an entry pins its standardised coefficient near zero, which shows where to look.
    """
    sizes = np.abs(theta[1:])
    for column in np.flatnonzero((sizes > 0) & (sizes < 1e-11))[:10].tolist():
        entries = X[:, [column]].toarray().ravel() if sparse.issparse(X) else X[:, column]
        distances = np.abs(entries - np.median(entries))
        row, others = int(distances.argmax()), np.sort(distances[distances > 0])
        if others.size and distances[row] > 1e14 * others[(len(others) - 1) // 2]:
            problem = f"{entries[row]:g} dwarfs the rest of its column; does it mean 'missing'?"
            raise RowError("X", row, problem, names[column])


def require_same_order(X: Any, other: Any, what: str) -> None:
    """Rows are paired by position, which is a trap if pandas would pair them otherwise."""
    ours, theirs = (getattr(table, "index", table) for table in (X, other))
    if not (hasattr(ours, "equals") and hasattr(theirs, "equals")) or ours.equals(theirs):
        return
    if len(ours) == len(theirs) and ours.isin(theirs).all():
        raise InputError(
            f"X and {what} have the same index in different orders; pass {what}.loc[X.index] to "
            f"pair rows by index, or {what}.to_numpy() to pair them by position"
        )


def read_weights(weights: Any, rows: int) -> Array | None:
    if weights is None:
        return None
    weights = _finite(
        _vector(_numbers(weights, "sample_weight"), "sample_weight", rows), "sample_weight"
    )
    for row in np.flatnonzero(weights < 0).tolist():
        raise RowError("sample_weight", row, f"{weights[row]:g} is negative")
    if not weights.any():
        raise InputError("every sample weight is zero")
    return weights


def read_labels(
    y: Any, rows: int, loss: Loss, params: Mapping[str, float], weights: Array | None
) -> tuple[Array, Array | None]:
    """The labels as the loss takes them and, for a binary loss, the user's own two."""
    if np.ma.is_masked(y):
        raise RowError("y", int(np.ma.getmaskarray(y).argmax()), "the value is missing")
    # NumPy would turn a NaN among texts into the text "nan".
    is_text = isinstance(y, list | tuple) and any(isinstance(label, str) for label in y)
    y = _vector(np.asarray(y, dtype=object if is_text else None), "y", rows)
    if len(loss.labels or ()) == 2:
        return _two_classes(y, loss.labels, weights)
    if loss.label_bounds == (0, 1) and isinstance(y[0], str):
        return _two_classes(y, loss.label_bounds, weights)
    y = _finite(_numbers(y, "y"), "y")
    if _complaint(loss, y, params):
        row = bisect_left(
            range(rows), True, key=lambda k: bool(_complaint(loss, y[: k + 1], params))
        )
        complaint = _complaint(loss, y[[row]], params)
        raise RowError("y", row, f"{y[row]:g} is outside the domain: {complaint}")
    return y, None


def _complaint(loss: Loss, labels: Array, params: Mapping[str, float]) -> str | None:
    """What the loss, which knows its own domain, has against these labels or parameters."""
    try:
        loss.value(labels, np.zeros(len(labels)), **params)
    except ValueError as error:
        return str(error)
    return None


def _two_classes(y: Array, codes: Sequence[float], weights: Array | None) -> tuple[Array, Array]:
    if y.dtype.kind == "f":
        _finite(y, "y")
    elif y.dtype.kind == "O":
        for row, label in enumerate(y):
            if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
                raise RowError("y", row, "the value is missing")
    is_first = y == y[0]
    second = is_first.argmin()
    is_second = y == y[second]
    if second and not (is_known := is_first | is_second).all():
        row = int(is_known.argmin())
        first, other, third = y[[0, second, row]].tolist()
        raise RowError(
            "y",
            row,
            f"{third!r} is a third class after {first!r} and {other!r}, but this loss takes two; "
            "for a quantity, choose a loss such as squared_loss or poisson_loss",
        )
    counted = is_first if weights is None else is_first[weights > 0]
    if counted.all() or not counted.any():
        only = y[[0 if counted[0] else second]].tolist()[0]
        raise InputError(f"y has only one class, {only!r}; a binary loss needs rows of two")
    classes, low, high = y[[0, second]], min(codes), max(codes)
    if isinstance(classes[0], str) != isinstance(classes[1], str):
        raise InputError(f"y mixes text and numbers: {listed(classes.tolist())}")
    if classes[0] > classes[1]:
        classes, is_second = classes[::-1], is_first
    return np.array([low, high], dtype=float).take(is_second.view(np.uint8)), classes


def _numbers(values: Any, what: str) -> Array:
    names = column_names(values)
    dtypes = values.dtypes if names else [getattr(values, "dtype", None)]
    for k, dtype in enumerate(dtypes):
        if getattr(dtype, "kind", "f") in "cmM":
            place = f"{what}, column {names[k]!r}" if names else what
            raise InputError(f"{place} holds {dtype} values, not real numbers")
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        cells = np.atleast_1d(np.asarray(values, dtype=object))
        for (row, *column), cell in np.ndenumerate(cells):
            try:
                float(cell)
            except (TypeError, ValueError):
                name = (names[column[0]] if names else column[0]) if column else None
                raise RowError(what, row, f"{cell!r:.60} is not a number", name) from None
        raise InputError(f"{what} cannot be read as numbers: {error}") from None


def _vector(values: Array, what: str, rows: int) -> Array:
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(f"X has {rows} rows, but {what} has shape {values.shape}")
    return values.ravel()


def _finite(values: Array, what: str) -> Array:
    if not (is_finite := np.isfinite(values)).all():
        row = int(is_finite.argmin())
        raise RowError(what, row, _not_finite(values[row]))
    return values


def _not_finite(value: float) -> str:
    return "the value is missing (NaN)" if np.isnan(value) else f"{value} is not a finite number"
