"""Data on which fitters are known to go wrong. Exact answers are from mpmath at 60 digits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import derive

pytestmark = pytest.mark.filterwarnings("error")

x = np.arange(1.0, 9.0)
MIXED = [0, 0, 1, 0, 1, 0, 1, 1]
COUNTS = 1000 * np.array([2, 3, 7, 8, 20, 30, 50, 90])
INTERCEPT, SLOPE = -2.673379620894, 0.5940843601986


@pytest.mark.parametrize(
    ("X", "y", "loss", "expected"),
    [
        (x * 1e9, MIXED, "logistic_loss", (INTERCEPT, SLOPE / 1e9)),
        (x + 1e9, MIXED, "logistic_loss", (-594084362.872, SLOPE)),
        ([0, 1], [2, 6], "poisson_loss", (0.6931471805599, 1.098612288668)),
        (1000 * x, COUNTS, "poisson_loss", (7.052796873325, 5.431852748392e-4)),
        (x, 3 - 2 * x, "squared_loss", (3, -2)),
    ],
    ids=["units", "offset", "saturated", "large counts", "exact line"],
)
def test_a_finite_optimum_is_found_without_a_warning(X, y, loss, expected):
    model = derive.fit(X, y, loss)
    assert_allclose([model.intercept, *model.coef], expected, rtol=1e-11)


@pytest.mark.parametrize(
    "loss",
    ["logistic_loss", "probit_loss", "cross_entropy", "hinge_loss", "squared_hinge_loss"],
)
@pytest.mark.parametrize(
    ("dose", "y"), [(x, x > 4), (x > 4, [0, 1, 0, 1, 1, 1, 1, 1])], ids=["complete", "partial"]
)
def test_separation_names_the_column(dose, y, loss):
    X = pd.DataFrame({"dose": dose})
    with pytest.raises(derive.FitError, match=r"column 'dose' predicts.*l2"):
        derive.fit(X, y, loss)
    assert derive.fit(X, y, loss, l2=1).coef[0] > 0


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_separation_of_one_row_in_many(binary, form):
    X, y = binary(20_000, 4)
    X[:, 2] = X[:, 0]
    X[123, 2] += 1
    with pytest.raises(derive.FitError, match=r"columns (0, 2|2, 0) together"):
        derive.fit(form(X), y)


def test_a_group_whose_counts_are_all_zero():
    with pytest.raises(derive.FitError, match="column 1 predicts"):
        derive.fit(np.c_[x, x > 6], [1, 0, 3, 2, 0, 4, 0, 0], "poisson_loss")


@pytest.mark.parametrize("l2", [0, 1])
def test_counts_that_are_all_zero(l2):
    with pytest.raises(derive.FitError, match="intercept"):
        derive.fit(x, 0 * x, "poisson_loss", l2)


def test_the_least_overlap_is_not_separation():
    model = derive.fit([1, 2, 3, 4.000001, 4, 5, 6, 7], x > 4)
    assert -model.intercept / model.coef[0] == pytest.approx(4, rel=1e-3)


def test_a_bounded_loss_that_runs_away_without_separation():
    with pytest.raises(derive.FitError, match="levels off"):
        derive.fit(x > 4, [0, 0, 0, 1, 0, 1, 1, 1], "sigmoidal_loss")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_dependent_columns_are_named_and_the_predictions_stand(form):
    X = form(np.c_[x, 2 * x, 0 * x + 0.1])
    with pytest.warns(UserWarning, match="column 1 follows from 0; column 2 is constant"):
        model = derive.fit(X, MIXED)
    assert_allclose(model.decision_function(X), INTERCEPT + SLOPE * x, atol=1e-11)
    assert_allclose(model.stderr, [*derive.fit(x, MIXED).stderr, np.nan, np.nan])


def test_a_penalty_makes_dependent_columns_unique():
    first, second = derive.fit(np.c_[x, 2 * x], MIXED, l2=1).coef
    assert second == pytest.approx(2 * first)


def test_nearly_dependent_columns_are_kept():
    X = np.vander(np.linspace(0, 1, 50), 8)[:, :-1]
    assert_allclose(derive.fit(X, X.sum(axis=1) + 1, "squared_loss").coef, 1, rtol=1e-8)


def test_a_bounded_loss_whose_intercept_runs_away_despite_the_penalty():
    with pytest.raises(derive.FitError, match="endless intercept"):
        derive.fit(x, x == 4, "sigmoidal_loss", l2=1)
