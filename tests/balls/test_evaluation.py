from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from derive.balls import Undefined, Unknown, evaluate
from derive.balls.arrays import Array
from derive.language.parser import parse_expression


def at(text, **point):
    exact = {name: fmpq(x) if isinstance(x, int) else x for name, x in point.items()}
    with ctx.workprec(128):
        return evaluate(parse_expression(text), exact)


def array(*rows):
    shape = (len(rows), len(rows[0])) if isinstance(rows[0], list) else (len(rows),)
    return Array(shape, [fmpq(x) for row in rows for x in (row if shape[1:] else [row])])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0**0", "1"),
        ("0**(1/2)", "0"),
        ("(-2)**3", "-8"),
        ("(8/27)**(-2/3)", "9/4"),
        ("0.1 + 0.2", "3/10"),
        ("xlogy(0, 0)", "0"),
        ("Sum(1/0, (i, 2, 1)) + Product(i, (i, 5, 1))", "1"),
        ("Sum(Sum(i, (i, 1, i)), (i, 1, 3))", "10"),
        ("Piecewise((log(x), (x > 0) & (log(x) > 1)), (7, True))", "7"),
        ("diff(Max(0, x)**2, x)", "0"),
        ("diff(Abs(x)**3, x, 2)", "0"),
        ("diff(Piecewise((x, x > 0), (exp(x) - 1, True)), x)", "1"),
        ("diff(Piecewise((sin(x)/x, x != 0), (1, True)), x)", "0"),
        ("diff(x*diff(x + y, y), x)", "1"),
        ("diff(x**2*y**3 + x*y, x, y)", "1"),
        ("Subs(diff(y**3, y), y, x + 2)", "12"),
    ],
)
def test_exact_values(text, expected):
    value = Fraction(expected)
    assert at(text, x=0, y=1) == fmpq(value.numerator, value.denominator)


@pytest.mark.parametrize(
    "text",
    [
        "0*log(x)",
        "x/x",
        "x**(-1)",
        "(x - 8)**(1/3)",
        "Piecewise((1, x > 0))",
        "diff(Abs(x), x)",
        "diff(Max(0, x)**2, x, 2)",
        "diff(sqrt(x)**2, x)",
        "diff(floor(x), x)",
        "diff(sign(x)**2, x)",
        "diff(asin(1 - x), x)",
        "inv(x*eye(2))",
        "eye(2)[3, 1]",
    ],
)
def test_undefined_at_zero(text):
    with pytest.raises(Undefined):
        at(text, x=0)


@pytest.mark.parametrize(
    "text",
    [
        "1/(log(6) - log(2) - log(3))",
        "sqrt(sin(pi))",
        "(-1)**(log(4)/log(2))",
        "diff(Abs(x - pi + 4*atan(1)), x)",
        "exp(exp(1e300))",
        "Sum(k, (k, 1, 10**12))",
    ],
)
def test_what_balls_cannot_tell_is_unknown(text):
    with pytest.raises(Unknown):
        at(text, x=0)


def test_a_ball_gives_a_value_only_if_all_of_it_is_in_the_domain():
    assert at("log(x)", x=arb(2, 1)).contains(arb(2.9).log())
    with pytest.raises(Unknown):
        at("log(x)", x=arb(1, 2))


def test_huge_values_become_balls():
    assert at("log(x**6000)/log(x)", x=10**300).contains(6000)
    assert at("factorial(x)/factorial(x - 1)", x=10**15).contains(10**15)
    assert at("log(diff(x**(10**9), x))", x=3).overlaps(
        arb(10**9).log() + (10**9 - 1) * arb(3).log()
    )


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("A @ w", [17, 39]),
        ("w @ A", [23, 34]),
        ("A*w", [5, 12, 15, 24]),
        ("2*inv(A)", [-4, 2, 3, -1]),
        ("A[2] - A.T[2]", [1, 0]),
        ("grad(det(A), A)", [4, -3, -2, 1]),
        ("grad(trace(inv(A)), A)*4", [-22, 15, 10, -7]),
        ("hessian(w @ A @ w, w)", [2, 5, 5, 8]),
        ("Piecewise((w, w > 5), (0, True))", [0, 6]),
    ],
)
def test_arrays(text, entries):
    assert at(text, A=array([1, 2], [3, 4]), w=array(5, 6)).entries == entries
