"""Laws that hold for every generated loss."""

import math
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from derive import losses
from derive.codegen import stamps
from derive.codegen.accuracy import measure
from derive.codegen.problems import read_problem
from derive.codegen.program import OUTPUTS
from derive.derivation import loss_names
from derive.losses import cross_entropy, focal_loss, hinge_loss, huber_loss, logistic_loss

pytestmark = pytest.mark.filterwarnings("error")
INF = math.inf


@pytest.fixture(params=losses.__all__)
def loss(request):
    return getattr(losses, request.param)


def data(loss, count):
    rng = np.random.default_rng(0)
    return rng.choice(loss.labels or (0.25, 1.0), count), rng.normal(size=count) ** 7


def test_the_package_has_what_the_library_exports():
    assert sorted(loss_names()) == losses.__all__


def test_the_file_is_fresh(loss):
    assert stamps.is_fresh(Path(losses.__file__).with_name(f"_{loss.name}.py"))


def test_accuracy_against_ball_arithmetic(loss):
    def positional(method):
        return lambda y, f, *more: method(y, f, **dict(zip(loss.parameters, more, strict=True)))

    functions = [positional(getattr(loss, output)) for output in OUTPUTS]
    for worst in measure(read_problem(loss.name, verify=False), functions, count=300, seed=7):
        assert worst.points > 290
        assert worst.ulps <= (4 if loss is logistic_loss else 16), str(worst)


def test_fused_blocked_and_single_calls_agree(loss):
    y, f = data(loss, 30_000)
    value, gradient = loss.value_and_gradient(y, f)
    np.testing.assert_allclose([value, gradient], [loss(y, f), loss.gradient(y, f)], 1e-14)
    some = slice(None, None, 997)
    np.testing.assert_allclose(value[some], list(map(loss, y[some], f[some])), 1e-14)
    np.testing.assert_allclose(value[some], loss(y[some], f[some]), 1e-14)


def test_shapes_and_types(loss):
    assert isinstance(loss(1, 0.5), np.float64)
    assert loss.hessian([[1], [1]], [0, 1, 2]).shape == (2, 3)
    assert loss.gradient([], []).shape == loss.gradient(np.ones(0), np.ones(0)).shape == (0,)
    assert loss(np.array([1, 1]), np.float32([0.5, 2])).dtype == np.float32
    assert loss(np.ones(2), np.float32([0.5, 2])).dtype == np.float64


def test_nan_passes_through(loss):
    for output in OUTPUTS:
        result = getattr(loss, output)([1, math.nan, 1], [math.nan, 0.5, 0.5])
        assert np.isnan(result).tolist() == [True, True, False]


def test_an_output_may_be_an_input(loss):
    y, f = data(loss, 100)
    expected = loss.value_and_gradient(y, f)
    result = loss.value_and_gradient(y, f, out=(f, y))
    assert result[0] is f
    np.testing.assert_allclose(result, expected, 1e-14)


def test_it_pickles(loss):
    copy, mean = pickle.loads(pickle.dumps((loss, loss.mean)))
    assert copy(1, 2) == loss(1, 2)
    assert mean is None or mean(2) == loss.mean(2)


@pytest.mark.parametrize(
    ("function", "y", "f", "expected"),
    [
        (logistic_loss, 1, -800, 800),
        (logistic_loss, 1, 50, math.exp(-50)),
        (logistic_loss, 1, INF, 0),
        (logistic_loss, -1, INF, INF),
        (logistic_loss.gradient, -1, INF, 1),
        (cross_entropy, 1, 50, math.exp(-50)),
        (cross_entropy, 1, INF, 0),
        (cross_entropy.gradient, 1, 50, -math.exp(-50)),
        (cross_entropy.gradient, 0.25, -INF, -0.25),
        (losses.poisson_loss, 2, INF, INF),
        (losses.poisson_loss, 0, -INF, 0),
        (losses.probit_loss.hessian, 1, -INF, 1),
        (hinge_loss.gradient, 1, 1, 0),
        (hinge_loss.gradient, -1, -1, 0),
        (huber_loss.gradient, 0, INF, 1),
    ],
)
def test_extremes_and_kinks(function, y, f, expected):
    assert function(y, f) == pytest.approx(expected, rel=1e-15, abs=0)


def test_parameters_are_keywords():
    assert (huber_loss(0, 3), huber_loss(0, 3, delta=2)) == (2.5, 4)
    assert focal_loss(1, 0.3, gamma=0) == pytest.approx(logistic_loss(1, 0.3))
    with pytest.raises(ValueError, match="delta > 0"):
        huber_loss(0, 3, delta=0)


@pytest.mark.parametrize(
    ("function", "label", "message"),
    [
        (logistic_loss, 0, r"y in \{-1, 1\}, but got y = 0.*cross_entropy"),
        (cross_entropy, -1, "logistic_loss"),
        (losses.gamma_loss, 0, "y > 0"),
    ],
)
def test_a_bad_label_is_an_error(function, label, message):
    y = np.ones(50_000)
    y[-1] = label
    with pytest.raises(ValueError, match=message):
        function.hessian(y, 0.5)


def test_memory_is_the_outputs_and_a_fixed_scratch_space():
    y, f = data(logistic_loss, 1_000_000)
    labels = y.astype(np.int8)
    tracemalloc.start()
    logistic_loss.value_and_gradient(labels, f)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * f.nbytes + 2_000_000


def test_importing_the_losses_loads_nothing_heavy():
    heavy = {"sympy", "scipy.special", "flint", "derive.language"}
    script = f"from derive.losses import *; import sys; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
