import math

import mpmath as mp
import numpy as np
import pytest

import derive
from derive.losses import cross_entropy, logistic_loss

pytest.importorskip("numba")
from derive.codegen.runtime import elementary


@pytest.fixture(scope="module")
def loss():
    return derive.compile("logistic_loss", backend="numba")


def spread(low, high, count=400):
    return 10 ** np.random.default_rng(0).uniform(low, high, count)


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("exp", [*spread(-20, 2.85), *-spread(-20, 2.85), *spread(-1, 1)]),
        ("expm1", [*spread(-300, 2.85), *-spread(-20, 3), *spread(-1, 1), *-spread(-1, 1)]),
        ("sinh", [*spread(-300, 2.85), *-spread(-2, 2)]),
        ("cosh", [*spread(-20, 2.85), *-spread(-2, 2)]),
        ("tanh", [*spread(-300, 3), *-spread(-2, 2)]),
        ("log", [*spread(-320, 308), *spread(-0.5, 0.5)]),
        ("log1p", [*spread(-300, 308), *-spread(-20, -1e-9), *spread(-1, 1)]),
    ],
)
def test_elementary_functions_are_within_three_ulp(name, points):
    function = getattr(elementary, f"_{name}")
    with mp.workdps(40):
        for x in points:
            truth = getattr(mp, name)(mp.mpf(float(x)))
            assert abs(function(x) - truth) <= 3 * math.ulp(float(truth)), x


@pytest.mark.parametrize("name", ["exp", "expm1", "sinh", "cosh", "tanh", "log", "log1p"])
def test_elementary_functions_agree_with_numpy_at_the_edges(name):
    edges = [
        0.0,
        -1.0,
        -2.0,
        709.78,
        709.79,
        711.0,
        -745.0,
        -746.0,
        5e-324,
        math.inf,
        -math.inf,
        math.nan,
    ]
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(edges)
    np.testing.assert_allclose(list(map(getattr(elementary, f"_{name}"), edges)), expected, 1e-15)


@pytest.mark.parametrize("count", [0, 1, 1000, 600_001])
def test_it_agrees_with_the_numpy_back_end_on_any_number_of_threads(loss, count):
    rng = np.random.default_rng(count)
    y, f = rng.choice([-1.0, 1.0], count), rng.normal(size=count) * 3
    f[::97], f[5::101], f[7::103] = -900, np.inf, np.nan
    np.testing.assert_allclose(
        loss.value_and_gradient(y, f), logistic_loss.value_and_gradient(y, f), 2e-15
    )


def test_it_behaves_like_a_ufunc(loss):
    scores = np.linspace(-5, 5, 600_000, dtype=np.float32).reshape(-1, 4).T[::2]
    assert loss(1, scores).dtype == np.float32
    np.testing.assert_allclose(loss(1, scores), logistic_loss(1, scores), 1e-6)
    assert loss(-1, 800) == 800
    assert loss([[1], [-1]], [0, 0, 0]).shape == (2, 3)
    given = np.linspace(-1, 1, 5)
    expected = logistic_loss(1, given)
    assert loss(1, given, out=given) is given
    np.testing.assert_allclose(given, expected, 1e-15)


def test_a_bad_label_is_an_error_on_another_thread_too(loss):
    y = np.ones(600_000)
    y[-1] = 0
    with pytest.raises(ValueError, match=r"y = 0.*cross_entropy"):
        loss(y, y)


def test_a_function_that_numba_lacks_is_left_to_numpy():
    compiled = derive.compile("loggamma(x)", where="x > 0", backend="numba")
    assert compiled.gradient(1.0) == pytest.approx(-float(mp.euler), rel=1e-14)


def test_a_loop_of_several_forms_agrees_with_the_numpy_back_end():
    rng = np.random.default_rng(0)
    y, f = rng.integers(2, size=2000).astype(float), rng.normal(size=2000) * 20
    fused = derive.compile("cross_entropy", backend="numba").value(y, f)
    np.testing.assert_allclose(fused, cross_entropy(y, f), 1e-14)
