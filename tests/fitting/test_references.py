"""Fits against published values and other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

import derive


def dataset(name):
    data = getattr(sm.datasets, name).load_pandas()
    return data.exog, data.endog


def estimates(model):
    return np.r_[model.intercept, model.coef], np.r_[model.intercept_stderr, model.stderr]


def test_greenes_logit_on_spector_and_mazzeo():
    coef, _ = estimates(derive.fit(*dataset("spector")))
    assert_allclose(coef, [-13.0213, 2.8261, 0.0952, 2.3787], atol=5e-5)


@pytest.mark.parametrize(
    ("name", "loss", "peer"),
    [
        ("spector", "logistic_loss", sm.Logit),
        ("anes96", "logistic_loss", sm.Logit),
        ("fair", "logistic_loss", sm.Logit),
        ("fair", "cross_entropy", sm.Logit),
        ("spector", "probit_loss", sm.Probit),
        ("anes96", "probit_loss", sm.Probit),
        ("fair", "probit_loss", sm.Probit),
        ("randhie", "poisson_loss", sm.Poisson),
        ("stackloss", "squared_loss", sm.OLS),
        ("copper", "squared_loss", sm.OLS),
        ("ccard", "squared_loss", sm.OLS),
    ],
)
def test_agrees_with_statsmodels(name, loss, peer):
    X, y = dataset(name)
    if peer in (sm.Logit, sm.Probit):
        y = (y > y.median() if name == "anes96" else y > 0).astype(float)
    options = {} if peer is sm.OLS else {"disp": 0, "tol": 1e-12}
    expected = peer(y, sm.add_constant(X)).fit(**options)
    model = derive.fit(X, y, loss)
    assert_allclose(estimates(model), [expected.params, expected.bse], rtol=1e-7)
    assert_allclose([term.p_value for term in model.summary().terms], expected.pvalues, rtol=1e-4)


@pytest.mark.filterwarnings("ignore:.*link function")
@pytest.mark.parametrize(
    ("name", "loss", "family"),
    [
        ("cpunish", "poisson_loss", sm.families.Poisson()),
        ("scotland", "gamma_loss", sm.families.Gamma(sm.families.links.Log())),
    ],
)
def test_agrees_with_the_observed_information_of_a_glm(name, loss, family):
    X, y = dataset(name)
    peer = sm.GLM(y, sm.add_constant(X), family)
    coef = peer.fit(tol=1e-13).params
    errors = np.sqrt(np.linalg.inv(-peer.hessian(coef, observed=True)).diagonal())
    assert_allclose(estimates(derive.fit(X, y, loss)), [coef, errors], rtol=1e-6)


def test_nists_certified_longley_values():
    certified = [
        (-3482258.63459582, 890420.383607373),
        (15.0618722713733, 84.9149257747669),
        (-0.358191792925910e-01, 0.334910077722432e-01),
        (-2.02022980381683, 0.488399681651699),
        (-1.03322686717359, 0.214274163161675),
        (-0.511041056535807e-01, 0.226073200069370),
        (1829.15146461355, 455.478499142212),
    ]
    model = derive.fit(*dataset("longley"), "squared_loss")
    assert_allclose(np.transpose(estimates(model)), certified, rtol=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
def test_the_penalty_is_scikit_learns(binary, intercept):
    X, y = binary(300, 5)
    X, weights = X * [1, 10, 0.1, 1, 1] + 2, np.linspace(0, 2, 300)
    options = {"sample_weight": weights, "intercept": intercept, "method": "newton"}
    peers = {
        "logistic_loss": LogisticRegression(C=1 / 7, solver="newton-cholesky", tol=1e-12),
        "squared_loss": Ridge(alpha=7),
    }
    for loss, peer in peers.items():
        peer.set_params(fit_intercept=intercept).fit(X, y, weights)
        model = derive.fit(X, y, loss, 7, **options)
        assert_allclose(model.coef, peer.coef_.ravel(), rtol=1e-8)
        assert_allclose(model.intercept, peer.intercept_, rtol=1e-8)


@pytest.mark.parametrize(
    ("n", "d", "l2", "form"),
    [(200, 3, 1, np.array), (40, 90, 5, np.array), (300, 8, 0.1, sparse.csr_array)],
)
def test_the_hinge_is_no_worse_than_libsvm(binary, n, d, l2, form):
    X, y = binary(n, d)
    model = derive.fit(form(X), y, "hinge_loss", l2)
    peer = SVC(kernel="linear", C=1 / l2, tol=1e-7).fit(X, y)

    def objective(coef, scores):
        return np.maximum(0, 1 - (2 * y - 1) * scores).sum() + l2 / 2 * (coef**2).sum()

    ours = objective(model.coef, model.decision_function(X))
    assert ours <= objective(peer.coef_, peer.decision_function(X)) * (1 + 1e-11)
    assert model.history[-1] == pytest.approx(ours)
    assert model.support_vectors.tolist() == sorted(peer.support_)
    assert (model.predict(X) == peer.predict(X)).all()


def test_a_compiled_absolute_loss_reaches_the_linear_programs_optimum():
    X, y = map(np.array, dataset("stackloss"))
    model = derive.fit(X, y, derive.compile("Abs(y - f)", args=["y", "f"], wrt="f"))
    A = np.hstack([sm.add_constant(X), np.eye(21), -np.eye(21)])
    bounds = [(None, None)] * 4 + [(0, None)] * 42
    expected = linprog([0] * 4 + [1] * 42, A_eq=A, b_eq=y, bounds=bounds).x[:4]
    assert_allclose(np.r_[model.intercept, model.coef], expected, rtol=1e-8)
