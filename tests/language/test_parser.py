import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.errors import InputError
from derive.language.expression import App, Num, Var, app
from derive.language.meaning import constant
from derive.language.parser import parse_conditions, parse_expression, parse_relation


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3*4", 14),
        ("-2**2", -4),
        ("2**3**2", 512),
        ("2^-1", Fraction(1, 2)),
        ("12/2/3", 2),
        ("12/2*3", 18),
        ("1 - 2 - 3", -4),
        ("0.1 + .2", Fraction(3, 10)),
        ("1e-3", Fraction(1, 1000)),
        ("3² − 2×4", 1),
        ("2⁻²", Fraction(1, 4)),
    ],
)
def test_arithmetic_binds_as_in_python(text, value):
    assert constant(parse_expression(text)) == value


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ln(φ) + abs(x) + max(a, b)", "log(phi) + Abs(x) + Max(a, b)"),
        ("|x − |y||", "Abs(x - Abs(y))"),
        ("n! + √x + π", "factorial(n) + sqrt(x) + pi"),
        ("x₁ * Aᵀ", "x_1*A.T"),
        ("log(x, 2)", "log(x)/log(2)"),
        ("X[i][j]", "X[i, j]"),
        ("diff(f, x, 2, y)", "diff(diff(f, x, 2), y)"),
        ("Sum(c, (j, 1, m), (i, 1, n))", "Sum(Sum(c, (j, 1, m)), (i, 1, n))"),
        (
            "Piecewise((1, Eq(x, 0) | (x > 1) & (x < 2)))",
            "Piecewise((1, x = 0 or 1 < x and x < 2))",
        ),
    ],
)
def test_what_people_type_reads_as_the_plain_spelling(typed, plain):
    assert str(parse_expression(typed)).replace("x > 1", "1 < x") == plain


def test_nothing_is_simplified():
    for text in ("x/x", "exp(log(x))", "1/exp(-x)", "b + a - b", "0.50*x"):
        assert str(parse_expression(text)) == text


def test_a_name_is_a_variable_unless_it_is_called():
    assert parse_expression("beta*gamma*lambda*N*I*e*exp").names == {
        *("beta", "gamma", "lambda", "N", "I", "e", "exp")
    }


def test_calls_keep_the_notation_of_probability():
    text = "P(y=1 | x; beta) + q''(x)"
    assert str(parse_expression(text, {"P", "q"})) == text


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("0 < p <= 1", ["0 < p", "p <= 1"]),
        ("a, b > 0", ["a > 0", "b > 0"]),
        ("t in (0, oo), y ∈ {-1, 1}", ["0 < t", "y in {-1, 1}"]),
        ("X in R^(n,d)", ["X in R^(n, d)"]),
        ("x > 0 or x not in Z", ["x > 0 or x not in Z"]),
        ("(a + b)*c != 1", ["(a + b)*c != 1"]),
        ("X, Y random", ["X random", "Y random"]),
        ("X independent of Y", ["X independent of Y"]),
        ("q: R -> R", ["q: R -> R"]),
    ],
)
def test_conditions(text, conditions):
    assert [str(condition) for condition in parse_conditions(text)] == conditions


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("2x = 1", 2, "write a product with '*'"),
        ("1 + sigmod(x) = 1", 5, "did you mean 'sigmoid'"),
        ("σ(x) = 1", 1, "did you mean 'sigmoid'"),
        ("(x + 1 = 2", 8, "expected ')'"),
        ("x =", 4, "the text ends here"),
        ("x + 1", 6, "expected a relation"),
        ("a = b = c", 7, "one relation"),
        (r"\frac{1}{2} = x", 1, "LaTeX"),
        ("exp(1, 2) = x", 1, "takes one argument"),
        ("Var(X) = 0", 1, "square brackets"),
        ("Sum(x, i) = 0", 8, "(i, 1, n)"),
        ("diff(x, x, 0) = x", 12, "an order"),
        ("__import__('os') = 1", 1, "unknown function"),
        ("1e999999 = 1", 1, "limit"),
        ("(" * 5000 + "x = 1", 61, "nested deeper"),
        ("-" * 5000 + "x = 1", 61, "nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_pointed_at(text, column, words):
    with pytest.raises(InputError) as caught:
        parse_relation(text)
    assert (caught.value.position + 1, words in caught.value.message) == (column, True)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_spans_cover_the_text_of_each_node():
    text = "1 - exp(-2*x)/y"
    quotient = parse_expression(text).args[1].args[0]
    assert [text[slice(*node.span)] for node in (quotient, *quotient.args)] == [
        *("exp(-2*x)/y", "exp(-2*x)", "y")
    ]


numbers = st.fractions(-5, 5, max_denominator=4).map(Num)
trees = st.recursive(
    numbers,
    lambda inner: st.one_of(
        st.builds(app, st.sampled_from("+*/"), inner, inner),
        st.builds(app, st.just("neg"), inner),
        st.builds(app, st.just("**"), inner, st.integers(-2, 3)),
    ),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(trees)
def test_printing_keeps_the_value(tree):
    assert constant(parse_expression(str(tree))) == constant(tree)


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*"x1()[]{},;|+-*/=<'!:.", "Sum", "diff", "E", " in ", "R", "²"])))
def test_any_text_is_read_or_refused(pieces):
    for read in (parse_relation, parse_conditions):
        try:
            assert isinstance(read("".join(pieces)), App | Var | tuple)
        except InputError as error:
            assert error.position is not None
