"""Formulas of each kind of trouble, compiled and then compared with mpmath."""

import math
import subprocess
import sys
from functools import cache

import mpmath
import numpy as np
import pytest

import derive
from derive.codegen import search
from derive.codegen.accuracy import measure
from derive.codegen.forms.candidates import Candidate
from derive.codegen.problems import read_problem
from derive.codegen.program import Precision
from derive.language.meaning import formula

compiled = cache(derive.compile)
FUNCTIONS = vars(mpmath) | {"Abs": abs}


@pytest.mark.parametrize(
    ("text", "where", "inputs"),
    [
        ("log(1 + exp(x))", (), [-700, -40, 0, 40, 1000]),
        ("(exp(x) - 1)/x", (), [-1e5, -1e-30, 1e-9, 0.7, 715]),
        ("sqrt(x + 1) - sqrt(x)", "x > 0", [1e-20, 3, 1e40]),
        ("(1 - cos(x))/x**2", (), [1e-25, 1e-3, 0.9]),
        ("atan(x + 1) - atan(x)", (), [-1e20, 0.25, 1e9]),
        ("loggamma(x + 1/2) - loggamma(x)", "x > 0", [1e-30, 0.3, 7, 1e30]),
        ("-log((1 + erf(x/sqrt(2)))/2)", (), [-30, -4, 0.5, 9]),
        ("-log(exp(-(x - 1)**2/2) + exp(-(x + 2)**2/8))", (), [-300, 4, 90]),
        ("log(2) - log(1 + exp(-x)) - x/2", (), [-1e-20, 1e-5, 3]),
        ("acos(1 - x) + loggamma(1 + x)", "0 < x < 1", [1e-30, 1e-3]),
        ("log(1 + exp(x + 1)) - log(1 + exp(x - 1)) - 1", (), [1e-20, 0.1]),
        ("-log(1/2 + atan(x)/pi)", (), [-1e20, 2, 1e20]),
        ("(x - 1)/log(x)", "x > 0", [1 - 1e-12, 1 + 1e-6, 1e30]),
    ],
)
def test_value_and_derivatives_match_high_precision(text, where, inputs):
    code = compiled(text, where=where)
    with mpmath.workdps(400):
        for x in inputs:
            exact = mpmath.diffs(
                lambda x: eval(text, FUNCTIONS, {"x": x}), mpmath.mpf(x), 2, h=1e-100
            )
            results = [code.value(x), code.gradient(x), code.hessian(x)]
            assert results == pytest.approx([float(y) for y in exact], rel=2e-13, abs=1e-250)


def test_a_pole_at_an_underflow_is_not_taken_for_an_overflow():
    assert compiled("loggamma(exp(x))")(-900) == 900


def test_a_removable_singularity_gets_its_limit():
    code = compiled("(exp(x) - 1)/x", where=())
    assert [code(0), code.gradient(0), code.hessian(0)] == pytest.approx([1, 1 / 2, 1 / 3])


def test_a_rewritten_form_gives_no_number_outside_the_domain():
    # log1p(1/x) is defined below -1 as well
    assert np.isnan(compiled("log(x + 1) - log(x)")([-0.5, -3, -1e9])).all()


def test_kinks_that_cancel_leave_the_true_slope():
    code = compiled("Max(0, x) + log(1 + exp(-Abs(x)))")
    assert (code.gradient(0), code.hessian(0)) == (0.5, 0.25)


def test_a_form_that_is_not_proved_is_not_used(monkeypatch):
    wrong = Candidate(formula("x"), ())
    monkeypatch.setattr(search, "candidates", lambda *_: [wrong])
    assert derive.compile("log(1 + exp(x))")(1) == pytest.approx(math.log(1 + math.e))


def test_poor_accuracy_is_reported(monkeypatch):
    monkeypatch.setattr(search, "candidates", lambda *_: [])
    code = derive.compile("exp(x) - 1")
    assert code.accuracy.is_poor
    assert abs(code.accuracy.worst.at["x"]) < 1e-10
    assert "POOR" in code.source


def test_the_measure_sees_a_small_fault():
    functions = [np.exp, lambda x: np.exp(x) * (1 + 1e-13), np.exp]
    with np.errstate(all="ignore"):
        value, gradient, _ = measure(read_problem("exp(x)"), functions, count=100)
    assert value.ulps <= 2 < 400 < gradient.ulps


def test_a_program_for_float32_switches_before_float32_overflows():
    from derive.codegen.operations import Values

    pieces = search.build(read_problem("log(1 + exp(x))"), Precision("float32", True)).outputs
    values = Values({"x": np.float32([-80, 100])})
    guards, forms = zip(
        *((values.column(p.guard), values[p.form]) for p in pieces["value"]), strict=True
    )
    assert np.select(guards, forms) == pytest.approx([math.exp(-80), 100], rel=1e-6, abs=0)


def test_the_code_is_the_same_in_every_process():
    script = "import derive; print(derive.compile('log(exp(a) + exp(b))', wrt='a')._code)"
    other = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert other.stdout.strip() in derive.compile("log(exp(a) + exp(b))", wrt="a").source


# Faults that users of other libraries have reported.
@pytest.mark.parametrize(
    ("text", "output", "inputs", "expected"),
    [
        ("softplus(z)", "gradient", [0], 0.5),
        ("softplus(z) - y*z", "gradient", [0, 0], 0.5),
        ("softplus(z)", "hessian", [40], 4.248354255292e-18),
        ("log(exp(z) + 1)", "hessian", [-800], 0),
        ("-log(sigmoid(z))", "value", [-60], 60),
        ("-log(sigmoid(z))", "gradient", [-60], -1),
        ("log(sigmoid(z))", "gradient", [900], 0),
        ("sigmoid(-z)**0*softplus(-z)", "gradient", [900], 0),
        ("sigmoid(-z)**(1/2)*softplus(-z)", "gradient", [900], 0),
        ("softplus(z) - y*z", "value", [1, math.inf], 0),
        ("Piecewise((log(-z), z < 0), (log(z), True))", "value", [10], 2.302585092994),
    ],
)
@pytest.mark.filterwarnings("error")
def test_reported_faults(text, output, inputs, expected):
    result = getattr(compiled(text, wrt="z"), output)(*inputs)
    assert result == pytest.approx(expected, rel=1e-12, abs=0)
