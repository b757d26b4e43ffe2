"""The JAX and PyTorch back ends, in the real frameworks."""

import math
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import derive
from derive.codegen import backends
from derive.errors import InputError


@cache
def compiled(target, backend):
    return derive.compile(target, backend=backend)


@pytest.fixture(params=["jax", "torch"])
def framework(request):
    module = pytest.importorskip(request.param, reason=f"pip install '.[{request.param}]' to test")
    if request.param == "jax":
        array, transforms, jit = module.numpy.asarray, module, module.jit
    else:
        array, transforms, jit = module.tensor, module.func, lambda function: function
    return SimpleNamespace(
        name=request.param,
        loss=compiled("logistic_loss", request.param),
        array=array,
        **{name: getattr(transforms, name) for name in ("grad", "vmap", "jacfwd")},
        jit=jit,
    )


def test_the_framework_differentiates_with_the_stable_derivatives(framework):
    y, f = framework.array([1.0] * 4), framework.array([-800.0, 0.0, 40.0, 900.0])
    slope = framework.grad(framework.loss.value, argnums=1)
    tail = math.exp(-40)
    expected = {
        framework.loss.value: [800, math.log(2), tail, 0],
        slope: [-1, -0.5, -tail, 0],
        framework.grad(slope, argnums=1): [0, 0.25, tail, 0],
        framework.jacfwd(slope, argnums=1): [0, 0.25, tail, 0],
    }
    for function, values in expected.items():
        result = np.asarray(framework.jit(framework.vmap(function))(y, f))
        assert result.dtype == np.float32
        np.testing.assert_allclose(result, values, 1e-6)


def test_broadcasting_sums_the_gradient(framework):
    labels = framework.array([1, 1, -1])
    slope = framework.grad(lambda f: framework.loss(labels, f).sum())(framework.array(0.0))
    assert float(slope) == -0.5


def test_infinite_scores_give_limits_and_nan_passes_through(framework):
    f = framework.array([math.inf, -math.inf, math.nan, 0.0])
    value, slope = framework.jit(framework.loss.value_and_gradient)(1, f)
    np.testing.assert_allclose(value, [0, math.inf, math.nan, math.log(2)], 1e-6)
    np.testing.assert_allclose(slope, [0, -1, math.nan, -0.5], 1e-6)


def test_a_bad_label_raises_or_where_it_cannot_gives_nan(framework):
    y, f = framework.array([1.0, 0.0]), framework.array([0.0, 0.0])
    with pytest.raises(ValueError, match=r"y = 0.*cross_entropy"):
        framework.loss(y, f)
    traced = framework.jit(framework.vmap(framework.loss.value))(y, f)
    np.testing.assert_allclose(traced, [math.log(2), math.nan], 1e-6)


def test_no_derivative_is_silently_zero(framework):
    huber, one = compiled("huber_loss", framework.name), framework.array(1.0)
    with pytest.raises(ValueError, match="hold y fixed"):
        framework.grad(huber.value)(one, 3 * one)
    with pytest.raises(ValueError, match="hold delta fixed"):
        framework.grad(lambda delta: huber(one, 3 * one, delta=delta))(one)
    with pytest.raises(ValueError, match="no derivative of the hessian"):
        framework.grad(huber.hessian, argnums=1)(one, one)
    assert float(framework.grad(lambda f: huber(one, f, delta=0.5))(3 * one)) == 0.5


def test_accuracy_is_measured_in_both_precisions(framework):
    accuracy = framework.loss.accuracy
    assert {worst.dtype for worst in accuracy.outputs} == {"float32", "float64"}
    assert accuracy.worst.ulps <= 6


def test_backward_in_pytorch():
    torch = pytest.importorskip("torch")
    f = torch.tensor([-710.0, 0.0], dtype=torch.float64, requires_grad=True)
    loss = compiled("logistic_loss", "torch")
    loss(1, f).sum().backward()
    assert f.grad.tolist() == [-1, -0.5]
    assert torch.autograd.gradgradcheck(lambda f: loss(-1, f), f.detach().div(300).requires_grad_())
    assert loss(1, f.detach().bfloat16()).dtype == torch.bfloat16


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install jax"):
        derive.compile("exp(x)", backend="jax")


@pytest.mark.parametrize(
    ("formula", "x", "slope"),
    [
        ("digamma(x)", -0.5, math.pi**2 / 2 + 4),
        ("-log(erfc(x)/2)", 30.0, 60.0332964),
    ],
)
def test_special_functions_under_tracing(framework, formula, x, slope):
    gradient = framework.jit(framework.vmap(compiled(formula, framework.name).gradient))
    assert float(gradient(framework.array([x]))[0]) == pytest.approx(slope, rel=1e-5)
