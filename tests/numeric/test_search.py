"""A case is `claim ;; condition ;; ...`."""

import os
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import pytest

from derive.language.claim import read_claim
from derive.numeric import screen, search


def claim(case):
    text, *where = case.split(";;")
    return read_claim(text, where)


def cases(text):
    return pytest.mark.parametrize("case", [line.strip() for line in text.strip().splitlines()])


@cases("""
    Max(Abs(x - 0.7321), 1e-9) = Abs(x - 0.7321)
    x**2 - 2.0002*x + 1.0002 > 0
    x**2 - 2*x*y + y**2 + (x + y - 5)**2/100 >= 1e-4
    Piecewise((1, (x > 3.14) & (x < 3.141) & (y > 7) & (y < 7.001)), (0, True)) = 0
    Piecewise((log(1 + exp(x)), x < 5000), (x, True)) = softplus(x)
    exp(x) = 1 + x + x**2/2 + x**3/6 ;; 0 < x < 1e-30
    sigmoid(x) = 1 ;; x > 1e6
    log(log(x)) < 5 ;; x > 2
    (a**b)**c = a**(b*c)
    sin(x) != 1/3
    cos(t) > -1 ;; 0 <= t <= pi
    sign(cos(2*x - pi))**2 = 1
    x > 0 ;; Abs(x + 1000) < 0.001
    x*y <= 1 ;; x**2 + y**2 = 3
    x < 2 ;; x in {pi, 1}
    factorial(n + 1) = n*factorial(n) ;; n in Z ;; n > 10**15
    Sum(1/k**2, (k, 1, n)) < 1.644
    total(Abs(x)) <= 3*norm(x) ;; x in R^d
    -Sum(p[i]*log(p[i]), (i, 1, n)) <= 2 ;; p[i] > 0 ;; Sum(p[i], (i, 1, n)) = 1
    Abs(x**2 - 6.2*x + 9.609999) = x**2 - 6.2*x + 9.609999
    tanh(x) <= 1 - 1e-100
    Sum(a[t + 1] - a[t], (t, -1, n)) = a[n + 1] - a[0]
    Sum(a[2*t], (t, 1, n)) = Sum(a[2*t + 2], (t, 1, n))
    p = 1/(1 + exp(logit(p))) ;; logit(p) = logit(p)
    Sum(k, (k, 1, n)) = n*(n + 1)/2 ;; n in Z
    Sum(Abs(x[i] - 7.77), (i, 1, n)) > 0
    Sum(p[i]**2, (i, 1, n)) = 1/n ;; p[i] > 0 ;; Sum(p[i], (i, 1, n)) = 1
    Sum(P[i, 1], (i, 1, n)) = 1 ;; P[i, j] >= 0 ;; Sum(P[i, j], (j, 1, n)) = 1
    v @ A @ v = trace(A) ;; v in R^d ;; A in Sym(d) ;; v @ v = 1
    Q @ Q.T = eye(n) ;; Q in R^(n,d) ;; Q.T @ Q = eye(d)
    A @ B = B @ A ;; A in SPD(d) ;; B in SPD(d)
    Var[X - Y] = Var[X] - Var[Y] ;; X independent of Y
    E[X*Y*W] = E[X]*E[Y*W] ;; X independent of Y ;; X independent of W
    E[X**4] = 1 ;; X random ;; E[X] = 0 ;; Var[X] = 1
    diff(q(x), x, 5) = 0 ;; q: R -> R
    diff(x*y, x) = diff(x**2, x) ;; x = y
    Integral(exp(-x**2/2) + exp(-(x - 1000)**2/2), (x, -oo, oo)) = sqrt(2*pi)
    Sum(k*(1 - p)**k*p, (k, 1, oo)) = 1/p ;; 0 < p < 1
    argmin(norm(w - z)**2, w) = argmin(norm(w - z)**2 + w @ w, w) ;; w in R^d ;; z in R^d
    argmax(log(p) + log(1 - p), p) = argmax(p**2*(1 - p), p) ;; 0 < p < 1
    argmin(a*y, y) = argmax(a*y, y) ;; y in {0, 1}
""")
def test_false_claims_are_refuted(case):
    assert search(claim(case)).counterexample is not None


