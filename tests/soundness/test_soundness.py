"""A small seeded run; benchmarks/soundness.py makes a large one."""

from fractions import Fraction

import pytest

from derive.numeric import Counterexample
from tests.soundness.generator import Case
from tests.soundness.referee import assess, rule


def test_no_verdict_is_wrong():
    rulings = [rule(seed) for seed in range(120)]
    assert [(str(ruling.case), ruling.fault) for ruling in rulings if ruling.fault] == []
    judged = [ruling.verdict for ruling in rulings if ruling.is_checked]
    assert len(judged) > 80
    assert set(judged) == {"proved", "conditional", "refuted", "contradictory"}


@pytest.mark.parametrize(
    ("topic", "left", "right", "where"),
    [
        ("powers", "sqrt(x**2)", "x", ()),
        ("algebra", "x/x", "1", ()),
        ("derivatives", "diff(Abs(x), x)", "sign(x)", ()),
        ("sums", "Sum(i, (i, 1, n))", "n*(n + 1)/2", ("n in Z",)),
        ("integrals and limits", "Integral(exp(-x*t), (t, 0, oo))", "1/x", ("x != 0",)),
        ("arrays", "A @ B", "B @ A", ("A in R^(d,d)", "B in R^(d,d)")),
        ("moments", "E[X*Y]", "E[X]*E[Y]", ("X random", "Y random")),
        ("optima", "argmin(x**2, x)", "argmin(y*x**2, x)", ()),
    ],
)
def test_the_oracle_catches_a_wrong_proof(topic, left, right, where):
    assert assess(Case(topic, left, "=", right, where), "proved").fault


@pytest.mark.parametrize(("x", "fault"), [(1, "holds"), (0, "undefined"), (-1, "outside")])
def test_the_oracle_catches_a_wrong_refutation(x, fault):
    case = Case("algebra", "x/x", "=", "1", ("x >= 0",))
    assert fault in assess(case, "refuted", (), Counterexample({"x": Fraction(x)}, "2", "1")).fault
