"""A fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from derive.errors import InputError
from derive.fitting import inputs
from derive.fitting.design import Array
from derive.fitting.summary import Summary, Term, convergence_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Information:
    """The observed information, in the coordinates of a `Design`."""

    hessian: Array
    centre: Array
    factor: Array
    dispersion: float
    freedom: float  # of the dispersion's estimate; infinite if it is known

    def standard_errors(self) -> Array:
        """For the intercept, then each coefficient; NaN for one that was held at zero."""
        lower = cholesky(self.hessian, lower=True)
        root = solve_triangular(lower, np.eye(len(lower)), lower=True)
        root[:, 0] -= root[:, 1:] @ (self.centre * self.factor[1:])
        errors = np.sqrt(self.dispersion) * np.linalg.norm(root, axis=0) * self.factor
        return np.where(self.factor == 0, np.nan, errors)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    coef: Array
    intercept: float
    columns: tuple[str, ...] | None  # where X had names
    classes: Array | None  # of a binary loss, in order; a high score means the second
    loss: inputs.Loss
    params: Mapping[str, float]
    l2: float
    rows: int
    history: Array  # the objective at the start and after each iteration
    support_vectors: Array | None  # for a loss with a kink, the rows that hold the fit in place
    _has_intercept: bool
    _information: Information | None

    @property
    def stderr(self) -> Array | None:
        """Standard errors of `coef`; None unless the fit is a maximum of a likelihood."""
        return None if self._errors is None else self._errors[1:]

    @property
    def intercept_stderr(self) -> float | None:
        return None if self._errors is None or not self._has_intercept else float(self._errors[0])

    @cached_property
    def _errors(self) -> Array | None:
        return self._information.standard_errors() if self._information else None

    def decision_function(self, X: Any) -> Array:
        """The raw score of each row. A data frame's columns are matched by name."""
        names = inputs.column_names(X)
        if self.columns and names and names != self.columns:
            if missing := [name for name in self.columns if name not in names]:
                raise InputError(f"X lacks the columns {inputs.listed(missing)}")
            X = X[[X.columns[names.index(name)] for name in self.columns]]
        matrix = inputs.read_matrix(X)
        if matrix.shape[1] != len(self.coef):
            raise InputError(
                f"X has {matrix.shape[1]} columns, but the model was fitted on {len(self.coef)}"
            )
        with np.errstate(all="ignore"):
            scores = matrix @ self.coef + self.intercept
            if not np.isfinite(scores).all():
                inputs.require_finite(matrix, self.columns or range(len(self.coef)))
        return scores

    def predict(self, X: Any) -> Array:
        """The mean of each row or, for a binary loss, its label."""
        scores, mean = self.decision_function(X), self.loss.mean
        if self.classes is None:
            return mean(scores, **self.params) if mean else scores
        if mean:
            return self.classes[(mean(scores, **self.params) > 0.5).astype(int)]
        first, second = (
            self.loss.value(np.full(len(scores), label), scores, **self.params)
            for label in sorted(self.loss.labels or self.loss.label_bounds)
        )
        return self.classes[(second < first).astype(int)]

    def predict_proba(self, X: Any) -> Array:
        """The probabilities of the two classes, a column for each."""
        if not gives_probabilities(self.loss):
            raise InputError(f"{self.loss.name} gives no probabilities; logistic_loss does")
        second = self.loss.mean(self.decision_function(X), **self.params)
        return np.column_stack([1 - second, second])

    def summary(self) -> Summary:
        """The table of coefficients, as text that a notebook shows as a table."""
        settings = {**self.params, "l2": self.l2}
        facts = [f"{self.rows:,} rows", *(f"{name} = {v:g}" for name, v in settings.items() if v)]
        facts.append(f"objective {self.history[-1]:.8g}")
        if self.support_vectors is not None:
            facts.append(f"{len(self.support_vectors):,} support vectors")
        notes = [f"{self.loss.name}: {', '.join(facts)}"]
        if self.classes is not None:
            first, second = self.classes.tolist()
            notes.append(f"A higher score means {second!r}, a lower one {first!r}.")
        return Summary.of(notes, self._terms())

    def plot(self) -> "Figure":
        """Draw how the objective fell."""
        return convergence_figure(self.history, self.loss.name)

    def _terms(self) -> list[Term]:
        from scipy.special import stdtr

        names = ["(intercept)", *(self.columns or (f"x{k}" for k in range(len(self.coef))))]
        coef = np.concatenate([[self.intercept], self.coef])
        errors = p_values = np.full(len(coef), np.nan)
        if self._information and self._errors is not None:
            errors = self._errors
            with np.errstate(all="ignore"):
                p_values = 2 * stdtr(self._information.freedom, -np.abs(coef / errors))
        terms = list(map(Term, names, coef.tolist(), errors.tolist(), p_values.tolist()))
        return terms if self._has_intercept else terms[1:]

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def gives_probabilities(loss: inputs.Loss) -> bool:
    return bool(loss.mean) and (len(loss.labels or ()) == 2 or loss.label_bounds == (0, 1))