@cases("""
    (cosh(x) - sinh(x))*exp(x) = 1 ;; x > 50
    floor(sigmoid(x)) = 0
    gamma(x) > 0 ;; x > 1e300
    Subs(diff(t**3/(1 + t**2), t, 2), t, 0*a) = 0
    cos(t) > -1 ;; 0 <= t < pi
    diff(sin(x)*x, x) = sin(x) + x*cos(x) ;; x > y
    exp(exp(exp(x))) > 0
    log(x) < 0 ;; 0 < x < 1e-400
    (4*a - x)**6000 = (x - 4*a)**6000
    diff(Max(0, 1 - m)**2, m) = -2*Max(0, 1 - m)
    x**4 = 4 ;; x**2 = 2
    a*b = 6 ;; a + b = 5 ;; a - b = 1
    Sum(p[i]*log(p[i]), (i, 1, n)) >= -log(n) ;; p[i] > 0 ;; Sum(p[i], (i, 1, n)) = 1
    x[n] = x[0] + n ;; x[t + 1] = x[t] + 1 ;; n in Z ;; n >= 1
    norm(Q @ v) = norm(v) ;; v in R^d ;; Q in R^(n,d) ;; Q.T @ Q = eye(d)
    total(x*x) = total(x) ;; x in R^d ;; x[i] = 0 or x[i] = 1
    v @ S @ v > 0 ;; S in SPD(d) ;; v in R^d ;; v != 0
    grad(log(det(S)), S) = inv(S) ;; S in SPD(d)
    E[X*Y] = E[X]*E[Y] ;; X independent of Y
    E[log(X)] <= log(E[X]) ;; X random ;; X > 0
    Integral(q'(t), (t, a, b)) = q(b) - q(a) ;; q: R -> R
    Integral(exp(-(x - m)**2/v), (x, -oo, oo)) = sqrt(pi*v) ;; v > 0
    argmin(w**2, w) = argmin(w**4 + Abs(w), w)
    argmin(exp(w), w) = argmax(exp(w), w)
""")
def test_true_claims_are_compared_and_stand(case):
    findings = search(claim(case))
    assert (findings.counterexample, findings.undefined_at, findings.doubt) == (None, None, None)
    assert findings.points > 0


@cases("""
    log(-x**2) = 1
    x = 1 ;; exp(x) < 0
    Sum(2**k, (k, 0, oo)) = -1
    x[1] < 0 ;; x[i] > 0 ;; x[i + 1] = x[i] - 1
    Sum((-1)**k/(k + 1), (k, 0, oo)) = 1
""")
def test_nothing_is_concluded_without_a_certain_point(case):
    findings = search(claim(case))
    assert (findings.counterexample, findings.points) == (None, 0)
    assert not screen(claim(case))


def test_a_tie_under_a_strict_inequality_is_a_doubt():
    entropy = claim("-p*log(p) - (1 - p)*log(1 - p) < log(2) ;; 0 < p < 1")
    assert search(entropy).doubt.startswith("at p = 1/2")


def test_a_condition_that_always_ties_does_not_hide_a_failure():
    assert search(claim("x*(x - 1) = 0 ;; exp(x)**2 = exp(2*x)")).doubt


def test_an_estimate_that_disagrees_is_a_doubt():
    doubt = search(claim("Sum((-1)**k/(k + 1), (k, 0, oo)) = 1")).doubt
    assert "0.693147" in doubt
    assert "estimated" in doubt


@pytest.mark.parametrize(
    ("case", "shown"),
    [
        ("sigmoid(x) = sigmoid(-x)", "x = 1"),
        ("sqrt(x**2) = x", "x = -1"),
        ("(x - 0.7321)**2 > 0", "x = 0.7321"),
        ("Sum(x[i], (i, 1, n)) = x[1]", "n = 2, x[1] = 1, x[2] = 1"),
        ("total(w) = w[1] ;; w in R^d", "d = 2, w = [1, 1]"),
        ("Var[X] = 0 ;; X random", "X = [0, 1], probabilities = [1/2, 1/2]"),
        ("x**2 != 2 ;; x > 0", "x = 1.41421356237..."),
    ],
)
def test_a_counterexample_is_simple(case, shown):
    point = search(claim(case)).counterexample
    assert str(pickle.loads(pickle.dumps(point))) == shown


def test_values_are_exact_and_sides_show_their_difference():
    point = search(claim("sqrt(x**2 + 1e-20) = x ;; x > 0")).counterexample
    assert (point["x"], point.left, point.right) == (1, "1.000000000000000000005", "1")
    assert search(claim("x = 1 ;; x**2 = 2 ;; x > 0")).counterexample["x"] > Decimal("1.414")


def test_a_hint_is_tried():
    hidden = claim("x**3 + y**3 + z**3 != 29 ;; x in Z ;; y in Z ;; z in Z ;; x > 100")
    hint = {"x": Fraction(235), "y": Fraction(-69), "z": Fraction(-233)}
    assert search(hidden, thorough=False).counterexample is None
    assert search(hidden, [hint], thorough=False).counterexample == hint


def test_an_undefined_point_is_reported():
    assert search(claim("x/x = 1"), thorough=False).undefined_at == {"x": 0}


def test_screen_starts_from_a_counterexample():
    false = claim("Max(Abs(x - 0.7321), 1e-9) = Abs(x - 0.7321)")
    assert screen(false)
    assert not screen(false, search(false).counterexample)


def test_a_search_repeats_in_any_process_and_leaves_no_files(tmp_path):
    script = """
import sys
from derive.language.claim import read_claim
from derive.numeric import search
assert "flint" not in sys.modules
print(search(read_claim("gamma(a) + b**2 > 0.89", ["a > 0"])), search(read_claim("a*b = b*a")))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", prelude + script],
            cwd=tmp_path,
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed, prelude in (("1", ""), ("2", "import derive.language.latex"))
    }
    assert len(outputs) == 1
    assert not list(tmp_path.iterdir())
