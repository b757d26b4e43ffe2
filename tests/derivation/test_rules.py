"""Walk the table of rules: each gives the expected line, with the same value and domain."""

import pytest
import sympy

from derive import numeric
from derive.derivation import RULES, Derivation, cite, expand, rule, unfold
from derive.errors import InputError
from derive.language.expression import RELATIONS

# The rule with its arguments, a line, the next line, and the conditions.
CASES = {
    "unfold": [
        (["P"], "P(-x) + P(P(x))", "1/(1 + exp(x)) + 1/(1 + exp(-1/(1 + exp(-x))))"),
        (["softplus"], "2*softplus(-a*b)", "2*log(1 + exp(-a*b))"),
    ],
    "fold": [
        (["P"], "2/(1 + exp(x)) + 1/(exp(-a*b) + 1)", "2/(1 + exp(x)) + P(a*b)"),
        (["P"], "1/(1 + exp(x))", "P(-x)"),
        (["sigmoid"], "1/(1 + exp(-2*x))", "sigmoid(2*x)"),
    ],
    "substitute": [
        (["a = 1"], "a*x + x**a - log(a)", "x + x", "a = 1"),
        (["a + b = c"], "b + x + a", "c + x", "a + b = c"),
    ],
    "expand": [
        ([], "(a - b)**2 - x*(a + 1)", "a**2 - 2*a*b + b**2 - x*a - x"),
        ([], "(a + b)*(a - b)", "a**2 - b**2"),
        ([], "(u - v) @ (u + v)", "u @ u + u @ v - v @ u - v @ v", "u, v in R^3"),
    ],
    "collect": [
        (["x"], "a*x + 1 - x*b + x**2", "x*(a - b + x) + 1"),
        (["1/c"], "a/c + b/c", "1/c*(a + b)", "c != 0"),
    ],
    "cancel": [
        ([], "4*a*x**3/(2*x*b)", "2*a*x**2/b", "x != 0", "b != 0"),
        ([], "a + x - a", "x"),
        ([], "0.5*x + 1/2*x + 1e-30", "x + 1e-30"),
    ],
    "factor": [([], "x**2 - 1", "(x - 1)*(x + 1)")],
    "simplify": [([], "(x**2 - 1)/(x - 1) - x", "1", "x > 1")],
    "common_denominator": [
        ([], "1/a - x/(2*b)", "(2*b - x*a)/(2*a*b)", "a > 0", "b > 0"),
        ([], "1 + a/b + x/b**2", "(b**2 + a*b + x)/b**2", "b != 0"),
    ],
    "split_fraction": [([], "(a*x - 1)/x", "a - 1/x", "x != 0")],
    "multiply_top_and_bottom": [(["exp(-x)"], "1/(1 + exp(x))", "exp(-x)/(exp(-x) + 1)")],
    "expand_log": [
        ([], "log(a**x*exp(c)/sqrt(b))", "x*log(a) + c - log(b)/2", "a > 0", "b > 0"),
        ([], "log(Product(p[i], (i, 1, n)))", "Sum(log(p[i]), (i, 1, n))", "p[i] > 0"),
    ],
    "combine_logs": [
        ([], "x + 2*log(a) - log(b)", "x + log(a**2/b)", "a > 0", "b > 0"),
        ([], "Sum(log(p[i]), (i, 1, n))", "log(Product(p[i], (i, 1, n)))", "p[i] > 0"),
    ],
    "expand_exp": [([], "exp(x*log(a) - log(b) + c)", "a**x*(1/b)*exp(c)", "a > 0", "b > 0")],
    "combine_exps": [([], "a*exp(x)**2/exp(b)", "a*exp(2*x - b)")],
    "as_exponential": [([], "a**x", "exp(log(a**x))", "a > 0")],
    "split_sum": [
        ([], "Sum(a*p[i] - b, (i, 1, n))", "a*Sum(p[i], (i, 1, n)) - n*b"),
        ([], "Integral(a*x + b, (x, 0, c))", "a*Integral(x, (x, 0, c)) + c*b"),
        ([], "E[a*X - E[X]]", "a*E[X] - E[X]", "X random"),
    ],
    "differentiate": [
        ([], "diff(log(1 + exp(a*x)), x)", "a*exp(a*x)/(1 + exp(a*x))"),
        ([], "diff(x**3, x, 2)", "6*x"),
        ([], "diff(J**2, J) + diff(J, a)", "2*J + x"),
        ([], "grad(u @ v, u)", "v", "u, v in R^d"),
        ([], "grad(u.T @ diag(v) @ u, u)", "2*(diag(v) @ u)", "u, v in R^d"),
    ],
    "both_sides": [
        (["_ - a"], "x + a = b", "x = b - a"),
        (["-2*_"], "x < a", "-2*x > -2*a"),
        (["1/_"], "a <= b", "1/a >= 1/b", "a > 0", "b > 0"),
    ],
    "swap_sides": [([], "x < a", "a > x")],
    "monotone": [(["-log(_)"], "argmax(P(-x**2), x)", "argmin(-log(P(-x**2)), x)")],
    "cite": [(["logistic_symmetry:symmetry"], "a*P(-x*b)", "a*(1 - P(x*b))")],
    "jensen": [
        ({"convex": "_**2"}, "E[X]**2", "E[X**2]", "X random"),
        (
            {"concave": "log(_)", "weights": ["a", "1 - a"]},
            "a*log(x) + (1 - a)*log(b)",
            "log(a*x + (1 - a)*b)",
            *("0 <= a <= 1", "x > 0", "b > 0"),
        ),
    ],
    "rule": [
        (["double", "sin(2*x) = 2*sin(x)*cos(x)"], "1 + sin(a*2*b)", "1 + 2*sin(a*b)*cos(a*b)"),
        (["trig", sympy.trigsimp], "x + sin(x)**2 + cos(x)**2", "x + 1"),
    ],
}


