import pickle
import runpy

import numpy as np
import pytest
from scipy import special

import derive
from derive.codegen.runtime import numerics


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("log(1 + exp(x)", {}, "column"),
        ("a*b", {}, "say which of a, b"),
        ("a*b", {"args": ["a"]}, "leave out b"),
        ("a*b", {"args": ["a", "b", "a"]}, "different names"),
        ("x + 1", {"wrt": "t"}, "cannot differentiate by t"),
        ("x + 1", {"args": ["x", "y + 1"]}, "not the name of a variable"),
        ("2 + 2", {}, "no variable"),
        ("Integral(t, (t, 0, x))", {"wrt": "x"}, "only elementwise"),
        ("Sum(x, (i, 1, n))", {}, "only elementwise"),
        ("norm(w)", {"where": "w in R^3"}, "only elementwise"),
        ("x*x", {"where": ["x > 1", "x < 0"]}, "contradict"),
        ("10**400*x", {}, "too large"),
        ("x + log(-1)", {}, "undefined"),
        ("x/0", {}, "divides by zero"),
        ("x*x", {"where": "x in {1, 2}"}, "finite set"),
        ("+".join(f"exp({k}*x)" for k in range(150)), {}, "too large to compile"),
        ("x*x", {"backend": "fortran"}, "unknown back end"),
        ("logistic_los", {}, "logistic_loss"),
        ("logistic_loss", {"wrt": "y"}, "from its derivation"),
    ],
)
def test_bad_input_is_named(target, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.compile(target, **options)


def test_names_that_python_or_the_module_uses_are_only_variables():
    code = derive.compile("lambda*np + out*t1**2 + t1**2", args=["lambda", "np", "out", "t1"])
    assert code.args == ("lambda_", "np_", "out_", "t1")
    assert code.value_and_gradient(2, 3, 4, 5) == (131, 50)


def test_the_source_stands_alone_and_the_object_pickles(tmp_path):
    code = derive.compile("sqrt(x**2 + a**2) - a", wrt="x", where="a > 0")
    (file := tmp_path / "made.py").write_text(code.source)
    assert code.source.startswith('"""formula(a, x) = sqrt(x**2 + a**2) - a\nwhere a > 0')
    assert "import derive" not in code.source
    for function in (runpy.run_path(str(file))["formula"], pickle.loads(pickle.dumps(code))):
        assert function(1, 1e-20) == pytest.approx(5e-41, rel=1e-15, abs=0)
        with pytest.raises(ValueError, match=r"needs a > 0, but got a = -1"):
            function(-1, 0)


def test_growth_with_no_limit_is_nan():
    assert np.isnan(derive.compile("x*sin(x)")(np.inf))


@pytest.mark.parametrize("order", [1, 2, 3, 8])
@np.errstate(all="ignore")
def test_polygamma(order):
    x = np.array([1e-5, 0.3, 1, 2.5, 40, 1e10, -0.25, -3.3])
    assert numerics._polygamma(order, x) == pytest.approx(special.polygamma(order, x), 1e-14, 0)
