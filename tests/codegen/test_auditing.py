import math

import numpy as np
import pytest
from scipy.special import expit

import derive

SOFTPLUS = "log(1 + exp(x))"


def test_accurate_code_passes():
    assert derive.audit(lambda x: np.logaddexp(0, x), SOFTPLUS)
    assert derive.audit(expit, SOFTPLUS, output="gradient", dtype="float32")


def test_an_overflow_is_found_near_where_it_starts():
    found = derive.audit(lambda x: np.log1p(np.exp(x)), SOFTPLUS)
    assert not found
    assert (found.result, found.ulps) == (math.inf, math.inf)
    assert 709 < found.input["x"] < 720
    assert "inaccurate" in repr(found)


def test_a_cancellation_is_found_in_code_for_plain_numbers():
    found = derive.audit(lambda x: 1 - math.cos(x), "1 - cos(x)", where="-1 < x < 1")
    assert found.ulps > 1e12
    assert abs(found.input["x"]) < 1e-6


def test_a_slip_in_a_gradient_is_found():
    assert not derive.audit(lambda y, f: -y * expit(y * f), "logistic_loss", output="gradient")
    assert derive.audit(lambda y, f: -y * expit(-y * f), "logistic_loss", output="gradient")


def test_the_soft_margin_loss_of_pytorch_overflows():
    torch = pytest.importorskip("torch")

    def theirs(y, f):
        score, label = torch.tensor(f), torch.tensor(y)
        return torch.nn.functional.soft_margin_loss(score, label, reduction="none")

    found = derive.audit(theirs, "log(1 + exp(-y*f))", ["y", "f"], where="y in {-1, 1}")
    assert found.result == math.inf
    assert -720 < found.input["y"] * found.input["f"] < -709


def test_a_function_that_is_not_elementwise_is_refused():
    with pytest.raises(derive.InputError, match="elementwise"):
        derive.audit(lambda x: np.exp(x).sum(), "exp(x)")