def started(line, where=()):
    d = Derivation("A test")
    d.define("P(x) = 1/(1 + exp(-x))")
    d.define("J = a*x")
    is_relation = any(sign in line for sign in RELATIONS)
    return (d.equation if is_relation else d.chain)(line, where=where)


def test_every_rule_has_cases():
    assert CASES.keys() == {make.__name__ for make in RULES}


@pytest.mark.parametrize(
    ("make", "case"),
    [
        pytest.param(make, case, id=f"{make.__name__}: {case[1]}")
        for make in RULES
        for case in CASES.get(make.__name__, ())
    ],
)
def test_a_rule_keeps_value_and_domain(make, case):
    arguments, line, expected, *where = case
    made = make(**arguments) if isinstance(arguments, dict) else make(*arguments)
    chain = started(line, where).rewrite(made)
    assert str(chain.lines[-1]) == expected
    for statement in chain.links[0].statements:
        found = numeric.search(statement.claim, thorough=False)
        assert found.points > 0
        assert (found.counterexample, found.undefined_at) == (None, None)


def test_the_walk_would_notice_a_rule_that_narrows_the_domain():
    careless = rule("careless", "log(a*b) = log(a) + log(b)")
    chain = started("log(a*b)", "a*b > 0").rewrite(careless)
    assert numeric.search(chain.conclusion.claim, thorough=False).undefined_at is not None


def test_at_picks_one_part_even_inside_a_longer_sum():
    opened = rule("open", "(a + b)**2 = a**2 + 2*a*b + b**2")
    chain = started("(a + 1)**2 + (x + 1)**2").rewrite(opened, at="(1 + x)**2")
    assert str(chain.lines[-1]) == "(a + 1)**2 + x**2 + 2*x + 1"
    same = rule("same", "a + a = 2*a")
    assert (
        str(started("x + b + c + x + b").rewrite(same, at="b + b").lines[-1]) == "x + 2*b + c + x"
    )


def test_a_pattern_does_not_pull_a_bound_variable_out_of_its_sum():
    constant = rule("constant", "Sum(c, (i, 1, n)) = n*c")
    assert str(started("Sum(a*b, (k, 1, m))").rewrite(constant).lines[-1]) == "m*a*b"
    with pytest.raises(InputError, match="nothing to change"):
        started("Sum(a*k, (k, 1, m))").rewrite(constant)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda chain: chain.rewrite(expand), "with its brackets"),
        (lambda chain: chain.rewrite(expand()), "nothing to change in x \\+ 1"),
        (lambda chain: chain.rewrite(expand(), at="y"), "not a part of the last line"),
        (lambda chain: chain.rewrite(unfold("Q")), "Q has no definition; this chain knows P"),
        (lambda chain: chain.rewrite(cite("logistic_symmetry:symetry")), "mean 'symmetry'"),
    ],
)
def test_a_rule_that_cannot_apply_says_why(step, message):
    with pytest.raises(InputError, match=message):
        step(started("x + 1"))
