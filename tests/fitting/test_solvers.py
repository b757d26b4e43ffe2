"""Every route through the solvers ends at the optimum."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_info

import derive
from derive import losses


def logistic_gap(X, y, l2, model):
    """The share of the objective that plain Newton steps from the model can still remove."""
    A, signs = np.column_stack([np.ones(len(y)), X]), 2 * y - 1
    theta, penalty = np.r_[model.intercept, model.coef], np.r_[0, np.full(X.shape[1], l2)]
    values = []
    for _ in range(3):
        margins = signs * (A @ theta)
        values.append(np.logaddexp(0, -margins).sum() + penalty @ theta**2 / 2)
        hessian = A.T * (expit(margins) * expit(-margins)) @ A + np.diag(penalty)
        theta -= np.linalg.solve(hessian, penalty * theta - (signs * expit(-margins)) @ A)
    return values[0] / min(values) - 1


@pytest.mark.parametrize("name", sorted(set(losses.__all__) - {"hinge_loss"}))
@pytest.mark.parametrize("method", ["auto", "newton", "lbfgs", "gradient_descent"])
def test_each_method_minimises_each_smooth_loss(binary, name, method):
    loss, (X, y) = getattr(losses, name), binary(150, 3)
    y = 2 * y - 1 if loss.labels else (y + np.linspace(0.1, 1, 150)) / 2
    model = derive.fit(X, y, name, 0.5, method=method)

    def objective(theta):
        return loss(y, theta[0] + X @ theta[1:]).sum() + theta[1:] @ theta[1:] / 4

    least = minimize(objective, np.zeros(4), tol=1e-9).fun
    assert objective(np.r_[model.intercept, model.coef]) == pytest.approx(least, rel=1e-8)
    assert np.all(np.diff(model.history) <= 1e-9)


@pytest.mark.parametrize(("n", "d"), [(60_000, 12), (3000, 200), (40, 300)])
@pytest.mark.parametrize(
    "kind", ["sorted", "unscaled", "rare class", "indicators", "heavy tails", "twins", "periodic"]
)
def test_awkward_data_reach_the_promised_gap(binary, n, d, kind):
    X, y = binary(n, d, intercept=-np.log(n / 20) if kind == "rare class" else 0.3)
    rng = np.random.default_rng(1)
    if kind == "sorted":
        X, y = X[np.argsort(y)], np.sort(y)
    elif kind == "unscaled":
        X = (X + 5) * np.logspace(-3, 3, d)
    elif kind == "indicators":
        X[:, d // 2 :] = rng.random((n, d - d // 2)) < 5 / n
    elif kind == "heavy tails":
        X /= np.abs(rng.standard_normal((n, d)))
    elif kind == "twins":
        X[:, 1] = X[:, 0] + 0.01 * X[:, 1]
    elif kind == "periodic":  # the rows that are sampled say the opposite of the others
        X[::17] *= -10
    assert logistic_gap(X, y, 0.1, derive.fit(X, y, l2=0.1)) < 1e-8


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize("outlier", [1e6, 1e9, 1e12])
@pytest.mark.parametrize("n", [200, 30_000])
def test_a_huge_entry_that_agrees_with_the_fit_changes_nothing(binary, n, outlier, l2):
    X, y = binary(n, 3)
    expected = derive.fit(X[1:], y[1:], l2=l2)
    column = np.abs(expected.coef).argmax()
    X[0, column] = outlier * np.sign(expected.coef[column]) * (2 * y[0] - 1)
    assert_allclose(derive.fit(X, y, l2=l2).coef, expected.coef, atol=1e-3)


@pytest.mark.parametrize("fill", [1e20, 1e37])
def test_a_fill_value_is_refused(binary, fill):
    X, y = binary(200, 3)
    X[7, 1] = fill
    with pytest.raises(derive.InputError, match=r"column 1, row 7: .* dwarfs"):
        derive.fit(X, y, l2=1)


@pytest.mark.parametrize("name", ["huber_loss", "log_cosh_loss"])
def test_a_robust_loss_on_residuals_far_wider_than_its_bend(binary, name):
    X, _ = binary(300, 4)
    y = 1e5 * (X.sum(axis=1) + np.random.default_rng(2).standard_normal(300))
    slopes = getattr(losses, name).gradient(y, derive.fit(X, y, name).predict(X))
    assert_allclose(np.r_[slopes.sum(), slopes @ X], 0, atol=1e-6)


@pytest.mark.parametrize("n", [100, 50_000])
@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, sparse.csr_array, sparse.csc_matrix, lambda X: X.repeat(2, 1)[:, ::2]],
)
def test_the_layout_of_x_does_not_matter(binary, n, form):
    X, y = binary(n, 11)
    X[X < 0] = 0
    X[:, 0] += 1e7
    expected, model = derive.fit(X, y), derive.fit(form(X), y)
    assert_allclose([model.coef, model.stderr], [expected.coef, expected.stderr], rtol=1e-6)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.integers(-150, 150), min_size=2, max_size=2),
    st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=2),
    st.sampled_from(["logistic_loss", "poisson_loss", "squared_loss"]),
)
def test_units_and_offsets_do_not_matter(powers, offsets, loss):
    rng = np.random.default_rng(3)
    X, y, units = rng.integers(9, size=(40, 2)), rng.integers(2, size=40), 8.0 ** np.array(powers)
    expected, model = derive.fit(X, y, loss), derive.fit((X + offsets) * units, y, loss)
    assert_allclose(model.coef * units, expected.coef, rtol=1e-8)
    assert_allclose(model.stderr * units, expected.stderr, rtol=1e-7)


@pytest.mark.parametrize(
    ("loss", "l2"), [("logistic_loss", 0), ("squared_loss", 0), ("hinge_loss", 1)]
)
def test_a_weight_is_a_repeat(binary, loss, l2):
    X, y = binary(60, 2)
    counts = np.arange(60) % 4
    X[0] = 1e30  # has no weight
    model = derive.fit(X, y, loss, l2, sample_weight=counts)
    expected = derive.fit(X.repeat(counts, axis=0), y.repeat(counts), loss, l2)
    assert_allclose(model.coef, expected.coef, rtol=1e-8)
    if not l2:
        assert_allclose(model.stderr, expected.stderr, rtol=1e-7)


def test_a_wide_sparse_matrix_stays_sparse():
    rng = np.random.default_rng(4)
    X = sparse.random_array((2000, 100_000), density=2e-4, format="csr", random_state=rng)
    y = rng.integers(2, size=2000)
    model, peak = with_peak_memory(lambda: derive.fit(X, y, l2=0.5))
    assert peak < 100e6  # dense, it would take 1.6 GB
    residuals = model.predict_proba(X)[:, 1] - y
    assert_allclose(residuals @ X + 0.5 * model.coef, 0, atol=1e-3)


@pytest.mark.parametrize("l2", [0, 1])
def test_a_dense_matrix_is_neither_copied_nor_changed(binary, l2):
    X, y = binary(200_000, 50)
    X.flags.writeable = False
    threads = [library["num_threads"] for library in threadpool_info()]
    _, peak = with_peak_memory(lambda: derive.fit(X, y, l2=l2).stderr)
    assert peak < X.nbytes / 2
    assert threads == [library["num_threads"] for library in threadpool_info()][: len(threads)]


def with_peak_memory(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("loss", ["logistic_loss", "hinge_loss"])
@pytest.mark.parametrize("l2", [0, 1])
def test_an_unconverged_fit_is_an_error(binary, loss, l2):
    with pytest.raises(derive.FitError, match=r"did not converge.*raise max_iter"):
        derive.fit(*binary(100, 5), loss, l2, max_iter=1)


def test_a_kinked_loss_that_is_not_a_v_is_refused(binary):
    loss = derive.compile("Max(0, Abs(y - f) - 1/10)", args=["y", "f"], wrt="f")
    with pytest.raises(derive.FitError, match="two straight lines"):
        derive.fit(*binary(50, 2), loss, 1)
