import mpmath
import pytest
import sympy

from derive.errors import InputError
from derive.language.claim import read_domain
from derive.language.expression import Var, app
from derive.language.functions import FUNCTIONS
from derive.language.parser import parse_expression
from derive.language.symbolic import from_sympy, to_sympy

x, y = sympy.symbols("x y")
ARRAYS = read_domain(["w in R^d", "v in R^d", "X in R^(n,d)", "A in Sym(d)", "q: R -> R"])


@pytest.mark.parametrize(
    "text",
    [
        "1 - x",
        "-3*x/(2*y**2)",
        "1/sqrt(x)",
        "exp(-x)/(1 + x**y)",
        "Sum(x[i]*Y[i, 2], (i, 1, n))",
        "Integral(exp(-x), (x, -oo, 0))",
        "Limit(sin(x)/x, x, 0)",
        "diff(log(x), x, 2)",
        "Piecewise((x, x > 0 and y <= 1), (pi, True))",
        "q(x) + q'(2*x)",
        "E[Y**2] - Cov[Y, Z]",
        "argmin(x**2, x)",
        "v @ w",
        "X.T @ (X @ w)",
        "2*inv(A) + eye(d)",
        "det(A)*trace(A)*X[1, 2]*w[d]",
        "exp(X @ w)",
        "softmax(w) - grad(norm(w), w)",
    ],
)
def test_a_round_trip_reaches_the_same_sympy_expression(text):
    there = to_sympy(parse_expression(text, {"q"}), ARRAYS)
    back = parse_expression(str(from_sympy(there)), {"q"})
    assert to_sympy(back, ARRAYS).dummy_eq(there) or to_sympy(back, ARRAYS) == there


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sigmoid(3/10)", 1 / (1 + mpmath.exp(-0.3))),
        ("log2(8) + xlogy(0, 0)", 3),
        ("trigamma(2)", mpmath.psi(1, 2)),
        ("0.1*Max(1, 2, 3)", 0.3),
    ],
)
def test_values_agree_with_mpmath(text, expected):
    assert float(to_sympy(parse_expression(text))) == pytest.approx(float(expected))


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=lambda function: function.name)
def test_every_function_goes_there_and_back(function):
    there = to_sympy(app(function.name, *[Var("x"), Var("y")][: function.arity or 2]))
    assert to_sympy(from_sympy(there)) == there


def test_symbols_carry_only_what_the_domain_states():
    domain = read_domain(["0 < a", "n in Z", "n >= 1", "b > -1"])
    a, n, b = (to_sympy(Var(name), domain) for name in "anb")
    assert (a.is_positive, n.is_integer, n.is_positive, b.is_positive) == (True, True, True, None)
    assert to_sympy(Var("x"), domain, plain=True) == x


def test_a_bound_variable_does_not_take_the_sign_of_a_free_one():
    integral = to_sympy(parse_expression("Integral(Abs(x), (x, -1, 0))"), read_domain("x > 0"))
    assert integral.doit() == sympy.Rational(1, 2)


def test_a_float_is_read_as_its_decimal():
    assert str(from_sympy(0.1 * x)) == "x/10"


@pytest.mark.parametrize(
    "value", [sympy.I * x, sympy.besselj(0, x), sympy.Limit(1 / x, x, 0), sympy.Integral(x, x)]
)
def test_what_claims_cannot_say_is_refused(value):
    with pytest.raises(InputError):
        from_sympy(value)
