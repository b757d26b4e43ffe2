"""`derive.fit` as scikit-learn estimators. Needs the `sklearn` extra."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from derive.errors import InputError
from derive.fitting.choosing import read_loss
from derive.fitting.design import Array, Matrix
from derive.fitting.fitter import fit
from derive.fitting.inputs import Loss, Named
from derive.fitting.model import gives_probabilities

__all__ = ["Classifier", "Regressor"]


class _Estimator(BaseEstimator):
    def __init__(
        self,
        loss: str | Loss,
        l2: float,
        params: Mapping[str, float] | None,
        fit_intercept: bool,
        method: str,
    ) -> None:
        self.loss, self.l2, self.params = loss, l2, params
        self.fit_intercept, self.method = fit_intercept, method

    def _fit(self, X: Matrix, y: Array, sample_weight: Any) -> Self:
        self.model_ = fit(
            Named(X, self.feature_names_in_) if hasattr(self, "feature_names_in_") else X,
            y,
            self.loss,
            self.l2,
            sample_weight=sample_weight,
            params=self.params,
            intercept=self.fit_intercept,
            method=self.method,
        )
        self.coef_, self.intercept_ = self.model_.coef, self.model_.intercept
        return self

    def _checked(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Classifier(ClassifierMixin, _Estimator):
    """A linear classifier of two classes. `l2` is 1/C; `model_` is the `derive` model."""

    def __init__(
        self,
        loss: str | Loss = "logistic_loss",
        l2: float = 1.0,
        *,
        params: Mapping[str, float] | None = None,
        fit_intercept: bool = True,
        method: str = "auto",
    ) -> None:
        super().__init__(loss, l2, params, fit_intercept, method)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise InputError("Only binary classification is supported; wrap in OneVsRestClassifier")
        loss = self._loss()
        if len(loss.labels or ()) != 2 and not gives_probabilities(loss):
            raise InputError(f"{loss.name} is not a loss for two classes; use Regressor")
        self.classes_, codes = np.unique(y, return_inverse=True)
        # As text, the codes are classes even to a loss that takes every label from 0 to 1.
        return self._fit(X, codes if loss.labels else codes.astype("U1"), sample_weight)

    def decision_function(self, X: Any) -> Array:
        X = self._checked(X)
        return self.model_.decision_function(X)

    def predict(self, X: Any) -> Array:
        X = self._checked(X)
        return self.classes_[self.model_.predict(X).astype(int)]

    @available_if(lambda self: gives_probabilities(self._loss()))
    def predict_proba(self, X: Any) -> Array:
        X = self._checked(X)
        return self.model_.predict_proba(X)

    def _loss(self) -> Loss:
        return read_loss(self.loss, {})[0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Regressor(RegressorMixin, _Estimator):
    """A linear model of a quantity. `l2` is Ridge's alpha; `model_` is the `derive` model."""

    def __init__(
        self,
        loss: str | Loss = "squared_loss",
        l2: float = 1.0,
        *,
        params: Mapping[str, float] | None = None,
        fit_intercept: bool = True,
        method: str = "auto",
    ) -> None:
        super().__init__(loss, l2, params, fit_intercept, method)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        X = self._checked(X)
        return self.model_.predict(X)
